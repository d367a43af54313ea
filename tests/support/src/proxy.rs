//! A loopback TCP proxy that can stall, or cut a link around a `COMMIT`.

use std::net::SocketAddr;
use std::sync::Arc;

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
}

/// Stops when dropped.
pub struct Proxy {
    /// Where it listens.
    pub address: SocketAddr,
    fault: Arc<watch::Sender<Fault>>,
    cuts: watch::Sender<()>,
    task: AbortHandle,
}

impl Proxy {
    /// Passes connections on to `target`.
    pub async fn to(target: SocketAddr) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let (address, fault) =
            (listener.local_addr().unwrap(), Arc::new(watch::Sender::new(Fault::None)));
        let (shared, cuts) = (fault.clone(), watch::Sender::new(()));
        let cutter = cuts.clone();
        let task = tokio::spawn(async move {
            let mut links = JoinSet::new();
            while let Ok((near, _)) = listener.accept().await {
                let (relaying, mut cut) = (relay(near, target, shared.clone()), cutter.subscribe());
                links.spawn(async move {
                    tokio::select! {
                        biased;
                        _ = cut.changed() => {}
                        _ = relaying => {}
                    }
                });
            }
        });
        Self { address, fault, cuts, task: task.abort_handle() }
    }

    /// Takes effect at once.
    pub fn set(&self, fault: Fault) {
        self.fault.send_replace(fault);
    }

    /// Closes the open links, with whatever they hold back. New ones work.
    pub fn cut(&self) {
        self.cuts.send_replace(());
    }

    /// A cut turns into `Fault::None` when it has happened.
    pub fn fault(&self) -> Fault {
        *self.fault.borrow()
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        self.task.abort();
    }
}

async fn relay(
    mut near: TcpStream,
    target: SocketAddr,
    fault: Arc<watch::Sender<Fault>>,
) -> Option<()> {
    let mut far = TcpStream::connect(target).await.ok()?;
    near.set_nodelay(true).and(far.set_nodelay(true)).ok()?;
    let ((mut from_near, mut to_near), (mut from_far, mut to_far)) = (near.split(), far.split());
    let drops_reply = std::sync::atomic::AtomicBool::new(false);
    let order = std::sync::atomic::Ordering::Relaxed;
    let requests = async {
        let mut bytes = vec![0; 65_536];
        loop {
            let count = from_near.read(&mut bytes).await.ok().filter(|&count| count > 0)?;
            let now = *fault.subscribe().wait_for(|&fault| fault != Fault::Stall).await.ok()?;
            let is_commit =
                [&b"COMMIT"[..], b"COMMIT\0"].iter().any(|end| bytes[..count].ends_with(end));
            if is_commit && matches!(now, Fault::CutBeforeCommit | Fault::CutAfterCommit) {
                fault.send_replace(Fault::None);
                (now == Fault::CutAfterCommit).then(|| drops_reply.store(true, order))?;
            }
            to_far.write_all(&bytes[..count]).await.ok()?;
        }
    };
    let replies = async {
        let mut bytes = vec![0; 65_536];
        loop {
            let count = from_far
                .read(&mut bytes)
                .await
                .ok()
                .filter(|&count| count > 0 && !drops_reply.load(order))?;
            fault
                .subscribe()
                .wait_for(|fault| !matches!(fault, Fault::Stall | Fault::StallReplies))
                .await
                .ok()?;
            to_near.write_all(&bytes[..count]).await.ok()?;
        }
    };
    tokio::select! {
        ended = requests => ended,
        ended = replies => ended,
    }
}
