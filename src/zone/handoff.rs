//! Moving a player with the live socket, or an NPC, to a zone's thread.
//!
//! The mail does not hold the player but a one-slot channel that does, and the sender keeps a
//! second receiver. Whoever receives first has the player: the target, or else the sender, once
//! the target has refused, died or kept silent. So a player is never in two zones, or in none.

use std::collections::VecDeque;
use std::time::Duration;

use tokio::sync::oneshot;
use tokio::time::Instant;
use zoneline_model::{EntityId, Refusal};
use zoneline_proto::ClientMessage;

use super::handle::{Mail, Seat, ZoneHandle};
use super::outputs::Finished;
use super::roster::Claim;
use super::{Placement, Services, Zone, leaving};
use crate::game::{Character, Entrance, Migrant};
use crate::net::Connection;

const HANDOFF_TIMEOUT: Duration = Duration::from_secs(2);

/// A player who is in no zone.
pub(crate) struct Traveller {
    pub(crate) connection: Connection,
    pub(crate) character: Character,
    pub(crate) claim: Claim,
    /// Requests that were read but not yet handled.
    pub(crate) waiting: VecDeque<(u32, ClientMessage)>,
    /// The reply to the request by which it enters the game, for the zone to send.
    pub(crate) welcome: Option<Vec<u8>>,
    /// When its transfer from another zone was asked for.
    pub(crate) set_out_at: Option<Instant>,
}

pub(super) struct Parcel<T> {
    slot: flume::Receiver<T>,
    /// Dropping it is the acknowledgement, so a zone that panics gives one too.
    _handled: oneshot::Sender<()>,
}

impl<T> Parcel<T> {
    /// `None` if the sender has taken the cargo back.
    pub(super) fn open(self) -> Option<T> {
        self.slot.try_recv().ok()
    }
}

/// A handoff that failed.
pub(crate) struct Returned {
    pub(crate) traveller: Box<Traveller>,
    pub(crate) why: Refusal,
}

/// Returns the cargo if the target did not take it.
pub(super) async fn deliver<T>(cargo: T, post: impl FnOnce(Parcel<T>)) -> Option<T> {
    let (sender, slot) = flume::bounded(1);
    if let Err(refused) = sender.try_send(cargo) {
        return Some(refused.into_inner());
    }
    let (handled, acknowledged) = oneshot::channel();
    post(Parcel { slot: slot.clone(), _handled: handled });
    let _ = tokio::time::timeout(HANDOFF_TIMEOUT, acknowledged).await;
    slot.try_recv().ok()
}

impl Traveller {
    /// Goes to the place that is kept for it in `zone`, and comes back if that fails.
    pub(crate) async fn go(
        mut self: Box<Self>,
        services: &Services,
        zone: &str,
        placement: Placement,
        entrance: Entrance,
    ) -> Option<Returned> {
        let seat = match placement {
            Placement::Here(seat) => seat,
            Placement::Abroad(berth) => {
                return leaving::emigrate(self, services, berth, (zone, entrance)).await;
            }
        };
        self.connection.park();
        let target = seat.zone.clone();
        let traveller =
            deliver(self, |parcel| target.post(Mail::Player(parcel, seat, entrance))).await?;
        Some(Returned { traveller, why: ZoneHandle::unavailable(zone) })
    }
}

impl Zone {
    pub(super) fn open(&mut self, mail: Mail) {
        match mail {
            _ if self.stopping => {}
            Mail::Player(parcel, seat, entrance) => {
                let Some(traveller) = parcel.open() else { return };
                // Only one who has been in a zone has had a visit, on this node or another.
                if traveller.character.visit > 0 {
                    self.metrics.transfers.inc();
                }
                self.admit(*traveller, seat, entrance);
            }
            Mail::Npc(parcel, entrance) => {
                parcel.open().into_iter().for_each(|migrant| self.game.immigrate(migrant, entrance))
            }
            Mail::Run(action) => action(self),
        }
    }

    /// NPCs go to a zone's first layer in this process, and never into an instance.
    pub(super) fn send_npc(&mut self, migrant: Migrant, portal: usize) {
        let (target, entrance) = self.game.beyond(portal);
        let target = self.services.layers.first(&self.content.zone(target).name);
        let Some(target) = target.filter(|target| target.has_room_for_mail()) else {
            return self.game.immigrate(migrant, Entrance::Resume);
        };
        self.errands.spawn(async move {
            let returned =
                deliver(migrant, |parcel| target.post(Mail::Npc(parcel, entrance))).await;
            returned.map_or(Finished::Done, Finished::NpcReturned)
        });
    }

    pub(super) fn admit(
        &mut self,
        traveller: Traveller,
        seat: Seat,
        entrance: Entrance,
    ) -> EntityId {
        let Traveller { mut connection, character, claim, waiting, welcome, set_out_at } =
            traveller;
        if let Some(welcome) = &welcome {
            connection.outbox().extend(welcome);
            tracing::debug!(character = character.name, "entered the game");
        }
        self.services.roster.set_place(character.id, &self.handle);
        let id = self.game.join(character, entrance);
        if self.players.is_empty() {
            // What was shouted while the zone stood empty is old news.
            self.shouts = self.shouts.resubscribe();
        }
        let mut player = self.new_player(id, connection, claim, waiting, seat);
        player.set_out_at = set_out_at;
        self.players.insert(id, Box::new(player));
        self.metrics.players.inc();
        self.look_up_party(id);
        self.carry_out_outputs();
        if welcome.is_some() {
            self.brief_new_connection(id);
        }
        id
    }
}
