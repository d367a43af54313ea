//! What passes between the zones' threads and the journal's.

use std::io;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64};
use std::sync::{Arc, Mutex, Weak};

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use zoneline_content::Content;

/// Why a recording ends before its layer does.
#[derive(Debug, thiserror::Error)]
pub(super) enum Loss {
    #[error("the journal is full; see `journal.max_megabytes`")]
    Limit,
    #[error("the disk is too slow")]
    Slow,
    #[error("{0}")]
    Disk(#[from] io::Error),
}

impl Loss {
    pub(super) const LABELS: [&str; 3] = ["limit", "slow", "disk"];

    pub(super) fn label(&self) -> &'static str {
        Self::LABELS[match self {
            Self::Limit => 0,
            Self::Slow => 1,
            Self::Disk(_) => 2,
        }]
    }
}

/// One layer's recording. The layer counts as open for as long as it holds this.
pub(super) struct Recording {
    pub(super) number: u64,
    pub(super) zone: String,
    pub(super) layer: u32,
    pub(super) has_ended: AtomicBool,
}

/// Whole records, with the worlds that they are the first of their recording to name.
pub(super) struct Chunk {
    pub(super) recording: Arc<Recording>,
    pub(super) worlds: Vec<(u32, Arc<Content>)>,
    pub(super) bytes: Vec<u8>,
}

#[derive(Default)]
pub(super) struct State {
    pub(super) limit_bytes: AtomicU64,
    pub(super) queued_bytes: AtomicU64,
    pub(super) last_recording: AtomicU64,
    pub(super) last_world: AtomicU32,
    /// Those that some layer still runs, each with its number.
    pub(super) worlds: Mutex<Vec<(Weak<Content>, u32)>>,
    pub(super) used_bytes: Gauge,
    pub(super) losses: Family<[(&'static str, &'static str); 1], Counter>,
}

impl State {
    pub(super) fn end(&self, recording: &Recording, cause: &Loss) {
        if !recording.has_ended.swap(true, Relaxed) {
            let Recording { zone, layer, .. } = recording;
            tracing::warn!(zone, layer, %cause, "the layer's recording ends here");
            self.losses.get_or_create(&[("cause", cause.label())]).inc();
        }
    }
}
