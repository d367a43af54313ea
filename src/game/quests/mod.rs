//! Playing quests: taking them, moving through their steps, and giving them up.

mod edits;
mod goals;
mod payments;
mod squads;

use std::sync::Arc;

use zoneline_content::{Command, Quest};
use zoneline_model::{EntityId, ErrorCode, QuestRecord, Refusal, require};
use zoneline_proto::{
    CQuestAbandonReq, CQuestStartReq, CTalkReq, QuestOffer, QuestState, SDone, SQuest, SQuestText,
    STalk,
};

use super::{Event, Game, QuestStep, Zone};

const MAX_ACTIVE: usize = 32;

/// What a zone keeps about a quest in progress, besides its saved [`QuestRecord`].
pub(super) struct Run {
    /// The version of its file that the record counts in.
    quest: Arc<Quest>,
    /// When the step began, or its last whole second of waiting ended.
    since_ms: i64,
    is_paying: bool,
    blocked: Option<Blockage>,
    shown: Option<SQuest>,
    /// Its own NPCs whose `Event::Killed` is still to come. Their squads count them, so that must not.
    own_kills: Vec<String>,
}

impl Run {
    fn new(quest: Arc<Quest>, since_ms: i64) -> Self {
        Self {
            quest,
            since_ms,
            is_paying: false,
            blocked: None,
            shown: None,
            own_kills: Vec::new(),
        }
    }
}

/// Why a payment waits.
struct Blockage {
    why: Refusal,
    /// The inventory that it was tried on. `None` to try again in a moment.
    revision: Option<u64>,
}

impl Game {
    pub(super) fn talk(&mut self, player: EntityId, request: CTalkReq) -> Result<STalk, Refusal> {
        let id = EntityId(request.entity_id);
        self.require_able(player)?;
        self.sighted(player, id)?;
        let greeting = self.npcs.get(id).ok_or(Refusal::NO_SUCH_ENTITY)?.template.greeting.clone();
        self.require_reach(player, id)?;
        let npc = self.world.bodies[id].name.clone();
        let offered = self.content.quests.values().filter(|quest| {
            quest.giver.as_ref() == Some(&npc) && self.may_start(player, quest).is_ok()
        });
        let offers = offered
            .map(|quest| QuestOffer { quest: quest.name.clone(), title: quest.title.clone() })
            .collect();
        self.announce(Event::Talked { player, npc });
        Ok(STalk { greeting, offers })
    }

    pub(super) fn take_quest(
        &mut self,
        player: EntityId,
        request: &CQuestStartReq,
    ) -> Result<SDone, Refusal> {
        self.require_able(player)?;
        let quest = self.content.quests.get(&request.quest).cloned();
        let quest = quest.ok_or(Refusal::fixed(ErrorCode::QuestUnavailable, "no such quest"))?;
        self.may_start(player, &quest)?;
        match &quest.giver {
            Some(giver) => {
                let near = self.nearby(player, self.content.characters.reach + 1.0);
                let is_giver = |id| {
                    self.npcs.get(id).is_some()
                        && self.world.bodies[id].name == *giver
                        && self.require_reach(player, id).is_ok()
                };
                require(
                    near.into_iter().any(is_giver),
                    ErrorCode::OutOfRange,
                    "the quest's giver is not within reach",
                )?;
            }
            None => {
                let is_a_sequel =
                    self.content.quests.values().any(|other| other.starts(&quest.name));
                let was_held = self.progress(player).abandoned.contains(&quest.name);
                require(
                    !is_a_sequel || was_held,
                    ErrorCode::QuestUnavailable,
                    "another quest leads to this one",
                )?;
            }
        }
        self.start_quest(player, &quest);
        Ok(SDone {})
    }

