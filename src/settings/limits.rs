//! The `[limits]` of `world.toml`.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use zoneline_content::{Within, WorldLimits};
use zoneline_model::Rate;

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Limits {
    /// How many connections may be open. Further ones are told that the server is full.
    #[serde(with = "Within::<u32, 1, 1_000_000>")]
    pub(crate) connections: u32,
    /// How many of them may come from one address.
    #[serde(with = "Within::<u32, 1, 1_000_000>")]
    pub(crate) connections_per_address: u32,
    /// How many logins may fail, or register, from one address once its burst is used.
    #[serde(with = "Within::<u32, 1, 1_000_000>")]
    pub(crate) failed_logins_per_minute: u32,
    /// How many of those may come at once.
    #[serde(with = "Within::<u32, 1, 1_000_000>")]
    pub(crate) failed_login_burst: u32,
    /// A connection that has not logged in by then is closed.
    #[serde(with = "Within::<f64, 1, 86_400>")]
    pub(crate) login_seconds: f64,
    /// A client that is silent this long is disconnected.
    #[serde(with = "Within::<f64, 1, 86_400>")]
    pub(crate) idle_seconds: f64,
    /// A larger frame from a client closes its connection.
    #[serde(with = "Within::<u32, 1024, 16_777_216>")]
    pub(crate) frame_bytes: u32,
    /// How deeply a JSON message may nest.
    #[serde(with = "Within::<u32, 4, 100>")]
    pub(crate) json_depth: u32,
    /// How many requests and inputs a connection may send once its burst is used.
    #[serde(with = "Within::<u32, 1, 1_000_000>")]
    pub(crate) requests_per_second: u32,
    /// How many of those may come at once.
    #[serde(with = "Within::<u32, 1, 1_000_000_000>")]
    pub(crate) request_burst: u32,
    /// A connection is read no faster than this, after two seconds' worth.
    #[serde(with = "Within::<u32, 1024, 1_073_741_824>")]
    pub(crate) receive_bytes_per_second: u32,
    /// A client that leaves this much unread is dropped.
    #[serde(with = "Within::<u32, 16_384, 1_073_741_824>")]
    pub(crate) send_backlog_bytes: u32,
    /// Past this many bytes of world updates a second, a client hears of far entities less often.
    #[serde(with = "Within::<u32, 256, 1_073_741_824>")]
    pub(crate) update_bytes_per_second: u32,
    /// How many chat and party requests a character may make once its burst is used.
    #[serde(with = "Within::<u32, 1, 1_000_000>")]
    pub(crate) chats_per_minute: u32,
    /// How many of those may come at once.
    #[serde(with = "Within::<u32, 1, 1_000_000>")]
    pub(crate) chat_burst: u32,
    /// How much all players together may say in a layer, and to the world, after eight seconds' worth.
    #[serde(with = "Within::<u32, 256, 100_000_000>")]
    pub(crate) open_chat_bytes_per_second: u32,
    /// How many stacks may lie on the ground of a layer for a character and the rest of its account.
    #[serde(with = "Within::<u32, 1, 5000>")]
    pub(crate) drops_per_character: u32,
    /// How many instances of a zone one account may hold. It never gets over half of `max_layers`.
    #[serde(with = "Within::<u32, 1, 1000>")]
    pub(crate) instances_per_account: u32,
    /// The size of the largest TOML file, item table or quest that loads.
    #[serde(with = "Within::<u32, 1024, 1_073_741_824>")]
    pub(crate) world_file_bytes: u32,
    /// The size of the largest map, tileset or template that loads.
    #[serde(with = "Within::<u32, 1024, 1_073_741_824>")]
    pub(crate) map_file_bytes: u32,
    /// How many tiles the layers of one map may have in all, once decompressed.
    #[serde(with = "Within::<u32, 1, 1_073_741_824>")]
    pub(crate) map_tiles: u32,
    /// How many triangles one level may have, scenery aside.
    #[serde(with = "Within::<u32, 1, 50_000_000>")]
    pub(crate) level_triangles: u32,
    /// How many cells of one level may be baked. With the default agent, a square metre has 25.
    #[serde(with = "Within::<u32, 1, 1_073_741_824>")]
    pub(crate) level_cells: u32,
    /// The size of all files together, with the objects and the scenery that maps and zones hold.
    #[serde(with = "Within::<u32, 1024, 4_294_967_295>")]
    pub(crate) world_bytes: u32,
    /// The area of all maps together. One that several zones share counts once.
    #[serde(with = "Within::<u32, 1, 4_294_967_295>")]
    pub(crate) world_tiles: u32,
    /// How many tables and lists one TOML file may have. It may have 8 values for each.
    #[serde(with = "Within::<u32, 1, 100_000_000>")]
    pub(crate) world_file_tables: u32,
    /// How many items, NPC templates, recipes, quests and so on there may be, of each kind.
    #[serde(with = "Within::<u32, 1, 100_000_000>")]
    pub(crate) names: u32,
    /// How many commands all quests together may have.
    #[serde(with = "Within::<u32, 1, 100_000_000>")]
    pub(crate) quest_steps: u32,
    /// How many NPCs and resource nodes the objects of all zones together may spawn.
    #[serde(with = "Within::<u32, 1, 1_000_000_000>")]
    pub(crate) spawns: u32,
    /// A script is stopped once it has taken this many steps without waiting.
    #[serde(with = "Within::<u32, 1000, 1_000_000_000>")]
    pub(crate) script_call_steps: u32,
    /// Once a layer's scripts have taken this many steps in a tick, the rest wait for the next.
    #[serde(with = "Within::<u32, 1000, 1_000_000_000>")]
    pub(crate) script_tick_steps: u32,
    /// The memory of one layer's scripts, their garbage included.
    #[serde(with = "Within::<u32, 2_097_152, 4_294_967_295>")]
    pub(crate) script_memory_bytes: u32,
    /// How many of a layer's tasks may wait.
    #[serde(with = "Within::<u32, 1, 50_000>")]
    pub(crate) script_tasks: u32,
    /// While this many events wait for the webhook, a commit that would add one is refused.
    #[serde(with = "Within::<u32, 1, 100_000>")]
    pub(crate) backend_events: u32,
}

