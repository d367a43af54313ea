//! The result of a run, for people and for programs.

use std::fmt;

use crate::journal::Replay;
use crate::{Scenario, Transport};

/// As many as fit on a line.
const MEMORY_FIGURES: usize = 12;

/// A figure is `None` where it cannot be measured, as CPU time is with `--connect`.
#[derive(serde::Serialize)]
pub(crate) struct Report {
    pub(crate) scenario: Scenario,
    pub(crate) transport: Transport,
    pub(crate) seconds: f64,
    pub(crate) bots: u32,
    pub(crate) bots_connected: usize,
    pub(crate) bots_dropped: u64,
    pub(crate) violations: u64,
    /// The first few violations and drops.
    pub(crate) findings: Vec<String>,
    pub(crate) positions_compared: u64,
    pub(crate) healths_compared: u64,
    pub(crate) tick_hz: Option<f64>,
    pub(crate) tick_p99_ms: Option<f64>,
    pub(crate) reply_p50_ms: f64,
    pub(crate) reply_p99_ms: f64,
    pub(crate) reply_max_ms: f64,
    pub(crate) visible_mean: f64,
    pub(crate) cpu_us_per_player_tick: Option<f64>,
    /// Of the server's CPU time: that of any thread, and that of a thread that simulates a zone.
    pub(crate) busiest_thread_share: Option<f64>,
    pub(crate) zone_thread_share: Option<f64>,
    /// Of one core. Near 1, the bots held the run back.
    pub(crate) bots_cpu_share: Option<f64>,
    pub(crate) bytes_per_player_second: f64,
    pub(crate) rss_mib: Option<f64>,
    /// After the warm-up.
    pub(crate) rss_at_start_mib: Option<f64>,
    /// At the end of each whole minute.
    pub(crate) rss_by_minute_mib: Vec<f64>,
    /// Updates that left far entities for later, because of a byte or time budget.
    pub(crate) relieved_updates: u64,
    pub(crate) transfers: u64,
    /// From asking for a transfer to the first update in the new zone.
    pub(crate) handoff_p99_ms: Option<f64>,
    pub(crate) operations_per_second: f64,
    /// Operations sent again after "busy" or "outcome unknown".
    pub(crate) retries: u64,
    /// Moves of items that were answered "busy". Their times are not among those of the replies.
    pub(crate) turned_away: u64,
    pub(crate) turned_away_p99_ms: Option<f64>,
    /// The strikes of `battle` that the server accepted.
    pub(crate) blows: u64,
    /// NPCs that the bots of `world` killed.
    pub(crate) kills: u64,
    /// Heaps of loot that were emptied.
    pub(crate) loot: u64,
    /// Walks around walls that the hunters of `world` were granted.
    pub(crate) routes: u64,
    pub(crate) quests_finished: u64,
    pub(crate) trades: u64,
    /// Sent, bought on the market, and made from a guild's vault.
    pub(crate) letters: u64,
    pub(crate) sales: u64,
    pub(crate) withdrawals: u64,
    pub(crate) kills_survived: u64,
    /// From a kill until the last bot that it cut off had a reply again.
    pub(crate) recovery_seconds: Option<f64>,
    /// Those that ended as they should: the good applied, and the bad refused.
    pub(crate) reloads: u64,
    pub(crate) replay: Option<Replay>,
}

