//! What zones need from the other nodes of a cluster. A process that runs alone has no peers.

use std::collections::BTreeMap;
use std::sync::Arc;

use futures_util::future::BoxFuture;
use zoneline_model::{CharacterId, Notices, Refusal};
use zoneline_sim::Publication;

use super::handle::Seat;
use super::instance_log::Booking;
use super::parties::{Member, PartyChange};
use super::roster::Claimant;
use crate::store::support::reports::ChatLine;

pub(crate) type Answer<T> = BoxFuture<'static, Result<T, Refusal>>;

/// A place that is kept for a player.
pub(crate) enum Placement {
    Here(Seat),
    Abroad(RemoteSeat),
}

/// A seat on another node.
pub(crate) struct RemoteSeat {
    pub(crate) node: String,
    /// The node's URL for each scheme.
    pub(crate) urls: BTreeMap<String, String>,
}

/// None of these blocks, and each answer comes within a bounded time.
pub(crate) trait Peers: Send + Sync {
    /// Names this run of this node, as `characters.node` does.
    fn node(&self) -> String;
    /// Whether the zone's first layer belongs on this node.
    fn is_home_of(&self, zone: &str) -> bool;
    /// Whether this node is to give up all its layers.
    fn is_draining(&self) -> bool;
    /// Whether this node has lost NATS, and the others have taken its zones.
    fn is_replaced(&self) -> bool;
    /// The URL of every node, for a client that connects by `scheme`.
    fn endpoints(&self, scheme: &str) -> Vec<String>;
    /// How many players each of the other nodes has last said that it has.
    fn players_elsewhere(&self) -> BTreeMap<String, u32>;
    /// The seat that another node had this one keep for the character.
    fn take_kept_seat(&self, id: CharacterId) -> Option<Seat>;
    /// Refuses with `Busy` while the zone is between nodes, or its node is out of reach.
    fn place(self: Arc<Self>, zone: String, player: Member, booking: Booking) -> Answer<Placement>;
    /// Has `node` end its login of the character, and waits for the last save if the node answers.
    fn evict(self: Arc<Self>, node: String, player: Member, claimant: Claimant) -> Answer<()>;
    /// The character of this name, if some node has it.
    fn find(self: Arc<Self>, name: String) -> Answer<CharacterId>;
    /// Gives a frame to these characters on the other nodes, or with `None` to all their players.
    fn tell(self: Arc<Self>, to: Option<Vec<CharacterId>>, frame: Vec<u8>) -> Answer<()>;
    /// Passes it to the layers of the other nodes.
    fn publish(self: Arc<Self>, publication: Publication) -> Answer<()>;
    /// Passes them to the players of the other nodes.
    fn notify(self: Arc<Self>, notices: Notices) -> Answer<()>;
    /// What `ChatLog::between` gives on the other nodes, of those that answer.
    fn chat_between(self: Arc<Self>, pair: [CharacterId; 2]) -> Answer<Vec<ChatLine>>;
    /// Returns once this node's copy of the parties has the change.
    fn change_party(self: Arc<Self>, change: PartyChange) -> Answer<()>;
}
