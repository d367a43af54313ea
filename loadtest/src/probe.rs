//! What the server spends: its tick metrics, and what Linux says of its process.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use anyhow::Context;

/// `/proc` counts CPU time in hundredths of a second.
const CLOCK_TICKS_A_SECOND: f64 = 100.0;
const READY_PATIENCE: Duration = Duration::from_secs(60);
const READY_PAUSE: Duration = Duration::from_millis(50);

/// By zone, if it has one: each bucket's upper bound, and how many took no longer.
type Histograms = BTreeMap<String, Vec<(f64, f64)>>;

/// By id: each thread's name, and its CPU time in seconds.
type Threads = BTreeMap<u32, (String, f64)>;

pub(crate) struct Sample {
    at: Instant,
    ticks: Histograms,
    handoffs: Histograms,
    /// Since the server started.
    pub(crate) relieved_updates: u64,
    cpu_seconds: Option<f64>,
    bots_cpu_seconds: Option<f64>,
    threads: Threads,
    pub(crate) rss_mib: Option<f64>,
}

pub(crate) async fn sample(admin: Option<String>, process: Option<u32>) -> anyhow::Result<Sample> {
    let read = move || {
        let metrics = admin.map(|admin| fetch(&admin, "metrics")).transpose()?.unwrap_or_default();
        let proc_file = |name| std::fs::read_to_string(format!("/proc/{}/{name}", process?)).ok();
        Ok(Sample {
            at: Instant::now(),
            ticks: histograms(&metrics, "zoneline_zone_tick_seconds_bucket{"),
            handoffs: histograms(&metrics, "zoneline_handoff_seconds_bucket{"),
            relieved_updates: metrics
                .lines()
                .filter(|line| line.contains("_relief_total{"))
                .filter_map(|line| line.rsplit(' ').next()?.parse::<u64>().ok())
                .sum(),
            cpu_seconds: proc_file("stat").and_then(|stat| cpu_seconds(&stat)),
            bots_cpu_seconds: std::fs::read_to_string("/proc/self/stat")
                .ok()
                .and_then(|stat| cpu_seconds(&stat)),
            threads: process.map(threads).unwrap_or_default(),
            rss_mib: proc_file("status").and_then(|status| rss_mib(&status)),
        })
    };
    tokio::task::spawn_blocking(read).await?
}

/// A server listens a moment before its zones run.
pub(crate) async fn await_ready(admin: String) -> anyhow::Result<()> {
    let started = Instant::now();
    let poll = move || loop {
        match fetch(&admin, "readyz") {
            Err(_) if started.elapsed() < READY_PATIENCE => std::thread::sleep(READY_PAUSE),
            answer => return answer.map(drop),
        }
    };
    tokio::task::spawn_blocking(poll).await?
}

/// The mean tick rate over `seconds`, of whichever zone ticks most in each second. An empty zone
/// does not tick, so no single zone will do while the bots move on.
pub(crate) async fn tick_rate(admin: Option<String>, seconds: u32) -> anyhow::Result<Option<f64>> {
    let mut last = sample(admin.clone(), None).await?;
    let (start, mut ticks) = (last.at, None);
    for second in 1..=seconds {
        tokio::time::sleep_until((start + Duration::from_secs(second.into())).into()).await;
        let next = sample(admin.clone(), None).await?;
        if let Some((count, _)) = next.ticks_since(&last) {
            *ticks.get_or_insert(0.0) += count;
        }
        last = next;
    }
    Ok(ticks.map(|ticks| ticks / (last.at - start).as_secs_f64()))
}

/// The server's resident memory at the end of each whole minute.
pub(crate) async fn memory_by_minute(
    process: Option<u32>,
    seconds: u32,
) -> anyhow::Result<Vec<f64>> {
    let (start, mut figures) = (Instant::now(), Vec::new());
    for minute in 1..=u64::from(seconds / 60) {
        tokio::time::sleep_until((start + Duration::from_secs(60 * minute)).into()).await;
        figures.extend(sample(None, process).await?.rss_mib);
    }
    Ok(figures)
}

impl Sample {
    /// The server's, in cores.
    pub(crate) fn cpu_share_since(&self, start: &Self) -> Option<f64> {
        Some((self.cpu_seconds? - start.cpu_seconds?) / (self.at - start.at).as_secs_f64())
    }

    pub(crate) fn bots_cpu_share_since(&self, start: &Self) -> Option<f64> {
        Some(
            (self.bots_cpu_seconds? - start.bots_cpu_seconds?) / (self.at - start.at).as_secs_f64(),
        )
    }

    /// The share of the server's CPU time that went to the busiest thread whose name starts so.
    pub(crate) fn thread_share_since(&self, start: &Self, prefix: &str) -> Option<f64> {
        thread_share(&self.threads, &start.threads, self.cpu_seconds? - start.cpu_seconds?, prefix)
    }

    /// The tick count and the p99 tick time, in milliseconds, of the zone that ticked most.
    pub(crate) fn ticks_since(&self, start: &Self) -> Option<(f64, f64)> {
        busiest(&self.ticks, &start.ticks)
    }

    pub(crate) fn handoff_p99_ms_since(&self, start: &Self) -> Option<f64> {
        busiest(&self.handoffs, &start.handoffs).map(|(_, p99_ms)| p99_ms)
    }
}