impl Report {
    pub(crate) fn passed(&self) -> bool {
        self.violations == 0 && self.bots_dropped == 0 && self.bots_connected == self.bots as usize
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let p99 = |ms: Option<f64>| ms.map(|ms| format!(", p99 {ms:.1} ms")).unwrap_or_default();
        let scenario = format!("{:?}", self.scenario).to_lowercase();
        writeln!(f, "{scenario}, {} bots, {:.1} s", self.bots, self.seconds)?;
        let cpu = self.bots_cpu_share.map(|share| format!(", on {:.0}% of a core", share * 100.0));
        writeln!(
            f,
            "  bots       {} connected, {} dropped{}",
            self.bots_connected,
            self.bots_dropped,
            cpu.unwrap_or_default()
        )?;
        if let Some(tick_hz) = self.tick_hz {
            writeln!(f, "  ticks      {tick_hz:.1} Hz{}", p99(self.tick_p99_ms))?;
        }
        writeln!(
            f,
            "  replies    p50 {:.1} ms, p99 {:.1} ms, max {:.1} ms",
            self.reply_p50_ms, self.reply_p99_ms, self.reply_max_ms
        )?;
        if let Some((cpu, rss)) = self.cpu_us_per_player_tick.zip(self.rss_mib) {
            writeln!(f, "  server     {cpu:.1} µs of CPU for each player and tick, {rss:.1} MiB")?;
        }
        if self.rss_by_minute_mib.len() > 1 {
            let step = self.rss_by_minute_mib.len().div_ceil(MEMORY_FIGURES);
            let figures = self.rss_by_minute_mib.iter().skip(step - 1).step_by(step);
            let figures: Vec<_> = figures.map(|mib| format!("{mib:.0}")).collect();
            writeln!(f, "  memory     {} MiB, {step} min apart", figures.join(", "))?;
        }
        if let Some((busiest, zone)) = self.busiest_thread_share.zip(self.zone_thread_share) {
            let [busiest, zone] = [busiest, zone].map(|share| share * 100.0);
            writeln!(
                f,
                "  threads    the busiest took {busiest:.0}% of that, and a zone's {zone:.0}%"
            )?;
        }
        writeln!(
            f,
            "  each bot   sees {:.1} others, receives {:.0} bytes a second",
            self.visible_mean, self.bytes_per_player_second
        )?;
        if self.transfers > 0 {
            writeln!(f, "  transfers  {}{}", self.transfers, p99(self.handoff_p99_ms))?;
        }
        if self.relieved_updates > 0 {
            writeln!(
                f,
                "  overload   {} updates left far entities for later",
                self.relieved_updates
            )?;
        }
        if self.scenario == Scenario::Battle {
            writeln!(
                f,
                "  battle     {} blows, {} healths compared",
                self.blows, self.healths_compared
            )?;
        } else if self.scenario == Scenario::World {
            writeln!(
                f,
                "  world      {} kills, {} loot, {} routes, {} quests finished, {} sales",
                self.kills, self.loot, self.routes, self.quests_finished, self.sales
            )?;
        } else if self.quests_finished > 0 {
            writeln!(
                f,
                "  play       {} quests finished, {} trades",
                self.quests_finished, self.trades
            )?;
        }
        if self.letters > 0 {
            writeln!(
                f,
                "  society    {} letters, {} sales, {} withdrawals",
                self.letters, self.sales, self.withdrawals
            )?;
        }
        if self.reloads > 0 {
            writeln!(f, "  reloads    {}", self.reloads)?;
        }
        if self.scenario.kills_servers() {
            let back =
                self.recovery_seconds.map(|s| format!(", with every bot back within {s:.1} s"));
            writeln!(
                f,
                "  kills      {} survived{}",
                self.kills_survived,
                back.unwrap_or_default()
            )?;
        }
        if let Some(Replay { ticks, seconds, journal_bytes }) = &self.replay {
            writeln!(
                f,
                "  replay     {ticks} ticks in {seconds:.1} s, from {journal_bytes} bytes"
            )?;
        }
        if self.operations_per_second > 0.0 {
            writeln!(
                f,
                "  items      {:.1} operations a second, {} retries",
                self.operations_per_second, self.retries
            )?;
        }
        if self.turned_away > 0 {
            writeln!(
                f,
                "  busy       {} turned away{}",
                self.turned_away,
                p99(self.turned_away_p99_ms)
            )?;
        }
        writeln!(
            f,
            "  checks     {} violations, {} positions compared",
            self.violations, self.positions_compared
        )?;
        self.findings.iter().try_for_each(|finding| writeln!(f, "    {finding}"))?;
        write!(f, "{}", if self.passed() { "PASSED" } else { "FAILED" })
    }
}
