//! The journal as the zones' threads see it.

use std::fs::{self, File};
use std::io::{self};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::thread::{self, JoinHandle};

use fs4::FileExt;
use prometheus_client::registry::Registry;
use zoneline_content::Content;

use super::blocks::BlockEncoder;
use super::folder::{LOCK_FILE, new_run_name};
use super::queue::{Chunk, Loss, Recording, State};
use super::writer::Writer;
use crate::settings::JournalSettings;
use crate::sync::lock;

/// Past either of these, the disk is too slow.
const MAX_QUEUED_BYTES: u64 = 64 << 20;

const MAX_QUEUED_CHUNKS: usize = 16_384;

/// The zones' end. Nothing in it waits for the disk.
#[derive(Clone)]
pub(crate) struct Journal {
    queue: flume::Sender<Chunk>,
    state: Arc<State>,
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
            Writer::new(&folder, run, state, encoder).run(&chunks);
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
