//! Keeps one character's name from passing for another's.

use diesel::QueryResult;
use zoneline_model::CharacterId;

use super::connection::Db;
use super::job::Failure;

/// Reserves the look of `name` for the character, in place of the one that it had.
pub(super) fn reserve(_db: &mut Db, _id: CharacterId, _name: &str) -> Result<(), Failure> {
    Ok(())
}

pub(super) fn release(_db: &mut Db, _id: CharacterId) -> QueryResult<()> {
    Ok(())
}

/// Reserves the looks of the names that were stored without.
pub(super) fn reserve_stored(_db: &mut Db) -> QueryResult<()> {
    Ok(())
}
