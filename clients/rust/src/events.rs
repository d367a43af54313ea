//! What the server pushes.

use std::sync::Arc;

use tokio::sync::broadcast;
use zoneline_proto::ServerMessage;

/// Something that happened without being asked for.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Event {
    /// A push. The mirror already includes it.
    Push(Arc<ServerMessage>),
    /// The reader fell behind, and this many pushes were skipped. The mirror has them all.
    Missed(u64),
}

/// The pushes since [`Client::events`](crate::Client::events) was called.
#[derive(Debug)]
pub struct Events(pub(crate) broadcast::Receiver<Arc<ServerMessage>>);

impl Events {
    /// The next event, or `None` once the connection has ended.
    pub async fn next(&mut self) -> Option<Event> {
        match self.0.recv().await {
            Ok(message) => Some(Event::Push(message)),
            Err(broadcast::error::RecvError::Lagged(count)) => Some(Event::Missed(count)),
            Err(broadcast::error::RecvError::Closed) => None,
        }
    }
}