    pub(super) fn abandon_quest(
        &mut self,
        player: EntityId,
        request: &CQuestAbandonReq,
    ) -> Result<SDone, Refusal> {
        let run = self.players[player].quests.get(&request.quest);
        let run =
            run.ok_or(Refusal::fixed(ErrorCode::QuestUnavailable, "the quest is not in progress"))?;
        if run.is_paying {
            return Err(Refusal::BUSY);
        }
        self.end_quest(player, &run.quest.clone(), QuestState::Abandoned);
        self.players[player].character.progress.abandoned.insert(request.quest.clone());
        Ok(SDone {})
    }

    /// Picks up the player's quests as their files now stand: on arriving, and after an edit.
    /// The record of one whose file is gone is kept as it is.
    pub(super) fn resume_quests(&mut self, player: EntityId) {
        for name in self.progress(player).quests.keys().cloned().collect::<Vec<_>>() {
            let latest = self.content.quests.get(&name).cloned();
            let outline = latest.as_deref().map(edits::outline);
            let holder = &mut self.players[player];
            let is_unedited =
                outline.as_ref() == Some(&holder.character.progress.quests[&name].outline);
            match (holder.quests.get_mut(&name), &latest) {
                // The payment's own end comes here again.
                (Some(run), _) if run.is_paying => continue,
                (Some(run), Some(latest)) if is_unedited => {
                    run.quest = latest.clone();
                    continue;
                }
                (Some(run), _) => {
                    let old = run.quest.clone();
                    self.dismiss_squads(player, &name);
                    if latest.is_none() {
                        self.send(
                            player,
                            0,
                            &self.quest_status(player, &old, QuestState::Abandoned),
                        );
                    }
                    self.players[player].quests.remove(&name);
                }
                (None, _) => {}
            }
            let Some((quest, outline)) = latest.zip(outline) else { continue };
            edits::realign(self.record(player, &quest), outline);
            let run = Run::new(quest.clone(), self.clock_ms());
            self.players[player].quests.insert(name, run);
            self.muster_squads(player, &quest);
        }
        self.start_automatic_quests(player);
    }

    pub(super) fn show_quests_again(&mut self, player: EntityId) {
        self.players[player].quests.values_mut().for_each(|run| run.shown = None);
        self.advance_quests(player, None);
    }

    /// Looks at each quest's step, in the light of what the player has just done, if anything.
    pub(super) fn advance_quests(&mut self, player: EntityId, event: Option<&Event>) {
        let held = self.players[player].quests.values().map(|run| run.quest.clone());
        for quest in held.collect::<Vec<_>>() {
            self.advance_quest(player, &quest, event);
        }
    }

    fn may_start(&self, player: EntityId, quest: &Quest) -> Result<(), Refusal> {
        let (progress, code) = (self.progress(player), ErrorCode::QuestUnavailable);
        require(!progress.quests.contains_key(&quest.name), code, "the quest is in progress")?;
        require(!progress.finished.contains(&quest.name), code, "the quest is finished")?;
        require(
            quest.after.iter().all(|earlier| progress.finished.contains(earlier)),
            code,
            "another quest comes first",
        )?;
        require(
            self.players[player].quests.len() < MAX_ACTIVE,
            code,
            "too many quests are in progress",
        )
    }

    fn start_automatic_quests(&mut self, player: EntityId) {
        for quest in self.content.clone().quests.values().filter(|quest| quest.automatic) {
            if !self.progress(player).abandoned.contains(&quest.name)
                && self.may_start(player, quest).is_ok()
            {
                self.start_quest(player, quest);
            }
        }
    }

    fn start_quest(&mut self, id: EntityId, quest: &Arc<Quest>) {
        let (since_ms, player) = (self.clock_ms(), &mut self.players[id]);
        let record = QuestRecord { outline: edits::outline(quest), ..QuestRecord::default() };
        player.character.progress.quests.insert(quest.name.clone(), record);
        player.quests.insert(quest.name.clone(), Run::new(quest.clone(), since_ms));
        self.advance_quest(id, quest, None);
    }

