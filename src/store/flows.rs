//! What the ledger made and destroyed, by day and reason. The sums outlast its entries.

use std::collections::BTreeMap;

use diesel::prelude::*;
use zoneline_model::{EntryKind, Refusal};

use super::Store;
use super::connection::{Db, insert_all};
use super::counter::Counter;
use super::job::{Failure, Session};
use super::schema::{daily_flows, ledger};

pub(crate) const DAY_MS: i64 = 86_400_000;
pub(crate) const DAYS_KEPT: i64 = 366;
pub(super) const LAST_SUMMED: Counter = Counter("last_summed_entry");
/// Entries commit out of order, but none takes this long.
const SETTLING_MS: i64 = 60_000;
const ROWS_A_STEP: i64 = 500;
const ROWS_A_PAGE: i64 = 10_000;

#[derive(Insertable, Queryable)]
#[diesel(table_name = daily_flows, treat_none_as_default_value = false)]
pub(crate) struct Flow {
    /// Since 1970.
    pub(crate) day: i32,
    pub(crate) template_id: i32,
    pub(crate) reason: String,
    pub(crate) made: f64,
    pub(crate) destroyed: f64,
}

#[derive(Queryable, Selectable)]
#[diesel(table_name = ledger)]
struct Entry {
    entry_id: i64,
    kind: i32,
    template_id: i32,
    delta: i64,
    reason: String,
    created_at: i64,
}

impl Entry {
    fn after(db: &mut Db, id: i64, limit: i64) -> QueryResult<Vec<Self>> {
        let next = ledger::table.filter(ledger::entry_id.gt(id)).order(ledger::entry_id);
        next.limit(limit).select(Self::as_select()).load(db)
    }

    fn into_flow(self) -> Option<Flow> {
        let Self { kind, template_id, delta, reason, created_at, .. } = self;
        (kind != EntryKind::Moved as i32).then(|| Flow {
            day: (created_at / DAY_MS) as i32,
            template_id,
            reason,
            made: delta.max(0) as f64,
            destroyed: delta.min(0).unsigned_abs() as f64,
        })
    }
}

/// What was made and destroyed under each key.
pub(crate) struct Sums<K>(pub(crate) BTreeMap<K, [f64; 2]>);

impl<K: Ord> Sums<K> {
    fn new() -> Self {
        Self(BTreeMap::new())
    }

    fn add(&mut self, key: K, flow: &Flow) {
        let [made, destroyed] = self.0.entry(key).or_default();
        (*made, *destroyed) = (*made + flow.made, *destroyed + flow.destroyed);
    }
}

/// Adds the next entries that have settled, or are due for pruning, to the sums. Returns whether
/// there may be more.
pub(super) fn sum_up(session: &mut Session<'_>, prune_before_ms: i64) -> Result<bool, Failure> {
    use daily_flows::{day, table, template_id};
    let (db, now_ms) = (&mut *session.db, session.now_ms.cast_signed());
    let summed = LAST_SUMMED.lock(db)?;
    let entries = Entry::after(db, summed, ROWS_A_STEP)?;
    // One from the future was written before the clock was set back.
    let unsettled = prune_before_ms.max(now_ms - SETTLING_MS)..now_ms + SETTLING_MS;
    let entries: Vec<_> =
        entries.into_iter().take_while(|entry| !unsettled.contains(&entry.created_at)).collect();
    let Some(last) = entries.last() else {
        diesel::delete(table.filter(day.lt((now_ms / DAY_MS - DAYS_KEPT) as i32))).execute(db)?;
        return Ok(false);
    };
    LAST_SUMMED.set(db, last.entry_id)?;

    let mut flows: Vec<_> = entries.into_iter().filter_map(Entry::into_flow).collect();
    let (mut days, templates): (Vec<_>, Vec<_>) =
        flows.iter().map(|flow| (flow.day, flow.template_id)).unzip();
    days.dedup();
    let touched = table.filter(day.eq_any(days).and(template_id.eq_any(templates)));
    flows.extend(touched.clone().load::<Flow>(db)?);
    diesel::delete(touched).execute(db)?;
    let mut sums = Sums::new();
    flows.iter().for_each(|flow| sums.add((flow.day, flow.template_id, &flow.reason), flow));
    let rows = sums.0.into_iter().map(|(key, [made, destroyed])| Flow {
        day: key.0,
        template_id: key.1,
        reason: key.2.clone(),
        made,
        destroyed,
    });
    insert_all!(db, table, rows.collect::<Vec<_>>())?;
    Ok(true)
}

pub(crate) struct Economy {
    /// Of the chosen templates.
    pub(crate) by_day_and_reason: Sums<(i32, String)>,
    /// Of all items.
    pub(crate) by_template: Sums<i32>,
}

impl Store {
    /// Up to this moment: it also reads the entries that are not in the sums yet.
    pub(crate) async fn economy(
        &self,
        days: std::ops::RangeInclusive<i32>,
        templates: std::ops::RangeInclusive<i32>,
    ) -> Result<Economy, Refusal> {
        self.inspect(move |db| {
            let mut economy = Economy { by_day_and_reason: Sums::new(), by_template: Sums::new() };
            let mut count = |flow: Flow| {
                if days.contains(&flow.day) && templates.contains(&flow.template_id) {
                    economy.by_day_and_reason.add((flow.day, flow.reason.clone()), &flow);
                }
                if days.contains(&flow.day) && flow.template_id > 0 {
                    economy.by_template.add(flow.template_id, &flow);
                }
            };
            for day in days.clone() {
                let summed = daily_flows::table.filter(daily_flows::day.eq(day));
                summed.load(db)?.into_iter().for_each(&mut count);
            }
            let mut after = LAST_SUMMED.get(db)?;
            loop {
                let page = Entry::after(db, after, ROWS_A_PAGE)?;
                let Some(last) = page.last() else { return Ok(economy) };
                after = last.entry_id;
                page.into_iter().filter_map(Entry::into_flow).for_each(&mut count);
            }
        })
        .await
    }
}
