//! Checks quests against the world: steps that no player can finish.

use alloc::collections::BTreeMap;
use alloc::sync::Arc;

use zoneline_model::prelude::*;
use zoneline_model::{Catalog, Spot, Vec3, ZoneId};

use super::mistake::Mistake;
use super::{Argument, Command, Goal, Names, Quest, QuestStepSource};
use crate::combat::Combat;
use crate::npcs::Bestiary;
use crate::problem::Problems;
use crate::zone::{Spawned, ZoneTemplate};

/// Bounds what one step can add to a zone.
const MAX_SPAWNED: u32 = 100;

pub(crate) struct Surroundings<'a> {
    pub(crate) zones: &'a [Arc<ZoneTemplate>],
    pub(crate) start_zone: ZoneId,
    pub(crate) catalog: Option<&'a Catalog>,
    pub(crate) combat: &'a Combat,
    pub(crate) bestiary: &'a Bestiary,
    pub(crate) names: &'a Names<'a>,
}

struct Checker<'a> {
    world: &'a Surroundings<'a>,
    /// For each zone that portals lead to from the start zone: where players arrive in it.
    arrivals: BTreeMap<ZoneId, Vec<Vec3>>,
}

pub(crate) fn check_steps(
    quests: &BTreeMap<String, Arc<Quest>>,
    world: &Surroundings<'_>,
    problems: &mut Problems,
) {
    if quests.is_empty() {
        return;
    }
    let checker = Checker { world, arrivals: arrivals(world) };
    for quest in quests.values() {
        let is_named_well = |source: &QuestStepSource| world.names.has_all(source);
        let givers = quest.headings.iter().filter(|it| it.name == "given_by" && is_named_well(it));
        let givers = givers.flat_map(|it| &it.arguments).map(|npc| checker.npc_is_there(npc));
        let steps = quest.steps.iter().filter(|step| is_named_well(&step.source));
        let steps = steps.map(|step| checker.step(quest, &step.command, &step.source));
        givers.chain(steps).filter_map(Result::err).for_each(|it| problems.add(quest.problem(it)));
    }
}

fn arrivals(world: &Surroundings<'_>) -> BTreeMap<ZoneId, Vec<Vec3>> {
    let mut arrivals = BTreeMap::<_, Vec<_>>::new();
    let mut unexplored = vec![(world.start_zone, world.zones[world.start_zone.0].spawn.centre)];
    while let Some((id, point)) = unexplored.pop() {
        let (zone, known) = (&world.zones[id.0], arrivals.entry(id).or_default());
        if !known.iter().any(|&other| zone.terrain.is_connected(other, point)) {
            known.push(point);
            let usable = zone
                .portals
                .iter()
                .filter(|portal| zone.terrain.is_connected(point, portal.shape.centre));
            unexplored.extend(usable.map(|portal| (portal.target, portal.arrival.centre)));
        }
    }
    arrivals
}

