//! The journal's own thread, which compresses and writes what the zones' threads hand it.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::rc::{self, Rc};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64};
use std::sync::{Arc, Mutex, Weak};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use fs4::FileExt;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::registry::Registry;
use zoneline_content::Content;

use super::blocks::BlockEncoder;
use super::folder::{LOCK_FILE, new_run_name, recording_name, world_name};
use super::shelf::{Shelf, Shelved, Stored};
use super::worlds;
use crate::settings::JournalSettings;
use crate::sync::lock;

/// Past either of these, the disk is too slow.
const MAX_QUEUED_BYTES: u64 = 64 << 20;
const MAX_QUEUED_CHUNKS: usize = 16_384;
/// How soon it notices that a layer has closed.
const SWEEP_INTERVAL: Duration = Duration::from_secs(1);
const WORLD_BLOCK_BYTES: usize = 1 << 20;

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
    const LABELS: [&str; 3] = ["limit", "slow", "disk"];

    fn label(&self) -> &'static str {
        Self::LABELS[match self {
            Self::Limit => 0,
            Self::Slow => 1,
            Self::Disk(_) => 2,
        }]
    }
}

/// One layer's recording. The layer counts as open for as long as it holds this.
pub(super) struct Recording {
    number: u64,
    zone: String,
    layer: u32,
    has_ended: AtomicBool,
}

/// Whole records, with the worlds that they are the first of their recording to name.
pub(super) struct Chunk {
    pub(super) recording: Arc<Recording>,
    pub(super) worlds: Vec<(u32, Arc<Content>)>,
    pub(super) bytes: Vec<u8>,
}

/// The zones' end. Nothing in it waits for the disk.
#[derive(Clone)]
pub(crate) struct Journal {
    queue: flume::Sender<Chunk>,
    state: Arc<State>,
}

#[derive(Default)]
struct State {
    limit_bytes: AtomicU64,
    queued_bytes: AtomicU64,
    last_recording: AtomicU64,
    last_world: AtomicU32,
    /// Those that some layer still runs, each with its number.
    worlds: Mutex<Vec<(Weak<Content>, u32)>>,
    used_bytes: Gauge,
    losses: Family<[(&'static str, &'static str); 1], Counter>,
}

impl State {
    fn end(&self, recording: &Recording, cause: &Loss) {
        if !recording.has_ended.swap(true, Relaxed) {
            let Recording { zone, layer, .. } = recording;
            tracing::warn!(zone, layer, %cause, "the layer's recording ends here");
            self.losses.get_or_create(&[("cause", cause.label())]).inc();
        }
    }
}

impl Journal {
    /// Begins a run in `folder`. The thread ends once every `Journal` is dropped and all is written.
    pub(crate) fn open(
        folder: &Path,
        settings: &JournalSettings,
    ) -> io::Result<(Self, JoinHandle<()>)> {
        let (journal, write) = Self::unstaffed(folder, settings)?;
        Ok((journal, thread::Builder::new().name("journal".into()).spawn(write)?))
    }

    /// With the work of its thread.
    pub(super) fn unstaffed(
        folder: &Path,
        settings: &JournalSettings,
    ) -> io::Result<(Self, impl FnOnce() + use<>)> {
        let (folder, run) = (folder.to_owned(), folder.join(new_run_name()));
        fs::create_dir_all(&folder)?;
        let mut private = fs::DirBuilder::new();
        // It holds players' chat.
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut private, 0o700);
        private.recursive(false).create(&run)?;
        // Under another name until it is locked, or a server that starts now could clear the run away.
        let unlocked = run.join("starting");
        let lock_file = File::create_new(&unlocked)?;
        FileExt::try_lock(&lock_file)?;
        fs::rename(unlocked, run.join(LOCK_FILE))?;

        let ((queue, chunks), state, encoder) =
            (flume::bounded(MAX_QUEUED_CHUNKS), Arc::<State>::default(), BlockEncoder::new()?);
        Loss::LABELS
            .iter()
            .for_each(|&cause| drop(state.losses.get_or_create(&[("cause", cause)])));
        let journal = Self { queue, state: state.clone() };
        journal.set_limit(settings);
        let write = move || {
            let (open, worlds) = Default::default();
            Writer { run, state, encoder, shelf: Shelf::of(&folder), open, worlds }.run(&chunks);
            drop(lock_file);
        };
        Ok((journal, write))
    }

    pub(crate) fn set_limit(&self, settings: &JournalSettings) {
        self.state.limit_bytes.store((settings.max_megabytes * 1e6) as u64, Relaxed);
    }

    pub(crate) fn register(&self, registry: &mut Registry) {
        registry.register(
            "journal_bytes",
            "What the journal takes on the disk",
            self.state.used_bytes.clone(),
        );
        registry.register(
            "journal_ended_early",
            "Recordings that ended before their layers did",
            self.state.losses.clone(),
        );
    }

    pub(super) fn new_recording(&self, zone: &str, layer: u32) -> Arc<Recording> {
        let number = self.state.last_recording.fetch_add(1, Relaxed) + 1;
        Arc::new(Recording { number, zone: zone.into(), layer, has_ended: AtomicBool::new(false) })
    }

    /// The same for every layer that runs this world.
    pub(super) fn world_number(&self, content: &Arc<Content>) -> u32 {
        let mut worlds = lock(&self.state.worlds);
        worlds.retain(|(world, _)| world.strong_count() > 0);
        let known = worlds.iter().find(|(world, _)| world.as_ptr() == Arc::as_ptr(content));
        known.map(|&(_, number)| number).unwrap_or_else(|| {
            let number = self.state.last_world.fetch_add(1, Relaxed) + 1;
            worlds.push((Arc::downgrade(content), number));
            number
        })
    }

    /// Returns whether the recording goes on.
    pub(super) fn hand_over(&self, chunk: Chunk) -> bool {
        let (state, recording, bytes) =
            (&self.state, chunk.recording.clone(), chunk.bytes.len() as u64);
        if recording.has_ended.load(Relaxed) {
            return false;
        }
        let has_room = state.queued_bytes.fetch_add(bytes, Relaxed) + bytes <= MAX_QUEUED_BYTES;
        let is_queued = has_room && self.queue.try_send(chunk).is_ok();
        if !is_queued {
            state.queued_bytes.fetch_sub(bytes, Relaxed);
            state.end(&recording, &Loss::Slow);
        }
        is_queued
    }
}

