//! The holders that one database transaction changes.

use diesel::prelude::*;
use zoneline_model::{Business, CharacterId, Holder, MarketSale, Read, SocietyChanges};

use super::books::{OpenHolders, SqlBooks};
use super::{prices, rows, scores, ties};
use crate::store::connection::Db;
use crate::store::schema::backend_events;
use crate::store::writes::Writes;

#[derive(Default)]
pub(in crate::store) struct LockedHolders {
    pub(in crate::store) open: OpenHolders,
    sales: Vec<MarketSale>,
}

impl LockedHolders {
    /// In the order of their ids, after the characters, so that two batches rarely deadlock.
    pub(in crate::store) fn lock(
        db: &mut Db,
        businesses: &[(&Business, Option<CharacterId>)],
    ) -> QueryResult<Self> {
        let mut locked = Self::default();
        // Only a read can fail here, and the books report that themselves.
        let _ = SqlBooks::locking(db, &mut locked.open, |books| {
            let ids = businesses
                .iter()
                .filter_map(|(business, player)| business.first_holder(books, *player).transpose());
            books.holders(&ids.collect::<Read<Vec<_>>>()?)
        })?;
        Ok(locked)
    }

    /// Writes at once what the batch's later plans may search for.
    pub(in crate::store) fn write(
        &mut self,
        db: &mut Db,
        changes: &SocietyChanges,
        now_ms: u64,
    ) -> QueryResult<()> {
        for (before, after) in &changes.holders {
            match (before, after) {
                (Some(_), Some(after)) => rows::update(db, after, now_ms)?,
                (Some(before), None) => rows::delete(db, before.id)?,
                (None, _) => 0,
            };
            if let Some(id) = before.as_ref().or(after.as_ref()).map(|holder| holder.id) {
                self.open.entry(id).or_default().1.clone_from(after);
            }
        }
        let new = changes.holders.iter().filter(|(before, _)| before.is_none());
        rows::insert(db, new.filter_map(|(_, after)| after.as_ref()), now_ms)?;
        ties::write(db, &changes.untied, &changes.tied)?;
        changes
            .scores
            .iter()
            .try_for_each(|(character, new)| scores::write(db, *character, new, now_ms))?;
        for (id, character, event) in &changes.events {
            use backend_events::{
                attempts, character_id, created_at, data, due_at, event_id, kind, table,
            };
            let whose = (event_id.eq(id.cast_signed()), character_id.eq(character.0.cast_signed()));
            let times = (
                created_at.eq(now_ms.cast_signed()),
                attempts.eq(0),
                due_at.eq(now_ms.cast_signed()),
            );
            diesel::insert_into(table)
                .values((whose, kind.eq(&event.kind), data.eq(&event.data), times))
                .execute(db)?;
        }
        self.sales.extend(&changes.sales);
        Ok(())
    }

    /// Stacks wait until now, since one that comes from a bag keeps its id, and that row must go first.
    pub(in crate::store) fn flush(
        mut self,
        db: &mut Db,
        writes: &mut Writes,
        now_ms: u64,
    ) -> QueryResult<()> {
        fn stacks(holder: &Option<Holder>) -> &[zoneline_model::Item] {
            holder.as_ref().map_or(&[], |holder| &holder.items)
        }
        self.open
            .iter()
            .for_each(|(&id, (stored, now))| writes.holder(id, stacks(stored), stacks(now)));
        prices::write(db, &mut self.sales, now_ms)
    }
}