impl Checker<'_> {
    fn step(
        &self,
        quest: &Quest,
        command: &Command,
        source: &QuestStepSource,
    ) -> Result<(), Mistake> {
        let (Some(first), Some(last)) = (source.arguments.first(), source.arguments.last()) else {
            return Ok(());
        };
        let spawns = |name: &String| {
            // A step with a mistake in it may have been meant to.
            let may_be = |npc: &String| npc == name || !self.world.bestiary.npc.contains_key(npc);
            let mut commands = quest.steps.iter().map(|step| &step.command);
            !quest.is_whole
                || commands.any(|it| matches!(it, Command::Spawn { npc, .. } | Command::Escort(Some(npc)) if may_be(npc)))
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
                Err(first.mistake(format!("a step spawns at most {MAX_SPAWNED}")))
            }
            Command::Spawn { .. } | Command::Goal(Goal::Enter(_)) => self.zone(last).map(drop),
            Command::Goal(Goal::Reach { point, .. }) => {
                self.point(self.zone(last)?, (*point).into(), first)
            }
            Command::Goal(Goal::Visit { place, .. }) => {
                let zone = self.zone(last)?;
                let missing = || {
                    let places = zone.places.keys().map(String::as_str);
                    first.mistake(self.world.names.hints.unknown("place", place, places))
                };
                self.point(zone, (*zone.places.get(place).ok_or_else(missing)?).into(), first)
            }
            Command::TimeLimit(Some(seconds)) if *seconds == 0.0 => {
                Err(first.mistake("a limit of 0 fails at once; `end_time_limit` lifts one".into()))
            }
            Command::Escort(Some(npc)) if self.world.bestiary.npc[npc].hostile => {
                Err(first
                    .mistake("an escort is on the player's side, and cannot be `hostile`".into()))
            }
            Command::Escort(Some(npc)) if self.world.bestiary.npc[npc].speed == 0.0 => {
                Err(first.mistake(format!("`{npc}` has no `speed`, so it cannot follow")))
            }
            Command::Goal(Goal::Kill(_, npc)) if !self.world.bestiary.npc[npc].can_be_fought() => {
                Err(last.mistake(format!("`{npc}` is not hostile, so nobody can kill it")))
            }
            Command::Goal(Goal::TalkTo(npc) | Goal::Kill(_, npc))
                if !spawns(npc) && !is_summoned(npc) =>
            {
                self.npc_is_there(last)
            }
            Command::Goal(Goal::Gather(_, item)) if self.knows_every_yield() => {
                let gives_it = |spawned: &Spawned| matches!(spawned, Spawned::Node(_, node) if node.template.get_ref() == item);
                self.is_spawned(gives_it).then_some(()).ok_or_else(|| {
                    last.mistake(format!("no node that a player can reach gives `{}`", last.text))
                })
            }
            _ => Ok(()),
        }
    }

    fn knows_every_yield(&self) -> bool {
        let mut yields = self.world.bestiary.node.values().map(|node| *node.template.get_ref());
        self.world.catalog.is_some_and(|catalog| yields.all(|item| catalog.get(item).is_some()))
    }

    fn zone(&self, name: &Argument) -> Result<&ZoneTemplate, Mistake> {
        let zone = self
            .world
            .zones
            .iter()
            .find(|zone| zone.name == name.text && self.arrivals.contains_key(&zone.id));
        zone.map(|zone| &**zone).ok_or_else(|| {
            name.mistake(format!(
                "`{}` is unreachable: no portals lead there from the start zone",
                name.text
            ))
        })
    }

    fn point(&self, zone: &ZoneTemplate, point: Spot, argument: &Argument) -> Result<(), Mistake> {
        let floors = match point.z {
            Some(_) => Vec::from_iter(zone.terrain.floor(point)),
            None => zone.terrain.floors(point.flat()),
        };
        let cause = match () {
            () if floors.iter().any(|&floor| self.can_reach(zone, floor)) => return Ok(()),
            () if !zone.terrain.bounds().contains(point.flat()) => "it is outside the zone",
            () if floors.is_empty() => "it is in a wall",
            () => "walls cut it off",
        };
        Err(argument.mistake(format!(
            "{}, {} in `{}` is unreachable: {cause}",
            point.x, point.y, zone.name
        )))
    }

    fn can_reach(&self, zone: &ZoneTemplate, point: Vec3) -> bool {
        self.arrivals
            .get(&zone.id)
            .into_iter()
            .flatten()
            .any(|&arrival| zone.terrain.is_connected(arrival, point))
    }

    fn is_spawned(&self, is_wanted: impl Fn(&Spawned) -> bool) -> bool {
        self.world.zones.iter().any(|zone| {
            zone.spawners.iter().any(|spawner| {
                is_wanted(&spawner.what) && self.can_reach(zone, spawner.area.centre)
            })
        })
    }

    fn npc_is_there(&self, npc: &Argument) -> Result<(), Mistake> {
        let is_there =
            self.is_spawned(|spawned| matches!(spawned, Spawned::Npc(name) if *name == npc.text));
        is_there.then_some(()).ok_or_else(|| {
            npc.mistake(format!(
                "`{}` is unreachable: it spawns nowhere that a player can get to",
                npc.text
            ))
        })
    }
}
