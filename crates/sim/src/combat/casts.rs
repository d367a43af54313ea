//! The casts that take time: winding up, and then perhaps channelling.

use alloc::collections::BTreeMap;

use serde::Serialize;
use zoneline_model::EntityId;
use zoneline_model::prelude::*;
use zoneline_proto::Casting;

use super::spells::{Aim, Cast};
use crate::bus::{Bus, Signal};
use crate::clock::Clock;
use crate::facts::Facts;

#[derive(Default, Serialize)]
pub(crate) struct Casts {
    /// By their casters.
    running: BTreeMap<EntityId, Running>,
}

#[derive(Serialize)]
struct Running {
    cast: Cast,
    start_ms: i64,
    end_ms: i64,
    /// Of a channel: when it next takes effect, and how often.
    beat: Option<(i64, i64)>,
}

pub(crate) enum Due {
    /// It is still running, so that it can yet be interrupted.
    WoundUp(Cast),
    Beat(Cast),
    Spent,
}

impl Casts {
    pub(crate) fn of(&self, caster: EntityId) -> Option<&Cast> {
        Some(&self.running.get(&caster)?.cast)
    }

    pub(crate) fn casters(&self) -> Vec<EntityId> {
        self.running.keys().copied().collect()
    }

    pub(crate) fn wind_up(&mut self, cast: Cast, clock: &Clock, bus: &mut Bus) {
        let end_ms = clock.game_ms_after(cast.spell.cast_seconds);
        self.put(Running { cast, start_ms: clock.game_ms(), end_ms, beat: None }, bus);
    }

    pub(crate) fn channel(&mut self, cast: Cast, clock: &Clock, bus: &mut Bus) {
        let Some(channel) = &cast.spell.channel else { return };
        let (start_ms, first_ms) = (clock.game_ms(), clock.game_ms_after(channel.every_seconds));
        let (end_ms, beat) =
            (clock.game_ms_after(channel.seconds), Some((first_ms, first_ms - start_ms)));
        self.put(Running { cast, start_ms, end_ms, beat }, bus);
    }

    /// Takes any id.
    pub(crate) fn end(&mut self, caster: EntityId, bus: &mut Bus) -> Option<Cast> {
        let ended = self.running.remove(&caster)?;
        bus.signal(Signal::StatusChanged(caster));
        Some(ended.cast)
    }

    /// The next thing that has come due in this caster's cast.
    pub(crate) fn next_due(&mut self, caster: EntityId, clock: &Clock) -> Option<Due> {
        let Running { cast, end_ms, beat, .. } = self.running.get_mut(&caster)?;
        match beat {
            Some((next_ms, every_ms)) if *next_ms <= clock.game_ms().min(*end_ms) => {
                *next_ms += *every_ms;
                Some(Due::Beat(cast.clone()))
            }
            _ if clock.game_ms() < *end_ms => None,
            Some(_) => Some(Due::Spent),
            None => Some(Due::WoundUp(cast.clone())),
        }
    }

    pub(super) fn to_wire(&self, caster: EntityId, facts: &Facts) -> Option<Casting> {
        let Running { cast, start_ms, end_ms, beat } = self.running.get(&caster)?;
        Some(Casting {
            spell: cast.name.clone(),
            start_tick: facts.tick_at(*start_ms),
            end_tick: facts.tick_at(*end_ms),
            channelled: beat.is_some(),
            target: if let Aim::Entity(target) = cast.aim { target.number() } else { 0 },
            footprint: cast.footprint(facts),
            harmful: cast.spell.is_harmful(),
        })
    }

    fn put(&mut self, running: Running, bus: &mut Bus) {
        bus.signal(Signal::StatusChanged(running.cast.caster));
        self.running.insert(running.cast.caster, running);
    }
}
