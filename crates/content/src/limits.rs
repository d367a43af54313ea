//! The keys of `[limits]` that loading a world, or playing in it, depends on.

use serde::{Deserialize, Serialize};
use zoneline_model::Rate;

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
        }
    }
}

impl WorldLimits {
    pub fn chats(&self) -> Rate {
        Rate::per_minute(self.chats_per_minute, self.chat_burst)
    }

    pub fn open_chat_bytes(&self) -> Rate {
        Rate::with_seconds_of_burst(self.open_chat_bytes_per_second, 8)
    }
}
