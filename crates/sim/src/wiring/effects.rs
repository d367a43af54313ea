//! What the rules do to players and NPCs outright, with no cost, range or veto.

use alloc::collections::BTreeSet;

use zoneline_model::prelude::*;
use zoneline_model::{Buff, Effect, EntityId, ErrorCode, Refusal, Spot, Stats, require};
use zoneline_proto::EntityKind;

use super::harm;
use super::interruptions::{MOVED, interrupt};
use super::signals::relay;
use super::systems::Systems;
use crate::ai::Mind;
use crate::bus::Signal;
use crate::combat::{self, Hit};
use crate::door::{Entrance, Output, Together};
use crate::event::Event;
use crate::facts::Facts;
use crate::growth::Growth;
use crate::npcs::{Origin, Role};

const MAX_BUFFS: usize = 64;
const MAX_BUFF_SECONDS: f64 = 31_536_000.0;
const MAX_NAME_BYTES: usize = 64;

pub(crate) fn hurt(
    layer: &mut Systems,
    target: EntityId,
    damage: u32,
    by: Option<EntityId>,
) -> Result<(), Refusal> {
    let facts = &layer.facts;
    let target = facts.actor(target)?;
    let attacker = by.map_or(Ok(target), |by| facts.actor(by))?;
    if facts.require_able(target).is_ok() {
        let hit = Hit::new(facts, attacker, target, damage, None, false);
        harm::wound(layer, hit, damage, "");
    }
    Ok(())
}

pub(crate) fn teleport(layer: &mut Systems, id: EntityId, to: Spot) -> Result<(), Refusal> {
    let id = layer.facts.actor(id)?;
    let to = layer.facts.scene.require_floor(to, Some(layer.facts.scene[id].position().z))?;
    layer.activities.stop(id, &mut layer.facts.scene);
    layer.facts.scene.teleport(id, to);
    interrupt(layer, id, &MOVED);
    relay(layer);
    Ok(())
}

/// With all its health and mana. One who lives is left as it is.
pub(crate) fn revive(layer: &mut Systems, player: EntityId) -> Result<(), Refusal> {
    let Systems { facts, bus, .. } = layer;
    let player = facts.player(player)?;
    if !facts.scene.is_alive(player) {
        facts.scene[player].set_health(u32::MAX);
        facts.conditions.regain_mana(player, u32::MAX);
        bus.signal(Signal::SheetChanged(player));
        bus.announce(&facts.scene, Event::Revived { player });
        relay(layer);
    }
    Ok(())
}

pub(crate) fn despawn(layer: &mut Systems, id: EntityId) -> Result<(), Refusal> {
    let Systems { facts, bus, containers, fixtures, .. } = layer;
    let id = facts.existing(id)?;
    let origin = facts.npcs.get(id).map(|npc| npc.origin().clone());
    let is_of_a_quest = matches!(
        origin,
        Some(Origin::Quest { .. } | Origin::Companion { role: Role::Escort(_), .. })
    );
    let stays =
        is_of_a_quest || matches!(facts.scene[id].kind(), EntityKind::Player | EntityKind::Node);
    require(
        !stays,
        ErrorCode::InvalidArgument,
        "a player, a node or a quest's NPC cannot be despawned",
    )?;
    if let Some(Origin::Companion { owner, .. }) = origin {
        facts.players.progress_mut(owner).pet = None;
    }
    facts.npcs.remove(id, &mut facts.scene, bus);
    containers.forget(id);
    fixtures.forget(id);
    facts.scene.remove(id);
    relay(layer);
    Ok(())
}

/// For no time, it ends all effects of that name.
pub(crate) fn buff(
    layer: &mut Systems,
    id: EntityId,
    name: &str,
    stats: Stats,
    seconds: f64,
) -> Result<(), Refusal> {
    let Systems { facts, bus, .. } = layer;
    let id = facts.actor(id)?;
    let is_sane = (0.0..=MAX_BUFF_SECONDS).contains(&seconds) && stats.len() <= MAX_BUFFS;
    require(
        is_sane,
        ErrorCode::InvalidArgument,
        "a buff lasts up to a year, and has up to 64 stats",
    )?;
    stats.keys().map(String::as_str).chain([name]).try_for_each(require_short)?;
    let others = facts.conditions.of(id).buffs().iter().filter(|buff| buff.name != name);
    require(others.count() < MAX_BUFFS, ErrorCode::NoRoom, "an entity has at most 64 buffs")?;
    if seconds > 0.0 {
        let buff = Buff {
            name: name.to_owned(),
            until_ms: facts.clock.game_ms_after(seconds),
            stacks: 1,
            is_harmful: !stats.is_empty() && stats.values().all(|&change| change < 0),
            is_dispellable: false,
            effect: Effect::Stats(stats),
        };
        facts.conditions.add_buff(id, buff, 1, bus);
    } else {
        facts.conditions.end_buffs(id, usize::MAX, |buff| buff.name == name, bus);
    }
    relay(layer);
    Ok(())
}

