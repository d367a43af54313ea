//! The admin address: the console and its API for whoever has the token, and metrics and health
//! for anyone.

mod actions;
mod api;
mod grant;
mod health;
mod local;
mod orders;
mod refusals;
mod views;

use std::sync::Arc;

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use serde::{Deserialize, Serialize};
use tokio::sync::oneshot;
use zoneline_model::Refusal;

use crate::cluster::Cluster;
use crate::process::Services;

pub(crate) use actions::Action;
pub(crate) use api::router;
pub(crate) use grant::Grant;
pub(crate) use orders::{follow_orders, read_orders};
pub(crate) use refusals::ApiError;

pub(crate) const TOKEN_VARIABLE: &str = "ZONELINE_ADMIN_TOKEN";

/// What operators act through, whether by the API, a signal or a watched file.
pub(crate) struct Admin {
    services: Arc<Services>,
    cluster: Option<Arc<Cluster>>,
    reloader: flume::Sender<Reload>,
    reloads: Family<[(&'static str, &'static str); 1], Counter>,
}

/// Asks this process to read its world's files again.
pub(crate) struct Reload {
    pub(crate) dry_run: bool,
    /// Refuse unless the files have this hash.
    pub(crate) world: Option<String>,
    pub(crate) done: oneshot::Sender<Result<Reloaded, Refusal>>,
}

#[derive(Deserialize, Serialize)]
pub(crate) struct Reloaded {
    pub(crate) changes: Vec<String>,
    pub(crate) needs_restart: Vec<String>,
    /// The hash of the files.
    pub(crate) world: String,
}

impl Admin {
    pub(crate) fn new(
        services: Arc<Services>,
        cluster: Option<Arc<Cluster>>,
        reloader: flume::Sender<Reload>,
    ) -> Arc<Self> {
        Arc::new(Self { services, cluster, reloader, reloads: Family::default() })
    }
}
