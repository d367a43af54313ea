//! What each zone counts: by its name for `/metrics`, and by layer for the console and the watchdog.

use std::collections::BTreeSet;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets, linear_buckets};
use prometheus_client::registry::Registry;
use tokio::time::Instant;

use crate::net::Traffic;
use crate::sync::lock;

/// What a zone's thread is busy with.
#[derive(Clone, Copy)]
pub(crate) enum Phase {
    Requests,
    Simulation,
    Replication,
    Writes,
}

impl Phase {
    pub(crate) const ALL: [Self; 4] =
        [Self::Requests, Self::Simulation, Self::Replication, Self::Writes];

    pub(crate) fn name(self) -> &'static str {
        ["requests", "simulation", "replication", "writes"][self as usize]
    }
}

/// One layer's counts since it opened.
#[derive(Default)]
pub(crate) struct Readings {
    pub(crate) ticks: AtomicU64,
    pub(crate) bytes_in: AtomicU64,
    pub(crate) bytes_out: AtomicU64,
    phase_ns: [AtomicU64; 4],
    /// 0 while it waits for work.
    busy_since_ms: AtomicU64,
    phase: AtomicUsize,
    is_stalled: AtomicBool,
}

impl Readings {
    pub(crate) fn seconds_in(&self, phase: Phase) -> f64 {
        self.phase_ns[phase as usize].load(Relaxed) as f64 / 1e9
    }

    pub(crate) fn is_stalled(&self) -> bool {
        self.is_stalled.load(Relaxed)
    }

    /// Returns what it was.
    pub(super) fn set_stalled(&self, is_stalled: bool) -> bool {
        self.is_stalled.swap(is_stalled, Relaxed)
    }

    fn set_busy(&self, since_ms: Option<u64>) {
        self.busy_since_ms.store(since_ms.unwrap_or(0), Relaxed);
    }

    fn set_phase(&self, phase: Phase) {
        self.phase.store(phase as usize, Relaxed);
    }

    pub(super) fn busy_since(&self) -> Option<(u64, Phase)> {
        let since_ms = self.busy_since_ms.load(Relaxed);
        (since_ms != 0).then(|| (since_ms, Phase::ALL[self.phase.load(Relaxed)]))
    }
}

