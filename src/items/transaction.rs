//! The one transaction primitive: who takes part, the plan, and the order of the checks.

use std::collections::BTreeMap;

use sha2::{Digest, Sha256};

use super::{Changes, Draft, GroundItem, Inventory};
use crate::base::{CharacterId, ErrorCode, ItemId, Refusal, require};
use crate::content::Catalog;

/// Runs again if the database transaction does, so it must depend on the draft alone.
pub(crate) type Plan = Box<dyn Fn(&mut Draft<'_>) -> Result<Outcome, Refusal> + Send>;

pub(crate) struct Transaction {
    /// Goes into the ledger.
    pub(crate) reason: &'static str,
    pub(crate) parties: Vec<Party>,
    /// The dropped items that the plan may pick up.
    pub(crate) ground: Vec<ItemId>,
    /// Fixed before the first attempt, so that every attempt rolls the same.
    pub(crate) seed: u64,
    /// Run the checks, but change and remember nothing.
    pub(crate) rehearsal: bool,
    pub(crate) plan: Plan,
}

pub(crate) struct Party {
    pub(crate) character: CharacterId,
    pub(crate) key: Key,
    /// The login that asks. `None` when the server acts, whoever is playing.
    pub(crate) epoch: Option<u64>,
    pub(crate) expected_revision: Option<u64>,
    /// Saves a read if it is still at the stored revision.
    pub(crate) cached: Option<Inventory>,
    pub(crate) stamp: Option<SaveStamp>,
}

/// What the store needs in order to save a heal, or a quest's step, along with the items.
#[derive(Clone, Debug)]
pub(crate) struct SaveStamp {
    pub(crate) save_sequence: u64,
    pub(crate) health: u32,
    pub(crate) max_health: u32,
    /// The character's progress once this is applied, if that changes it.
    pub(crate) progress: Option<String>,
}

/// Names an operation, so that it takes effect once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Key {
    pub(crate) id: [u8; 16],
    /// The request's opcode, [`Key::GRANT`] or [`Key::SERVER`].
    pub(crate) operation: u16,
    /// Tells a retry from another use of the same id.
    pub(crate) fingerprint: i64,
}

impl Key {
    /// The `operation` of a grant. Its key is never pruned: nothing else stops a repeat.
    pub(crate) const GRANT: u16 = 0;
    /// The `operation` of all else that the server starts. Its random key only settles a doubt.
    pub(crate) const SERVER: u16 = 1;

    pub(crate) fn new(id: [u8; 16], operation: u16, arguments: &[u8]) -> Self {
        let digest =
            Sha256::new().chain_update(operation.to_le_bytes()).chain_update(arguments).finalize();
        Self { id, operation, fingerprint: i64::from_le_bytes(std::array::from_fn(|n| digest[n])) }
    }

    /// The same name always gives the same id.
    pub(crate) fn for_grant(name: &str, arguments: &[u8]) -> Self {
        let digest = Sha256::digest(name);
        Self::new(std::array::from_fn(|n| digest[n]), Self::GRANT, arguments)
    }
}

/// What a plan reports. All but `heal` is remembered, for the reply to a retry.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Outcome {
    pub(crate) item: Option<ItemId>,
    /// Units that the first party gained or lost.
    pub(crate) quantity_delta: i64,
    /// The slot of an equip, or 1 for an upgrade that succeeded.
    pub(crate) detail: i32,
    /// Hit points for the first party.
    pub(crate) heal: u32,
}

impl Outcome {
    pub(crate) fn of(item: ItemId, quantity_delta: i64) -> Self {
        Self { item: Some(item), quantity_delta, ..Self::default() }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Remembered {
    pub(crate) fingerprint: i64,
    pub(crate) outcome: Outcome,
}

impl Remembered {
    /// A retry must not heal again.
    pub(crate) fn of(party: &Party, outcome: Outcome) -> Self {
        Self { fingerprint: party.key.fingerprint, outcome: Outcome { heal: 0, ..outcome } }
    }
}

/// A party as it is stored.
pub(crate) struct PartyState<'a> {
    pub(crate) epoch: u64,
    pub(crate) inventory: &'a Inventory,
    /// The operation applied earlier under the party's key.
    pub(crate) remembered: Option<Remembered>,
}

/// What a plan reads besides inventories.
pub(crate) struct Books<'a> {
    pub(crate) catalog: &'a Catalog,
    pub(crate) ground: &'a BTreeMap<ItemId, GroundItem>,
    pub(crate) next_item_id: u64,
    pub(crate) now_ms: u64,
}

pub(crate) enum Decision {
    Apply(Outcome, Changes),
    /// A duplicate, or a rehearsal: there is nothing to write.
    Settled(Applied),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Applied {
    pub(crate) outcome: Outcome,
    /// It was applied earlier, and nothing changed now.
    pub(crate) duplicate: bool,
    pub(crate) dropped: Vec<GroundItem>,
}

pub(crate) type Verdict = Result<Applied, Refusal>;

pub(crate) struct Receipt {
    pub(crate) verdict: Verdict,
    /// Each party's inventory now, or `None` if its login has lost the character.
    /// Empty if the database was not reached.
    pub(crate) inventories: Vec<Option<Inventory>>,
}

impl From<Refusal> for Receipt {
    fn from(refusal: Refusal) -> Self {
        Self { verdict: Err(refusal), inventories: Vec::new() }
    }
}

impl Party {
    /// The server acts on the character, whoever is playing it and whatever its revision.
    pub(crate) fn of_server(character: CharacterId, key: Key) -> Self {
        Self { character, key, epoch: None, expected_revision: None, cached: None, stamp: None }
    }

    pub(crate) fn owns(&self, stored_epoch: u64) -> bool {
        self.epoch.is_none_or(|epoch| epoch == stored_epoch)
    }
}

impl Transaction {
    pub(crate) fn new(
        reason: &'static str,
        parties: Vec<Party>,
        seed: u64,
        plan: impl Fn(&mut Draft<'_>) -> Result<Outcome, Refusal> + Send + 'static,
    ) -> Self {
        Self { reason, parties, ground: Vec::new(), seed, rehearsal: false, plan: Box::new(plan) }
    }

    /// Checks ownership, then the keys, then the revisions, and then runs the plan.
    pub(crate) fn decide(
        &self,
        states: &[PartyState<'_>],
        books: &Books<'_>,
    ) -> Result<Decision, Refusal> {
        let parties = || self.parties.iter().zip(states);
        if !parties().all(|(party, state)| party.owns(state.epoch)) {
            return Err(Refusal::LOGGED_IN_ELSEWHERE);
        }
        if let Some((party, earlier)) =
            parties().find_map(|(party, state)| Some((party, state.remembered?)))
        {
            let is_retry = earlier.fingerprint == party.key.fingerprint;
            require(
                is_retry,
                ErrorCode::RequestIdReused,
                "the request id was used for another operation",
            )?;
            return Ok(Decision::Settled(Applied {
                outcome: earlier.outcome,
                duplicate: true,
                ..Applied::default()
            }));
        }
        for (party, state) in parties() {
            let is_current =
                party.expected_revision.is_none_or(|seen| seen == state.inventory.revision);
            require(is_current, ErrorCode::RevisionMismatch, "revision mismatch")?;
        }
        let inventories = states.iter().map(|state| state.inventory.clone()).collect();
        let mut draft = Draft::new(inventories, books, self.seed);
        let outcome = (self.plan)(&mut draft)?;
        Ok(if self.rehearsal {
            Decision::Settled(Applied::default())
        } else {
            Decision::Apply(outcome, draft.finish()?)
        })
    }
}
