//! Serving one player: its socket, its transaction, its saves and its deadlines.

use std::collections::VecDeque;
use std::task::{Context, Poll};
use std::time::Duration;

use tokio::time::Instant;
use zoneline_model::{EntityId, Receipt, Refusal};
use zoneline_proto::ClientMessage;

use super::handle::Seat;
use super::leaving::is_displaced;
use super::ready::Bell;
use super::roster::Claim;
use super::transfer::Trip;
use super::{Answer, Placement, Zone};
use crate::clock::now_ms;
use crate::game::Game;
use crate::net::{Connection, End};
use crate::replication::{Allowance, View};
use crate::store::{Pending, Saved};

/// Beyond this, requests wait in the socket, which slows their sender down.
const MAX_WAITING_REQUESTS: usize = 32;
/// Then the others get their turn.
const FRAMES_A_TURN: usize = 32;
const SAVE_RETRY: Duration = Duration::from_secs(1);

pub(super) struct Player {
    pub(super) connection: Connection,
    pub(super) bell: Bell,
    pub(super) view: View,
    pub(super) allowance: Allowance,
    /// When it set out for this zone, until it has its first update.
    pub(super) set_out_at: Option<Instant>,
    pub(super) claim: Claim,
    pub(super) seat: Seat,
    /// Requests that wait their turn behind a transaction.
    pub(super) waiting: VecDeque<(u32, ClientMessage)>,
    pub(super) exit: Option<Exit>,
    /// A chat or party request that other nodes have yet to carry out.
    pub(super) social: Option<(u32, Answer<()>)>,
    /// The input has ended, and the connection does once `waiting` is answered.
    input_end: Option<End>,
    transaction: Option<Pending<Receipt>>,
    save: Option<Pending<Saved>>,
    transaction_due: Option<Instant>,
    save_due: Instant,
    idle_due: Instant,
}

pub(super) enum Exit {
    Logout(End),
    /// A place is being looked for.
    Searching(Trip, Answer<(String, Placement)>),
    /// A place is kept in the zone of this name.
    Transfer(Trip, String, Placement),
}

impl Player {
    pub(super) fn has_deadline_by(&self, now: Instant) -> bool {
        self.save_due.min(self.idle_due) <= now
            || self.transaction_due.is_some_and(|due| due <= now)
    }

    pub(super) fn await_receipt(&mut self, pending: Pending<Receipt>, due: Instant) {
        (self.transaction, self.transaction_due) = (Some(pending), Some(due));
    }

    pub(super) fn is_logging_out(&self) -> bool {
        matches!(self.exit, Some(Exit::Logout(_)))
    }

    pub(super) fn expect_input_by(&mut self, due: Instant) {
        self.idle_due = due;
    }

    /// Takes the connection away, with the ids of the requests that it will get no reply to.
    pub(super) fn detach(&mut self) -> (Connection, Vec<u32>) {
        self.input_end = None;
        (
            self.connection.detach(),
            self.waiting.drain(..).map(|(request_id, _)| request_id).collect(),
        )
    }

    pub(super) fn flush(&mut self) -> Result<(), End> {
        match self.connection.poll_flush(&mut Context::from_waker(&self.bell.waker)) {
            Poll::Ready(result) => result,
            Poll::Pending => Ok(()),
        }
    }
}

pub(super) fn new_view(connection: &Connection, id: EntityId, visit: u32) -> View {
    match connection.datagram_bytes() {
        Some(_) => View::with_datagrams(id, visit),
        None => View::new(id),
    }
}

impl Zone {
    pub(super) fn new_player(
        &self,
        id: EntityId,
        connection: Connection,
        claim: Claim,
        waiting: VecDeque<(u32, ClientMessage)>,
        seat: Seat,
    ) -> Player {
        let bell = Bell::new(&self.ready, id);
        claim.wake_with(&bell.waker);
        bell.ring();
        let grace = self.settings.resume.grace();
        let patience = if connection.is_dropped() { grace } else { self.settings.limits.idle() };
        Player {
            view: new_view(&connection, id, self.game.character(id).visit),
            allowance: Allowance::default(),
            set_out_at: None,
            connection,
            bell,
            claim,
            seat,
            waiting,
            exit: None,
            social: None,
            input_end: None,
            transaction: None,
            save: None,
            transaction_due: None,
            // Arriving is a change worth saving at once.
            save_due: self.now,
            idle_due: self.now + patience,
        }
    }

    /// Does all that can be done for a player whose bell rang.
    pub(super) fn serve(&mut self, id: EntityId) {
        let Some(player) = self.players.get(id) else { return };
        player.bell.answer();
        if let Some(why) = self.reason_to_close(id) {
            self.log_out(id, why.into());
        }
        self.collect_post(id);
        self.follow_search(id);
        self.follow_social(id);
        self.follow_transaction(id);
        self.take_comeback(id);
        self.follow_saves(id);
        self.handle_requests(id);
        self.carry_out_outputs();
        if let Err(end) = self.players[id].flush() {
            self.lose_connection(id, end);
        }

        self.follow_exit(id);
    }

