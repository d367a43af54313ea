//! What goes wrong with the processes, one thing after another.

use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use tokio::time::sleep;

use super::Run;
use super::process::Process;
use super::world::ZONES;
use crate::sync::lock;

pub(super) fn start_processes(run: &Rc<Run>) {
    for index in 0..2 {
        start(run, index);
    }
    for (zone, index) in ZONES.into_iter().zip([0, 1, 0]) {
        set_home(run, index, zone, true);
    }
}

pub(super) async fn strike(run: &Rc<Run>) {
    let index = usize::from(run.one_in(if run.is_a_cluster { 2 } else { 4 }));
    let process = run.process(index).unwrap();
    match run.pick(if run.is_a_cluster { 6 } else { 4 }) {
        0 => {
            drop(process);
            crash(run, index).await
        }
        1 => process.panic_a_zone(run),
        2 | 3 => process.stall_a_zone(run),
        4 => move_a_zone(run, index).await,
        _ => cut_off(run, index).await,
    }
}

fn start(run: &Rc<Run>, index: usize) {
    run.processes[index].replace(Some(Process::start(run, index)));
    let nodes = [0, 1].map(|index| run.process(index)?.node.clone());
    if let [Some(first), Some(second)] = &nodes {
        *lock(&first.other) = Arc::downgrade(second);
        *lock(&second.other) = Arc::downgrade(first);
    }
}

async fn crash(run: &Rc<Run>, index: usize) {
    run.count("crashed processes");
    let process = run.processes[index].take().unwrap();
    process.crash();
    let node_id = process.node.as_ref().map(|node| {
        node.is_cut_off.store(true, Ordering::Relaxed);
        node.id.clone()
    });
    sleep(run.up_to_ms(500)).await;
    start(run, index);
    if let Some(node_id) = node_id {
        replace(run, node_id, 1 - index).await;
    }
}

/// For a moment both nodes have it.
async fn move_a_zone(run: &Run, to: usize) {
    let zone = ZONES[run.pick(ZONES.len())];
    set_home(run, to, zone, true);
    sleep(run.up_to_ms(1000)).await;
    set_home(run, 1 - to, zone, false);
}

/// It plays on with its own clients, while the other node takes it for dead.
async fn cut_off(run: &Run, index: usize) {
    run.count("cut-off nodes");
    let node = run.process(index).unwrap().node.clone().unwrap();
    node.is_cut_off.store(true, Ordering::Relaxed);
    replace(run, node.id.clone(), 1 - index).await;
    sleep(run.up_to_ms(2000)).await;
    lock(&node.homes).clear();
    node.is_cut_off.store(false, Ordering::Relaxed);
}

/// Once the node's lease has run out, `heir` ends its writes and takes every zone.
async fn replace(run: &Run, node_id: String, heir: usize) {
    sleep(run.up_to_ms(1500)).await;
    let store = run.process(heir).unwrap().store();
    while store.fence_node(node_id.clone()).await.is_err() {}
    ZONES.into_iter().for_each(|zone| set_home(run, heir, zone, true));
}

fn set_home(run: &Run, index: usize, zone: &'static str, is_home: bool) {
    if let Some(node) = &run.process(index).unwrap().node {
        let homes = &mut *lock(&node.homes);
        if is_home {
            homes.insert(zone)
        } else {
            homes.remove(zone)
        };
    }
}
