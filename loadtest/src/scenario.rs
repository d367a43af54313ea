//! The workloads, and the world that each needs.

use std::f64::consts::{PI, SQRT_2};

/// What `--npcs` adds to a field: wolves that wander, and keep an eye out for anyone who comes too near.
pub(crate) const NPCS: &str = r#"
[npc.Wolf]
hostile = true
stats = { health = 30 }
sight = 1
leash = 8
ai = "wary"

[ai.wary]
start = "roam"
states.roam = { do = "wander", on = { enemy_seen = "hunt" } }
states.hunt = { do = "chase", seconds = 1, on = { done = "home", far_from_home = "home" } }
states.home = { do = "go_home", on = { done = "roam" } }
"#;

const VIEW_RADIUS: f64 = 50.0;
const NEIGHBOURS: f64 = 50.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Scenario {
    /// Walk in an open field, each seeing 40 to 50 others
    Plain,
    /// As plain, with every input turning a little, as an analogue stick does
    Stick,
    /// As plain, with everyone seeing everyone
    Crowd,
    /// Walk through portals without pause, moving items meanwhile
    Travel,
    /// Move and split items, each bot with one request in flight
    Inventory,
    /// The demo world: travel, fight, loot, equip, trade, craft, chat, finish quests, and use mail,
    /// the market and a guild
    Play,
    /// As play, while the server is killed and started again and again
    Chaos,
    /// As play, across three nodes on NATS, one of which is killed
    Cluster,
}

impl Scenario {
    pub(crate) fn is_walk(self) -> bool {
        matches!(self, Self::Plain | Self::Stick | Self::Crowd)
    }

    /// That of its square field, or `None` for the demo world.
    pub(crate) fn side(self, bots: u32) -> Option<f64> {
        match self {
            Self::Plain | Self::Stick => {
                Some((f64::from(bots) * PI * VIEW_RADIUS.powi(2) / NEIGHBOURS).sqrt())
            }
            Self::Crowd => Some(VIEW_RADIUS / SQRT_2),
            _ => None,
        }
    }

    /// Its `world.toml`, or `None` for the demo world.
    pub(crate) fn world(self, bots: u32, npcs: u32, is_level: bool) -> Option<String> {
        let side = self.side(bots)?;
        let (ground, heights) = match is_level {
            true => ("map = \"level.gltf\"".into(), "z = -1\nheight = 2\n"),
            false => (format!("size = [{side}, {side}]"), ""),
        };
        Some(format!(
            "[limits]\nconnections = 200000\n\
             [[zone]]\nname = \"field\"\n{ground}\n\
             tick_hz = 20\nview_radius = {VIEW_RADIUS}\nmax_players = {bots}\n\
             [[zone.object]]\nclass = \"spawn\"\nat = [0, 0]\nsize = [{side}, {side}]\n{heights}\
             [[zone.object]]\nclass = \"npc\"\nnpc = \"Wolf\"\ncount = {npcs}\nat = [0, 0]\nsize = [{side}, {side}]\n{heights}"
        ))
    }

    pub(crate) fn kills_servers(self) -> bool {
        matches!(self, Self::Chaos | Self::Cluster)
    }

    /// Item bots reuse their characters, so that a second run meets the log that the first left.
    /// The others are new each time, to start spread over the field or at the tutorial.
    pub(crate) fn name_prefix(self) -> String {
        match self {
            Self::Travel | Self::Inventory => "bot".into(),
            _ => format!("b{:04x}", rand::random::<u16>()),
        }
    }
}
