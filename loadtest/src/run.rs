//! One run: start the server, let the bots in, warm up, measure, and check.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use indicatif::{ProgressBar, ProgressStyle};
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep_until};

use crate::bots::{Bot, Crew};
use crate::report::Report;
use crate::server::{OwnServer, SECRET_VARIABLE};
use crate::{Options, probe};

const JOINING_AT_ONCE: usize = 32;
const WARM_UP_SECONDS: u32 = 3;

pub(crate) async fn run(options: &Options) -> anyhow::Result<Report> {
    let server =
        if options.connect.is_none() { Some(OwnServer::start(options).await?) } else { None };
    let (address, admin, secret) = match &server {
        Some(own) => (own.url.clone(), Some(own.admin.clone()), Some(own.jwt_secret.clone())),
        None => (
            options.transport.url(options.connect.as_deref().unwrap_or_default()),
            options.admin.clone(),
            std::env::var(SECRET_VARIABLE).ok(),
        ),
    };
    let process = server.as_ref().and_then(OwnServer::process_id);
    let crew = Arc::new(Crew::new(options.scenario, options.bots, address, secret));

    let bots = join(&crew, options.bots).await?;
    let clients: Vec<_> = bots.iter().map(|bot| bot.client.clone()).collect();
    let bytes_received = || clients.iter().map(|client| client.bytes_received()).sum::<u64>();
    let start = Instant::now();
    let playing: JoinSet<_> = bots.into_iter().map(|bot| bot.play(start)).collect();
    pass_time("warming up", WARM_UP_SECONDS.min(options.seconds), &crew).await;

    let first = probe::sample(admin.clone(), process).await?;
    let (first_bytes, started) = (bytes_received(), Instant::now());
    *crew.tally.load() = Default::default();
    let ((), tick_hz) = tokio::join!(
        pass_time("measuring", options.seconds, &crew),
        probe::tick_rate(admin.clone(), options.seconds)
    );
    let load = std::mem::take(&mut *crew.tally.load());
    let (bytes, seconds) = (bytes_received() - first_bytes, started.elapsed().as_secs_f64());
    let last = probe::sample(admin, process).await?;

    crew.stop();
    playing.join_all().await;
    if let Some(server) = server {
        server
            .kill_and_audit()
            .await?
            .into_iter()
            .for_each(|finding| crew.tally.violation(finding));
    }

    let findings = crew.tally.findings().clone();
    let (tick_hz, tick_p99_ms) = (tick_hz?, last.ticks_since(&first).map(|(_, p99_ms)| p99_ms));
    let players = clients.len() as f64;
    let cpu_share = last
        .cpu_seconds
        .zip(first.cpu_seconds)
        .map(|(end, start)| (end - start) / last.seconds_since(&first));
    let reply_ms = |quantile| load.reply_us.value_at_quantile(quantile) as f64 / 1000.0;
    Ok(Report {
        scenario: options.scenario,
        transport: options.transport,
        seconds,
        bots: options.bots,
        bots_connected: clients.len(),
        bots_dropped: findings.dropped,
        violations: findings.violations,
        findings: findings.examples,
        positions_compared: findings.positions_compared,
        tick_hz,
        tick_p99_ms,
        reply_p50_ms: reply_ms(0.5),
        reply_p99_ms: reply_ms(0.99),
        reply_max_ms: reply_ms(1.0),
        visible_mean: load.visible_sum as f64 / load.visible_samples.max(1) as f64,
        cpu_us_per_player_tick: cpu_share
            .zip(tick_hz)
            .map(|(share, hz)| share * 1e6 / hz / players),
        bytes_per_player_second: bytes as f64 / seconds / players,
        rss_mib: last.rss_mib,
        transfers: load.transfers,
        operations_per_second: load.operations as f64 / seconds,
        retries: load.retries,
        quests_finished: load.quests_finished,
        trades: load.trades,
        kills_survived: 0,
    })
}

async fn join(crew: &Arc<Crew>, count: u32) -> anyhow::Result<Vec<Bot>> {
    let bar = progress("joining", count);
    // The first goes alone: if it cannot get in, the others need not try.
    let mut bots = vec![
        Bot::join(crew.clone(), 0)
            .await
            .with_context(|| format!("cannot join {}", crew.address))?,
    ];
    let (mut joining, mut numbers) = (JoinSet::new(), 1..count as usize);
    loop {
        let room = JOINING_AT_ONCE - joining.len();
        numbers
            .by_ref()
            .take(room)
            .for_each(|number| drop(joining.spawn(Bot::join(crew.clone(), number))));
        match joining.join_next().await.transpose()? {
            Some(Ok(bot)) => bots.push(bot),
            Some(Err(error)) => crew.tally.dropped(format!("a bot could not join: {error:#}")),
            None => break,
        }
        bar.inc(1);
    }
    bar.finish_and_clear();
    Ok(bots)
}

async fn pass_time(phase: &'static str, seconds: u32, crew: &Crew) {
    let (bar, start) = (progress(phase, seconds), Instant::now());
    for second in 1..=seconds {
        sleep_until(start + Duration::from_secs(second.into())).await;
        let p99_ms = crew.tally.load().reply_us.value_at_quantile(0.99) as f64 / 1000.0;
        let findings = crew.tally.findings();
        bar.set_message(format!(
            "reply p99 {p99_ms:.1} ms, {} dropped, {} violations",
            findings.dropped, findings.violations
        ));
        bar.inc(1);
    }
    bar.finish_and_clear();
}

/// Drawn on standard error, and only if that is a terminal.
fn progress(phase: &'static str, length: u32) -> ProgressBar {
    let style = ProgressStyle::with_template("{prefix:>10} {bar:24} {pos}/{len} {msg}")
        .expect("the template is valid");
    ProgressBar::new(length.into()).with_style(style).with_prefix(phase)
}
