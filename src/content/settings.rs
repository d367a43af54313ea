//! The keys of `world.toml`, with their defaults and ranges.
//!
//! Editors show the doc comment of each field, through the JSON Schema.

use std::net::{IpAddr, Ipv6Addr, SocketAddr};
use std::path::PathBuf;
use std::time::Duration;

use ipnet::IpNet;
use schemars::JsonSchema;
use serde::Deserialize;
use toml::Spanned;

use super::economy::{ItemCount, check_templates};
use super::problem::unknown;
use super::toml_file::{TomlFile, Within};
use super::zone_settings::ZoneSettings;
use super::{Catalog, Legend, Limits, Problems};
use crate::base::ZoneId;

const JWT_ALGORITHMS: [&str; 12] = [
    "HS256", "HS384", "HS512", "RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256",
    "ES384", "EdDSA",
];

/// The settings and the zones of a Zoneline world.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(title = "world.toml")]
pub(crate) struct Settings {
    /// The addresses that the server listens on.
    pub(crate) server: ServerSettings,
    /// The certificate for TLS, secure WebSockets and QUIC.
    pub(crate) tls: TlsSettings,
    /// How a player carries on after losing the connection.
    pub(crate) resume: ResumeSettings,
    /// Where accounts, characters and items are stored.
    pub(crate) database: DatabaseSettings,
    /// How players register and log in.
    pub(crate) accounts: AccountSettings,
    /// What every character starts with and can do.
    pub(crate) characters: CharacterSettings,
    /// Bounds on clients and on world files.
    pub(crate) limits: Limits,
    /// How several processes share the world.
    pub(crate) cluster: ClusterSettings,
    /// Which names in the maps mean walls, spawns, portals and the rest.
    pub(super) legend: Legend,
    /// The zones. A world needs at least one.
    #[schemars(with = "Vec<ZoneSettings>")]
    pub(super) zone: Vec<Spanned<ZoneSettings>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct ServerSettings {
    /// The main game endpoint, as `IP:PORT`.
    pub(crate) listen: SocketAddr,
    /// Whether each game endpoint also takes QUIC, on the UDP port of its number.
    pub(crate) quic: bool,
    /// The address of the playable page and of WebSocket clients, as `IP:PORT`.
    pub(crate) http: Option<SocketAddr>,
    /// The address of the console, the metrics and the admin API, as `IP:PORT`.
    pub(crate) admin: Option<SocketAddr>,
    /// Addresses or networks, such as a proxy's, that have no limits of their own.
    #[schemars(with = "Vec<String>")]
    #[schemars(extend("default" = ["127.0.0.0/8", "::1"], "examples" = [["10.0.0.0/8"]]))]
    pub(crate) trusted_addresses: Vec<Network>,
    /// How long a shutdown waits for the last saves.
    #[serde(with = "Within::<f64, 1, 3600>")]
    pub(crate) shutdown_seconds: f64,
    /// A zone that is busy with one thing for this long is reported as stalled.
    #[serde(with = "Within::<f64, 0, 3600>")]
    pub(crate) stall_seconds: f64,
}

#[derive(Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Network(pub(crate) IpNet);

impl TryFrom<String> for Network {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let network = text.parse().or_else(|_| text.parse::<IpAddr>().map(IpNet::from));
        network
            .map(Self)
            .map_err(|_| format!("`{text}` is no IP address, nor a network such as 10.0.0.0/8"))
    }
}

impl Default for ServerSettings {
    fn default() -> Self {
        Self {
            listen: ([127, 0, 0, 1], 7777).into(),
            quic: true,
            http: None,
            admin: None,
            trusted_addresses: vec![
                Network(IpNet::new_assert([127, 0, 0, 0].into(), 8)),
                Network(IpAddr::from(Ipv6Addr::LOCALHOST).into()),
            ],
            shutdown_seconds: 10.0,
            stall_seconds: 2.0,
        }
    }
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct TlsSettings {
    /// A PEM file with the certificate chain. Without it, the server signs one itself.
    pub(crate) certificate: Option<PathBuf>,
    /// A PEM file with the certificate's private key.
    pub(crate) key: Option<PathBuf>,
    /// Whether a server with a `certificate` still takes unencrypted connections.
    pub(crate) allow_clear: bool,
}

impl TlsSettings {
    /// Without a certificate of its own, a world has no way to insist on TLS.
    pub(crate) fn takes_clear(&self) -> bool {
        self.allow_clear || self.certificate.is_none()
    }
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct ResumeSettings {
    /// How long a character stays in the world once its connection is lost.
    #[serde(with = "Within::<f64, 0, 3600>")]
    pub(crate) grace_seconds: f64,
    /// How long a session can be resumed without a new login.
    #[serde(with = "Within::<f64, 1, 2_592_000>")]
    pub(crate) token_seconds: f64,
}

impl Default for ResumeSettings {
    fn default() -> Self {
        Self { grace_seconds: 30.0, token_seconds: 600.0 }
    }
}

impl ResumeSettings {
    pub(crate) fn grace(&self) -> Duration {
        Duration::from_secs_f64(self.grace_seconds)
    }

