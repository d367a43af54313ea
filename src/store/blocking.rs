//! Blocking work for an async caller.

use super::StoreError;

/// Not on tokio's blocking pool, which a shutdown would wait for.
pub(crate) async fn on_own_thread<T: Send + 'static>(
    name: &str,
    work: impl FnOnce() -> Result<T, StoreError> + Send + 'static,
) -> Result<T, StoreError> {
    let (sender, result) = tokio::sync::oneshot::channel();
    std::thread::Builder::new().name(name.into()).spawn(move || drop(sender.send(work())))?;
    result.await.map_err(|_| StoreError::Panic)?
}
