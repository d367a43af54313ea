//! What does nothing in `vendors.toml`, `recipes.toml` and `loot.toml`.

use alloc::collections::BTreeSet;
use alloc::sync::Arc;

use super::written::Entry;
use crate::world::Content;
use crate::zone::Fixture;

pub(super) fn review_vendors(content: &Content, file: Entry<'_>) {
    for (name, vendor) in &content.economy.vendors {
        let (entries, mut listed) =
            (file.get("vendor").get(name).get("sells").each(), BTreeSet::new());
        for ((template, price, currency), entry) in vendor.offers().zip(entries) {
            let currency = currency.and_then(|id| content.catalog.get(id));
            if let Some(most) = currency.map(|it| it.max_stack).filter(|&most| most < price) {
                entry
                    .get("price")
                    .warn(format_args!("nobody can pay this: a purse holds at most {most}"));
            }
            let cause = format_args!("the vendor lists template {template} earlier");
            entry.get("price").warn_ignored_if(!listed.insert(template), cause);
        }
    }
}

pub(super) fn review_upgrades(content: &Content, file: Entry<'_>) {
    let equipment = content.catalog.iter().filter(|item| item.wear.is_some());
    let stats: BTreeSet<_> =
        equipment.flat_map(|item| item.stats.keys()).map(|it| it.as_str()).collect();
    let mut is_reached = true;
    for (step, entry) in content.economy.upgrades.iter().zip(file.get("upgrade").each()) {
        entry.warn_ignored_if(!is_reached, "an earlier step never succeeds");
        is_reached &= step.chance > 0.0;
        entry
            .get("wear")
            .warn_ignored_if(step.wear > 0 && step.chance == 1.0, "the step never fails");
        entry.get("bonus").warn_ignored_if(step.chance == 0.0, "the step never succeeds");
        for stat in entry.get("stats").each() {
            if let Some(name) = stat.text().filter(|name| !stats.contains(name)) {
                stat.warn(format_args!("`{name}` is ignored: no equipment has that stat"));
            }
        }
    }
}

pub(super) fn review_loot(content: &Content, file: Entry<'_>) {
    let fixtures = content.zones.iter().flat_map(|zone| &zone.fixtures);
    let in_chests: BTreeSet<_> = fixtures
        .filter_map(|placed| match &placed.fixture {
            Fixture::Chest(table) => Some(Arc::as_ptr(table)),
            _ => None,
        })
        .collect();
    for (name, table) in &content.economy.loot {
        let (entry, is_in_chest) =
            (file.get("loot").get(name), in_chests.contains(&Arc::as_ptr(table)));
        entry.get("refill_seconds").warn_ignored_if(!is_in_chest, "no chest has this table");
        for (item, entry) in table.items.iter().zip(entry.get("items").each()) {
            let wears =
                content.catalog.get(item.template()).is_some_and(|it| it.max_durability > 0);
            let cause = "the item has no `max_durability`";
            entry.get("condition").warn_ignored_if(item.condition < 1.0 && !wears, cause);
        }
    }
}
