//! Argon2 on a small pool of its own, so that a rush of logins cannot starve the zones.

use std::sync::Arc;

use argon2::Argon2;
use argon2::password_hash::PasswordVerifier;
use argon2::password_hash::phc::PasswordHash;
use prometheus_client::metrics::counter::Counter;
use tokio::sync::{Semaphore, oneshot};
use zoneline_model::Refusal;

use crate::secret::password_hash;

/// Further logins are told "busy".
const MAX_QUEUED_HASHES: usize = 2048;

pub(super) struct Passwords {
    pool: rayon::ThreadPool,
    queue: Arc<Semaphore>,
    hashes: Counter,
}

impl Passwords {
    pub(super) fn new(workers: u32, hashes: Counter) -> Result<Self, rayon::ThreadPoolBuildError> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(workers as usize);
        let pool = pool.thread_name(|index| format!("hash-{}", index + 1)).build()?;
        Ok(Self { pool, hashes, queue: Arc::new(Semaphore::new(MAX_QUEUED_HASHES)) })
    }

    pub(super) async fn hash(&self, password: String) -> Result<String, Refusal> {
        self.run(move || password_hash(&password)).await?.ok_or(Refusal::INTERNAL)
    }

    /// Takes as long with no stored hash, so that timing does not tell whether an account exists.
    pub(super) async fn verify(
        &self,
        password: String,
        stored: Option<String>,
    ) -> Result<bool, Refusal> {
        self.run(move || match stored.and_then(|stored| PasswordHash::new(&stored).ok()) {
            Some(stored) => Argon2::default().verify_password(password.as_bytes(), &stored).is_ok(),
            None => {
                std::hint::black_box(password_hash(&password));
                false
            }
        })
        .await
    }

    async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, Refusal> {
        let place = self.queue.clone().try_acquire_owned().map_err(|_| Refusal::BUSY)?;
        let ((sender, result), hashes) = (oneshot::channel(), self.hashes.clone());
        self.pool.spawn_fifo(move || {
            // A client that gave up while it was queued costs nothing.
            if !sender.is_closed() {
                hashes.inc();
                let _ = sender.send(work());
            }
            drop(place);
        });
        result.await.map_err(|_| Refusal::INTERNAL)
    }
}
