//! How a quest's step is described to the client.

use zoneline_content::{Command, Content, Goal, Payment};
use zoneline_model::prelude::*;
use zoneline_model::{QuestRecord, Refusal, TemplateId, Vec2};
use zoneline_proto::{Point, QuestState, SQuest};

use super::run::Run;

pub(super) fn describe(
    run: &Run,
    record: &QuestRecord,
    state: QuestState,
    content: &Content,
) -> SQuest {
    let quest = &run.quest;
    let mut status = SQuest {
        quest: quest.name.clone(),
        title: quest.title.clone(),
        state: state.into(),
        step: record.step.min(quest.steps.len()) as u32,
        steps: quest.steps.len() as u32,
        count: record.count,
        ..SQuest::default()
    };
    let Some(step) = quest.steps.get(record.step) else { return status };
    status.command.clone_from(&step.source.name);
    status.goal = match &step.command {
        Command::Goal(goal) => describe_goal(content, goal, &mut status),
        Command::Spawn { zone, .. } => {
            describe_goal(content, &Goal::Enter(zone.clone()), &mut status)
        }
        Command::Payment(Payment::HandIn(count, item)) => {
            describe_items(content, "Hand in", *count, *item, &mut status)
        }
        Command::Payment(_) => "Collect the reward".into(),
        _ => step.source.text.clone(),
    };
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

/// Fills in the goal's details, and returns it in words.
fn describe_goal(content: &Content, goal: &Goal, status: &mut SQuest) -> String {
    let mut about = |verb: &str, needed: u32, subject: &String| {
        (status.needed, status.subject) = (needed, subject.clone());
        if needed > 1 {
            format!("{verb} {subject} ({needed})")
        } else {
            format!("{verb} {subject}")
        }
    };
    match goal {
        Goal::TalkTo(npc) => about("Talk to", 1, npc),
        Goal::Kill(count, npc) => about("Kill", *count, npc),
        Goal::Craft(count, recipe) => about("Craft", *count, recipe),
        Goal::Cast(count, spell) => about("Cast", *count, spell),
        Goal::Gather(count, item) => describe_items(content, "Gather", *count, *item, status),
        Goal::Collect(count, item) => describe_items(content, "Collect", *count, *item, status),
        Goal::Use(count, item) => describe_items(content, "Use", *count, *item, status),
        Goal::Buy(count, item) => describe_items(content, "Buy", *count, *item, status),
        Goal::Equip(item) => describe_items(content, "Equip", 1, *item, status),
        Goal::KillSpawned => "Defeat your attackers".into(),
        Goal::Reel(reel) => with_needed(status, *reel, "Watch".into()),
        Goal::Level(level) => with_needed(status, *level, format!("Reach level {level}")),
        Goal::Wait { seconds } => with_needed(status, seconds.ceil() as u32, "Wait".into()),
        Goal::Enter(zone) => with_place(status, zone, None, format!("Go to {zone}")),
        Goal::Reach { point, zone } => with_place(
            status,
            zone,
            Some(*point),
            format!("Go to {}, {} in {zone}", point.x, point.y),
        ),
        Goal::Visit { place, zone } => {
            let point =
                content.zone_named(zone).and_then(|id| content.zone(id).places.get(place).copied());
            with_place(status, zone, point, format!("Go to {place} in {zone}"))
        }
    }
}

fn describe_items(
    content: &Content,
    verb: &str,
    count: u32,
    item: TemplateId,
    status: &mut SQuest,
) -> String {
    (status.needed, status.template_id) = (count, item.0);
    format!("{verb} {count} {}", content.catalog.get(item).map_or("", |template| &template.name))
}

fn with_needed(status: &mut SQuest, needed: u32, words: String) -> String {
    status.needed = needed;
    words
}

fn with_place(status: &mut SQuest, zone: &str, point: Option<Vec2>, words: String) -> String {
    (status.zone, status.place) =
        (zone.to_owned(), point.map(|point| Point { x: point.x, y: point.y }));
    words
}
