//! What each zone counts, for `/metrics`.

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;

type ByZone<M> = Family<[(&'static str, String); 1], M, fn() -> M>;

pub(crate) struct Metrics {
    players: ByZone<Gauge>,
    tick_seconds: ByZone<Histogram>,
    transfers: ByZone<Counter>,
}

pub(super) struct ZoneMetrics {
    pub(super) players: Gauge,
    pub(super) tick_seconds: Histogram,
    pub(super) transfers: Counter,
}

impl Default for Metrics {
    fn default() -> Self {
        // From 0.1 ms to 0.3 s.
        let tick_histogram =
            || Histogram::new(exponential_buckets(1e-4, std::f64::consts::SQRT_2, 24));
        Self {
            players: Family::default(),
            tick_seconds: Family::new_with_constructor(tick_histogram),
            transfers: Family::default(),
        }
    }
}

impl Metrics {
    pub(crate) fn register(&self, registry: &mut Registry) {
        registry.register("zone_players", "Players in the zone", self.players.clone());
        registry.register(
            "zone_tick_seconds",
            "Time from a tick's start to its last write",
            self.tick_seconds.clone(),
        );
        registry.register(
            "zone_transfers",
            "Players who came in from another zone",
            self.transfers.clone(),
        );
    }

    pub(super) fn of_zone(&self, name: &str) -> ZoneMetrics {
        let labels = [("zone", name.to_owned())];
        ZoneMetrics {
            players: self.players.get_or_create_owned(&labels),
            tick_seconds: self.tick_seconds.get_or_create_owned(&labels),
            transfers: self.transfers.get_or_create_owned(&labels),
        }
    }
}
