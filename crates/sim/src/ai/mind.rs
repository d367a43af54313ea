//! One NPC's state machine: when it changes state, and what each state has it do.

use alloc::sync::Arc;

use rand::RngExt;
use serde::Serialize;
use zoneline_content::{AiMachine, AiState, Behaviour, Trigger};
use zoneline_model::prelude::*;
use zoneline_model::{EntityId, Rng, Vec2};
use zoneline_proto::EntityKind;

use crate::action::Action;
use crate::bus::{Bus, Signal};
use crate::facts::Facts;
use crate::npcs::{Npc, Origin};
use crate::{combat, stats};

const HURT_SHARE: f32 = 0.3;
const WANDER_PAUSE_MS: core::ops::Range<i64> = 2000..6000;
/// An NPC that has not walked home by then is put there.
const HOMECOMING_MS: i64 = 20_000;

#[derive(Serialize)]
pub(crate) struct Mind {
    npc: EntityId,
    #[serde(skip)]
    machine: Arc<AiMachine>,
    state_name: String,
    #[serde(skip)]
    state: Arc<AiState>,
    since_ms: i64,
    is_done: bool,
    /// Whether its last action in this state succeeded, once that has ended.
    action_ended: Option<bool>,
    target: Option<EntityId>,
    /// What it has heard since it last thought, and who did it.
    provoked: Option<(Trigger, EntityId)>,
    rests_until_ms: i64,
    waypoint: usize,
}

/// What a mind wants of its body.
pub(crate) enum Intention {
    /// Cast the first of `spells` that works, begin `action`, and then [`Mind::review`].
    Act { spells: Vec<Action>, action: Option<Action> },
    /// Ask the studio's behaviour of this name, and [`Mind::finish_state`] if that is done.
    AskRules { behaviour: String, target: Option<EntityId> },
}

impl Mind {
    pub(super) fn new(npc: EntityId, machine: Arc<AiMachine>, since_ms: i64) -> Self {
        let state_name = machine.start.get_ref().clone();
        Self {
            npc,
            state: machine.states[&state_name].clone(),
            state_name,
            machine,
            since_ms,
            is_done: false,
            action_ended: None,
            target: None,
            provoked: None,
            rests_until_ms: 0,
            waypoint: 0,
        }
    }

    pub(crate) fn state_name(&self) -> &str {
        &self.state_name
    }

    pub(crate) fn target(&self) -> Option<EntityId> {
        self.target
    }

    /// Whether its target is one to fight, so that the threat table may give it another.
    pub(crate) fn is_fighting(&self) -> bool {
        match self.state.behaviour.get_ref() {
            Behaviour::Chase | Behaviour::Attack => true,
            Behaviour::Custom(_) => self.target.is_some(),
            _ => false,
        }
    }

    /// Whether it is on its way home, and no blow will turn it round.
    pub(crate) fn is_retreating(&self) -> bool {
        let is_homing = *self.state.behaviour.get_ref() == Behaviour::GoHome && !self.is_done;
        is_homing && !self.state.on.contains_key(&Trigger::Attacked)
    }

    /// Its state goes on with this target. With `None`, nothing changes.
    pub(crate) fn turn_to(&mut self, target: Option<EntityId>) {
        if target.is_some() && target != self.target {
            (self.target, self.is_done, self.action_ended) = (target, false, None);
        }
    }

    pub(crate) fn finish_state(&mut self) {
        self.is_done = true;
    }

    pub(crate) fn end_action(&mut self, succeeded: bool) {
        self.action_ended = Some(succeeded);
    }

    /// The journey that the state of this name began is over.
    pub(super) fn arrive_in(&mut self, name: &str) {
        self.is_done = self.enter(name);
    }

    /// Takes an edited machine, and stays in its state if that is still there.
    pub(super) fn retrain(&mut self, machine: Arc<AiMachine>) {
        self.machine = machine.clone();
        if !self.enter(&self.state_name.clone()) {
            self.enter(machine.start.get_ref());
            self.is_done = false;
        }
    }

    /// Whether it must go on thinking with no player near.
    pub(super) fn is_busy(&self) -> bool {
        let is_on_its_way =
            matches!(self.state.behaviour.get_ref(), Behaviour::GoHome | Behaviour::Travel);
        self.target.is_some() || (is_on_its_way && !self.is_done)
    }

    /// The same notice of a blow that players get.
    pub(crate) fn hear_blow(&mut self, attacker: EntityId, victim: EntityId, facts: &Facts) {
        let Some(own) = facts.npcs.template(self.npc) else { return };
        let is_ally =
            |other| Arc::ptr_eq(other, own) && facts.scene.can_reach(self.npc, victim, own.sight);
        if attacker == victim {
            return;
        }
        if victim == self.npc {
            self.provoked = Some((Trigger::Attacked, attacker));
        } else if facts.npcs.template(victim).is_some_and(is_ally) {
            self.provoked.get_or_insert((Trigger::AllyAttacked, attacker));
        }
    }

