//! What a game's rules store for the whole world.

use diesel::prelude::*;
use zoneline_model::{Record, RecordWrite, Refusal};

use super::Store;
use super::locked_records::LockedRecords;
use super::schema::records::{revision, table, value};

impl Store {
    pub(crate) async fn read_record(&self, key: String) -> Result<Record, Refusal> {
        self.run(move |session| {
            let row =
                table.find(&key).select((value, revision)).get_result::<(String, i64)>(session.db);
            Ok(row
                .optional()?
                .map(|(text, number)| Record::stored(text, number.cast_unsigned()))
                .unwrap_or_default())
        })
        .await
    }

    pub(crate) async fn write_record(&self, write: RecordWrite) -> Result<(), Refusal> {
        self.run_once(move |session| {
            let writes = std::slice::from_ref(&write);
            let mut locked = LockedRecords::lock(session.db, writes.iter())?;
            RecordWrite::require_current(writes, |key| locked.revision_of(key))?;
            locked.write(writes);
            Ok(locked.flush(session.db, session.now_ms)?)
        })
        .await
    }
}
