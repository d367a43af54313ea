//! `zoneline serve`: flags, logs and signals.

use std::io::{IsTerminal, Write};
use std::net::SocketAddr;
use std::path::{PathBuf, absolute};
use std::process::ExitCode;

use clap::{Args, ValueEnum};
use tracing_subscriber::EnvFilter;
use tracing_subscriber::filter::LevelFilter;

use super::WorldArguments;
use crate::admin::TOKEN_VARIABLE;
use crate::game::Setup;
use crate::server::{Launch, SECRET_VARIABLE, Server};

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
    /// Serve metrics, health and the admin API here
    #[arg(long, value_name = "ADDR", value_parser = resolve)]
    admin: Option<SocketAddr>,
    /// A PEM certificate chain. With it, only encrypted connections are taken
    #[arg(long, value_name = "FILE", requires = "tls_key")]
    tls_certificate: Option<PathBuf>,
    /// The certificate's PEM private key
    #[arg(long, value_name = "FILE", requires = "tls_certificate")]
    tls_key: Option<PathBuf>,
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
        Err(error) => super::fail(&error),
    }
}

fn serve(arguments: &Arguments, setup: Setup) -> anyhow::Result<()> {
    let (mut content, folder) = super::load_world(arguments.world.config.as_deref(), &setup)?;
    let database = arguments.world.database(&content, &folder)?;
    let settings = &mut content.settings;
    settings.server.listen = arguments.listen.unwrap_or(settings.server.listen);
    settings.server.http = arguments.http.or(settings.server.http);
    settings.server.admin = arguments.admin.or(settings.server.admin);
    settings.database.batch = arguments.db_batch.unwrap_or(settings.database.batch);
    if let Some((certificate, key)) =
        arguments.tls_certificate.as_ref().zip(arguments.tls_key.as_ref())
    {
        (settings.tls.certificate, settings.tls.key) =
            (Some(absolute(certificate)?), Some(absolute(key)?));
    }
    let scheme = if settings.tls.takes_clear() { "http" } else { "https" };
    let secret = |name| std::env::var(name).ok().filter(|value| !value.is_empty());
    let launch = Launch {
        content,
        setup,
        folder,
        database,
        jwt_secret: secret(SECRET_VARIABLE),
        admin_token: secret(TOKEN_VARIABLE),
    };

    // The usual soft limit of 1,024 files would be the limit on players.
    if let Err(cause) = rlimit::increase_nofile_limit(u64::MAX) {
        tracing::warn!(%cause, "cannot raise the limit on open files");
    }
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
        let zones = launch.content.zones.len();
        let server = Server::start(launch).await?;
        // Not earlier: a start that hangs on the database must stay easy to interrupt.
        let stop_signal = stop_signal()?;
        tracing::info!(zones, address = %server.address, pin = server.pin(), "the world is running; Ctrl-C stops it");
        // Nobody may be reading.
        let _ = writeln!(std::io::stdout(), "\n  Play in a browser: {scheme}://{}/\n", reachable(server.http_address));
        stop_signal.await;
        tracing::info!("stopping");
        server.stop().await?;
        tracing::info!("everyone is saved");
        Ok(())
    })
}

/// An address that a browser on this machine can open.
fn reachable(address: SocketAddr) -> String {
    if address.ip().is_unspecified() {
        format!("localhost:{}", address.port())
    } else {
        address.to_string()
    }
}

#[cfg(unix)]
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut interrupt, mut terminate) =
        (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(windows)]
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move { interrupt.recv().await.unwrap_or_default() })
}