    /// Follows the first trigger that holds. Returns whether one did.
    pub(crate) fn reconsider(&mut self, facts: &Facts) -> bool {
        let Some(npc) = facts.npcs.get(self.npc) else { return false };
        self.target.take_if(|target| combat::require_enemy(facts, self.npc, *target).is_err());
        let state = self.state.clone();
        let next = state.on.iter().find(|&(&trigger, _)| self.holds(trigger, npc, facts));
        self.provoked = None;
        let Some((_, name)) = next else { return false };
        self.begin(name.get_ref(), facts)
    }

    /// Starts a state afresh. Returns whether the machine has it.
    pub(crate) fn begin(&mut self, state: &str, facts: &Facts) -> bool {
        let is_known = self.enter(state);
        if is_known {
            (self.since_ms, self.is_done, self.action_ended) = (facts.clock.game_ms(), false, None);
        }
        is_known
    }

    pub(crate) fn turn_on(&mut self, target: Option<EntityId>) {
        (self.target, self.action_ended) = (target, None);
        self.provoked = target.map(|target| (Trigger::Attacked, target));
    }

    /// `None` once the state's work is done. `is_acting` if its last action is still running.
    pub(crate) fn intention(
        &mut self,
        is_acting: bool,
        facts: &Facts,
        rng: &mut Rng,
    ) -> Option<Intention> {
        let (npc, mut spells) = (facts.npcs.get(self.npc)?, Vec::new());
        match self.state.behaviour.get_ref() {
            _ if self.is_done => return None,
            Behaviour::Idle => return None,
            Behaviour::Custom(name) => {
                return Some(Intention::AskRules { behaviour: name.clone(), target: self.target });
            }
            Behaviour::Wander => {
                return Some(Intention::Act { spells, action: self.stroll(npc, facts, rng) });
            }
            Behaviour::Patrol if !matches!(npc.origin(), Origin::Spawner(_)) => {
                self.is_done = true;
                return None;
            }
            Behaviour::Attack => spells.extend(
                self.target.into_iter().flat_map(|enemy| fitting_spells(self.npc, enemy, facts)),
            ),
            Behaviour::GoHome => self.target = None,
            _ => {}
        }
        let is_free = self.action_ended.is_none() && !is_acting;
        let action = is_free.then(|| self.next_action(npc, facts)).flatten();
        if is_free && action.is_none() {
            self.end_action(false);
        }
        Some(Intention::Act { spells, action })
    }

    /// Draws the conclusion from an action that has ended, if one has.
    pub(crate) fn review(&mut self, facts: &Facts, bus: &mut Bus) {
        let Some(npc) = facts.npcs.get(self.npc) else { return };
        let ended = self.action_ended.take();
        self.is_done = match self.state.behaviour.get_ref() {
            Behaviour::Idle | Behaviour::Wander | Behaviour::Custom(_) => false,
            Behaviour::Gather | Behaviour::Flee | Behaviour::Travel => ended.is_some(),
            // A pursuit that ends, for whatever reason, has lost its target.
            Behaviour::Chase | Behaviour::Attack => ended.inspect(|_| self.target = None).is_some(),
            // One lap is done.
            Behaviour::Patrol => ended.is_some_and(|_| {
                self.waypoint = (self.waypoint + 1) % patrol_route(npc, facts).len().max(1);
                self.waypoint == 0
            }),
            // Whatever happens on the way, it ends at home.
            Behaviour::GoHome => {
                let is_over =
                    ended.is_some() || facts.clock.game_ms() - self.since_ms > HOMECOMING_MS;
                if is_over {
                    bus.signal(Signal::CameHome {
                        npc: self.npc,
                        is_stranded: ended != Some(true),
                    });
                }
                is_over
            }
        };
    }

    /// Returns whether the machine has such a state.
    fn enter(&mut self, name: &str) -> bool {
        let Some(state) = self.machine.states.get(name) else { return false };
        (self.state, self.state_name) = (state.clone(), name.to_owned());
        true
    }

