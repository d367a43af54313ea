//! The keys of `world.toml`, with their defaults and ranges.
//!
//! Editors show the doc comment of each field, through the JSON Schema.

use std::collections::BTreeMap;
use std::net::{IpAddr, Ipv6Addr, SocketAddr};
use std::path::PathBuf;
use std::time::Duration;

use ipnet::IpNet;
use schemars::JsonSchema;
use serde::Deserialize;
use toml::Spanned;
use zoneline_content::{
    BoardSettings, CharacterSettings, CombatSettings, CustomSettings, GuildSettings, ItemSettings,
    Legend, MailSettings, MarketSettings, QuestSettings, TextSettings, Within, WorldFile,
    WorldSettings, ZoneSettings,
};

use super::accounts::AccountSettings;
use super::cluster::ClusterSettings;
use super::database::DatabaseSettings;
use super::limits::Limits;

// Loading moves the private tables into the `Content`.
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
    characters: CharacterSettings,
    /// How fights deal with lag, logouts and threat.
    combat: CombatSettings,
    /// When daily quests come back.
    quests: QuestSettings,
    /// Kinds, rarities and currencies.
    items: ItemSettings,
    /// The world's languages.
    text: TextSettings,
    /// Letters between players. Without this table, there are none.
    mail: Option<MailSettings>,
    /// Listings, auctions and orders. Without this table, there are none.
    #[schemars(with = "Option<MarketSettings>")]
    market: Option<Spanned<MarketSettings>>,
    /// Guilds and their vaults. Without this table, there are none.
    guilds: Option<GuildSettings>,
    /// The boards that the rules can score on, by name.
    #[schemars(with = "BTreeMap<String, BoardSettings>")]
    leaderboards: BTreeMap<Spanned<String>, BoardSettings>,
    /// Where the rules' events for the studio's backend go.
    pub(crate) webhook: WebhookSettings,
    /// Bounds on clients and on world files.
    pub(crate) limits: Limits,
    /// How much `--journal` keeps.
    pub(crate) journal: JournalSettings,
    /// How several processes share the world.
    pub(crate) cluster: ClusterSettings,
    /// Which names in the maps mean walls, spawns, portals and the rest.
    legend: Legend,
    /// The game's own data, in `custom_` columns and `custom` tables.
    custom: CustomSettings,
    /// The zones. A world needs at least one.
    #[schemars(with = "Vec<ZoneSettings>")]
    zone: Vec<Spanned<ZoneSettings>>,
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
    /// Addresses or networks of proxies, whose `X-Forwarded-For` the HTTP port believes.
    #[schemars(with = "Vec<String>")]
    #[schemars(extend("default" = [], "examples" = [["10.0.0.0/8"]]))]
    pub(crate) proxies: Vec<Network>,
    /// Whether connections from `proxies` to a game endpoint start with a PROXY header.
    pub(crate) proxy_protocol: bool,
    /// How long a shutdown waits for the last saves.
    #[serde(with = "Within::<f64, 1, 3600>")]
    pub(crate) shutdown_seconds: f64,
    /// A zone that is busy with one thing for this long is reported as stalled.
    #[serde(with = "Within::<f64, 0, 3600>")]
    pub(crate) stall_seconds: f64,
}

impl ServerSettings {
    pub(crate) fn trusts(&self, address: IpAddr) -> bool {
        self.trusted_addresses.iter().any(|network| network.contains(address))
    }

    pub(crate) fn is_proxy(&self, address: IpAddr) -> bool {
        self.proxies.iter().any(|network| network.contains(address))
    }
}

#[derive(Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Network(IpNet);

impl Network {
    /// An IPv4 address is the same when it is written as IPv6, on either side.
    fn contains(&self, address: IpAddr) -> bool {
        match (self.0, address.to_canonical()) {
            (IpNet::V6(network), IpAddr::V4(address)) => {
                network.addr().to_ipv4_mapped().is_some()
                    && network.contains(&address.to_ipv6_mapped())
            }
            (network, address) => network.contains(&address),
        }
    }
}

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
            proxies: Vec::new(),
            proxy_protocol: false,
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

#[derive(Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct JournalSettings {
    /// Past this, closed layers are deleted, the oldest first. With none left, recordings end.
    #[serde(with = "Within::<f64, 0, 1_000_000_000>")]
    pub(crate) max_megabytes: f64,
}

impl Default for JournalSettings {
    fn default() -> Self {
        Self { max_megabytes: 4000.0 }
    }
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct WebhookSettings {
    /// Each event is posted here, signed with `ZONELINE_WEBHOOK_SECRET`. Without it, they wait.
    pub(crate) url: Option<String>,
}

impl WorldFile for Settings {
    fn take_world_settings(&mut self) -> WorldSettings {
        WorldSettings {
            characters: std::mem::take(&mut self.characters),
            combat: std::mem::take(&mut self.combat),
            quests: std::mem::take(&mut self.quests),
            items: std::mem::take(&mut self.items),
            text: std::mem::take(&mut self.text),
            mail: self.mail.take(),
            market: self.market.take(),
            guilds: self.guilds.take(),
            leaderboards: std::mem::take(&mut self.leaderboards),
            limits: self.limits.of_the_world(),
            legend: std::mem::take(&mut self.legend),
            custom: std::mem::take(&mut self.custom),
            zone: std::mem::take(&mut self.zone),
        }
    }
}
