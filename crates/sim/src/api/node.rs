//! The hooks that have no layer, as one node or one sandbox calls them.

#![allow(missing_docs)]

use alloc::sync::Arc;

use zoneline_content::Content;
use zoneline_model::prelude::*;
use zoneline_model::{ErrorCode, Refusal, require};

use super::rules::Rules;
use super::scripting::NodeScripts;
use super::world::{NewCharacter, Start, World, WorldAccess};

const MAX_PAYLOAD_BYTES: usize = 4096;

pub struct NodeHooks {
    pub(super) rules: Arc<dyn Rules>,
    pub(super) scripts: Option<Box<dyn NodeScripts>>,
}

impl NodeHooks {
    /// What the hooks would give in a world that has none.
    pub fn stock_start(content: &Content, payload: &[u8]) -> Result<Start, Refusal> {
        require_small(payload).and_then(|()| NewCharacter::stock(content).check(content))
    }

    pub(crate) fn load(&mut self, access: &mut dyn WorldAccess) {
        self.scripts.iter_mut().for_each(|scripts| scripts.load(&mut World(access)));
    }

    pub fn allow_name(&mut self, access: &mut dyn WorldAccess, name: &str) -> Result<(), Refusal> {
        let world = &mut World(access);
        self.scripts.iter_mut().try_for_each(|scripts| scripts.allow_name(world, name))?;
        self.rules.allow_name(world, name)
    }

    pub fn create_character(
        &mut self,
        access: &mut dyn WorldAccess,
        name: &str,
        payload: &[u8],
    ) -> Result<Start, Refusal> {
        require_small(payload)?;
        self.allow_name(access, name)?;
        let content = access.content().clone();
        let (world, mut new) = (&mut World(access), NewCharacter::stock(&content));
        self.scripts
            .iter_mut()
            .try_for_each(|scripts| scripts.create_character(world, name, payload, &mut new))?;
        self.rules.create_character(world, name, payload, &mut new)?;
        new.check(&content)
    }

    pub fn call(
        &mut self,
        access: &mut dyn WorldAccess,
        name: &str,
        argument: &str,
    ) -> Result<String, Refusal> {
        let world = &mut World(access);
        let answer =
            self.scripts.as_mut().and_then(|scripts| scripts.on_call(world, name, argument));
        answer.unwrap_or_else(|| self.rules.on_call(world, name, argument))
    }
}

fn require_small(payload: &[u8]) -> Result<(), Refusal> {
    require(
        payload.len() <= MAX_PAYLOAD_BYTES,
        ErrorCode::InvalidArgument,
        "a payload has at most 4 KiB",
    )
}
