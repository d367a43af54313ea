//! What a spell leaves on those whom it reaches.

use zoneline_content::Immunity;
use zoneline_model::prelude::*;
use zoneline_model::{Buff, Effect, EntityId, Pulse};

use super::spells::Cast;
use crate::facts::Facts;

pub(crate) fn is_immune(facts: &Facts, id: EntityId, to: Immunity) -> bool {
    facts.npcs.template(id).is_some_and(|npc| npc.immune.contains(&to))
}

/// Each with how often it stacks.
pub(crate) fn buffs_of(cast: &Cast, target: EntityId, facts: &Facts) -> Vec<(Buff, u32)> {
    let (Cast { caster, name, spell, .. }, clock) = (cast, &facts.clock);
    let mut all = Vec::new();
    let mut add = |effect, seconds, max_stacks| {
        let buff = Buff {
            name: name.clone(),
            effect,
            until_ms: clock.game_ms_after(seconds),
            stacks: 1,
            is_harmful: spell.is_harmful(),
            is_dispellable: spell.dispellable.unwrap_or(true),
        };
        all.push((buff, max_stacks));
    };
    if !spell.buff.is_empty() {
        add(Effect::Stats(spell.buff.clone()), spell.buff_seconds, spell.max_stacks);
    }
    if let Some(over_time) = &spell.over_time {
        let next_ms = clock.game_ms_after(over_time.every_seconds);
        let (amount, every_ms) = (over_time.damage.max(over_time.heal), next_ms - clock.game_ms());
        let pulse = Pulse { amount, every_ms, next_ms, caster: Some(*caster) };
        add(Effect::OverTime(pulse), over_time.seconds, spell.max_stacks);
    }
    spell.shield.iter().for_each(|shield| add(Effect::Shield(shield.amount), shield.seconds, 1));
    for (effect, seconds, immunity) in [
        (Effect::Stun, spell.stun_seconds, Immunity::Stun),
        (Effect::Root, spell.root_seconds, Immunity::Root),
        (Effect::Silence, spell.silence_seconds, Immunity::Silence),
    ] {
        if seconds > 0.0 && !is_immune(facts, target, immunity) {
            add(effect, seconds, 1);
        }
    }
    all
}
