//! Applying an edited world: first all that can fail, and only then the change itself.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, ensure};
use zoneline_content::{Content, Problems, Sources};
use zoneline_model::{ErrorCode, Refusal};

use super::changes;
use super::ports::{self, Port, Ports};
use super::tokens::Tokens;
use crate::admin::{Reload, Reloaded};
use crate::cluster::world_hash;
use crate::process::{Services, supervisor};
use crate::settings::Config;
use crate::setup::Setup;

/// Reads the world's files as they are now, with the command line's overrides.
pub(crate) type Loader = Arc<dyn Fn(&Setup) -> Result<Config, Problems> + Send + Sync>;

pub(super) struct Reloader {
    services: Arc<Services>,
    load: Loader,
    folder: PathBuf,
    ports: Ports,
    tokens: Option<Tokens>,
    /// By zone, and the address that it asks for.
    zone_ports: BTreeMap<(String, SocketAddr), Arc<Port>>,
    sources_at_start: Sources,
}

impl Reloader {
    /// Opens the zones' own endpoints.
    pub(super) fn new(
        services: Arc<Services>,
        load: Loader,
        folder: PathBuf,
        ports: Ports,
        tokens: Option<Tokens>,
    ) -> anyhow::Result<Self> {
        let content = services.content();
        let sources_at_start = content.sources.clone();
        let mut reloader = Self {
            services,
            load,
            folder,
            ports,
            tokens,
            zone_ports: BTreeMap::new(),
            sources_at_start,
        };
        reloader.zone_ports = reloader.open_zone_ports(&content)?;
        Ok(reloader)
    }

    /// One reload at a time.
    pub(super) async fn run(mut self, requests: flume::Receiver<Reload>) {
        while let Ok(Reload { dry_run, world, done }) = requests.recv_async().await {
            let reloaded = self.reload(dry_run, world).await;
            let refuse = |error: anyhow::Error| {
                // The files are at fault, unless the database has said otherwise.
                let code = error.downcast_ref().map_or(ErrorCode::InvalidArgument, Refusal::code);
                Refusal::new(code, format!("{error:#}").trim_end().to_owned())
            };
            let _ = done.send(reloaded.map_err(refuse));
        }
    }

    async fn reload(
        &mut self,
        dry_run: bool,
        wanted_world: Option<String>,
    ) -> anyhow::Result<Reloaded> {
        let (services, load, setup) =
            (&self.services, self.load.clone(), self.services.setup.clone());
        let read = move || load(&setup).map(|new| (world_hash(&new.content), new));
        let (world, config) = tokio::task::spawn_blocking(read).await??;
        let new = config.content.clone();
        ensure!(
            wanted_world.is_none_or(|wanted| wanted == world),
            "the files changed during the reload"
        );
        let certificate =
            ports::load_certificate(&config.settings.tls, &self.folder, &services.store).await?;
        let keys = match &self.tokens {
            Some(tokens) => tokens.reread(&config.settings.accounts.jwt, &self.folder).await?,
            None => None,
        };
        services.store.check_catalog(new.catalog.clone()).await?;

        let old = services.content();
        let mut changes = changes::describe(&old, &new);
        if certificate.pin() != self.ports.certificate.pin() {
            changes.push(format!("the certificate is now {}", certificate.pin()));
        }
        changes.extend(keys.is_some().then(|| "the keys of accounts.jwt are new".into()));
        let needs_restart = changes::needing_restart(&self.sources_at_start, &new.sources);
        if dry_run {
            self.try_zone_ports(&new)?;
        } else {
            let zone_ports = self.open_zone_ports(&new)?;
            let turns_clear =
                config.settings.tls.takes_clear() && !services.settings().tls.takes_clear();
            if old.sources != new.sources {
                let stored = services.store.store_catalog(new.catalog.clone()).await;
                stored.context("cannot store the item templates")?;
                services.layers.drained().retain(|zone, _| new.zone_named(zone).is_some());
                supervisor::reload(services, config).await;
            }
            self.ports.certificate.replace(&certificate);
            self.zone_ports = zone_ports;
            if let Some(tokens) = &self.tokens {
                tokens.renew(keys).await;
            }
            if turns_clear {
                tracing::warn!("the game and HTTP ports now take passwords in clear");
            }
        }
        Ok(Reloaded { changes, needs_restart, world })
    }

    fn try_zone_ports(&self, content: &Content) -> anyhow::Result<()> {
        let wanted = content.zones.iter().filter_map(|zone| Some((&zone.name, zone.listen?)));
        let mut new =
            wanted.filter(|zone| self.zone_ports.values().all(|port| port.address != zone.1));
        new.try_for_each(|(zone, address)| {
            crate::net::listen(address)
                .map(drop)
                .with_context(|| format!("cannot listen on {address} (zone.{zone}.listen)"))
        })
    }

    /// Any endpoint leads to any zone, so one that is already open on an address will do.
    fn open_zone_ports(
        &self,
        content: &Content,
    ) -> anyhow::Result<BTreeMap<(String, SocketAddr), Arc<Port>>> {
        let wanted =
            content.zones.iter().filter_map(|zone| Some((zone.name.clone(), zone.listen?)));
        let open = |key: (String, SocketAddr)| {
            let on_address = || self.zone_ports.values().find(|port| port.address == key.1);
            let port = match self.zone_ports.get(&key).or_else(on_address) {
                Some(port) => port.clone(),
                None => {
                    let (endpoint, setting) =
                        (format!("zone {}", key.0), format!("zone.{}.listen", key.0));
                    Arc::new(self.ports.open_game(&endpoint, &setting, key.1)?)
                }
            };
            Ok((key, port))
        };
        wanted.map(open).collect()
    }
}
