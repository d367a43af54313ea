//! Recordings on a real disk, of layers that are driven by hand.

mod damage;
mod repeating;
mod room;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread::JoinHandle;

use tempfile::TempDir;
use zoneline_content::Content;
use zoneline_model::{Character, CharacterId, EntityId, Inventory, Progress, Vec3, Vitals};
use zoneline_proto::{CActReq, ClientMessage, c_act_req};
use zoneline_sim::{Entrance, Extensions, Input, Moment, Opening, Output};
use zoneline_test_support::write_world;

use super::*;
use crate::settings::{Config, JournalSettings};

/// A field with an anvil in reach of where players start.
fn world(patch: &str) -> Arc<Content> {
    let anvil = "{ class = 'npc', npc = 'Anvil', at = [1, 0] }";
    let folder =
        write_world(&format!("zone = [{{ name = 'field', object = [{anvil}] }}]\n{patch}"));
    Config::load(Some(&folder.path().join("world.toml")), &Default::default()).unwrap().content
}

fn room(max_megabytes: f64) -> JournalSettings {
    JournalSettings { max_megabytes }
}

/// Waits until all is on the disk.
fn finish((journal, writer): (Journal, JoinHandle<()>)) {
    drop(journal);
    writer.join().unwrap();
}

/// The field, with Ann in it.
struct Layer {
    simulation: RecordedSimulation,
    ann: EntityId,
}

impl Layer {
    fn open(journal: &Journal, layer: u32, world: Arc<Content>, rules: &Extensions) -> Self {
        let opening =
            Opening { zone: "field".into(), layer, key: None, ground: Vec::new(), seed: 7 };
        let simulation = RecordedSimulation::open(opening, world, rules, Some(journal)).unwrap();
        let mut layer = Self { simulation, ann: 0.into() };
        let vitals = Vitals { zone: "field".into(), position: Vec3::ZERO, health: u32::MAX };
        let inventory = Inventory::empty(CharacterId(1), 10, 10);
        let ann = Character::loaded("Ann".into(), vitals, Progress::default(), inventory);
        layer.apply(Input::Time(Moment { unix_ms: 1_800_000_000_000, steady_ms: 1 }));
        layer.apply(Input::Enter {
            character: ann.into(),
            entrance: Entrance::Resume,
            party: None,
        });
        layer
    }

    fn apply(&mut self, input: Input) {
        self.simulation.apply(input);
        while let Some(output) = self.simulation.poll_output() {
            if let Output::Entered(player) = output {
                self.ann = player;
            }
        }
    }

    fn send(&mut self, message: ClientMessage) {
        self.apply(Input::Message { player: self.ann, request_id: 1, message });
    }

    fn pass(&mut self, ticks: u64) {
        (0..ticks).for_each(|_| self.apply(Input::Tick));
    }

    /// Ann stands for 50 ticks, and then attacks the anvil for 150.
    fn fight(&mut self) {
        self.pass(50);
        let mut bodies = self.simulation.view().scene().bodies().iter();
        let anvil = bodies.find(|(_, body)| body.name() == "Anvil").unwrap().0.number();
        drop(bodies);
        self.send(ClientMessage::ActReq(CActReq {
            action: Some(c_act_req::Action::Attack(anvil)),
        }));
        self.pass(150);
    }
}

/// A journal of one layer, and that layer's file.
fn record(rules: &Extensions, play: impl FnOnce(&mut Layer)) -> (TempDir, PathBuf) {
    let folder = TempDir::new().unwrap();
    let journal = Journal::open(folder.path(), &room(100.0)).unwrap();
    let mut layer = Layer::open(&journal.0, 0, world(""), rules);
    play(&mut layer);
    drop(layer);
    finish(journal);
    let file = find_recordings(folder.path()).unwrap().remove(0);
    (folder, file)
}

fn replay_under(rules: &Extensions, file: &Path) -> LayerReport {
    Replayer::new(rules, None, Question::default()).replay(file, &mut |_| {}).unwrap()
}

/// Why it stopped, and at which tick.
fn replay(file: &Path) -> (Stop, u64) {
    let report = replay_under(&Extensions::default(), file);
    (report.stop, report.ticks)
}

/// A journal's file without its compression.
fn blocks_of(file: &Path) -> Vec<Vec<u8>> {
    let mut reader = blocks::BlockReader::new(std::fs::File::open(file).unwrap()).unwrap();
    std::iter::from_fn(|| reader.next_block().unwrap()).collect()
}
