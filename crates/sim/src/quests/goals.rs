//! The steps that wait for the player.

use zoneline_content::{Command, Goal, Quest};
use zoneline_model::prelude::*;
use zoneline_model::{ContainerKind, QuestRecord, Spot};

use super::run::Run;
use super::situation::Situation;
use crate::clock::Clock;
use crate::event::Event;

/// Counts `event` towards the goal, and returns whether the goal is met.
pub(super) fn pursue(
    goal: &Goal,
    event: Option<&Event>,
    run: &mut Run,
    record: &mut QuestRecord,
    level: u32,
    situation: Situation<'_>,
) -> bool {
    let Situation { player, inventory, content, scene, clock, .. } = situation;
    let is_an_arrival =
        matches!(goal, Goal::Reach { .. } | Goal::Visit { .. } | Goal::Enter(_) | Goal::TalkTo(_));
    if is_an_arrival && record.escort.is_some() && !situation.is_escort_near(&run.quest.name) {
        return false;
    }
    let is_near = |point: Option<Spot>, zone: &String| {
        let is_in_reach =
            |point: Spot| point.distance(scene[player].position()) <= content.characters.reach;
        *zone == scene.zone().name && point.is_some_and(is_in_reach)
    };
    let (needed, gained) = match (goal, event) {
        (Goal::Reach { point, zone }, _) => return is_near(Some((*point).into()), zone),
        (Goal::Visit { place, zone }, _) => {
            return is_near(scene.zone().places.get(place).map(|&it| it.into()), zone);
        }
        (Goal::Enter(zone), _) => return *zone == scene.zone().name,
        (Goal::Level(needed), _) => return level >= *needed,
        (Goal::Equip(item), _) => {
            return inventory
                .container(ContainerKind::Equipment)
                .values()
                .any(|worn| worn.template == *item);
        }
        (Goal::KillSpawned, _) => return record.spawned.values().all(|squad| squad.alive == 0),
        (Goal::Wait { seconds }, _) => return wait(*seconds, run, record, clock),
        (Goal::Collect(needed, item), _) => {
            record.count = inventory.units(*item).min((*needed).into()) as u32;
            return record.count == *needed;
        }
        (Goal::Kill(needed, wanted), event) => {
            let just_now =
                u32::from(matches!(event, Some(Event::Killed { npc, .. }) if npc == wanted));
            let missing = needed.saturating_sub(record.count + just_now);
            (*needed, count_own_kills(&run.quest, record, wanted, missing) + just_now)
        }
        (Goal::Reel(wanted), Some(Event::ReelPlayed { reel, .. })) => return reel == wanted,
        (Goal::TalkTo(wanted), Some(Event::Talked { npc, .. })) => return npc == wanted,
        (Goal::Gather(needed, item), Some(Event::Gathered { template, .. })) => {
            (*needed, u32::from(*template == item.0))
        }
        (Goal::Cast(needed, wanted), Some(Event::Cast { spell, .. })) => {
            (*needed, u32::from(spell == wanted))
        }
        // Their transactions have counted these.
        (Goal::Craft(needed, _) | Goal::Use(needed, _) | Goal::Buy(needed, _), _) => (*needed, 0),
        _ => return false,
    };
    record.count = record.count.saturating_add(gained);
    record.count >= needed
}

/// Whole seconds go into the record, so that a logout does not start the wait again.
fn wait(seconds: f64, run: &mut Run, record: &mut QuestRecord, clock: &Clock) -> bool {
    let elapsed_ms = clock.game_ms() - run.since_ms;
    run.since_ms += elapsed_ms / 1000 * 1000;
    record.count = record.count.saturating_add((elapsed_ms / 1000) as u32);
    f64::from(record.count) + (elapsed_ms % 1000) as f64 / 1000.0 >= seconds
}

/// Takes up to `wanted` kills of the quest's own `npc`s that no step has counted yet.
fn count_own_kills(quest: &Quest, record: &mut QuestRecord, npc: &str, wanted: u32) -> u32 {
    let is_of_npc = |step: usize| matches!(&quest.steps[step].command, Command::Spawn { npc: spawned, .. } if spawned == npc);
    let mut counted = 0;
    for (_, squad) in record.spawned.iter_mut().filter(|&(&step, _)| is_of_npc(step)) {
        let taken = squad.uncounted.min(wanted - counted);
        (squad.uncounted, counted) = (squad.uncounted - taken, counted + taken);
    }
    counted
}