    pub(crate) fn token_ms(&self) -> u64 {
        (self.token_seconds * 1000.0) as u64
    }
}

#[derive(Clone, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct DatabaseSettings {
    /// `sqlite://PATH`, `mariadb://...` or `postgres://...`.
    pub(crate) url: String,
    /// Threads, each with a connection. On SQLite they take turns.
    #[serde(with = "Within::<u32, 1, 64>")]
    pub(crate) workers: u32,
    /// Jobs that may wait. Further ones are answered "busy".
    #[serde(with = "Within::<u32, 1, 1_000_000>")]
    pub(crate) queue: u32,
    /// The most jobs in one commit.
    #[serde(with = "Within::<u32, 1, 1024>")]
    pub(crate) batch: u32,
    /// After this a request is answered "busy" or "outcome unknown".
    #[serde(with = "Within::<u32, 10, 60_000>")]
    pub(crate) timeout_ms: u32,
    /// How often position, health and progress are saved, if they changed.
    #[serde(with = "Within::<f64, 0, 86_400>")]
    pub(crate) save_seconds: f64,
    /// How long ledger entries are kept. 0 is for ever.
    #[serde(with = "Within::<f64, 0, 36_500>")]
    pub(crate) ledger_days: f64,
    /// How long a retried request is recognised. 0 is for ever.
    #[serde(with = "Within::<f64, 0, 36_500>")]
    pub(crate) request_id_days: f64,
}

impl Default for DatabaseSettings {
    fn default() -> Self {
        Self {
            url: "sqlite://zoneline.db".into(),
            workers: 2,
            queue: 4096,
            batch: 256,
            timeout_ms: 3000,
            save_seconds: 30.0,
            ledger_days: 0.0,
            request_id_days: 30.0,
        }
    }
}

impl DatabaseSettings {
    pub(crate) fn timeout(&self) -> Duration {
        Duration::from_millis(self.timeout_ms.into())
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct AccountSettings {
    /// Whether players may make password accounts.
    pub(crate) registration: bool,
    /// How many characters an account may have.
    #[serde(with = "Within::<u32, 1, 1000>")]
    pub(crate) max_characters: u32,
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
            hash_workers: 2,
            jwt: JwtSettings::default(),
        }
    }
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct JwtSettings {
    /// The only algorithm that is accepted.
    #[schemars(with = "String")]
    #[schemars(extend("enum" = JWT_ALGORITHMS))]
    pub(crate) algorithm: jsonwebtoken::Algorithm,
    /// A PEM file, for all but the HS algorithms, whose key is in `ZONELINE_JWT_SECRET`.
    pub(crate) public_key_file: Option<PathBuf>,
    /// If set, a token's `iss` must equal it.
    pub(crate) issuer: Option<String>,
    /// A token's `aud` must include it. Without this key, a token with `aud` is refused.
    pub(crate) audience: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct CharacterSettings {
    /// Where new characters start. By default, in the first zone.
    #[schemars(with = "Option<String>")]
    start_zone: Option<Spanned<String>>,
    /// In tiles a second.
    #[serde(with = "Within::<f32, 0, 1000>")]
    pub(crate) speed: f32,
    /// Hit points, before levels and equipment.
    #[serde(with = "Within::<u32, 1, 1_000_000_000>")]
    pub(crate) max_health: u32,
    /// The size of the bag. It is fixed when the character is created.
    #[serde(with = "Within::<u32, 1, 500>")]
    pub(crate) bag_slots: u32,
    /// The size of the bank. It is fixed when the character is created.
    #[serde(with = "Within::<u32, 0, 2000>")]
    pub(crate) bank_slots: u32,
    /// The money of a new character.
    #[serde(with = "Within::<u32, 0, 4_294_967_295>")]
    pub(crate) money: u32,
    /// The items of a new character, such as `[{ template = 1001, quantity = 10 }]`.
    pub(crate) items: Vec<ItemCount>,
    /// How near, in tiles, a vendor, bank, container or trading partner must be.
    #[serde(with = "Within::<f32, 1, 100_000>")]
    pub(crate) reach: f32,
    /// How long only its owner may take what lies on the ground.
    #[serde(with = "Within::<f64, 0, 86_400>")]
    pub(crate) loot_owner_seconds: f64,
    /// How long things lie on the ground.
    #[serde(with = "Within::<f64, 1, 31_536_000>")]
    pub(crate) loot_seconds: f64,
}

impl Default for CharacterSettings {
    fn default() -> Self {
        Self {
            start_zone: None,
            speed: 5.0,
            max_health: 100,
            bag_slots: 40,
            bank_slots: 200,
            money: 0,
            items: Vec::new(),
            reach: 4.0,
            loot_owner_seconds: 30.0,
            loot_seconds: 600.0,
        }
    }
}

#[derive(Clone, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct ClusterSettings {
    /// Names the world's subjects and buckets, so that several worlds can share one NATS.
    pub(crate) name: String,
    /// How long a node may be silent before the others take its zones.
    #[serde(with = "Within::<f64, 1, 600>")]
    pub(crate) lease_seconds: f64,
    /// How long a client has to follow a redirect.
    #[serde(with = "Within::<f64, 1, 600>")]
    pub(crate) ticket_seconds: f64,
    /// A NATS `.creds` file.
    pub(crate) credentials_file: Option<PathBuf>,
    /// PEM certificates to trust for NATS. With it, NATS must speak TLS.
    pub(crate) tls_roots: Option<PathBuf>,
    /// A PEM certificate that this node shows to NATS.
    pub(crate) tls_certificate: Option<PathBuf>,
    /// The PEM key of `tls_certificate`.
    pub(crate) tls_key: Option<PathBuf>,
}

impl Default for ClusterSettings {
    fn default() -> Self {
        Self {
            name: "zoneline".into(),
            lease_seconds: 5.0,
            ticket_seconds: 10.0,
            credentials_file: None,
            tls_roots: None,
            tls_certificate: None,
            tls_key: None,
        }
    }
}

impl ClusterSettings {
    pub(crate) fn lease(&self) -> Duration {
        Duration::from_secs_f64(self.lease_seconds)
    }

