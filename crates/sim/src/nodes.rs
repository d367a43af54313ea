//! Resource nodes, which give one unit at a time to whoever works them.

use alloc::collections::BTreeMap;
use alloc::sync::Arc;

use serde::Serialize;
use zoneline_content::{NodeTemplate, Spawned, ZoneTemplate};
use zoneline_model::{EntityId, Refusal};

use crate::bus::{Bus, Signal};
use crate::scene::Scene;

#[derive(Default, Serialize)]
pub(crate) struct Nodes {
    all: BTreeMap<EntityId, Node>,
}

#[derive(Serialize)]
struct Node {
    #[serde(skip)]
    template: Arc<NodeTemplate>,
    units: u32,
    spawner: usize,
}

impl Nodes {
    /// For the body `id`.
    pub(crate) fn add(&mut self, id: EntityId, template: &Arc<NodeTemplate>, spawner: usize) {
        self.all.insert(id, Node { template: template.clone(), units: template.units, spawner });
    }

    pub(crate) fn template(&self, id: EntityId) -> Result<Arc<NodeTemplate>, Refusal> {
        Ok(self.all.get(&id).ok_or(Refusal::NO_SUCH_ENTITY)?.template.clone())
    }

    /// Returns whether the node is used up.
    pub(crate) fn take_unit(&mut self, id: EntityId, scene: &mut Scene, bus: &mut Bus) -> bool {
        let Some(node) = self.all.get_mut(&id) else { return true };
        node.units -= 1;
        if node.units > 0 {
            return false;
        }
        bus.signal(Signal::Vacancy {
            spawner: node.spawner,
            seconds: node.template.respawn_seconds,
        });
        self.all.remove(&id);
        scene.remove(id);
        true
    }

    /// `renumbered` has each old spawner's index in `zone`. What a spawner that is gone made goes too.
    pub(crate) fn renumber_spawners(
        &mut self,
        renumbered: &[Option<usize>],
        zone: &ZoneTemplate,
        scene: &mut Scene,
    ) {
        self.all.retain(|&id, node| {
            let spawner = renumbered[node.spawner].map(|index| (index, &zone.spawners[index].what));
            let Some((index, Spawned::Node(_, template))) = spawner else {
                scene.remove(id);
                return false;
            };
            (node.spawner, node.template) = (index, template.clone());
            true
        });
    }
}
