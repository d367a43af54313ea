//! A node begins to take part: it answers the others, and makes its rounds.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use tokio::task::JoinSet;

use super::buckets::Buckets;
use super::keeper::LeaseKeeper;
use super::{Cluster, Tell};
use crate::process::social;
use crate::process::society;
use crate::process::telling;

const REQUESTS_AT_ONCE: usize = 1024;
const REPLICAS_INTERVAL: Duration = Duration::from_secs(5);

/// Takes a lease and a share of the zones. `urls` are where clients reach this node.
pub(crate) async fn start(
    cluster: &Arc<Cluster>,
    urls: BTreeMap<String, String>,
    tasks: &mut JoinSet<()>,
) -> anyhow::Result<()> {
    let [a, b, c, d, e, f] = std::array::from_fn(|_| cluster.clone());
    let bus = &cluster.bus;
    tasks.spawn(
        bus.serve("reserve", REQUESTS_AT_ONCE, move |request| {
            std::future::ready(a.keep_seat(request))
        })
        .await?,
    );
    tasks.spawn(
        bus.serve("evict", REQUESTS_AT_ONCE, move |claim| b.clone().end_login(claim)).await?,
    );
    tasks.spawn(
        bus.serve("adopt", REQUESTS_AT_ONCE, move |zone| c.clone().check_assignment(zone)).await?,
    );
    let hear = move |Tell { from, to, frame }| {
        if from != d.id {
            telling::tell_here(&d.services, to, &frame);
        }
    };
    tasks.spawn(bus.listen("tell", hear).await?);
    let pass_on = move |(from, publication): (String, _)| {
        if from != e.id {
            social::publish_here(&e.services, &publication);
        }
    };
    tasks.spawn(bus.listen("topic", pass_on).await?);
    let notify = move |(from, notices): (String, _)| {
        if from != f.id {
            society::notify_here(&f.services, &notices);
        }
    };
    tasks.spawn(bus.listen("notices", notify).await?);
    let services = cluster.services.clone();
    let recall = move |pair| std::future::ready(Ok(services.chat_log.between(pair)));
    tasks.spawn(bus.serve("chat", REQUESTS_AT_ONCE, recall).await?);
    cluster.serve_parties(tasks).await?;

    let mut keeper = LeaseKeeper::new(cluster.clone(), urls);
    keeper.round().await?;
    cluster.is_in_touch.store(true, Ordering::Relaxed);
    tasks.spawn(keeper.run());
    tasks.spawn(cluster.clone().watch_for_absence());
    tasks.spawn(follow_replicas(Buckets::new(bus, &cluster.services.settings().cluster)));
    Ok(())
}

async fn follow_replicas(buckets: Buckets) {
    loop {
        buckets.follow_replicas().await;
        tokio::time::sleep(REPLICAS_INTERVAL).await;
    }
}
