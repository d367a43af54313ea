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
            mute_whole_account: true,
            hash_workers: 2,
            jwt: JwtSettings::default(),
        }
    }
}
