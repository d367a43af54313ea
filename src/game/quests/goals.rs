//! The steps that wait for the player, and how a step is described to the client.

use zoneline_content::{Command, Goal, Payment, Quest};
use zoneline_model::{ContainerKind, EntityId, TemplateId, Vec2};
use zoneline_proto::{Point, QuestState, SQuest};

use crate::game::{Event, Game};

impl Game {
    /// Returns whether the goal is met.
    pub(super) fn pursue_goal(
        &mut self,
        player: EntityId,
        quest: &Quest,
        goal: &Goal,
        event: Option<&Event>,
    ) -> bool {
        let is_near = |point: Option<Vec2>, zone: &String| {
            let reach = self.content.characters.reach;
            *zone == self.world.zone.name
                && point.is_some_and(|point| point.distance(self.position(player)) <= reach)
        };
        let (needed, gained) = match (goal, event) {
            (Goal::Reach { point, zone }, _) => return is_near(Some(*point), zone),
            (Goal::Visit { place, zone }, _) => {
                return is_near(self.world.zone.places.get(place).copied(), zone);
            }
            (Goal::Enter(zone), _) => return *zone == self.world.zone.name,
            (Goal::Level(level), _) => return self.level(player) >= *level,
            (Goal::Equip(item), _) => {
                return self
                    .inventory(player)
                    .container(ContainerKind::Equipment)
                    .values()
                    .any(|worn| worn.template == *item);
            }
            (Goal::KillSpawned, _) => {
                return self.record(player, quest).spawned.values().all(|squad| squad.alive == 0);
            }
            (Goal::Wait { seconds }, _) => return self.wait(player, quest, *seconds),
            (Goal::Collect(needed, item), _) => {
                let count = self.inventory(player).units(*item).min((*needed).into()) as u32;
                self.record(player, quest).count = count;
                return count == *needed;
            }
            (Goal::Kill(needed, wanted), event) => {
                let is_wanted = matches!(event, Some(Event::Killed { npc, .. }) if npc == wanted);
                let missing =
                    needed.saturating_sub(self.record(player, quest).count + u32::from(is_wanted));
                (
                    *needed,
                    self.count_own_kills(player, quest, wanted, missing) + u32::from(is_wanted),
                )
            }
            (Goal::Reel(wanted), Some(Event::ReelPlayed { reel, .. })) => return reel == wanted,
            (Goal::TalkTo(wanted), Some(Event::Talked { npc, .. })) => return npc == wanted,
            (Goal::Gather(needed, item), Some(Event::Gathered { template, .. }))
            | (Goal::Use(needed, item), Some(Event::Used { template, .. })) => {
                (*needed, u32::from(*template == item.0))
            }
            (Goal::Buy(needed, item), Some(Event::Bought { template, quantity, .. }))
                if *template == item.0 =>
            {
                (*needed, *quantity)
            }
            (Goal::Craft(needed, wanted), Some(Event::Crafted { recipe: name, .. }))
            | (Goal::Cast(needed, wanted), Some(Event::Cast { spell: name, .. })) => {
                (*needed, u32::from(name == wanted))
            }
            _ => return false,
        };
        let count = &mut self.record(player, quest).count;
        *count = count.saturating_add(gained);
        *count >= needed
    }

    /// Whole seconds go into the record, so that a logout does not start the wait again.
    fn wait(&mut self, player: EntityId, quest: &Quest, seconds: f64) -> bool {
        let (clock_ms, run) = (self.clock_ms(), self.run(player, quest));
        let elapsed_ms = clock_ms - run.since_ms;
        run.since_ms += elapsed_ms / 1000 * 1000;
        let count = &mut self.record(player, quest).count;
        *count = count.saturating_add((elapsed_ms / 1000) as u32);
        f64::from(*count) + (elapsed_ms % 1000) as f64 / 1000.0 >= seconds
    }

    pub(crate) fn quest_status(
        &self,
        player: EntityId,
        quest: &Quest,
        state: QuestState,
    ) -> SQuest {
        let record = &self.progress(player).quests[&quest.name];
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
            Command::Goal(goal) => self.describe_goal(goal, &mut status),
            Command::Spawn { zone, .. } => {
                self.describe_goal(&Goal::Enter(zone.clone()), &mut status)
            }
            Command::Payment(Payment::HandIn(count, item)) => {
                self.describe_items("Hand in", *count, *item, &mut status)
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
        if let Some(blockage) = &self.players[player].quests[&quest.name].blocked {
            (status.blocked, status.message) =
                (blockage.why.code().into(), blockage.why.to_string());
        }
        status
    }

    /// Fills in the goal's details, and returns it in words.
    fn describe_goal(&self, goal: &Goal, status: &mut SQuest) -> String {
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
            Goal::Gather(count, item) => self.describe_items("Gather", *count, *item, status),
            Goal::Collect(count, item) => self.describe_items("Collect", *count, *item, status),
            Goal::Use(count, item) => self.describe_items("Use", *count, *item, status),
            Goal::Buy(count, item) => self.describe_items("Buy", *count, *item, status),
            Goal::Equip(item) => self.describe_items("Equip", 1, *item, status),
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
                let point = self
                    .content
                    .zone_named(zone)
                    .and_then(|id| self.content.zone(id).places.get(place).copied());
                with_place(status, zone, point, format!("Go to {place} in {zone}"))
            }
        }
    }

    fn describe_items(
        &self,
        verb: &str,
        count: u32,
        item: TemplateId,
        status: &mut SQuest,
    ) -> String {
        (status.needed, status.template_id) = (count, item.0);
        format!(
            "{verb} {count} {}",
            self.content.catalog.get(item).map_or("", |template| &template.name)
        )
    }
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
