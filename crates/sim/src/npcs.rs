//! Which NPCs there are, where each came from, and when it goes.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::sync::Arc;

use rand::RngExt;
use serde::Serialize;
use zoneline_content::{Content, MAX_NPCS, NpcTemplate, Summon};
use zoneline_model::prelude::*;
use zoneline_model::{
    Companion, EntityId, EntityMap, ErrorCode, Progress, Refusal, Rng, Vec2, Vec3, require,
};
use zoneline_proto::EntityKind;

use crate::bus::{Bus, Signal};
use crate::clock::Clock;
use crate::door::Migrant;
use crate::scene::{Body, Scene};

const UNKNOWN: Refusal = Refusal::fixed(ErrorCode::NoSuchEntity, "npcs.toml has no such NPC");
const SUMMON_SECONDS: f64 = 60.0;
const SUMMON_SPREAD: f32 = 2.0;

#[derive(Default, Serialize)]
pub(crate) struct Npcs {
    all: EntityMap<Box<Npc>>,
    /// By their summoner, or by the player whose they are. They go when that does.
    followers: BTreeMap<EntityId, Vec<EntityId>>,
    /// By the Unix time at which each vanishes.
    vanishing: BTreeSet<(u64, EntityId)>,
}

#[derive(Serialize)]
pub(crate) struct Npc {
    #[serde(skip)]
    template: Arc<NpcTemplate>,
    origin: Origin,
    home: Vec3,
    /// For a companion: who has come to blows with it or its owner since it last looked.
    foe: Option<EntityId>,
    vanishes_ms: Option<u64>,
}

#[derive(Clone, Serialize)]
pub(crate) enum Origin {
    Spawner(usize),
    Summoner(EntityId),
    /// It is this player's alone.
    Quest {
        owner: EntityId,
        quest: String,
        step: usize,
    },
    Companion {
        owner: EntityId,
        role: Role,
    },
    Loose,
}

#[derive(Clone, PartialEq, Eq, Serialize)]
pub(crate) enum Role {
    Pet,
    /// For the quest of this name.
    Escort(String),
}

impl Role {
    pub(crate) fn record<'a>(&self, progress: &'a mut Progress) -> Option<&'a mut Companion> {
        match self {
            Self::Pet => progress.pet.as_mut(),
            Self::Escort(quest) => progress.quests.get_mut(quest)?.escort.as_mut(),
        }
    }
}

impl Origin {
    fn leader(&self) -> Option<EntityId> {
        match *self {
            Self::Summoner(leader)
            | Self::Quest { owner: leader, .. }
            | Self::Companion { owner: leader, .. } => Some(leader),
            Self::Spawner(_) | Self::Loose => None,
        }
    }
}

/// What an NPC starts out as.
pub(crate) struct NewNpc<'a> {
    name: &'a str,
    position: Vec3,
    origin: Origin,
    health: u32,
    ai_state: Option<String>,
}

impl<'a> NewNpc<'a> {
    pub(crate) fn new(name: &'a str, position: Vec3, origin: Origin) -> Self {
        Self { name, position, origin, health: u32::MAX, ai_state: None }
    }

    pub(crate) fn companion(
        record: &'a Companion,
        position: Vec3,
        owner: EntityId,
        role: Role,
    ) -> Self {
        Self {
            health: record.health,
            ..Self::new(&record.npc, position, Origin::Companion { owner, role })
        }
    }
}

impl Npc {
    pub(crate) fn template(&self) -> &Arc<NpcTemplate> {
        &self.template
    }

    pub(crate) fn origin(&self) -> &Origin {
        &self.origin
    }

    pub(crate) fn home(&self) -> Vec3 {
        self.home
    }
}

impl Npcs {
    pub(crate) fn get(&self, id: EntityId) -> Option<&Npc> {
        self.all.get(id).map(|npc| &**npc)
    }