    /// Whether every request that has been started has its reply, and more can be started.
    pub(super) fn is_free(&self, id: EntityId) -> bool {
        let Player { exit, social, .. } = &*self.players[id];
        matches!(exit, None | Some(Exit::Searching(..)))
            && social.is_none()
            && self.game.is_ready(id)
    }

    /// The player leaves once no transaction is in flight. The first reason stands.
    pub(super) fn log_out(&mut self, id: EntityId, end: End) {
        let player = &mut self.players[id];
        if !player.is_logging_out() {
            player.claim.leave_the_game();
            player.exit = Some(Exit::Logout(end));
            player.bell.ring();
            self.game.freeze(id);
        }
    }

    fn reason_to_close(&self, id: EntityId) -> Option<Refusal> {
        let player = &self.players[id];
        if let Some(why) = player.claim.eviction() {
            Some(why)
        } else if self.stopping {
            Some(Refusal::SHUTTING_DOWN)
        } else {
            (player.idle_due <= self.now).then_some(Refusal::IDLE)
        }
    }

    fn follow_transaction(&mut self, id: EntityId) {
        let player = &mut self.players[id];
        let Some(pending) = &mut player.transaction else { return };
        let is_late = player.transaction_due.take_if(|due| *due <= self.now).is_some();
        let receipt = match pending.poll(&mut Context::from_waker(&player.bell.waker)) {
            Poll::Ready(result) => result.unwrap_or_else(Receipt::from),
            Poll::Pending if !is_late => return,
            Poll::Pending if pending.withdraw() => Refusal::BUSY.into(),
            Poll::Pending => return self.game.mark_overdue(id),
        };
        (player.transaction, player.transaction_due) = (None, None);
        let is_fenced = matches!(receipt.inventories.first(), Some(None));
        if is_fenced && is_displaced(&player.claim, &self.services) {
            self.game.hand_back(id);
        }
        self.game.settle(id, receipt);
        self.carry_out_outputs();
    }

    fn follow_saves(&mut self, id: EntityId) {
        let player = &mut self.players[id];
        if player.save_due <= self.now && player.save.is_none() && self.game.is_settled(id) {
            let token_ms = self.settings.resume.token_ms();
            let interval = Duration::from_secs_f64(self.settings.database.save_seconds);
            let next_save_ms = now_ms() + interval.as_millis() as u64;
            self.game.character_mut(id).keep_resumable(next_save_ms + token_ms, token_ms);
            player.save_due = self.now + interval;
            match self.game.save(id).map(|save| self.services.store.save(save)).transpose() {
                Ok(pending) => player.save = pending,
                Err(_) => player.save_due = self.now + SAVE_RETRY,
            }
        }
        let Some(pending) = &mut player.save else { return };
        let Poll::Ready(result) = pending.poll(&mut Context::from_waker(&player.bell.waker)) else {
            return;
        };
        player.save = None;
        match result {
            Ok(Saved::Landed) => self.game.character_mut(id).confirm_save(),
            Ok(Saved::Fenced) => self.log_out(id, Refusal::LOGGED_IN_ELSEWHERE.into()),
            Ok(Saved::Overtaken) | Err(_) => {
                player.save_due = player.save_due.min(self.now + SAVE_RETRY)
            }
        }
    }

    /// Inputs and pings take effect as they are read. Other requests keep their order.
    fn handle_requests(&mut self, id: EntityId) {
        for _ in 0..FRAMES_A_TURN {
            let (may_start, player) = (self.is_free(id), &mut self.players[id]);
            if may_start && let Some((request_id, message)) = player.waiting.pop_front() {
                self.game.handle(id, request_id, message);
                self.carry_out_outputs();
                continue;
            }
            if let Some(end) = player.input_end.take_if(|_| may_start) {
                return self.lose_connection(id, end);
            }
            if player.is_logging_out()
                || player.input_end.is_some()
                || player.waiting.len() == MAX_WAITING_REQUESTS
            {
                return;
            }
            let Poll::Ready(received) =
                player.connection.poll_receive(&mut Context::from_waker(&player.bell.waker))
            else {
                return;
            };
            player.idle_due = self.now + self.settings.limits.idle();
            match received {
                Ok((0, Ok(message))) if player.view.absorbs(&message) => {}
                Ok((request_id, Ok(message))) if Game::is_immediate(&message) => {
                    self.game.handle(id, request_id, message)
                }
                Ok((request_id, Ok(message))) => player.waiting.push_back((request_id, message)),
                Ok((request_id, Err(refusal))) => {
                    // The replies to earlier pings go first.
                    self.carry_out_outputs();
                    self.players[id].connection.send(request_id, &refusal.to_wire());
                }
                Err(End::Lost) => return self.lose_connection(id, End::Lost),
                Err(end) => player.input_end = Some(end),
            }
        }
        self.players[id].bell.ring();
    }
}
