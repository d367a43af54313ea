//! Moving a player with the live socket, or an NPC, to a zone's thread.
//!
//! The mail does not hold the player but a one-slot channel that does, and the sender keeps a
//! second receiver. Whoever receives first has the player: the target, or else the sender, once
//! the target has refused, died or kept silent. So a player is never in two zones, or in none.

use std::collections::VecDeque;
use std::time::Duration;

use tokio::sync::oneshot;
use zoneline_proto::{ClientMessage, STransferRefused};

use super::handle::{Mail, SPARE_MAIL, Seat, ZoneHandle};
use super::outputs::Errand;
use super::player::{Exit, Player};
use super::roster::Claim;
use super::{Zone, leaving};
use crate::base::{EntityId, Refusal, ZoneId};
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

/// A failed transfer, back at the zone that kept the player's seat.
pub(super) struct Homecoming {
    returned: Returned,
    seat: Seat,
    target: String,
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

pub(crate) async fn hand_over(
    mut traveller: Box<Traveller>,
    seat: Seat,
    entrance: Entrance,
) -> Option<Returned> {
    traveller.connection.park();
    let target = seat.zone.clone();
    let traveller =
        deliver(traveller, |parcel| target.post(Mail::Player(parcel, seat, entrance))).await?;
    Some(Returned { traveller, why: ZoneHandle::unavailable(&target.template) })
}

impl Zone {
    pub(super) fn open(&mut self, mail: Mail) {
        match mail {
            _ if self.stopping => {}
            Mail::Player(parcel, seat, entrance) => {
                let Some(traveller) = parcel.open() else { return };
                if matches!(entrance, Entrance::Portal(..)) {
                    self.metrics.transfers.inc();
                }
                self.admit(*traveller, seat, entrance);
            }
            Mail::Npc(parcel, entrance) => {
                parcel.open().into_iter().for_each(|migrant| self.game.immigrate(migrant, entrance))
            }
            #[cfg(test)]
            Mail::Run(action) => action(),
        }
    }

    /// NPCs go to a zone's first layer, and never into an instance.
    pub(super) fn send_npc(&mut self, migrant: Migrant, portal: usize) {
        let zone = &self.handle.template;
        let (target, entrance) = (
            self.services.layers.first(zone.portals[portal].target),
            Entrance::Portal(zone.id, portal),
        );
        let Some(target) = target.filter(|target| target.mailbox.len() < SPARE_MAIL / 2) else {
            return self.game.immigrate(migrant, Entrance::Resume);
        };
        self.errands.spawn(async move {
            deliver(migrant, |parcel| target.post(Mail::Npc(parcel, entrance)))
                .await
                .map_or(Errand::Done, Errand::NpcReturned)
        });
    }

    pub(super) fn take_back(&mut self, Homecoming { returned, seat, target }: Homecoming) {
        let id = self.admit(*returned.traveller, seat, Entrance::Resume);
        self.refuse_transfer(id, target, &returned.why);
    }

    /// Reserves a place behind the portal. The player leaves once no transaction is in flight.
    pub(super) fn begin_transfer(&mut self, id: EntityId, portal: usize) {
        let target = self.handle.template.portals[portal].target;
        if self.players[id].exit.is_some() {
            return;
        }
        match self.services.reserve(target, &self.players[id].claim) {
            Ok(seat) => {
                self.game.freeze(id);
                self.players[id].exit = Some(Exit::Portal { seat, portal });
                self.players[id].bell.ring();
            }
            Err(why) => self.refuse_transfer(id, self.name_of(target), &why),
        }
    }

    /// The transaction that the transfer waits for is overdue.
    pub(super) fn abandon_transfer(&mut self, id: EntityId, target: ZoneId) {
        self.players[id].exit = None;
        self.game.thaw(id);
        self.refuse_transfer(id, self.name_of(target), &Refusal::BUSY);
    }

    /// Takes a settled player out of the zone, towards its exit.
    pub(super) fn depart(&mut self, id: EntityId) {
        let character = self.game.leave(id);
        self.carry_out_outputs();
        let (Some(character), Some(player)) = (character, self.players.remove(id)) else { return };
        self.metrics.players.dec();
        let Player { connection, claim, waiting, seat: own_seat, exit, .. } = *player;
        let traveller =
            Box::new(Traveller { connection, character, claim, waiting, welcome: None });
        match exit {
            Some(Exit::Portal { seat, portal }) => {
                let entrance = Entrance::Portal(self.handle.template.id, portal);
                let target = seat.zone.template.name.clone();
                self.errands.spawn(async move {
                    let returned = hand_over(traveller, seat, entrance).await;
                    returned.map_or(Errand::Done, |returned| {
                        Errand::PlayerReturned(Homecoming { returned, seat: own_seat, target })
                    })
                });
            }
            Some(Exit::Logout(end)) => {
                let services = self.services.clone();
                self.errands.spawn(async move {
                    leaving::log_out(*traveller, end, &services).await;
                    Errand::Done
                });
            }
            None => unreachable!("only a player with an exit departs"),
        }
    }

    fn admit(&mut self, traveller: Traveller, seat: Seat, entrance: Entrance) -> EntityId {
        let Traveller { mut connection, character, claim, waiting, welcome } = traveller;
        if let Some(welcome) = &welcome {
            connection.outbox().extend(welcome);
            tracing::debug!(character = character.name, "entered the game");
        }
        let id = self.game.join(character, entrance);
        claim.set_place(self.handle.template.id, self.handle.layer);
        if self.players.is_empty() {
            // What was shouted while the zone stood empty is old news.
            self.shouts = self.shouts.resubscribe();
        }
        let player = self.new_player(id, connection, claim, waiting, seat);
        self.players.insert(id, Box::new(player));
        self.metrics.players.inc();
        self.look_up_party(id);
        self.carry_out_outputs();
        if welcome.is_some() {
            self.tell_of_party(id);
        }
        id
    }

    fn refuse_transfer(&mut self, id: EntityId, zone: String, why: &Refusal) {
        let player = &mut self.players[id];
        player
            .connection
            .send(0, &STransferRefused { zone, code: why.code.into(), message: why.to_string() });
        player.bell.ring();
    }

    fn name_of(&self, zone: ZoneId) -> String {
        self.services.content.zone(zone).name.clone()
    }
}
