//! What serves the whole process: the running layers, who is logged in, parties, and the way
//! between them. Zone threads, the lobby, the cluster and the admin API all work through it.

mod chat_log;
mod handle;
mod handoff;
mod instance_log;
mod layers;
mod login_queue;
mod map_snapshot;
mod metrics;
pub(crate) mod node_hooks;
mod orders;
mod parties;
mod peers;
mod restarts;
mod roster;
mod script_log;
pub(crate) mod seating;
mod services;
pub(crate) mod social;
pub(crate) mod society;
pub(crate) mod supervisor;
pub(crate) mod telling;
mod tenants;
mod topics;
pub(crate) mod travel;
mod traveller;

pub(crate) use handle::{LayerHandle, Mail, Seat};
pub(crate) use instance_log::{Booking, add_visit};
pub(crate) use layers::NewLayer;
pub(crate) use login_queue::{Census, Number, Place, Verdict};
pub(crate) use map_snapshot::MapSnapshot;
pub(crate) use metrics::{LayerMetrics, Phase, UpdateCounts};
pub(crate) use parties::{Group, Member, Parties, PartyChange};
pub(crate) use peers::{Answer, Peers, Placement, RemoteSeat};
pub(crate) use roster::{Claim, Claimant, Expected, OperatorCommand, Reconnection};
pub(crate) use script_log::ScriptError;
pub(crate) use seating::SeatSearch;
pub(crate) use services::{Services, StartLayer};
pub(crate) use traveller::{Returned, Traveller};
