//! A login's dealings with the store: its transaction in flight, and its regular saves.

use std::task::{Context, Poll};
use std::time::Duration;

use tokio::time::Instant;
use zoneline_model::{EntityId, Receipt, Refusal, SaveTracker, Transaction};
use zoneline_sim::View;

use crate::settings::Settings;
use crate::store::{Pending, Saved, Store};

const SAVE_RETRY: Duration = Duration::from_secs(1);

pub(super) struct Storage {
    tracker: SaveTracker,
    /// With when it is late, unless it already has been.
    transaction: Option<(Pending<Receipt>, Option<Instant>)>,
    save: Option<Pending<Saved>>,
    save_due: Instant,
    may_resume: bool,
}

pub(super) enum TransactionNews {
    Ended(Box<Receipt>),
    /// It is late, and has started, so it cannot be called back.
    Overdue,
}

impl Storage {
    pub(super) fn new(tracker: SaveTracker, now: Instant) -> Self {
        // Arriving is a change worth saving at once.
        let may_resume = tracker.resume_until_ms.is_some_and(|until_ms| until_ms > 0);
        Self { tracker, transaction: None, save: None, save_due: now, may_resume }
    }

    pub(super) fn into_tracker(self) -> SaveTracker {
        self.tracker
    }

    pub(super) fn epoch(&self) -> u64 {
        self.tracker.epoch()
    }

    pub(super) fn is_resumable(&self) -> bool {
        self.may_resume
    }

    /// Its token is void from the next save on, which is due at once.
    pub(super) fn forbid_resuming(&mut self, now: Instant) {
        self.tracker.resume_until_ms = self.tracker.resume_until_ms.map(|_| 0);
        (self.may_resume, self.save_due) = (false, now);
    }

    pub(super) fn has_deadline_by(&self, now: Instant) -> bool {
        self.save_due <= now || matches!(self.transaction, Some((_, Some(due))) if due <= now)
    }

    pub(super) fn sign(&mut self, transaction: &mut Transaction) {
        self.tracker.sign(transaction);
    }

    pub(super) fn submit(
        &mut self,
        transaction: Transaction,
        store: &Store,
        now: Instant,
    ) -> Result<(), Refusal> {
        debug_assert!(self.transaction.is_none(), "a player has one transaction in flight");
        self.transaction = Some((store.transact(transaction)?, Some(now + store.timeout)));
        Ok(())
    }

    pub(super) fn poll_transaction(
        &mut self,
        context: &mut Context<'_>,
        now: Instant,
    ) -> Option<TransactionNews> {
        let (pending, due) = self.transaction.as_mut()?;
        let is_late = due.take_if(|due| *due <= now).is_some();
        let receipt = match pending.poll(context) {
            Poll::Ready(result) => result.unwrap_or_else(Receipt::from),
            Poll::Pending if !is_late => return None,
            Poll::Pending if pending.withdraw() => Refusal::BUSY.into(),
            Poll::Pending => return Some(TransactionNews::Overdue),
        };
        self.transaction = None;
        Some(TransactionNews::Ended(receipt.into()))
    }

    /// Starts a save if one is due and the player is settled.
    pub(super) fn save_if_due(
        &mut self,
        id: EntityId,
        view: View<'_>,
        store: &Store,
        settings: &Settings,
        now: Instant,
    ) {
        if now < self.save_due || self.save.is_some() || !view.is_settled(id) {
            return;
        }
        let (token_ms, interval) =
            (settings.resume.token_ms(), Duration::from_secs_f64(settings.database.save_seconds));
        if self.may_resume {
            self.tracker
                .keep_resumable(view.unix_ms() + interval.as_millis() as u64 + token_ms, token_ms);
        }
        let save = self.tracker.save(&view.vitals(id), &view.progress_to_save(id));
        (self.save, self.save_due) = match save.map(|save| store.save(save)).transpose() {
            Ok(pending) => (pending, now + interval),
            Err(_) => (None, now + SAVE_RETRY),
        };
    }

    /// Fails once a newer login has the character.
    pub(super) fn poll_save(
        &mut self,
        context: &mut Context<'_>,
        now: Instant,
    ) -> Result<(), Refusal> {
        let Some(Poll::Ready(result)) = self.save.as_mut().map(|pending| pending.poll(context))
        else {
            return Ok(());
        };
        self.save = None;
        match result {
            Ok(Saved::Landed) => self.tracker.confirm(),
            Ok(Saved::Fenced) => return Err(Refusal::LOGGED_IN_ELSEWHERE),
            Ok(Saved::Overtaken) | Err(_) => self.save_due = self.save_due.min(now + SAVE_RETRY),
        }
        Ok(())
    }
}
