//! What each NPC holds against whom: whom it fights next, and who has earned its reward.

use alloc::collections::{BTreeMap, VecDeque};
use core::cmp::Reverse;

use serde::Serialize;
use zoneline_model::prelude::*;
use zoneline_model::{CharacterId, EntityId};

use super::enmity::require_enemy;
use crate::facts::Facts;

/// Of one table. The one who has done least gives way.
const MAX_FOES: usize = 256;
/// A foe who has done nothing for this long is not turned on.
const GRUDGE_MS: i64 = 30_000;
/// For one who leaves in mid-fight and comes back, as a new login does.
const ABSENCE_MS: u64 = 10_000;
const MAX_ABSENCES: usize = 10_000;
/// A party that did less than this part of what the best did has only tagged the NPC.
const LEAST_SHARE: u64 = 20;

#[derive(Default, Serialize)]
pub(crate) struct Threats {
    tables: BTreeMap<EntityId, Table>,
    /// The oldest first.
    absences: VecDeque<Absence>,
}

#[derive(Default, Serialize)]
struct Table {
    foes: Vec<Foe>,
    /// Who must be fought, and until when.
    taunt: Option<(EntityId, i64)>,
}

#[derive(Clone, Copy, Serialize)]
struct Foe {
    id: EntityId,
    threat: u64,
    /// The damage that it, its pets and its summons have dealt, and half of its healing.
    merit: u64,
    /// When it last gave cause. `None` once the NPC has given it up.
    engaged_ms: Option<i64>,
}

#[derive(Serialize)]
struct Absence {
    character: CharacterId,
    until_ms: u64,
    npc: EntityId,
    foe: Foe,
    /// The state in which the NPC was after it, if it was.
    state: Option<String>,
}

impl Threats {
    /// The greatest first.
    pub(crate) fn against(&self, npc: EntityId) -> Vec<(EntityId, u64)> {
        let foes = self.tables.get(&npc).into_iter().flat_map(|table| &table.foes);
        let mut all: Vec<_> =
            foes.filter(|it| it.engaged_ms.is_some()).map(|it| (it.id, it.threat)).collect();
        all.sort_by_key(|&(_, threat)| Reverse(threat));
        all
    }

    /// Takes any ids. A pet's owner gets onto the table too, and has the merit.
    pub(crate) fn add(
        &mut self,
        npc: EntityId,
        foe: EntityId,
        threat: i64,
        merit: u64,
        facts: &Facts,
    ) {
        if npc == foe || facts.npcs.get(npc).is_none() || facts.scene.get(foe).is_none() {
            return;
        }
        let table = self.tables.entry(npc).or_default();
        let own = table.engage(foe, facts);
        own.threat = own.threat.saturating_add_signed(threat);
        table.engage(facts.patron(foe), facts).merit += merit;
    }

    /// What was done to it before has healed, and earns nothing.
    pub(crate) fn note_whole(&mut self, npc: EntityId) {
        self.tables
            .get_mut(&npc)
            .into_iter()
            .flat_map(|it| &mut it.foes)
            .for_each(|foe| foe.merit = 0);
    }

    /// Half of it is shared out among the NPCs that fight the patient.
    pub(crate) fn add_healing(
        &mut self,
        healer: EntityId,
        patient: EntityId,
        amount: u32,
        facts: &Facts,
    ) {
        let fights_it =
            |table: &Table| table.foes.iter().any(|it| it.id == patient && it.is_recent(facts));
        let npcs = self.tables.iter().filter(|(_, table)| fights_it(table)).map(|(&npc, _)| npc);
        let npcs: Vec<_> = npcs.filter(|&npc| require_enemy(facts, npc, healer).is_ok()).collect();
        for &npc in &npcs {
            let share = u64::from(amount).div_ceil(2 * npcs.len() as u64);
            self.add(
                npc,
                healer,
                share.cast_signed(),
                if healer == patient { 0 } else { share },
                facts,
            );
        }
    }

    /// The foe draws level with the greatest threat, and is fought whatever comes until `until_ms`.
    pub(crate) fn taunt(&mut self, npc: EntityId, foe: EntityId, until_ms: i64, facts: &Facts) {
        self.add(npc, foe, 0, 0, facts);
        let Some(table) = self.tables.get_mut(&npc) else { return };
        let greatest = table.foes.iter().map(|foe| foe.threat).max().unwrap_or(0);
        table.engage(foe, facts).threat = greatest;
        table.taunt = Some((foe, until_ms));
    }

    /// Whom the NPC should fight. It leaves `present` only for a tenth more threat.
    pub(crate) fn choose(
        &self,
        npc: EntityId,
        present: Option<EntityId>,
        facts: &Facts,
    ) -> Option<EntityId> {
        let (table, own) = (self.tables.get(&npc)?, facts.npcs.get(npc)?);
        let can_fight = |id| require_enemy(facts, npc, id).is_ok();
        let taunter =
            table.taunt.filter(|&(id, until_ms)| facts.clock.game_ms() < until_ms && can_fight(id));
        let open = table
            .foes
            .iter()
            .filter(|foe| (Some(foe.id) == present || foe.is_recent(facts)) && can_fight(foe.id));
        let rank = |foe: &&Foe| {
            let is_present = Some(foe.id) == present;
            // Following one who has run off would only send it home, with others still fighting.
            let is_near =
                facts.scene[foe.id].position().distance(own.home()) <= own.template().leash;
            let is_kept = is_present && !facts.content.combat_settings.follow_threat;
            (is_near, is_kept, foe.threat.saturating_mul(10 + u64::from(is_present)), is_present)
        };
        taunter.map(|(id, _)| id).or_else(|| open.rev().max_by_key(rank).map(|foe| foe.id))
    }

