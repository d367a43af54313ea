//! The database, as plans and inquiries read it.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;

use diesel::prelude::*;
use diesel::result::Error;
use zoneline_model::{
    Board, Books, CharacterId, Found, Holder, HolderId, HolderKind, Person, Query, Read, Refusal,
    ScoreRow, TemplateId, Tie, TieKind,
};
use zoneline_proto::MarketDay;

use super::{prices, rows, scores, ties};
use crate::store::connection::{Db, ROWS_A_STATEMENT};
use crate::store::listing::{self, LISTED, Listed, ListedRow};
use crate::store::schema::{backend_events, characters};

/// Those that a transaction has locked or made: each as it was stored, and as it is now.
pub(super) type OpenHolders = BTreeMap<HolderId, (Option<Holder>, Option<Holder>)>;

pub(in crate::store) struct SqlBooks<'a> {
    db: RefCell<&'a mut Db>,
    /// `None` outside a transaction that writes.
    open: Option<RefCell<&'a mut OpenHolders>>,
    failure: Cell<Option<Error>>,
}

impl<'a> SqlBooks<'a> {
    pub(in crate::store) fn reading<T>(
        db: &'a mut Db,
        work: impl FnOnce(&dyn Books) -> T,
    ) -> QueryResult<T> {
        Self { db: db.into(), open: None, failure: Cell::default() }.lend(work)
    }

    pub(in crate::store) fn locking<T>(
        db: &'a mut Db,
        open: &'a mut OpenHolders,
        work: impl FnOnce(&dyn Books) -> T,
    ) -> QueryResult<T> {
        Self { db: db.into(), open: Some(open.into()), failure: Cell::default() }.lend(work)
    }

    /// If a read has failed, so does this, whatever `work` made of that.
    fn lend<T>(self, work: impl FnOnce(&dyn Books) -> T) -> QueryResult<T> {
        let result = work(&self);
        self.failure.take().map_or(Ok(result), Err)
    }

    fn ask<T>(&self, query: impl FnOnce(&mut Db) -> QueryResult<T>) -> Read<T> {
        query(&mut self.db.borrow_mut()).map_err(|error| {
            self.failure.set(self.failure.take().or(Some(error)));
            Refusal::INTERNAL
        })
    }
}

fn person(Listed { id, name, node, .. }: Listed) -> Person {
    Person { id, name, node }
}

impl Books for SqlBooks<'_> {
    fn holders(&self, ids: &[HolderId]) -> Read<Vec<Holder>> {
        let Some(open) = &self.open else { return self.ask(|db| rows::read(db, ids)) };
        let (mut open, mut ids) = (open.borrow_mut(), ids.to_vec());
        ids.sort_unstable();
        ids.dedup();
        let new: Vec<_> = ids.iter().copied().filter(|id| !open.contains_key(id)).collect();
        for holder in self.ask(|db| rows::lock(db, &new))? {
            open.insert(holder.id, (Some(holder.clone()), Some(holder)));
        }
        Ok(ids.iter().filter_map(|id| open.get(id)?.1.clone()).collect())
    }

    fn find(&self, kind: HolderKind, query: Query<'_>, most: usize) -> Read<Vec<Found>> {
        self.ask(|db| rows::find(db, kind, query, most))
    }

    fn person_named(&self, name: &str) -> Read<Option<Person>> {
        Ok(self.ask(|db| listing::find(db, name))?.map(person))
    }

    fn people(&self, ids: &[CharacterId]) -> Read<Vec<Person>> {
        let mut people = Vec::new();
        for ids in ids.chunks(ROWS_A_STATEMENT) {
            let is_wanted =
                characters::character_id.eq_any(ids.iter().map(|id| id.0.cast_signed()));
            let rows = self.ask(|db| {
                characters::table.filter(is_wanted).select(LISTED).load::<ListedRow>(db)
            })?;
            people.extend(rows.into_iter().map(Listed::from).map(person));
        }
        Ok(people)
    }

    fn characters_after(&self, after: CharacterId, most: usize) -> Read<Vec<CharacterId>> {
        use characters::{character_id, table};
        let next = table
            .filter(character_id.gt(after.0.cast_signed()))
            .order(character_id)
            .limit(most as i64);
        let ids = self.ask(|db| next.select(character_id).load::<i64>(db))?;
        Ok(ids.into_iter().map(|id| CharacterId(id.cast_unsigned())).collect())
    }

    fn last_character(&self) -> Read<CharacterId> {
        let last = characters::table.select(diesel::dsl::max(characters::character_id));
        Ok(CharacterId(self.ask(|db| last.first::<Option<i64>>(db))?.unwrap_or(0).cast_unsigned()))
    }

    fn ties_of(&self, character: CharacterId) -> Read<Vec<Tie>> {
        self.ask(|db| ties::of(db, character))
    }

    fn ties_to(&self, kind: TieKind, other: u64, most: usize) -> Read<Vec<CharacterId>> {
        self.ask(|db| ties::to(db, (kind, other), None, most))
    }

    fn has_tie(&self, tie: Tie) -> Read<bool> {
        self.ask(|db| ties::has(db, tie))
    }

    fn befriending(&self, character: CharacterId, among: &[CharacterId]) -> Read<Vec<CharacterId>> {
        self.ask(|db| ties::to(db, (TieKind::Friend, character.0), Some(among), among.len()))
    }

    fn prices(&self, template: TemplateId, most: usize) -> Read<Vec<MarketDay>> {
        self.ask(|db| prices::of(db, template, most))
    }

    fn scores(&self, board: &Board, skipped: u64, most: usize) -> Read<Vec<ScoreRow>> {
        self.ask(|db| scores::best(db, board, skipped, most))
    }

    fn ahead_of(&self, board: &Board, character: CharacterId) -> Read<Option<u64>> {
        self.ask(|db| scores::ahead_of(db, board, character))
    }

    fn is_backlog_over(&self, events: u32) -> Read<bool> {
        use backend_events::{event_id, table};
        let beyond = table.select(event_id).order(event_id).offset(events.into());
        Ok(self.ask(|db| beyond.first::<i64>(db).optional())?.is_some())
    }
}
