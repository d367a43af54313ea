//! What does nothing in `combat.toml`.

use alloc::collections::BTreeMap;

use zoneline_model::prelude::*;

use super::written::Entry;
use crate::combat::Feat;
use crate::spell::Spell;
use crate::world::Content;

pub(super) fn review(content: &Content, file: Entry<'_>) {
    let combat = &content.combat;
    let top = combat.levels.level(u64::MAX);
    let too_high = &format!("the highest level is {top}");
    let stats = file.get("levels").get("stats");
    stats.warn_ignored_if(top == 1, "without `experience` there are no levels to gain");
    let mut sharers = BTreeMap::<_, usize>::new();
    for group in combat.spell.values().flat_map(|spell| spell.shared_cooldowns.keys()) {
        *sharers.entry(group).or_default() += 1;
    }
    for (name, spell) in &combat.spell {
        let entry = file.get("spell").get(name);
        entry.get("level").warn_ignored_if(spell.level > Some(top), too_high);
        review_spell(spell, entry);
        for group in spell.shared_cooldowns.keys().filter(|group| sharers[group] == 1) {
            entry
                .get("shared_cooldowns")
                .warn(format_args!("no other spell shares the cooldown `{group}`"));
        }
    }
    for (name, achievement) in &combat.achievement {
        let entry = file.get("achievement").get(name);
        let victim = achievement.npc.as_ref().and_then(|it| content.bestiary.npc.get(it.get_ref()));
        let never =
            |key, cause| entry.get(key).warn(format_args!("`{name}` is never earned: {cause}"));
        match (achievement.on, victim) {
            (Feat::Kill, Some(npc)) if !npc.can_be_fought() => {
                never("npc", "the NPC is not `hostile`")
            }
            (Feat::Kill, _) => {}
            (_, Some(_)) => never("npc", "only a kill has an `npc`"),
            (Feat::Level, _) if achievement.count > top => never("count", "there is no such level"),
            _ => {}
        }
    }
}

fn review_spell(spell: &Spell, entry: Entry<'_>) {
    let (has_buff, lasts) = (!spell.buff.is_empty(), spell.buff_seconds > 0.0);
    entry.get("buff").warn_ignored_if(has_buff && !lasts, "with no `buff_seconds` it ends at once");
    entry.get("buff_seconds").warn_ignored_if(lasts && !has_buff, "the spell has no `buff`");
    let does_nothing = !spell.has_an_effect();
    let cause = "the spell has no `damage`, `heal` or `buff`";
    entry.get("radius").warn_ignored_if(spell.radius > 0.0 && does_nothing, cause);
    if spell.is_harmful() && spell.range == 0.0 && spell.radius == 0.0 {
        entry.warn("the spell is for enemies, and with no `range` or `radius` it reaches none");
    }
}
