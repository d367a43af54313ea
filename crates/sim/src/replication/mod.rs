//! Who sees what, and the bytes that tell them.
//!
//! Each tick gives one [`Snapshot`]. A [`Replicator`], of which each thread has its own, compares
//! it with what an [`Observer`] knows, and copies the changes that concern it end to end.

mod id_set;
mod likeness;
mod neighbours;
mod notices;
mod observer;
mod pieces;
mod relief;
mod repeats;
mod snapshot;
mod wire;

use core::mem;

use prost::encoding;
use zoneline_model::Vec2;
use zoneline_model::prelude::*;
use zoneline_proto::{Framed, SWorldUpdate, frame};

use crate::scene::EARSHOT;
use id_set::{IdSet, Number};
use likeness::Likeness;
use notices::Listener;
use pieces::{EntityPieces, NewsPiece};
use wire::{append_delimited, field};

pub use notices::PendingNotices;
pub use observer::{Entry, Observer};
pub use relief::{ByteBudget, Relief};
pub use snapshot::Snapshot;

/// An entity has left a view by the time that it is this much farther out than it entered.
const HYSTERESIS: f32 = 1.1;
/// From here on it leaves with the next update, which saves its removal a write of its own.
const FRINGE: f32 = 1.02;
/// A crowd reaches a newcomer over several ticks, so that no update floods the connection.
const MAX_APPEARANCES: usize = 200;
/// With news of so many, some of it is near, so a write is due whatever is held back.
const BUSY_VIEW: u32 = 32;

#[derive(Default)]
pub struct Replicator {
    appearances: EntityPieces,
    motions: EntityPieces,
    /// By whether the observer has datagrams, and whether it has packed blows.
    news: [[NewsPiece; 2]; 2],
    // The rest is one observer's update in the making.
    in_range: IdSet,
    near: IdSet,
    /// Those whose news of this tick it gets.
    told: IdSet,
    ids: Vec<Number>,
    fringe: Vec<Number>,
    fields: Vec<u8>,
    removed: Vec<u8>,
}

impl Replicator {
    /// Brings `view` up to date, and appends the frames that say so to `out`, if there is news.
    pub fn update(
        &mut self,
        snapshot: &Snapshot,
        view: &mut Observer,
        relief: Relief,
        out: &mut Vec<u8>,
    ) {
        if (snapshot.is_quiet && view.is_complete) || !snapshot.present.contains(view.id) {
            return;
        }
        let (centre, radius) = (snapshot.position(view.id), snapshot.view_radius);
        // Each observer has its own tick of the second, which spreads the cost evenly.
        let is_its_turn =
            (snapshot.tick + u64::from(view.id)).is_multiple_of(snapshot.tick_hz.into());
        view.visible.grow(snapshot.words);
        snapshot.neighbours.find(centre, radius, &mut self.in_range);
        self.in_range.combine(&snapshot.present, |found, present| found & present);

        self.drop_leavers(snapshot, view, centre);
        self.told.assign(view.visible.words().zip(snapshot.with_news.words()).map(|(a, b)| a & b));
        let is_busy = || self.told.words().map(u64::count_ones).sum::<u32>() >= BUSY_VIEW;
        let is_whole = match relief {
            Relief::None => true,
            // Sorting a busy view's news would take more time than sending it.
            Relief::Time => is_its_turn || is_busy(),
            Relief::Bytes { .. } => is_its_turn,
        };
        if !is_whole {
            self.hold_far_news_back(snapshot, view, centre);
        }
        self.catch_up(snapshot, view, is_whole);
        self.add_newcomers(snapshot, view);
        view.is_complete &= is_whole;
        // A player also learns its own health between two snapshots, on entering or from a potion.
        if snapshot.health_was_set.contains(view.id) && !snapshot.states_health(view.id, view.forms)
        {
            snapshot.likeness(view.id).append_health(&mut self.fields);
        }
        if let Some(repeats) = &mut view.repeats {
            id_set::list(self.told.words(), &mut self.ids);
            let moved = self.ids.iter().filter(|&&id| snapshot.news(id).has_moved());
            moved.for_each(|&id| repeats.owe(id, snapshot.tick));
        }
        if !snapshot.notices.is_empty() {
            let listener = Listener {
                id: view.id,
                centre,
                earshot: radius * EARSHOT,
                packed_targets: view.forms.has_packed_blows.then_some(&self.told),
                thinning: relief.bytes_for_blows().map(|bytes| (radius * relief::NEAR, bytes)),
            };
            snapshot.notices.append_frames(listener, out);
        }
        self.append_update(snapshot, view, out);
    }

