//! Identifiers, each a type of its own so that they cannot be mixed up.

macro_rules! id {
    ($(#[$doc:meta])* $visibility:vis $name:ident($number:ty)) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        $visibility struct $name(#[doc(hidden)] pub $number);

        impl core::fmt::Display for $name {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                self.0.fmt(f)
            }
        }
    };
}

id!(pub AccountId(u64));
id!(
    #[derive(serde::Deserialize, serde::Serialize)]
    #[serde(transparent)]
    pub CharacterId(u64)
);
id!(
    /// One stack of items, for as long as it exists.
    pub ItemId(u64)
);
id!(
    #[derive(serde::Deserialize, serde::Serialize)]
    #[serde(transparent)]
    pub TemplateId(u32)
);
id!(
    /// A body in one zone. It converts to and from the `entity_id` of the wire.
    pub EntityId(u32)
);
id!(
    /// A zone's place in `world.toml`. Only names are stored.
    pub ZoneId(usize)
);

impl EntityId {
    #[doc(hidden)]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl From<u32> for EntityId {
    fn from(number: u32) -> Self {
        Self(number)
    }
}

impl From<EntityId> for u32 {
    fn from(id: EntityId) -> Self {
        id.0
    }
}
