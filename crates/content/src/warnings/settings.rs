//! What does nothing in the game's tables of `world.toml`.

use alloc::collections::BTreeSet;

use zoneline_model::prelude::*;

use super::written::Entry;
use crate::map::is_level;
use crate::quest::Repeat;
use crate::world::Content;
use crate::zone::Fixture;

/// The objects of which only the centre counts.
const POINTS: [&str; 4] = ["vendor", "bank", "chest", "place"];

pub(super) fn review(content: &Content, file: Entry<'_>) {
    let characters = &content.characters;
    file.get("characters").get("loot_owner_seconds").warn_ignored_if(
        characters.loot_owner_seconds > characters.loot_seconds,
        "things are gone after `loot_seconds`, which is less",
    );
    let has_daily = content.quests.values().any(|quest| quest.repeat == Repeat::Daily);
    let counts_days =
        has_daily || content.society.guilds.is_some() || !content.society.leaderboards.is_empty();
    file.get("quests")
        .get("day_turns_at")
        .warn_ignored_if(!counts_days, "no quest is `repeatable daily`");
    let has_rarity = file.get("items").get("columns").each().any(|it| it.text() == Some("rarity"));
    file.get("items")
        .get("rarities")
        .warn_ignored_if(!has_rarity, "`columns` does not name `rarity`");
    let (mut legends, mut classes) = (Vec::new(), BTreeSet::new());
    for (zone, entry) in content.zones.iter().zip(file.get("zone").each()) {
        let is_single = zone.max_layers == 1 && !zone.instanced;
        entry.get("linger_seconds").warn_ignored_if(is_single, "`max_layers` is 1");
        for key in ["instances_per_hour", "expel_seconds"] {
            entry.get(key).warn_ignored_if(!zone.instanced, "the zone is not `instanced`");
        }
        let cause = "an instance holds one party, whose members never fight";
        entry.get("pvp").warn_ignored_if(zone.pvp && zone.instanced, cause);
        // Those of `[[zone.object]]` follow the legend too.
        let has_own_objects =
            zone.fixtures.iter().any(|it| matches!(it.fixture, Fixture::Object(_)));
        let has_a_use =
            zone.scenery.is_some() || has_own_objects || zone.doors.len() + zone.regions.len() > 0;
        entry.get("legend").warn_ignored_if(!has_a_use, "the zone has no `map`");
        legends.extend(has_a_use.then(|| entry.get("legend")));
        for object in entry.get("object").each() {
            let class = object.get("class").text().unwrap_or_default().to_lowercase();
            let cause = format_args!("only the centre of a {class} counts");
            object.get("size").warn_ignored_if(POINTS.contains(&class.as_str()), cause);
            classes.insert(class);
        }
    }
    file.get("legend").warn_ignored_if(legends.is_empty(), "no zone has a `map`");
    // A level may be binary, and has its words within the names of nodes.
    if !legends.is_empty() && !content.sources.keys().any(|path| is_level(path)) {
        legends.push(file.get("legend"));
        review_legends(content, &legends, &classes);
    }
}

fn review_legends(content: &Content, legends: &[Entry<'_>], classes: &BTreeSet<String>) {
    // The words of each list, and the names of `properties`.
    let entries = || legends.iter().flat_map(|legend| legend.each()).flat_map(Entry::each);
    let plain = |word: &str| word.trim().to_lowercase();
    let mut unseen: BTreeSet<_> = entries().filter_map(Entry::text).map(plain).collect();
    // XML may write these otherwise.
    unseen.retain(|word| !classes.contains(word) && !word.contains(['&', '<', '>', '"', '\'']));
    let maps = content.sources.values().filter(|text| text.trim_start().starts_with(['<', '{']));
    for text in maps {
        for value in text.split(['"', '\'']) {
            if unseen.is_empty() {
                return;
            }
            unseen.remove(&plain(value));
        }
    }
    for entry in entries() {
        if let Some(word) = entry.text().filter(|word| unseen.contains(&plain(word))) {
            entry.warn(format_args!("`{word}` is ignored: nothing in any map has that name"));
        }
    }
}
