//! Plays a quest through as a plain, patient player would, and says where it sticks.

use std::sync::Arc;

use serde::Serialize;
use zoneline_content::{Command, Goal, Payment, Quest, unknown};
use zoneline_proto::{
    CEquipReq, CInventoryUseReq, CQuestStartReq, CReelPlayedReq, ErrorCode, QuestState,
};

use super::chores::Pilot;
use super::{Player, Sandbox};
use crate::game::Action;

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

/// The steps that were done, each with the virtual time at which it was.
#[derive(Default, Serialize)]
pub(crate) struct Playthrough(pub(crate) Vec<Done>);

#[derive(Serialize)]
pub(crate) struct Done {
    pub(crate) quest: String,
    pub(crate) line: usize,
    pub(crate) step: String,
    pub(crate) seconds: f64,
}

impl Sandbox {
    /// Plays a quest to its end, after the quests that it needs. It travels, talks, fights, loots,
    /// gathers, buys and crafts as the steps require. It goes on from wherever the player is.
    pub fn play_quest(&mut self, player: Player, quest: &str) -> Result<(), Stuck> {
        self.play_and_log(player, quest, &mut Playthrough::default())
    }

    pub(crate) fn play_and_log(
        &mut self,
        player: Player,
        name: &str,
        log: &mut Playthrough,
    ) -> Result<(), Stuck> {
        let quest = self.take_up(player, name, log)?;
        let mut logged = 0;
        loop {
            let present = self.step_of(player, &quest);
            let done = quest.steps.iter().take(present.unwrap_or(usize::MAX)).skip(logged);
            let seconds = self.now_us as f64 / 1e6;
            log.0.extend(done.map(|step| Done {
                quest: name.into(),
                line: step.source.line,
                step: step.source.text.clone(),
                seconds,
            }));
            let Some(present) = present else { return Ok(()) };
            logged = present;
            self.play_step(player, &quest, present)?;
        }
    }

    /// The present step, or `None` if the quest is not in progress.
    pub(super) fn step_of(&self, player: Player, quest: &Quest) -> Option<usize> {
        let (game, entity) = self.game(player);
        Some(game.progress(entity).quests.get(&quest.name)?.step)
    }

