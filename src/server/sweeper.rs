//! Does what comes due with nobody asking: a letter arrives or goes back, an auction ends.
//!
//! Each is a transaction that looks at its holder again under the lock, so it happens once,
//! however many nodes try, and whichever of them dies.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use tokio::time::{Instant, sleep};
use zoneline_model::{ErrorCode, HolderId, Notice, Refusal};

use crate::process::{Services, society};
use crate::store::Due;

const INTERVAL: Duration = Duration::from_millis(200);
/// Small enough that a round does not hold up the operations queued behind it.
const AT_ONCE: usize = 32;
/// The node that has the start zone goes first, so that the others seldom do the same work.
const HEAD_START_MS: u64 = 3000;
/// One that fails, as a letter to all whose item has left the world, must not hold up the rest.
const RETRY_FAILED: Duration = Duration::from_secs(60);
const MAX_FAILED: usize = 1000;

pub(super) async fn sweep(services: Arc<Services>) {
    let mut failed: Vec<(HolderId, Instant)> = Vec::new();
    loop {
        failed.retain(|(_, at)| at.elapsed() < RETRY_FAILED);
        if round(&services, &mut failed).await != Ok(true) {
            sleep(INTERVAL).await;
        }
    }
}

/// Returns whether there may be more.
async fn round(
    services: &Services,
    failed: &mut Vec<(HolderId, Instant)>,
) -> Result<bool, Refusal> {
    let (content, store) = (services.content(), &services.store);
    content.society.mail()?;
    let is_first = services
        .peers()
        .is_none_or(|peers| peers.is_home_of(&content.zone(content.start_zone).name));
    let skipped = failed.iter().map(|&(id, _)| id).collect();
    let due = store.due(if is_first { 0 } else { HEAD_START_MS }, skipped, AT_ONCE).await?;
    // First, so that a crash in between repeats a notice, and loses none.
    let readers = due.iter().filter_map(|due| Some((due.terms.reader_to_tell()?, Notice::Mail)));
    society::notify_all(services, readers.collect()).await;
    let mature = async |Due { id, terms }: &Due| {
        store.transact(terms.maturing(*id, rand::random()))?.wait(store.timeout).await?.verdict
    };
    let mut is_well = true;
    for (due, verdict) in due.iter().zip(join_all(due.iter().map(mature)).await) {
        let Err(cause) = verdict else { continue };
        is_well = false;
        if !matches!(cause.code(), ErrorCode::Busy | ErrorCode::OutcomeUnknown)
            && failed.len() < MAX_FAILED
        {
            tracing::warn!(holder = %due.id, %cause, "what is due for a letter or a listing is put off");
            failed.push((due.id, Instant::now()));
        }
    }
    Ok(is_well
        && (due.len() == AT_ONCE || due.iter().any(|due| due.terms.index().due_ms == Some(0))))
}
