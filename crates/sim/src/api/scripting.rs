//! What a scripting language implements. It acts through the same `Zone` and `World` as Rust does.

#![allow(missing_docs)]

use alloc::sync::Arc;

use zoneline_model::prelude::*;
use zoneline_model::{EntityId, Refusal};

use super::rules::QuestStep;
use super::world::{NewCharacter, World};
use super::zone::Zone;
use crate::attempt::Attempt;
use crate::combat::Hit;
use crate::event::Event;

pub trait ScriptEngine: Send + Sync {
    /// Called once a layer's world has scripts. None has run yet.
    fn for_layer(&self) -> Arc<dyn LayerScripts>;
    fn for_node(&self) -> Box<dyn NodeScripts>;
}

/// Scripts come before a studio's Rust. `None` is their answer to what they have no handler for.
pub trait LayerScripts: Send + Sync {
    /// Runs the world's scripts, unless they are those that it ran last.
    fn load(&self, zone: &mut Zone<'_>);
    /// Unless it refuses, it has put the reply off.
    fn on_message(
        &self,
        zone: &mut Zone<'_>,
        player: EntityId,
        kind: &str,
        body: &[u8],
    ) -> Option<Result<(), Refusal>>;
    fn on_event(&self, zone: &mut Zone<'_>, event: &Event);
    fn permit(
        &self,
        zone: &mut Zone<'_>,
        actor: EntityId,
        attempt: &Attempt,
    ) -> Result<(), Refusal>;
    /// `damage` is what the Rust rules make of it.
    fn damage(&self, zone: &mut Zone<'_>, hit: &Hit, damage: u32) -> u32;
    fn behave(
        &self,
        zone: &mut Zone<'_>,
        behaviour: &str,
        npc: EntityId,
        target: Option<EntityId>,
    ) -> Option<bool>;
    fn use_item(
        &self,
        zone: &mut Zone<'_>,
        effect_type: u32,
        player: EntityId,
        value: u32,
    ) -> Option<()>;
    fn quest_step(
        &self,
        zone: &mut Zone<'_>,
        command: &str,
        step: &mut QuestStep<'_>,
    ) -> Option<bool>;
}

/// Each method first follows any edit of the world's scripts.
pub trait NodeScripts: Send {
    fn load(&mut self, world: &mut World<'_>);
    fn allow_name(&mut self, world: &mut World<'_>, name: &str) -> Result<(), Refusal>;
    fn create_character(
        &mut self,
        world: &mut World<'_>,
        name: &str,
        payload: &[u8],
        new: &mut NewCharacter,
    ) -> Result<(), Refusal>;
    fn on_call(
        &mut self,
        world: &mut World<'_>,
        name: &str,
        argument: &str,
    ) -> Option<Result<String, Refusal>>;
}
