//! "Did you mean", with a bound on the work that it takes.

use core::sync::atomic::{AtomicUsize, Ordering};

use zoneline_model::prelude::*;

use crate::problem::shortened;

/// Of a word that is quoted, or compared with others.
const MAX_WORD_CHARS: usize = 100;
/// In pairs of letters: about half a million comparisons of ordinary names.
const MAX_WORK: usize = 200_000_000;
/// What a comparison costs beside its letters, as if each word were this much longer.
const OVERHEAD_CHARS: usize = 8;

/// One stage of a load shares one of these, so that many mistakes among many names stay cheap.
#[derive(Default)]
pub(crate) struct Hints {
    work: AtomicUsize,
}

impl Hints {
    /// Says that `word` is no known `kind`. While work is left, suggests the nearest of `known`.
    pub(crate) fn unknown<'a>(
        &self,
        kind: &str,
        word: &str,
        known: impl IntoIterator<Item = &'a str>,
    ) -> String {
        let word = shortened(word, MAX_WORD_CHARS);
        let (lowered, mut nearest) = (word.to_lowercase(), None);
        for name in known {
            if self.work.load(Ordering::Relaxed) >= MAX_WORK {
                return format!("unknown {kind} `{word}`");
            }
            let other = shortened(name, MAX_WORD_CHARS).to_lowercase();
            let work = (lowered.len() + OVERHEAD_CHARS) * (other.len() + OVERHEAD_CHARS);
            self.work.fetch_add(work, Ordering::Relaxed);
            let likeness = strsim::jaro_winkler(&lowered, &other);
            if nearest.is_none_or(|(best, _)| likeness >= best) {
                nearest = Some((likeness, name));
            }
        }
        match nearest {
            Some((_, name)) => {
                let name = shortened(name, MAX_WORD_CHARS);
                format!("unknown {kind} `{word}`; did you mean `{name}`?")
            }
            None => format!("unknown {kind} `{word}`; there are none"),
        }
    }
}

/// Says that `word` is no known `kind`, and suggests the nearest of `known`.
/// For a single word, or a list that no world can lengthen.
pub fn unknown<'a>(kind: &str, word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    Hints::default().unknown(kind, word, known)
}

/// Whether `word` is `meant` with one letter added, dropped, changed or swapped.
pub(crate) fn is_slip_for(word: &str, meant: &str) -> bool {
    word.len().abs_diff(meant.len()) <= 1
        && word.len() <= MAX_WORD_CHARS
        && strsim::osa_distance(word, meant) == 1
}
