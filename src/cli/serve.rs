//! `zoneline serve`: its flags, and a server from start to stop.

use std::env::VarError;
use std::io::Write;
use std::net::{SocketAddr, ToSocketAddrs};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::path::{PathBuf, absolute};
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, bail};
use clap::Args;

use super::allocator;
use super::log::{Log, LogFormat};
use super::signals::{Signal, Signals};
use super::world::{WorldArguments, world_file};
use crate::admin::{Action, TOKEN_VARIABLE};
use crate::cluster::Membership;
use crate::server::{Directions, Launch, Loader, SECRET_VARIABLE, Server, WEBHOOK_VARIABLE};
use crate::settings::Config;
use crate::setup::Setup;

const WELCOME_TIMEOUT: Duration = Duration::from_secs(1);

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

fn resolve(address: &str) -> Result<SocketAddr, String> {
    let advice = "write an address and a port, such as 127.0.0.1:7777";
    let mut found = address.to_socket_addrs().map_err(|cause| format!("{cause}; {advice}"))?;
    found.next().ok_or_else(|| advice.into())
}

pub(super) fn run(arguments: &Arguments, setup: Setup) -> ExitCode {
    allocator::give_back_large_blocks();
    let log = Arc::new(Log::start(arguments.log_format));
    let served = catch_unwind(AssertUnwindSafe(|| {
        serve(arguments, setup, &log).inspect_err(|error| log.fail(error))
    }));
    // Also after a panic, whose message is among the last lines.
    log.finish();
    match served {
        Ok(Ok(())) => ExitCode::SUCCESS,
        Ok(Err(_)) => ExitCode::FAILURE,
        Err(panic) => resume_unwind(panic),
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

fn secret(name: &str) -> anyhow::Result<Option<String>> {
    match std::env::var(name) {
        Err(VarError::NotUnicode(_)) => bail!("{name} is not UTF-8 text"),
        value => Ok(value.ok().filter(|value| !value.is_empty())),
    }
}

fn serve(arguments: &Arguments, setup: Setup, log: &Arc<Log>) -> anyhow::Result<()> {
    let (signals, starting) = Signals::listen(log.clone()).context("cannot listen for signals")?;
    let load = loader(arguments)?;
    let (config, folder) = (load(&setup)?, arguments.world.folder());
    let (zones, takes_clear) = (config.content.zones.len(), config.settings.tls.takes_clear());
    let membership = arguments.cluster.clone().zip(arguments.node.clone());
    let launch = Launch {
        database: arguments.world.database(&config.settings)?,
        config,
        load,
        setup,
        folder,
        watch: arguments.watch,
        journal: arguments.journal.clone(),
        jwt_secret: secret(SECRET_VARIABLE)?,
        webhook_secret: secret(WEBHOOK_VARIABLE)?,
        admin_token: secret(TOKEN_VARIABLE)?,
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
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    runtime.spawn(log.report_losses());
    let served = runtime.block_on(async {
        let started = Server::start(launch).await;
        drop(starting);
        let server = started?;
        let Directions { game, pin, new_admin_token, .. } = &server.directions;
        if !print(welcome(&server.directions, takes_clear)).await && new_admin_token.is_some() {
            tracing::warn!(
                "nobody reads the new admin token on standard output; set {TOKEN_VARIABLE}"
            );
        }
        tracing::info!(zones, address = %game, pin, "the world is running; Ctrl-C stops it");
        while let Signal::Reload = signals.next().await {
            let reload = Action::Reload { dry_run: false };
            tokio::spawn(server.admin.clone().perform(reload, "SIGHUP".into()));
        }
        tracing::info!("stopping");
        server.stop().await?;
        tracing::info!("everyone is saved");
        Ok(())
    });
    // Dropping it would wait for a print or a fetch that is stuck.
    runtime.shutdown_background();
    served
}

/// Returns whether standard output took it in time.
async fn print(text: String) -> bool {
    let write = tokio::task::spawn_blocking(move || std::io::stdout().write_all(text.as_bytes()));
    matches!(tokio::time::timeout(WELCOME_TIMEOUT, write).await, Ok(Ok(Ok(()))))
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
