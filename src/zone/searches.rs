//! Searches for paths, which run on rayon: one at a time for each entity.

use std::collections::BTreeMap;
use std::sync::Arc;

use tokio::sync::oneshot;
use tokio::task::JoinSet;
use zoneline_content::ZoneTemplate;
use zoneline_model::EntityId;
use zoneline_sim::PathSearch;
use zoneline_space::find_path;

use super::tasks::Finished;

const MAX_SEARCHES: usize = 1024;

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
        rayon::spawn_fifo(move || {
            drop(sender.send(find_path(&zone.terrain, search.from, search.to)))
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
