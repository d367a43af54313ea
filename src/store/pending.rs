//! The two ends of one job: the asker's, and the worker's.

use std::sync::atomic::{AtomicU8, Ordering};
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll};
use std::time::Duration;
use std::{future, pin};

use tokio::sync::oneshot;
use zoneline_model::Refusal;

use crate::sync::lock;

const QUEUED: u8 = 0;
const STARTED: u8 = 1;
const WITHDRAWN: u8 = 2;

pub(super) fn job_ends<T>() -> (Promise<T>, Pending<T>) {
    let (sender, receiver) = oneshot::channel();
    let state = Arc::new(AtomicU8::new(QUEUED));
    (
        Promise { sender: Arc::new(Some(sender).into()), state: state.clone() },
        Pending { receiver, state },
    )
}

/// A result to come. It can move between threads, so no answer is ever routed to a zone.
pub(crate) struct Pending<T> {
    receiver: oneshot::Receiver<Result<T, Refusal>>,
    state: Arc<AtomicU8>,
}

impl<T> Pending<T> {
    /// Must not be called again once it is ready.
    pub(crate) fn poll(&mut self, context: &mut Context<'_>) -> Poll<Result<T, Refusal>> {
        pin::Pin::new(&mut self.receiver)
            .poll(context)
            .map(|sent| sent.unwrap_or(Err(Refusal::OUTCOME_UNKNOWN)))
    }

    /// Calls the job back. True means that it never ran, and never will.
    pub(crate) fn withdraw(&self) -> bool {
        self.state.compare_exchange(QUEUED, WITHDRAWN, Ordering::AcqRel, Ordering::Acquire).is_ok()
    }

    /// Waits for at most `timeout`. If the waiter gives up, a job that has not started never does.
    pub(crate) async fn wait(self, timeout: Duration) -> Result<T, Refusal> {
        struct WithdrawOnDrop<T>(Pending<T>);
        impl<T> Drop for WithdrawOnDrop<T> {
            fn drop(&mut self) {
                self.0.withdraw();
            }
        }
        let mut pending = WithdrawOnDrop(self);
        match tokio::time::timeout(timeout, future::poll_fn(|context| pending.0.poll(context)))
            .await
        {
            Ok(result) => result,
            Err(_) if pending.0.withdraw() => Err(Refusal::BUSY),
            Err(_) => Err(Refusal::OUTCOME_UNKNOWN),
        }
    }
}

type Sender<T> = oneshot::Sender<Result<T, Refusal>>;

/// Each copy of a job has it, and the first to keep it counts.
pub(super) struct Promise<T> {
    sender: Arc<Mutex<Option<Sender<T>>>>,
    state: Arc<AtomicU8>,
}

impl<T> Clone for Promise<T> {
    fn clone(&self) -> Self {
        Self { sender: self.sender.clone(), state: self.state.clone() }
    }
}

impl<T> Promise<T> {
    /// False if the asker has withdrawn the job.
    pub(super) fn start(&self) -> bool {
        self.state.compare_exchange(QUEUED, STARTED, Ordering::AcqRel, Ordering::Acquire).is_ok()
    }

    pub(super) fn keep(self, result: Result<T, Refusal>) {
        // The asker may be gone, as after a save that a newer one replaced.
        let _ = lock(&self.sender).take().map(|sender| sender.send(result));
    }
}
