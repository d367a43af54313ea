//! The start and the end of a layer's thread.

use std::io;
use std::sync::Arc;
use std::thread::{self, JoinHandle};

use zoneline_model::GroundItem;

use super::handle::Mail;
use super::{Services, Zone, ZoneHandle};

/// A layer that has a handle, and has yet to run.
pub(crate) struct NewLayer {
    pub(super) services: Arc<Services>,
    pub(crate) handle: Arc<ZoneHandle>,
    pub(super) mailbox: flume::Receiver<Mail>,
    pub(super) ground: Vec<GroundItem>,
}

impl NewLayer {
    pub(super) fn spawn(self) -> io::Result<JoinHandle<()>> {
        let (name, layer) = (self.handle.name.clone(), self.handle.layer);
        let suffix = if layer == 0 { String::new() } else { format!("-{layer}") };
        thread::Builder::new().name(format!("zone-{name}{suffix}")).spawn(move || {
            let _span = tracing::info_span!("zone", zone = &name, layer).entered();
            let life = self.live(rand::random());
            // Built here, since a runtime cannot be dropped on another zone's thread if this one never starts.
            match tokio::runtime::Builder::new_current_thread().enable_all().build() {
                Ok(runtime) => runtime.block_on(life),
                Err(cause) => tracing::error!(%cause, "the zone cannot start"),
            }
        })
    }

    /// Dropping this closes the layer, even if it was never polled.
    pub(crate) fn live(self, seed: u64) -> impl Future<Output = ()> {
        let Self { services, handle, mailbox, ground } = self;
        let closing =
            ClosingMailbox { services: services.clone(), handle: handle.clone(), mailbox };
        // The zone shares its time out itself, and tokio's budget would cut a tick's writes short.
        tokio::task::coop::unconstrained(async move {
            // Moved in, so that a panic drops it while unwinding.
            let closing = closing;
            let content = services.content();
            // A reload may have removed it since it was asked for.
            let Some(zone) = content.zone_named(&handle.name) else { return };
            Zone::new(services, handle, (content, zone), ground, seed).run(&closing.mailbox).await;
        })
    }
}

/// However the thread ends, the zone shows as stopped and its unread mail goes back.
struct ClosingMailbox {
    services: Arc<Services>,
    handle: Arc<ZoneHandle>,
    mailbox: flume::Receiver<Mail>,
}

impl Drop for ClosingMailbox {
    fn drop(&mut self) {
        self.handle.stop();
        self.services.layers.retire(&self.handle);
        self.mailbox.drain();
        if thread::panicking() {
            tracing::error!("the zone panicked; it starts again, and its players can resume");
            self.services.layers.supervision.note_panic(&self.handle.name);
        }
    }
}
