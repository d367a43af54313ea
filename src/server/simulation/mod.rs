//! The server in virtual time, on one thread: its real lobby, zones, handoffs, planner and SQL.
//!
//! Two processes share a database, and with an odd seed are the nodes of a cluster. They crash,
//! their zones panic and stall, the database is late and loses replies, and each character is
//! played from two devices. A seed always gives the same run.
//!
//! `SEEDS=5..6 cargo test --lib no_seed` runs other seeds than the usual ones.

mod checker;
mod cluster;
mod device;
mod errands;
mod goods;
mod guards;
mod line;
mod player;
mod process;
mod rows;
mod storm;
mod toll;
mod totals;
mod world;

use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use rand::{RngExt, SeedableRng};
use rayon::prelude::*;
use tokio::task::{LocalSet, spawn_local};
use tokio::time::{Instant, sleep};
use zoneline_model::Rng;

use crate::settings::Config;
use crate::store::DatabaseUrl;
use crate::store::simulated::{self, Removed};
use checker::Checker;
use device::Device;
use process::Process;
use toll::Toll;
use totals::Totals;
use world::CHARACTERS;

/// In 93, an operation lands just before its node is fenced.
const USUAL_SEEDS: Range<u64> = 0..100;
const STORM: Duration = Duration::from_secs(20);
/// Longer than every timeout and grace period together.
const CALM: Duration = Duration::from_secs(30);
/// For a quest to start the payment that it still owes.
const PAYMENT_PATIENCE: Duration = Duration::from_millis(300);

/// What all the tasks of one run share.
struct Run {
    config: Config,
    database: DatabaseUrl,
    removed: Removed,
    rng: RefCell<Rng>,
    processes: [RefCell<Option<Rc<Process>>>; 2],
    checker: RefCell<Checker>,
    toll: Arc<Toll>,
    is_a_cluster: bool,
    is_stormy: Cell<bool>,
}

impl Run {
    fn pick(&self, choices: usize) -> usize {
        self.rng.borrow_mut().random_range(0..choices)
    }

    fn one_in(&self, odds: usize) -> bool {
        self.pick(odds) == 0
    }

    fn any<T>(&self, choices: impl Iterator<Item = T>) -> Option<T> {
        let mut choices: Vec<_> = choices.collect();
        (!choices.is_empty()).then(|| choices.swap_remove(self.pick(choices.len())))
    }

    fn count(&self, what: &str) {
        self.checker.borrow_mut().totals.count(what);
    }

    fn up_to_ms(&self, longest_ms: usize) -> Duration {
        Duration::from_millis(self.pick(longest_ms) as u64)
    }

    fn seed(&self) -> u64 {
        self.rng.borrow_mut().random()
    }

    fn process(&self, index: usize) -> Option<Rc<Process>> {
        self.processes[index].borrow().clone()
    }

    async fn play(self: Rc<Self>) {
        crate::clock::follow_tokio();
        storm::start_processes(&self);
        let devices =
            (0..2 * CHARACTERS).map(|number| spawn_local(Device::new(&self, number).play()));
        let devices: Vec<_> = devices.collect();
        let end = Instant::now() + STORM;
        while Instant::now() < end {
            sleep(self.up_to_ms(4000)).await;
            storm::strike(&self).await;
        }
        self.is_stormy.set(false);
        for device in devices {
            device.await.unwrap();
        }
        sleep(CALM).await;
        for character in 0..CHARACTERS {
            Device::new(&self, character).check_in_once().await;
        }
        sleep(CALM).await;
        for process in self.processes.iter().filter_map(RefCell::take) {
            process.leftovers().into_iter().for_each(|what| self.checker.borrow_mut().fail(what));
            process.crash();
        }
    }
}

/// Returns what went wrong, what was done, and a digest of all that the clients heard.
fn simulate(config: &Config, seed: u64, removed: Removed) -> (Vec<String>, Totals, u64) {
    let folder = tempfile::TempDir::new().unwrap();
    let path = folder.path().join("world.db").display().to_string();
    let run = Rc::new(Run {
        config: config.clone(),
        database: DatabaseUrl::Sqlite(path.clone()),
        removed,
        rng: Rng::seed_from_u64(seed).into(),
        processes: Default::default(),
        checker: RefCell::default(),
        toll: Arc::default(),
        is_a_cluster: seed % 2 == 1,
        is_stormy: true.into(),
    });
    simulated::create(&path, removed);
    let panics = process::watch_for_panics();
    let runtime =
        tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build();
    LocalSet::new().block_on(&runtime.unwrap(), run.clone().play());

    let mut checker = run.checker.take();
    panics().into_iter().for_each(|what| checker.fail(what));
    let differences = crate::store::audit(&run.database, None).unwrap().differences.len();
    if differences > 0 {
        checker.fail(format!("the audit found {differences} differences"));
    }
    checker.totals.count_many("dead rats", run.toll.dead_rats());
    run.toll.mistakes().into_iter().for_each(|what| checker.fail(what));
    checker.verdict(&path, run.toll.dead_rats() as i64)
}

/// Each thread is left with the simulation's clock.
fn on_own_threads<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().build().unwrap().install(work)
}

fn each_seed<T: Send>(seeds: Range<u64>, run: impl Fn(&Config, u64) -> T + Sync) -> Vec<T> {
    let config = world::load();
    on_own_threads(|| seeds.into_par_iter().map(|seed| run(&config, seed)).collect())
}

#[test]
fn no_seed_loses_or_duplicates_anything() {
    let seeds = std::env::var("SEEDS").map_or(USUAL_SEEDS, |range| {
        let (first, end) = range.split_once("..").expect("SEEDS is FIRST..END");
        first.parse().unwrap()..end.parse().unwrap()
    });
    let is_a_sample = seeds.end - seeds.start >= 100;
    let runs = each_seed(seeds, |config, seed| {
        let (violations, counted, _) = simulate(config, seed, Removed::Nothing);
        let failure = violations.first().map(|first| format!("seed {seed}: {first}"));
        // A long run says so at once.
        (failure.inspect(|failure| println!("{failure}")), counted)
    });
    let (mut totals, mut failures) = (Totals::default(), Vec::new());
    for (failure, counted) in runs {
        failures.extend(failure);
        totals.add(&counted);
    }
    println!("{totals:?}");
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    let never_met = totals.never_met();
    assert!(!is_a_sample || never_met.is_empty(), "these never happened: {never_met:?}");
}

#[test]
fn a_seed_repeats_exactly() {
    // In 15 and 19, a node closes two zones at once.
    let digests = || each_seed(14..20, |config, seed| simulate(config, seed, Removed::Nothing).2);
    let first = digests();
    assert_eq!(first, digests());
    assert_ne!(first[0], first[1]);
}
