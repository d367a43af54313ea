//! A journal keeps within its room, and a layer goes on whatever the disk does.

use std::fs;

use prometheus_client::registry::Registry;
use rand::{RngExt, SeedableRng};
use zoneline_model::Rng;
use zoneline_proto::CCustomReq;
use zoneline_test_support::eventually;

use super::*;

impl Layer {
    /// Adds so many kilobytes that do not compress, and a second of ticks.
    fn babble(&mut self, kilobytes: usize) {
        let mut rng = Rng::seed_from_u64(self.simulation.view().scene().tick());
        for _ in 0..kilobytes {
            let body = (0..1000).map(|_| rng.random()).collect();
            self.send(ClientMessage::CustomReq(CCustomReq { kind: "noise".into(), body }));
        }
        self.pass(50);
    }
}

fn metric(journal: &Journal, name: &str) -> u64 {
    let (mut registry, mut text) = (Registry::default(), String::new());
    journal.register(&mut registry);
    prometheus_client::encoding::text::encode(&mut text, &registry).unwrap();
    text.lines().find_map(|line| line.strip_prefix(name)?.trim().parse().ok()).unwrap()
}

fn ended_early(journal: &Journal, cause: &str) -> u64 {
    metric(journal, &format!("journal_ended_early_total{{cause=\"{cause}\"}}"))
}

fn bytes_in(journal: &Path) -> u64 {
    let files = folder::entries(journal)
        .unwrap()
        .into_iter()
        .flat_map(|run| folder::entries(&run).unwrap());
    files.map(|file| file.metadata().unwrap().len()).sum()
}

/// The numbers of the layers that are there, each of which must replay.
fn layers_in(journal: &Path) -> Vec<u32> {
    let layer = |file: PathBuf| {
        let report = replay_under(&Extensions::default(), &file);
        assert!(matches!(report.stop, Stop::Closed | Stop::CutOff), "{:?}", report.stop);
        report.layer
    };
    let mut layers: Vec<_> = find_recordings(journal).unwrap().into_iter().map(layer).collect();
    layers.sort();
    layers
}

#[test]
fn closed_layers_go_first_the_oldest_first() {
    let (folder, world, stock) = (TempDir::new().unwrap(), world(""), Extensions::default());
    let journal = Journal::open(folder.path(), &room(0.35)).unwrap();
    let mut oldest = Layer::open(&journal.0, 0, world.clone(), &stock);
    oldest.babble(100);
    for number in 1..=4 {
        Layer::open(&journal.0, number, world.clone(), &stock).babble(100);
    }
    drop(oldest);
    finish(journal);
    assert_eq!(layers_in(folder.path()), [0, 3, 4]);
    assert!(bytes_in(folder.path()) <= 350_000);
}

#[test]
fn earlier_runs_make_room_and_a_running_servers_do_not() {
    let (folder, stock) = (TempDir::new().unwrap(), Extensions::default());
    let run = |layer| {
        let journal = Journal::open(folder.path(), &room(0.15)).unwrap();
        Layer::open(&journal.0, layer, world(""), &stock).babble(100);
        journal
    };
    let running = run(0);
    (1..=3).for_each(|layer| finish(run(layer)));
    finish(running);
    assert_eq!(layers_in(folder.path()), [0, 3]);
    assert_eq!(folder::entries(folder.path()).unwrap().len(), 2, "an emptied run's folder goes");
}

#[tokio::test]
async fn with_nothing_to_delete_a_recording_ends_and_what_it_holds_replays() {
    let folder = TempDir::new().unwrap();
    let journal = Journal::open(folder.path(), &room(0.05)).unwrap();
    let mut layer = Layer::open(&journal.0, 0, world(""), &Extensions::default());
    [20, 40, 1].into_iter().for_each(|kilobytes| layer.babble(kilobytes));
    eventually("it ends", async || ended_early(&journal.0, "limit") == 1).await;
    layer.babble(1);
    drop(layer);
    finish(journal);
    assert_eq!(replay(&find_recordings(folder.path()).unwrap()[0]), (Stop::CutOff, 39));
    assert!(bytes_in(folder.path()) <= 50_000);
}

#[test]
fn a_disk_that_stalls_ends_the_recording_and_never_holds_a_tick() {
    let folder = TempDir::new().unwrap();
    let (journal, write) = Journal::unstaffed(folder.path(), &room(100.0)).unwrap();
    let mut layer = Layer::open(&journal, 0, world(""), &Extensions::default());
    layer.pass(50);
    while ended_early(&journal, "slow") == 0 {
        let body = vec![0; 8 << 20];
        layer.send(ClientMessage::CustomReq(CCustomReq { kind: "bulk".into(), body }));
    }
    layer.pass(50);
    drop((layer, journal));
    write();
    assert_eq!(replay(&find_recordings(folder.path()).unwrap()[0]), (Stop::CutOff, 50));
}

#[tokio::test]
async fn a_disk_that_fails_ends_the_recording_and_later_layers_try_again() {
    let (folder, world, stock) = (TempDir::new().unwrap(), world(""), Extensions::default());
    let journal = Journal::open(folder.path(), &room(100.0)).unwrap();
    let (run, away) =
        (folder::entries(folder.path()).unwrap().remove(0), folder.path().join("away"));
    fs::rename(&run, &away).unwrap();
    let mut unlucky = Layer::open(&journal.0, 0, world.clone(), &stock);
    unlucky.fight();
    eventually("it ends", async || ended_early(&journal.0, "disk") == 1).await;
    fs::rename(&away, &run).unwrap();
    unlucky.fight();
    Layer::open(&journal.0, 1, world, &stock).fight();
    drop(unlucky);
    finish(journal);
    assert_eq!(layers_in(folder.path()), [1]);
}
