//! The start and the end of a layer's thread.

use std::sync::Arc;
use std::thread;

use zoneline_sim::Opening;

use super::event_loop;
use super::host::LayerHost;
use crate::process::{LayerHandle, Mail, NewLayer, Services, StartLayer};

pub(crate) fn on_own_thread() -> StartLayer {
    Box::new(|services, new| {
        let (name, layer) = (new.handle.name.clone(), new.handle.layer);
        let spawned =
            thread::Builder::new().name(new.handle.thread_name("zone")).spawn(move || {
                let _span = tracing::info_span!("zone", zone = &name, layer).entered();
                let life = live(services, new, rand::random());
                // Built here, since a runtime cannot be dropped on another zone's thread if this one never starts.
                match tokio::runtime::Builder::new_current_thread().enable_all().build() {
                    Ok(runtime) => runtime.block_on(life),
                    Err(cause) => tracing::error!(%cause, "the zone cannot start"),
                }
            });
        spawned.map(Some)
    })
}

/// Dropping this closes the layer, even if it was never polled.
pub(crate) fn live(services: Arc<Services>, new: NewLayer, seed: u64) -> impl Future<Output = ()> {
    let NewLayer { handle, mailbox, key, ground } = new;
    let closing = ClosingMailbox { services: services.clone(), handle: handle.clone(), mailbox };
    // The zone shares its time out itself, and tokio's budget would cut a tick's writes short.
    tokio::task::coop::unconstrained(async move {
        // Moved in, so that a panic drops it while unwinding.
        let closing = closing;
        let opening = Opening { zone: handle.name.clone(), layer: handle.layer, key, ground, seed };
        // A reload may have removed the zone since it was asked for.
        if let Some(host) = LayerHost::open(services, handle, opening) {
            event_loop::run(host, &closing.mailbox).await;
        }
    })
}

/// However the thread ends, the zone shows as stopped and its unread mail goes back.
struct ClosingMailbox {
    services: Arc<Services>,
    handle: Arc<LayerHandle>,
    mailbox: flume::Receiver<Mail>,
}

impl Drop for ClosingMailbox {
    fn drop(&mut self) {
        self.handle.stop();
        self.services.layers.retire(&self.handle);
        self.mailbox.drain();
        if thread::panicking() {
            tracing::error!("the zone panicked; it starts again, and its players can resume");
            self.services.layers.restarts.note_panic(&self.handle.name);
        }
    }
}
