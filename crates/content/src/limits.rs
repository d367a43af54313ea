//! The keys of `[limits]` that loading a world, or playing in it, depends on.

use serde::{Deserialize, Serialize};
use zoneline_model::Rate;
use zoneline_model::prelude::*;

/// In one layer, however they came there.
pub const MAX_NPCS: usize = 100_000;
/// Of a dialogue's line or answer, and of a translation.
pub(crate) const MAX_TEXT_CHARS: usize = 2000;

/// The server's own table describes each key, and checks its range.
#[derive(Clone, Copy, Deserialize, Serialize)]
#[serde(default)]
pub struct WorldLimits {
    pub send_backlog_bytes: u32,
    pub chats_per_minute: u32,
    pub chat_burst: u32,
    pub open_chat_bytes_per_second: u32,
    pub drops_per_character: u32,
    pub world_file_bytes: u32,
    pub map_file_bytes: u32,
    pub map_tiles: u32,
    pub level_triangles: u32,
    pub level_cells: u32,
    pub world_bytes: u32,
    pub world_tiles: u32,
    pub world_file_tables: u32,
    pub names: u32,
    pub quest_steps: u32,
    pub spawns: u32,
    pub script_call_steps: u32,
    pub script_tick_steps: u32,
    pub script_memory_bytes: u32,
    pub script_tasks: u32,
    pub backend_events: u32,
}

impl Default for WorldLimits {
    fn default() -> Self {
        Self {
            send_backlog_bytes: 1 << 20,
            chats_per_minute: 120,
            chat_burst: 100,
            open_chat_bytes_per_second: 32_768,
            drops_per_character: 200,
            world_file_bytes: 8 << 20,
            map_file_bytes: 64 << 20,
            map_tiles: 32 << 20,
            level_triangles: 2_000_000,
            level_cells: 64 << 20,
            world_bytes: 512 << 20,
            world_tiles: 512 << 20,
            world_file_tables: 250_000,
            names: 100_000,
            quest_steps: 250_000,
            spawns: 1_000_000,
            script_call_steps: 500_000,
            script_tick_steps: 1_000_000,
            script_memory_bytes: 64 << 20,
            script_tasks: 10_000,
            backend_events: 10_000,
        }
    }
}

impl WorldLimits {
    /// The refusal, if `count` is too many of the `kind`.
    pub(crate) fn check_names(&self, kind: &str, count: usize) -> Result<(), String> {
        let most = self.names;
        if count > most as usize {
            return Err(format!("there are over {most} {kind} (`limits.names`)"));
        }
        Ok(())
    }

    pub fn chats(&self) -> Rate {
        Rate::per_minute(self.chats_per_minute, self.chat_burst)
    }

    pub fn open_chat_bytes(&self) -> Rate {
        Rate::with_seconds_of_burst(self.open_chat_bytes_per_second, 8)
    }
}
