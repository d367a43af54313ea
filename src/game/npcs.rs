//! An NPC's life: spawning, being summoned, changing zone, dying and paying out.

use std::cmp::Reverse;
use std::sync::Arc;

use rand::RngExt;
use zoneline_content::{AiMachine, NpcTemplate, Spawned, Summon};
use zoneline_model::{EntityId, ErrorCode, Refusal, Vec2, require};
use zoneline_proto::EntityKind;

use super::ai::Mind;
use super::stats::Condition;
use super::{Entrance, Event, Game, Output};
use crate::world::Body;

const MAX_NPCS: usize = 100_000;
const MAX_ATTACKERS: usize = 16;
const SUMMON_SECONDS: f64 = 60.0;
const SUMMON_SPREAD: f32 = 2.0;

pub(super) struct Npc {
    pub(super) template: Arc<NpcTemplate>,
    pub(super) origin: Origin,
    pub(super) home: Vec2,
    pub(super) mind: Mind,
    /// The players who have hit it since it was last at rest, the first one first.
    pub(super) attackers: Vec<EntityId>,
    vanishes_ms: Option<u64>,
}

#[derive(Clone, PartialEq, Eq)]
pub(super) enum Origin {
    Spawner(usize),
    Summoner(EntityId),
    /// It is this player's alone.
    Quest {
        owner: EntityId,
        quest: String,
        step: usize,
    },
    Loose,
}

/// What is due at a time of day. Ticks would not do, since an empty zone has none.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Deadline {
    Spawn(usize),
    Vanish(EntityId),
}

/// An NPC between two zones.
pub(crate) struct Migrant {
    name: String,
    health: u32,
    state: Option<String>,
    /// Set by its first journey, and not put off by later ones.
    vanishes_ms: Option<u64>,
    /// Where it left, in case it has to return.
    position: Vec2,
}

impl Game {
    pub(super) fn schedule(&mut self, seconds: f64, deadline: Deadline) -> u64 {
        let due_ms = self.now_ms + (seconds * 1000.0) as u64;
        self.deadlines.push(Reverse((due_ms, deadline)));
        due_ms
    }

    pub(super) fn meet_deadlines(&mut self) {
        while self.deadlines.peek().is_some_and(|Reverse((due_ms, _))| *due_ms <= self.now_ms)
            && let Some(Reverse((_, deadline))) = self.deadlines.pop()
        {
            match deadline {
                Deadline::Spawn(spawner) => self.spawn_from(spawner),
                // By now the id may be another NPC's.
                Deadline::Vanish(id)
                    if self
                        .npcs
                        .get(id)
                        .and_then(|npc| npc.vanishes_ms)
                        .is_some_and(|due| due <= self.now_ms) =>
                {
                    self.remove_npc(id);
                }
                Deadline::Vanish(_) => {}
            }
        }
    }

    pub(super) fn spawn_from(&mut self, index: usize) {
        let zone = self.world.zone.clone();
        let spawner = &zone.spawners[index];
        let position = zone.point_in(&spawner.area, &mut self.rng);
        match &spawner.what {
            Spawned::Node(name, template) => self.spawn_node(name, template, position, index),
            Spawned::Npc(name) => {
                if self.spawn_npc(name, position, Origin::Spawner(index)).is_err() {
                    self.schedule(SUMMON_SECONDS, Deadline::Spawn(index));
                }
            }
        }
    }

    pub(super) fn spawn_npc(
        &mut self,
        name: &str,
        position: Vec2,
        origin: Origin,
    ) -> Result<EntityId, Refusal> {
        let template = self.content.bestiary.npc.get(name).ok_or(Refusal::NO_SUCH_ENTITY)?.clone();
        require(
            self.world.zone.terrain.is_open(position),
            ErrorCode::InvalidArgument,
            "nothing can stand there",
        )?;
        require(self.npcs.len() < MAX_NPCS, ErrorCode::NoRoom, "the zone has too many NPCs")?;
        let mut body = Body::new(EntityKind::Npc, name.to_owned(), position, &self.world.zone);
        body.hostile = template.hostile;
        body.audience = match origin {
            Origin::Quest { owner, .. } => Some(owner),
            Origin::Summoner(summoner) => self.world.bodies[summoner].audience,
            _ => None,
        };
        let id = self.world.spawn(body);
        if let Some(owner) = self.world.bodies[id].audience {
            self.players[owner].private_npcs.push(id);
        }
        let mind = Mind::new(self.machine_of(&template), self.clock_ms());
        self.npcs.insert(
            id,
            Box::new(Npc {
                template,
                origin,
                home: position,
                mind,
                attackers: Vec::new(),
                vanishes_ms: None,
            }),
        );
        self.conditions.insert(id, Condition::default());
        self.refresh_stats(id);
        self.world.bodies[id].start_with_health(u32::MAX);
        Ok(id)
    }

    pub(super) fn machine_of(&self, template: &NpcTemplate) -> Option<Arc<AiMachine>> {
        template.ai.as_ref().map(|ai| self.content.bestiary.ai[ai.get_ref()].clone())
    }

    /// A point at `offset` from an entity, or as far towards it as the walls allow.
    pub(super) fn beside(&self, id: EntityId, offset: Vec2) -> Vec2 {
        let (terrain, here) = (&self.world.zone.terrain, self.position(id));
        let is_reachable = terrain.is_connected(here, here + offset);
        terrain.obstruction(here, here + offset).filter(|_| !is_reachable).unwrap_or(here + offset)
    }

