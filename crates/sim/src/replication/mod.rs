//! Who sees what, and the bytes that tell them.
//!
//! Each change is encoded once a tick. An observer's update is those bytes, copied end to end:
//! protobuf lets the entries of a repeated field be joined that way.

mod relief;
mod repeats;

use core::mem;
use core::ops::Range;

use prost::encoding::{self, WireType};
use zoneline_model::prelude::*;
use zoneline_model::{EntityId, Vec2};
use zoneline_proto::{ClientMessage, Framed, Motion, SWorldUpdate, Status, frame};

use crate::scene::{Body, MotionNews, Scene};
use repeats::{Number, Repeats};

pub use relief::{ByteBudget, Relief};

/// An entity has left a view by the time that it is this much farther out than it entered.
const HYSTERESIS: f32 = 1.1;
/// From here on it leaves with the next update, which saves its removal a write of its own.
const FRINGE: f32 = 1.02;
/// A crowd reaches a newcomer over several ticks, so that no update floods the connection.
const MAX_APPEARANCES: usize = 200;
/// No entity has this id.
const EVERYONE: Number = 0;
/// The audience of an entity that is gone, though the grid may still list it.
const NOBODY: Number = u32::MAX;

/// Marks an entry of `Observer::visible` whose news has been held back.
const STALE: u32 = 1 << 31;

/// The field numbers of `S_WorldUpdate`. `S_MotionUpdate` has the same one for its motions.
mod field {
    pub(super) const TICK: u32 = 1;
    pub(super) const INPUT_ACK: u32 = 2;
    pub(super) const APPEARED: u32 = 3;
    pub(super) const REMOVED: u32 = 4;
    pub(super) const MOTIONS: u32 = 5;
    pub(super) const TURNED_IDS: u32 = 6;
    pub(super) const TURNED_HEADINGS: u32 = 7;
    pub(super) const HEALTHS: u32 = 8;
    pub(super) const PROPERTIES: u32 = 9;
    pub(super) const STATUSES: u32 = 10;
}

/// What one player has been told.
pub struct Observer {
    visible: Vec<Number>,
    input_ack: u32,
    /// It holds all that was in range at its last update, as it then was.
    is_complete: bool,
    has_stale: bool,
    /// Set if its motions go in datagrams.
    repeats: Option<Box<Repeats>>,
}

impl Observer {
    /// The player's own entity comes with `S_ZoneEntered`.
    pub fn new(own: EntityId) -> Self {
        Self {
            visible: vec![own.number()],
            input_ack: 0,
            is_complete: false,
            has_stale: false,
            repeats: None,
        }
    }

    pub fn with_datagrams(own: EntityId, visit: u32) -> Self {
        Self { repeats: Some(Box::new(Repeats::new(visit))), ..Self::new(own) }
    }

    pub fn first_in_view(&self) -> Option<u32> {
        self.visible.first().copied()
    }

    /// Whether `message` concerns only the datagrams, so that the game need not see it.
    pub fn absorbs(&mut self, message: &ClientMessage) -> bool {
        self.repeats.as_mut().is_some_and(|repeats| repeats.absorbs(message))
    }
}

/// The part of an entity that every observer reads, kept small to stay in the cache.
#[derive(Clone, Copy)]
struct Summary {
    /// NaN for an entity that is gone, which no distance check passes.
    position: Vec2,
    /// The last observer who had it in view.
    seen_by: Number,
    audience: Number,
    /// Its place in `Replicator::news`, counted from 1.
    news: u32,
}

struct News {
    turned: Option<f32>,
    /// Encoded `motions`, `healths`, `properties` and `statuses` entries.
    fields: Range<usize>,
    /// Where those after the motion start.
    health_start: usize,
}

#[derive(Default)]
pub struct Replicator {
    found: Vec<Number>,
    /// Places in the present observer's `visible`, rising, of those in its fringe.
    fringe: Vec<usize>,
    summaries: Vec<Summary>,
    news: Vec<News>,
    /// Encoded `appeared` entries by entity, made when first needed.
    appearances: Vec<Range<usize>>,
    /// Likewise, each entity's whole motion.
    motions: Vec<Range<usize>>,
    encoded: Vec<u8>,
    update: Update,
}

/// One observer's update in the making.
#[derive(Default)]
struct Update {
    fields: Vec<u8>,
    removed: Vec<u8>,
    turned_ids: Vec<u8>,
    turned_headings: Vec<u8>,
}

