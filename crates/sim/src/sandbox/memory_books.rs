//! The sandbox's holders, ties, prices and scores.

use alloc::collections::{BTreeMap, BTreeSet};

use zoneline_model::prelude::*;
use zoneline_model::{
    BackendEvent, Board, Books, CharacterId, Found, Holder, HolderId, HolderKind, MarketSale,
    Person, Query, Read, ScoreRow, SocietyChanges, TemplateId, Terms, Tie, TieKind, names,
};
use zoneline_proto::MarketDay;

#[derive(Default)]
pub(super) struct MemoryBooks {
    people: Vec<Person>,
    holders: BTreeMap<HolderId, Holder>,
    /// So that a tick need not look at every holder.
    due: BTreeSet<(u64, HolderId)>,
    ties: BTreeSet<Tie>,
    prices: BTreeMap<(TemplateId, u32), MarketDay>,
    scores: BTreeMap<Board, BTreeMap<CharacterId, ScoreRow>>,
    events: Vec<BackendEvent>,
}

impl MemoryBooks {
    pub(super) fn add_person(&mut self, id: CharacterId, name: &str) {
        self.people.push(Person { id, name: name.to_owned(), node: None });
    }

    pub(super) fn write(&mut self, changes: &SocietyChanges, now_ms: u64) {
        for (before, after) in &changes.holders {
            if let Some(before) = before {
                self.holders.remove(&before.id);
                self.due.remove(&(before.terms.index().due_ms.unwrap_or(0), before.id));
            }
            if let Some(after) = after {
                self.holders.insert(after.id, after.clone());
                self.due.extend(after.terms.index().due_ms.map(|due_ms| (due_ms, after.id)));
            }
        }
        self.ties.retain(|tie| !changes.untied.contains(tie));
        self.ties.extend(&changes.tied);
        for sale in &changes.sales {
            let key = (sale.template, MarketSale::day_of(now_ms));
            self.prices.insert(key, sale.added_to(self.prices.get(&key).copied(), now_ms));
        }
        for &(character, ref new) in &changes.scores {
            let rows = self.scores.entry(new.board.clone()).or_default();
            let after = new.after(rows.get(&character).map(|row| row.sort_key));
            rows.extend(
                after.map(|sort_key| {
                    (character, ScoreRow { sort_key, scored_ms: now_ms, character })
                }),
            );
        }
        self.events.extend(changes.events.iter().map(|(.., event)| event.clone()));
    }

    pub(super) fn due_by(&self, now_ms: u64) -> impl Iterator<Item = (HolderId, &Terms)> {
        let due = self.due.iter().take_while(move |&&(due_ms, _)| due_ms <= now_ms);
        due.map(|&(_, id)| (id, &self.holders[&id].terms))
    }

    pub(super) fn take_events(&mut self) -> Vec<BackendEvent> {
        core::mem::take(&mut self.events)
    }

    fn in_order(&self, board: &Board) -> Vec<ScoreRow> {
        let mut rows: Vec<_> =
            self.scores.get(board).into_iter().flat_map(|rows| rows.values().copied()).collect();
        rows.sort_by(|one, other| {
            one.sort_key.total_cmp(&other.sort_key).then(one.scored_ms.cmp(&other.scored_ms))
        });
        rows
    }
}

impl Books for MemoryBooks {
    fn holders(&self, ids: &[HolderId]) -> Read<Vec<Holder>> {
        Ok(BTreeSet::from_iter(ids)
            .into_iter()
            .filter_map(|id| self.holders.get(id).cloned())
            .collect())
    }

    fn find(&self, kind: HolderKind, query: Query<'_>, most: usize) -> Read<Vec<Found>> {
        let all = self.holders.values().map(|holder| (holder.id, holder.terms.index()));
        let meant = all.filter(|(id, index)| {
            index.kind == kind
                && match query {
                    Query::Owned { by, after } => index.owner == Some(by) && *id > after,
                    Query::WithOther { other, after } => index.other == Some(other) && *id > after,
                    Query::Named(name) => index.name.as_deref() == Some(name),
                    Query::Ranked { template, after } => {
                        template.is_none_or(|it| index.template == Some(it))
                            && (index.rank, *id) > after
                    }
                }
        });
        let mut found = Vec::from_iter(meant.map(|(id, index)| Found {
            id,
            template: index.template,
            rank: index.rank,
        }));
        if matches!(query, Query::Ranked { .. }) {
            found.sort_by(|one, other| one.rank.total_cmp(&other.rank));
        }
        found.truncate(most);
        Ok(found)
    }

    fn person_named(&self, name: &str) -> Read<Option<Person>> {
        Ok(self.people.iter().find(|person| names::key(&person.name) == names::key(name)).cloned())
    }

    fn people(&self, ids: &[CharacterId]) -> Read<Vec<Person>> {
        Ok(self.people.iter().filter(|person| ids.contains(&person.id)).cloned().collect())
    }

    fn characters_after(&self, after: CharacterId, most: usize) -> Read<Vec<CharacterId>> {
        Ok(self.people.iter().map(|person| person.id).filter(|&id| id > after).take(most).collect())
    }

    fn last_character(&self) -> Read<CharacterId> {
        Ok(self.people.last().map_or(CharacterId(0), |person| person.id))
    }

    fn ties_of(&self, character: CharacterId) -> Read<Vec<Tie>> {
        Ok(self
            .ties
            .iter()
            .copied()
            .filter(|tie| tie.of == character && tie.kind != TieKind::Mailed)
            .collect())
    }

    fn ties_to(&self, kind: TieKind, other: u64, most: usize) -> Read<Vec<CharacterId>> {
        Ok(self
            .ties
            .iter()
            .filter(|tie| (tie.kind, tie.other) == (kind, other))
            .map(|tie| tie.of)
            .take(most)
            .collect())
    }

    fn has_tie(&self, tie: Tie) -> Read<bool> {
        Ok(self.ties.contains(&tie))
    }

    fn befriending(&self, character: CharacterId, among: &[CharacterId]) -> Read<Vec<CharacterId>> {
        Ok(among
            .iter()
            .copied()
            .filter(|&of| {
                self.ties.contains(&Tie { of, kind: TieKind::Friend, other: character.0 })
            })
            .collect())
    }

    fn prices(&self, template: TemplateId, most: usize) -> Read<Vec<MarketDay>> {
        Ok(self
            .prices
            .range((template, 0)..=(template, u32::MAX))
            .rev()
            .take(most)
            .map(|(_, &day)| day)
            .collect())
    }

    fn scores(&self, board: &Board, skipped: u64, most: usize) -> Read<Vec<ScoreRow>> {
        Ok(self.in_order(board).into_iter().skip(skipped as usize).take(most).collect())
    }

    fn ahead_of(&self, board: &Board, character: CharacterId) -> Read<Option<u64>> {
        Ok(self
            .in_order(board)
            .iter()
            .position(|row| row.character == character)
            .map(|ahead| ahead as u64))
    }

    fn is_backlog_over(&self, events: u32) -> Read<bool> {
        Ok(self.events.len() > events as usize)
    }
}