type ByZone<M> = Family<[(&'static str, String); 1], M, fn() -> M>;
type Seconds = Counter<f64, AtomicU64>;

/// The only labels are the names of the world's zones, and the phases.
pub(crate) struct Metrics {
    zones: Mutex<BTreeSet<String>>,
    players: ByZone<Gauge>,
    tick_seconds: ByZone<Histogram>,
    phase_seconds: Family<[(&'static str, String); 2], Seconds>,
    transfers: ByZone<Counter>,
    received_bytes: ByZone<Counter>,
    sent_bytes: ByZone<Counter>,
    panics: ByZone<Counter>,
    stalls: ByZone<Counter>,
    byte_relief: ByZone<Counter>,
    time_relief: ByZone<Counter>,
    pub(crate) handoff_seconds: Histogram,
    pub(crate) password_hashes: Counter,
    pub(crate) lost_publications: Counter,
    pub(crate) webhook_backlog: Gauge,
    pub(crate) webhook_failures: Counter,
}

/// What a thread has counted while it made the updates of one tick.
#[derive(Clone, Copy, Default)]
pub(crate) struct UpdateCounts {
    pub(crate) traffic: Traffic,
    pub(crate) byte_relief: u64,
    pub(crate) time_relief: u64,
}

impl UpdateCounts {
    pub(crate) fn add(&mut self, Self { traffic, byte_relief, time_relief }: Self) {
        self.traffic.received += traffic.received;
        self.traffic.sent += traffic.sent;
        self.byte_relief += byte_relief;
        self.time_relief += time_relief;
    }
}

/// What one layer's thread counts into.
pub(crate) struct LayerMetrics {
    pub(crate) players: Gauge,
    pub(crate) transfers: Counter,
    pub(crate) panics: Counter,
    readings: Arc<Readings>,
    /// When the last phase ended.
    lap: Instant,
    tick_seconds: Histogram,
    phase_seconds: [Seconds; 4],
    received_bytes: Counter,
    sent_bytes: Counter,
    byte_relief: Counter,
    time_relief: Counter,
    /// What has been spent and has passed since the last tick ended.
    spent: [Duration; 4],
    pub(crate) counts: UpdateCounts,
}

impl Default for Metrics {
    fn default() -> Self {
        // From 0.1 ms to 0.3 s.
        let tick_histogram =
            || Histogram::new(exponential_buckets(1e-4, std::f64::consts::SQRT_2, 24));
        Self {
            zones: Mutex::default(),
            players: Family::default(),
            tick_seconds: Family::new_with_constructor(tick_histogram),
            phase_seconds: Family::default(),
            transfers: Family::default(),
            received_bytes: Family::default(),
            sent_bytes: Family::default(),
            panics: Family::default(),
            stalls: Family::default(),
            byte_relief: Family::default(),
            time_relief: Family::default(),
            password_hashes: Counter::default(),
            lost_publications: Counter::default(),
            webhook_backlog: Gauge::default(),
            webhook_failures: Counter::default(),
            handoff_seconds: Histogram::new(linear_buckets(0.0025, 0.0025, 40).chain([0.25, 1.0])),
        }
    }
}

impl Metrics {
    pub(crate) fn register(&self, registry: &mut Registry) {
        let handoff = "Time from asking for a transfer to the first update in the new zone";
        registry.register("handoff_seconds", handoff, self.handoff_seconds.clone());
        registry.register(
            "password_hashes",
            "Passwords hashed or checked",
            self.password_hashes.clone(),
        );
        registry.register(
            "lost_publications",
            "Messages on a topic that a layer did not get",
            self.lost_publications.clone(),
        );
        registry.register(
            "webhook_backlog",
            "Events that wait for the webhook",
            self.webhook_backlog.clone(),
        );
        registry.register(
            "webhook_failures",
            "Attempts that the webhook has not taken",
            self.webhook_failures.clone(),
        );
        let zone = registry.sub_registry_with_prefix("zone");
        zone.register("players", "Players in the zone", self.players.clone());
        zone.register(
            "tick_seconds",
            "Time from a tick's start to its last write",
            self.tick_seconds.clone(),
        );
        zone.register(
            "phase_seconds",
            "Time that its threads were busy",
            self.phase_seconds.clone(),
        );
        for (name, help, counters) in self.counters() {
            zone.register(name, help, counters.clone());
        }
    }

    pub(crate) fn of_layer(&self, name: &str, readings: Arc<Readings>) -> LayerMetrics {
        lock(&self.zones).insert(name.into());
        let labels = [("zone", name.to_owned())];
        drop(self.stalls.get_or_create(&labels));
        LayerMetrics {
            players: self.players.get_or_create_owned(&labels),
            transfers: self.transfers.get_or_create_owned(&labels),
            panics: self.panics.get_or_create_owned(&labels),
            tick_seconds: self.tick_seconds.get_or_create_owned(&labels),
            phase_seconds: Phase::ALL
                .map(|phase| self.phase_seconds.get_or_create_owned(&with_phase(name, phase))),
            received_bytes: self.received_bytes.get_or_create_owned(&labels),
            sent_bytes: self.sent_bytes.get_or_create_owned(&labels),
            byte_relief: self.byte_relief.get_or_create_owned(&labels),
            time_relief: self.time_relief.get_or_create_owned(&labels),
            readings,
            lap: Instant::now(),
            spent: Default::default(),
            counts: UpdateCounts::default(),
        }
    }

    pub(super) fn count_stall(&self, zone: &str) {
        self.stalls.get_or_create(&[("zone", zone.to_owned())]).inc();
    }

    /// Drops the series of zones that the world no longer has.
    pub(super) fn keep_only(&self, is_known: impl Fn(&String) -> bool) {
        lock(&self.zones).retain(|zone| {
            if is_known(zone) {
                return true;
            }
            let labels = [("zone", zone.clone())];
            self.players.remove(&labels);
            self.tick_seconds.remove(&labels);
            for phase in Phase::ALL {
                self.phase_seconds.remove(&with_phase(zone, phase));
            }
            for (.., counters) in self.counters() {
                counters.remove(&labels);
            }
            false
        });
    }

    fn counters(&self) -> [(&'static str, &'static str, &ByZone<Counter>); 7] {
        [
            ("transfers", "Players who came in from another zone", &self.transfers),
            ("received_bytes", "Frames from players", &self.received_bytes),
            ("sent_bytes", "Frames to players", &self.sent_bytes),
            (
                "byte_relief",
                "Updates thinned for a client that was past its bytes",
                &self.byte_relief,
            ),
            (
                "time_relief",
                "Updates thinned because the zone was past its time",
                &self.time_relief,
            ),
            ("panics", "Times that one of its threads panicked", &self.panics),
            ("stalls", "Times that the watchdog found it stalled", &self.stalls),
        ]
    }
}

fn with_phase(zone: &str, phase: Phase) -> [(&'static str, String); 2] {
    [("zone", zone.to_owned()), ("phase", phase.name().into())]
}

impl LayerMetrics {
    pub(crate) fn wake(&mut self, now: Instant, steady_ms: u64) {
        self.lap = now;
        self.readings.set_busy(Some(steady_ms));
        self.readings.set_phase(Phase::Requests);
    }

    pub(crate) fn rest(&self) {
        self.readings.set_busy(None);
    }

    /// Returns when it began, which is when the last one ended.
    pub(crate) fn begin_phase(&self, phase: Phase) -> Instant {
        self.readings.set_phase(phase);
        self.lap
    }

    pub(crate) fn end_phase(&mut self, phase: Phase) -> Instant {
        let began = std::mem::replace(&mut self.lap, Instant::now());
        self.spent[phase as usize] += self.lap - began;
        self.lap
    }

    pub(crate) fn end_tick(&mut self, took: Duration) {
        let readings = &self.readings;
        self.tick_seconds.observe(took.as_secs_f64());
        readings.ticks.fetch_add(1, Relaxed);
        for (phase, spent) in std::mem::take(&mut self.spent).into_iter().enumerate() {
            self.phase_seconds[phase].inc_by(spent.as_secs_f64());
            readings.phase_ns[phase].fetch_add(spent.as_nanos() as u64, Relaxed);
        }
        let UpdateCounts { traffic, byte_relief, time_relief } = std::mem::take(&mut self.counts);
        self.byte_relief.inc_by(byte_relief);
        self.time_relief.inc_by(time_relief);
        let Traffic { received, sent } = traffic;
        self.received_bytes.inc_by(received);
        self.sent_bytes.inc_by(sent);
        readings.bytes_in.fetch_add(received, Relaxed);
        readings.bytes_out.fetch_add(sent, Relaxed);
    }
}
