//! Start-up, login and shutdown.

mod accounts;
mod door;
mod http;
mod lobby;
mod passwords;
mod ports;
mod sessions;
mod tokens;

use std::collections::HashMap;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::Duration;

use anyhow::{Context, anyhow};
use tokio::net::TcpListener;
use tokio::sync::{Semaphore, watch};
use tokio::task::JoinSet;
use tokio_rustls::TlsAcceptor;

pub(crate) use tokens::SECRET_VARIABLE;

use crate::admin;
use crate::base::hex;
use crate::content::Content;
use crate::game::Setup;
use crate::store::{DatabaseUrl, Opened, Store};
use crate::zone::Services;
use accounts::Accounts;
use door::Door;
use passwords::Passwords;
use ports::{Port, Ports, QuicThread};
use tokens::Tokens;

const DEFAULT_HTTP_PORT: u16 = 7778;
const UPKEEP_INTERVAL: Duration = Duration::from_secs(60);
const THREAD_POLL_INTERVAL: Duration = Duration::from_millis(5);

pub(crate) struct Launch {
    pub(crate) content: Content,
    pub(crate) setup: Setup,
    /// Where the world's files are.
    pub(crate) folder: PathBuf,
    pub(crate) database: DatabaseUrl,
    pub(crate) jwt_secret: Option<String>,
    pub(crate) admin_token: Option<String>,
}

/// A running world. The runtime that started it serves the lobby and HTTP.
pub(crate) struct Server {
    /// Of the game's main endpoint.
    pub(crate) address: SocketAddr,
    pub(crate) http_address: SocketAddr,
    services: Arc<Services>,
    ports: Ports,
    open_ports: Vec<Port>,
    quic_thread: Option<QuicThread>,
    stopping: watch::Sender<bool>,
    listeners: JoinSet<()>,
    store_threads: Vec<JoinHandle<()>>,
}

impl Server {
    /// Opens no port until the database and every zone are ready.
    pub(crate) async fn start(launch: Launch) -> anyhow::Result<Self> {
        let Launch { content, setup, folder, database, jwt_secret, admin_token } = launch;
        let content = Arc::new(content);
        let settings = &content.settings;
        let tokens = Tokens::new(&settings.accounts.jwt, jwt_secret.as_deref(), &folder)?;
        let passwords = Passwords::new(settings.accounts.hash_workers)?;
        let Opened { store, ground, workers } =
            Store::open(&database, &settings.database, content.catalog.clone())
                .map_err(|error| anyhow!("cannot use the database {database}: {error}"))?;
        tracing::info!(%database, "database ready");

        let certificate = Arc::new(ports::load_certificate(&settings.tls, &folder, &store).await?);
        let resume_salt = store.secret("resume_salt", hex(&rand::random::<[u8; 32]>())).await?;

        let services = Arc::new(Services::new(content.clone(), setup, store));
        let mut ground_by_zone = HashMap::<_, Vec<_>>::new();
        ground.into_iter().for_each(|lying| {
            ground_by_zone.entry(lying.spot.zone.clone()).or_default().push(lying)
        });
        for zone in content.zones.iter().filter(|zone| !zone.instanced) {
            let ground = ground_by_zone.remove(&zone.name).unwrap_or_default();
            services
                .open_zone(zone.id, ground)
                .with_context(|| format!("cannot start the zone {}", zone.name))?;
        }

        let stopping = watch::Sender::new(false);
        let door = Door {
            accounts: Arc::new(Accounts {
                services: services.clone(),
                passwords,
                tokens,
                resume_salt,
            }),
            places: Arc::new(Semaphore::new(settings.limits.connections as usize)),
            tls: TlsAcceptor::from(Arc::new(certificate.server_config())),
            stopping: stopping.subscribe(),
        };
        let (ports, quic_thread) = Ports::new(door, certificate).await?;
        let mut open_ports = Vec::new();
        for zone in &content.zones {
            let Some(address) = zone.listen else { continue };
            open_ports.push(ports.open_game(&format!("zone {}", zone.name), address)?);
        }
        let game = ports.open_game("game", settings.server.listen)?;
        let http = ports::listen_or_default("http", settings.server.http, DEFAULT_HTTP_PORT)?;
        let http = ports.open_http(http)?;
        let (address, http_address) = (game.address, http.address);
        open_ports.extend([game, http]);

        let mut server = Self {
            address,
            http_address,
            services,
            ports,
            open_ports,
            quic_thread,
            stopping,
            listeners: JoinSet::new(),
            store_threads: workers,
        };
        if settings.server.admin.is_some() {
            let listener = ports::listen_or_default("admin", settings.server.admin, 0)?;
            ports::announce("admin", &listener)?;
            server.serve_http(listener, admin::router(server.services.clone(), admin_token));
        }
        server.listeners.spawn(keep_up(server.services.clone()));
        Ok(server)
    }

    /// The SHA-256 of the certificate.
    pub(crate) fn pin(&self) -> String {
        self.ports.certificate.pin()
    }

    fn serve_http(&mut self, listener: TcpListener, router: axum::Router) {
        let mut stopping = self.stopping.subscribe();
        // Idle connections must close too, since each holds the store open.
        let stopped = async move { drop(stopping.wait_for(|&stopping| stopping).await) };
        self.listeners.spawn(async move {
            drop(axum::serve(listener, router).with_graceful_shutdown(stopped).await)
        });
    }

    /// Saves and disconnects everyone. Fails if that outlasts `shutdown_seconds`.
    pub(crate) async fn stop(self) -> anyhow::Result<()> {
        let Self {
            services,
            ports,
            open_ports,
            quic_thread,
            stopping,
            mut listeners,
            store_threads,
            ..
        } = self;
        let limit = Duration::from_secs_f64(services.content.settings.server.shutdown_seconds);
        let deadline = tokio::time::Instant::now() + limit;
        stopping.send_replace(true);
        let zone_threads = services.layers.stop();
        drop((services, ports, open_ports));
        listeners.shutdown().await;

        tokio::time::timeout_at(deadline, all_finished(&zone_threads)).await.map_err(|_| {
            anyhow!("the last saves did not land within {limit:?}; items are safe, but some positions are older")
        })?;
        drop(quic_thread);
        // Only tidiness is left: closing the database folds SQLite's log into its file.
        let _ = tokio::time::timeout_at(deadline, all_finished(&store_threads)).await;
        Ok(())
    }
}

async fn keep_up(services: Arc<Services>) {
    let settings = &services.content.settings.database;
    loop {
        if let Err(cause) =
            services.store.keep_up(settings.ledger_days, settings.request_id_days).await
        {
            tracing::warn!(%cause, "pruning is put off");
        }
        tokio::time::sleep(UPKEEP_INTERVAL).await;
    }
}

/// A thread that is stuck in a database call cannot be joined with a deadline, so this polls.
async fn all_finished(threads: &[JoinHandle<()>]) {
    while !threads.iter().all(JoinHandle::is_finished) {
        tokio::time::sleep(THREAD_POLL_INTERVAL).await;
    }
}

#[cfg(test)]
mod tests;
