//! The workloads.

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Scenario {
    /// Walk in an open field, each seeing 40 to 50 others
    Plain,
    /// As plain, with every input turning a little, as an analogue stick does
    Stick,
    /// As plain, with everyone seeing everyone
    Crowd,
    /// Walk in a PvP field where all see each other, and strike once a second
    Battle,
    /// A walled map with a town, NPCs and a script: chat, shop, use the market, ask for routes,
    /// fight, loot and repeat quests
    World,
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
        matches!(self, Self::Plain | Self::Stick | Self::Crowd | Self::Battle)
    }

    /// Its bots count on the rules of a world that only the run itself can write.
    pub(crate) fn needs_own_world(self) -> bool {
        matches!(self, Self::Battle | Self::World)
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
