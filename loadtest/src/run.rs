//! One run: start the server, let the bots in, warm up, measure, and check.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use indicatif::{ProgressBar, ProgressStyle};
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep_until};

use crate::bots::{Bot, Crew, receipts};
use crate::report::Report;
use crate::server::{OwnServer, SECRET_VARIABLE};
use crate::{Options, Scenario, faults, journal, probe};

const JOINING_AT_ONCE: usize = 32;
const WARM_UP_SECONDS: u32 = 3;

pub(crate) async fn run(options: &Options) -> anyhow::Result<Report> {
    let mut server =
        if options.connect.is_none() { Some(OwnServer::start(options).await?) } else { None };
    match &server {
        Some(own) if options.cluster.is_some() => faults::await_spread(own).await?,
        Some(own) => probe::await_ready(own.processes[0].address("admin").into()).await?,
        None => {}
    }
    let (urls, secret) = match &server {
        Some(own) => (
            own.processes.iter().map(|process| process.url(options.transport)).collect(),
            Some(own.secret.clone()),
        ),
        None => (
            options.connect.iter().map(|address| options.transport.url(address)).collect(),
            std::env::var(SECRET_VARIABLE).ok(),
        ),
    };
    // A process that is to be killed has no figures to give at the end.
    let probed =
        server.as_ref().filter(|_| !options.scenario.kills_servers()).map(|own| &own.processes[0]);
    let admin = probed.map(|process| process.address("admin").to_owned()).or(options.admin.clone());
    let process = probed.and_then(|process| process.child.id());
    let crew = Arc::new(Crew::new(options, urls, secret));

    let bots = join(&crew, options.bots).await?;
    let clients: Vec<_> = bots.iter().map(|bot| bot.client.clone()).collect();
    let bytes_received = || clients.iter().map(|client| client.bytes_received()).sum::<u64>();
    let start = Instant::now();
    let playing: JoinSet<_> = bots.into_iter().map(|bot| bot.play(start)).collect();
    pass_time("warming up", WARM_UP_SECONDS.min(options.seconds), &crew).await;

    let first = probe::sample(admin.clone(), process).await?;
    let (first_bytes, started) = (bytes_received(), Instant::now());
    *crew.tally.load() = Default::default();
    let inflict = async {
        let Some(server) = &mut server else { return Ok(0) };
        faults::inflict(options, server, &crew).await
    };
    let (kills, (), tick_hz, rss_by_minute_mib) = tokio::join!(
        inflict,
        pass_time("measuring", options.seconds, &crew),
        probe::tick_rate(admin.clone(), options.seconds),
        probe::memory_by_minute(process, options.seconds)
    );
    let kills_survived = kills?;
    let load = std::mem::take(&mut *crew.tally.load());
    let (bytes, seconds) = (bytes_received() - first_bytes, started.elapsed().as_secs_f64());
    let last = probe::sample(admin, process).await?;

    crew.stop();
    let played = playing.join_all().await;
    if options.scenario == Scenario::Battle {
        crew.settle_battle().await.into_iter().for_each(|what| crew.tally.violation(what));
    } else if options.scenario == Scenario::World {
        let undone = load.left_undone(options.bots, options.seconds);
        undone.into_iter().for_each(|deed| crew.tally.violation(format!("the run had no {deed}")));
    }
    if let Some(server) = &mut server {
        server
            .kill_and_audit()
            .await?
            .into_iter()
            .for_each(|finding| crew.tally.violation(finding));
        for (name, told) in played.iter().filter(|(_, told)| !told.is_empty()) {
            let report = server.ask(&["audit", "--character", name]).await?;
            let ledger = report["trace"].as_array().context("the audit traced nothing")?;
            receipts::check(told, ledger)
                .unwrap_or_else(|what| crew.tally.violation(format!("{name}: {what}")));
        }
    }

    let mut replay = None;
    if let Some((server, folder)) = server.as_ref().zip(options.journal.as_ref()) {
        let (figures, findings) = journal::replay(server, folder).await?;
        findings.into_iter().for_each(|finding| crew.tally.violation(finding));
        replay = Some(figures);
    }

    let far_mistake = crew.tally.findings().far_mistake.take();
    far_mistake
        .filter(|_| last.relieved_updates == 0)
        .into_iter()
        .for_each(|what| crew.tally.violation(what));
    let findings = crew.tally.findings().clone();
    let (tick_hz, tick_p99_ms) = (tick_hz?, last.ticks_since(&first).map(|(_, p99_ms)| p99_ms));
    let players = clients.len() as f64;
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
        healths_compared: findings.healths_compared,
        tick_hz,
        tick_p99_ms,
        reply_p50_ms: load.replies.ms_at(0.5),
        reply_p99_ms: load.replies.ms_at(0.99),
        reply_max_ms: load.replies.ms_at(1.0),
        visible_mean: load.visible_sum as f64 / load.visible_samples.max(1) as f64,
        cpu_us_per_player_tick: last
            .cpu_share_since(&first)
            .zip(tick_hz)
            .map(|(share, hz)| share * 1e6 / hz / players),
        busiest_thread_share: last.thread_share_since(&first, ""),
        zone_thread_share: last.thread_share_since(&first, "zone-"),
        bots_cpu_share: last.bots_cpu_share_since(&first),
        bytes_per_player_second: bytes as f64 / seconds / players,
        rss_mib: last.rss_mib,
        rss_at_start_mib: first.rss_mib,
        rss_by_minute_mib: rss_by_minute_mib?,
        relieved_updates: last.relieved_updates - first.relieved_updates,
        transfers: load.transfers,
        handoff_p99_ms: last.handoff_p99_ms_since(&first),
        operations_per_second: load.operations as f64 / seconds,
        retries: load.retries,
        turned_away: load.turned_away.count(),
        turned_away_p99_ms: (load.turned_away.count() > 0).then(|| load.turned_away.ms_at(0.99)),
        blows: load.blows,
        kills: load.kills,
        loot: load.loot,
        routes: load.routes,
        quests_finished: load.quests_finished,
        trades: load.trades,
        letters: load.letters,
        sales: load.sales,
        withdrawals: load.withdrawals,
        kills_survived,
        recovery_seconds: findings.longest_recovery.map(|time| time.as_secs_f64()),
        reloads: load.reloads,
        replay,
    })
}

async fn join(crew: &Arc<Crew>, count: u32) -> anyhow::Result<Vec<Bot>> {
    let bar = progress("joining", count);
    // The first goes alone: if it cannot get in, the others need not try.
    let mut bots = vec![
        Bot::join(crew.clone(), 0)
            .await
            .with_context(|| format!("cannot join {}", crew.urls[0]))?,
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
        let p99_ms = crew.tally.load().replies.ms_at(0.99);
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
