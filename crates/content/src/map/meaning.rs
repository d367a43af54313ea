//! What a map object can be.

/// The classes that mean a link.
const LINKS: [&str; 4] = ["link", "ladder", "jump", "drop"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    Wall,
    Spawn,
    Portal,
    Vendor,
    Bank,
    Chest,
    Npc,
    Node,
    Place,
    Door,
    Region,
    /// A ladder, a jump or a drop, on a level.
    Link,
    /// Of a class that the legend lists as the game's own.
    Object,
}

impl Meaning {
    /// All that can stand in `world.toml`.
    pub(crate) const PLACEABLE: [Self; 12] = [
        Self::Wall,
        Self::Spawn,
        Self::Portal,
        Self::Vendor,
        Self::Bank,
        Self::Chest,
        Self::Npc,
        Self::Node,
        Self::Place,
        Self::Door,
        Self::Region,
        Self::Link,
    ];

    pub fn name(self) -> &'static str {
        self.stock_words()[0]
    }

    pub(super) fn stock_words(self) -> &'static [&'static str] {
        match self {
            Self::Wall => &["wall", "walls", "collision", "collisions"],
            Self::Spawn => &["spawn"],
            Self::Portal => &["portal"],
            Self::Vendor => &["vendor"],
            Self::Bank => &["bank"],
            Self::Chest => &["chest"],
            Self::Npc => &["npc"],
            Self::Node => &["node"],
            Self::Place => &["place"],
            Self::Door => &["door"],
            Self::Region => &["region"],
            Self::Link => &LINKS,
            Self::Object => &["object"],
        }
    }

    /// The properties that an object of this kind reads.
    pub(crate) fn properties(self) -> &'static [&'static str] {
        match self {
            Self::Wall | Self::Spawn | Self::Bank | Self::Place => &[],
            Self::Door | Self::Region | Self::Object => &[],
            Self::Portal => &["zone", "spawn", "x", "y", "to_z"],
            Self::Link => &["to", "one_way"],
            Self::Vendor => &["vendor"],
            Self::Chest => &["loot"],
            Self::Npc => &["npc", "count"],
            Self::Node => &["node", "count"],
        }
    }
}
