//! A player's way out of a zone: find a place, freeze, let the transaction settle, and go.
//!
//! A failure at any step leaves the player where they were. After `depart`, that is as a new entity.

use std::task::{Context, Poll};

use tokio::sync::oneshot;
use tokio::time::Instant;
use zoneline_model::{EntityId, Refusal};
use zoneline_proto::STransferRefused;

use super::handoff::Returned;
use super::outputs::Finished;
use super::player::{Exit, Player};
use super::{Seat, Traveller, Zone, leaving};
use crate::game::Entrance;

pub(super) struct Trip {
    entrance: Entrance,
    cause: Cause,
    asked_at: Instant,
}

impl Trip {
    pub(super) fn new(entrance: Entrance, cause: Cause) -> Self {
        Self { entrance, cause, asked_at: Instant::now() }
    }
}

/// Who is to hear how it went.
pub(super) enum Cause {
    /// The player, who walked into the portal to this zone.
    Portal(String),
    Operator(oneshot::Sender<Result<(), Refusal>>),
    Evacuation,
}

/// A failed transfer, back at the zone that kept the player's seat.
pub(super) struct Homecoming {
    returned: Returned,
    seat: Seat,
    cause: Cause,
}

impl Zone {
    pub(super) fn take_portal(&mut self, id: EntityId, portal: usize) {
        let (target, entrance) = self.game.beyond(portal);
        let zone = self.content.zone(target).name.clone();
        self.begin_transfer(id, vec![zone.clone()], Trip::new(entrance, Cause::Portal(zone)));
    }

    /// Looks for a place in the first of `zones` that has one.
    pub(super) fn begin_transfer(&mut self, id: EntityId, zones: Vec<String>, trip: Trip) {
        let player = &mut self.players[id];
        if player.exit.is_some() {
            return;
        }
        let search = self.services.clone().place_in_any(zones, player.claim.member());
        player.exit = Some(Exit::Searching(trip, Box::pin(search)));
        self.follow_search(id);
    }

    /// The player plays on until a place is found.
    pub(super) fn follow_search(&mut self, id: EntityId) {
        let Player { exit, bell, .. } = &mut *self.players[id];
        let Some(Exit::Searching(_, search)) = exit else { return };
        let Poll::Ready(found) = search.as_mut().poll(&mut Context::from_waker(&bell.waker)) else {
            return;
        };
        let Some(Exit::Searching(trip, _)) = exit.take() else { return };
        bell.ring();
        match found {
            Ok((zone, placement)) => {
                *exit = Some(Exit::Transfer(trip, zone, placement));
                self.game.freeze(id);
            }
            Err(why) => self.refuse_transfer(id, trip.cause, why),
        }
    }

    /// A player with somewhere to go leaves once nothing of its own is in flight.
    pub(super) fn follow_exit(&mut self, id: EntityId) {
        match &self.players[id].exit {
            None | Some(Exit::Searching(..)) => {}
            Some(_) if self.players[id].social.is_some() => {}
            Some(_) if self.game.is_settled(id) => self.depart(id),
            Some(Exit::Transfer(..)) if self.game.is_ready(id) => self.abandon_transfer(id),
            _ => {}
        }
    }

    /// The transaction that the transfer waits for is overdue.
    fn abandon_transfer(&mut self, id: EntityId) {
        if let Some(Exit::Transfer(trip, ..)) = self.players[id].exit.take() {
            self.game.thaw(id);
            self.refuse_transfer(id, trip.cause, Refusal::BUSY);
        }
    }

    /// Takes a settled player out of the zone, towards its exit.
    fn depart(&mut self, id: EntityId) {
        let character = self.game.leave(id);
        self.carry_out_outputs();
        let (Some(character), Some(player)) = (character, self.players.remove(id)) else { return };
        self.metrics.players.dec();
        let Player { connection, claim, waiting, seat, exit, .. } = *player;
        let mut traveller = Box::new(Traveller {
            connection,
            character,
            claim,
            waiting,
            welcome: None,
            set_out_at: None,
        });
        let services = self.services.clone();
        match exit {
            Some(Exit::Transfer(Trip { entrance, cause, asked_at }, zone, placement)) => {
                traveller.set_out_at = Some(asked_at);
                self.errands.spawn(async move {
                    match (traveller.go(&services, &zone, placement, entrance).await, cause) {
                        (Some(returned), cause) => {
                            return Finished::PlayerReturned(Homecoming { returned, seat, cause });
                        }
                        (None, Cause::Operator(done)) => drop(done.send(Ok(()))),
                        (None, _) => {}
                    }
                    Finished::Done
                });
            }
            Some(Exit::Logout(end)) => {
                self.errands.spawn(async move {
                    leaving::log_out(*traveller, end, &services).await;
                    Finished::Done
                });
            }
            _ => unreachable!("only a player with somewhere to go departs"),
        }
    }

    pub(super) fn take_back(&mut self, Homecoming { returned, seat, cause }: Homecoming) {
        let id = self.admit(*returned.traveller, seat, Entrance::Resume);
        self.refuse_transfer(id, cause, returned.why);
    }

    fn refuse_transfer(&mut self, id: EntityId, cause: Cause, why: Refusal) {
        match cause {
            Cause::Portal(zone) => {
                let refused =
                    STransferRefused { zone, code: why.code().into(), message: why.to_string() };
                self.players[id].connection.send(0, &refused);
                self.players[id].bell.ring();
            }
            Cause::Operator(done) => drop(done.send(Err(why))),
            Cause::Evacuation => {}
        }
    }
}
