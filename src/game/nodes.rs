//! Resource nodes, which give one unit at a time to whoever works them.

use std::sync::Arc;

use zoneline_content::NodeTemplate;
use zoneline_model::{EntityId, Refusal, Vec2};
use zoneline_proto::EntityKind;

use super::navigation::Route;
use super::npcs::Deadline;
use super::{Event, Exchange, Game};
use crate::world::Body;

pub(super) struct Node {
    pub(super) template: Arc<NodeTemplate>,
    units: u32,
    pub(super) spawner: usize,
}

impl Game {
    pub(super) fn spawn_node(
        &mut self,
        name: &str,
        template: &Arc<NodeTemplate>,
        position: Vec2,
        spawner: usize,
    ) {
        let id = self.world.spawn(Body::new(
            EntityKind::Node,
            name.to_owned(),
            position,
            &self.world.zone,
        ));
        self.nodes.insert(id, Node { template: template.clone(), units: template.units, spawner });
    }

    /// One tick of gathering. Returns whether the node is used up.
    pub(super) fn work_node(
        &mut self,
        id: EntityId,
        route: &mut Route,
        due_ms: &mut Option<i64>,
        node: EntityId,
    ) -> Result<bool, Refusal> {
        let template = self.nodes.get(&node).ok_or(Refusal::NO_SUCH_ENTITY)?.template.clone();
        if !self.close_in(id, route, node, self.content.characters.reach / 2.0)? {
            return Ok(false);
        }
        let clock_ms = self.clock_ms();
        due_ms.get_or_insert(clock_ms + (template.gather_seconds * 1000.0) as i64);
        // Waiting for the last unit to land keeps the look at the bag's room true.
        let is_free = self.players.get(id).is_none_or(|player| player.job.is_none());
        if due_ms.take_if(|due_ms| *due_ms <= clock_ms && is_free).is_none() {
            return Ok(false);
        }

        let item = template.template.get_ref().0;
        let event = Event::Gathered { gatherer: id, node, template: item };
        if self.players.get(id).is_some() {
            let exchange = Exchange::new("gather").give(item, 1);
            self.rehearse(id, &exchange)?;
            self.exchange(id, exchange, |game, verdict| {
                verdict.iter().for_each(move |_| game.announce(event.clone()))
            })?;
        } else {
            self.announce(event);
        }
        let Some(worked) = self.nodes.get_mut(&node) else { return Ok(true) };
        worked.units -= 1;
        if worked.units > 0 {
            return Ok(false);
        }
        let spawner = worked.spawner;
        self.nodes.remove(&node);
        self.world.remove(node);
        self.schedule(template.respawn_seconds, Deadline::Spawn(spawner));
        Ok(true)
    }
}
