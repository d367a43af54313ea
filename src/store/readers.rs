//! Threads for short reads, each with a link of its own, so that no search holds up a writer.

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::thread::{self, JoinHandle};

use diesel::QueryResult;
use diesel::connection::SimpleConnection;
use r2d2::ManageConnection;
use tokio::sync::oneshot;
use zoneline_model::Refusal;

use super::StoreError;
use super::connection::Db;
use super::job::Job;
use super::link::{Link, Links, PATIENCE};

const THREADS: usize = 2;
const MAX_WAITING: usize = 4096;

type Lookup = Box<dyn FnOnce(&mut Reader) + Send>;

#[derive(Clone)]
pub(super) struct Readers {
    queue: flume::Sender<Lookup>,
    waiting: flume::Receiver<Lookup>,
}

struct Reader {
    links: Links,
    /// Opened for the first read, so a world that has none pays nothing.
    link: Link,
}

impl Readers {
    pub(super) fn new() -> Self {
        let (queue, waiting) = flume::bounded(MAX_WAITING);
        Self { queue, waiting }
    }

    /// The threads end once every `Readers` is dropped. Each holds `writers` until its link is
    /// closed: SQLite removes its log only if the last link closes alone.
    pub(super) fn start(
        &self,
        links: &Links,
        writers: &flume::Sender<Job>,
    ) -> io::Result<Vec<JoinHandle<()>>> {
        let start = |number| {
            let (waiting, mut reader) =
                (self.waiting.clone(), Reader { links: links.clone(), link: Link::Closed });
            let writers = writers.clone();
            let work = move || {
                waiting.into_iter().for_each(|lookup| lookup(&mut reader));
                drop((reader, writers));
            };
            thread::Builder::new().name(format!("db-read-{number}")).spawn(work)
        };
        (1..=THREADS).map(start).collect()
    }

    #[cfg(test)]
    pub(super) fn serve_as_a_task(&self, links: &Links) -> impl Future<Output = ()> + use<> {
        let (waiting, links) = (self.waiting.clone(), links.clone());
        async move {
            let mut reader = Reader { links, link: Link::Closed };
            while let Ok(lookup) = waiting.recv_async().await {
                lookup(&mut reader);
            }
        }
    }

    /// It is skipped if nobody waits for it any longer.
    pub(super) fn read<T: Send + 'static>(
        &self,
        read: impl FnOnce(&mut Db) -> QueryResult<T> + Send + 'static,
    ) -> Result<oneshot::Receiver<Result<T, StoreError>>, Refusal> {
        let (sender, result) = oneshot::channel();
        let lookup = move |reader: &mut Reader| {
            if !sender.is_closed() {
                let _ = sender.send(reader.read(read).inspect_err(|_| reader.link = Link::Closed));
            }
        };
        self.queue.try_send(Box::new(lookup)).map(|()| result).map_err(|_| Refusal::BUSY)
    }
}

impl Reader {
    fn read<T: Send + 'static>(
        &mut self,
        read: impl FnOnce(&mut Db) -> QueryResult<T> + Send + 'static,
    ) -> Result<T, StoreError> {
        // A server may have closed a link that was idle, which shows only when it is used.
        if self.links.has_broken(&mut self.link) || self.begin().is_err() {
            self.link = self.links.connect()?;
            self.begin()?;
        }
        self.link.call(PATIENCE, |db| {
            let result =
                catch_unwind(AssertUnwindSafe(|| read(db))).map_err(|_| StoreError::Panic)??;
            db.batch_execute("COMMIT")?;
            Ok(result)
        })?
    }

    fn begin(&mut self) -> Result<(), StoreError> {
        Ok(self.link.call(PATIENCE, |db| {
            db.batch_execute(db.dialect().begin_snapshot)?;
            db.dialect().limit_lookups.map_or(Ok(()), |limit| db.batch_execute(limit))
        })??)
    }
}
