//! Parts of updates that several observers of one tick share, each encoded when first needed.

use core::ops::Range;

use prost::encoding;
use zoneline_model::prelude::*;

use super::id_set::{self, IdSet, Number};
use super::likeness::Likeness;
use super::notices::Columns;
use super::snapshot::{Forms, Snapshot};
use super::wire::{append_delimited, field};

/// One form of each entity.
#[derive(Default)]
pub(super) struct EntityPieces {
    /// By id: the tick of which it has a piece, and where that is.
    places: Vec<(u64, Range<u32>)>,
    encoded: Vec<u8>,
    tick: u64,
}

impl EntityPieces {
    pub(super) fn get(
        &mut self,
        snapshot: &Snapshot,
        id: Number,
        encode: fn(&Likeness, &mut Vec<u8>),
    ) -> &[u8] {
        if self.tick != snapshot.tick {
            self.tick = snapshot.tick;
            self.encoded.clear();
        }
        if self.places.len() <= id as usize {
            self.places.resize(id as usize + 1, (u64::MAX, 0..0));
        }
        let (tick, place) = &mut self.places[id as usize];
        if *tick != snapshot.tick {
            let start = self.encoded.len() as u32;
            encode(snapshot.likeness(id), &mut self.encoded);
            (*tick, *place) = (snapshot.tick, start..self.encoded.len() as u32);
        }
        &self.encoded[place.start as usize..place.end as usize]
    }
}

/// The news of a set of entities. In a crowd, one observer after another wants the same.
#[derive(Default)]
pub(super) struct NewsPiece {
    tick: u64,
    of: IdSet,
    encoded: Vec<u8>,
    ids: Vec<Number>,
    turned_ids: Vec<u8>,
    turned_headings: Vec<u8>,
    blows: Columns,
}

impl NewsPiece {
    /// Each `Forms` needs a piece of its own.
    pub(super) fn get(&mut self, snapshot: &Snapshot, of: &IdSet, forms: Forms) -> &[u8] {
        if self.tick == snapshot.tick && self.of == *of {
            return &self.encoded;
        }
        self.tick = snapshot.tick;
        self.of.assign(of.words());
        self.encoded.clear();
        id_set::list(of.words(), &mut self.ids);
        for &id in &self.ids {
            let news = snapshot.news(id);
            let fields = snapshot.encoded(news, forms);
            // Most news is only a turn, and even an empty copy is a call.
            if !fields.is_empty() {
                self.encoded.extend_from_slice(fields);
            }
            if let Some(heading) = news.turned.filter(|_| !forms.has_datagrams) {
                encoding::encode_varint(id.into(), &mut self.turned_ids);
                self.turned_headings.extend_from_slice(&heading.to_le_bytes());
            }
        }
        append_delimited(field::TURNED_IDS, &mut self.turned_ids, &mut self.encoded);
        append_delimited(field::TURNED_HEADINGS, &mut self.turned_headings, &mut self.encoded);
        if forms.has_packed_blows && !self.ids.is_empty() {
            snapshot.notices.append_packed(of, &mut self.blows, &mut self.encoded);
        }
        &self.encoded
    }
}