impl Default for Limits {
    fn default() -> Self {
        let world = WorldLimits::default();
        Self {
            connections: 20_000,
            connections_per_address: 500,
            failed_logins_per_minute: 30,
            failed_login_burst: 100,
            login_seconds: 45.0,
            idle_seconds: 60.0,
            frame_bytes: 65_536,
            json_depth: 32,
            requests_per_second: 1000,
            request_burst: 5000,
            receive_bytes_per_second: 262_144,
            send_backlog_bytes: world.send_backlog_bytes,
            update_bytes_per_second: 131_072,
            chats_per_minute: world.chats_per_minute,
            chat_burst: world.chat_burst,
            open_chat_bytes_per_second: world.open_chat_bytes_per_second,
            drops_per_character: world.drops_per_character,
            instances_per_account: 3,
            world_file_bytes: world.world_file_bytes,
            map_file_bytes: world.map_file_bytes,
            map_tiles: world.map_tiles,
            world_bytes: world.world_bytes,
            level_triangles: world.level_triangles,
            level_cells: world.level_cells,
            world_tiles: world.world_tiles,
            world_file_tables: world.world_file_tables,
            names: world.names,
            quest_steps: world.quest_steps,
            spawns: world.spawns,
            script_call_steps: world.script_call_steps,
            script_tick_steps: world.script_tick_steps,
            script_memory_bytes: world.script_memory_bytes,
            script_tasks: world.script_tasks,
            backend_events: world.backend_events,
        }
    }
}

impl Limits {
    pub(crate) fn idle(&self) -> Duration {
        Duration::from_secs_f64(self.idle_seconds)
    }

    pub(crate) fn time_to_log_in(&self) -> Duration {
        Duration::from_secs_f64(self.login_seconds).min(self.idle())
    }

    pub(crate) fn failed_logins(&self) -> Rate {
        Rate::per_minute(self.failed_logins_per_minute, self.failed_login_burst)
    }

    pub(crate) fn requests(&self) -> Rate {
        Rate { per_second: self.requests_per_second.into(), burst: self.request_burst }
    }

    pub(crate) fn received_bytes(&self) -> Rate {
        Rate::with_seconds_of_burst(self.receive_bytes_per_second, 2)
    }

    pub(super) fn of_the_world(&self) -> WorldLimits {
        WorldLimits {
            send_backlog_bytes: self.send_backlog_bytes,
            chats_per_minute: self.chats_per_minute,
            chat_burst: self.chat_burst,
            open_chat_bytes_per_second: self.open_chat_bytes_per_second,
            drops_per_character: self.drops_per_character,
            world_file_bytes: self.world_file_bytes,
            map_file_bytes: self.map_file_bytes,
            map_tiles: self.map_tiles,
            world_bytes: self.world_bytes,
            level_triangles: self.level_triangles,
            level_cells: self.level_cells,
            world_tiles: self.world_tiles,
            world_file_tables: self.world_file_tables,
            names: self.names,
            quest_steps: self.quest_steps,
            spawns: self.spawns,
            script_call_steps: self.script_call_steps,
            script_tick_steps: self.script_tick_steps,
            script_memory_bytes: self.script_memory_bytes,
            script_tasks: self.script_tasks,
            backend_events: self.backend_events,
        }
    }
}