impl Replicator {
    /// Encodes the last step's changes. Every view must then be updated before the next step.
    pub fn prepare(&mut self, scene: &Scene) {
        let absent = Summary { position: Vec2::NAN, seen_by: 0, audience: NOBODY, news: 0 };
        self.summaries.clear();
        self.summaries.resize(scene.bodies().id_limit(), absent);
        self.appearances.clear();
        self.appearances.resize(scene.bodies().id_limit(), 0..0);
        self.motions.clear();
        self.news.clear();
        self.encoded.clear();

        for (id, body) in scene.bodies().iter().map(|(id, body)| (id.number(), body)) {
            let summary = &mut self.summaries[id as usize];
            (summary.position, summary.audience) =
                (body.position().truncate(), body.audience().map_or(EVERYONE, u32::from));
            let properties = body.properties().and_then(|it| it.news(id.into()));
            let has_details = body.health_news() || properties.is_some() || body.has_status_news();
            if body.motion_news() == MotionNews::None && !has_details {
                continue;
            }
            let start = self.encoded.len();
            if body.motion_news() == MotionNews::Replaced {
                let motion = Motion { entity_id: id, ..*body.motion() };
                encoding::message::encode(field::MOTIONS, &motion, &mut self.encoded);
            }
            let health_start = self.encoded.len();
            if body.health_news() {
                encoding::message::encode(
                    field::HEALTHS,
                    &body.health_to_wire(id.into()),
                    &mut self.encoded,
                );
            }
            if let Some(change) = properties {
                encoding::message::encode(field::PROPERTIES, &change, &mut self.encoded);
            }
            if body.has_status_news() {
                append_status(id, body, &mut self.encoded);
            }
            let turned =
                (body.motion_news() == MotionNews::Turned).then_some(body.motion().heading);
            self.news.push(News { turned, fields: start..self.encoded.len(), health_start });
            self.summaries[id as usize].news = self.news.len() as u32;
        }
        self.found.resize(scene.bodies().len() + 1, 0);
    }

    /// Brings `view` up to date, and appends the frame that says so to `out`, if there is news.
    pub fn update(
        &mut self,
        scene: &Scene,
        observer: EntityId,
        view: &mut Observer,
        relief: Relief,
        out: &mut Vec<u8>,
    ) {
        let observer = observer.number();
        if scene.is_quiet() && view.is_complete {
            return;
        }
        // Each observer has its own tick of the second, which spreads the cost evenly.
        let is_its_turn =
            (scene.tick() + u64::from(observer)).is_multiple_of(scene.zone().tick_hz.into());
        let is_whole = relief == Relief::None || is_its_turn;
        let exact_radius = scene.zone().view_radius * if is_whole { 1.0 } else { relief::NEAR };
        if is_whole && !view.has_stale && view.repeats.is_none() {
            self.follow_visible::<false>(scene, observer, view, f32::INFINITY);
        } else {
            let near = if is_whole { f32::INFINITY } else { exact_radius };
            self.follow_visible::<true>(scene, observer, view, near);
        }
        self.find_newcomers(scene, observer, view, exact_radius);
        view.is_complete &= is_whole;

        let Update { fields, removed, turned_ids, turned_headings } = &mut self.update;
        if fields.is_empty() && removed.is_empty() && turned_ids.is_empty() {
            return;
        }
        for index in self.fringe.drain(..).rev() {
            let id = view.visible.swap_remove(index) & !STALE;
            encoding::encode_varint(id.into(), removed);
            view.repeats.iter_mut().for_each(|repeats| repeats.forget(id));
        }
        frame::encode_with(out, SWorldUpdate::OPCODE, 0, |out| {
            encoding::uint64::encode(field::TICK, &scene.tick(), out);
            let sequence = scene[observer.into()].input_sequence();
            if mem::replace(&mut view.input_ack, sequence) != sequence && view.repeats.is_none() {
                encoding::uint32::encode(field::INPUT_ACK, &sequence, out);
            }
            out.append(fields);
            append_packed(field::REMOVED, removed, out);
            append_packed(field::TURNED_IDS, turned_ids, out);
            append_packed(field::TURNED_HEADINGS, turned_headings, out);
        });
    }

    /// Sends the motions that an updated view is still owed, as frames of at most `max_bytes`.
    pub fn send_datagrams(
        &mut self,
        scene: &Scene,
        view: &mut Observer,
        max_bytes: usize,
        send: impl FnMut(&[u8]),
    ) {
        if let Some(repeats) = &mut view.repeats {
            let append_motion =
                |id, out: &mut Vec<u8>| out.extend_from_slice(self.motion_of(scene, id));
            repeats.send(scene.tick(), max_bytes, append_motion, send);
        }
    }

    fn motion_of(&mut self, scene: &Scene, id: Number) -> &[u8] {
        self.motions.resize(scene.bodies().id_limit(), 0..0);
        let encoded = &mut self.motions[id as usize];
        if Range::is_empty(encoded) {
            let start = self.encoded.len();
            let motion = Motion { entity_id: id, ..*scene[id.into()].motion() };
            encoding::message::encode(field::MOTIONS, &motion, &mut self.encoded);
            *encoded = start..self.encoded.len();
        }
        &self.encoded[encoded.clone()]
    }

