//! Runs the hooks that have no layer: one at a time, off every thread that serves players.

use std::sync::Arc;

use tokio::runtime::Handle;
use zoneline_content::Content;
use zoneline_model::{Record, RecordWrite, Refusal, Transaction};
use zoneline_script::SERVER_SCRIPTS;
use zoneline_sim::{Diagnostic, NodeHooks, Publication, Start, WorldAccess};

use super::services::Services;
use super::social;
use crate::clock::now_ms;

pub(crate) async fn create_character(
    services: &Arc<Services>,
    name: String,
    payload: Vec<u8>,
) -> Result<Start, Refusal> {
    let content = services.content();
    if services.setup.0.has_stock_rules()
        && content.scripts.in_folder(SERVER_SCRIPTS).next().is_none()
    {
        return NodeHooks::stock_start(&content, &payload);
    }
    run(services, move |hooks, access| hooks.create_character(access, &name, &payload)).await
}

pub(crate) async fn allow_name(services: &Arc<Services>, name: String) -> Result<(), Refusal> {
    run(services, move |hooks, access| hooks.allow_name(access, &name)).await
}

pub(crate) async fn call(
    services: &Arc<Services>,
    name: String,
    argument: String,
) -> Result<String, Refusal> {
    run(services, move |hooks, access| hooks.call(access, &name, &argument)).await
}

async fn run<T: Send + 'static>(
    services: &Arc<Services>,
    hook: impl FnOnce(&mut NodeHooks, &mut dyn WorldAccess) -> Result<T, Refusal> + Send + 'static,
) -> Result<T, Refusal> {
    let turn =
        tokio::time::timeout(services.store.timeout, services.node_hooks.clone().lock_owned());
    let mut hooks = turn.await.map_err(|_| Refusal::BUSY)?;
    let mut access = Access {
        content: services.content(),
        services: services.clone(),
        runtime: Handle::current(),
    };
    // Another thread would finish at a moment that no seed decides.
    #[cfg(test)]
    if crate::clock::is_virtual() {
        return hook(&mut hooks, &mut access);
    }
    tokio::task::spawn_blocking(move || hook(&mut hooks, &mut access))
        .await
        .unwrap_or(Err(Refusal::INTERNAL))
}

struct Access {
    services: Arc<Services>,
    content: Arc<Content>,
    runtime: Handle,
}

impl WorldAccess for Access {
    fn content(&self) -> &Arc<Content> {
        &self.content
    }

    fn unix_ms(&self) -> u64 {
        now_ms()
    }

    fn random(&mut self) -> f64 {
        rand::random()
    }

    fn publish(&mut self, publication: Publication) -> Result<(), Refusal> {
        social::publish_here(&self.services, &publication);
        self.services
            .peers()
            .map_or(Ok(()), |peers| self.runtime.block_on(peers.publish(publication)))
    }

    fn read_record(&mut self, key: &str) -> Result<Record, Refusal> {
        self.runtime.block_on(self.services.store.read_record(key.into()))
    }

    fn write_record(&mut self, write: RecordWrite) -> Result<(), Refusal> {
        self.runtime.block_on(self.services.store.write_record(write))
    }

    fn commit(&mut self, transaction: Transaction) -> Result<bool, Refusal> {
        self.runtime.block_on(self.services.store.commit(transaction))
    }

    fn report(&mut self, diagnostic: Diagnostic) {
        self.services.script_log.note(diagnostic, None);
    }
}
