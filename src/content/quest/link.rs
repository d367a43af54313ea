//! Checks quests against the world: unknown names, and places that no player can get to.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::syntax::Mistake;
use super::{Argument, Command, Goal, Quest, Source};
use crate::base::{Vec2, ZoneId};
use crate::content::problem::unknown;
use crate::content::{Bestiary, Combat, Economy, Problems, Spawned, ZoneTemplate};

/// Bounds what one step can add to a zone.
const MAX_SPAWNED: u32 = 100;

pub(in crate::content) struct Surroundings<'a> {
    pub(in crate::content) zones: &'a [Arc<ZoneTemplate>],
    pub(in crate::content) start_zone: ZoneId,
    pub(in crate::content) economy: &'a Economy,
    pub(in crate::content) combat: &'a Combat,
    pub(in crate::content) bestiary: &'a Bestiary,
    /// Also of the quests that failed to load.
    pub(in crate::content) quest_names: &'a [String],
}

struct Checker<'a> {
    world: &'a Surroundings<'a>,
    /// For each zone that portals lead to from the start zone: where players arrive in it.
    arrivals: BTreeMap<ZoneId, Vec<Vec2>>,
}

pub(in crate::content) fn check_all(
    quests: &BTreeMap<String, Arc<Quest>>,
    world: &Surroundings<'_>,
) -> Problems {
    let mut problems = Problems::default();
    if quests.is_empty() {
        return problems;
    }
    let checker = Checker { world, arrivals: arrivals(world) };
    for quest in quests.values() {
        let sources = quest.headings.iter().chain(quest.steps.iter().map(|step| &step.source));
        let names =
            sources.flat_map(|source| &source.arguments).map(|argument| checker.name(argument));
        let mut mistakes: Vec<_> = names.filter_map(Result::err).collect();
        if mistakes.is_empty() {
            let steps =
                quest.steps.iter().map(|step| checker.step(quest, &step.command, &step.source));
            let headings =
                quest.headings.iter().map(|heading| checker.heading(quest, heading, quests));
            mistakes.extend(headings.chain(steps).filter_map(Result::err));
        }
        mistakes.into_iter().for_each(|mistake| problems.add(quest.problem(mistake)));
    }
    problems
}

fn arrivals(world: &Surroundings<'_>) -> BTreeMap<ZoneId, Vec<Vec2>> {
    let mut arrivals = BTreeMap::<_, Vec<_>>::new();
    let mut unexplored =
        vec![(world.start_zone, world.zones[world.start_zone.0].spawn.bounds.centre())];
    while let Some((id, point)) = unexplored.pop() {
        let (zone, known) = (&world.zones[id.0], arrivals.entry(id).or_default());
        if !known.iter().any(|&other| zone.terrain.is_connected(other, point)) {
            known.push(point);
            let usable = zone
                .portals
                .iter()
                .filter(|portal| zone.terrain.is_connected(point, portal.shape.bounds.centre()));
            unexplored.extend(usable.map(|portal| (portal.target, portal.arrival.bounds.centre())));
        }
    }
    arrivals
}

fn at(argument: &Argument, message: String) -> Mistake {
    Mistake { line: argument.line, column: argument.column, message }
}

