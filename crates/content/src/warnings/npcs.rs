//! What does nothing in `npcs.toml`.

use alloc::collections::{BTreeMap, BTreeSet};

use zoneline_model::prelude::*;

use super::dialogues;
use super::written::Entry;
use crate::npcs::{AiMachine, Behaviour, NpcTemplate, Trigger};
use crate::quest::Command;
use crate::world::Content;

/// The keys of an NPC that only some machines use, and what each needs of one.
const NEEDS: [(&str, &str); 5] = [
    ("weapons", "a state that does `attack`"),
    ("spells", "a state that does `attack`"),
    ("roam", "a state that does `wander`"),
    ("leash", "the trigger `far_from_home`"),
    ("sight", "a state or a trigger that looks around"),
];

pub(super) fn review(content: &Content, file: Entry<'_>) {
    let mut used_by = BTreeMap::new();
    for (name, machine) in &content.bestiary.ai {
        review_machine(machine, file.get("ai").get(name).get("states"));
        used_by.insert(name, keys_used_by(machine));
    }
    dialogues::review(content, file.get("dialogue"));
    let pets = content.combat.spell.values().flat_map(|spell| &spell.pet).map(|it| it.get_ref());
    let steps = content.quests.values().flat_map(|quest| &quest.steps);
    let escorts = steps.filter_map(|step| {
        if let Command::Escort(npc) = &step.command { npc.as_ref() } else { None }
    });
    let companions: BTreeSet<_> = pets.chain(escorts).collect();
    for (name, npc) in &content.bestiary.npc {
        let entry = file.get("npc").get(name);
        let used = npc.ai.as_ref().and_then(|ai| used_by.get(ai.get_ref()));
        for (key, need) in NEEDS {
            // Weapons also make a friendly NPC one that monsters fight.
            let is_used = used.is_some_and(|used| used.contains(key))
                || (key == "weapons" && !npc.hostile)
                || (key == "spells" && companions.contains(name));
            entry.get(key).warn_ignored_if(!is_used, format_args!("it takes an `ai` with {need}"));
        }
        let cause = "no player can kill an NPC that is not `hostile`";
        entry.get("experience").warn_ignored_if(!npc.can_be_fought() && npc.experience > 0, cause);
        entry.get("loot").warn_ignored_if(!npc.can_be_fought(), cause);
        entry.get("evades").warn_ignored_if(npc.ai.is_none(), "only an NPC with an `ai` evades");
        let (bestiary, players) = (&content.bestiary, content.characters.faction.as_ref());
        if let Some((own, players)) = npc.faction.as_ref().zip(players)
            && bestiary.are_enemies(own.get_ref(), players.get_ref()) != npc.hostile
        {
            entry.get("hostile").warn("the factions and `hostile` disagree on whether players fight it; the factions count");
        }
        review_stats(npc, entry.get("stats"));
        review_spells(content, npc, entry.get("spells"));
    }
}

fn keys_used_by(machine: &AiMachine) -> BTreeSet<&'static str> {
    let mut keys = BTreeSet::new();
    for state in machine.states.values() {
        match state.behaviour.get_ref() {
            Behaviour::Attack | Behaviour::Custom(_) => keys.extend(["weapons", "spells"]),
            Behaviour::Wander => keys.extend(["roam"]),
            Behaviour::Gather | Behaviour::Flee => keys.extend(["sight"]),
            _ => {}
        }
        keys.extend(state.on.keys().filter_map(|trigger| match trigger {
            Trigger::FarFromHome => Some("leash"),
            Trigger::EnemySeen | Trigger::AllyAttacked => Some("sight"),
            Trigger::InRange => Some("weapons"),
            _ => None,
        }));
    }
    keys
}

fn review_stats(npc: &NpcTemplate, entry: Entry<'_>) {
    for (name, least) in
        [("health", 1), ("mana", 0), ("armour", 0), ("critical", 0), ("speed", -100)]
    {
        if npc.stats.get(name).is_some_and(|&value| value < least) {
            entry.get(name).warn(format_args!("a `{name}` below {least} counts as {least}"));
        }
    }
    let is_idle = mana(npc) == 0 && npc.stats.get("mana_regen") != Some(&0);
    entry.get("mana_regen").warn_ignored_if(is_idle, "the NPC has no `mana`");
}

fn review_spells(content: &Content, npc: &NpcTemplate, list: Entry<'_>) {
    for (known, entry) in npc.spells.iter().zip(list.each()) {
        let name = known.spell.get_ref();
        if content.combat.spell.get(name).is_some_and(|spell| spell.mana > mana(npc)) {
            entry.warn(format_args!("`{name}` costs more `mana` than the NPC has"));
        }
        if known.below_health.is_some_and(|share| !(share > 0.0 && share <= 1.0)) {
            entry.get("below_health").warn("`below_health` is a share: above 0, and at most 1");
        }
    }
}

fn mana(npc: &NpcTemplate) -> u32 {
    npc.stats.get("mana").map_or(0, |&mana| mana.max(0).cast_unsigned())
}

fn review_machine(machine: &AiMachine, states: Entry<'_>) {
    let (mut unexplored, mut reached) = (vec![machine.start.get_ref()], BTreeSet::new());
    while let Some(name) = unexplored.pop() {
        let state = machine.states.get(name).filter(|_| reached.insert(name));
        unexplored.extend(state.into_iter().flat_map(|it| it.on.values()).map(|it| it.get_ref()));
    }
    for (name, state) in &machine.states {
        let (entry, behaviour) = (states.get(name), state.behaviour.get_ref());
        entry.warn_ignored_if(
            !reached.contains(name),
            "no trigger leads to this state from `start`",
        );
        entry.get("zone").warn_ignored_if(*behaviour != Behaviour::Travel, "only `travel` has one");
        let awaits_done = state.on.contains_key(&Trigger::Done);
        entry.get("seconds").warn_ignored_if(!awaits_done, "the state has no trigger `done`");
        let is_endless =
            matches!(behaviour, Behaviour::Idle | Behaviour::Wander) && state.seconds.is_none();
        entry
            .get("on")
            .get("done")
            .warn_ignored_if(is_endless, "without `seconds` the state never ends");
    }
}
