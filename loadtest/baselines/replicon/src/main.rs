//! Zoneline's workload `plain` on bevy_replicon and renet, for Linux.
//!
//!     replicon-baseline PLAYERS SECONDS
//!
//! It starts the server as a process of its own, lets the bots in, warms up, measures, and prints
//! one line of JSON. It fails unless the bots saw their neighbours move.

mod bot;
mod crew;
mod protocol;
mod server;
mod sight;
mod view;

use std::f64::consts::PI;
use std::io::{self, BufRead, BufReader};
use std::process::{self, Command, Stdio};
use std::time::Instant;

use anyhow::{Context, ensure};

use crew::Crew;

const USAGE: &str = "usage: replicon-baseline PLAYERS(50-1024) SECONDS(1-600)";
const AS_SERVER: &str = "--as-server";
const WARM_UP_SECONDS: u32 = 3;

fn main() -> anyhow::Result<()> {
    let words: Vec<String> = std::env::args().skip(1).collect();
    let [players, second] = words.as_slice() else { anyhow::bail!(USAGE) };
    let players = players.parse().ok().filter(|n| (50..=1024).contains(n)).context(USAGE)?;
    if second == AS_SERVER {
        // The pipe closes however the bots' process ends.
        std::thread::spawn(|| {
            let _ = io::copy(&mut io::stdin(), &mut io::sink());
            process::exit(0)
        });
        return server::serve(players);
    }
    let seconds = second.parse().ok().filter(|n| (1..=600).contains(n)).context(USAGE)?;
    rlimit::increase_nofile_limit(u64::MAX)?;

    let mut server = Command::new(std::env::current_exe()?)
        .args([&words[0], AS_SERVER])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()?;
    let mut address = String::new();
    BufReader::new(server.stdout.take().context("no pipe")?).read_line(&mut address)?;
    let address = address.trim().parse().context("the server did not start")?;
    let report = measure(&mut Crew::new(players, address)?, server.id(), seconds);
    server.wait()?;
    println!("{}", report?);
    Ok(())
}

/// Returns JSON, with the names that `zoneline-loadtest` uses.
fn measure(crew: &mut Crew, server: u32, seconds: u32) -> anyhow::Result<String> {
    let all_joined = crew.play_until(|crew, _| crew.bots.iter().all(bot::Bot::is_connected))?;
    ensure!(all_joined, "not every bot could join");
    // The first ticks are long, since everyone must be hidden from everyone.
    let expected = expected_neighbours(crew.bots.len() as f64);
    let is_about_right = |visible: f64| (visible / expected - 1.0).abs() < 0.2;
    let all_see = crew.play_until(|_, tally| is_about_right(tally.visible_mean()))?;
    ensure!(all_see, "the bots never came to see about {expected:.1} others");
    crew.play(WARM_UP_SECONDS)?;

    let cpu = || anyhow::Ok((cpu_seconds(server)?, cpu_seconds(process::id())?));
    let (before, start) = (cpu()?, Instant::now());
    let mut tally = crew.play(seconds)?;
    let (after, seconds) = (cpu()?, start.elapsed().as_secs_f64());

    let players = crew.bots.len() as f64;
    let ticks =
        f64::from(tally.last_tick - tally.first_tick.context("nothing was replicated")? + 1);
    let pongs = tally.replies.len() as f64;
    ensure!(pongs > 0.8 * players * seconds, "only {pongs} pings were answered");
    let visible = tally.visible_mean();
    ensure!(
        is_about_right(visible),
        "the bots saw {visible:.1} others, where {expected:.1} should be in range"
    );
    let moving = tally.moves as f64 / (ticks * players * (visible + 1.0));
    ensure!(moving > 0.9, "only {moving:.2} of those in view moved in each tick");

    // Replicon repeats a mutation until it is acknowledged, so silence proves that they all were.
    crew.bots.iter_mut().for_each(|bot| bot.is_walking = false);
    let fell_silent = crew.play_until(|_, tally| tally.first_tick.is_none())?;
    ensure!(fell_silent, "the server did not take the bots' acknowledgements");

    tally.replies.sort_unstable();
    let figures = [
        ("bots", players),
        ("seconds", seconds),
        ("tick_hz", ticks / seconds),
        ("cpu_us_per_player_tick", (after.0 - before.0) * 1e6 / ticks / players),
        ("bytes_per_player_second", tally.bytes as f64 / seconds / players),
        ("visible_mean", visible),
        ("moving_share", moving),
        ("reply_p99_ms", tally.replies[(pongs * 0.99) as usize].as_secs_f64() * 1e3),
        ("bots_cpu_share", (after.1 - before.1) / seconds),
    ];
    let fields = figures.map(|(name, value)| format!("\"{name}\":{value:.2}"));
    Ok(format!("{{{}}}", fields.join(",")))
}

/// Somewhat under 50, since the view of those near a wall reaches beyond it.
fn expected_neighbours(players: f64) -> f64 {
    // The chance that two random points of a unit square are within this distance.
    let reach = f64::from(protocol::VIEW_RADIUS / protocol::side(players as usize));
    (players - 1.0) * (PI * reach.powi(2) - 8.0 / 3.0 * reach.powi(3) + reach.powi(4) / 2.0)
}

/// The user and system time of all of a process's threads.
fn cpu_seconds(process: u32) -> anyhow::Result<f64> {
    const CLOCK_TICKS_A_SECOND: f64 = 100.0;
    let stat = std::fs::read_to_string(format!("/proc/{process}/stat"))?;
    let (_, fields) = stat.rsplit_once(") ").context("the process has no name")?;
    let times = fields.split(' ').skip(11).take(2).map(str::parse::<f64>);
    Ok(times.sum::<Result<f64, _>>()? / CLOCK_TICKS_A_SECOND)
}
