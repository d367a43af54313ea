//! Searches for paths, which run on rayon: one at a time for each entity.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use rayon::{ThreadPool, ThreadPoolBuilder};
use tokio::sync::oneshot;
use tokio::task::JoinSet;
use zoneline_content::ZoneTemplate;
use zoneline_model::EntityId;
use zoneline_sim::PathSearch;
use zoneline_space::{Effort, TooLong};

use super::tasks::Finished;

const MAX_SEARCHES: usize = 1024;

/// Where a search goes that takes long, so that no ordinary one waits behind it.
static SLOW_LANE: LazyLock<Option<ThreadPool>> = LazyLock::new(|| {
    let threads = rayon::current_num_threads().div_ceil(4);
    ThreadPoolBuilder::new().num_threads(threads).thread_name(|_| "long-routes".into()).build().ok()
});

#[derive(Default)]
pub(super) struct PathSearches {
    /// Who has a search under way, and the newest one that waits behind it.
    running: BTreeMap<EntityId, Option<PathSearch>>,
}

impl PathSearches {
    /// False if there are too many.
    pub(super) fn begin(
        &mut self,
        search: PathSearch,
        zone: &Arc<ZoneTemplate>,
        tasks: &mut JoinSet<Finished>,
    ) -> bool {
        if let Some(next) = self.running.get_mut(&search.entity) {
            *next = Some(search);
            return true;
        }
        if self.running.len() == MAX_SEARCHES {
            return false;
        }
        self.running.insert(search.entity, None);
        let (zone, (sender, found)) = (zone.clone(), oneshot::channel());
        let find = move |effort| zone.terrain.find_path(search.from, search.to, effort);
        rayon::spawn_fifo(move || match find(Effort::Quick) {
            Ok(route) => drop(sender.send(route)),
            Err(TooLong) => {
                let finish = move || {
                    if !sender.is_closed() {
                        drop(sender.send(find(Effort::Full).ok().flatten()));
                    }
                };
                match &*SLOW_LANE {
                    Some(lane) => lane.spawn_fifo(finish),
                    None => finish(),
                }
            }
        });
        tasks.spawn(async move { Finished::Searched(search, found.await.ok().flatten()) });
        true
    }

    pub(super) fn finish(
        &mut self,
        search: PathSearch,
        zone: &Arc<ZoneTemplate>,
        tasks: &mut JoinSet<Finished>,
    ) {
        if let Some(next) = self.running.remove(&search.entity).flatten() {
            self.begin(next, zone, tasks);
        }
    }
}
