//! The journal's own thread, which compresses and writes what the zones' threads hand it.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::rc::{self, Rc};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Weak};
use std::time::Duration;

use zoneline_content::Content;

use super::blocks::BlockEncoder;
use super::folder::{recording_name, world_name};
use super::queue::{Chunk, Loss, Recording, State};
use super::shelf::{Shelf, Shelved, Stored};
use super::worlds;

/// How soon it notices that a layer has closed.
const SWEEP_INTERVAL: Duration = Duration::from_secs(1);
const WORLD_BLOCK_BYTES: usize = 1 << 20;

pub(super) struct Writer {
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
    /// `run` is this server's own folder within the journal's.
    pub(super) fn new(
        journal: &Path,
        run: PathBuf,
        state: Arc<State>,
        encoder: BlockEncoder,
    ) -> Self {
        let (open, worlds) = Default::default();
        Self { run, state, encoder, shelf: Shelf::of(journal), open, worlds }
    }

    pub(super) fn run(mut self, chunks: &flume::Receiver<Chunk>) {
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