struct Writer {
    run: PathBuf,
    state: Arc<State>,
    encoder: BlockEncoder,
    shelf: Shelf,
    /// By their recordings' numbers.
    open: BTreeMap<u64, OpenFile>,
    /// The worlds that are on the disk, by their numbers.
    worlds: BTreeMap<u32, rc::Weak<Stored>>,
}

struct OpenFile {
    recording: Weak<Recording>,
    /// Made with its first block.
    file: Option<File>,
    blocks: u32,
    /// A chunk has been lost, so no later one may be written.
    is_broken: bool,
    shelved: Shelved,
}

impl Writer {
    fn run(mut self, chunks: &flume::Receiver<Chunk>) {
        self.shelf.reserve(0, self.state.limit_bytes.load(Relaxed));
        loop {
            self.state.used_bytes.set(self.shelf.used_bytes().cast_signed());
            match chunks.recv_timeout(SWEEP_INTERVAL) {
                Ok(chunk) => self.take(&chunk),
                Err(flume::RecvTimeoutError::Timeout) => {}
                Err(flume::RecvTimeoutError::Disconnected) => return,
            }
            self.shelve_closed();
        }
    }

    /// A queued chunk also holds its recording, so nothing of these is still to be written.
    fn shelve_closed(&mut self) {
        let closed = self.open.iter().filter(|(_, open)| open.recording.strong_count() == 0);
        for number in closed.map(|(&number, _)| number).collect::<Vec<_>>() {
            self.open.remove(&number).into_iter().for_each(|open| self.shelf.close(open.shelved));
        }
    }

    fn take(&mut self, chunk: &Chunk) {
        let Recording { number, zone, layer, .. } = &*chunk.recording;
        let mut open = self.open.remove(number).unwrap_or_else(|| {
            let file =
                Stored { path: self.run.join(recording_name(*number, zone, *layer)), bytes: 0 };
            let (recording, shelved) =
                (Arc::downgrade(&chunk.recording), Shelved { file, shared: Vec::new() });
            OpenFile { recording, file: None, blocks: 0, is_broken: false, shelved }
        });
        if !open.is_broken
            && let Err(cause) = self.append(&mut open, chunk)
        {
            (open.is_broken, open.file) = (true, None);
            self.state.end(&chunk.recording, &cause);
        }
        self.open.insert(*number, open);
        self.state.queued_bytes.fetch_sub(chunk.bytes.len() as u64, Relaxed);
    }

    fn append(&mut self, open: &mut OpenFile, chunk: &Chunk) -> Result<(), Loss> {
        for (number, content) in &chunk.worlds {
            open.shelved.shared.push(self.store_world(*number, content)?);
        }
        let block = self.encoder.encode(&chunk.bytes, open.blocks)?;
        self.reserve(block.len())?;
        open.shelved.file.bytes += block.len() as u64;
        open.blocks = open.blocks.wrapping_add(1);
        let file = match &mut open.file {
            Some(file) => file,
            unmade => unmade.insert(File::create_new(&open.shelved.file.path)?),
        };
        Ok(file.write_all(&block)?)
    }

    fn store_world(&mut self, number: u32, content: &Content) -> Result<Rc<Stored>, Loss> {
        if let Some(stored) = self.worlds.get(&number).and_then(rc::Weak::upgrade) {
            return Ok(stored);
        }
        let mut bytes = Vec::new();
        for (index, block) in (0..).zip(worlds::encode(content).chunks(WORLD_BLOCK_BYTES)) {
            bytes.extend(self.encoder.encode(block, index)?);
        }
        self.reserve(bytes.len())?;
        let stored =
            Rc::new(Stored { path: self.run.join(world_name(number)), bytes: bytes.len() as u64 });
        fs::write(&stored.path, bytes).inspect_err(|_| self.shelf.delete(&stored))?;
        self.worlds.retain(|_, world| world.strong_count() > 0);
        self.worlds.insert(number, Rc::downgrade(&stored));
        Ok(stored)
    }

    fn reserve(&mut self, bytes: usize) -> Result<(), Loss> {
        let fits = self.shelf.reserve(bytes as u64, self.state.limit_bytes.load(Relaxed));
        if fits { Ok(()) } else { Err(Loss::Limit) }
    }
}
