//! Moving a player with the live socket, or an NPC, to a zone's thread.
//!
//! The mail does not hold the player but a one-slot channel that does, and the sender keeps a
//! second receiver. Whoever receives first has the player: the target, or else the sender, once
//! the target has refused, died or kept silent. So a player is never in two zones, or in none.

use std::time::Duration;

use tokio::sync::oneshot;

const HANDOFF_TIMEOUT: Duration = Duration::from_secs(2);

pub(crate) struct Parcel<T> {
    slot: flume::Receiver<T>,
    /// Dropping it is the acknowledgement, so a zone that panics gives one too.
    _handled: oneshot::Sender<()>,
}

impl<T> Parcel<T> {
    /// `None` if the sender has taken the cargo back.
    pub(crate) fn open(self) -> Option<T> {
        self.slot.try_recv().ok()
    }
}

/// Returns the cargo if the target did not take it.
pub(crate) async fn deliver<T>(cargo: T, post: impl FnOnce(Parcel<T>)) -> Option<T> {
    let (sender, slot) = flume::bounded(1);
    if let Err(refused) = sender.try_send(cargo) {
        return Some(refused.into_inner());
    }
    let (handled, acknowledged) = oneshot::channel();
    post(Parcel { slot: slot.clone(), _handled: handled });
    let _ = tokio::time::timeout(HANDOFF_TIMEOUT, acknowledged).await;
    slot.try_recv().ok()
}