impl Checker<'_> {
    fn name(&self, argument: &Argument) -> Result<(), Mistake> {
        let world = self.world;
        let (kind, names): (_, Vec<&String>) = match argument.kind.as_str() {
            "ZONE" => ("zone", world.zones.iter().map(|zone| &zone.name).collect()),
            "NPC" => ("NPC", world.bestiary.npc.keys().collect()),
            "RECIPE" => ("recipe", world.economy.recipes.keys().collect()),
            "SPELL" => ("spell", world.combat.spell.keys().collect()),
            "SKILL" => ("skill", world.combat.skill.keys().collect()),
            "QUEST" => ("quest", world.quest_names.iter().collect()),
            _ => return Ok(()),
        };
        if names.contains(&&argument.text) {
            return Ok(());
        }
        Err(at(argument, unknown(kind, &argument.text, names.into_iter().map(String::as_str))))
    }

    fn heading(
        &self,
        quest: &Quest,
        heading: &Source,
        quests: &BTreeMap<String, Arc<Quest>>,
    ) -> Result<(), Mistake> {
        match (heading.name.as_str(), heading.arguments.first()) {
            ("given_by", Some(npc)) => self.npc_is_there(npc),
            ("after", Some(other)) => {
                let (mut unexplored, mut seen) = (vec![&other.text], BTreeSet::new());
                while let Some(name) = unexplored.pop() {
                    unexplored.extend(
                        quests
                            .get(name)
                            .filter(|_| seen.insert(name))
                            .into_iter()
                            .flat_map(|quest| &quest.after),
                    );
                }
                let circle = || {
                    at(
                        other,
                        format!(
                            "`{}` in turn waits for this quest, so neither can start",
                            other.text
                        ),
                    )
                };
                if seen.contains(&quest.name) { Err(circle()) } else { Ok(()) }
            }
            _ => Ok(()),
        }
    }

    fn step(&self, quest: &Quest, command: &Command, source: &Source) -> Result<(), Mistake> {
        let (Some(first), Some(last)) = (source.arguments.first(), source.arguments.last()) else {
            return Ok(());
        };
        let spawns = |name: &String| {
            quest
                .steps
                .iter()
                .any(|step| matches!(&step.command, Command::Spawn { npc, .. } if npc == name))
        };
        let is_summoned = |name: &String| {
            self.world
                .combat
                .spell
                .values()
                .flat_map(|spell| &spell.summon)
                .any(|summon| summon.npc.get_ref() == name)
        };
        match command {
            Command::Spawn { count, .. } if *count > MAX_SPAWNED => {
                Err(at(first, format!("a step spawns at most {MAX_SPAWNED}")))
            }
            Command::Spawn { .. } | Command::Goal(Goal::Enter(_)) => self.zone(last).map(drop),
            Command::Goal(Goal::Reach { point, .. }) => self.point(self.zone(last)?, *point, first),
            Command::Goal(Goal::Visit { place, .. }) => {
                let zone = self.zone(last)?;
                let missing =
                    || at(first, unknown("place", place, zone.places.keys().map(String::as_str)));
                self.point(zone, *zone.places.get(place).ok_or_else(missing)?, first)
            }
            Command::Goal(Goal::Kill(_, npc)) if !self.world.bestiary.npc[npc].hostile => {
                Err(at(last, format!("`{npc}` is not hostile, so nobody can kill it")))
            }
            Command::Goal(Goal::TalkTo(npc) | Goal::Kill(_, npc))
                if !spawns(npc) && !is_summoned(npc) =>
            {
                self.npc_is_there(last)
            }
            Command::Goal(Goal::Gather(_, item)) => {
                let gives_it = |spawned: &Spawned| matches!(spawned, Spawned::Node(_, node) if node.template.get_ref() == item);
                self.is_spawned(gives_it).then_some(()).ok_or_else(|| {
                    at(last, format!("no node that a player can reach gives `{}`", last.text))
                })
            }
            _ => Ok(()),
        }
    }

    fn zone(&self, name: &Argument) -> Result<&ZoneTemplate, Mistake> {
        let zone = self
            .world
            .zones
            .iter()
            .find(|zone| zone.name == name.text && self.arrivals.contains_key(&zone.id));
        zone.map(|zone| &**zone).ok_or_else(|| {
            at(
                name,
                format!(
                    "`{}` is unreachable: no portals lead there from the start zone",
                    name.text
                ),
            )
        })
    }

    fn point(&self, zone: &ZoneTemplate, point: Vec2, argument: &Argument) -> Result<(), Mistake> {
        let cause = match () {
            () if self.can_reach(zone, point) => return Ok(()),
            () if !zone.terrain.bounds.contains(point) => "it is outside the zone",
            () if !zone.terrain.is_open(point) => "it is in a wall",
            () => "walls cut it off",
        };
        Err(at(
            argument,
            format!("{}, {} in `{}` is unreachable: {cause}", point.x, point.y, zone.name),
        ))
    }

    fn can_reach(&self, zone: &ZoneTemplate, point: Vec2) -> bool {
        self.arrivals
            .get(&zone.id)
            .into_iter()
            .flatten()
            .any(|&arrival| zone.terrain.is_connected(arrival, point))
    }

    fn is_spawned(&self, is_wanted: impl Fn(&Spawned) -> bool) -> bool {
        self.world.zones.iter().any(|zone| {
            zone.spawners.iter().any(|spawner| {
                is_wanted(&spawner.what) && self.can_reach(zone, spawner.area.bounds.centre())
            })
        })
    }

    fn npc_is_there(&self, npc: &Argument) -> Result<(), Mistake> {
        let is_there =
            self.is_spawned(|spawned| matches!(spawned, Spawned::Npc(name) if *name == npc.text));
        is_there.then_some(()).ok_or_else(|| {
            at(
                npc,
                format!(
                    "`{}` is unreachable: it spawns nowhere that a player can get to",
                    npc.text
                ),
            )
        })
    }
}
