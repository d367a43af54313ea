//! Bots that load a Zoneline server and check what it tells them.

mod bots;
mod faults;
mod journal;
mod probe;
mod process;
mod reloads;
mod report;
mod run;
mod scenario;
mod server;
mod tally;
mod worlds;

use std::process::ExitCode;

use anyhow::ensure;
use clap::{Parser, ValueEnum};

use scenario::Scenario;

/// Makes this binary act as `zoneline`, so that the server needs no separate build.
const AS_SERVER: &str = "--as-server";

/// It counts towards the reply times.
const IDLE_REST: std::time::Duration = std::time::Duration::from_millis(4);

/// Bots that load a Zoneline server and check what it tells them.
#[derive(Parser)]
#[command(version, after_help = "Example:\n  zoneline-loadtest plain --bots 2000 --seconds 30")]
struct Options {
    scenario: Scenario,
    /// How many bots
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = clap::value_parser!(u32).range(1..=100_000))]
    bots: u32,
    /// How long to measure, after the bots have joined and warmed up
    #[arg(long, value_name = "S", default_value_t = 15, value_parser = clap::value_parser!(u32).range(1..=86_400))]
    seconds: u32,
    /// NPCs to add to the field of plain, stick or crowd, or to put in `world` [default: 0, and 5000 in `world`]
    #[arg(long, value_name = "N", conflicts_with = "connect", value_parser = clap::value_parser!(u32).range(..=100_000))]
    npcs: Option<u32>,
    /// Make that field a 3D level: rolling ground with pillars
    #[arg(long, conflicts_with = "connect")]
    level: bool,
    /// Set `threads` in every zone of the started server
    #[arg(long, value_name = "N", conflicts_with = "connect")]
    threads: Option<u32>,
    /// For `inventory`: offer this many operations a second in all, on a fixed schedule
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    rate: Option<u32>,
    /// Have the bots ask only for the forms of messages that release 1 knows
    #[arg(long)]
    released: bool,
    /// How the bots connect
    #[arg(long, default_value = "tcp")]
    transport: Transport,
    /// The started server's database [default: a temporary SQLite file]
    #[arg(long, value_name = "URL", conflicts_with = "connect")]
    database: Option<String>,
    /// The most operations that the started server puts in one commit
    #[arg(long, value_name = "N", conflicts_with = "connect", value_parser = clap::value_parser!(u32).range(1..=1024))]
    db_batch: Option<u32>,
    /// For `cluster`: the NATS that the three started nodes share. It needs --database too
    #[arg(long, value_name = "URL", requires = "database", required_if_eq("scenario", "cluster"))]
    cluster: Option<String>,
    /// For `play` and `world`: edit the world this many times, every other time wrongly, and reload it
    #[arg(long, value_name = "N", default_value_t = 0, conflicts_with = "connect")]
    reloads: u32,
    /// Have the started server record into this new or empty folder, and replay that afterwards
    #[arg(long, value_name = "DIR", conflicts_with = "connect")]
    journal: Option<std::path::PathBuf>,
    /// Use a running server, at an address or a URL. The bots register, or sign tokens if ZONELINE_JWT_SECRET is set
    #[arg(long, value_name = "ADDR")]
    connect: Option<String>,
    /// The running server's admin address, for its tick figures
    #[arg(long, value_name = "ADDR", requires = "connect")]
    admin: Option<String>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, ValueEnum, serde::Serialize)]
#[serde(rename_all = "lowercase")]
enum Transport {
    Tcp,
    Ws,
    Quic,
}

impl Transport {
    /// Leaves an address that is already a URL as it is.
    fn url(self, address: &str) -> String {
        match self {
            _ if address.contains("://") => address.into(),
            Self::Tcp => format!("tcp://{address}"),
            Self::Ws => format!("ws://{address}"),
            Self::Quic => format!("quic://{address}"),
        }
    }
}

fn main() -> ExitCode {
    if std::env::args_os().nth(1).is_some_and(|first| first == AS_SERVER) {
        return zoneline::Setup::default().run(std::env::args_os().skip(1));
    }
    let options = Options::parse();
    match measure(&options) {
        Ok(report) => {
            println!(
                "{}",
                if options.json {
                    serde_json::json!(report).to_string()
                } else {
                    report.to_string()
                }
            );
            if report.passed() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
        }
        Err(error) => {
            if options.json {
                println!("{}", serde_json::json!({ "error": format!("{error:#}") }));
            }
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn measure(options: &Options) -> anyhow::Result<report::Report> {
    let is = |scenario| options.scenario == scenario;
    ensure!(
        options.cluster.is_none() || is(Scenario::Cluster),
        "--cluster is for the scenario `cluster`"
    );
    ensure!(
        options.reloads == 0 || is(Scenario::Play) || is(Scenario::World),
        "--reloads is for the scenarios `play` and `world`"
    );
    ensure!(
        options.connect.is_none() || !options.scenario.kills_servers(),
        "this scenario kills servers, so it starts its own"
    );
    ensure!(
        options.rate.is_none() || is(Scenario::Inventory),
        "--rate is for the scenario `inventory`"
    );
    ensure!(
        !options.scenario.needs_own_world() || (options.connect.is_none() && !options.level),
        "this scenario has a world of its own, so it takes neither --connect nor --level"
    );
    ensure!(
        !is(Scenario::Battle) || (options.bots > 1 && options.npcs.is_none()),
        "a battle takes two bots or more, and no --npcs"
    );
    let holds_files =
        |folder: &std::path::Path| folder.read_dir().is_ok_and(|mut files| files.next().is_some());
    ensure!(
        !options.journal.as_deref().is_some_and(holds_files),
        "--journal needs a new or empty folder"
    );
    rlimit::increase_nofile_limit(u64::MAX)?;
    // One thread, so that the bots leave the other cores to the server.
    let mut runtime = tokio::runtime::Builder::new_current_thread();
    if options.scenario.is_walk() || is(Scenario::World) {
        // On loopback, waking a reader is work for the writer, which real clients would not cause.
        // So idle bots look away from their sockets for a moment, as those of `socket_floor` do.
        runtime.on_thread_park(|| std::thread::sleep(IDLE_REST));
    }
    runtime.enable_all().build()?.block_on(run::run(options))
}
