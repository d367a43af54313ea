//! What the rules start now and hear of later: timers, exchanges, records and replies.

use alloc::sync::Arc;

use zoneline_model::prelude::*;
use zoneline_model::{EntityId, Record, RecordWrite, Refusal};

use super::zone::Zone;
use crate::door::{Answer, Question};
use crate::exchange::{Exchange, Exchanged};
use crate::replies::Reply;
use crate::wiring::{Callback, waiting};

/// Names a timer or a schedule of one layer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Timer(u64);

/// Unless a method refuses at once, its closure is called exactly once, while the layer runs. A
/// layer has up to 100,000 closures waiting.
impl Zone<'_> {
    /// Calls `then` in the first tick after that time. An empty layer wakes for it.
    pub fn after(
        &mut self,
        seconds: f64,
        then: impl FnOnce(&mut Zone<'_>) + Send + 'static,
    ) -> Result<Timer, Refusal> {
        waiting::after(self.0, seconds, Box::new(|layer, _| then(&mut Zone(layer)))).map(Timer)
    }

    /// Calls `chore` at each time of a cron pattern, in UTC, such as `0 20 * * SAT`.
    pub fn schedule(
        &mut self,
        cron: &str,
        chore: impl Fn(&mut Zone<'_>) + Send + Sync + 'static,
    ) -> Result<Timer, Refusal> {
        waiting::schedule(self.0, cron, Arc::new(move |layer| chore(&mut Zone(layer)))).map(Timer)
    }

    /// Does nothing to one that has rung.
    pub fn cancel(&mut self, timer: Timer) {
        waiting::cancel(self.0, timer.0);
    }

    /// Runs an item transaction. Unless this refuses it at once, `then` hears the result, once,
    /// while the player is still in the zone. Success comes only after a durable commit.
    pub fn exchange(
        &mut self,
        player: EntityId,
        exchange: Exchange,
        then: impl FnOnce(&mut Zone<'_>, Result<(), Refusal>) + Send + 'static,
    ) -> Result<(), Refusal> {
        self.transact(player, exchange, |zone, result| then(zone, result.map(drop)))
    }

    /// As [`exchange`](Self::exchange), and the result tells a repeat from the first time.
    pub fn transact(
        &mut self,
        player: EntityId,
        exchange: Exchange,
        then: impl FnOnce(&mut Zone<'_>, Result<Exchanged, Refusal>) + Send + 'static,
    ) -> Result<(), Refusal> {
        let player = self.0.facts.scene.resolve(player);
        let then =
            when_done(|zone, result| then(zone, result.map(|duplicate| Exchanged { duplicate })));
        waiting::exchange(self.0, player, exchange, then)
    }

    /// Reads what is stored for the whole world under `key`.
    pub fn read_record(
        &mut self,
        key: &str,
        then: impl FnOnce(&mut Zone<'_>, Result<Record, Refusal>) + Send + 'static,
    ) -> Result<(), Refusal> {
        Record::check_key(key)?;
        let then: Callback = Box::new(|layer, answer| match answer {
            Answer::Record(record) => then(&mut Zone(layer), Ok(record)),
            other => then(&mut Zone(layer), Err(other.into_refusal())),
        });
        waiting::ask(self.0, Question::ReadRecord(key.to_owned()), then)
    }

    /// Writes it, unless it has changed since `revision`. [`Exchange::record`] does so with items.
    pub fn write_record(
        &mut self,
        key: &str,
        value: &str,
        revision: u64,
        then: impl FnOnce(&mut Zone<'_>, Result<(), Refusal>) + Send + 'static,
    ) -> Result<(), Refusal> {
        let write = RecordWrite { key: key.to_owned(), value: value.to_owned(), revision };
        RecordWrite::check(core::slice::from_ref(&write))?;
        waiting::ask(
            self.0,
            Question::WriteRecord(write),
            when_done(|zone, result| then(zone, result.map(drop))),
        )
    }

    /// Within [`Rules::on_message`](crate::Rules::on_message): puts the reply off, so that what that
    /// returns is dropped. It holds up no other request. A player is owed at most 32.
    pub fn defer_reply(&mut self) -> Result<Reply, Refusal> {
        self.0.replies.put_off()
    }

    /// Only the first answer counts. A player who left meanwhile has had `OUTCOME_UNKNOWN`.
    pub fn reply(&mut self, reply: Reply, answer: Result<Vec<u8>, Refusal>) {
        self.0.replies.answer(reply, answer, &mut self.0.bus);
    }
}

pub(super) fn when_done(
    then: impl FnOnce(&mut Zone<'_>, Result<bool, Refusal>) + Send + 'static,
) -> Callback {
    Box::new(|layer, answer| match answer {
        Answer::Done(result) => then(&mut Zone(layer), result),
        other => then(&mut Zone(layer), Err(other.into_refusal())),
    })
}
