//! The `[accounts]` of `world.toml`.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Deserialize;
use zoneline_content::Within;

const JWT_ALGORITHMS: [&str; 12] = [
    "HS256", "HS384", "HS512", "RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256",
    "ES384", "EdDSA",
];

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

#[derive(Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct JwtSettings {
    /// The only algorithm that is accepted.
    #[schemars(with = "String")]
    #[schemars(extend("enum" = JWT_ALGORITHMS))]
    pub(crate) algorithm: jsonwebtoken::Algorithm,
    /// A PEM file of one or more keys, for all but the HS algorithms, whose key is in `ZONELINE_JWT_SECRET`.
    pub(crate) public_key_file: Option<PathBuf>,
    /// A file with a JSON Web Key Set, in which a token's `kid` picks the key. A reload rereads it.
    pub(crate) jwks_file: Option<PathBuf>,
    /// The URL of a JSON Web Key Set.
    pub(crate) jwks_url: Option<String>,
    /// How often the set at `jwks_url` is fetched again.
    #[serde(with = "Within::<f64, 1, 86_400>")]
    pub(crate) jwks_refresh_seconds: f64,
    /// If set, a token's `iss` must equal it.
    pub(crate) issuer: Option<String>,
    /// A token's `aud` must include it. Without this key, a token with `aud` is refused.
    pub(crate) audience: Option<String>,
}

impl Default for JwtSettings {
    fn default() -> Self {
        Self {
            algorithm: jsonwebtoken::Algorithm::HS256,
            public_key_file: None,
            jwks_file: None,
            jwks_url: None,
            jwks_refresh_seconds: 300.0,
            issuer: None,
            audience: None,
        }
    }
}
