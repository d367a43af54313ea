//! SQLite's own check of its file. A database server looks after its files itself.

use std::time::{Duration, Instant};

use diesel::prelude::*;
use diesel::sql_types::Text;

use super::blocking::on_own_thread;
use super::connection::Db;
use super::{DatabaseUrl, Store, StoreError};

const LOOK_INTERVAL: Duration = Duration::from_secs(1);
const ROUTINE_INTERVAL: Duration = Duration::from_secs(10);
/// A check holds back SQLite's checkpoints, so a larger file gets one only after a failure.
const MAX_ROUTINE_BYTES: u64 = 64 << 20;
/// How many times as long as the last check took passes before the next.
const ROUTINE_REST: u32 = 200;
const URGENT_REST: u32 = 4;

/// Up to 100 things that are wrong with the file.
pub(crate) fn damage(url: &DatabaseUrl) -> Result<Vec<String>, StoreError> {
    #[derive(QueryableByName)]
    struct Row {
        #[diesel(sql_type = Text)]
        integrity_check: String,
    }
    if url.file().is_none() {
        return Ok(Vec::new());
    }
    let (mut db, mut findings) = (Db::connect(url)?, Vec::new());
    for row in diesel::sql_query("PRAGMA integrity_check").load_iter::<Row, _>(&mut db)? {
        match row {
            Ok(row) => findings.push(row.integrity_check),
            // A full disk can fail the check too, so only a finding shows damage.
            Err(error) if findings.is_empty() => return Err(error.into()),
            Err(_) => break,
        }
    }
    Ok(findings.into_iter().filter(|finding| finding != "ok").collect())
}

/// Leaves out the comparison of each index with its table.
fn first_damage(url: &DatabaseUrl) -> Result<Option<String>, StoreError> {
    #[derive(QueryableByName)]
    struct Row {
        #[diesel(sql_type = Text)]
        quick_check: String,
    }
    let row: Row = diesel::sql_query("PRAGMA quick_check(1)").get_result(&mut Db::connect(url)?)?;
    Ok(Some(row.quick_check).filter(|finding| finding != "ok"))
}

impl Store {
    /// A heartbeat touches one page, and the workers read from a cache, so neither need meet damage.
    pub(crate) async fn watch_integrity(&self) {
        let Some(file) = self.links.url.file() else { return };
        let (mut checked, mut took, mut is_damaged) = (Instant::now(), Duration::ZERO, false);
        loop {
            tokio::time::sleep(LOOK_INTERVAL).await;
            let is_small = || file.metadata().map_or(0, |file| file.len()) <= MAX_ROUTINE_BYTES;
            let is_due = match is_damaged || self.health.has_had_fault_since(checked) {
                true => checked.elapsed() >= took * URGENT_REST,
                false => {
                    checked.elapsed() >= ROUTINE_INTERVAL.max(took * ROUTINE_REST) && is_small()
                }
            };
            if !is_due {
                continue;
            }
            checked = Instant::now();
            let url = self.links.url.clone();
            let finding = match on_own_thread("db-check", move || first_damage(&url)).await {
                Ok(finding) => finding,
                Err(StoreError::File(loss)) => Some(loss),
                Err(StoreError::Io(_)) => continue,
                Err(cause) => {
                    self.health.errors.inc();
                    self.health.note_fault(&cause);
                    continue;
                }
            };
            self.health.note_damage(finding.as_deref());
            (took, is_damaged) = (checked.elapsed(), finding.is_some());
        }
    }
}