/// The count and the p99, in milliseconds, of the series that has gained most.
fn busiest(now: &Histograms, start: &Histograms) -> Option<(f64, f64)> {
    let gained = now.iter().map(|(series, buckets)| {
        let before = |index: usize| {
            start.get(series).and_then(|old| old.get(index)).map_or(0.0, |old| old.1)
        };
        let gains = buckets
            .iter()
            .enumerate()
            .map(|(index, &(bound, count))| (bound, count - before(index)));
        gains.collect::<Vec<_>>()
    });
    let total = |buckets: &[(f64, f64)]| buckets.last().map_or(0.0, |last| last.1);
    let buckets = gained
        .max_by(|a, b| total(a).total_cmp(&total(b)))
        .filter(|buckets| total(buckets) > 0.0)?;

    let rank = 0.99 * total(&buckets);
    let index = buckets.iter().position(|&(_, count)| count >= rank)?;
    let (low, below) = index.checked_sub(1).map_or((0.0, 0.0), |lower| buckets[lower]);
    let (high, up_to) = buckets[index];
    let p99 =
        if high.is_finite() { low + (high - low) * (rank - below) / (up_to - below) } else { low };
    Some((total(&buckets), p99 * 1000.0))
}

fn thread_share(now: &Threads, start: &Threads, process_seconds: f64, prefix: &str) -> Option<f64> {
    let gains = now
        .iter()
        .map(|(id, (name, seconds))| (name, seconds - start.get(id).map_or(0.0, |old| old.1)));
    // The process's time is coarser, but includes the threads that have ended.
    let total = gains.clone().map(|(_, gain)| gain).sum::<f64>().max(process_seconds);
    let named = gains.filter(|(name, _)| name.starts_with(prefix)).map(|(_, gain)| gain);
    named.reduce(f64::max).filter(|_| total > 0.0).map(|busiest| busiest / total)
}

fn threads(process: u32) -> Threads {
    let thread = |task: std::fs::DirEntry| {
        let read = |name| std::fs::read_to_string(task.path().join(name)).ok();
        let nanoseconds: f64 = read("schedstat")?.split(' ').next()?.parse().ok()?;
        Some((task.file_name().to_str()?.parse().ok()?, (read("comm")?, nanoseconds / 1e9)))
    };
    let tasks = std::fs::read_dir(format!("/proc/{process}/task"));
    tasks.into_iter().flatten().flatten().filter_map(thread).collect()
}

fn fetch(admin: &str, page: &str) -> anyhow::Result<String> {
    let agent = ureq::Agent::config_builder()
        .proxy(None)
        .timeout_global(Some(Duration::from_secs(10)))
        .build()
        .new_agent();
    let text = agent
        .get(format!("http://{admin}/{page}"))
        .call()
        .and_then(|mut reply| reply.body_mut().read_to_string());
    text.with_context(|| format!("cannot read /{page} at {admin}"))
}

fn histograms(metrics: &str, prefix: &str) -> Histograms {
    let bucket = |line: &str| {
        let (labels, count) = line.strip_prefix(prefix)?.split_once("} ")?;
        let label = |name| {
            labels
                .split(',')
                .find_map(|pair| pair.strip_prefix(name))
                .map(|value| value.trim_matches('"'))
        };
        Some((
            label("zone=").unwrap_or_default().to_owned(),
            (label("le=")?.parse().ok()?, count.parse().ok()?),
        ))
    };
    let mut zones = BTreeMap::<_, Vec<_>>::new();
    metrics
        .lines()
        .filter_map(bucket)
        .for_each(|(zone, bucket)| zones.entry(zone).or_default().push(bucket));
    zones
}

fn cpu_seconds(stat: &str) -> Option<f64> {
    let user_and_system = stat.rsplit_once(") ")?.1.split(' ').skip(11).take(2);
    Some(
        user_and_system.map(|field| field.parse::<f64>().ok()).sum::<Option<f64>>()?
            / CLOCK_TICKS_A_SECOND,
    )
}

fn rss_mib(status: &str) -> Option<f64> {
    let kib =
        status.lines().find_map(|line| line.strip_prefix("VmRSS:"))?.split_whitespace().next()?;
    Some(kib.parse::<f64>().ok()? / 1024.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_threads_share_is_of_the_time_between_two_samples() {
        let threads = |all: &[(u32, &str, f64)]| -> Threads {
            all.iter().map(|&(id, name, seconds)| (id, (name.into(), seconds))).collect()
        };
        let start = threads(&[(1, "zone-a", 50.0), (2, "zone-b", 1.0), (3, "ended", 9.0)]);
        let now = threads(&[(1, "zone-a", 51.0), (2, "zone-b", 3.0), (4, "net-a", 5.0)]);
        let shares = ["", "zone-", "db-"].map(|prefix| thread_share(&now, &start, 10.0, prefix));
        assert_eq!(shares, [Some(0.5), Some(0.2), None]);
        assert_eq!(thread_share(&now, &start, 7.9, ""), Some(5.0 / 8.0));
        assert_eq!(thread_share(&now, &now, 0.0, ""), None);
    }
}
