//! The rows of `counters`, by which chores keep their place and keep out of each other's way.

use diesel::prelude::*;

use super::connection::Db;
use super::schema::counters;

pub(super) struct Counter(pub(super) &'static str);

impl Counter {
    pub(super) fn get(&self, db: &mut Db) -> QueryResult<i64> {
        counters::table.find(self.0).select(counters::value).get_result(db)
    }

    /// Returns its value. No other server can do the same until the commit.
    pub(super) fn lock(&self, db: &mut Db) -> QueryResult<i64> {
        let row = counters::table.find(self.0);
        diesel::update(row).set(counters::value.eq(counters::value)).execute(db)?;
        self.get(db)
    }

    pub(super) fn set(&self, db: &mut Db, value: i64) -> QueryResult<()> {
        let row = counters::table.find(self.0);
        diesel::update(row).set(counters::value.eq(value)).execute(db).map(drop)
    }
}