    pub(crate) fn ticket(&self) -> Duration {
        Duration::from_secs_f64(self.ticket_seconds)
    }
}

impl Settings {
    /// `None` if there are none or one is missing, since any name may then be meant.
    pub(super) fn zone_names(&self) -> Option<Vec<&str>> {
        let names: Vec<_> = self.zone.iter().map(|zone| zone.get_ref().name.as_str()).collect();
        (!names.is_empty() && !names.contains(&"")).then_some(names)
    }

    /// Checks what refers to zones and items, and returns the start zone if it is known.
    pub(super) fn check(
        &self,
        file: &TomlFile,
        catalog: Option<&Catalog>,
        problems: &mut Problems,
    ) -> Option<ZoneId> {
        let CharacterSettings { start_zone, items, bag_slots, .. } = &self.characters;
        check_templates(items.iter().map(|item| &item.template), file, catalog, problems);
        let stacks = |item: &ItemCount| {
            let template = catalog?.get(item.template())?;
            Some(u64::from(item.quantity.div_ceil(template.max_stack)))
        };
        let needed: u64 = items.iter().filter_map(stacks).sum();
        if needed > u64::from(*bag_slots) && !problems.may_hide("bag_slots") {
            let message =
                format!("the starting items need {needed} slots, and a bag has {bag_slots}");
            problems.add(file.problem(items[0].template.span(), message));
        }

        let Some(wanted) = start_zone else {
            return (!problems.may_hide("start_zone")).then_some(ZoneId(0));
        };
        let names = self.zone_names()?;
        let found = names.iter().position(|name| name == wanted.get_ref());
        if found.is_none() && !problems.may_hide(wanted.get_ref()) {
            problems.add(file.problem(wanted.span(), unknown("zone", wanted.get_ref(), names)));
        }
        found.map(ZoneId)
    }
}