pub(crate) fn set_team(layer: &mut Systems, id: EntityId, team: &str) -> Result<(), Refusal> {
    let Systems { facts, bus, .. } = layer;
    let id = facts.actor(id)?;
    require_short(team)?;
    facts.teams.set(id, team);
    let companions = facts.npcs.companions(id).map(|(companion, _)| companion);
    companions.chain([id]).for_each(|shown| bus.signal(Signal::StatusChanged(shown)));
    relay(layer);
    Ok(())
}

/// The NPC takes it as it would a blow.
pub(crate) fn set_target(
    layer: &mut Systems,
    npc: EntityId,
    target: Option<EntityId>,
) -> Result<(), Refusal> {
    let target = target.map(|target| layer.facts.actor(target)).transpose()?;
    target.map(|target| combat::require_enemy(&layer.facts, npc, target)).transpose()?;
    change_mind(layer, npc, |mind, _| {
        mind.turn_on(target);
        Ok(())
    })?;
    let Systems { facts, threats, .. } = layer;
    let npc = facts.scene.resolve(npc);
    match target {
        // As a taunt, it lasts until another's threat has grown past it.
        Some(target) => threats.taunt(npc, target, facts.clock.game_ms_after(1.0), facts),
        None => threats.give_up(npc, None),
    }
    Ok(())
}

pub(crate) fn set_ai_state(layer: &mut Systems, npc: EntityId, state: &str) -> Result<(), Refusal> {
    change_mind(layer, npc, |mind, facts| {
        require(mind.begin(state, facts), ErrorCode::InvalidArgument, "its AI has no such state")
    })
}

fn change_mind(
    Systems { facts, activities, minds, .. }: &mut Systems,
    npc: EntityId,
    change: impl FnOnce(&mut Mind, &Facts) -> Result<(), Refusal>,
) -> Result<(), Refusal> {
    let npc = facts.actor(npc)?;
    let mind = minds
        .get_mut(npc)
        .ok_or(Refusal::fixed(ErrorCode::InvalidArgument, "it is no NPC with an `ai`"))?;
    change(mind, facts)?;
    activities.stop(npc, &mut facts.scene);
    minds.wake(npc, facts);
    Ok(())
}

pub(crate) fn grow(layer: &mut Systems, player: EntityId, growth: &Growth) -> Result<(), Refusal> {
    let player = layer.facts.player(player)?;
    let are_known =
        growth.spells.iter().all(|name| layer.facts.content.combat.spell.contains_key(name));
    require(are_known, ErrorCode::UnknownSpell, "combat.toml has no such spell")?;
    layer.career(player).grow(growth);
    relay(layer);
    Ok(())
}

/// Its first step is looked at with the event that this announces, so no rule runs within a rule.
pub(crate) fn start_quest(
    layer: &mut Systems,
    player: EntityId,
    name: &str,
) -> Result<(), Refusal> {
    let player = layer.facts.player(player)?;
    layer.quest_log(player).start_named(name)
}

pub(crate) fn advance_quest(
    layer: &mut Systems,
    player: EntityId,
    name: &str,
) -> Result<(), Refusal> {
    let player = layer.facts.player(player)?;
    layer.quest_log(player).skip_step(name)
}

/// With `together`, into one new instance.
pub(crate) fn send(
    layer: &mut Systems,
    players: &[EntityId],
    zone: &str,
    at: Option<Spot>,
    together: Option<Together>,
) -> Result<(), Refusal> {
    let Systems { facts, bus, .. } = layer;
    let target = facts.content.zone_named(zone).map(|id| facts.content.zone(id));
    let target =
        target.ok_or(Refusal::fixed(ErrorCode::InvalidArgument, "the world has no such zone"))?;
    let check = |holds, rule| require(holds, ErrorCode::InvalidArgument, rule);
    check(together.is_none() || target.instanced, "that zone is not `instanced`")?;
    check(at.is_none_or(|at| target.terrain.floor(at).is_some()), "nothing can stand there")?;
    let players: BTreeSet<_> =
        players.iter().map(|&id| facts.player(id)).collect::<Result<_, _>>()?;
    let entrance = at.map_or(Entrance::Spawn, Entrance::At);
    for player in players.into_iter().filter(|&id| facts.is_staying_player(id)) {
        bus.output(Output::Portal {
            player,
            zone: zone.to_owned(),
            entrance,
            together: together.clone(),
        });
    }
    Ok(())
}

fn require_short(name: &str) -> Result<(), Refusal> {
    require(name.len() <= MAX_NAME_BYTES, ErrorCode::InvalidArgument, "a name has at most 64 bytes")
}
