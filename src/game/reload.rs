//! Taking an edited world in mid-game. What the edit leaves alone goes on undisturbed.

use std::cmp::Reverse;
use std::mem::discriminant;
use std::sync::Arc;

use zoneline_content::{Content, NpcTemplate, Spawned, Spawner, ZoneTemplate};
use zoneline_model::{EntityId, ZoneId};

use super::npcs::{Deadline, Origin};
use super::{Game, portals};

impl Game {
    /// `zone` is this zone in `content`. Returns whether something has changed that no update
    /// tells of, so that each player must catch up.
    pub(crate) fn reload(&mut self, content: Arc<Content>, zone: ZoneId) -> bool {
        let (old, new) = (self.world.zone.clone(), content.zone(zone).clone());
        let looks =
            |zone: &ZoneTemplate| (zone.tick_hz, zone.view_radius, zone.pvp, zone.terrain.bounds);
        let is_turned = |(name, npc): (&String, &Arc<NpcTemplate>)| {
            self.content.bestiary.npc.get(name).is_some_and(|old| old.hostile != npc.hostile)
        };
        let is_redrawn = looks(&old) != looks(&new)
            || content.bestiary.npc.iter().any(is_turned)
            || old.wall_runs != new.wall_runs
            || portals(&self.content, &old) != portals(&content, &new);
        self.clock_origin = (self.world.tick, self.clock_ms());
        self.content = content;

        self.refit_fixtures(&new);
        let unmatched = self.renumber_spawners(&old, &new);
        self.world.adopt(new.clone(), is_redrawn);
        for id in self.npcs.iter().map(|(id, _)| id).collect::<Vec<_>>() {
            self.retrain(id);
        }
        for placed in &new.fixtures {
            let is_there = self
                .fixtures
                .keys()
                .map(|&id| &self.world.bodies[id])
                .any(|body| body.name == placed.name && body.position == placed.position);
            if !is_there {
                self.place_fixture(placed);
            }
        }
        for index in unmatched {
            (0..new.spawners[index].count).for_each(|_| self.spawn_from(index));
        }
        for (id, container) in &mut self.containers {
            container.adopt(self.fixtures.get(id), &self.content.catalog);
        }
        for player in self.players.iter().map(|(id, _)| id).collect::<Vec<_>>() {
            self.refresh_stats(player);
            self.resume_quests(player);
        }
        self.dispatch_events();
        is_redrawn
    }

    /// Updates those that stand as they did, and removes the others.
    fn refit_fixtures(&mut self, zone: &ZoneTemplate) {
        self.fixtures.retain(|&id, fixture| {
            let body = &self.world.bodies[id];
            let same = zone.fixtures.iter().find(|placed| {
                (&placed.name, placed.position, discriminant(&placed.fixture))
                    == (&body.name, body.position, discriminant(fixture))
            });
            match same {
                Some(placed) => *fixture = placed.fixture.clone(),
                None => drop((self.world.remove(id), self.containers.remove(&id))),
            }
            same.is_some()
        });
    }

    /// Removes what belongs to a spawner that is gone or changed. Returns the spawners that are new.
    fn renumber_spawners(&mut self, old: &ZoneTemplate, new: &ZoneTemplate) -> Vec<usize> {
        let mut unmatched: Vec<_> = (0..new.spawners.len()).collect();
        let mut find = |spawner: &Spawner| {
            let at = unmatched.iter().position(|&index| is_same(spawner, &new.spawners[index]))?;
            Some(unmatched.remove(at))
        };
        let renumbered: Vec<_> = old.spawners.iter().map(&mut find).collect();

        let is_orphan = |origin: &Origin| matches!(origin, Origin::Spawner(index) if renumbered[*index].is_none());
        let orphans = self.npcs.iter().filter(|(_, npc)| is_orphan(&npc.origin)).map(|(id, _)| id);
        orphans.collect::<Vec<_>>().into_iter().for_each(|id| self.remove_npc(id));
        for (_, npc) in self.npcs.iter_mut() {
            if let Origin::Spawner(index) = &mut npc.origin {
                *index = renumbered[*index].unwrap_or_default();
            }
        }
        self.nodes.retain(|&id, node| {
            match renumbered[node.spawner].map(|index| (index, &new.spawners[index].what)) {
                Some((index, Spawned::Node(_, template))) => {
                    (node.spawner, node.template) = (index, template.clone());
                    true
                }
                _ => self.world.remove(id).is_none(),
            }
        });
        let deadlines = std::mem::take(&mut self.deadlines).into_iter();
        let deadlines = deadlines.filter_map(|Reverse((due_ms, deadline))| match deadline {
            Deadline::Spawn(index) => Some(Reverse((due_ms, Deadline::Spawn(renumbered[index]?)))),
            other => Some(Reverse((due_ms, other))),
        });
        self.deadlines = deadlines.collect();
        unmatched
    }

    fn retrain(&mut self, id: EntityId) {
        // Removing a summoner may have taken it along.
        let Some(body) = self.world.bodies.get(id) else { return };
        let Some(template) = self.content.bestiary.npc.get(&body.name).cloned() else {
            return self.remove_npc(id);
        };
        let was_whole = body.health == body.max_health;
        let (machine, npc) = (self.machine_of(&template), &mut self.npcs[id]);
        npc.mind.retrain(machine);
        if !self.world.zone.terrain.is_open(npc.home) {
            npc.home = self.world.bodies[id].position;
        }
        self.world.bodies[id].hostile = template.hostile;
        npc.template = template;
        self.refresh_stats(id);
        if was_whole {
            self.world.bodies[id].set_health(u32::MAX);
        }
    }
}

fn is_same(one: &Spawner, other: &Spawner) -> bool {
    let is_same_kind = match (&one.what, &other.what) {
        (Spawned::Npc(one), Spawned::Npc(other))
        | (Spawned::Node(one, _), Spawned::Node(other, _)) => one == other,
        _ => false,
    };
    is_same_kind && one.count == other.count && one.area == other.area
}