    pub(crate) fn template(&self, id: EntityId) -> Option<&Arc<NpcTemplate>> {
        Some(&self.get(id)?.template)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    pub(crate) fn ids(&self) -> Vec<EntityId> {
        self.all.ids()
    }

    pub(crate) fn summoner_of(&self, id: EntityId) -> Option<EntityId> {
        match self.get(id)?.origin {
            Origin::Summoner(summoner) => Some(summoner),
            _ => None,
        }
    }

    pub(crate) fn leader_of(&self, id: EntityId) -> Option<EntityId> {
        self.get(id)?.origin.leader()
    }

    pub(crate) fn companions(&self, owner: EntityId) -> impl Iterator<Item = (EntityId, &Role)> {
        self.followers.get(&owner).into_iter().flatten().filter_map(|&id| {
            match &self.all[id].origin {
                Origin::Companion { role, .. } => Some((id, role)),
                _ => None,
            }
        })
    }

    pub(crate) fn companion(&self, owner: EntityId, role: &Role) -> Option<EntityId> {
        self.companions(owner).find(|(_, own)| *own == role).map(|(id, _)| id)
    }

    pub(crate) fn rouse_companions(&mut self, owner: EntityId, foe: EntityId) {
        for id in Vec::from_iter(self.companions(owner).map(|(id, _)| id)) {
            self.all[id].foe = Some(foe);
        }
    }

    pub(crate) fn take_foe(&mut self, id: EntityId) -> Option<EntityId> {
        self.all.get_mut(id)?.foe.take()
    }

    pub(crate) fn spawn(
        &mut self,
        new: NewNpc<'_>,
        content: &Content,
        scene: &mut Scene,
        bus: &mut Bus,
    ) -> Result<EntityId, Refusal> {
        let NewNpc { name, position, origin, health, ai_state } = new;
        let template = content.bestiary.npc.get(name).ok_or(UNKNOWN)?.clone();
        let position = scene.require_floor(position.into(), None)?;
        require(self.all.len() < MAX_NPCS, ErrorCode::NoRoom, "the zone has too many NPCs")?;
        let audience = match origin {
            Origin::Quest { owner, .. } => Some(owner),
            Origin::Summoner(summoner) => scene[summoner].audience(),
            _ => None,
        };
        let id = scene.spawn(EntityKind::Npc, name.to_owned(), position, audience);
        show(&template, content, &mut scene[id]);
        if let Origin::Companion { owner, .. } = origin {
            scene[id].set_owner(Some(owner));
        }
        if let Some(leader) = origin.leader() {
            self.followers.entry(leader).or_default().push(id);
        }
        let npc = Npc { template, origin, home: position, foe: None, vanishes_ms: None };
        self.all.insert(id, Box::new(npc));
        bus.signal(Signal::NpcSpawned { npc: id, health, ai_state });
        Ok(id)
    }

    /// The next NPC of a spell's `summon`, for [`Npcs::spawn_briefly`].
    pub(crate) fn summons<'a>(
        summoner: EntityId,
        (summon, place): (&'a Summon, Option<Vec3>),
        scene: &Scene,
        clock: &Clock,
        rng: &mut Rng,
    ) -> (NewNpc<'a>, u64) {
        let offset =
            Vec2::from_angle(rng.random_range(0.0..core::f32::consts::TAU)) * SUMMON_SPREAD;
        let new = NewNpc::new(
            summon.npc.get_ref(),
            scene.near(
                place
                    .and_then(|it| scene.zone().terrain.floor(it))
                    .unwrap_or(scene[summoner].footing()),
                offset,
            ),
            Origin::Summoner(summoner),
        );
        (new, clock.steady_ms_after(SUMMON_SECONDS))
    }

    /// A visitor, for [`Npcs::spawn_briefly`]. It stays until its spawner has replaced it, so
    /// travel adds nobody to the world.
    pub(crate) fn visitor<'a>(
        migrant: &'a Migrant,
        position: Vec3,
        content: &Content,
        clock: &Clock,
    ) -> (NewNpc<'a>, u64) {
        let Migrant { name, health, ai_state, vanishes_ms, .. } = migrant;
        let seconds = content.bestiary.npc.get(name).map_or(0.0, |npc| npc.respawn_seconds);
        let new = NewNpc {
            name,
            position,
            origin: Origin::Loose,
            health: *health,
            ai_state: ai_state.clone(),
        };
        (new, vanishes_ms.unwrap_or(clock.steady_ms_after(seconds)))
    }

