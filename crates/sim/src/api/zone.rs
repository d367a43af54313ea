//! A studio's handle on one layer. It keeps nothing itself: `looking`, `acting` and `later` hand
//! each question and verb on to the features and the wiring that the stock game uses.

use alloc::sync::Arc;

use rand::RngExt;
use zoneline_content::Content;
use zoneline_model::EntityId;

use crate::door::{Diagnostic, Output};
use crate::wiring::Systems;

/// One running zone, or one layer or instance of it.
///
/// Any id may be passed to any method: one of something that is gone gives `None` or a refusal.
pub struct Zone<'a>(pub(super) &'a mut Systems);

impl<'a> Zone<'a> {
    pub(crate) fn of(layer: &'a mut Systems) -> Self {
        Self(layer)
    }

    /// Its name in `world.toml`.
    pub fn name(&self) -> &str {
        &self.0.facts.scene.zone().name
    }

    /// Which copy of the zone this is. 0 is the first.
    pub fn layer(&self) -> u32 {
        self.0.layer
    }

    /// Of an instance that [`join_instance`](Self::join_instance) has opened.
    pub fn key(&self) -> Option<&str> {
        self.0.key.as_deref()
    }

    /// Seconds since the layer opened. They pass while it is empty too, and never jump.
    pub fn time(&self) -> f64 {
        self.0.facts.clock.ms_since_opening() as f64 / 1000.0
    }

    /// Seconds since 1970.
    pub fn utc(&self) -> f64 {
        self.0.facts.clock.unix_ms() as f64 / 1000.0
    }

    /// From 0 up to 1, by the layer's seed, so that a replay rolls the same.
    pub fn random(&mut self) -> f64 {
        self.0.rng.random()
    }

    /// This layer's own value of a type, once [`data_mut`](Self::data_mut) has made it.
    pub fn data<T: 'static>(&self) -> Option<&T> {
        self.0.data.iter().find_map(|value| value.downcast_ref())
    }

    /// It starts as the type's default, outlasts reloads, and ends with the layer.
    pub fn data_mut<T: Default + Send + 'static>(&mut self) -> &mut T {
        if self.data::<T>().is_none() {
            self.0.data.push(alloc::boxed::Box::new(T::default()));
        }
        self.0.data.iter_mut().find_map(|value| value.downcast_mut()).expect("it is there now")
    }
}

/// For `zoneline-script`.
#[doc(hidden)]
impl Zone<'_> {
    pub fn reborrow(&mut self) -> Zone<'_> {
        Zone(self.0)
    }

    pub fn content(&self) -> &Arc<Content> {
        &self.0.facts.content
    }

    pub fn ticks(&self) -> u64 {
        self.0.facts.scene.tick()
    }

    /// What a look at every entity costs.
    pub fn population(&self) -> usize {
        self.0.facts.scene.bodies().len()
    }

    /// What a change of the map costs.
    pub fn map_objects(&self) -> usize {
        let zone = self.0.facts.scene.zone();
        zone.doors.len() + zone.fixtures.len() + zone.spawners.len() + zone.portals.len()
    }

    /// What a look at all of a player's state costs.
    pub fn state_keys(&self, player: EntityId) -> usize {
        self.0.facts.players.get(player).map_or(0, |character| character.progress.state.len())
    }

    pub fn report(&mut self, diagnostic: Diagnostic) {
        self.0.bus.output(Output::Diagnostic(diagnostic));
    }
}
