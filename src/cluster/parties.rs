//! Parties across nodes. One node takes every change, and tells the others in order; each keeps a
//! copy, so that zones read it without asking and any node can take over.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use tokio::task::JoinSet;
use zoneline_model::{ErrorCode, Refusal};

use super::directory::{Node, PARTIES};
use super::{CALL_TIMEOUT, Cluster};
use crate::process::{Parties, PartyChange, Peers};

/// Whoever is on no node at two sweeps in a row leaves their party.
const SWEEP_INTERVAL: Duration = Duration::from_secs(30);
const NOT_HERE: Refusal = Refusal::fixed(ErrorCode::Busy, "parties are between nodes; try again");

/// A change, and the version that it makes.
type Numbered = (u64, PartyChange);

impl Cluster {
    pub(super) async fn serve_parties(
        self: &Arc<Self>,
        tasks: &mut JoinSet<()>,
    ) -> anyhow::Result<()> {
        let [a, b, c] = std::array::from_fn(|_| self.clone());
        // One at a time, so that the broadcasts keep their order.
        tasks.spawn(self.bus.serve("party", 1, move |change| a.clone().decide(change)).await?);
        let copy = move |()| std::future::ready(Ok(b.services.roster.parties().clone()));
        tasks.spawn(self.bus.serve("society", 1, copy).await?);
        tasks.spawn(self.bus.listen("party", move |numbered| c.follow(numbered)).await?);
        tasks.spawn(self.clone().sweep_parties());
        Ok(())
    }

    pub(super) async fn propose(&self, change: PartyChange) -> Result<(), Refusal> {
        let version = self.ask_parties("party", &change).await?;
        self.follow((version, change));
        self.mend_parties().await;
        Ok(())
    }

    /// Fetches a whole copy, if a change has been missed.
    pub(super) async fn mend_parties(&self) {
        if !self.are_parties_stale.swap(false, Ordering::Relaxed) || self.is_home_of(PARTIES) {
            return;
        }
        match self.ask_parties::<Parties>("society", &()).await {
            Ok(copy) => {
                drop(self.services.roster.change_parties(|parties| Ok(parties.replace(copy))))
            }
            Err(_) => self.are_parties_stale.store(true, Ordering::Relaxed),
        }
    }

    async fn ask_parties<T: serde::de::DeserializeOwned>(
        &self,
        topic: &str,
        request: &(impl serde::Serialize + Sync),
    ) -> Result<T, Refusal> {
        let nodes = self.nodes();
        let ask = |node: &Node| {
            let id = node.id.clone();
            async move { self.bus.call((&id, topic), request, CALL_TIMEOUT).await }
        };
        let answer = self.ask_home(PARTIES, self.home_of(PARTIES, &nodes), &nodes, ask).await;
        answer.map_err(|refusal| if refusal.code() == ErrorCode::Busy { NOT_HERE } else { refusal })
    }

    async fn decide(self: Arc<Self>, change: PartyChange) -> Result<u64, Refusal> {
        if !self.is_home_of(PARTIES) {
            return Err(NOT_HERE);
        }
        self.services.roster.change_parties(|parties| parties.apply(change.clone()))?;
        let version = self.services.roster.parties().version;
        // A node that misses this notices the gap.
        let _ = self.bus.broadcast("party", &(version, change)).await;
        Ok(version)
    }

    fn follow(&self, (version, change): Numbered) {
        let followed = self.services.roster.change_parties(|parties| {
            match version.checked_sub(parties.version) {
                None | Some(0) => Ok(Vec::new()),
                Some(1) => parties.apply(change),
                Some(_) => Err(Refusal::BUSY),
            }
        });
        self.are_parties_stale.fetch_or(followed.is_err(), Ordering::Relaxed);
    }

    /// For those who went down with a node, and did not come back.
    async fn sweep_parties(self: Arc<Self>) {
        let mut absent_before = HashSet::new();
        loop {
            tokio::time::sleep(SWEEP_INTERVAL).await;
            let listed = self.services.roster.parties().characters();
            let nodes = self.nodes().iter().map(|node| node.id.clone()).collect();
            if listed.is_empty() || !self.is_home_of(PARTIES) || !self.is_in_touch() {
                continue;
            }
            let Ok(held) = self.services.store.held_by(nodes, listed.clone()).await else {
                continue;
            };
            let absent: HashSet<_> = &HashSet::from_iter(listed) - &HashSet::from_iter(held);
            for &id in absent.intersection(&absent_before) {
                let _ = self.propose(PartyChange::Forget(id)).await;
            }
            absent_before = absent;
        }
    }
}
