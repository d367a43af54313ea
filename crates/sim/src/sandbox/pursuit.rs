//! What the autopilot does about each kind of step.

use zoneline_content::{Command, Goal, Payment, Quest};
use zoneline_model::ErrorCode;
use zoneline_model::prelude::*;
use zoneline_proto::{CEquipReq, CInventoryUseReq, CReelPlayedReq};

use super::pilot::Pilot;
use crate::action::Action;

/// One try at the step. It is tried again until it is done, or the time is up.
pub(super) fn attempt(pilot: &mut Pilot<'_>, quest: &Quest, index: usize) -> Result<(), String> {
    let (view, entity) = pilot.sandbox.view(pilot.player);
    let status = view
        .inspect(entity)
        .quests
        .into_iter()
        .find(|status| status.quest == quest.name)
        .unwrap_or_default();
    match &quest.steps[index].command {
        Command::Goal(goal) => pursue(pilot, goal, quest, &status),
        Command::Spawn { zone, .. } => pilot.travel(zone),
        Command::Payment(_) if status.blocked() == ErrorCode::MissingIngredient => {
            let hand_ins = quest.payments_from(index).filter_map(|payment| match *payment {
                Payment::HandIn(count, item) => Some((item, count)),
                _ => None,
            });
            pilot.obtain_all(hand_ins, 0)
        }
        Command::Payment(_) if status.blocked() != ErrorCode::None => Err(status.message),
        _ => Ok(()),
    }
}

fn pursue(
    pilot: &mut Pilot<'_>,
    goal: &Goal,
    quest: &Quest,
    status: &zoneline_proto::SQuest,
) -> Result<(), String> {
    match goal {
        Goal::Reel(reel) => pilot.ask(CReelPlayedReq { reel: *reel }).map(drop),
        Goal::Enter(zone) => pilot.travel(zone),
        Goal::Reach { zone, .. } | Goal::Visit { zone, .. } => {
            let place = status.place.unwrap_or_default();
            pilot.travel(zone).and_then(|()| pilot.walk(place))
        }
        Goal::TalkTo(npc) => pilot.talk_to(npc).map(drop),
        Goal::KillSpawned => pilot.travel(&status.zone).and_then(|()| pilot.hunt(&status.subject)),
        Goal::Kill(_, npc) => {
            let (view, entity) = pilot.sandbox.view(pilot.player);
            let squads = &view.character(entity).progress.quests[&quest.name].spawned;
            let home = squads.iter().filter(|(_, squad)| squad.alive > 0).find_map(|(&step, _)| {
                match &quest.steps[step].command {
                    Command::Spawn { npc: spawned, zone, .. } if spawned == npc => Some(zone),
                    _ => None,
                }
            });
            home.into_iter().try_for_each(|zone| pilot.travel(zone)).and_then(|()| pilot.hunt(npc))
        }
        Goal::Gather(_, item) => pilot.gather(*item),
        Goal::Collect(count, item) => pilot.obtain_all([(*item, *count)], 0),
        Goal::Craft(_, recipe) => pilot.craft(recipe, 0),
        Goal::Buy(_, item) => pilot.buy(*item),
        Goal::Equip(item) => {
            let (_, item_instance_id) = pilot.obtain_one(*item)?;
            pilot.operate(CEquipReq { item_instance_id, ..Default::default() })
        }
        Goal::Use(_, item) => {
            let (slot_index, item_instance_id) = pilot.obtain_one(*item)?;
            pilot.use_item(
                *item,
                CInventoryUseReq { item_instance_id, slot_index, ..Default::default() },
            )
        }
        Goal::Cast(_, spell) if pilot.sandbox.content().combat.spell[spell].is_harmful() => {
            require_spell(pilot, spell)?;
            pilot.only_spell = Some(spell.clone());
            pilot.hunt_anything()
        }
        Goal::Cast(_, spell) => {
            require_spell(pilot, spell)?;
            // A cooldown or a lack of mana passes.
            pilot.sandbox.with_zone(pilot.player, |zone, me| {
                zone.act(me, Action::Cast { spell: spell.clone(), target: me }).ok()
            });
            Ok(())
        }
        Goal::Level(level) if pilot.sandbox.content().combat.levels.level(u64::MAX) < *level => {
            Err("the world has no such level".into())
        }
        Goal::Level(_) => pilot.hunt_anything(),
        Goal::Wait { .. } => Ok(()),
    }
}

fn require_spell(pilot: &Pilot<'_>, spell: &str) -> Result<(), String> {
    let (view, entity) = pilot.sandbox.view(pilot.player);
    let is_known = view.sheet(entity).spells.iter().any(|known| known.name == spell);
    is_known.then_some(()).ok_or_else(|| format!("the player has not learnt `{spell}`"))
}
