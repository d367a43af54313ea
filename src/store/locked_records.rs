//! The world's records, within one database transaction.

use std::collections::{BTreeMap, BTreeSet};

use diesel::prelude::*;
use zoneline_model::RecordWrite;

use super::connection::Db;
use super::schema::records::{record_key, revision, table, value, written_at};

/// The records that one database transaction writes.
#[derive(Default)]
pub(super) struct LockedRecords {
    /// Of those that have a row.
    stored: BTreeMap<String, u64>,
    /// The latest write of each.
    written: BTreeMap<String, RecordWrite>,
}

impl LockedRecords {
    /// A new key has no row to lock. Of two who insert it, one fails, runs again, and is stale.
    pub(super) fn lock<'a>(
        db: &mut Db,
        writes: impl Iterator<Item = &'a RecordWrite>,
    ) -> QueryResult<Self> {
        let mut locked = Self::default();
        for key in writes.map(|write| &write.key).collect::<BTreeSet<_>>() {
            diesel::update(table.find(key)).set(revision.eq(revision)).execute(db)?;
            let found = table.find(key).select(revision).get_result::<i64>(db).optional()?;
            locked.stored.extend(found.map(|found| (key.clone(), found.cast_unsigned())));
        }
        Ok(locked)
    }

    pub(super) fn revision_of(&self, key: &str) -> u64 {
        let written = self.written.get(key).map(|write| write.revision + 1);
        written.or(self.stored.get(key).copied()).unwrap_or(0)
    }

    /// They must be current.
    pub(super) fn write(&mut self, writes: &[RecordWrite]) {
        self.written.extend(writes.iter().map(|write| (write.key.clone(), write.clone())));
    }

    pub(super) fn flush(self, db: &mut Db, now_ms: u64) -> QueryResult<()> {
        for (key, write) in self.written {
            let row = (
                value.eq(write.value),
                revision.eq(write.revision.cast_signed() + 1),
                written_at.eq(now_ms.cast_signed()),
            );
            match self.stored.contains_key(&key) {
                true => diesel::update(table.find(key)).set(row).execute(db)?,
                false => {
                    diesel::insert_into(table).values((record_key.eq(key), row)).execute(db)?
                }
            };
        }
        Ok(())
    }
}
