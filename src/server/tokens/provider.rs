//! The key set at an identity provider's URL: fetched now and then, and kept through an outage.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::{Context, ensure};
use jsonwebtoken::Algorithm;
use tokio::sync::OwnedMutexGuard;
use tokio::time::{Instant, sleep, timeout};
use url::Url;
use zoneline_model::{Meter, Rate};

use super::keys::Keys;
use crate::server::files::MAX_KEY_FILE_BYTES;
use crate::server::http_client::{self, is_on_this_machine};
use crate::sync::lock;

const SETTING: &str = "accounts.jwt.jwks_url";
const FETCH_TIMEOUT: Duration = Duration::from_secs(5);
const RETRY_INTERVAL: Duration = Duration::from_secs(10);
const MAX_REDIRECTS: u32 = 3;
/// Anyone can send a token with an unknown `kid`.
const FETCHES_FOR_TOKENS: Rate = Rate { per_second: 0.2, burst: 2 };

pub(super) struct Provider {
    /// Never shown, since it may hold a password.
    url: Url,
    algorithm: Algorithm,
    /// `None` until a fetch has worked.
    keys: Mutex<Option<Arc<Keys>>>,
    /// Held for the length of a fetch. It counts those that tokens ask for.
    turn: Arc<tokio::sync::Mutex<Meter>>,
    created: Instant,
}

impl Provider {
    pub(super) fn new(url: &str, algorithm: Algorithm) -> anyhow::Result<Arc<Self>> {
        let url = Url::parse(url).with_context(|| format!("{SETTING} is no URL"))?;
        ensure!(matches!(url.scheme(), "https" | "http"), "{SETTING} must start with https://");
        if url.scheme() == "http" && !is_on_this_machine(&url) {
            tracing::warn!("{SETTING} is not https://, so whoever is on the way can forge logins");
        }
        let (keys, turn) = Default::default();
        Ok(Arc::new(Self { url, algorithm, keys, turn, created: Instant::now() }))
    }

    pub(super) fn keys(&self) -> Option<Arc<Keys>> {
        lock(&self.keys).clone()
    }

    pub(super) async fn keep_fresh(self: Arc<Self>, interval: Duration) {
        loop {
            sleep(if self.refresh().await { interval } else { interval.min(RETRY_INTERVAL) }).await;
        }
    }

    /// Returns whether it worked.
    pub(super) async fn refresh(self: &Arc<Self>) -> bool {
        self.fetch(self.turn.clone().lock_owned().await).await
    }

    /// Waits for a fetch that is under way, and if that brings no such key, makes one if it may.
    pub(super) async fn look_for(self: &Arc<Self>, id: Option<&str>) {
        let look = async {
            let mut turn = self.turn.clone().lock_owned().await;
            let is_known = self.keys().is_some_and(|keys| keys.named(id).next().is_some());
            if !is_known && turn.admits(1, FETCHES_FOR_TOKENS, self.created.elapsed()) {
                self.fetch(turn).await;
            }
        };
        let _ = timeout(FETCH_TIMEOUT, look).await;
    }

    /// It goes on if its caller gives up, so that no client can waste a fetch by hanging up.
    async fn fetch(self: &Arc<Self>, turn: OwnedMutexGuard<Meter>) -> bool {
        let provider = self.clone();
        let fetch = move || {
            let _turn = turn;
            let fetched = provider.download().map(|keys| provider.keep(keys));
            if let Err(error) = &fetched {
                let cause = format!("{error:#}");
                tracing::warn!(cause, "cannot fetch {SETTING}; the keys stay as they were");
            }
            fetched.is_ok()
        };
        tokio::task::spawn_blocking(fetch).await.unwrap_or(false)
    }

    fn keep(&self, keys: Keys) {
        let (keys, algorithm) = (Arc::new(keys), self.algorithm);
        let old = lock(&self.keys).replace(keys.clone());
        let (usable, skipped) = (keys.usable.len(), keys.skipped);
        if usable == 0 {
            tracing::warn!(skipped, "{SETTING} has no key for the `algorithm` {algorithm:?}");
        } else if old.is_none_or(|old| !old.has_the_same(&keys)) {
            tracing::info!(usable, skipped, "fetched new keys from {SETTING}");
        }
    }

    fn download(&self) -> anyhow::Result<Keys> {
        let agent = http_client::agent_for(&self.url, FETCH_TIMEOUT, MAX_REDIRECTS);
        let mut response = agent.get(self.url.as_str()).call().map_err(http_client::without_url)?;
        let text = response.body_mut().with_config().limit(MAX_KEY_FILE_BYTES).read_to_string()?;
        Keys::from_set(text.trim_start_matches('\u{feff}'), self.algorithm)
    }
}
