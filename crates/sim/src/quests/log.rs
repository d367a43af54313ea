//! One player's quests in progress.
//!
//! A quest's own NPCs are its squads. The record, not the zone, says how many of them live, so they
//! come back after a logout, a restart or a trip to another zone.

use alloc::collections::BTreeMap;
use alloc::sync::Arc;

use zoneline_content::{Command, Goal, Quest, Repeat};
use zoneline_model::prelude::*;
use zoneline_model::{
    Companion, ErrorCode, Progress, QuestRecord, Refusal, Squad, Verdict, require,
};
use zoneline_proto::{QuestState, SQuest, SQuestText};

use super::run::{PaymentState, Run, may_start};
use super::situation::Situation;
use super::{attempts, deeds, edits, goals, payments, status};
use crate::bus::{Bus, Signal};
use crate::event::Event;
use crate::exchange::Exchange;
use crate::transactions::FollowUp;

const NOT_IN_PROGRESS: Refusal =
    Refusal::fixed(ErrorCode::QuestUnavailable, "the quest is not in progress");

/// A method that takes a quest's name needs that quest to be in progress, unless it can refuse.
pub(crate) struct QuestLog<'a> {
    runs: &'a mut BTreeMap<String, Run>,
    progress: &'a mut Progress,
    situation: Situation<'a>,
    bus: &'a mut Bus,
}

/// What a look at a quest's step has found.
pub(crate) enum Next {
    Done,
    Wait,
    /// It is finished, or has failed.
    Over,
    /// Start this other quest, and the step is done.
    Start(Arc<Quest>),
    /// Run this, tell [`QuestLog::begin_payment`], and wait.
    Pay(Box<Exchange>, FollowUp),
    /// Ask the studio's command, and tell [`QuestLog::set_count`].
    AskRules {
        step: usize,
        count: u32,
    },
}

impl<'a> QuestLog<'a> {
    pub(super) fn new(
        runs: &'a mut BTreeMap<String, Run>,
        progress: &'a mut Progress,
        situation: Situation<'a>,
        bus: &'a mut Bus,
    ) -> Self {
        Self { runs, progress, situation, bus }
    }

    pub(crate) fn starts_by_itself(&self, quest: &Quest) -> bool {
        // One that can always be repeated would never leave the log.
        let is_done_with = quest.repeat == Repeat::Always && self.progress.runs(&quest.name) > 0;
        !is_done_with
            && !self.progress.abandoned.contains(&quest.name)
            && self.may_start(quest).is_ok()
    }

    pub(crate) fn start(&mut self, quest: &Arc<Quest>) {
        attempts::begin(quest, self.progress);
        self.runs
            .insert(quest.name.clone(), Run::new(quest.clone(), self.situation.clock.game_ms()));
        let Situation { player, scene, .. } = self.situation;
        self.bus.announce(scene, Event::QuestStarted { player, quest: quest.name.clone() });
    }

    pub(crate) fn start_named(&mut self, name: &str) -> Result<(), Refusal> {
        let quest = self.situation.content.quests.get(name);
        let quest = quest.ok_or(Refusal::fixed(ErrorCode::QuestUnavailable, "no such quest"))?;
        self.may_start(quest).map(|()| self.start(quest))
    }

    /// A payment is never skipped: it would be lost, or made without its price.
    pub(crate) fn skip_step(&mut self, name: &str) -> Result<(), Refusal> {
        let run = self.runs.get(name).ok_or(NOT_IN_PROGRESS)?;
        match run.quest.steps.get(self.progress.quests[name].step).map(|step| &step.command) {
            Some(Command::Payment(_)) => {
                Err(Refusal::fixed(ErrorCode::Busy, "the quest's step is a payment"))
            }
            Some(Command::Choose { .. }) => {
                Err(Refusal::fixed(ErrorCode::Busy, "the quest's step is a choice"))
            }
            Some(_) => {
                self.go_to_next_step(name);
                Ok(())
            }
            None => Ok(()),
        }
    }

