//! Plays a quest through as a plain, patient player would, and says where it sticks.

use alloc::collections::BTreeSet;
use alloc::sync::Arc;

use serde::Serialize;
use zoneline_content::{Command, Goal, Payment, Quest, Repeat, Requirement, Step, unknown};
use zoneline_model::prelude::*;
use zoneline_model::{Progress, TemplateId};
use zoneline_proto::{CQuestChooseReq, CQuestStartReq, ServerMessage};

use super::conversation;
use super::kit::Sandbox;
use super::pilot::Pilot;
use super::pursuit::attempt;
use super::sessions::Player;

/// Virtual seconds for one step, besides what it tells the player to wait.
const STEP_SECONDS: f64 = 1200.0;
/// The autopilot cannot know how a studio's own command is done, so it only waits a little.
const CUSTOM_STEP_SECONDS: f64 = 10.0;
/// How many runs of other quests it plays to afford one step.
const MAX_EARNINGS: u32 = 100;
const DAY_MS: i64 = 86_400_000;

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
    /// Each a quest and an option to take in it. At any other choice it takes the first.
    wishes: BTreeSet<(String, String)>,
    /// The item for want of which the last step stuck.
    lacking: Option<TemplateId>,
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
        Self {
            sandbox,
            player,
            done: Vec::new(),
            taking_up: Vec::new(),
            wishes: BTreeSet::new(),
            lacking: None,
        }
    }

    /// Has it take the options that lead to this step.
    pub fn head_for(&mut self, quest: &Quest, step: usize) {
        let options = quest.choices_leading_to(step).into_iter();
        self.wishes.extend(options.map(|option| (quest.name.clone(), option)));
    }

    /// The options that it has taken in the quest.
    pub fn choices(&self, quest: &Quest) -> BTreeSet<String> {
        let taken =
            quest.options().filter(|(name, _)| self.progress().has_chosen(&quest.name, name));
        taken.map(|(name, _)| name.to_owned()).collect()
    }

    /// Plays a quest to its end, after the quests that it needs.
    pub fn play(&mut self, name: &str) -> Result<(), Stuck> {
        let runs = self.progress().runs(name);
        let quest = self.take_up(name)?;
        let mut logged = 0;
        loop {
            let (present, choices) =
                (step_of(self.sandbox, self.player, &quest), self.choices(&quest));
            let has_failed =
                present.is_none() && self.progress().runs(name) <= runs && !self.is_over(&quest);
            if has_failed {
                return Err(stuck_at(&quest, logged, self.failure(name)));
            }
            let path = quest.path(&choices).skip_while(|&step| step < logged);
            let done = path.take_while(|&step| present.is_none_or(|present| step < present));
            let done = done.map(|step| &quest.steps[step]);
            let seconds = self.sandbox.seconds();
            let is_told =
                |step: &&Step| !matches!(step.command, Command::Option { .. } | Command::EndChoice);
            self.done.extend(done.filter(is_told).map(|step| Done {
                quest: name.into(),
                line: step.source.line,
                step: step.source.text.clone(),
                seconds,
            }));
            // One that starts again by itself may be in its next run by now.
            let Some(present) = present.filter(|_| self.progress().runs(name) <= runs) else {
                return Ok(());
            };
            logged = present;
            self.earning(name, |own| own.play_step(&quest, present))?;
        }
    }

    /// Plays what comes before the quest, and takes it.
    pub(super) fn take_up(&mut self, name: &str) -> Result<Arc<Quest>, Stuck> {
        let content = self.sandbox.content().clone();
        let Some(quest) = content.quests.get(name) else {
            let why = unknown("quest", name, content.quests.keys().map(String::as_str));
            return Err(not_taken(name.into(), why));
        };
        let stuck = |why| not_taken(quest.path.display().to_string(), why);
        if self.taking_up.contains(&quest.name) {
            return Err(stuck("it can only be started by a quest that needs it first".into()));
        }
        let runs = self.progress().runs(name);
        let is_taken = |own: &Self| {
            own.is_over(quest)
                || own.progress().runs(name) > runs
                || own.progress().quests.contains_key(name)
        };
        let is_led_to = quest.giver.is_none() && !quest.automatic;
        let speaker =
            content.quest_index.speakers.get(name).filter(|_| is_led_to).and_then(|npc| {
                let dialogue = content.bestiary.npc.get(npc)?.dialogue.as_ref()?;
                Some((npc, content.bestiary.dialogue.get(dialogue.get_ref())?))
            });
        let starts_it =
            |step: &Step| matches!(&step.command, Command::StartQuest(other) if other == name);
        let others = content.quests.values().filter(|_| is_led_to && speaker.is_none());
        let forerunner =
            others.filter_map(|it| Some((it, it.steps.iter().position(starts_it)?))).next();
        forerunner.inspect(|(other, step)| self.head_for(other, *step));
        let requirements = speaker.map(|(_, dialogue)| conversation::requirements(dialogue, name));

        self.taking_up.push(quest.name.clone());
        let mut earlier = quest.after.iter().chain(forerunner.map(|(other, _)| &other.name));
        let played = earlier
            .try_for_each(|other| if is_taken(self) { Ok(()) } else { self.play_once(other) });
        let prepared = played.and_then(|()| {
            let mut requirements = requirements.into_iter().flatten();
            requirements.try_for_each(|it| {
                if is_taken(self) { Ok(()) } else { self.earning(name, |own| own.meet(it, stuck)) }
            })
        });
        self.taking_up.pop();
        prepared?;

        if !is_taken(self) {
            let mut pilot = Pilot::new(self.sandbox, self.player, STEP_SECONDS);
            let taken = match speaker {
                Some((npc, dialogue)) => conversation::ask_for(&mut pilot, npc, dialogue, name),
                None => quest
                    .giver
                    .iter()
                    .try_for_each(|giver| pilot.talk_to(giver).map(drop))
                    .and_then(|()| pilot.ask(CQuestStartReq { quest: name.into() }).map(drop)),
            };
            taken.map_err(stuck)?;
        }
        Ok(quest.clone())
    }

    /// Tries `work` for `quest` again, after another quest that pays what it has lacked.
    fn earning(
        &mut self,
        quest: &str,
        mut work: impl FnMut(&mut Self) -> Result<(), Stuck>,
    ) -> Result<(), Stuck> {
        let content = self.sandbox.content().clone();
        for _ in 0..MAX_EARNINGS {
            let Err(stuck) = work(self) else { return Ok(()) };
            let Some(item) = self.lacking.take() else { return Err(stuck) };
            let pays_it = |step: &Step| matches!(step.command, Command::Payment(Payment::Item(_, paid)) if paid == item);
            let is_open = |it: &&Arc<Quest>| {
                it.name != quest && !self.is_over(it) && !self.taking_up.contains(&it.name)
            };
            let payer = content
                .quests
                .values()
                .filter(is_open)
                .find_map(|it| Some((it, it.steps.iter().position(pays_it)?)));
            let Some((payer, step)) = payer else { return Err(stuck) };
            if payer.repeat == Repeat::Daily && self.progress().runs(&payer.name) > 0 {
                self.sandbox.set_clock_ahead(DAY_MS);
                self.sandbox.advance(1.0);
            }
            self.head_for(payer, step);
            self.taking_up.push(quest.to_owned());
            let played = self.play(&payer.name);
            self.taking_up.pop();
            played?;
        }
        work(self)
    }

    fn play_once(&mut self, name: &str) -> Result<(), Stuck> {
        if self.progress().finished.contains(name) { Ok(()) } else { self.play(name) }
    }

    /// Does what it can for a dialogue's condition. State, money and factions are left to the game.
    fn meet(
        &mut self,
        requirement: &Requirement,
        stuck: impl Fn(String) -> Stuck,
    ) -> Result<(), Stuck> {
        let Requirement { finished, active, chose, level, has, .. } = requirement;
        let content = self.sandbox.content().clone();
        if let Some((quest, chose)) =
            chose.as_ref().and_then(|it| Some((content.quests.get(it.quest.get_ref())?, it)))
        {
            let option = quest.options().find(|(name, _)| name == chose.option.get_ref());
            option.inspect(|&(_, step)| self.head_for(quest, step));
            self.play_once(&quest.name)?;
        }
        finished.iter().try_for_each(|quest| self.play_once(quest.get_ref()))?;
        active.iter().try_for_each(|quest| self.take_up(quest.get_ref()).map(drop))?;
        let mut pilot = Pilot::new(self.sandbox, self.player, STEP_SECONDS);
        while pilot.sandbox.with_zone(pilot.player, |zone, me| zone.level(me)).unwrap_or(0) < *level
        {
            pilot.hunt_anything().map_err(&stuck)?;
        }
        let obtained = pilot.obtain_all(has.iter().map(|it| (it.template(), it.quantity)), 0);
        self.lacking = pilot.lacking;
        obtained.map_err(stuck)
    }

    fn is_over(&self, quest: &Quest) -> bool {
        quest.repeat == Repeat::Never && self.progress().finished.contains(&quest.name)
    }

    fn failure(&self, quest: &str) -> String {
        let last = self.sandbox.last_pushes(self.player).find_map(|push| match push {
            ServerMessage::Quest(status) if status.quest == quest => Some(status.failure),
            _ => None,
        });
        format!(
            "the quest failed: {}",
            last.filter(|why| !why.is_empty()).as_deref().unwrap_or("it was given up")
        )
    }

    fn progress(&self) -> &Progress {
        progress(self.sandbox, self.player)
    }

    pub(super) fn play_step(&mut self, quest: &Quest, index: usize) -> Result<(), Stuck> {
        let (player, step) = (self.player, &quest.steps[index]);
        let seconds = match step.command {
            Command::Custom => CUSTOM_STEP_SECONDS,
            Command::Goal(Goal::Wait { seconds }) => STEP_SECONDS + seconds,
            _ => STEP_SECONDS,
        };
        let options: Vec<_> = quest
            .options_at(index)
            .map(|(_, name, _)| (quest.name.clone(), name.to_owned()))
            .collect();
        let wish = options.iter().find(|&option| self.wishes.contains(option)).or(options.first());
        let mut pilot = Pilot::new(self.sandbox, player, seconds);
        let state = |sandbox: &Sandbox| {
            (step_of(sandbox, player, quest), progress(sandbox, player).runs(&quest.name))
        };
        let before = (Some(index), state(pilot.sandbox).1);
        while state(pilot.sandbox) == before {
            let tried = match wish.cloned() {
                Some((quest, option)) => pilot.ask(CQuestChooseReq { quest, option }).map(drop),
                None => attempt(&mut pilot, quest, index),
            };
            match tried
                .and_then(|()| pilot.pass_time())
                .err()
                .filter(|_| state(pilot.sandbox) == before)
            {
                Some(_) if step.command == Command::Custom => {
                    return Err(stuck_at(
                        quest,
                        index,
                        "the autopilot does not know how to do this command".into(),
                    ));
                }
                Some(why) => {
                    self.lacking = pilot.lacking;
                    return Err(stuck_at(quest, index, why));
                }
                None => {}
            }
        }
        Ok(())
    }
}

fn stuck_at(quest: &Quest, step: usize, why: String) -> Stuck {
    let (file, source) =
        (quest.path.display().to_string(), quest.steps.get(step).map(|it| &it.source));
    let (line, step) = source.map_or((1, String::new()), |it| (it.line, it.text.clone()));
    Stuck { file, line, step, why }
}

fn not_taken(file: String, why: String) -> Stuck {
    Stuck { file, line: 1, step: "taking the quest".into(), why }
}

/// The present step, or `None` if the quest is not in progress.
pub(super) fn step_of(sandbox: &Sandbox, player: Player, quest: &Quest) -> Option<usize> {
    Some(progress(sandbox, player).quests.get(&quest.name)?.step)
}

fn progress(sandbox: &Sandbox, player: Player) -> &Progress {
    let (view, entity) = sandbox.view(player);
    &view.character(entity).progress
}
