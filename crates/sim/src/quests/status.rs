//! How a quest's step is described to the client.

use zoneline_content::{Command, Goal, Payment, Phrase};
use zoneline_model::prelude::*;
use zoneline_model::{QuestRecord, Refusal, Spot, TemplateId};
use zoneline_proto::{Choice, Point, QuestState, SQuest};

use super::leads;
use super::run::Run;
use super::situation::Situation;

pub(super) fn describe(
    run: &Run,
    record: &QuestRecord,
    state: QuestState,
    situation: Situation<'_>,
) -> SQuest {
    let (quest, language) = (&run.quest, situation.language);
    let mut status = SQuest {
        quest: quest.name.clone(),
        title: language.text(&quest.title).to_owned(),
        state: state.into(),
        step: record.step.min(quest.steps.len()) as u32,
        steps: quest.steps.len() as u32,
        count: record.count,
        deadline_tick: record
            .deadline_ms
            .map_or(0, |deadline_ms| deadline_tick(run, deadline_ms, situation)),
        ..SQuest::default()
    };
    let Some(step) = quest.steps.get(record.step) else { return status };
    status.command.clone_from(&step.source.name);
    status.lead = leads::for_step(quest, record, situation);
    let options = quest.options_at(record.step);
    status.options = options
        .map(|(_, id, text)| Choice { id: id.into(), text: language.text(text).into() })
        .collect();
    let mut details = Details { status: &mut status, situation };
    status.goal = match &step.command {
        Command::Goal(goal) => details.of_goal(goal),
        Command::Spawn { zone, .. } => details.of_place(Phrase::GO_TO, zone, zone, None),
        &Command::Payment(Payment::HandIn(count, item)) => {
            details.of_items(Phrase::HAND_IN, count, item)
        }
        Command::Payment(_) => details.of_count(Phrase::REWARD, 0),
        Command::Choose { text, .. } => language.text(text).to_owned(),
        _ => language.text(&step.source.text).to_owned(),
    };
    if let Some(escort) = record.escort.as_ref().filter(|escort| escort.waits_at.is_some()) {
        status.goal = language.phrase(Phrase::GO_BACK_FOR, &escort.npc, 0, "");
    }
    if step.command == Command::Goal(Goal::KillSpawned) {
        let alive = record.spawned.iter().filter(|(_, squad)| squad.alive > 0);
        status.needed = alive.clone().map(|(_, squad)| squad.alive).sum();
        if let Some(Command::Spawn { npc, zone, .. }) =
            alive.filter_map(|(&index, _)| Some(&quest.steps.get(index)?.command)).next()
        {
            (status.subject, status.zone) = (npc.clone(), zone.clone());
        }
    }
    (status.blocked, status.message) = run.blockage().map(Refusal::to_fields).unwrap_or_default();
    status
}

/// Ticks and the time of day drift apart a little, which is no news.
fn deadline_tick(
    run: &Run,
    deadline_ms: u64,
    Situation { scene, clock, .. }: Situation<'_>,
) -> u64 {
    let tick_hz = u64::from(scene.zone().tick_hz);
    let tick = 1 + scene.tick() + deadline_ms.saturating_sub(clock.unix_ms()) * tick_hz / 1000;
    let shown = run.shown.as_ref().map(|status| status.deadline_tick);
    shown.filter(|&shown| shown > 0 && shown.abs_diff(tick) <= tick_hz).unwrap_or(tick)
}

/// Each method fills in what a goal is about, and returns it in words.
struct Details<'a> {
    status: &'a mut SQuest,
    situation: Situation<'a>,
}

impl Details<'_> {
    fn of_goal(&mut self, goal: &Goal) -> String {
        match *goal {
            Goal::TalkTo(ref npc) => self.of_subject([Phrase::TALK_TO; 2], 1, npc),
            Goal::Kill(count, ref npc) => {
                self.of_subject([Phrase::KILL, Phrase::KILL_SOME], count, npc)
            }
            Goal::Craft(count, ref recipe) => {
                self.of_subject([Phrase::CRAFT, Phrase::CRAFT_SOME], count, recipe)
            }
            Goal::Cast(count, ref spell) => {
                self.of_subject([Phrase::CAST, Phrase::CAST_SOME], count, spell)
            }
            Goal::Gather(count, item) => self.of_items(Phrase::GATHER, count, item),
            Goal::Collect(count, item) => self.of_items(Phrase::COLLECT, count, item),
            Goal::Use(count, item) => self.of_items(Phrase::USE, count, item),
            Goal::Buy(count, item) => self.of_items(Phrase::BUY, count, item),
            Goal::Equip(item) => self.of_items(Phrase::EQUIP, 1, item),
            Goal::KillSpawned => self.of_count(Phrase::DEFEAT, 0),
            Goal::Reel(reel) => self.of_count(Phrase::WATCH, reel),
            Goal::Level(level) => self.of_count(Phrase::LEVEL, level),
            Goal::Wait { seconds } => self.of_count(Phrase::WAIT, seconds.ceil() as u32),
            Goal::Enter(ref zone) => self.of_place(Phrase::GO_TO, zone, zone, None),
            Goal::Reach { point, ref zone } => self.of_place(
                Phrase::GO_TO_PLACE,
                &format!("{}, {}", point.x, point.y),
                zone,
                Some(Spot::from(point).into()),
            ),
            Goal::Visit { ref place, ref zone } => {
                let content = self.situation.content;
                let point = content
                    .zone_named(zone)
                    .map(|id| content.zone(id))
                    .and_then(|zone| Some(zone.to_point(*zone.places.get(place)?)));
                self.of_place(Phrase::GO_TO_PLACE, place, zone, point)
            }
        }
    }

    fn of_subject(&mut self, [one, some]: [Phrase; 2], needed: u32, subject: &str) -> String {
        (self.status.needed, self.status.subject) = (needed, subject.to_owned());
        self.situation.language.phrase(if needed > 1 { some } else { one }, subject, needed, "")
    }

    fn of_items(&mut self, phrase: Phrase, count: u32, item: TemplateId) -> String {
        (self.status.needed, self.status.template_id) = (count, item.0);
        let name = self.situation.content.catalog.get(item).map_or("", |template| &template.name);
        self.situation.language.phrase(phrase, name, count, "")
    }

    fn of_count(&mut self, phrase: Phrase, needed: u32) -> String {
        self.status.needed = needed;
        self.situation.language.phrase(phrase, "", needed, "")
    }

    fn of_place(&mut self, phrase: Phrase, name: &str, zone: &str, point: Option<Point>) -> String {
        (self.status.zone, self.status.place) = (zone.to_owned(), point);
        self.situation.language.phrase(phrase, name, 0, zone)
    }
}
