//! The `[accounts]` of `world.toml`.

use schemars::JsonSchema;
use serde::Deserialize;
use zoneline_content::Within;

use super::JwtSettings;

#[derive(Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct AccountSettings {
    /// Whether players may make password accounts.
    pub(crate) registration: bool,
    /// How many characters an account may have.
    #[serde(with = "Within::<u32, 1, 1000>")]
    pub(crate) max_characters: u32,
    /// How many characters an account may create in a day, deleted ones included. 0 is no limit.
    #[serde(with = "Within::<u32, 0, 1_000_000>")]
    pub(crate) new_characters_per_day: u32,
    /// How many players may be in the world, on all its nodes. Further ones queue. 0 is no limit.
    #[serde(with = "Within::<u32, 0, 10_000_000>")]
    pub(crate) max_online: u32,
    /// The lowest `client_build` that may log in or resume. A client that names none has 0.
    #[serde(with = "Within::<u32, 0, 4_294_967_295>")]
    pub(crate) min_client_build: u32,
    /// What a client with a lower build is told.
    pub(crate) old_client_message: String,
    /// Whether a mute holds for all the characters of an account.
    pub(crate) mute_whole_account: bool,
    /// Threads that hash passwords. Each takes 19 MiB while it does.
    #[serde(with = "Within::<u32, 1, 64>")]
    pub(crate) hash_workers: u32,
    /// Logins with tokens from a studio's own service.
    pub(crate) jwt: JwtSettings,
}

impl Default for AccountSettings {
    fn default() -> Self {
        Self {
            registration: true,
            max_characters: 10,
            new_characters_per_day: 100,
            max_online: 0,
            min_client_build: 0,
            old_client_message: "this version of the game is too old; please update it".into(),
            mute_whole_account: true,
            hash_workers: 2,
            jwt: JwtSettings::default(),
        }
    }
}
