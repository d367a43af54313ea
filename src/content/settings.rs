//! The keys of `world.toml`, with their defaults and ranges.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use serde::Deserialize;
use toml::Spanned;

use super::economy::{ItemCount, check_templates};
use super::problem::unknown;
use super::toml_file::{TomlFile, within};
use super::zone::ZoneSettings;
use super::{Catalog, Problems};
use crate::base::ZoneId;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Settings {
    pub(crate) server: ServerSettings,
    pub(crate) tls: TlsSettings,
    pub(crate) resume: ResumeSettings,
    pub(crate) database: DatabaseSettings,
    pub(crate) accounts: AccountSettings,
    pub(crate) characters: CharacterSettings,
    pub(crate) limits: Limits,
    pub(crate) cluster: ClusterSettings,
    pub(super) zone: Vec<Spanned<ZoneSettings>>,
}

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct ServerSettings {
    pub(crate) listen: SocketAddr,
    pub(crate) quic: bool,
    pub(crate) http: Option<SocketAddr>,
    pub(crate) admin: Option<SocketAddr>,
    #[serde(deserialize_with = "within::<_, _, 1, 3600>")]
    pub(crate) shutdown_seconds: f64,
    /// A zone that is busy with one thing for this long is reported as stalled.
    #[serde(deserialize_with = "within::<_, _, 0, 3600>")]
    pub(crate) stall_seconds: f64,
}

impl Default for ServerSettings {
    fn default() -> Self {
        Self {
            listen: ([127, 0, 0, 1], 7777).into(),
            quic: true,
            http: None,
            admin: None,
            shutdown_seconds: 10.0,
            stall_seconds: 2.0,
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct TlsSettings {
    pub(crate) certificate: Option<PathBuf>,
    pub(crate) key: Option<PathBuf>,
    pub(crate) allow_clear: bool,
}

impl TlsSettings {
    /// Without a certificate of its own, a world has no way to insist on TLS.
    pub(crate) fn takes_clear(&self) -> bool {
        self.allow_clear || self.certificate.is_none()
    }
}

#[derive(Clone, Copy, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct ResumeSettings {
    #[serde(deserialize_with = "within::<_, _, 0, 3600>")]
    pub(crate) grace_seconds: f64,
    #[serde(deserialize_with = "within::<_, _, 1, 2_592_000>")]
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

#[derive(Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct DatabaseSettings {
    pub(crate) url: String,
    #[serde(deserialize_with = "within::<_, _, 1, 64>")]
    pub(crate) workers: u32,
    #[serde(deserialize_with = "within::<_, _, 1, 1_000_000>")]
    pub(crate) queue: u32,
    #[serde(deserialize_with = "within::<_, _, 1, 1024>")]
    pub(crate) batch: u32,
    #[serde(deserialize_with = "within::<_, _, 10, 60_000>")]
    pub(crate) timeout_ms: u32,
    #[serde(deserialize_with = "within::<_, _, 0, 86_400>")]
    pub(crate) save_seconds: f64,
    /// 0 keeps every entry.
    #[serde(deserialize_with = "within::<_, _, 0, 36_500>")]
    pub(crate) ledger_days: f64,
    /// 0 keeps every id.
    #[serde(deserialize_with = "within::<_, _, 0, 36_500>")]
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

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct AccountSettings {
    pub(crate) registration: bool,
    #[serde(deserialize_with = "within::<_, _, 1, 1000>")]
    pub(crate) max_characters: u32,
    #[serde(deserialize_with = "within::<_, _, 1, 64>")]
    pub(crate) hash_workers: u32,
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

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct JwtSettings {
    pub(crate) algorithm: jsonwebtoken::Algorithm,
    pub(crate) public_key_file: Option<PathBuf>,
    pub(crate) issuer: Option<String>,
    pub(crate) audience: Option<String>,
}

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct CharacterSettings {
    start_zone: Option<Spanned<String>>,
    #[serde(deserialize_with = "within::<_, _, 0, 1000>")]
    pub(crate) speed: f32,
    #[serde(deserialize_with = "within::<_, _, 1, 1_000_000_000>")]
    pub(crate) max_health: u32,
    #[serde(deserialize_with = "within::<_, _, 1, 500>")]
    pub(crate) bag_slots: u32,
    #[serde(deserialize_with = "within::<_, _, 0, 2000>")]
    pub(crate) bank_slots: u32,
    pub(crate) money: u32,
    pub(crate) items: Vec<ItemCount>,
    #[serde(deserialize_with = "within::<_, _, 1, 100_000>")]
    pub(crate) reach: f32,
    #[serde(deserialize_with = "within::<_, _, 0, 86_400>")]
    pub(crate) loot_owner_seconds: f64,
    #[serde(deserialize_with = "within::<_, _, 1, 31_536_000>")]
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

#[derive(Clone, Copy, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Limits {
    #[serde(deserialize_with = "within::<_, _, 1, 1_000_000>")]
    pub(crate) connections: u32,
    #[serde(deserialize_with = "within::<_, _, 1024, 16_777_216>")]
    pub(crate) frame_bytes: u32,
    #[serde(deserialize_with = "within::<_, _, 16_384, 1_073_741_824>")]
    pub(crate) send_backlog_bytes: u32,
    #[serde(deserialize_with = "within::<_, _, 1, 86_400>")]
    pub(crate) idle_seconds: f64,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            connections: 20_000,
            frame_bytes: 65_536,
            send_backlog_bytes: 1 << 20,
            idle_seconds: 60.0,
        }
    }
}

impl Limits {
    pub(crate) fn idle(&self) -> Duration {
        Duration::from_secs_f64(self.idle_seconds)
    }
}

#[derive(Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct ClusterSettings {
    /// Names the world's subjects and buckets, so that several worlds can share one NATS.
    pub(crate) name: String,
    /// How long a node may be silent before the others take its zones.
    #[serde(deserialize_with = "within::<_, _, 1, 600>")]
    pub(crate) lease_seconds: f64,
    /// How long a client has to follow a redirect.
    #[serde(deserialize_with = "within::<_, _, 1, 600>")]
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
    /// Checks what refers to zones and items, and returns the start zone.
    pub(super) fn check(
        &self,
        file: &TomlFile,
        catalog: Option<&Catalog>,
        problems: &mut Problems,
    ) -> ZoneId {
        let CharacterSettings { start_zone, items, bag_slots, .. } = &self.characters;
        check_templates(items.iter().map(|item| &item.template), file, catalog, problems);
        let stacks = |item: &ItemCount| {
            let template = catalog?.get(item.template())?;
            Some(u64::from(item.quantity.div_ceil(template.max_stack)))
        };
        let needed: u64 = items.iter().filter_map(stacks).sum();
        if needed > u64::from(*bag_slots) {
            let message =
                format!("the starting items need {needed} slots, and a bag has {bag_slots}");
            problems.add(file.problem(items[0].template.span(), message));
        }

        let Some(wanted) = start_zone else { return ZoneId(0) };
        let names = || self.zone.iter().map(|zone| zone.get_ref().name.as_str());
        ZoneId(names().position(|name| name == wanted.get_ref()).unwrap_or_else(|| {
            problems.add(file.problem(wanted.span(), unknown("zone", wanted.get_ref(), names())));
            0
        }))
    }
}
