//! `zoneline serve`: flags, logs and signals.

use std::io::{IsTerminal, Write};
use std::net::SocketAddr;
use std::path::{PathBuf, absolute};
use std::process::ExitCode;
use std::sync::Arc;

use clap::{Args, ValueEnum};
use tracing_subscriber::EnvFilter;
use tracing_subscriber::filter::LevelFilter;

use super::report::fail;
use super::world::{WorldArguments, world_file};
use crate::admin::{Admin, TOKEN_VARIABLE};
use crate::cluster::Membership;
use crate::server::{Directions, Launch, Loader, SECRET_VARIABLE, Server};
use crate::settings::Config;
use crate::setup::Setup;

#[derive(Args)]
pub(super) struct Arguments {
    #[command(flatten)]
    world: WorldArguments,
    /// The game's main endpoint [default: 127.0.0.1:7777]
    #[arg(long, value_name = "ADDR", value_parser = resolve)]
    listen: Option<SocketAddr>,
    /// The playable page, and WebSocket clients at /ws [default: 127.0.0.1:7778]
    #[arg(long, value_name = "ADDR", value_parser = resolve)]
    http: Option<SocketAddr>,
    /// The console, its API, metrics and health [default: 127.0.0.1:7779]
    #[arg(long, value_name = "ADDR", value_parser = resolve)]
    admin: Option<SocketAddr>,
    /// A PEM certificate chain. With it, only encrypted connections are taken
    #[arg(long, value_name = "FILE", requires = "tls_key")]
    tls_certificate: Option<PathBuf>,
    /// The certificate's PEM private key
    #[arg(long, value_name = "FILE", requires = "tls_certificate")]
    tls_key: Option<PathBuf>,
    /// Reload whenever a file of the world changes
    #[arg(long, requires = "config")]
    watch: bool,
    /// Record each layer's run into this folder, for `zoneline replay`
    #[arg(long, value_name = "DIR")]
    journal: Option<PathBuf>,
    /// Join the nodes that share this NATS, such as nats://127.0.0.1:4222. Commas part several servers
    #[arg(
        long,
        value_name = "URL",
        requires = "node",
        env = "ZONELINE_CLUSTER_URL",
        hide_env_values = true
    )]
    cluster: Option<String>,
    /// This node's name in the cluster
    #[arg(long, value_name = "NAME", requires = "cluster")]
    node: Option<String>,
    /// This node's public host name, or a public URL such as wss://eu1.example.com/ws. May be repeated
    #[arg(long, value_name = "HOST", requires = "cluster")]
    advertise: Vec<String>,
    /// The most operations in one commit [default: 256]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1024))]
    db_batch: Option<u32>,
    /// The form of the log on standard error. RUST_LOG sets its level
    #[arg(long, value_name = "FORMAT", default_value = "text")]
    log_format: LogFormat,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum LogFormat {
    Text,
    Json,
}

fn resolve(address: &str) -> Result<SocketAddr, &'static str> {
    let found =
        std::net::ToSocketAddrs::to_socket_addrs(address).ok().and_then(|mut all| all.next());
    found.ok_or("write an address and a port, such as 127.0.0.1:7777")
}

pub(super) fn run(arguments: &Arguments, setup: Setup) -> ExitCode {
    let filter =
        EnvFilter::builder().with_default_directive(LevelFilter::INFO.into()).from_env_lossy();
    // The cluster says for itself when NATS comes and goes, and these would say it at each retry.
    let quiet =
        ["async_nats=off", "quinn_udp=error"].into_iter().filter_map(|rule| rule.parse().ok());
    let filter = quiet.fold(filter, EnvFilter::add_directive);
    let log = tracing_subscriber::fmt()
        .with_env_filter(filter)
        .with_writer(std::io::stderr)
        .with_target(false);
    match arguments.log_format {
        LogFormat::Text => log.with_ansi(std::io::stderr().is_terminal()).init(),
        LogFormat::Json => log.json().flatten_event(true).with_span_list(false).init(),
    }
    match serve(arguments, setup) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) if arguments.log_format == LogFormat::Json => {
            tracing::error!("{error:#}");
            ExitCode::FAILURE
        }
        Err(error) => fail(&error),
    }
}

