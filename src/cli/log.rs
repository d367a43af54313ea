//! The server's log. A thread of its own writes it, so that a reader who stalls or goes away
//! costs only lines.

use std::backtrace::{Backtrace, BacktraceStatus};
use std::io::{IsTerminal, Write};
use std::panic::PanicHookInfo;
use std::sync::Mutex;
use std::thread;
use std::time::Duration;

use clap::ValueEnum;
use tracing_appender::non_blocking::{NonBlocking, NonBlockingBuilder, WorkerGuard};
use tracing_subscriber::EnvFilter;
use tracing_subscriber::filter::LevelFilter;

use super::report::describe;
use crate::sync::lock;

const MAX_WAITING_LINES: usize = 4096;
const FLUSH_TIMEOUT: Duration = Duration::from_millis(1500);
const LOSS_REPORT_INTERVAL: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(super) enum LogFormat {
    Text,
    Json,
}

pub(super) struct Log {
    format: LogFormat,
    writer: NonBlocking,
    guard: Mutex<Option<WorkerGuard>>,
}

impl Log {
    /// Takes the events and the panics of the whole process to standard error.
    pub(super) fn start(format: LogFormat) -> Self {
        let (writer, guard) = NonBlockingBuilder::default()
            .buffered_lines_limit(MAX_WAITING_LINES)
            .thread_name("log")
            .finish(std::io::stderr());
        let filter =
            EnvFilter::builder().with_default_directive(LevelFilter::INFO.into()).from_env_lossy();
        // The cluster says for itself when NATS comes and goes, and these would say it at each retry.
        let quiet =
            ["async_nats=off", "quinn_udp=error"].into_iter().filter_map(|rule| rule.parse().ok());
        let log = tracing_subscriber::fmt()
            .with_env_filter(quiet.fold(filter, EnvFilter::add_directive))
            .with_writer(writer.clone())
            .with_target(false);
        match format {
            LogFormat::Text => log.with_ansi(std::io::stderr().is_terminal()).init(),
            LogFormat::Json => log.json().flatten_event(true).with_span_list(false).init(),
        }
        // The usual hook writes from the thread that panics, and would wait there for the reader.
        std::panic::set_hook(Box::new(log_panic));
        Self { format, writer, guard: Mutex::new(Some(guard)) }
    }

    /// The error that ends the server.
    pub(super) fn fail(&self, error: &anyhow::Error) {
        match self.format {
            LogFormat::Json => tracing::error!("{error:#}"),
            LogFormat::Text => drop(self.writer.clone().write_all(describe(error).as_bytes())),
        }
    }

    /// A report that is itself lost raises the count, and so is made again.
    pub(super) fn report_losses(&self) -> impl Future<Output = ()> + use<> {
        let counter = self.writer.error_counter();
        async move {
            let mut reported = 0;
            loop {
                tokio::time::sleep(LOSS_REPORT_INTERVAL).await;
                let lines = counter.dropped_lines();
                if std::mem::replace(&mut reported, lines) < lines {
                    tracing::warn!(lines, "the log's reader was too slow, and lines were lost");
                }
            }
        }
    }

    /// Gives the last lines a moment to go out.
    pub(super) fn finish(&self) {
        let guard = lock(&self.guard).take();
        let (flushing, flushed) = flume::bounded::<()>(0);
        // Over a full queue, the guard prints to standard output, which may block or panic.
        let _ = thread::Builder::new().spawn(move || drop((guard, flushing)));
        let _ = flushed.recv_timeout(FLUSH_TIMEOUT);
    }
}

fn log_panic(panic: &PanicHookInfo<'_>) {
    let backtrace = Backtrace::capture();
    let is_captured = backtrace.status() == BacktraceStatus::Captured;
    let backtrace = is_captured.then(|| tracing::field::display(backtrace));
    tracing::error!(thread = thread::current().name(), backtrace, "{panic}");
}
