//! The hot paths of a tick with no sockets, for `benches/`.

use std::f32::consts::TAU;
use std::path::Path;
use std::sync::Arc;

use rand::{RngExt, SeedableRng};
use zoneline_content::Content;
use zoneline_model::{EntityId, Rng};
use zoneline_proto::EntityKind;
use zoneline_sim::{Entry, Intent, Observer, PendingNotices, Relief, Replicator, Scene, Snapshot};

use crate::settings::Disk;

/// Players who walk about the first zone of a world, and see each other.
pub struct Field {
    scene: Scene,
    snapshot: Snapshot,
    replicator: Replicator,
    views: Vec<(EntityId, Observer)>,
    outbox: Vec<u8>,
    rng: Rng,
}

impl Field {
    /// Panics if the world does not load.
    pub fn new(world_file: &Path, players: usize) -> Self {
        let content =
            Content::load(Arc::new(Disk), world_file, &Default::default()).expect("a valid world");
        let (zone, mut rng) = (&content.zones[0], Rng::seed_from_u64(1));
        let mut scene = Scene::new(zone.clone());
        let mut join = |number| {
            let position = zone.point_in(&zone.spawn, &mut rng);
            let id = scene.spawn(EntityKind::Player, format!("bot{number}"), position, None);
            scene[id].set_limits(5.0, 0);
            (id, Observer::new(Entry { id, visit: 1 }, false, true))
        };
        let views = (0..players).map(&mut join).collect();
        let (snapshot, replicator, outbox) = Default::default();
        Self { scene, snapshot, replicator, views, outbox, rng }
    }

    /// Moves everyone and rebuilds the grid. One player in `turns_every` takes a new heading.
    pub fn step(&mut self, turns_every: u32) {
        for &(id, _) in &self.views {
            if self.rng.random_ratio(1, turns_every) {
                let heading = self.rng.random_range(0.0..TAU);
                self.scene[id].intend(Intent::Steer { heading, throttle: 1.0, turn_rate: 0.0 });
            }
        }
        self.scene.step();
        self.scene.index();
    }

    /// Encodes every player's update of the last step, and returns their size in all.
    pub fn replicate(&mut self) -> usize {
        self.snapshot.advance(&self.scene, &mut PendingNotices::default());
        let mut bytes = 0;
        for (_, view) in &mut self.views {
            self.outbox.clear();
            self.replicator.update(&self.snapshot, view, Relief::None, &mut self.outbox);
            bytes += self.outbox.len();
        }
        bytes
    }
}