    /// News from beyond `near` is held back. The plain form, which is the hottest loop of all, is
    /// for a view that has no datagrams and nothing held back.
    fn follow_visible<const IS_GENERAL: bool>(
        &mut self,
        scene: &Scene,
        observer: Number,
        view: &mut Observer,
        near: f32,
    ) {
        let centre = self.summaries[observer as usize].position;
        let [fringe, limit] =
            [FRINGE, HYSTERESIS].map(|share| (scene.zone().view_radius * share).powi(2));
        self.fringe.clear();
        let (mut index, mut repeats) = (0, view.repeats.as_deref_mut().filter(|_| IS_GENERAL));
        view.has_stale = false;
        while let Some(&entry) = view.visible.get(index) {
            let id = if IS_GENERAL { entry & !STALE } else { entry };
            let summary = &mut self.summaries[id as usize];
            let (distance_squared, news) =
                (summary.position.distance_squared(centre), summary.news);
            let is_well_inside = distance_squared <= fringe;
            if !is_well_inside {
                let may_linger = distance_squared <= limit && news == 0 && id == entry;
                if !may_linger {
                    encoding::encode_varint(id.into(), &mut self.update.removed);
                    view.visible.swap_remove(index);
                    repeats.iter_mut().for_each(|repeats| repeats.forget(id));
                    continue;
                }
                self.fringe.push(index);
            }
            index += 1;
            summary.seen_by = observer;
            if news == 0 && id == entry {
                continue;
            }
            if IS_GENERAL && distance_squared > near * near {
                (view.visible[index - 1], view.has_stale) = (id | STALE, true);
            } else if id != entry {
                view.visible[index - 1] = id;
                self.tell_anew(scene, id, repeats.as_deref_mut());
            } else {
                let (news, update) = (&self.news[news as usize - 1], &mut self.update);
                if let Some(repeats) = &mut repeats {
                    if news.turned.is_some() || news.health_start > news.fields.start {
                        repeats.owe(id, scene.tick());
                    }
                    update.fields.extend(&self.encoded[news.health_start..news.fields.end]);
                    continue;
                }
                // Most news is only a turn, and even an empty copy is a call.
                if !news.fields.is_empty() {
                    update.fields.extend_from_slice(&self.encoded[news.fields.clone()]);
                }
                if let Some(heading) = news.turned {
                    encoding::encode_varint(id.into(), &mut update.turned_ids);
                    update.turned_headings.extend_from_slice(&heading.to_le_bytes());
                }
            }
        }
    }

    /// All that can have changed about an entity whose news was held back.
    fn tell_anew(&mut self, scene: &Scene, id: Number, repeats: Option<&mut Repeats>) {
        let (body, fields) = (&scene[id.into()], &mut self.update.fields);
        match repeats {
            Some(repeats) => repeats.owe(id, scene.tick()),
            None => encoding::message::encode(
                field::MOTIONS,
                &Motion { entity_id: id, ..*body.motion() },
                fields,
            ),
        }
        encoding::message::encode(field::HEALTHS, &body.health_to_wire(id.into()), fields);
        if let Some(properties) = body.properties() {
            encoding::message::encode(field::PROPERTIES, &properties.whole(id.into()), fields);
        }
        append_status(id, body, fields);
    }

    fn find_newcomers(
        &mut self,
        scene: &Scene,
        observer: Number,
        view: &mut Observer,
        radius: f32,
    ) {
        view.is_complete = true;
        if view.visible.len() == scene.bodies().len() {
            return;
        }
        let centre = self.summaries[observer as usize].position;
        let mut count = 0;
        for row in scene.grid().rows_around(centre, radius) {
            // No branch: about half of these are in range, which no predictor can guess.
            for (id, position) in row.iter().map(|&(id, position)| (id.number(), position)) {
                let Summary { seen_by, audience, .. } = self.summaries[id as usize];
                let is_new =
                    (seen_by != observer) & ((audience == EVERYONE) | (audience == observer));
                self.found[count] = id;
                count +=
                    usize::from((position.distance_squared(centre) <= radius * radius) & is_new);
            }
        }
        view.is_complete = count <= MAX_APPEARANCES;
        for &id in &self.found[..count.min(MAX_APPEARANCES)] {
            let appearance = &mut self.appearances[id as usize];
            if Range::is_empty(appearance) {
                let start = self.encoded.len();
                encoding::message::encode(
                    field::APPEARED,
                    &scene[id.into()].to_wire(id.into()),
                    &mut self.encoded,
                );
                *appearance = start..self.encoded.len();
            }
            self.update.fields.extend_from_slice(&self.encoded[appearance.clone()]);
            view.visible.push(id);
        }
    }
}

fn append_status(entity_id: Number, body: &Body, out: &mut Vec<u8>) {
    if let Some(status) = body.status() {
        encoding::message::encode(field::STATUSES, &Status { entity_id, ..status.clone() }, out);
    }
}

/// Moves the encoded `values` of a packed field to `out`.
fn append_packed(field: u32, values: &mut Vec<u8>, out: &mut Vec<u8>) {
    if !values.is_empty() {
        encoding::encode_key(field, WireType::LengthDelimited, out);
        encoding::encode_varint(values.len() as u64, out);
        out.append(values);
    }
}

#[cfg(test)]
mod tests;
