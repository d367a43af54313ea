//! What the runs met, to show that they met all that they are meant to.

use std::collections::BTreeMap;

/// Those with no space or with `_` are reasons of applied operations.
const EXPECTED: [&str; 30] = [
    "applied operations",
    "applied with no reply",
    "duplicate replies",
    "unknown outcomes",
    "finished trades",
    "zone changes",
    "refused transfers",
    "resumed sessions",
    "displaced logins",
    "crashed processes",
    "crossings between nodes",
    "cut-off nodes",
    "refused tickets",
    "dead rats",
    "dead players",
    "loot",
    "quest",
    "relic",
    "mail",
    "mail_take",
    "mail_return",
    "market_sell",
    "market_buy",
    "market_bid",
    "market_cancel",
    "market_order",
    "market_fill",
    "guild_deposit",
    "guild_withdraw",
    "trophies won",
];

#[derive(Debug, Default)]
pub(super) struct Totals(BTreeMap<String, u64>);

impl Totals {
    pub(super) fn count(&mut self, what: &str) {
        self.count_many(what, 1);
    }

    pub(super) fn count_many(&mut self, what: &str, times: u64) {
        *self.0.entry(what.into()).or_default() += times;
    }

    pub(super) fn add(&mut self, other: &Self) {
        other.0.iter().for_each(|(what, &times)| self.count_many(what, times));
    }

    pub(super) fn never_met(&self) -> Vec<&'static str> {
        let is_unmet = |what: &&str| self.0.get(*what).is_none_or(|&times| times == 0);
        EXPECTED.into_iter().filter(is_unmet).collect()
    }
}
