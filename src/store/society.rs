//! Reading mail, the market, guilds and leaderboards for players and scripts, and what has come due.

use zoneline_model::{Books, HolderId, Read, Refusal, Terms, Transaction};

use super::Store;
use super::holders::{SqlBooks, rows};

/// A holder that something has to be done about.
pub(crate) struct Due {
    pub(crate) id: HolderId,
    pub(crate) terms: Terms,
}

impl Store {
    /// `read` also gets the time.
    pub(crate) async fn consult<T: Send + 'static>(
        &self,
        read: impl FnOnce(&dyn Books, u64) -> Read<T> + Send + 'static,
    ) -> Result<T, Refusal> {
        let clock = self.clock;
        self.look_up(move |db| SqlBooks::reading(db, |books| read(books, clock()))).await?
    }

    /// For a letter or a commit that no player takes part in. Returns whether its key had been
    /// used before.
    pub(crate) async fn commit(&self, transaction: Transaction) -> Result<bool, Refusal> {
        Ok(self.transact(transaction)?.wait(self.timeout).await?.verdict?.was_done_before())
    }

    /// Of those that have been due for `overdue_ms`, and are not `skipped`.
    pub(crate) async fn due(
        &self,
        overdue_ms: u64,
        skipped: Vec<HolderId>,
        most: usize,
    ) -> Result<Vec<Due>, Refusal> {
        let by_ms = (self.clock)().saturating_sub(overdue_ms);
        self.look_up(move |db| {
            let mut ids = rows::due_by(db, by_ms, most + skipped.len())?;
            ids.retain(|id| !skipped.contains(id));
            ids.truncate(most);
            Ok(rows::read(db, &ids)?
                .into_iter()
                .map(|holder| Due { id: holder.id, terms: holder.terms })
                .collect())
        })
        .await
    }
}