    /// Sends the motions that an updated view is still owed, as frames of at most `max_bytes`.
    pub fn send_datagrams(
        &mut self,
        snapshot: &Snapshot,
        view: &mut Observer,
        max_bytes: usize,
        send: impl FnMut(&[u8]),
    ) {
        if let Some(repeats) = &mut view.repeats {
            let append_motion = |id, out: &mut Vec<u8>| {
                out.extend_from_slice(self.motions.get(snapshot, id, Likeness::append_motion))
            };
            repeats.send((snapshot.tick, snapshot.tick_hz), max_bytes, append_motion, send);
        }
    }

    fn drop_leavers(&mut self, snapshot: &Snapshot, view: &mut Observer, centre: Vec2) {
        let [fringe, limit] =
            [FRINGE, HYSTERESIS].map(|share| (snapshot.view_radius * share).powi(2));
        let outside = view.visible.words().zip(self.in_range.words()).map(|(a, b)| a & !b);
        id_set::list(outside, &mut self.ids);
        self.fringe.clear();
        for &id in &self.ids {
            let distance_squared = snapshot.position(id).distance_squared(centre);
            if distance_squared <= fringe {
                continue;
            }
            let has_news = snapshot.with_news.contains(id) || view.stale.contains(id);
            if distance_squared <= limit && !has_news {
                self.fringe.push(id);
            } else {
                encoding::encode_varint(id.into(), &mut self.removed);
                view.forget(id);
            }
        }
    }

    /// If near news makes for a write in any case, far news goes along unless it is the costly kind.
    fn hold_far_news_back(&mut self, snapshot: &Snapshot, view: &mut Observer, centre: Vec2) {
        snapshot.neighbours.find(centre, snapshot.view_radius * relief::NEAR, &mut self.near);
        self.near.insert(view.id);
        self.in_range.combine(&self.near, |in_range, near| in_range & near);
        let told_and_near = || self.told.words().zip(self.near.words());
        let has_near_news = told_and_near().any(|(told, near)| told & near != 0);
        let far = told_and_near().zip(snapshot.chatty.words()).map(|((told, near), chatty)| {
            told & !near & if has_near_news { chatty } else { u64::MAX }
        });
        id_set::list(far, &mut self.ids);
        if !self.ids.is_empty() {
            view.stale.grow(snapshot.words);
            self.ids.iter().for_each(|&id| view.stale.insert(id));
        }
    }

    /// Tells anew of those whose news was held back: of all, or else of those who are near by now.
    fn catch_up(&mut self, snapshot: &Snapshot, view: &mut Observer, is_whole: bool) {
        if view.stale.words().next().is_none() {
            return;
        }
        self.told.combine(&view.stale, |told, stale| told & !stale);
        if is_whole {
            id_set::list(mem::take(&mut view.stale).words(), &mut self.ids);
        } else {
            id_set::list(
                view.stale.words().zip(self.near.words()).map(|(a, b)| a & b),
                &mut self.ids,
            );
        }
        for &id in &self.ids {
            view.stale.remove(id);
            match &mut view.repeats {
                Some(repeats) => repeats.owe(id, snapshot.tick),
                None => self.fields.extend(self.motions.get(snapshot, id, Likeness::append_motion)),
            }
            snapshot.likeness(id).append_state(&mut self.fields);
        }
    }

    fn add_newcomers(&mut self, snapshot: &Snapshot, view: &mut Observer) {
        let unseen = self.in_range.words().zip(view.visible.words()).map(|(a, b)| a & !b);
        id_set::list(unseen, &mut self.ids);
        let observer = view.id;
        let mut newcomers = self.ids.iter().filter(|&&id| snapshot.may_see(observer, id));
        for &id in newcomers.by_ref().take(MAX_APPEARANCES) {
            self.fields.extend(self.appearances.get(snapshot, id, Likeness::append_appearance));
            view.visible.insert(id);
        }
        view.is_complete = newcomers.next().is_none();
    }

    fn append_update(&mut self, snapshot: &Snapshot, view: &mut Observer, out: &mut Vec<u8>) {
        let forms = view.forms;
        let piece =
            &mut self.news[usize::from(forms.has_datagrams)][usize::from(forms.has_packed_blows)];
        let news = piece.get(snapshot, &self.told, forms);
        if news.is_empty() && self.fields.is_empty() && self.removed.is_empty() {
            return;
        }
        for &id in &self.fringe {
            encoding::encode_varint(id.into(), &mut self.removed);
            view.forget(id);
        }
        frame::encode_with(out, SWorldUpdate::OPCODE, 0, |out| {
            encoding::uint64::encode(field::TICK, &snapshot.tick, out);
            let sequence = snapshot.likeness(view.id).input_sequence;
            if mem::replace(&mut view.input_ack, sequence) != sequence && !forms.has_datagrams {
                encoding::uint32::encode(field::INPUT_ACK, &sequence, out);
            }
            out.extend_from_slice(news);
            out.append(&mut self.fields);
            append_delimited(field::REMOVED, &mut self.removed, out);
        });
    }
}

#[cfg(test)]
mod tests;
