//! Keeps the running layers in line with the world: starts what is missing or has panicked, closes
//! what is no longer wanted, and names what is stalled.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use tokio::sync::Notify;
use tokio::time::{Instant, timeout};

use super::{Services, ZoneHandle};
use crate::clock::now_ms;
use crate::sync::lock;

const ROUND_INTERVAL: Duration = Duration::from_millis(500);
/// A zone that panics again within this time waits longer before each new start.
const HEALTHY_AFTER: Duration = Duration::from_secs(60);
const FIRST_PAUSE: Duration = Duration::from_millis(250);
const MAX_PAUSE: Duration = Duration::from_secs(16);

#[derive(Default)]
pub(super) struct Supervision {
    turn: tokio::sync::Mutex<()>,
    alarm: Notify,
    /// By zone: its last panic, and how long to wait after it.
    panics: Mutex<HashMap<String, (Instant, Duration)>>,
}

impl Supervision {
    pub(super) fn note_panic(&self, zone: &str) {
        let (now, mut panics) = (Instant::now(), self.panics());
        panics.retain(|_, (at, _)| now - *at < HEALTHY_AFTER);
        let pause = panics.get(zone).map(|(_, pause)| (*pause * 2).clamp(FIRST_PAUSE, MAX_PAUSE));
        panics.insert(zone.into(), (now, pause.unwrap_or_default()));
        self.alarm.notify_one();
    }

    fn may_start(&self, zone: &str) -> bool {
        self.panics().get(zone).is_none_or(|(at, pause)| at.elapsed() >= *pause)
    }

    fn panics(&self) -> MutexGuard<'_, HashMap<String, (Instant, Duration)>> {
        lock(&self.panics)
    }
}

impl Services {
    pub(crate) async fn supervise(self: Arc<Self>) {
        loop {
            let _ = timeout(ROUND_INTERVAL, self.layers.supervision.alarm.notified()).await;
            self.look_for_stalls();
            // A database that is away must not keep the watchdog from its rounds.
            let _ = timeout(ROUND_INTERVAL * 4, self.reconcile()).await;
        }
    }

    /// What cannot be started now is tried again at the next round.
    pub(crate) async fn reconcile(self: &Arc<Self>) {
        let _turn = self.layers.supervision.turn.lock().await;
        let mut missing = self.missing_zones();
        missing.retain(|zone| self.layers.supervision.may_start(zone));
        if !missing.is_empty()
            && let Ok(mut ground) = self.store.ground(missing.clone()).await
        {
            for zone in missing {
                let ground = ground.extract_if(.., |lying| lying.spot.zone == zone).collect();
                if let Err(cause) = self.open_first_layer(&zone, ground) {
                    tracing::error!(zone, %cause, "the zone cannot start");
                    self.layers.supervision.note_panic(&zone);
                }
            }
        }

        let (content, peers, drained) =
            (self.content(), self.peers(), self.layers.drained().clone());
        let zones: HashMap<_, _> = content.zones.iter().map(|zone| (&zone.name, zone)).collect();
        let is_wanted = |layer: &ZoneHandle| {
            let is_for_this_node = peers.as_ref().is_none_or(|peers| match layer.layer {
                0 => peers.is_home_of(&layer.name),
                _ => !peers.is_draining(),
            });
            zones.get(&layer.name).is_some_and(|zone| zone.instanced == layer.owner.is_some())
                && !drained.contains_key(&layer.name)
                && is_for_this_node
        };
        let layers = self.layers.all();
        layers.iter().filter(|layer| !is_wanted(layer)).for_each(|layer| layer.close());
        self.metrics.keep_only(|zone| {
            zones.contains_key(zone) || layers.iter().any(|layer| layer.name == *zone)
        });
    }

    /// The zones whose first layer should run in this process, and does not.
    pub(crate) fn missing_zones(&self) -> Vec<String> {
        let (content, peers, drained) =
            (self.content(), self.peers(), self.layers.drained().clone());
        let wanted = content.zones.iter().filter(|zone| !zone.instanced).map(|zone| &zone.name);
        let wanted = wanted.filter(|&zone| {
            !drained.contains_key(zone) && peers.as_ref().is_none_or(|peers| peers.is_home_of(zone))
        });
        wanted.filter(|zone| self.layers.first(zone).is_none()).cloned().collect()
    }

    fn look_for_stalls(&self) {
        let limit_ms = (self.settings().server.stall_seconds * 1000.0) as u64;
        for handle in self.layers.all() {
            let (zone, layer) = (&handle.name, handle.layer);
            let stall = handle
                .readings
                .busy_since()
                .filter(|(since_ms, _)| since_ms + limit_ms <= now_ms());
            match (stall, handle.readings.set_stalled(stall.is_some())) {
                (Some((_, phase)), false) => {
                    tracing::error!(zone, layer, phase = phase.name(), "the zone is stalled");
                    self.metrics.count_stall(zone);
                }
                (None, true) => tracing::info!(zone, layer, "the zone runs again"),
                _ => {}
            }
        }
    }
}
