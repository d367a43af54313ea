//! What the server pushes, and what happens to the connection.

use std::sync::Arc;

use tokio::sync::broadcast;
use zoneline_proto::ServerMessage;

use crate::Error;

/// Something that happened without being asked for.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Event {
    /// A push. The mirror already includes it.
    Push(Arc<ServerMessage>),
    /// The reader fell behind, and this many pushes were skipped. The mirror has them all.
    Missed(u64),
    /// The connection dropped, and the client is trying to resume. Calls wait meanwhile.
    Disconnected(Error),
    /// The session goes on. `S_ZoneEntered` and the rest of the state follow.
    Resumed,
}

/// The pushes since [`Client::events`](crate::Client::events) was called.
#[derive(Debug)]
pub struct Events(pub(crate) broadcast::Receiver<Event>);

impl Events {
    /// The next event, or `None` once the session has ended.
    pub async fn next(&mut self) -> Option<Event> {
        match self.0.recv().await {
            Ok(event) => Some(event),
            Err(broadcast::error::RecvError::Lagged(count)) => Some(Event::Missed(count)),
            Err(broadcast::error::RecvError::Closed) => None,
        }
    }
}
