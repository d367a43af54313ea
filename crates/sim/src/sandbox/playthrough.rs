//! Plays a quest through as a plain, patient player would, and says where it sticks.

use alloc::sync::Arc;

use serde::Serialize;
use zoneline_content::{Command, Goal, Payment, Quest, unknown};
use zoneline_model::prelude::*;
use zoneline_model::{ErrorCode, Progress};
use zoneline_proto::{CEquipReq, CInventoryUseReq, CQuestStartReq, CReelPlayedReq};

use super::driver::{Player, Sandbox};
use super::pilot::Pilot;
use crate::action::Action;

/// Virtual seconds for one step, besides what it tells the player to wait.
const STEP_SECONDS: f64 = 1200.0;
/// The autopilot cannot know how a studio's own command is done, so it only waits a little.
const CUSTOM_STEP_SECONDS: f64 = 10.0;

/// The step at which a playthrough could not go on.
#[derive(Clone, Debug, Serialize, thiserror::Error)]
#[error("{file}:{line}: stuck at `{step}`: {why}")]
#[non_exhaustive]
pub struct Stuck {
    /// The quest's file.
    pub file: String,
    /// The step's line in it.
    pub line: usize,
    /// The step, as it was written.
    pub step: String,
    /// What stood in the way.
    pub why: String,
}

/// One player's way through quests.
pub struct Playthrough<'a> {
    sandbox: &'a mut Sandbox,
    player: Player,
    /// The steps that were done, each with the virtual time at which it was.
    pub done: Vec<Done>,
    /// The quests whose forerunners it is playing.
    taking_up: Vec<String>,
}

#[derive(Serialize)]
pub struct Done {
    pub quest: String,
    pub line: usize,
    pub step: String,
    pub seconds: f64,
}

impl<'a> Playthrough<'a> {
    pub fn new(sandbox: &'a mut Sandbox, player: Player) -> Self {
        Self { sandbox, player, done: Vec::new(), taking_up: Vec::new() }
    }

    /// Plays a quest to its end, after the quests that it needs.
    pub fn play(&mut self, name: &str) -> Result<(), Stuck> {
        let quest = self.take_up(name)?;
        let mut logged = 0;
        loop {
            let present = step_of(self.sandbox, self.player, &quest);
            let done = quest.steps.iter().take(present.unwrap_or(usize::MAX)).skip(logged);
            let seconds = self.sandbox.seconds();
            self.done.extend(done.map(|step| Done {
                quest: name.into(),
                line: step.source.line,
                step: step.source.text.clone(),
                seconds,
            }));
            let Some(present) = present else { return Ok(()) };
            logged = present;
            self.play_step(&quest, present)?;
        }
    }

    /// Plays what comes before the quest, and takes it.
    pub(super) fn take_up(&mut self, name: &str) -> Result<Arc<Quest>, Stuck> {
        let stuck =
            |file: String, why| Stuck { file, line: 1, step: "taking the quest".into(), why };
        let content = self.sandbox.content().clone();
        let quest = content.quests.get(name).ok_or_else(|| {
            stuck(name.into(), unknown("quest", name, content.quests.keys().map(String::as_str)))
        })?;
        let player = self.player;
        let is_finished =
            |sandbox: &Sandbox, name: &str| progress(sandbox, player).finished.contains(name);
        let is_taken = |sandbox: &Sandbox| {
            is_finished(sandbox, name) || step_of(sandbox, player, quest).is_some()
        };
        let leads_here =
            |other: &&Arc<Quest>| quest.giver.is_none() && !quest.automatic && other.starts(name);
        if self.taking_up.contains(&quest.name) {
            return Err(stuck(
                quest.path.display().to_string(),
                "it can only be started by a quest that needs it first".into(),
            ));
        }
        self.taking_up.push(quest.name.clone());
        let mut earlier = quest
            .after
            .iter()
            .chain(content.quests.values().find(leads_here).map(|other| &other.name));
        let played = earlier.try_for_each(|other| {
            if is_taken(self.sandbox) || is_finished(self.sandbox, other) {
                Ok(())
            } else {
                self.play(other)
            }
        });
        self.taking_up.pop();
        played?;

        if !is_taken(self.sandbox) {
            let mut pilot = Pilot::new(self.sandbox, player, STEP_SECONDS);
            let met = quest.giver.iter().try_for_each(|giver| pilot.talk_to(giver));
            let taken = met.and_then(|()| pilot.ask(CQuestStartReq { quest: name.into() }));
            taken.map_err(|why| stuck(quest.path.display().to_string(), why))?;
        }
        Ok(quest.clone())
    }

    pub(super) fn play_step(&mut self, quest: &Quest, index: usize) -> Result<(), Stuck> {
        let (player, step) = (self.player, &quest.steps[index]);
        let seconds = match step.command {
            Command::Custom => CUSTOM_STEP_SECONDS,
            Command::Goal(Goal::Wait { seconds }) => STEP_SECONDS + seconds,
            _ => STEP_SECONDS,
        };
        let mut pilot = Pilot::new(self.sandbox, player, seconds);
        while step_of(pilot.sandbox, player, quest) == Some(index) {
            let tried = attempt(&mut pilot, quest, index).and_then(|()| pilot.pass_time());
            if let Some(why) =
                tried.err().filter(|_| step_of(pilot.sandbox, player, quest) == Some(index))
            {
                let why = if step.command == Command::Custom {
                    "the autopilot does not know how to do this command".into()
                } else {
                    why
                };
                return Err(Stuck {
                    file: quest.path.display().to_string(),
                    line: step.source.line,
                    step: step.source.text.clone(),
                    why,
                });
            }
        }
        Ok(())
    }
}

/// The present step, or `None` if the quest is not in progress.
pub(super) fn step_of(sandbox: &Sandbox, player: Player, quest: &Quest) -> Option<usize> {
    Some(progress(sandbox, player).quests.get(&quest.name)?.step)
}

fn progress(sandbox: &Sandbox, player: Player) -> &Progress {
    let (view, entity) = sandbox.view(player);
    &view.character(entity).progress
}

/// One try at the step. It is tried again until it is done, or the time is up.
fn attempt(pilot: &mut Pilot<'_>, quest: &Quest, index: usize) -> Result<(), String> {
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
        Goal::Reel(reel) => pilot.ask(CReelPlayedReq { reel: *reel }),
        Goal::Enter(zone) => pilot.travel(zone),
        Goal::Reach { zone, .. } | Goal::Visit { zone, .. } => {
            let place = status.place.unwrap_or_default();
            pilot.travel(zone).and_then(|()| pilot.walk([place.x, place.y].into()))
        }
        Goal::TalkTo(npc) => pilot.talk_to(npc),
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
            pilot.operate(CInventoryUseReq { item_instance_id, slot_index, ..Default::default() })
        }
        Goal::Cast(_, spell) if pilot.sandbox.content().combat.spell[spell].is_harmful() => {
            require_spell(pilot, spell)?;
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
