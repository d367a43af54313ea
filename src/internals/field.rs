//! The hot paths of a tick with no sockets, for `benches/`.

use std::f32::consts::TAU;
use std::path::Path;
use std::sync::Arc;

use rand::{RngExt, SeedableRng};
use zoneline_content::Content;
use zoneline_model::{EntityId, Rng};
use zoneline_proto::EntityKind;

use crate::replication::{Relief, Replicator, View};
use crate::settings::Disk;
use crate::world::{Body, Intent, World};

/// Players who walk about the first zone of a world, and see each other.
pub struct Field {
    world: World,
    replicator: Replicator,
    views: Vec<(EntityId, View)>,
    outbox: Vec<u8>,
    rng: Rng,
}

impl Field {
    /// Panics if the world does not load.
    pub fn new(world_file: &Path, players: usize) -> Self {
        let content =
            Content::load(Arc::new(Disk), world_file, &Default::default()).expect("a valid world");
        let (zone, mut rng) = (&content.zones[0], Rng::seed_from_u64(1));
        let mut world = World::new(zone.clone());
        let mut join = |number| {
            let position = zone.point_in(&zone.spawn, &mut rng);
            let mut body = Body::new(EntityKind::Player, format!("bot{number}"), position, zone);
            body.speed = 5.0;
            let id = world.spawn(body);
            (id, View::new(id))
        };
        let views = (0..players).map(&mut join).collect();
        Self { world, replicator: Replicator::default(), views, outbox: Vec::new(), rng }
    }

    /// Moves everyone and rebuilds the grid. One player in `turns_every` takes a new heading.
    pub fn step(&mut self, turns_every: u32) {
        for (_, body) in self.world.bodies.iter_mut() {
            if self.rng.random_ratio(1, turns_every) {
                let heading = self.rng.random_range(0.0..TAU);
                body.intend(Intent::Steer { heading, throttle: 1.0, turn_rate: 0.0 });
            }
        }
        self.world.step();
        self.world.index();
    }

    /// Encodes every player's update of the last step, and returns their size in all.
    pub fn replicate(&mut self) -> usize {
        self.replicator.prepare(&self.world);
        let mut bytes = 0;
        for (id, view) in &mut self.views {
            self.outbox.clear();
            self.replicator.update(&self.world, *id, view, Relief::None, &mut self.outbox);
            bytes += self.outbox.len();
        }
        bytes
    }
}