    /// Takes any names.
    pub(crate) fn require_option(&self, name: &str, option: &str) -> Result<(), Refusal> {
        let run = self.runs.get(name).ok_or(NOT_IN_PROGRESS)?;
        let is_open =
            run.quest.options_at(self.progress.quests[name].step).any(|(_, own, _)| own == option);
        require(is_open, ErrorCode::NoSuchChoice, "the quest's step has no such option")
    }

    /// The event moves the quest on.
    pub(crate) fn choose(&mut self, quest: String, option: String) {
        self.entry(&quest).1.choices.insert(option.clone());
        let Situation { player, scene, .. } = self.situation;
        self.bus.announce(scene, Event::Chosen { player, quest, option });
    }

    pub(crate) fn abandon(&mut self, name: &str) -> Result<(), Refusal> {
        let run = self.runs.get(name).ok_or(NOT_IN_PROGRESS)?;
        if run.is_paying() {
            return Err(Refusal::BUSY);
        }
        let (quest, record) = self.end(name, QuestState::Abandoned, String::new());
        attempts::drop_out(&quest, record, self.progress);
        let Situation { player, scene, .. } = self.situation;
        self.bus.announce(scene, Event::QuestAbandoned { player, quest: name.to_owned() });
        Ok(())
    }

    /// Picks up the quests as their files now stand: on arriving, and after an edit. The record
    /// of one whose file is gone is kept as it is.
    pub(crate) fn resume(&mut self) {
        for (name, dropped) in &mut self.progress.dropped {
            let quest = self.situation.content.quests.get(name);
            quest.into_iter().for_each(|quest| edits::realign(dropped, edits::outline(quest)));
        }
        for name in self.progress.quests.keys().cloned().collect::<Vec<_>>() {
            let latest = self
                .situation
                .content
                .quests
                .get(&name)
                .map(|quest| (quest, edits::outline(quest)));
            match (self.runs.get_mut(&name), &latest) {
                // This runs again when the payment's receipt has come.
                (Some(run), _) if run.is_paying() => continue,
                (Some(run), Some((quest, outline)))
                    if *outline == self.progress.quests[&name].outline =>
                {
                    run.quest = Arc::clone(quest);
                    continue;
                }
                (Some(_), _) => {
                    self.dismiss_squads(&name);
                    if latest.is_none() {
                        self.bus.push(
                            self.situation.player,
                            &self.status(&name, QuestState::Abandoned),
                        );
                    }
                    self.runs.remove(&name);
                }
                (None, _) => {}
            }
            let Some((quest, outline)) = latest else { continue };
            self.runs.insert(name.clone(), Run::new(quest.clone(), self.situation.clock.game_ms()));
            let (_, record) = self.entry(&name);
            edits::realign(record, outline);
            edits::follow_terms(record, quest);
            let spawns = |step: usize| {
                matches!(
                    quest.steps.get(step).map(|step| &step.command),
                    Some(Command::Spawn { .. })
                )
            };
            record.spawned.retain(|&step, _| spawns(step));
            for (step, squad) in record.spawned.clone() {
                self.muster(quest, step, squad.alive);
            }
        }
    }

