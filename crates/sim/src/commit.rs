//! What the rules commit with no player at hand.

use sha2::{Digest, Sha256};
use zoneline_content::Content;
use zoneline_model::prelude::*;
use zoneline_model::{
    Business, CharacterId, NewScore, RecordWrite, Refusal, Tidings, Transaction, WorldCommit,
};

use crate::exchange::require_reason;
use crate::parcels::{Mail, require_key};

/// Records, scores and a letter: all of it, or none. It is for what must not wait for a player,
/// such as the end of a match whose loser has gone.
#[derive(Clone, Debug)]
#[must_use]
pub struct Commit {
    reason: String,
    key: String,
    records: Vec<RecordWrite>,
    scores: Vec<(String, u64, f64)>,
    mail: Option<Mail>,
}

impl Commit {
    /// The world makes the commit of one `key` once, ever. A repeat succeeds and changes nothing.
    /// `reason` goes into the ledger, and has at most 32 bytes.
    pub fn new(reason: &str, key: &str) -> Self {
        let (records, scores, mail) = Default::default();
        Self { reason: reason.to_owned(), key: key.to_owned(), records, scores, mail }
    }

    /// As [`Exchange::record`](crate::Exchange::record).
    pub fn record(mut self, key: &str, value: &str, revision: u64) -> Self {
        self.records.push(RecordWrite { key: key.to_owned(), value: value.to_owned(), revision });
        self
    }

    /// Enters a score for the character of this id, unless that has been deleted.
    pub fn score(mut self, board: &str, character_id: u64, score: f64) -> Self {
        self.scores.push((board.to_owned(), character_id, score));
        self
    }

    /// Sends this letter, in place of any that was given before.
    pub fn mail(self, mail: Mail) -> Self {
        Self { mail: Some(mail), ..self }
    }

    pub(crate) fn into_transaction(
        self,
        content: &Content,
        unix_ms: u64,
        seed: u64,
    ) -> Result<Transaction, Refusal> {
        let Self { reason, key, mut records, scores, mail } = self;
        require_reason(&reason).and(require_key(&key)).and(RecordWrite::check(&records))?;
        let mut tidings = Tidings::default();
        for (name, _, score) in &scores {
            let (board, tally) = content.board(name, unix_ms, 0)?;
            tidings.scores.push(NewScore { board, tally, score: *score });
        }
        tidings.check()?;
        let scorers = scores.iter().map(|&(_, id, _)| CharacterId(id));
        // Hashed, since a key may hold a name, which `erase` would have to find.
        let digest = Sha256::digest(key);
        let mark =
            format!("once {:032x}", u128::from_be_bytes(core::array::from_fn(|n| digest[n])));
        records.push(RecordWrite { key: mark.clone(), value: String::new(), revision: 0 });
        let letter = mail.map(|mail| mail.checked("rules", content)).transpose()?;
        let commit = WorldCommit { mark, scores: scorers.zip(tidings.scores).collect(), letter };
        let plan = Business::Commit(commit).into();
        Ok(Transaction { reason: reason.into(), participants: Vec::new(), seed, plan, records })
    }
}
