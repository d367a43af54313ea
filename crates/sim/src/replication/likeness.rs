//! One body as every observer who is up to date knows it.

use prost::encoding::message;
use zoneline_model::EntityId;
use zoneline_model::prelude::*;
use zoneline_proto::{Entity, Health, Motion, PropertyChange, Status};

use super::wire::field;
use crate::scene::Body;

/// About what it takes to bring a held-back entity up to date.
const CATCH_UP_BYTES: f32 = 48.0;

#[derive(Clone)]
pub(super) struct Likeness {
    pub(super) id: EntityId,
    pub(super) input_sequence: u32,
    pub(super) health: u32,
    pub(super) max_health: u32,
    /// Of the packed blows since the last snapshot. `None` if there are none.
    pub(super) damage: Option<u32>,
    is_hostile: bool,
    motion: Motion,
    /// About how many bytes its news took in the second before `newest_news`.
    chatter: f32,
    newest_news: u64,
    details: Box<Details>,
}

/// What seldom changes.
#[derive(Clone)]
struct Details {
    entity: Entity,
    /// Unlike the entity's, these are also set once they have been emptied.
    properties: Option<PropertyChange>,
    status: Option<Status>,
}

impl Details {
    fn of(id: EntityId, body: &Body) -> Self {
        Self {
            entity: body.to_wire(id),
            properties: body.properties().map(|it| it.whole(id)),
            status: body.status().map(|it| Status { entity_id: id.number(), ..it.clone() }),
        }
    }
}

impl Likeness {
    pub(super) fn of(id: EntityId, body: &Body) -> Self {
        Self {
            id,
            input_sequence: 0,
            health: body.health(),
            max_health: body.max_health(),
            damage: None,
            is_hostile: false,
            motion: Motion::default(),
            chatter: 0.0,
            newest_news: 0,
            details: Box::new(Details::of(id, body)),
        }
    }

    pub(super) fn follow(&mut self, body: &Body, has_new_details: bool) {
        (self.health, self.max_health) = (body.health(), body.max_health());
        (self.motion, self.is_hostile) = (*body.motion(), body.is_hostile());
        self.input_sequence = body.input_sequence();
        if has_new_details {
            *self.details = Details::of(self.id, body);
        }
    }

    /// Returns whether its news has lately taken more bytes than holding it back would.
    pub(super) fn count_news(&mut self, bytes: usize, tick: u64, tick_hz: u32) -> bool {
        let seconds = (tick - self.newest_news) as f32 / tick_hz as f32;
        self.chatter = self.chatter * (1.0 - seconds).max(0.0) + bytes as f32;
        self.newest_news = tick;
        self.chatter > CATCH_UP_BYTES
    }

    pub(super) fn append_appearance(&self, out: &mut Vec<u8>) {
        let entity = Entity {
            motion: Some(self.motion),
            health: self.health,
            max_health: self.max_health,
            hostile: self.is_hostile,
            ..self.details.entity.clone()
        };
        message::encode(field::APPEARED, &entity, out);
    }

    pub(super) fn append_motion(&self, out: &mut Vec<u8>) {
        message::encode(
            field::MOTIONS,
            &Motion { entity_id: self.id.number(), ..self.motion },
            out,
        );
    }

    pub(super) fn append_health(&self, out: &mut Vec<u8>) {
        let (entity_id, health, max_health) = (self.id.number(), self.health, self.max_health);
        message::encode(field::HEALTHS, &Health { entity_id, health, max_health }, out);
    }

    pub(super) fn append_status(&self, out: &mut Vec<u8>) {
        self.details.status.iter().for_each(|it| message::encode(field::STATUSES, it, out));
    }

    /// All but its motion that can have changed since it appeared.
    pub(super) fn append_state(&self, out: &mut Vec<u8>) {
        self.append_health(out);
        self.details.properties.iter().for_each(|it| message::encode(field::PROPERTIES, it, out));
        self.append_status(out);
    }
}
