//! A set of entities, one bit each. Ids are small and dense, so whole views combine word by word.

use zoneline_model::prelude::*;

/// An `entity_id` of the wire. A number rests before it is used again, so a view needs no more.
pub(super) type Number = u32;

const WORD_BITS: usize = u64::BITS as usize;

#[derive(Clone, Default, PartialEq)]
pub(super) struct IdSet(Vec<u64>);

impl IdSet {
    pub(super) fn words_for(id_limit: usize) -> usize {
        id_limit.div_ceil(WORD_BITS)
    }

    /// Makes room for at least this many words, and keeps its members.
    pub(super) fn grow(&mut self, words: usize) {
        if self.0.len() < words {
            self.0.resize(words, 0);
        }
    }

    pub(super) fn reset(&mut self, words: usize) {
        self.0.clear();
        self.0.resize(words, 0);
    }

    pub(super) fn assign(&mut self, words: impl Iterator<Item = u64>) {
        self.0.clear();
        self.0.extend(words);
    }

    pub(super) fn words(&self) -> impl Iterator<Item = u64> + Clone {
        self.0.iter().copied()
    }

    pub(super) fn combine(&mut self, other: &Self, with: impl Fn(u64, u64) -> u64) {
        self.0.iter_mut().zip(other.words()).for_each(|(own, other)| *own = with(*own, other));
    }

    /// With no branch, for a condition that no predictor can guess.
    pub(super) fn insert_if(&mut self, id: Number, condition: bool) {
        self.0[id as usize / WORD_BITS] |= u64::from(condition) << (id as usize % WORD_BITS);
    }

    pub(super) fn insert(&mut self, id: Number) {
        self.insert_if(id, true);
    }

    pub(super) fn remove(&mut self, id: Number) {
        if let Some(word) = self.0.get_mut(id as usize / WORD_BITS) {
            *word &= !(1 << (id as usize % WORD_BITS));
        }
    }

    pub(super) fn is_within(&self, other: &Self) -> bool {
        let others = other.words().chain(core::iter::repeat(0));
        self.words().zip(others).all(|(own, other)| own & !other == 0)
    }

    pub(super) fn contains(&self, id: Number) -> bool {
        let word = self.0.get(id as usize / WORD_BITS);
        word.is_some_and(|word| word >> (id as usize % WORD_BITS) & 1 == 1)
    }
}

/// Replaces `ids` with the members of the set that has these words, in rising order.
pub(super) fn list(words: impl Iterator<Item = u64>, ids: &mut Vec<Number>) {
    ids.clear();
    for (index, mut word) in words.enumerate() {
        while word != 0 {
            ids.push((index * WORD_BITS) as Number + word.trailing_zeros());
            word &= word - 1;
        }
    }
}
