//! Whether a node that NATS no longer hears of keeps its zones.
//!
//! Such a node cannot tell an outage of its own from one for all, but the others can. They say so
//! here, where it can still read it.

use diesel::prelude::*;
use zoneline_model::Refusal;

use super::Store;
use super::job::Session;

diesel::table! {
    absent_nodes (node) {
        node -> Text,
        stage -> Integer,
        noted_at -> BigInt,
    }
}

use absent_nodes::{noted_at, stage, table};

const PLAYING: i32 = 0;
const TOLD_TO_STOP: i32 = 1;
const STOPPED: i32 = 2;
const KEPT_MS: i64 = 30 * 86_400_000;

impl Store {
    /// Says that `node` lives, without a lease. Returns whether the others have replaced it.
    pub(crate) async fn report_absence(
        &self,
        node: String,
        has_stopped: bool,
    ) -> Result<bool, Refusal> {
        self.run(move |session| {
            let next = match lock(session, &node)? {
                None | Some((PLAYING, _)) => PLAYING,
                Some((TOLD_TO_STOP, _)) if !has_stopped => return Ok(true),
                Some(_) => STOPPED,
            };
            note(session, &node, next)?;
            Ok(next == STOPPED)
        })
        .await
    }

    pub(crate) async fn end_absence(&self, node: String) -> Result<(), Refusal> {
        self.run(move |session| {
            diesel::delete(table.find(&node)).execute(session.db)?;
            Ok(())
        })
        .await
    }

    /// Those that may still run zones.
    pub(crate) async fn absent_nodes(&self) -> Result<Vec<String>, Refusal> {
        let playing = || table.filter(stage.ne(STOPPED)).select(absent_nodes::node);
        self.run(move |session| Ok(playing().load(session.db)?)).await
    }

    /// Tells `node` to stop, and returns whether it has, or has not been heard of for `grace_ms`.
    pub(crate) async fn stop_node(&self, node: String, grace_ms: u64) -> Result<bool, Refusal> {
        self.run(move |session| {
            let now_ms = session.now_ms.cast_signed();
            let is_recent = |at_ms: i64| now_ms.abs_diff(at_ms) < grace_ms;
            let next = match lock(session, &node)? {
                Some((STOPPED, _)) => return Ok(true),
                Some((TOLD_TO_STOP, at_ms)) if is_recent(at_ms) => return Ok(false),
                Some((PLAYING, at_ms)) if is_recent(at_ms) => TOLD_TO_STOP,
                _ => STOPPED,
            };
            note(session, &node, next)?;
            diesel::delete(table.filter(noted_at.lt(now_ms - KEPT_MS))).execute(session.db)?;
            Ok(next == STOPPED)
        })
        .await
    }
}

/// The node's stage, and when that was noted. Of two who find no row, one fails and runs again.
fn lock(session: &mut Session<'_>, node: &str) -> QueryResult<Option<(i32, i64)>> {
    diesel::update(table.find(node)).set(stage.eq(stage)).execute(session.db)?;
    let found = table.find(node).select((stage, noted_at)).get_result(session.db).optional()?;
    if found.is_none() {
        let row = (absent_nodes::node.eq(node), stage.eq(PLAYING), noted_at.eq(0));
        diesel::insert_into(table).values(row).execute(session.db)?;
    }
    Ok(found)
}

fn note(session: &mut Session<'_>, node: &str, next: i32) -> QueryResult<usize> {
    let noted = (stage.eq(next), noted_at.eq(session.now_ms.cast_signed()));
    diesel::update(table.find(node)).set(noted).execute(session.db)
}
