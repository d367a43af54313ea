//! Start-up, login, reload and shutdown.

mod acceptor;
mod accounts;
mod admin_port;
mod admission;
mod backups;
mod changes;
mod check_in;
mod deadline;
mod files;
mod http;
mod http_client;
mod lobby;
mod passwords;
mod ports;
mod reload;
mod sessions;
mod storage;
mod sweeper;
mod tokens;
mod warnings;
mod watch;
mod webhook;

use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::Duration;

use anyhow::{Context, anyhow, ensure};
use tokio::sync::watch::Sender;
use tokio::task::JoinSet;
use tokio::time::{Instant, timeout_at};
use tokio_rustls::TlsAcceptor;

use crate::admin::{self, Admin};

use crate::cluster::{self, Cluster, Membership};
use crate::journal::Journal;
use crate::process::{Services, supervisor};
use crate::secret::{fingerprint, random_secret};
use crate::settings::Config;
use crate::setup::Setup;
use crate::store::{DatabaseUrl, Opened, Store};
use crate::zone::on_own_thread;
use acceptor::Acceptor;
use accounts::Accounts;
use passwords::Passwords;
use ports::{Port, Ports, QuicThread};
use reload::Reloader;
use tokens::Tokens;
use webhook::Webhook;

pub(crate) use reload::Loader;
pub(crate) use tokens::SECRET_VARIABLE;
pub(crate) use webhook::WEBHOOK_VARIABLE;

const GAME_SETTING: &str = "server.listen or --listen";
const DEFAULT_HTTP_PORT: u16 = 7778;
const DEFAULT_ADMIN_PORT: u16 = 7779;
const MAX_WAITING_RELOADS: usize = 8;

const THREAD_POLL_INTERVAL: Duration = Duration::from_millis(5);

pub(crate) struct Launch {
    pub(crate) config: Config,
    pub(crate) load: Loader,
    pub(crate) setup: Setup,
    /// Where the world's files are.
    pub(crate) folder: PathBuf,
    pub(crate) watch: bool,
    /// Where to record the layers.
    pub(crate) journal: Option<PathBuf>,
    pub(crate) database: DatabaseUrl,
    pub(crate) jwt_secret: Option<String>,
    pub(crate) webhook_secret: Option<String>,
    pub(crate) admin_token: Option<String>,
    pub(crate) membership: Option<Membership>,
}

/// What people need to know in order to reach a server.
pub(crate) struct Directions {
    pub(crate) game: SocketAddr,
    pub(crate) http: SocketAddr,
    pub(crate) admin: SocketAddr,
    /// The SHA-256 of the certificate.
    pub(crate) pin: String,
    /// Made at this start. Only its hash is kept, so it can never be shown again.
    pub(crate) new_admin_token: Option<String>,
}

/// A running world. The runtime that started it serves the lobby, HTTP and the cluster.
pub(crate) struct Server {
    pub(crate) directions: Directions,
    pub(crate) admin: Arc<Admin>,
    services: Arc<Services>,
    cluster: Option<Arc<Cluster>>,
    ports: [Port; 2],
    quic_thread: Option<QuicThread>,
    stopping: Sender<bool>,
    tasks: JoinSet<()>,
    /// The store's and the journal's.
    writer_threads: Vec<JoinHandle<()>>,
}