    pub(super) fn summon(&mut self, summoner: EntityId, summon: &Summon) {
        for _ in 0..summon.count {
            let offset =
                Vec2::from_angle(self.rng.random_range(0.0..std::f32::consts::TAU)) * SUMMON_SPREAD;
            let Ok(id) = self.spawn_npc(
                summon.npc.get_ref(),
                self.beside(summoner, offset),
                Origin::Summoner(summoner),
            ) else {
                return;
            };
            self.npcs[id].vanishes_ms = Some(self.schedule(SUMMON_SECONDS, Deadline::Vanish(id)));
            self.summoned.push(id);
            self.wake(id);
        }
    }

    pub(super) fn summoner_of(&self, id: EntityId) -> Option<EntityId> {
        match self.npcs.get(id)?.origin {
            Origin::Summoner(summoner) => Some(summoner),
            _ => None,
        }
    }

    pub(super) fn dismiss_summons_of(&mut self, summoner: EntityId) {
        let is_theirs = |id: &&EntityId| self.summoner_of(**id) == Some(summoner);
        for id in self.summoned.iter().filter(is_theirs).copied().collect::<Vec<_>>() {
            self.remove_npc(id);
        }
    }

    pub(super) fn remove_npc(&mut self, id: EntityId) {
        let Some(npc) = self.npcs.remove(id) else { return };
        if let Some(owner) = self.world.remove(id).and_then(|body| body.audience) {
            self.players[owner].private_npcs.retain(|&other| other != id);
        }
        self.conditions.remove(id);
        self.activities.remove(&id);
        match npc.origin {
            Origin::Spawner(index) => {
                self.schedule(npc.template.respawn_seconds, Deadline::Spawn(index));
            }
            Origin::Summoner(_) => self.summoned.retain(|&other| other != id),
            _ => {}
        }
        self.dismiss_summons_of(id);
    }

    pub(super) fn note_attacker(&mut self, target: EntityId, attacker: EntityId) {
        let Some(npc) = self.npcs.get_mut(target) else { return };
        if self.players.get(attacker).is_some()
            && npc.attackers.len() < MAX_ATTACKERS
            && !npc.attackers.contains(&attacker)
        {
            npc.attackers.push(attacker);
        }
        self.wake(target);
    }

    /// Those who hit it, and their parties nearby, share its experience. The first owns its loot.
    pub(super) fn npc_dies(&mut self, id: EntityId) {
        let Npc { template, attackers, origin, .. } = &*self.npcs[id];
        let (template, origin) = (template.clone(), origin.clone());
        let mut heroes: Vec<_> = attackers
            .iter()
            .copied()
            .filter(|&attacker| self.players.get(attacker).is_some())
            .collect();
        let is_helper = |other: &EntityId| {
            !heroes.contains(other)
                && heroes.iter().any(|&hero| self.are_in_one_party(hero, *other))
        };
        let helpers: Vec<_> =
            self.nearby(id, self.world.zone.view_radius).into_iter().filter(is_helper).collect();
        heroes.extend(helpers);

        if let Some((table, &owner)) = template.loot.as_ref().zip(heroes.first()) {
            self.scatter_loot(id, table.get_ref(), owner);
        }
        let npc = self.world.bodies[id].name.clone();
        if let Origin::Quest { owner, quest, step } = origin {
            self.squad_loses_one(owner, &quest, step, heroes.contains(&owner).then(|| npc.clone()));
        }
        let share = u64::from(template.experience).div_ceil(heroes.len().max(1) as u64);
        for player in heroes {
            self.announce(Event::Killed { player, npc: npc.clone() });
            self.grow(player, |progress| {
                progress.experience = progress.experience.saturating_add(share)
            });
        }
        self.remove_npc(id);
    }

    pub(super) fn emigrate(&mut self, id: EntityId, portal: usize) {
        let body = &self.world.bodies[id];
        let migrant = Migrant {
            name: body.name.clone(),
            health: body.health,
            state: self.npcs[id].mind.state_name(),
            position: body.position,
            vanishes_ms: self.npcs[id].vanishes_ms,
        };
        self.remove_npc(id);
        self.outputs.push_back(Output::Emigrate(migrant, portal));
    }

    /// A visitor stays until its spawner has replaced it, so travel adds nobody to the world.
    pub(crate) fn immigrate(&mut self, migrant: Migrant, entrance: Entrance) {
        self.meet_deadlines();
        let position = entrance.point(&self.world.zone, Some(migrant.position), &mut self.rng);
        let Ok(id) = self.spawn_npc(&migrant.name, position, Origin::Loose) else { return };
        self.world.bodies[id].start_with_health(migrant.health);
        let seconds_left =
            migrant.vanishes_ms.map(|due_ms| due_ms.saturating_sub(self.now_ms) as f64 / 1000.0);
        let seconds = seconds_left.unwrap_or(self.npcs[id].template.respawn_seconds);
        self.npcs[id].vanishes_ms = Some(self.schedule(seconds, Deadline::Vanish(id)));
        self.npcs[id].mind.arrive_in(migrant.state);
        self.wake(id);
    }
}
