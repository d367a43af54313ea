//! A loopback TCP proxy that can stall, and cut a link or fall silent around a `COMMIT`.

use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use tokio::task::{AbortHandle, JoinSet};

/// What the proxy does to the traffic.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// Passes everything on.
    None,
    /// Holds everything back, in both directions.
    Stall,
    /// Holds back what the target sends.
    StallReplies,
    /// Once: closes the link in place of passing a `COMMIT` on.
    CutBeforeCommit,
    /// Once: passes a `COMMIT` on, and closes the link in place of passing its reply back.
    CutAfterCommit,
    /// Once: in place of passing a `COMMIT` on, the open links fall silent for good. Neither end
    /// hears of a close, as after a loss of power. New links work.
    SilenceBeforeCommit,
    /// The same, once the `COMMIT` has been passed on.
    SilenceAfterCommit,
    /// Puts the second text in place of the first, which is as long, in what the target sends.
    Reword(&'static str, &'static str),
}

/// Stops when dropped.
pub struct Proxy {
    /// Where it listens.
    pub address: SocketAddr,
    controls: Arc<Controls>,
    task: AbortHandle,
}

struct Controls {
    fault: watch::Sender<Fault>,
    cuts: watch::Sender<()>,
    silences: watch::Sender<()>,
    rewordings: AtomicU64,
}

impl Proxy {
    /// Passes connections on to `target`.
    pub async fn to(target: SocketAddr) -> Self {
        Self::between(([127, 0, 0, 1], 0).into(), target).await
    }

    /// The same, listening on `address`.
    pub async fn between(address: SocketAddr, target: SocketAddr) -> Self {
        let listener = TcpListener::bind(address).await.unwrap();
        let controls = Arc::new(Controls {
            fault: watch::Sender::new(Fault::None),
            cuts: watch::Sender::new(()),
            silences: watch::Sender::new(()),
            rewordings: AtomicU64::new(0),
        });
        let (address, shared) = (listener.local_addr().unwrap(), controls.clone());
        let task = tokio::spawn(async move {
            let mut links = JoinSet::new();
            while let Ok((near, _)) = listener.accept().await {
                let (mut cut, mut silence) = (shared.cuts.subscribe(), shared.silences.subscribe());
                let mut relaying = Box::pin(relay(near, target, shared.clone()));
                links.spawn(async move {
                    tokio::select! {
                        biased;
                        _ = cut.changed() => {}
                        _ = silence.changed() => drop(cut.changed().await),
                        _ = &mut relaying => {}
                    }
                });
            }
        });
        Self { address, controls, task: task.abort_handle() }
    }

    /// Takes effect at once.
    pub fn set(&self, fault: Fault) {
        self.controls.fault.send_replace(fault);
    }

    /// Closes the open links, with whatever they hold back. New ones work.
    pub fn cut(&self) {
        self.controls.cuts.send_replace(());
    }

    /// A fault that comes once turns into `Fault::None` when it has happened.
    pub fn fault(&self) -> Fault {
        *self.controls.fault.borrow()
    }

    /// How often [`Fault::Reword`] has found its text.
    pub fn rewordings(&self) -> u64 {
        self.controls.rewordings.load(Relaxed)
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        self.task.abort();
    }
}

async fn relay(mut near: TcpStream, target: SocketAddr, controls: Arc<Controls>) -> Option<()> {
    use Fault::*;
    let mut far = TcpStream::connect(target).await.ok()?;
    near.set_nodelay(true).and(far.set_nodelay(true)).ok()?;
    let ((mut from_near, mut to_near), (mut from_far, mut to_far)) = (near.split(), far.split());
    let (fault, drops_reply) = (&controls.fault, AtomicBool::new(false));
    let requests = async {
        let mut bytes = vec![0; 65_536];
        loop {
            let count = from_near.read(&mut bytes).await.ok().filter(|&count| count > 0)?;
            let now = *fault.subscribe().wait_for(|&fault| fault != Stall).await.ok()?;
            let is_commit =
                [&b"COMMIT"[..], b"COMMIT\0"].iter().any(|end| bytes[..count].ends_with(end));
            let falls_silent = matches!(now, SilenceBeforeCommit | SilenceAfterCommit);
            let strikes =
                is_commit && (falls_silent || matches!(now, CutBeforeCommit | CutAfterCommit));
            if strikes {
                fault.send_replace(None);
                (now != CutBeforeCommit).then(|| drops_reply.store(true, Relaxed))?;
            }
            if !(strikes && now == SilenceBeforeCommit) {
                to_far.write_all(&bytes[..count]).await.ok()?;
            }
            if strikes && falls_silent {
                controls.silences.send_replace(());
            }
        }
    };
    let replies = async {
        let mut bytes = vec![0; 65_536];
        loop {
            let count = from_far.read(&mut bytes).await.ok();
            let count = count.filter(|&count| count > 0 && !drops_reply.load(Relaxed))?;
            let flows = |fault: &Fault| !matches!(fault, Stall | StallReplies);
            let now = *fault.subscribe().wait_for(flows).await.ok()?;
            if let Reword(old, new) = now
                && let Some(at) =
                    bytes[..count].windows(old.len()).position(|it| it == old.as_bytes())
            {
                bytes[at..at + old.len()].copy_from_slice(new.as_bytes());
                controls.rewordings.fetch_add(1, Relaxed);
            }
            to_near.write_all(&bytes[..count]).await.ok()?;
        }
    };
    tokio::select! {
        ended = requests => ended,
        ended = replies => ended,
    }
}