    /// The NPC has given up on this foe, or with `None` on all of them. Their merit stays.
    pub(crate) fn give_up(&mut self, npc: EntityId, foe: Option<EntityId>) {
        self.tables.get_mut(&npc).into_iter().for_each(|table| table.give_up(foe));
    }

    /// For one who has died.
    pub(crate) fn forgive(&mut self, foe: EntityId) {
        self.tables.values_mut().for_each(|table| table.give_up(Some(foe)));
    }

    pub(crate) fn forget(&mut self, npc: EntityId) {
        self.tables.remove(&npc);
    }

    /// `hunting` gives the AI state of an NPC whose target the player is.
    pub(crate) fn see_off(
        &mut self,
        player: EntityId,
        hunting: impl Fn(EntityId) -> Option<String>,
        facts: &Facts,
    ) {
        let (character, now_ms) = (facts.players.character(player).id, facts.clock.steady_ms());
        for (&npc, table) in &mut self.tables {
            let absent = table.foes.extract_if(.., |foe| foe.id == player);
            let until_ms = now_ms + ABSENCE_MS;
            self.absences.extend(absent.map(|foe| Absence {
                character,
                until_ms,
                npc,
                foe,
                state: hunting(npc),
            }));
        }
        let stale = self.absences.partition_point(|absence| absence.until_ms <= now_ms);
        self.absences.drain(..stale.max(self.absences.len().saturating_sub(MAX_ABSENCES)));
    }

    /// Returns the NPCs that were after the player, each with the state that it was in.
    pub(crate) fn welcome_back(
        &mut self,
        player: EntityId,
        facts: &Facts,
    ) -> Vec<(EntityId, String)> {
        let (character, mut hunters) = (facts.players.character(player).id, Vec::new());
        self.absences.retain_mut(|absence| {
            let is_own = absence.character == character;
            if is_own
                && facts.clock.steady_ms() < absence.until_ms
                && facts.npcs.get(absence.npc).is_some()
            {
                // One that has gone home meanwhile has no table, and is whole.
                let merit =
                    if self.tables.contains_key(&absence.npc) { absence.foe.merit } else { 0 };
                let table = self.tables.entry(absence.npc).or_default();
                *table.engage(player, facts) = Foe { id: player, merit, ..absence.foe };
                hunters.extend(absence.state.take().map(|state| (absence.npc, state)));
            }
            !is_own
        });
        hunters
    }

    /// Who has beaten the NPC, with their parties nearby. The best of the best party comes first.
    pub(crate) fn heroes(&self, npc: EntityId, facts: &Facts) -> Vec<EntityId> {
        let (Some(table), Facts { scene, players, .. }) = (self.tables.get(&npc), facts) else {
            return Vec::new();
        };
        let (fighters, others): (Vec<&Foe>, Vec<_>) =
            table.foes.iter().partition(|foe| players.contains(foe.id));
        let sum = |foes: &mut dyn Iterator<Item = &&Foe>| foes.map(|foe| foe.merit).sum::<u64>();
        // Luring it to the guards is not beating it.
        if 2 * sum(&mut fighters.iter())
            < sum(&mut others.iter().filter(|it| facts.npcs.get(it.id).is_some()))
        {
            return Vec::new();
        }
        let are_together = |one, other| one == other || players.are_in_one_party(one, other);
        let of_party =
            |foe: &Foe| sum(&mut fighters.iter().filter(|other| are_together(foe.id, other.id)));
        let mut ranked: Vec<_> =
            fighters.iter().map(|foe| (of_party(foe), foe.merit, foe.id)).collect();
        ranked.sort_by_key(|&(party, own, _)| Reverse((party, own)));
        let best = ranked.first().map_or(0, |&(party, ..)| party);
        let deserving =
            ranked.into_iter().filter(|&(party, ..)| party > 0 && party * LEAST_SHARE >= best);
        let heroes: Vec<_> = deserving.map(|(.., id)| id).collect();
        let is_helper = |other: &EntityId| {
            !heroes.contains(other)
                && heroes.iter().any(|&hero| players.are_in_one_party(hero, *other))
        };
        let helpers = scene.nearby(npc, scene.zone().view_radius).into_iter().filter(is_helper);
        heroes.iter().copied().chain(helpers).collect()
    }
}

impl Table {
    fn engage(&mut self, id: EntityId, facts: &Facts) -> &mut Foe {
        let index = self.foes.iter().position(|foe| foe.id == id).unwrap_or_else(|| {
            self.foes.retain(|foe| facts.scene.get(foe.id).is_some());
            let least = (0..self.foes.len()).min_by_key(|&index| self.foes[index].merit);
            least.filter(|_| self.foes.len() == MAX_FOES).map(|index| self.foes.remove(index));
            self.foes.push(Foe { id, threat: 0, merit: 0, engaged_ms: None });
            self.foes.len() - 1
        });
        self.foes[index].engaged_ms = Some(facts.clock.game_ms());
        &mut self.foes[index]
    }

    fn give_up(&mut self, id: Option<EntityId>) {
        let is_meant = |other| id.is_none_or(|id| id == other);
        self.taunt.take_if(|(taunter, _)| is_meant(*taunter));
        for foe in self.foes.iter_mut().filter(|foe| is_meant(foe.id)) {
            (foe.threat, foe.engaged_ms) = (0, None);
        }
    }
}

impl Foe {
    fn is_recent(&self, facts: &Facts) -> bool {
        self.engaged_ms.is_some_and(|since_ms| facts.clock.game_ms() - since_ms < GRUDGE_MS)
    }
}