impl Server {
    /// Opens no port until the database and, outside a cluster, every zone are ready.
    pub(crate) async fn start(launch: Launch) -> anyhow::Result<Self> {
        let Launch {
            config,
            load,
            setup,
            folder,
            watch,
            journal,
            database,
            jwt_secret,
            webhook_secret,
            admin_token,
            membership,
        } = launch;
        let Config { settings, content } = &config;
        let tokens = Tokens::new(&settings.accounts.jwt, jwt_secret.as_deref(), &folder)?;
        let webhook = Webhook::new(&settings.webhook, webhook_secret.as_deref())?;
        let Opened { store, mut workers } =
            storage::open(&database, &config, membership.as_ref(), &folder).await?;
        let certificate = Arc::new(ports::load_certificate(&settings.tls, &folder, &store).await?);
        let resume_salt = store.secret("resume_salt", random_secret()).await?;

        let open_journal = |folder: PathBuf| {
            let opened = Journal::open(&folder, &settings.journal);
            opened.map_err(|cause| {
                anyhow!("cannot write the journal to {} (--journal): {cause}", folder.display())
            })
        };
        let (journal, writer) = journal.map(open_journal).transpose()?.unzip();
        workers.extend(writer);

        let services =
            Arc::new(Services::new(config.clone(), setup, store, journal, on_own_thread()));
        let hashes = services.metrics.password_hashes.clone();
        let passwords = Passwords::new(settings.accounts.hash_workers, hashes)
            .context("cannot start the threads of accounts.hash_workers")?;
        let cluster = match &membership {
            Some(membership) => Some(Cluster::connect(membership, &services, &folder).await?),
            None => None,
        };
        // Not earlier: a node that the cluster refuses must leave the shared templates alone.
        let stored = services.store.store_catalog(content.catalog.clone()).await;
        stored.map_err(|cause| anyhow!("cannot use the database {database}: {cause}"))?;
        admin::read_orders(&services).await?;
        supervisor::reconcile(&services).await;
        let missing = supervisor::missing_zones(&services);
        ensure!(missing.is_empty(), "cannot start the zones {}", missing.join(", "));

        let (stopping, mut tasks, pin) = (Sender::new(false), JoinSet::new(), certificate.pin());
        let acceptor = Acceptor {
            accounts: Arc::new(Accounts {
                services: services.clone(),
                passwords,
                tokens: tokens.clone(),
                resume_salt,
            }),
            tls: TlsAcceptor::from(Arc::new(certificate.server_config())),
            stopping: stopping.subscribe(),
        };
        let (opener, quic_thread) = Ports::new(acceptor, certificate).await?;
        let console = ports::listen_or_default("admin", settings.server.admin, DEFAULT_ADMIN_PORT)?;
        let http = ports::listen_or_default("http", settings.server.http, DEFAULT_HTTP_PORT)?;
        let ports = [
            opener.open_game("game", GAME_SETTING, settings.server.listen)?,
            opener.open_http(http)?,
        ];
        let [game, http] = ports.each_ref().map(|port| port.address);

        let (reloads, requests) = flume::bounded(MAX_WAITING_RELOADS);
        let refresh = Duration::from_secs_f64(settings.accounts.jwt.jwks_refresh_seconds);
        if let Some(fetching) = tokens.as_ref().and_then(|tokens| tokens.keep_fresh(refresh)) {
            tasks.spawn(fetching);
        }
        let reloader = Reloader::new(services.clone(), load, folder.clone(), opener, tokens)?;
        tasks.spawn(reloader.run(requests));
        let admin = Admin::new(services.clone(), cluster.clone(), reloads);
        if let Some((cluster, membership)) = cluster.as_ref().zip(membership) {
            admin.serve_other_nodes(&mut tasks).await?;
            cluster::start(
                cluster,
                ports::public_urls(&membership.advertise, [game, http])?,
                &mut tasks,
            )
            .await?;
        }
        if watch {
            tasks.spawn(watch::watch(folder.clone(), services.clone(), admin.clone()));
        }
        tasks.spawn(admission::keep_the_queue_moving(services.clone()));
        tasks.spawn(supervisor::supervise(services.clone()));
        tasks.spawn(storage::keep_up(services.clone(), folder));
        tasks.spawn(sweeper::sweep(services.clone()));
        tasks.spawn(webhook::deliver(services.clone(), webhook));
        tasks.spawn(admin::follow_orders(services.clone()));

        // Last, so that a start that fails has not used the one chance to show a new token.
        let (token_hash, new_admin_token) = admin_token_hash(admin_token, &services.store).await?;
        let directions = Directions {
            game,
            http,
            admin: ports::announce("admin", &console)?,
            pin,
            new_admin_token,
        };
        let router = admin::router(admin.clone(), token_hash);
        tasks.spawn(admin_port::serve(console, router, services.clone(), stopping.subscribe()));
        Ok(Self {
            directions,
            admin,
            services,
            cluster,
            ports,
            quic_thread,
            stopping,
            tasks,
            writer_threads: workers,
        })
    }

    /// Hands the players to other nodes, or else saves and disconnects them. Fails if that
    /// outlasts `shutdown_seconds`.
    pub(crate) async fn stop(self) -> anyhow::Result<()> {
        let Self {
            admin,
            services,
            cluster,
            ports,
            quic_thread,
            stopping,
            mut tasks,
            writer_threads,
            ..
        } = self;
        let limit = Duration::from_secs_f64(services.settings().server.shutdown_seconds);
        let deadline = Instant::now() + limit;
        if let Some(cluster) = &cluster {
            let _ = timeout_at(deadline - limit / 2, cluster.drain()).await;
        }
        stopping.send_replace(true);
        let zone_threads = services.layers.stop();
        drop((admin, services, ports));

        timeout_at(deadline, all_finished(&zone_threads)).await.map_err(|_| {
            anyhow!("the last saves did not land within {limit:?}; items are safe, but some positions are older")
        })?;
        // Not earlier: with its lease gone, the node's last saves would be fenced off.
        tasks.shutdown().await;
        if let Some(cluster) = cluster {
            cluster.leave().await;
        }
        drop(quic_thread);
        // Only tidiness is left: closing the database folds SQLite's log into its file, and
        // the journal gets its last records.
        let _ = timeout_at(deadline, all_finished(&writer_threads)).await;
        Ok(())
    }
}

/// Of the given token, or else of the world's own. Also returns that one if it is new.
async fn admin_token_hash(
    given: Option<String>,
    store: &Store,
) -> anyhow::Result<(String, Option<String>)> {
    if let Some(token) = given {
        return Ok((fingerprint(&token), None));
    }
    let fresh = random_secret()[..32].to_owned();
    let stored = store.secret("admin_token_hash", fingerprint(&fresh)).await?;
    let is_new = stored == fingerprint(&fresh);
    Ok((stored, is_new.then_some(fresh)))
}

/// A thread that is stuck in a database call cannot be joined with a deadline, so this polls.
async fn all_finished(threads: &[JoinHandle<()>]) {
    while !threads.iter().all(JoinHandle::is_finished) {
        tokio::time::sleep(THREAD_POLL_INTERVAL).await;
    }
}

#[cfg(test)]
mod simulation;
#[cfg(test)]
mod tests;
