//! What a layer's sessions have in common.

use std::collections::VecDeque;
use std::sync::Arc;

use tokio::task::JoinSet;
use tokio::time::Instant;
use zoneline_sim::Input;

use crate::process::Services;
use crate::settings::Settings;
use crate::zone::sockets::SocketThreads;
use crate::zone::tasks::Finished;

/// What all of a layer's sessions work with.
pub(in crate::zone) struct Shared {
    pub(in crate::zone) services: Arc<Services>,
    /// As of the layer's last reload.
    pub(in crate::zone) settings: Arc<Settings>,
    /// As of the thread's last waking.
    pub(in crate::zone) now: Instant,
    /// For the simulation, in order. The host empties it after each step of a session.
    pub(in crate::zone) inputs: VecDeque<Input>,
    pub(in crate::zone) tasks: JoinSet<Finished>,
    pub(in crate::zone) threads: SocketThreads,
}

impl Shared {
    /// For work that nothing follows.
    pub(in crate::zone) fn spawn(&mut self, work: impl Future<Output = ()> + Send + 'static) {
        self.tasks.spawn(async {
            work.await;
            Finished::Done
        });
    }
}
