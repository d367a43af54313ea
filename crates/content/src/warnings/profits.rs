//! Recipes with which a player makes money or items without end.

use alloc::collections::{BTreeMap, BTreeSet};

use zoneline_model::TemplateId;
use zoneline_model::prelude::*;

use super::endless::{Deal, Search, TooMuchWork};
use super::written::Entry;
use crate::economy::Recipe;
use crate::world::Content;

/// Each takes a search of its own.
const MAX_FINDINGS: usize = 100;

/// A recipe by its name, or a purchase.
type Named<'a> = (Option<&'a str>, Deal);

struct Finder<'a> {
    recipes: Entry<'a>,
    search: Search,
    /// Each is left out once it has been reported, so that the next search finds something else.
    blamed: BTreeSet<&'a str>,
}

pub(super) fn review(content: &Content, file: Entry<'_>) {
    let recipes = file.get("recipe");
    let mut finder = Finder { recipes, search: Search::default(), blamed: BTreeSet::new() };
    let money = finder.report(&for_money(content), |blamed, gain, names| {
        let gain = amount(gain);
        format!("buying, crafting and selling makes money without end, {gain} for each `{blamed}`: {names}")
    });
    let items =
        |_: &str, _, names: &str| format!("crafting makes items without end, at no cost: {names}");
    if money.and_then(|()| finder.report(&for_items(content), items)).is_err() {
        recipes.warn("the search for recipes that make money stopped early, so there may be more");
    }
}

impl<'a> Finder<'a> {
    fn report(
        &mut self,
        deals: &[Named<'a>],
        message: impl Fn(&str, f64, &str) -> String,
    ) -> Result<(), TooMuchWork> {
        loop {
            let open =
                deals.iter().filter(|(name, _)| name.is_none_or(|it| !self.blamed.contains(it)));
            let (names, open): (Vec<_>, Vec<_>) = open.map(|(name, deal)| (*name, deal)).unzip();
            let Some(mix) = self.search.find(&open)? else { return Ok(()) };
            if self.blamed.len() >= MAX_FINDINGS {
                return Err(TooMuchWork);
            }
            let gain = |&(index, times): &(usize, f64)| open[index].gain * times;
            let crafts = mix.iter().filter_map(|part| Some((names[part.0]?, part)));
            // The blame goes to the recipe that adds the most.
            let most = crafts.clone().max_by(|a, b| gain(a.1).total_cmp(&gain(b.1)));
            let (blamed, (_, times)) = most.ok_or(TooMuchWork)?;
            let all: BTreeSet<_> = crafts.map(|(name, _)| format!("`{name}`")).collect();
            let noun = if all.len() == 1 { "recipe" } else { "recipes" };
            let all = format!("the {noun} {}", Vec::from_iter(all).join(", "));
            self.recipes.get(blamed).warn(message(
                blamed,
                mix.iter().map(gain).sum::<f64>() / times,
                &all,
            ));
            self.blamed.insert(blamed);
        }
    }
}

/// Each gain is in money, with whatever is left over sold at its value.
fn for_money(content: &Content) -> Vec<Named<'_>> {
    let economy = &content.economy;
    if economy.vendors.is_empty() {
        return Vec::new();
    }
    let value = |item| content.catalog.get(item).map_or(0.0, |it| f64::from(it.value));
    let crafts: Vec<_> = economy.recipes.iter().map(|(name, it)| (name, it, changes(it))).collect();
    let outputs =
        crafts.iter().flat_map(|(.., changes)| changes).filter(|(_, change)| *change > 0.0);
    let crafted: BTreeSet<_> = outputs.map(|&(item, _)| item).collect();
    let (both, bought): (BTreeMap<_, _>, BTreeMap<_, _>) =
        prices(content).into_iter().partition(|(item, _)| crafted.contains(item));

    let purchases = both.into_iter().map(|(item, price)| {
        (None, Deal { changes: vec![(item, 1.0)], gain: value(item) - price })
    });
    let crafts = crafts.into_iter().map(|(name, recipe, mut changes)| {
        // What only vendors supply is a plain cost, which keeps the search small.
        let worth = |item| bought.get(&item).copied().unwrap_or_else(|| value(item));
        let added: f64 = changes.iter().map(|&(item, change)| worth(item) * change).sum();
        changes.retain(|(item, _)| !bought.contains_key(item));
        (Some(name.as_str()), Deal { changes, gain: added - f64::from(recipe.money) })
    });
    purchases.chain(crafts).collect()
}

/// Each gain is in items, whatever they are worth. A recipe that costs money is only a vendor.
fn for_items(content: &Content) -> Vec<Named<'_>> {
    let free = content.economy.recipes.iter().filter(|(_, recipe)| recipe.money == 0);
    free.map(|(name, recipe)| {
        let changes = changes(recipe);
        let gain = changes.iter().map(|(_, change)| change).sum();
        (Some(name.as_str()), Deal { changes, gain })
    })
    .collect()
}

/// The lowest price of each item that is on sale.
fn prices(content: &Content) -> BTreeMap<TemplateId, f64> {
    let mut prices = BTreeMap::new();
    for vendor in content.economy.vendors.values() {
        let mut listed = BTreeSet::new();
        for (item, price) in vendor.wares().filter(|(item, _)| listed.insert(*item)) {
            let lowest = prices.entry(item).or_insert(f64::INFINITY);
            *lowest = lowest.min(price.into());
        }
    }
    prices
}

/// A tool, which is both taken and given, comes to nothing.
fn changes(recipe: &Recipe) -> Vec<(TemplateId, f64)> {
    let mut changes = BTreeMap::new();
    for (counts, sign) in [(&recipe.inputs, -1.0), (&recipe.outputs, 1.0)] {
        for count in counts {
            *changes.entry(count.template()).or_default() += sign * f64::from(count.quantity);
        }
    }
    changes.into_iter().collect()
}

fn amount(money: f64) -> String {
    match format!("{money:.2}").trim_end_matches('0').trim_end_matches('.') {
        "0" => "less than 0.01".into(),
        digits => digits.into(),
    }
}
