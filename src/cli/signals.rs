//! Signals, heard on a thread of their own, so that they act whatever the start is waiting for.

use std::sync::Arc;
use std::time::Duration;
use std::{io, process, thread};

use flume::RecvTimeoutError;

use super::log::Log;

/// For a start that is nearly through, after which the server stops in the usual way.
const TIME_TO_FINISH_STARTING: Duration = Duration::from_millis(500);

pub(super) enum Signal {
    Stop,
    Reload,
}

pub(super) struct Signals {
    stops: flume::Receiver<()>,
    reloads: flume::Receiver<()>,
}

/// Until this is dropped, a stop ends the process where it stands.
pub(super) struct Starting {
    _going_on: flume::Sender<()>,
}

impl Signals {
    pub(super) fn listen(log: Arc<Log>) -> io::Result<(Self, Starting)> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_io().build()?;
        let mut source = runtime.block_on(async { Source::new() })?;
        let [(stop, stops), (reload, reloads), (starting, start)] = [1; 3].map(flume::bounded);
        thread::Builder::new().name("signals".into()).spawn(move || {
            // It listens to the end, or on Windows a second signal would cut the saves short.
            loop {
                if let Signal::Reload = runtime.block_on(source.next()) {
                    let _ = reload.try_send(());
                    continue;
                }
                let _ = stop.try_send(());
                if start.recv_timeout(TIME_TO_FINISH_STARTING) == Err(RecvTimeoutError::Timeout) {
                    tracing::info!("stopped before the world was running");
                    log.finish();
                    process::exit(0);
                }
            }
        })?;
        Ok((Self { stops, reloads }, Starting { _going_on: starting }))
    }

    /// Also one that came during the start.
    pub(super) async fn next(&self) -> Signal {
        tokio::select! {
            biased;
            _ = self.stops.recv_async() => Signal::Stop,
            _ = self.reloads.recv_async() => Signal::Reload,
        }
    }
}

#[cfg(unix)]
struct Source([tokio::signal::unix::Signal; 3]);

#[cfg(unix)]
impl Source {
    fn new() -> io::Result<Self> {
        use tokio::signal::unix::{SignalKind, signal};
        Ok(Self([
            signal(SignalKind::hangup())?,
            signal(SignalKind::interrupt())?,
            signal(SignalKind::terminate())?,
        ]))
    }

    async fn next(&mut self) -> Signal {
        let [hangup, interrupt, terminate] = &mut self.0;
        tokio::select! {
            _ = hangup.recv() => Signal::Reload,
            _ = interrupt.recv() => Signal::Stop,
            _ = terminate.recv() => Signal::Stop,
        }
    }
}

/// Windows ends the process once a handler of the last three returns, which tokio's never does.
#[cfg(windows)]
struct Source(
    tokio::signal::windows::CtrlC,
    tokio::signal::windows::CtrlBreak,
    tokio::signal::windows::CtrlClose,
    tokio::signal::windows::CtrlLogoff,
    tokio::signal::windows::CtrlShutdown,
);

#[cfg(windows)]
impl Source {
    fn new() -> io::Result<Self> {
        use tokio::signal::windows::{ctrl_break, ctrl_c, ctrl_close, ctrl_logoff, ctrl_shutdown};
        Ok(Self(ctrl_c()?, ctrl_break()?, ctrl_close()?, ctrl_logoff()?, ctrl_shutdown()?))
    }

    async fn next(&mut self) -> Signal {
        let Self(interrupt, pause, close, logoff, shutdown) = self;
        tokio::select! {
            _ = interrupt.recv() => Signal::Stop,
            _ = pause.recv() => Signal::Stop,
            _ = close.recv() => Signal::Stop,
            _ = logoff.recv() => Signal::Stop,
            _ = shutdown.recv() => Signal::Stop,
        }
    }
}
