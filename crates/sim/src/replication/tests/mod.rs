mod blows;
mod views;

use alloc::collections::BTreeMap;

use zoneline_model::EntityId;
use zoneline_proto::frame::Frame;
use zoneline_proto::{Entity, EntityKind, NoticeKind, SNotice, ServerMessage};

use super::*;
use crate::scene::Scene;

fn field(side: u32, view_radius: f32) -> Scene {
    let zone = format!(
        "zone = [{{ name = 'field', size = [{side}, {side}], view_radius = {view_radius} }}]"
    );
    let content = crate::test_worlds::load(zoneline_test_world::write_world(&zone).path());
    Scene::new(content.zone(content.zone_named("field").unwrap()).clone())
}

/// A view, and what a client makes of its frames.
struct Client {
    view: Observer,
    entities: BTreeMap<u32, Entity>,
    notices: Vec<SNotice>,
    bytes: usize,
    turns: usize,
    removals: usize,
}

impl Client {
    fn enter(scene: &mut Scene, at: Vec2, has_packed_blows: bool) -> (EntityId, Self) {
        let id = scene.spawn(EntityKind::Player, String::new(), at.extend(0.0), None);
        scene[id].set_limits(12.5, 1_000_000);
        scene[id].start_with_health(1_000_000);
        (id, Self::of(scene, id, has_packed_blows))
    }

    fn of(scene: &Scene, id: EntityId, has_packed_blows: bool) -> Self {
        Self {
            view: Observer::new(Entry { id, visit: 1 }, false, has_packed_blows),
            entities: [(id.number(), scene[id].to_wire(id))].into(),
            notices: Vec::new(),
            bytes: 0,
            turns: 0,
            removals: 0,
        }
    }

    fn update(&mut self, replicator: &mut Replicator, snapshot: &Snapshot, relief: Relief) {
        let mut bytes = Vec::new();
        replicator.update(snapshot, &mut self.view, relief, &mut bytes);
        self.bytes += bytes.len();
        let mut rest = &bytes[..];
        while let Some(frame) = Frame::parse(rest, usize::MAX).unwrap() {
            match ServerMessage::decode(frame.opcode, frame.body).unwrap().unwrap() {
                ServerMessage::WorldUpdate(update) => self.apply(&update, snapshot.tick_hz),
                ServerMessage::Notice(notice) => self.notices.push(notice),
                other => panic!("{other:?}"),
            }
            rest = &rest[frame.wire_bytes()..];
        }
    }

    fn apply(&mut self, update: &SWorldUpdate, tick_hz: u32) {
        assert!(self.view.forms.has_packed_blows || update.blows.is_empty());
        self.turns += update.turned_ids.len();
        self.removals += update.removed.len();
        update.removed.iter().for_each(|id| assert!(self.entities.remove(id).is_some()));
        for entity in &update.appeared {
            assert!(self.entities.insert(entity.entity_id, entity.clone()).is_none());
        }
        for motion in &update.motions {
            self.entities.get_mut(&motion.entity_id).unwrap().motion = Some(*motion);
        }
        for (id, &heading) in update.turned_ids.iter().zip(&update.turned_headings) {
            let motion = self.entities.get_mut(id).unwrap().motion.as_mut().unwrap();
            *motion = motion.turned(update.tick, tick_hz, heading);
        }
        for blows in &update.blows {
            let mut target = 0;
            for (index, step) in blows.target_steps.iter().enumerate() {
                target += step;
                let (source, amount) = (blows.sources[index], blows.amounts[index]);
                let health = &mut self.entities.get_mut(&target).unwrap().health;
                *health = health.saturating_sub(amount);
                if ![source, target].contains(&self.view.id) {
                    let (spell, critical) = (blows.spell.clone(), blows.critical);
                    self.notices.push(SNotice { spell, critical, ..hit(source, target, amount) });
                }
            }
        }
        for health in &update.healths {
            self.entities.get_mut(&health.entity_id).unwrap().health = health.health;
        }
    }
}

fn hit(source: u32, target: u32, amount: u32) -> SNotice {
    SNotice { kind: NoticeKind::Hit.into(), source, target, amount, ..SNotice::default() }
}