fn loader(arguments: &Arguments) -> std::io::Result<Loader> {
    let Arguments { listen, http, admin, db_batch, .. } = *arguments;
    let config = arguments.world.config.as_deref().map(world_file);
    let tls = match arguments.tls_certificate.as_ref().zip(arguments.tls_key.as_ref()) {
        Some((certificate, key)) => Some((absolute(certificate)?, absolute(key)?)),
        None => None,
    };
    Ok(Arc::new(move |setup| {
        Config::load_adjusted(config.as_deref(), &setup.0.vocabulary(), |settings| {
            settings.server.listen = listen.unwrap_or(settings.server.listen);
            settings.server.http = http.or(settings.server.http);
            settings.server.admin = admin.or(settings.server.admin);
            settings.database.batch = db_batch.unwrap_or(settings.database.batch);
            if tls.is_some() {
                (settings.tls.certificate, settings.tls.key) = tls.clone().unzip();
            }
        })
    }))
}

fn serve(arguments: &Arguments, setup: Setup) -> anyhow::Result<()> {
    let load = loader(arguments)?;
    let (config, folder) = (load(&setup)?, arguments.world.folder());
    let (zones, takes_clear) = (config.content.zones.len(), config.settings.tls.takes_clear());
    let secret = |name| std::env::var(name).ok().filter(|value| !value.is_empty());
    let membership = arguments.cluster.clone().zip(arguments.node.clone());
    let launch = Launch {
        database: arguments.world.database(&config.settings)?,
        config,
        load,
        setup,
        folder,
        watch: arguments.watch,
        journal: arguments.journal.clone(),
        jwt_secret: secret(SECRET_VARIABLE),
        admin_token: secret(TOKEN_VARIABLE),
        membership: membership.map(|(nats_urls, node)| Membership {
            nats_urls,
            node,
            advertise: arguments.advertise.clone(),
        }),
    };

    // The usual soft limit of 1,024 files would be the limit on players.
    if let Err(cause) = rlimit::increase_nofile_limit(u64::MAX) {
        tracing::warn!(%cause, "cannot raise the limit on open files");
    }
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
        let server = Server::start(launch).await?;
        // Not earlier: a start that hangs on the database must stay easy to interrupt.
        let stop_signal = signals(server.admin.clone())?;
        // Nobody may be reading.
        let _ = std::io::stdout().write_all(welcome(&server.directions, takes_clear).as_bytes());
        let Directions { game, pin, .. } = &server.directions;
        tracing::info!(zones, address = %game, pin, "the world is running; Ctrl-C stops it");
        stop_signal.await;
        tracing::info!("stopping");
        server.stop().await?;
        tracing::info!("everyone is saved");
        Ok(())
    })
}

/// For standard output, since the log must never hold the token.
fn welcome(directions: &Directions, takes_clear: bool) -> String {
    let (page, console) = (reachable(directions.http), reachable(directions.admin));
    let scheme = if takes_clear { "http" } else { "https" };
    let token = directions
        .new_admin_token
        .as_ref()
        .map(|token| format!("  Its token, shown only this once:  {TOKEN_VARIABLE}={token}\n"));
    format!(
        "\n  Play in a browser:  {scheme}://{page}/\n  Operators' console: http://{console}/\n{}\n",
        token.unwrap_or_default()
    )
}

/// An address that a browser on this machine can open.
fn reachable(address: SocketAddr) -> String {
    if address.ip().is_unspecified() {
        format!("localhost:{}", address.port())
    } else {
        address.to_string()
    }
}

/// Reloads on SIGHUP, and resolves when the server is to stop.
#[cfg(unix)]
fn signals(admin: Arc<Admin>) -> std::io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut interrupt, mut terminate, mut hangup) = (
        signal(SignalKind::interrupt())?,
        signal(SignalKind::terminate())?,
        signal(SignalKind::hangup())?,
    );
    Ok(async move {
        loop {
            tokio::select! {
                _ = interrupt.recv() => return,
                _ = terminate.recv() => return,
                _ = hangup.recv() => {}
            }
            tokio::spawn(
                admin
                    .clone()
                    .perform(crate::admin::Action::Reload { dry_run: false }, "SIGHUP".into()),
            );
        }
    })
}

#[cfg(windows)]
fn signals(_: Arc<Admin>) -> std::io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move { interrupt.recv().await.unwrap_or_default() })
}
