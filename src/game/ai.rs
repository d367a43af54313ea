//! Runs NPCs' state machines. An NPC that no player is near sleeps, and costs no thought.

use std::sync::Arc;

use rand::RngExt;
use zoneline_content::{AiMachine, AiState, Behaviour, Trigger};
use zoneline_model::{EntityId, Vec2};
use zoneline_proto::{NoticeKind, SNotice};
use zoneline_space::is_clear;

use super::npcs::Origin;
use super::{Action, Game, Zone};

/// Players wake their surroundings once a second, so this outlasts the gap.
const AWAKE_MS: i64 = 2500;
const HURT_SHARE: f32 = 0.3;
const WANDER_PAUSE_MS: std::ops::Range<i64> = 2000..6000;
/// An NPC that has not walked home by then is put there.
const HOMECOMING_MS: i64 = 20_000;

#[derive(Default)]
pub(super) struct Mind {
    machine: Option<Arc<AiMachine>>,
    state: Option<Arc<AiState>>,
    since_ms: i64,
    is_done: bool,
    /// Whether its last action in this state succeeded, once that has ended.
    pub(super) action_ended: Option<bool>,
    target: Option<EntityId>,
    /// What it has heard since it last thought, and who did it.
    provoked: Option<(Trigger, EntityId)>,
    rests_until_ms: i64,
    waypoint: usize,
    /// `Some` while it is in the list of those awake.
    awake_until_ms: Option<i64>,
}

impl Mind {
    pub(super) fn new(machine: Option<Arc<AiMachine>>, since_ms: i64) -> Self {
        let state = machine.as_ref().map(|machine| machine.states[machine.start.get_ref()].clone());
        Self { machine, state, since_ms, ..Self::default() }
    }

    pub(super) fn state_name(&self) -> Option<String> {
        let (machine, state) = self.machine.as_ref().zip(self.state.as_ref())?;
        machine
            .states
            .iter()
            .find(|(_, known)| Arc::ptr_eq(known, state))
            .map(|(name, _)| name.clone())
    }

    /// The journey that the state of this name began is over.
    pub(super) fn arrive_in(&mut self, name: Option<String>) {
        if let Some(state) = self.state_named(name) {
            (self.state, self.is_done) = (Some(state), true);
        }
    }

    /// Takes an edited machine, and stays in its state if that is still there.
    pub(super) fn retrain(&mut self, machine: Option<Arc<AiMachine>>) {
        let (name, start) = (self.state_name(), Self::new(machine.clone(), 0).state);
        self.machine = machine;
        let kept = self.state_named(name);
        self.is_done &= kept.is_some();
        self.state = kept.or(start);
    }

    fn state_named(&self, name: Option<String>) -> Option<Arc<AiState>> {
        self.machine.as_ref()?.states.get(&name?).cloned()
    }
}

impl Game {
    pub(super) fn wake_around(&mut self, player: EntityId) {
        if self.npcs.is_empty() {
            return;
        }
        let near: Vec<_> = self
            .world
            .grid
            .within(self.position(player), self.world.zone.view_radius * 1.25)
            .collect();
        near.into_iter().for_each(|id| self.wake(id));
    }

    pub(super) fn wake(&mut self, id: EntityId) {
        let until_ms = self.clock_ms() + AWAKE_MS;
        if self
            .npcs
            .get_mut(id)
            .is_some_and(|npc| npc.mind.awake_until_ms.replace(until_ms).is_none())
        {
            self.awake.push(id);
        }
    }

    /// The same notice that players get.
    pub(super) fn npc_hears(&mut self, id: EntityId, notice: &SNotice) {
        let (attacker, victim) = (EntityId(notice.source), EntityId(notice.target));
        let Some(npc) = self.npcs.get(id).filter(|_| notice.kind() == NoticeKind::Hit) else {
            return;
        };
        let is_ally = |ally: &super::npcs::Npc| {
            Arc::ptr_eq(&ally.template, &npc.template)
                && self.world.can_reach(id, victim, npc.template.sight)
        };
        if victim == id {
            self.npcs[id].mind.provoked = Some((Trigger::Attacked, attacker));
        } else if self.npcs.get(victim).is_some_and(|ally| is_ally(ally)) {
            self.npcs[id].mind.provoked.get_or_insert((Trigger::AllyAttacked, attacker));
        }
    }

    pub(super) fn forget_player(&mut self, player: EntityId) {
        for (_, npc) in self.npcs.iter_mut() {
            npc.attackers.retain(|&attacker| attacker != player);
            npc.mind.target.take_if(|target| *target == player);
        }
    }

