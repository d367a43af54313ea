//! Keeps the running layers in line with the world: starts what is missing or has panicked, closes
//! what is no longer wanted, and names what is stalled.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use tokio::time::timeout;
use zoneline_model::GroundItem;

use super::handle::LayerHandle;
use super::services::Services;
use crate::clock::steady_ms;
use crate::settings::Config;

const ROUND_INTERVAL: Duration = Duration::from_millis(500);
pub(crate) async fn supervise(services: Arc<Services>) {
    loop {
        let _ = timeout(ROUND_INTERVAL, services.layers.restarts.next_panic()).await;
        look_for_stalls(&services);
        // A database that is away must not keep the watchdog from its rounds.
        let _ = timeout(ROUND_INTERVAL * 4, reconcile(&services)).await;
    }
}

/// What cannot be started now is tried again at the next round.
pub(crate) async fn reconcile(services: &Arc<Services>) {
    let _turn = services.layers.reconciling.lock().await;
    let mut missing = missing_zones(services);
    missing.retain(|zone| services.layers.restarts.may_start(zone));
    if !missing.is_empty()
        && let Ok(mut ground) = services.store.ground(missing.clone()).await
    {
        for zone in missing {
            let ground = ground.extract_if(.., |lying| lying.spot.zone == zone).collect();
            if let Err(cause) = open_first_layer(services, &zone, ground) {
                tracing::error!(zone, %cause, "the zone cannot start");
                services.layers.restarts.note_panic(&zone);
            }
        }
    }

    let (content, peers, drained) =
        (services.content(), services.peers(), services.layers.drained().clone());
    let zones: HashMap<_, _> = content.zones.iter().map(|zone| (&zone.name, zone)).collect();
    let is_wanted = |layer: &LayerHandle| {
        let is_for_this_node = peers.as_ref().is_none_or(|peers| match layer.layer {
            0 => peers.is_home_of(&layer.name),
            _ => !peers.is_draining(),
        });
        zones.get(&layer.name).is_some_and(|zone| zone.instanced == layer.owner.is_some())
            && !drained.contains_key(&layer.name)
            && is_for_this_node
    };
    let layers = services.layers.all();
    layers.iter().filter(|layer| !is_wanted(layer)).for_each(|layer| layer.close());
    services.metrics.keep_only(|zone| {
        zones.contains_key(zone) || layers.iter().any(|layer| layer.name == *zone)
    });
}

/// The zones whose first layer should run in this process, and does not.
pub(crate) fn missing_zones(services: &Services) -> Vec<String> {
    let (content, peers, drained) =
        (services.content(), services.peers(), services.layers.drained().clone());
    let wanted = content.zones.iter().filter(|zone| !zone.instanced).map(|zone| &zone.name);
    let wanted = wanted.filter(|&zone| {
        !drained.contains_key(zone) && peers.as_ref().is_none_or(|peers| peers.is_home_of(zone))
    });
    wanted.filter(|zone| services.layers.first(zone).is_none()).cloned().collect()
}

/// Gives every zone an edited world, and waits until those that are not stalled have it.
pub(crate) async fn reload(services: &Arc<Services>, config: Config) {
    services.replace_config(config);
    // First, so that the players of a zone that is gone have somewhere to go.
    reconcile(services).await;
    let layers = services.layers.all();
    futures_util::future::join_all(layers.iter().map(|layer| layer.reload())).await;
}

/// Starts a zone's layer 0, which stays open while it is empty.
fn open_first_layer(
    services: &Arc<Services>,
    zone: &str,
    ground: Vec<GroundItem>,
) -> std::io::Result<()> {
    let mut layers = services.layers.running.entry(zone.into()).or_default();
    if !services.layers.is_stopping() {
        layers.insert(0, services.open_layer(zone, 0, None, None, ground)?);
    }
    Ok(())
}

fn look_for_stalls(services: &Services) {
    let limit_ms = (services.settings().server.stall_seconds * 1000.0) as u64;
    for handle in services.layers.all() {
        let (zone, layer) = (&handle.name, handle.layer);
        let stall =
            handle.readings.busy_since().filter(|(since_ms, _)| since_ms + limit_ms <= steady_ms());
        match (stall, handle.readings.set_stalled(stall.is_some())) {
            (Some((_, phase)), false) => {
                tracing::error!(zone, layer, phase = phase.name(), "the zone is stalled");
                services.metrics.count_stall(zone);
            }
            (None, true) => tracing::info!(zone, layer, "the zone runs again"),
            _ => {}
        }
    }
}
