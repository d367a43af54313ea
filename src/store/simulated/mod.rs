//! The real store on a real SQLite file, with workers that are tasks in virtual time.
//!
//! Jobs wait, overtake each other, and lose the link before or after their commit.

mod removed;

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::OnceLock;
use std::time::Duration;

use diesel::connection::SimpleConnection;
use rand::{RngExt, SeedableRng};
use tokio::task::JoinSet;
use tokio::time::sleep;
use zoneline_model::{Refusal, Rng};

use super::connection::Db;
use super::job::{Failure, Job};
use super::worker::Worker;
use super::{DatabaseUrl, Store, setup};
use crate::clock::now_ms;
use crate::settings::Config;

pub(crate) use removed::Removed;

/// The migrations run once, and each seed gets a copy of what they made.
pub(crate) fn create(path: &str, removed: Removed) {
    static MIGRATED: OnceLock<Vec<u8>> = OnceLock::new();
    let url = DatabaseUrl::Sqlite(path.into());
    let migrate = || {
        setup::open_to_serve(&url).unwrap();
        std::fs::read(path).unwrap()
    };
    std::fs::write(path, MIGRATED.get_or_init(migrate)).unwrap();
    if let Some(trigger) = removed.trigger() {
        Db::connect(&url).unwrap().batch_execute(&trigger).unwrap();
    }
}

/// The store, and what does its work. Dropping that is a crash.
pub(crate) fn open(
    url: &DatabaseUrl,
    config: &Config,
    seed: u64,
    removed: Removed,
) -> (Store, impl Future<Output = ()> + use<>) {
    let (store, mut workers) =
        Store::unstaffed(url, &config.settings.database, config.content.catalog.clone(), now_ms);
    let mut worker = workers.remove(0);
    worker.transactor.check_out().unwrap();
    worker.transactor.call(|db| db.batch_execute("PRAGMA synchronous = OFF")).unwrap().unwrap();
    worker.reserve_item_ids(0).unwrap();
    let (queue, worker) = (worker.queue.clone(), Rc::new(RefCell::new(worker)));
    let writing = async move {
        let (mut rng, mut under_way) = (Rng::seed_from_u64(seed), JoinSet::new());
        while let Ok(first) = queue.recv_async().await {
            sleep(delay(&mut rng)).await;
            for jobs in worker.borrow().take_queued(first) {
                let own_rng = Rng::seed_from_u64(rng.random());
                under_way.spawn_local(carry_out(worker.clone(), jobs, own_rng, removed));
            }
            while let Some(done) = under_way.try_join_next() {
                done.unwrap();
            }
        }
    };
    let reading = store.readers.serve_as_a_task(&store.links);
    (store, async { ((), ()) = tokio::join!(biased; writing, reading) })
}

async fn carry_out(
    worker: Rc<RefCell<Worker>>,
    mut jobs: Vec<Job>,
    mut rng: Rng,
    removed: Removed,
) {
    while !jobs.is_empty() {
        sleep(delay(&mut rng)).await;
        let (is_cut_before_commit, is_cut_after) =
            (rng.random_ratio(1, 25), rng.random_ratio(1, 25));
        let result = {
            let worker = &mut *worker.borrow_mut();
            jobs.iter_mut().for_each(|job| removed.tamper(worker, job, &mut rng));
            match is_cut_before_commit {
                true => worker
                    .run_uncommitted(&mut jobs)
                    .and_then(|()| Err(worker.transactor.roll_back(Failure::Link("cut".into())))),
                false => worker.attempt(&mut jobs),
            }
        };
        sleep(delay(&mut rng)).await;
        match result {
            Ok(()) if !is_cut_after => jobs.drain(..).for_each(|job| job.finish(Ok(()))),
            Ok(()) | Err(Failure::Link(_)) => {
                let given_up = jobs.extract_if(.., |job| removed.forgets_doubt_of(job));
                given_up.for_each(|job| job.finish(Err(Refusal::BUSY)));
                jobs.iter_mut().for_each(Job::doubt)
            }
            Err(Failure::Refused(refusal)) => {
                jobs.drain(..).for_each(|job| job.finish(Err(refusal.clone())))
            }
            Err(failure) => panic!("the database failed: {failure}"),
        }
    }
}

/// Mostly quick, and now and then past every timeout.
fn delay(rng: &mut Rng) -> Duration {
    let longest_ms = match rng.random_range(0..400) {
        0 => 5000,
        1..20 => 300,
        _ => 10,
    };
    Duration::from_millis(rng.random_range(0..longest_ms))
}
