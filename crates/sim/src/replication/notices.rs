//! What bystanders hear of in a tick: each notice as a frame, and the blows among them packed.

use core::ops::Range;

use prost::encoding;
use zoneline_model::Vec2;
use zoneline_model::prelude::*;
use zoneline_proto::{NoticeKind, SNotice, frame};

use super::id_set::{IdSet, Number};
use super::wire::{append_delimited, field};

/// Past this, bystanders miss the rest of a tick's notices. Health still reaches them.
const MAX_NOTICES_A_TICK: usize = 16_384;

/// The notices since the last snapshot, each with where it happened.
#[derive(Default)]
pub struct PendingNotices(Vec<(Vec2, SNotice)>);

impl PendingNotices {
    pub fn add(&mut self, place: Vec2, notice: SNotice) {
        if self.0.len() < MAX_NOTICES_A_TICK {
            self.0.push((place, notice));
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

#[derive(Clone, Default)]
pub(super) struct Notices {
    /// In the order in which they happened.
    all: Vec<Notice>,
    frames: Vec<u8>,
    /// By kind, and then by target.
    blows: Vec<Blow>,
    kinds: Vec<Kind>,
    /// Of the packed blows.
    targets: IdSet,
}

#[derive(Clone)]
struct Notice {
    place: Vec2,
    source: Number,
    target: Number,
    is_blow: bool,
    is_packed: bool,
    frame: Range<usize>,
}

#[derive(Clone, Copy)]
pub(super) struct Blow {
    pub(super) target: Number,
    source: Number,
    pub(super) amount: u32,
}

/// Blows that differ only in who, whom and how much.
#[derive(Clone)]
struct Kind {
    spell: String,
    is_critical: bool,
    blows: Range<usize>,
}

/// Who is to hear, and how much.
pub(super) struct Listener<'a> {
    pub(super) id: Number,
    pub(super) centre: Vec2,
    pub(super) earshot: f32,
    /// The targets whose blows it gets packed.
    pub(super) packed_targets: Option<&'a IdSet>,
    /// Set if others' blows are thinned: to this radius, and this many bytes.
    pub(super) thinning: Option<(f32, usize)>,
}

/// The three lists of a `Blows` in the making.
#[derive(Default)]
pub(super) struct Columns {
    lists: [Vec<u8>; 3],
    message: Vec<u8>,
}

impl Notices {
    /// The blows on one who has died stay frames, so that they come before the news of its death.
    pub(super) fn take(&mut self, pending: &mut PendingNotices, is_alive: impl Fn(Number) -> bool) {
        self.all.clear();
        self.frames.clear();
        self.blows.clear();
        self.kinds.clear();
        let can_pack =
            |it: &SNotice| it.kind() == NoticeKind::Hit && !it.evaded && is_alive(it.target);
        for (place, notice) in &pending.0 {
            let start = self.frames.len();
            frame::encode(&mut self.frames, 0, notice);
            self.all.push(Notice {
                place: *place,
                source: notice.source,
                target: notice.target,
                is_blow: notice.kind() == NoticeKind::Hit,
                is_packed: can_pack(notice),
                frame: start..self.frames.len(),
            });
        }
        fn kind(notice: &SNotice) -> (&str, bool) {
            (&notice.spell, notice.critical)
        }
        pending.0.retain(|(_, notice)| can_pack(notice));
        pending.0.sort_by(|(_, a), (_, b)| (kind(a), a.target).cmp(&(kind(b), b.target)));
        for alike in pending.0.chunk_by(|(_, a), (_, b)| kind(a) == kind(b)) {
            let (start, (spell, is_critical)) = (self.blows.len(), kind(&alike[0].1));
            let blow =
                |it: &SNotice| Blow { target: it.target, source: it.source, amount: it.amount };
            self.blows.extend(alike.iter().map(|(_, notice)| blow(notice)));
            self.kinds.push(Kind {
                spell: spell.into(),
                is_critical,
                blows: start..self.blows.len(),
            });
        }
        pending.0.clear();
        let last_target = self.blows.iter().map(|blow| blow.target as usize).max();
        self.targets.reset(last_target.map_or(0, |id| IdSet::words_for(id + 1)));
        self.blows.iter().for_each(|blow| self.targets.insert(blow.target));
    }

    pub(super) fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    pub(super) fn packed_blows(&self) -> &[Blow] {
        &self.blows
    }

    /// A listener has had those in which it has a part already.
    pub(super) fn append_frames(&self, mut listener: Listener<'_>, out: &mut Vec<u8>) {
        let has_every_blow = |told: &IdSet| self.targets.is_within(told);
        if self.blows.len() == self.all.len() && listener.packed_targets.is_some_and(has_every_blow)
        {
            return;
        }
        // Neighbours in the list are copied in one piece.
        let mut run = 0..0;
        for notice in &self.all {
            let is_packed = |targets: &IdSet| notice.is_packed && targets.contains(notice.target);
            if listener.packed_targets.is_some_and(is_packed) {
                continue;
            }
            let distance_squared = notice.place.distance_squared(listener.centre);
            let is_own = notice.source == listener.id || notice.target == listener.id;
            let is_heard = distance_squared <= listener.earshot * listener.earshot;
            if is_own || !is_heard {
                continue;
            }
            if let Some((near, bytes)) = listener.thinning.as_mut().filter(|_| notice.is_blow) {
                if distance_squared > *near * *near || *bytes < notice.frame.len() {
                    continue;
                }
                *bytes -= notice.frame.len();
            }
            if run.end != notice.frame.start {
                out.extend_from_slice(&self.frames[run]);
                run = notice.frame.clone();
            }
            run.end = notice.frame.end;
        }
        out.extend_from_slice(&self.frames[run]);
    }

    /// The `blows` entries of an update, for these targets.
    pub(super) fn append_packed(&self, targets: &IdSet, columns: &mut Columns, out: &mut Vec<u8>) {
        let Columns { lists, message } = columns;
        for kind in &self.kinds {
            let mut last_target = 0;
            for blow in
                self.blows[kind.blows.clone()].iter().filter(|it| targets.contains(it.target))
            {
                let values = [blow.target - last_target, blow.source, blow.amount];
                for (value, list) in values.into_iter().zip(&mut *lists) {
                    encoding::encode_varint(value.into(), list);
                }
                last_target = blow.target;
            }
            if lists[0].is_empty() {
                continue;
            }
            for (number, list) in field::BLOW_LISTS.into_iter().zip(&mut *lists) {
                append_delimited(number, list, message);
            }
            if !kind.spell.is_empty() {
                encoding::string::encode(field::BLOW_SPELL, &kind.spell, message);
            }
            if kind.is_critical {
                encoding::bool::encode(field::BLOW_CRITICAL, &true, message);
            }
            append_delimited(field::BLOWS, message, out);
        }
    }
}