    /// Spawns one that is awake, and vanishes at a Unix time. Returns whether it could.
    pub(crate) fn spawn_briefly(
        &mut self,
        (new, vanishes_ms): (NewNpc<'_>, u64),
        content: &Content,
        scene: &mut Scene,
        bus: &mut Bus,
    ) -> bool {
        let Ok(id) = self.spawn(new, content, scene, bus) else { return false };
        self.all[id].vanishes_ms = Some(vanishes_ms);
        self.vanishing.insert((vanishes_ms, id));
        bus.signal(Signal::Alerted(id));
        true
    }

    pub(crate) fn remove(&mut self, id: EntityId, scene: &mut Scene, bus: &mut Bus) {
        let Some(npc) = self.all.remove(id) else { return };
        scene.remove(id);
        bus.signal(Signal::NpcRemoved(id));
        self.vanishing.remove(&(npc.vanishes_ms.unwrap_or_default(), id));
        if let Some(fellows) =
            npc.origin.leader().and_then(|leader| self.followers.get_mut(&leader))
        {
            fellows.retain(|&other| other != id);
        }
        if let Origin::Spawner(spawner) = npc.origin {
            bus.signal(Signal::Vacancy { spawner, seconds: npc.template.respawn_seconds });
        }
        self.dismiss_followers(id, scene, bus);
    }

    /// Takes it out of this zone, to be put into another, if it is an NPC.
    pub(crate) fn emigrate(
        &mut self,
        id: EntityId,
        ai_state: Option<String>,
        scene: &mut Scene,
        bus: &mut Bus,
    ) -> Option<Migrant> {
        let (vanishes_ms, body) = (self.all.get(id)?.vanishes_ms, &scene[id]);
        let migrant = Migrant {
            name: body.name().to_owned(),
            health: body.health(),
            ai_state,
            vanishes_ms,
            position: body.position(),
        };
        self.remove(id, scene, bus);
        Some(migrant)
    }

    pub(crate) fn remove_vanished(&mut self, clock: &Clock, scene: &mut Scene, bus: &mut Bus) {
        while let Some(&(_, id)) =
            self.vanishing.first().filter(|(due_ms, _)| *due_ms <= clock.steady_ms())
        {
            self.remove(id, scene, bus);
        }
    }

    pub(crate) fn dismiss_followers(&mut self, leader: EntityId, scene: &mut Scene, bus: &mut Bus) {
        for id in self.followers.remove(&leader).unwrap_or_default() {
            self.remove(id, scene, bus);
        }
    }

    pub(crate) fn dismiss_squads(
        &mut self,
        owner: EntityId,
        name: &str,
        scene: &mut Scene,
        bus: &mut Bus,
    ) {
        for id in self.followers.get(&owner).cloned().unwrap_or_default() {
            if matches!(&self.all[id].origin, Origin::Quest { quest, .. } if quest == name) {
                self.remove(id, scene, bus);
            }
        }
    }

    /// Leaves it whole, and ready to be fought again.
    pub(crate) fn reset(&mut self, id: EntityId, scene: &mut Scene, bus: &mut Bus) {
        scene.heal(id, u32::MAX);
        self.dismiss_followers(id, scene, bus);
    }

    /// `renumbered` has each old spawner's new index. What a spawner that is gone made goes too.
    pub(crate) fn renumber_spawners(
        &mut self,
        renumbered: &[Option<usize>],
        scene: &mut Scene,
        bus: &mut Bus,
    ) {
        for id in self.ids() {
            let Some(npc) = self.all.get_mut(id) else { continue };
            let Origin::Spawner(old) = npc.origin else { continue };
            npc.origin = renumbered[old].map_or(Origin::Loose, Origin::Spawner);
            if renumbered[old].is_none() {
                self.remove(id, scene, bus);
            }
        }
    }

    /// Gives it its edited template, or removes it if it has none any more.
    pub(crate) fn retemplate(
        &mut self,
        id: EntityId,
        content: &Content,
        scene: &mut Scene,
        bus: &mut Bus,
    ) {
        let Some(template) = content.bestiary.npc.get(scene[id].name()) else {
            return self.remove(id, scene, bus);
        };
        let npc = &mut self.all[id];
        npc.template = template.clone();
        npc.home = scene.zone().terrain.floor(npc.home).unwrap_or(scene[id].position());
        show(template, content, &mut scene[id]);
        bus.signal(Signal::StatsChanged(id));
    }
}

/// What clients see of its template.
fn show(template: &NpcTemplate, content: &Content, body: &mut Body) {
    body.set_hostile(template.hostile);
    for (key, value) in content.custom.public_part(&template.custom) {
        // `check` warns of those that do not fit.
        let _ = body.properties_mut().set(&key, &value);
    }
}
