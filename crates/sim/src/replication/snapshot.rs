//! A layer after one tick, with its changes encoded once. Any thread can work out views from it.

use core::mem;

use prost::encoding::message;
use zoneline_model::prelude::*;
use zoneline_model::{EntityId, Vec2};

use super::id_set::{IdSet, Number};
use super::likeness::Likeness;
use super::neighbours::Neighbours;
use super::notices::{Notices, PendingNotices};
use super::wire::field;
use crate::scene::{Body, MotionNews, Scene};

/// No entity has this id.
const EVERYONE: Number = 0;
/// What a turn takes on the wire.
const TURN_BYTES: usize = 6;

#[derive(Clone, Default)]
pub struct Snapshot {
    pub(super) tick: u64,
    pub(super) tick_hz: u32,
    pub(super) view_radius: f32,
    /// Nothing has happened since the last one.
    pub(super) is_quiet: bool,
    /// How long each set of ids is.
    pub(super) words: usize,
    pub(super) neighbours: Neighbours,
    pub(super) notices: Notices,
    pub(super) present: IdSet,
    pub(super) with_news: IdSet,
    /// Those of `with_news` for which holding it back saves bytes.
    pub(super) chatty: IdSet,
    /// Those whose health was set before the tick began, even if it is as it was by now.
    pub(super) health_was_set: IdSet,
    summaries: Vec<Summary>,
    likenesses: Vec<Option<Likeness>>,
    news: Vec<News>,
    encoded: Vec<u8>,
}

/// The part of an entity that every observer reads, kept small to stay in the cache.
#[derive(Clone, Copy)]
struct Summary {
    /// NaN for an entity that is gone, which no distance check passes.
    position: Vec2,
    audience: Number,
    /// Its place in `Snapshot::news`, if it has any.
    news: u32,
}

/// An entity's changes. Its encoded motion, details and health follow each other.
#[derive(Clone)]
pub(super) struct News {
    pub(super) turned: Option<f32>,
    start: u32,
    details_start: u32,
    health_start: u32,
    end: u32,
    /// Its packed blows add up to its change of health.
    is_health_implied: bool,
}

impl News {
    pub(super) fn has_moved(&self) -> bool {
        self.turned.is_some() || self.start < self.details_start
    }

    fn end_for(&self, forms: Forms) -> u32 {
        if forms.has_packed_blows && self.is_health_implied { self.health_start } else { self.end }
    }
}

/// Which of an entity's news a client takes in another form.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Forms {
    pub(super) has_datagrams: bool,
    pub(super) has_packed_blows: bool,
}

impl Snapshot {
    /// Call it after each tick. Every view must then be updated before the next call.
    pub fn advance(&mut self, scene: &Scene, notices: &mut PendingNotices) {
        let (zone, id_limit) = (scene.zone(), scene.bodies().id_limit());
        (self.tick, self.tick_hz, self.view_radius) =
            (scene.tick(), zone.tick_hz, zone.view_radius);
        self.words = IdSet::words_for(id_limit);
        self.is_quiet = scene.is_quiet() && notices.is_empty() && id_limit == self.likenesses.len();
        self.with_news.reset(self.words);
        self.chatty.reset(self.words);
        self.health_was_set.reset(self.words);
        self.news.clear();
        self.encoded.clear();
        self.notices.take(notices, |id| scene.is_alive(id.into()));
        if self.is_quiet {
            return;
        }

        self.likenesses.resize(id_limit, None);
        for blow in self.notices.packed_blows() {
            if let Some(target) = &mut self.likenesses[blow.target as usize] {
                target.damage = Some(target.damage.unwrap_or(0).saturating_add(blow.amount));
            }
        }
        self.neighbours.follow(scene.grid(), self.words);
        self.present.reset(self.words);
        self.summaries.clear();
        self.summaries.resize(id_limit, Summary { position: Vec2::NAN, audience: 0, news: 0 });
        scene.bodies().iter().for_each(|(id, body)| self.follow(id, body));
    }

    pub fn tick_hz(&self) -> u32 {
        self.tick_hz
    }

    fn follow(&mut self, id: EntityId, body: &Body) {
        let (number, encoded) = (id.number(), &mut self.encoded);
        self.present.insert(number);
        self.health_was_set.insert_if(number, body.health_news());
        self.summaries[id.index()] = Summary {
            position: body.position().truncate(),
            audience: body.audience().map_or(EVERYONE, u32::from),
            news: self.news.len() as u32,
        };
        let slot = &mut self.likenesses[id.index()];
        slot.take_if(|former| former.id != id);
        let likeness = slot.get_or_insert_with(|| Likeness::of(id, body));
        let (before, damage) =
            ((likeness.health, likeness.max_health), mem::take(&mut likeness.damage));
        let properties = body.properties().and_then(|it| it.news(id));
        let has_new_details = properties.is_some() || body.has_status_news();
        likeness.follow(body, has_new_details);
        let now = (likeness.health, likeness.max_health);
        let has_health_news = now != before || damage.is_some();
        if body.motion_news() == MotionNews::None && !has_new_details && !has_health_news {
            return;
        }

        let start = encoded.len() as u32;
        if body.motion_news() == MotionNews::Replaced {
            likeness.append_motion(encoded);
        }
        let details_start = encoded.len() as u32;
        properties.iter().for_each(|change| message::encode(field::PROPERTIES, change, encoded));
        if body.has_status_news() {
            likeness.append_status(encoded);
        }
        let health_start = encoded.len() as u32;
        if has_health_news {
            likeness.append_health(encoded);
        }
        let end = encoded.len() as u32;
        let turned = (body.motion_news() == MotionNews::Turned).then_some(body.motion().heading);
        let is_health_implied = (before.0.saturating_sub(damage.unwrap_or(0)), before.1) == now;
        self.news.push(News { turned, start, details_start, health_start, end, is_health_implied });
        self.with_news.insert(number);
        let bytes = (end - start) as usize + turned.map_or(0, |_| TURN_BYTES);
        self.chatty.insert_if(number, likeness.count_news(bytes, self.tick, self.tick_hz));
    }

    /// NaN if it is not here.
    pub(super) fn position(&self, id: Number) -> Vec2 {
        self.summaries.get(id as usize).map_or(Vec2::NAN, |summary| summary.position)
    }

    pub(super) fn may_see(&self, observer: Number, id: Number) -> bool {
        [EVERYONE, observer].contains(&self.summaries[id as usize].audience)
    }

    /// Of an entity that is present.
    pub(super) fn likeness(&self, id: Number) -> &Likeness {
        self.likenesses[id as usize].as_ref().expect("each body has its likeness")
    }

    /// Of an entity that has some.
    pub(super) fn news(&self, id: Number) -> &News {
        &self.news[self.summaries[id as usize].news as usize]
    }

    /// Whether its news, in these forms, has its health as a number.
    pub(super) fn states_health(&self, id: Number, forms: Forms) -> bool {
        self.with_news.contains(id) && self.news(id).end_for(forms) > self.news(id).health_start
    }

    /// The entries of an update for `news`, but for a turn, and for what `forms` carry otherwise.
    pub(super) fn encoded(&self, news: &News, forms: Forms) -> &[u8] {
        let start = if forms.has_datagrams { news.details_start } else { news.start };
        &self.encoded[start as usize..news.end_for(forms) as usize]
    }
}
