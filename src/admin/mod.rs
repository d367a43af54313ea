//! The admin address: the console and its API for whoever has the token, and metrics and health
//! for anyone.

mod action;
mod api;
mod goods;
mod health;
mod local;
mod mail;
mod moderation;
mod orders;
mod perform;
mod refusals;
mod staff;
mod support;
mod views;
mod world;

use std::sync::Arc;

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use serde::{Deserialize, Serialize};
use tokio::sync::oneshot;
use zoneline_content::{ZoneTemplate, unknown};
use zoneline_model::{AccountId, ErrorCode, Refusal};

use crate::cluster::Cluster;
use crate::process::Services;
use crate::store::{Listed, Store};

pub(crate) use action::Action;
pub(crate) use api::router;
pub(crate) use goods::Goods;
pub(crate) use mail::{Enclosure, Letter};
pub(crate) use orders::{follow_orders, read_orders};
pub(crate) use refusals::ApiError;
pub(crate) use staff::{Operator, Role};

pub(crate) const TOKEN_VARIABLE: &str = "ZONELINE_ADMIN_TOKEN";

/// What operators act through, whether by the API, a signal or a watched file.
#[derive(Clone)]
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

    fn store(&self) -> &Store {
        &self.services.store
    }

    fn cluster(&self) -> Result<&Cluster, Refusal> {
        let alone = Refusal::fixed(ErrorCode::InvalidArgument, "this server is not in a cluster");
        self.cluster.as_deref().ok_or(alone)
    }

    async fn character(&self, name: &str) -> Result<Listed, Refusal> {
        self.store().find_character(name.into()).await?.ok_or(Refusal::NO_SUCH_CHARACTER)
    }

    /// By one of its characters, or by `account:` and its login. Also returns what to call it.
    async fn account(&self, name: &str) -> Result<(AccountId, String), Refusal> {
        match name.split_once(':') {
            Some((_, login)) => Ok((self.store().account_named(name.into()).await?, login.into())),
            None => self.character(name).await.map(|found| (found.account, found.name)),
        }
    }

    fn zone(&self, name: &str) -> Result<Arc<ZoneTemplate>, Refusal> {
        let content = self.services.content();
        let names = content.zones.iter().map(|zone| zone.name.as_str());
        let missing = || Refusal::new(ErrorCode::InvalidArgument, unknown("zone", name, names));
        Ok(content.zone(content.zone_named(name).ok_or_else(missing)?).clone())
    }
}