    /// `event`, unless it is a kill that one of the quest's squads has counted.
    pub(crate) fn unless_own_kill<'e>(
        &mut self,
        name: &str,
        event: Option<&'e Event>,
    ) -> Option<&'e Event> {
        let Some(Event::Killed { npc, .. }) = event else { return event };
        let own_kills = &mut self.entry(name).0.own_kills;
        let Some(index) = own_kills.iter().position(|own| own == npc) else { return event };
        own_kills.swap_remove(index);
        None
    }

    /// Looks at the present step, in the light of what the player has just done, if anything.
    pub(crate) fn look(&mut self, quest: &Quest, event: Option<&Event>) -> Next {
        let (situation, name) = (self.situation, &quest.name);
        let level = situation.content.combat.levels.level(self.progress.experience);
        let index = self.progress.quests[name].step;
        let Some(step) = quest.steps.get(index) else {
            self.finish(name);
            return Next::Over;
        };
        if let Some(why) =
            attempts::failure(&self.runs[name], &self.progress.quests[name], situation)
        {
            self.fail(name, why);
            return Next::Over;
        }
        if matches!(&step.command, Command::Goal(goal) if deeds::excuse(goal, quest, self.progress, situation))
        {
            let record = self.entry(name).1;
            record.settled = record.settled.max(index + 1);
            return Next::Done;
        }
        let runs = self.progress.runs(name);
        let (run, record) = self.entry(name);
        match &step.command {
            Command::Choose { .. } if quest.step_after(index, &record.choices).is_none() => {
                return Next::Wait;
            }
            Command::Choose { .. } | Command::Option { .. } | Command::EndChoice => {}
            Command::TimeLimit(seconds) => {
                record.deadline_ms = seconds.map(|it| situation.clock.unix_ms_after(it))
            }
            Command::Escort(npc) => {
                record.escort = npc.clone().map(|npc| Companion {
                    npc,
                    health: u32::MAX,
                    ..Companion::default()
                })
            }
            Command::Goal(goal) if goals::pursue(goal, event, run, record, level, situation) => {}
            Command::Payment(_) if run.may_pay(situation.clock.game_ms(), situation.inventory) => {
                let next_step = index + quest.payments_from(index).count();
                let follow_up = FollowUp::QuestPayment { quest: name.clone(), next_step };
                return Next::Pay(
                    Box::new(payments::exchange_for(quest, index, next_step, runs)),
                    follow_up,
                );
            }
            Command::Spawn { zone, count, .. } if *zone == situation.scene.zone().name => {
                record.spawned.insert(index, Squad { alive: *count, uncounted: 0 });
                self.muster(quest, index, *count);
            }
            Command::Goal(_) | Command::Payment(_) | Command::Spawn { .. } => return Next::Wait,
            Command::Despawn => {
                record.spawned.clear();
                self.dismiss_squads(name);
            }
            Command::Say { speaker, text } => {
                let line = SQuestText {
                    quest: name.clone(),
                    speaker: speaker.clone(),
                    text: situation.language.text(text).to_owned(),
                };
                self.bus.push(situation.player, &line);
            }
            Command::StartQuest(_) if index < record.redoing => {}
            Command::StartQuest(other) => {
                record.settled = record.settled.max(index + 1);
                match situation.content.quests.get(other) {
                    Some(next) if self.may_start(next).is_ok() => {
                        return Next::Start(next.clone());
                    }
                    // Like one that was given up, it can be taken by hand once the player is able.
                    Some(_) => drop(self.progress.abandoned.insert(other.clone())),
                    None => {}
                }
            }
            Command::Custom => return Next::AskRules { step: index, count: record.count },
        }
        Next::Done
    }

    pub(crate) fn set_count(&mut self, name: &str, count: u32) {
        self.entry(name).1.count = count;
    }

    pub(crate) fn go_to_next_step(&mut self, name: &str) {
        let has_keepsakes = self.situation.content.quest_index.keepsakes_of.contains_key(name);
        let (run, record) = self.entry(name);
        let next = run.quest.step_after(record.step, &record.choices);
        // Past such a step a keepsake may be sold, so a new attempt must not need it again.
        let frees_one = matches!(
            run.quest.steps.get(record.step).map(|step| &step.command),
            Some(Command::Choose { .. } | Command::Goal(Goal::Equip(_) | Goal::Collect(..)))
        );
        record.settled =
            record.settled.max(next.filter(|_| has_keepsakes && frees_one).unwrap_or(0));
        next.into_iter().for_each(|step| self.go_to_step(name, step));
    }

    pub(crate) fn begin_payment(&mut self, name: &str) {
        let (run, _) = self.entry(name);
        run.payment = PaymentState::Committing(run.blockage().cloned());
    }

    pub(crate) fn end_payment(&mut self, name: &str, next_step: usize, verdict: &Verdict) {
        // A duplicate was paid before the quest was abandoned and taken again.
        let Err(why) = verdict else {
            let record = self.entry(name).1;
            record.settled = record.settled.max(next_step);
            return self.go_to_step(name, next_step);
        };
        let Situation { inventory, clock, .. } = self.situation;
        let is_lasting = matches!(why.code(), ErrorCode::NoRoom | ErrorCode::MissingIngredient);
        let (run, _) = self.entry(name);
        run.since_ms = clock.game_ms();
        run.payment = PaymentState::Blocked {
            why: why.clone(),
            revision: is_lasting.then_some(inventory.revision),
        };
    }

    /// Takes any name. `announced` is the NPC's if the player will also get an `Event::Killed` for it.
    pub(crate) fn squad_loses_one(&mut self, name: &str, step: usize, announced: Option<String>) {
        let squad =
            self.progress.quests.get_mut(name).and_then(|record| record.spawned.get_mut(&step));
        if let Some((squad, run)) = squad.zip(self.runs.get_mut(name)) {
            (squad.alive, squad.uncounted) = (squad.alive.saturating_sub(1), squad.uncounted + 1);
            run.own_kills.extend(announced);
        }
    }

    /// Sends the quest's status, unless the client has it.
    pub(crate) fn show(&mut self, name: &str) {
        let status = self.status(name, QuestState::Active);
        if self.runs[name].shown.as_ref() != Some(&status) {
            self.bus.push(self.situation.player, &status);
            self.entry(name).0.shown = Some(status);
        }
    }

    pub(crate) fn forget_what_was_shown(&mut self) {
        self.runs.values_mut().for_each(|run| run.shown = None);
    }

    fn go_to_step(&mut self, name: &str, step: usize) {
        let (since_ms, (run, record)) = (self.situation.clock.game_ms(), self.entry(name));
        (record.step, record.count) = (step, 0);
        (run.since_ms, run.payment) = (since_ms, PaymentState::NotTried);
    }

    fn may_start(&self, quest: &Quest) -> Result<(), Refusal> {
        may_start(quest, self.progress, self.situation.content, self.situation.clock)
    }

    fn finish(&mut self, name: &str) {
        let Situation { player, scene, clock, .. } = self.situation;
        let (quest, record) = self.end(name, QuestState::Finished, String::new());
        attempts::finish(&quest, record, self.progress, clock.unix_ms());
        self.bus.signal(Signal::SheetChanged(player));
        self.bus.announce(scene, Event::QuestFinished { player, quest: name.to_owned() });
    }

    fn fail(&mut self, name: &str, why: String) {
        let Situation { player, scene, .. } = self.situation;
        let (quest, record) = self.end(name, QuestState::Abandoned, why);
        attempts::drop_out(&quest, record, self.progress);
        self.bus.announce(scene, Event::QuestFailed { player, quest: name.to_owned() });
    }

    fn end(&mut self, name: &str, state: QuestState, failure: String) -> (Arc<Quest>, QuestRecord) {
        self.entry(name).1.spawned.clear();
        self.dismiss_squads(name);
        self.bus.push(self.situation.player, &SQuest { failure, ..self.status(name, state) });
        let ended =
            self.runs.remove(name).map(|run| run.quest).zip(self.progress.quests.remove(name));
        ended.expect("the quest is in progress")
    }

    /// Asks for the squad of this step, if it belongs in this zone.
    fn muster(&mut self, quest: &Quest, step: usize, count: u32) {
        if let Command::Spawn { npc, offset, zone, .. } = &quest.steps[step].command
            && *zone == self.situation.scene.zone().name
        {
            let (owner, quest, npc) = (self.situation.player, quest.name.clone(), npc.clone());
            self.bus.signal(Signal::SquadWanted {
                owner,
                quest,
                step,
                npc,
                offset: *offset,
                count,
            });
        }
    }

    fn dismiss_squads(&mut self, name: &str) {
        self.bus.signal(Signal::SquadDismissed {
            owner: self.situation.player,
            quest: name.to_owned(),
        });
    }

    fn status(&self, name: &str, state: QuestState) -> SQuest {
        status::describe(&self.runs[name], &self.progress.quests[name], state, self.situation)
    }

    fn entry(&mut self, name: &str) -> (&mut Run, &mut QuestRecord) {
        self.runs
            .get_mut(name)
            .zip(self.progress.quests.get_mut(name))
            .expect("the quest is in progress")
    }
}
