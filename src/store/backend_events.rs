//! The events that wait for the studio's webhook. Any node may claim one for a while.

use diesel::prelude::*;
use serde::Serialize;
use zoneline_model::Refusal;

use super::Store;
use super::schema::backend_events::{attempts, due_at, event_id, table};

#[derive(Queryable, Serialize)]
pub(crate) struct WaitingEvent {
    pub(crate) id: i64,
    pub(crate) character_id: i64,
    pub(crate) kind: String,
    pub(crate) data: String,
    pub(crate) created_at: i64,
    pub(crate) attempts: i32,
    pub(crate) due_at: i64,
}

impl Store {
    /// How many wait, and up to `most` of them, those first that are due first.
    pub(crate) async fn backend_events(
        &self,
        most: i64,
    ) -> Result<(i64, Vec<WaitingEvent>), Refusal> {
        self.look_up(move |db| {
            Ok((table.count().get_result(db)?, table.order(due_at).limit(most).load(db)?))
        })
        .await
    }

    /// Puts each off by `lease_ms`, so that it comes back if this node dies. Returns those that no
    /// other node has claimed since they were read.
    pub(crate) async fn claim_events(
        &self,
        read: &[WaitingEvent],
        lease_ms: i64,
    ) -> Result<Vec<i64>, Refusal> {
        let mut read: Vec<_> = read.iter().map(|event| (event.id, event.attempts)).collect();
        read.sort_unstable();
        self.run(move |session| {
            let (mut claimed, until_ms) = (Vec::new(), session.now_ms.cast_signed() + lease_ms);
            for &(id, count) in &read {
                let as_read = table.filter(event_id.eq(id).and(attempts.eq(count)));
                let changed = diesel::update(as_read)
                    .set((attempts.eq(count + 1), due_at.eq(until_ms)))
                    .execute(session.db)?;
                claimed.extend((changed == 1).then_some(id));
            }
            Ok(claimed)
        })
        .await
    }

    /// Each has been delivered, or is to be tried again in so many milliseconds.
    pub(crate) async fn settle_events(
        &self,
        mut outcomes: Vec<(i64, Option<i64>)>,
    ) -> Result<(), Refusal> {
        outcomes.sort_unstable();
        self.run(move |session| {
            for &(id, pause_ms) in &outcomes {
                match pause_ms.map(|pause_ms| session.now_ms.cast_signed() + pause_ms) {
                    Some(next_ms) => diesel::update(table.find(id))
                        .set(due_at.eq(next_ms))
                        .execute(session.db)?,
                    None => diesel::delete(table.find(id)).execute(session.db)?,
                };
            }
            Ok(())
        })
        .await
    }
}
