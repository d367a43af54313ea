//! Waiting at start for a service that is not up yet.

use std::time::Duration;

use tokio::time::{Instant, sleep};

const RETRY_PAUSE: Duration = Duration::from_millis(500);
const LOG_INTERVAL: Duration = Duration::from_secs(30);

#[derive(Default)]
pub(crate) struct Waiting {
    last_said: Option<Instant>,
}

impl Waiting {
    /// Between two attempts. Says now and then what the server waits for.
    pub(crate) async fn pause(&mut self, service: String, cause: String) {
        if self.last_said.is_none_or(|said| said.elapsed() >= LOG_INTERVAL) {
            tracing::warn!(cause, "waiting for {service}");
            self.last_said = Some(Instant::now());
        }
        sleep(RETRY_PAUSE).await;
    }
}
