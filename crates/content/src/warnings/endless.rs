//! Finds a mix of deals that can be repeated for ever, at a gain.
//!
//! That is an unbounded ray of a linear program, which the simplex method finds. A search of paths
//! would miss by-products and deals that only pay together. The solver is here, and not a crate's,
//! because it must give the ray itself, and stop by a count of work and not by a clock.

use alloc::collections::{BTreeMap, BTreeSet};
use core::mem;

use zoneline_model::TemplateId;
use zoneline_model::prelude::*;

/// A sum this much smaller than its parts is an error of rounding, so breaking even is no gain.
const ROUNDING: f64 = 1e-10;
/// In cells that are read or written, over all searches.
const MAX_WORK: usize = 20_000_000;
const MAX_CELLS: usize = 2_000_000;
/// The row of the gain.
const GAIN: usize = 0;

/// A recipe or a purchase.
pub(super) struct Deal {
    /// How many of each item it leaves more, or fewer.
    pub(super) changes: Vec<(TemplateId, f64)>,
    pub(super) gain: f64,
}

pub(super) struct TooMuchWork;

#[derive(Default)]
pub(super) struct Search {
    work: usize,
}

/// Each row gives one variable in terms of the others. The variables are how often each deal is
/// made, and then what is left of each item.
#[derive(Default)]
struct Table {
    rows: Vec<Row>,
    /// For each variable, the rows that depend on it.
    users: Vec<BTreeSet<usize>>,
    /// The variables that would raise the gain.
    promising: BTreeSet<usize>,
    cells: usize,
}

struct Row {
    variable: usize,
    amount: f64,
    terms: BTreeMap<usize, f64>,
}

impl Search {
    /// How often to make which of `deals`, by index, so that no item runs out and the gain is positive.
    pub(super) fn find(
        &mut self,
        deals: &[&Deal],
    ) -> Result<Option<Vec<(usize, f64)>>, TooMuchWork> {
        let mut table = Table::new(deals);
        self.spend(table.cells + deals.len())?;
        while let Some(&raised) = table.promising.first() {
            let users = table.users[raised].iter().filter(|&&index| index != GAIN);
            let rates = users.map(|&index| (index, table.rows[index].terms[&raised]));
            let room = |&(index, rate): &(usize, f64)| table.rows[index].amount / -rate;
            let falling = rates.clone().filter(|&(_, rate)| rate < 0.0);
            let Some((scarcest, _)) = falling.min_by(|a, b| room(a).total_cmp(&room(b))) else {
                let others = rates.map(|(index, rate)| (table.rows[index].variable, rate));
                let mix = others.chain([(raised, 1.0)]).filter(|&(it, _)| it < deals.len());
                return Ok(Some(mix.collect()));
            };
            let cells = table.users[raised].len() * table.rows[scarcest].terms.len();
            self.spend(cells)?;
            if table.cells + cells > MAX_CELLS {
                return Err(TooMuchWork);
            }
            table.pivot(scarcest, raised);
        }
        Ok(None)
    }

    fn spend(&mut self, cells: usize) -> Result<(), TooMuchWork> {
        self.work += cells;
        if self.work > MAX_WORK { Err(TooMuchWork) } else { Ok(()) }
    }
}

impl Table {
    fn new(deals: &[&Deal]) -> Self {
        // An item that nothing uses up cannot run out.
        let changes = deals.iter().flat_map(|deal| &deal.changes);
        let used: BTreeSet<_> =
            changes.filter(|(_, change)| *change < 0.0).map(|it| it.0).collect();
        let row_of: BTreeMap<_, _> = used.into_iter().zip(GAIN + 1..).collect();
        let row = |index: usize| Row {
            variable: deals.len() + index,
            // No stock decides what is endless. Uneven ones keep the search from going in circles.
            amount: 1.0 + (index as f64 * core::f64::consts::SQRT_2) % 1.0,
            terms: BTreeMap::new(),
        };
        let rows: Vec<_> = (0..=row_of.len()).map(row).collect();
        let users = vec![BTreeSet::new(); deals.len() + rows.len()];
        let mut table = Self { rows, users, ..Self::default() };
        for (variable, deal) in deals.iter().enumerate() {
            table.add(GAIN, variable, deal.gain);
            for (item, change) in &deal.changes {
                row_of.get(item).into_iter().for_each(|&row| table.add(row, variable, *change));
            }
        }
        table
    }

    /// Makes the row `index` give the variable `raised`, and puts that into every other row.
    fn pivot(&mut self, index: usize, raised: usize) {
        let rate = self.take(index, raised);
        let old = mem::replace(&mut self.rows[index].variable, raised);
        self.add(index, old, -1.0);
        let row = &mut self.rows[index];
        row.amount /= -rate;
        row.terms.values_mut().for_each(|term| *term /= -rate);
        let (amount, terms) = (row.amount, row.terms.clone());
        for user in self.users[raised].clone() {
            let factor = self.take(user, raised);
            self.rows[user].amount = (self.rows[user].amount + factor * amount).max(0.0);
            terms.iter().for_each(|(&variable, term)| self.add(user, variable, factor * term));
        }
    }

    fn take(&mut self, row: usize, variable: usize) -> f64 {
        let Some(term) = self.rows[row].terms.remove(&variable) else { return 0.0 };
        self.users[variable].remove(&row);
        self.cells -= 1;
        if row == GAIN {
            self.promising.remove(&variable);
        }
        term
    }

    fn add(&mut self, row: usize, variable: usize, more: f64) {
        let sum = self.take(row, variable) + more;
        if sum.abs() > more.abs() * ROUNDING {
            self.rows[row].terms.insert(variable, sum);
            self.users[variable].insert(row);
            self.cells += 1;
            if row == GAIN && sum > 0.0 {
                self.promising.insert(variable);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use zoneline_model::Rng;

    use super::*;

    /// The gain of a mix, if it leaves no item short.
    fn gain_of(deals: &[Deal], mix: &[(usize, f64)]) -> Option<f64> {
        let left = |item: usize| {
            mix.iter().map(|&(at, times)| deals[at].changes[item].1 * times).sum::<f64>()
        };
        let gain = mix.iter().map(|&(at, times)| deals[at].gain * times).sum();
        (0..3).all(|item| left(item) > -1e-9).then_some(gain)
    }

    #[test]
    fn w7_every_mix_that_is_found_gains_and_trying_all_small_ones_finds_no_other() {
        let (mut rng, mut found) = (Rng::seed_from_u64(7), 0);
        for _ in 0..500 {
            let mut number = || f64::from(rng.random_range(-3..=3));
            let mut deal = || Deal {
                changes: (0..3).map(|item| (TemplateId(item), number())).collect(),
                gain: number(),
            };
            let deals = [deal(), deal(), deal(), deal()];
            let Ok(mix) = Search::default().find(&deals.each_ref()) else { panic!("gave up") };
            if let Some(mix) = mix {
                assert!(mix.iter().all(|&(_, times)| times > 0.0));
                assert!(gain_of(&deals, &mix).unwrap() > 1e-6);
                found += 1;
                continue;
            }
            for digits in 0..6u32.pow(4) {
                let times = |at: u32| (at as usize, f64::from(digits / 6u32.pow(at) % 6));
                assert!(gain_of(&deals, &[0, 1, 2, 3].map(times)).is_none_or(|gain| gain <= 0.0));
            }
        }
        assert!((100..400).contains(&found), "{found}");
    }
}
