//! What zones need from the other nodes of a cluster. A process that runs alone has no peers.

use std::collections::BTreeMap;
use std::sync::Arc;

use futures_util::future::BoxFuture;

use super::{Claimant, Member, PartyChange, Seat, Services, Willing};
use crate::base::{CharacterId, Refusal};

pub(crate) type Answer<T> = BoxFuture<'static, Result<T, Refusal>>;

/// A place that is kept for a player.
pub(crate) enum Placement {
    Here(Seat),
    Abroad(Berth),
}

/// A seat on another node.
pub(crate) struct Berth {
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
    /// The URL of every node, for a client that connects by `scheme`.
    fn endpoints(&self, scheme: &str) -> Vec<String>;
    /// The seat that another node had this one keep for the character.
    fn take_kept_seat(&self, id: CharacterId) -> Option<Seat>;
    /// Refuses with `Busy` while the zone is between nodes, or its node is out of reach.
    fn place(self: Arc<Self>, zone: String, player: Member) -> Answer<Placement>;
    /// Has `node` end its login of the character, and waits for the last save if the node answers.
    fn evict(self: Arc<Self>, node: String, player: Member, claimant: Claimant) -> Answer<()>;
    /// The character of this name, if some node has it.
    fn find(self: Arc<Self>, name: String) -> Answer<CharacterId>;
    /// Gives a frame to these characters on the other nodes, or with `None` to all their players.
    fn tell(self: Arc<Self>, to: Option<Vec<CharacterId>>, frame: Vec<u8>) -> Answer<()>;
    /// Returns once this node's copy of the parties has the change.
    fn change_party(self: Arc<Self>, change: PartyChange) -> Answer<()>;
}

impl Services {
    /// Keeps a place for the player in `zone`, on whichever node. Alone, it is ready at once.
    pub(crate) async fn place(
        self: Arc<Self>,
        zone: String,
        player: Member,
    ) -> Result<Placement, Refusal> {
        match self.peers() {
            Some(peers) => peers.place(zone, player).await,
            None => self.reserve(&zone, player.id, Willing::OpenALayer).map(Placement::Here),
        }
    }

    /// Keeps a place in the first of `zones` that has one, and returns which, or else the first refusal.
    pub(crate) async fn place_in_any(
        self: Arc<Self>,
        zones: Vec<String>,
        player: Member,
    ) -> Result<(String, Placement), Refusal> {
        let mut first_refusal = None;
        for zone in zones {
            match self.clone().place(zone.clone(), player.clone()).await {
                Ok(placement) => return Ok((zone, placement)),
                Err(refusal) => drop(first_refusal.get_or_insert(refusal)),
            }
        }
        Err(first_refusal
            .unwrap_or(Refusal::fixed(crate::base::ErrorCode::ZoneUnavailable, "no zone is open")))
    }
}