    pub(super) fn run_minds(&mut self) {
        let (clock_ms, npcs) = (self.clock_ms(), &mut self.npcs);
        let cadence = super::Cadence::of(&self.world);
        let mut thinkers = Vec::new();
        self.awake.retain(|&id| {
            if !cadence.is_quarter_second_of(id) {
                return true;
            }
            let Some(mind) = npcs.get_mut(id).map(|npc| &mut npc.mind) else { return false };
            let has_errand = |state: &Arc<AiState>| {
                matches!(state.behaviour.get_ref(), Behaviour::GoHome | Behaviour::Travel)
            };
            let is_busy = mind.target.is_some()
                || (!mind.is_done && mind.state.as_ref().is_some_and(has_errand));
            let stays_awake =
                mind.awake_until_ms.take_if(|until_ms| *until_ms <= clock_ms && !is_busy).is_none();
            thinkers.extend(stays_awake.then_some(id));
            stays_awake
        });
        for id in thinkers {
            // An earlier thinker may have killed it.
            if self.npcs.get(id).is_some() {
                self.expire_buffs(id);
                if cadence.is_second_of(id) {
                    self.regenerate(id);
                }
                self.think(id);
            }
        }
    }

    fn think(&mut self, id: EntityId) {
        let Some((machine, mut state)) =
            self.npcs[id].mind.machine.clone().zip(self.npcs[id].mind.state.clone())
        else {
            return;
        };
        let lost =
            self.npcs[id].mind.target.is_some_and(|target| self.require_enemy(id, target).is_err());
        self.npcs[id].mind.target.take_if(|_| lost);

        let next = state.on.iter().find(|&(&trigger, _)| self.holds(id, trigger, &state));
        if let Some(next) = next.map(|(_, name)| machine.states[name.get_ref()].clone()) {
            state = next;
            self.stop(id);
            let (since_ms, mind) = (self.clock_ms(), &mut self.npcs[id].mind);
            (mind.state, mind.since_ms, mind.is_done, mind.action_ended) =
                (Some(state.clone()), since_ms, false, None);
        }
        self.npcs[id].mind.provoked = None;
        if !self.npcs[id].mind.is_done && self.behave(id, &state) {
            self.npcs.get_mut(id).into_iter().for_each(|npc| npc.mind.is_done = true);
        }
    }

    /// A trigger that involves an enemy also makes that enemy the target.
    fn holds(&mut self, id: EntityId, trigger: Trigger, state: &AiState) -> bool {
        let (npc, body) = (&self.npcs[id], &self.world.bodies[id]);
        let is_enemy = |other: &EntityId| self.require_enemy(id, *other).is_ok();
        let enemy = match trigger {
            Trigger::FarFromHome => return body.position.distance(npc.home) > npc.template.leash,
            Trigger::Hurt => return (body.health as f32) < body.max_health as f32 * HURT_SHARE,
            Trigger::TargetLost => return npc.mind.target.is_none(),
            Trigger::InRange => {
                return npc.mind.target.is_some_and(|target| {
                    self.world.can_reach(id, target, self.longest_range(id))
                });
            }
            Trigger::Done => {
                let elapsed = (self.clock_ms() - npc.mind.since_ms) as f64 / 1000.0;
                return npc.mind.is_done || state.seconds.is_some_and(|seconds| elapsed >= seconds);
            }
            Trigger::Attacked | Trigger::AllyAttacked => npc
                .mind
                .provoked
                .filter(|heard| heard.0 == trigger)
                .map(|heard| heard.1)
                .filter(is_enemy),
            Trigger::EnemySeen => {
                let mut seen = self.nearby(id, npc.template.sight).into_iter();
                seen.find(|other| {
                    is_enemy(other) && self.world.can_reach(id, *other, npc.template.sight)
                })
            }
        };
        enemy.inspect(|&enemy| self.npcs[id].mind.target = Some(enemy)).is_some()
    }

