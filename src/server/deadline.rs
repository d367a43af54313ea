//! A time limit that can be moved while its work goes on.

use futures_util::future::OptionFuture;
use tokio::sync::watch;
use tokio::time::{Instant, sleep_until};

/// Its clones move together.
#[derive(Clone)]
pub(super) struct Deadline(watch::Sender<Option<Instant>>);

impl Deadline {
    pub(super) fn at(due: Instant) -> Self {
        Self(watch::Sender::new(Some(due)))
    }

    pub(super) fn set(&self, due: Instant) {
        self.0.send_replace(Some(due));
    }

    pub(super) fn lift(&self) {
        self.0.send_replace(None);
    }

    /// `None` while it is lifted.
    pub(super) fn due(&self) -> Option<Instant> {
        *self.0.borrow()
    }

    pub(super) fn is_shared(&self) -> bool {
        self.0.sender_count() > 1
    }

    /// `None` if the time runs out first.
    pub(super) async fn bound<T>(&self, work: impl Future<Output = T>) -> Option<T> {
        let (mut work, mut moves) = (std::pin::pin!(work), self.0.subscribe());
        loop {
            let due = OptionFuture::from(moves.borrow_and_update().map(sleep_until));
            tokio::select! {
                biased;
                result = &mut work => return Some(result),
                _ = moves.changed() => {}
                Some(()) = due => return None,
            }
        }
    }
}
