//! Operators' orders that last. The database has them, and each process keeps a copy.

use std::sync::Arc;
use std::time::Duration;

use zoneline_model::Refusal;

use crate::process::{Services, supervisor};

/// For a process that was not told of a change.
const READ_INTERVAL: Duration = Duration::from_secs(5);

/// Returns whether the drained zones have changed.
pub(crate) async fn read_orders(services: &Services) -> Result<bool, Refusal> {
    // Otherwise an older reading could replace a newer one.
    let _turn = services.orders.reading.lock().await;
    let (mut orders, content) = (services.store.orders().await?, services.content());
    orders.drained.retain(|zone, _| content.zone_named(zone).is_some());
    let before = std::mem::replace(&mut *services.layers.drained(), orders.drained.clone());
    let has_changed = before != orders.drained;
    services.orders.replace(orders);
    Ok(has_changed)
}

pub(super) async fn obey_orders(services: &Arc<Services>) -> Result<(), Refusal> {
    if read_orders(services).await? {
        supervisor::reconcile(services).await;
    }
    Ok(())
}

pub(crate) async fn follow_orders(services: Arc<Services>) {
    loop {
        tokio::time::sleep(READ_INTERVAL).await;
        if let Err(cause) = obey_orders(&services).await {
            tracing::debug!(%cause, "the last orders stand");
        }
    }
}