    fn advance_quest(&mut self, player: EntityId, quest: &Arc<Quest>, mut event: Option<&Event>) {
        let own_kills = &mut self.run(player, quest).own_kills;
        if let Some(Event::Killed { npc, .. }) = event
            && let Some(index) = own_kills.iter().position(|own| own == npc)
        {
            own_kills.swap_remove(index);
            event = None;
        }
        loop {
            let index = self.record(player, quest).step;
            if index >= quest.steps.len() {
                return self.finish_quest(player, quest);
            }
            // One deed counts for one step.
            if !self.try_step(player, quest, index, event.take()) {
                break;
            }
            self.go_to_step(player, quest, index + 1);
        }
        let status = self.quest_status(player, quest, QuestState::Active);
        if self.run(player, quest).shown.as_ref() != Some(&status) {
            self.send(player, 0, &status);
            self.run(player, quest).shown = Some(status);
        }
    }

    /// Returns whether the step is done.
    fn try_step(
        &mut self,
        player: EntityId,
        quest: &Arc<Quest>,
        index: usize,
        event: Option<&Event>,
    ) -> bool {
        let step = &quest.steps[index];
        match &step.command {
            Command::Goal(goal) => return self.pursue_goal(player, quest, goal, event),
            Command::Payment(_) => {
                self.pay(player, quest, index);
                return false;
            }
            Command::Spawn { zone, .. } if *zone != self.world.zone.name => return false,
            Command::Spawn { count, .. } => self.raise_squad(player, quest, index, *count),
            Command::Despawn => self.disband_squads(player, quest),
            Command::Say { speaker, text } => {
                self.send(
                    player,
                    0,
                    &SQuestText {
                        quest: quest.name.clone(),
                        speaker: speaker.clone(),
                        text: text.clone(),
                    },
                );
            }
            Command::StartQuest(name) => {
                let Some(sequel) = self.content.quests.get(name).cloned() else { return true };
                if self.may_start(player, &sequel).is_ok() {
                    self.start_quest(player, &sequel);
                } else {
                    // Like one that was given up, it can be taken by hand once the player is able.
                    self.players[player].character.progress.abandoned.insert(name.clone());
                }
            }
            Command::Custom => {
                let is_done = self.setup.quest_commands[&step.source.name].1.clone();
                let mut look = QuestStep {
                    player,
                    event,
                    count: self.record(player, quest).count,
                    arguments: &step.source.arguments,
                };
                let is_done = is_done(&mut Zone(self), &mut look);
                self.record(player, quest).count = look.count;
                return is_done;
            }
        }
        true
    }

    fn go_to_step(&mut self, player: EntityId, quest: &Quest, step: usize) {
        let record = self.record(player, quest);
        (record.step, record.count) = (step, 0);
        let (since_ms, run) = (self.clock_ms(), self.run(player, quest));
        (run.since_ms, run.blocked) = (since_ms, None);
    }

    fn finish_quest(&mut self, player: EntityId, quest: &Quest) {
        self.end_quest(player, quest, QuestState::Finished);
        self.players[player].character.progress.finished.insert(quest.name.clone());
        self.mark_sheet(player);
        self.announce(Event::QuestFinished { player, quest: quest.name.clone() });
        self.start_automatic_quests(player);
    }

    fn end_quest(&mut self, player: EntityId, quest: &Quest, state: QuestState) {
        self.disband_squads(player, quest);
        self.send(player, 0, &self.quest_status(player, quest, state));
        self.players[player].character.progress.quests.remove(&quest.name);
        self.players[player].quests.remove(&quest.name);
    }

    /// The quest must be in progress, as for `run`.
    fn record(&mut self, player: EntityId, quest: &Quest) -> &mut QuestRecord {
        self.players[player]
            .character
            .progress
            .quests
            .get_mut(&quest.name)
            .expect("the quest is in progress")
    }

    fn run(&mut self, player: EntityId, quest: &Quest) -> &mut Run {
        self.players[player].quests.get_mut(&quest.name).expect("the quest is in progress")
    }
}