    /// Returns whether the state's work is done.
    fn behave(&mut self, id: EntityId, state: &AiState) -> bool {
        let target = self.npcs[id].mind.target;
        match state.behaviour.get_ref() {
            Behaviour::Idle => false,
            Behaviour::Wander => self.wander(id),
            Behaviour::Patrol => self.patrol(id),
            Behaviour::Gather => {
                let nearest = |game: &mut Self| {
                    game.nearby(id, game.npcs[id].template.sight)
                        .into_iter()
                        .find(|node| game.nodes.contains_key(node))
                };
                self.perform(id, |game| nearest(game).map(Action::Gather)).is_some()
            }
            Behaviour::Chase => self.pursue(id, target.map(Action::Follow)),
            Behaviour::Attack => {
                target.into_iter().for_each(|target| self.cast_a_spell(id, target));
                self.pursue(id, target.map(Action::Attack))
            }
            Behaviour::Flee => self
                .perform(id, |game| {
                    let away = (game.position(id) - game.position(target?)).normalize_or(Vec2::X);
                    Some(Action::MoveTo(
                        game.beside(id, away * game.npcs[id].template.sight).into(),
                    ))
                })
                .is_some(),
            Behaviour::GoHome => self.go_home(id),
            Behaviour::Travel => self
                .perform(id, |_| Some(Action::UsePortal(state.zone.as_ref()?.get_ref().clone())))
                .is_some(),
            Behaviour::Custom(name) => self
                .setup
                .clone()
                .behaviours
                .get(name)
                .is_some_and(|think| think(&mut Zone(self), id, target)),
        }
    }

    /// Starts an action unless one is running. Once it has ended, returns whether it succeeded.
    fn perform(
        &mut self,
        id: EntityId,
        choose: impl FnOnce(&mut Self) -> Option<Action>,
    ) -> Option<bool> {
        if self.npcs[id].mind.action_ended.is_none() && !self.activities.contains_key(&id) {
            let has_begun = choose(self).is_some_and(|action| self.act(id, action).is_ok());
            if !has_begun {
                return Some(false);
            }
        }
        self.npcs[id].mind.action_ended.take()
    }

    /// A pursuit that ends, for whatever reason, has lost its target.
    fn pursue(&mut self, id: EntityId, action: Option<Action>) -> bool {
        let has_ended = self.perform(id, |_| action).is_some();
        self.npcs[id].mind.target.take_if(|_| has_ended);
        has_ended
    }

    fn cast_a_spell(&mut self, id: EntityId, enemy: EntityId) {
        let (template, body) = (self.npcs[id].template.clone(), &self.world.bodies[id]);
        let share = body.health as f32 / body.max_health as f32;
        for entry in template
            .spells
            .iter()
            .filter(|entry| entry.below_health.is_none_or(|limit| share < limit))
        {
            let spell = &self.content.combat.spell[entry.spell.get_ref()];
            let would_miss = spell.is_harmful()
                && spell.range == 0.0
                && !self.world.can_reach(id, enemy, spell.radius);
            let cast = Action::Cast {
                spell: entry.spell.get_ref().clone(),
                target: if spell.is_harmful() { enemy } else { id },
            };
            if !would_miss && self.act(id, cast).is_ok() {
                return;
            }
        }
    }

    fn wander(&mut self, id: EntityId) -> bool {
        let (clock_ms, npc) = (self.clock_ms(), &mut self.npcs[id]);
        if npc.mind.rests_until_ms <= clock_ms {
            npc.mind.rests_until_ms = clock_ms + self.rng.random_range(WANDER_PAUSE_MS);
            let offset = Vec2::from_angle(self.rng.random_range(0.0..std::f32::consts::TAU))
                * npc.template.roam
                * self.rng.random::<f32>();
            let goal = npc.home + offset;
            // A stroll is not worth a search.
            if is_clear(&self.world.zone.terrain, self.position(id), goal) {
                let _ = self.act(id, Action::MoveTo(goal.into()));
            }
        }
        false
    }

    /// Round the corners of its spawner's shape. One lap is done.
    fn patrol(&mut self, id: EntityId) -> bool {
        let zone = self.world.zone.clone();
        let Origin::Spawner(index) = self.npcs[id].origin else { return true };
        let corners = zone.spawners[index].area.corners();
        let corner = corners.get(self.npcs[id].mind.waypoint);
        if self.perform(id, |_| Some(Action::MoveTo((*corner?).into()))).is_none() {
            return false;
        }
        let waypoint = &mut self.npcs[id].mind.waypoint;
        *waypoint = (*waypoint + 1) % corners.len().max(1);
        *waypoint == 0
    }

    /// Whatever happens on the way, it ends at home, whole, and ready to be fought again.
    fn go_home(&mut self, id: EntityId) -> bool {
        self.npcs[id].mind.target = None;
        let home = self.npcs[id].home;
        let is_late = self.clock_ms() - self.npcs[id].mind.since_ms > HOMECOMING_MS;
        match self.perform(id, |_| Some(Action::MoveTo(home.into()))) {
            None if !is_late => return false,
            Some(true) => {}
            _ => {
                self.stop(id);
                self.world.bodies[id].teleport(home, &self.world.zone);
            }
        }
        self.heal(id, u32::MAX);
        self.npcs[id].attackers.clear();
        self.conditions[id].mana_spent = 0;
        self.dismiss_summons_of(id);
        true
    }
}