    /// Plays what comes before the quest, and takes it.
    pub(super) fn take_up(
        &mut self,
        player: Player,
        name: &str,
        log: &mut Playthrough,
    ) -> Result<Arc<Quest>, Stuck> {
        let stuck =
            |file: String, why| Stuck { file, line: 1, step: "taking the quest".into(), why };
        let content = self.content.clone();
        let quest = content.quests.get(name).ok_or_else(|| {
            stuck(name.into(), unknown("quest", name, content.quests.keys().map(String::as_str)))
        })?;
        let is_finished = |sandbox: &Self, name: &str| {
            sandbox.game(player).0.progress(sandbox.game(player).1).finished.contains(name)
        };
        let is_taken =
            |sandbox: &Self| is_finished(sandbox, name) || sandbox.step_of(player, quest).is_some();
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
            if is_taken(self) || is_finished(self, other) {
                Ok(())
            } else {
                self.play_and_log(player, other, log)
            }
        });
        self.taking_up.pop();
        played?;

        if !is_taken(self) {
            let mut pilot = Pilot::new(self, player, STEP_SECONDS);
            let met = quest.giver.iter().try_for_each(|giver| pilot.talk_to(giver));
            let taken = met.and_then(|()| pilot.ask(CQuestStartReq { quest: name.into() }));
            taken.map_err(|why| stuck(quest.path.display().to_string(), why))?;
        }
        Ok(quest.clone())
    }

    pub(super) fn play_step(
        &mut self,
        player: Player,
        quest: &Quest,
        index: usize,
    ) -> Result<(), Stuck> {
        let step = &quest.steps[index];
        let seconds = match step.command {
            Command::Custom => CUSTOM_STEP_SECONDS,
            Command::Goal(Goal::Wait { seconds }) => STEP_SECONDS + seconds,
            _ => STEP_SECONDS,
        };
        let mut pilot = Pilot::new(self, player, seconds);
        while pilot.sandbox.step_of(player, quest) == Some(index) {
            let tried = pilot.attempt(quest, index).and_then(|()| pilot.pass_time());
            if let Some(why) =
                tried.err().filter(|_| pilot.sandbox.step_of(player, quest) == Some(index))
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

impl Pilot<'_> {
    /// One try at the step. It is tried again until it is done, or the time is up.
    fn attempt(&mut self, quest: &Quest, index: usize) -> Result<(), String> {
        let (game, entity) = self.sandbox.game(self.player);
        let status = game.quest_status(entity, quest, QuestState::Active);
        match &quest.steps[index].command {
            Command::Goal(goal) => self.pursue(goal, quest, &status),
            Command::Spawn { zone, .. } => self.travel(zone),
            Command::Payment(_) if status.blocked() == ErrorCode::MissingIngredient => {
                let hand_ins = quest.payments_from(index).filter_map(|payment| match *payment {
                    Payment::HandIn(count, item) => Some((item, count)),
                    _ => None,
                });
                self.obtain_all(hand_ins, 0)
            }
            Command::Payment(_) if status.blocked() != ErrorCode::None => Err(status.message),
            _ => Ok(()),
        }
    }

    fn pursue(
        &mut self,
        goal: &Goal,
        quest: &Quest,
        status: &zoneline_proto::SQuest,
    ) -> Result<(), String> {
        match goal {
            Goal::Reel(reel) => self.ask(CReelPlayedReq { reel: *reel }),
            Goal::Enter(zone) => self.travel(zone),
            Goal::Reach { zone, .. } | Goal::Visit { zone, .. } => {
                let place = status.place.unwrap_or_default();
                self.travel(zone).and_then(|()| self.walk([place.x, place.y].into()))
            }
            Goal::TalkTo(npc) => self.talk_to(npc),
            Goal::KillSpawned => {
                self.travel(&status.zone).and_then(|()| self.hunt(&status.subject))
            }
            Goal::Kill(_, npc) => {
                let (game, entity) = self.sandbox.game(self.player);
                let squads = &game.progress(entity).quests[&quest.name].spawned;
                let home =
                    squads.iter().filter(|(_, squad)| squad.alive > 0).find_map(|(&step, _)| {
                        match &quest.steps[step].command {
                            Command::Spawn { npc: spawned, zone, .. } if spawned == npc => {
                                Some(zone)
                            }
                            _ => None,
                        }
                    });
                home.into_iter()
                    .try_for_each(|zone| self.travel(zone))
                    .and_then(|()| self.hunt(npc))
            }
            Goal::Gather(_, item) => self.gather(*item),
            Goal::Collect(count, item) => self.obtain_all([(*item, *count)], 0),
            Goal::Craft(_, recipe) => self.craft(recipe, 0),
            Goal::Buy(_, item) => self.buy(*item),
            Goal::Equip(item) => {
                let (_, item_instance_id) = self.obtain_one(*item)?;
                self.operate(CEquipReq { item_instance_id, ..Default::default() })
            }
            Goal::Use(_, item) => {
                let (slot_index, item_instance_id) = self.obtain_one(*item)?;
                self.operate(CInventoryUseReq {
                    item_instance_id,
                    slot_index,
                    ..Default::default()
                })
            }
            Goal::Cast(_, spell) if self.sandbox.content.combat.spell[spell].is_harmful() => {
                self.require_spell(spell)?;
                self.hunt_anything()
            }
            Goal::Cast(_, spell) => {
                self.require_spell(spell)?;
                // A cooldown or a lack of mana passes.
                self.sandbox.with_zone(self.player, |zone, me| {
                    zone.act(me, Action::Cast { spell: spell.clone(), target: me }).ok()
                });
                Ok(())
            }
            Goal::Level(level) if self.sandbox.content.combat.levels.level(u64::MAX) < *level => {
                Err("the world has no such level".into())
            }
            Goal::Level(_) => self.hunt_anything(),
            Goal::Wait { .. } => Ok(()),
        }
    }

    fn require_spell(&self, spell: &str) -> Result<(), String> {
        let (game, entity) = self.sandbox.game(self.player);
        let is_known = game.sheet(entity).spells.iter().any(|known| known.name == spell);
        is_known.then_some(()).ok_or_else(|| format!("the player has not learnt `{spell}`"))
    }
}
