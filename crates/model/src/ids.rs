//! Identifiers, each a type of its own so that they cannot be mixed up.

macro_rules! id {
    ($(#[$doc:meta])* $name:ident($number:ty)) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Deserialize, serde::Serialize)]
        #[serde(transparent)]
        pub struct $name(pub $number);

        impl core::fmt::Display for $name {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                self.0.fmt(f)
            }
        }
    };
}

id!(AccountId(u64));
id!(CharacterId(u64));
id!(
    /// One stack of items, for as long as it exists.
    ItemId(u64)
);
id!(
    /// A letter, a listing, a guild or the like. No stack has the same number.
    HolderId(u64)
);
id!(TemplateId(u32));
id!(
    /// A zone's place in `world.toml`. Only names are stored.
    ZoneId(usize)
);

impl HolderId {
    /// Negative, as the ledger stores it, and below the -1 that stands for pruned entries.
    pub fn in_the_ledger(self) -> CharacterId {
        CharacterId(!self.0)
    }
}
