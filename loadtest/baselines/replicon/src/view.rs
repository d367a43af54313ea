//! What a bot knows of the world. It reads Replicon's two kinds of message without a Bevy app,
//! since a thousand apps would leave no core to the server.

use anyhow::ensure;
use bevy::ecs::entity::{Entity, EntityHashMap};
use bevy_replicon::bytes::Bytes;
use bevy_replicon::postcard_utils::{entity_from_buf, from_buf};

use crate::protocol::Position;

// Replicon keeps its flags private: these are from its `message_flags.rs`.
const DESPAWNS: u8 = 0b100;
const CHANGES: u8 = 0b1_0000;
const MUTATIONS: u8 = 0b100;

#[derive(Default)]
pub struct View {
    positions: EntityHashMap<Position>,
}

/// What a message of mutations held.
pub struct Mutations {
    /// To be sent back, or the server keeps repeating them.
    pub receipt: [u8; 2],
    pub tick: u32,
    /// How many of those in view have a new position.
    pub moves: u64,
}

impl View {
    /// A player is in their own view.
    pub fn others(&self) -> usize {
        self.positions.len().saturating_sub(1)
    }

    /// Applies a reliable message, of who left the view and who entered it.
    pub fn update(&mut self, mut message: Bytes) -> anyhow::Result<()> {
        let (flags, _tick): (u8, u32) = from_buf(&mut message)?;
        ensure!(flags & !(DESPAWNS | CHANGES) == 0, "an update has the flags {flags:#b}");
        if flags & DESPAWNS != 0 {
            // The last list has no length, and runs to the end.
            let mut left = if flags & CHANGES != 0 { from_buf(&mut message)? } else { usize::MAX };
            while left > 0 && !message.is_empty() {
                let gone = entity_from_buf(&mut message)?;
                ensure!(self.positions.remove(&gone).is_some(), "{gone} left, but never came");
                left -= 1;
            }
        }
        while !message.is_empty() {
            let (entity, position) = read_position(&mut message)?;
            self.positions.insert(entity, position);
        }
        Ok(())
    }

    /// Applies an unreliable message, of who moved.
    pub fn mutate(&mut self, mut message: Bytes) -> anyhow::Result<Mutations> {
        let (flags, receipt, _update_tick, tick): (u8, [u8; 2], u32, u32) = from_buf(&mut message)?;
        ensure!(flags == MUTATIONS, "mutations have the flags {flags:#b}");
        let mut moves = 0;
        while !message.is_empty() {
            let (entity, position) = read_position(&mut message)?;
            if let Some(known) = self.positions.get_mut(&entity) {
                moves += u64::from(std::mem::replace(known, position) != position);
            }
        }
        Ok(Mutations { receipt, tick, moves })
    }
}

fn read_position(message: &mut Bytes) -> anyhow::Result<(Entity, Position)> {
    let entity = entity_from_buf(message)?;
    let size: usize = from_buf(message)?;
    let before = message.len();
    let (_component, position): (usize, Position) = from_buf(message)?;
    ensure!(before - message.len() == size, "{entity} has more than a position");
    Ok((entity, position))
}