    /// A trigger that involves an enemy also makes that enemy the target.
    fn holds(&mut self, trigger: Trigger, npc: &Npc, facts: &Facts) -> bool {
        let (id, scene, template) = (self.npc, &facts.scene, npc.template());
        let is_enemy = |other: &EntityId| combat::require_enemy(facts, id, *other).is_ok();
        let enemy = match trigger {
            Trigger::FarFromHome => {
                return scene[id].position().distance(npc.home()) > template.leash;
            }
            Trigger::Hurt => {
                return (scene[id].health() as f32) < scene[id].max_health() as f32 * HURT_SHARE;
            }
            Trigger::TargetLost => return self.target.is_none(),
            Trigger::InRange => {
                return self.target.is_some_and(|target| {
                    scene.can_reach(id, target, stats::longest_range(facts, id))
                });
            }
            Trigger::Done => {
                let elapsed = (facts.clock.game_ms() - self.since_ms) as f64 / 1000.0;
                return self.is_done
                    || self.state.seconds.is_some_and(|seconds| elapsed >= seconds);
            }
            Trigger::Attacked | Trigger::AllyAttacked => self
                .provoked
                .filter(|heard| heard.0 == trigger)
                .map(|heard| heard.1)
                .filter(is_enemy),
            Trigger::EnemySeen => {
                let mut seen = scene.nearby(id, template.sight).into_iter();
                // It also sees whoever shoots at it from beyond its sight.
                let archer =
                    self.provoked.filter(|heard| heard.0 == Trigger::Attacked).map(|heard| heard.1);
                seen.find(|other| is_enemy(other) && scene.can_reach(id, *other, template.sight))
                    .or(archer.filter(is_enemy))
            }
        };
        enemy.inspect(|&enemy| self.target = Some(enemy)).is_some()
    }

    fn next_action(&self, npc: &Npc, facts: &Facts) -> Option<Action> {
        let (id, scene, sight) = (self.npc, &facts.scene, npc.template().sight);
        Some(match self.state.behaviour.get_ref() {
            Behaviour::Idle | Behaviour::Wander | Behaviour::Custom(_) => return None,
            Behaviour::Patrol => {
                let corner = *patrol_route(npc, facts).get(self.waypoint)?;
                Action::walk_to(corner.extend(npc.home().z))
            }
            Behaviour::Gather => {
                let mut seen = scene.nearby(id, sight).into_iter();
                Action::Gather(seen.find(|&other| scene[other].kind() == EntityKind::Node)?)
            }
            Behaviour::Chase => Action::Follow(self.target?),
            Behaviour::Attack => Action::Attack(self.target?),
            Behaviour::Flee => {
                let away = (scene[id].position() - scene[self.target?].position())
                    .truncate()
                    .normalize_or(Vec2::X);
                Action::walk_to(scene.beside(id, away * sight))
            }
            Behaviour::GoHome => Action::walk_to(npc.home()),
            Behaviour::Travel => Action::UsePortal(self.state.zone.as_ref()?.get_ref().clone()),
        })
    }

    fn stroll(&mut self, npc: &Npc, facts: &Facts, rng: &mut Rng) -> Option<Action> {
        if self.rests_until_ms > facts.clock.game_ms() {
            return None;
        }
        self.rests_until_ms = facts.clock.game_ms() + rng.random_range(WANDER_PAUSE_MS);
        let direction = Vec2::from_angle(rng.random_range(0.0..core::f32::consts::TAU));
        let goal = npc.home().truncate() + direction * npc.template().roam * rng.random::<f32>();
        let (terrain, here) = (&facts.scene.zone().terrain, facts.scene[self.npc].position());
        let goal = terrain.floor_for(goal.into(), Some(here.z))?;
        // A stroll is not worth a search.
        terrain.is_clear(here, goal).then(|| Action::walk_to(goal))
    }
}

/// Those of an NPC's spells that suit the moment.
pub(crate) fn fitting_spells(
    id: EntityId,
    enemy: EntityId,
    facts: &Facts,
) -> impl Iterator<Item = Action> {
    let body = &facts.scene[id];
    let share = body.health() as f32 / body.max_health() as f32;
    facts.npcs.template(id).into_iter().flat_map(|npc| &npc.spells).filter_map(move |entry| {
        let (name, is_due) =
            (entry.spell.get_ref(), entry.below_health.is_none_or(|limit| share < limit));
        let spell = &facts.content.combat.spell[name];
        let would_miss = spell.is_harmful()
            && spell.range == 0.0
            && !facts.scene.can_reach(id, enemy, spell.radius);
        let target = if spell.is_harmful() { enemy } else { id };
        (is_due && !would_miss).then(|| Action::Cast { spell: name.clone(), target })
    })
}

/// The corners of its spawner's shape.
fn patrol_route<'a>(npc: &Npc, facts: &'a Facts) -> &'a [Vec2] {
    match *npc.origin() {
        Origin::Spawner(index) => facts.scene.zone().spawners[index].area.corners(),
        _ => &[],
    }
}
