//! The one transaction primitive: who takes part, the plan, and the order of the checks.

use alloc::collections::BTreeMap;

use sha2::{Digest, Sha256};
use zoneline_proto::ErrorCode;

use super::draft::{Changes, Draft};
use super::inventory::{GroundItem, Inventory};
use super::templates::Catalog;
use crate::prelude::*;
use crate::refusal::{Refusal, require};
use crate::{CharacterId, ItemId};

/// Runs again if the database transaction does, so it must depend on the draft alone.
pub type Plan = Box<dyn Fn(&mut Draft<'_>) -> Result<Outcome, Refusal> + Send>;

pub struct Transaction {
    /// Goes into the ledger.
    pub reason: &'static str,
    pub participants: Vec<Participant>,
    /// The dropped items that the plan may pick up.
    pub ground: Vec<ItemId>,
    /// Fixed before the first attempt, so that every attempt rolls the same.
    pub seed: u64,
    /// Run the checks, but change and remember nothing.
    pub rehearsal: bool,
    pub plan: Plan,
}

pub struct Participant {
    pub character: CharacterId,
    pub key: OperationKey,
    /// The login that asks. `None` when the server acts, whoever is playing.
    pub epoch: Option<u64>,
    pub expected_revision: Option<u64>,
    /// Saves a read if it is still at the stored revision.
    pub cached: Option<Inventory>,
    pub stamp: Option<SaveStamp>,
}

/// What the store needs in order to save a heal, or a quest's step, along with the items.
#[derive(Clone, Debug)]
pub struct SaveStamp {
    pub save_sequence: u64,
    pub health: u32,
    pub max_health: u32,
    /// The character's progress once this is applied, if that changes it.
    pub progress: Option<String>,
}

/// Names an operation, so that it takes effect once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OperationKey {
    pub id: [u8; 16],
    /// The request's opcode, [`OperationKey::GRANT`] or [`OperationKey::SERVER`].
    pub operation: u16,
    /// Tells a retry from another use of the same id.
    pub fingerprint: i64,
}

impl OperationKey {
    /// The `operation` of a grant. Its key is never pruned: nothing else stops a repeat.
    pub const GRANT: u16 = 0;
    /// The `operation` of all else that the server starts. Its random key only settles a doubt.
    pub const SERVER: u16 = 1;

    pub fn new(id: [u8; 16], operation: u16, arguments: &[u8]) -> Self {
        let digest =
            Sha256::new().chain_update(operation.to_le_bytes()).chain_update(arguments).finalize();
        Self { id, operation, fingerprint: i64::from_le_bytes(core::array::from_fn(|n| digest[n])) }
    }

    /// The same name always gives the same id.
    pub fn for_grant(name: &str, arguments: &[u8]) -> Self {
        let digest = Sha256::digest(name);
        Self::new(core::array::from_fn(|n| digest[n]), Self::GRANT, arguments)
    }
}

/// What a plan reports. All but `heal` is remembered, for the reply to a retry.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Outcome {
    pub item: Option<ItemId>,
    /// Units that the first participant gained or lost.
    pub quantity_delta: i64,
    /// The slot of an equip, or 1 for an upgrade that succeeded.
    pub detail: i32,
    /// Hit points for the first participant.
    pub heal: u32,
}

impl Outcome {
    pub fn of(item: ItemId, quantity_delta: i64) -> Self {
        Self { item: Some(item), quantity_delta, ..Self::default() }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Remembered {
    pub fingerprint: i64,
    pub outcome: Outcome,
}

impl Remembered {
    /// A retry must not heal again.
    pub fn of(participant: &Participant, outcome: Outcome) -> Self {
        Self { fingerprint: participant.key.fingerprint, outcome: Outcome { heal: 0, ..outcome } }
    }
}

/// A participant as it is stored.
pub struct StoredParticipant<'a> {
    pub epoch: u64,
    pub inventory: &'a Inventory,
    /// The operation applied earlier under the participant's key.
    pub remembered: Option<Remembered>,
}

/// What a plan reads besides inventories.
pub struct PlanContext<'a> {
    pub catalog: &'a Catalog,
    pub ground: &'a BTreeMap<ItemId, GroundItem>,
    pub next_item_id: u64,
    pub now_ms: u64,
}

pub enum Decision {
    Apply(Outcome, Changes),
    /// A duplicate, or a rehearsal: there is nothing to write.
    Settled(Applied),
}

#[derive(Clone, Debug, Default)]
pub struct Applied {
    pub outcome: Outcome,
    /// It was applied earlier, and nothing changed now.
    pub duplicate: bool,
    pub dropped: Vec<GroundItem>,
}

pub type Verdict = Result<Applied, Refusal>;

pub struct Receipt {
    pub verdict: Verdict,
    /// Each participant's inventory now, or `None` if its login has lost the character.
    /// Empty if the database was not reached.
    pub inventories: Vec<Option<Inventory>>,
}

impl From<Refusal> for Receipt {
    fn from(refusal: Refusal) -> Self {
        Self { verdict: Err(refusal), inventories: Vec::new() }
    }
}

impl Participant {
    /// The server acts on the character, whoever is playing it and whatever its revision.
    pub fn of_server(character: CharacterId, key: OperationKey) -> Self {
        Self { character, key, epoch: None, expected_revision: None, cached: None, stamp: None }
    }

    pub fn owns(&self, stored_epoch: u64) -> bool {
        self.epoch.is_none_or(|epoch| epoch == stored_epoch)
    }
}

impl Transaction {
    pub fn new(
        reason: &'static str,
        participants: Vec<Participant>,
        seed: u64,
        plan: impl Fn(&mut Draft<'_>) -> Result<Outcome, Refusal> + Send + 'static,
    ) -> Self {
        Self {
            reason,
            participants,
            ground: Vec::new(),
            seed,
            rehearsal: false,
            plan: Box::new(plan),
        }
    }

    /// Checks ownership, then the keys, then the revisions, and then runs the plan.
    pub fn decide(
        &self,
        states: &[StoredParticipant<'_>],
        context: &PlanContext<'_>,
    ) -> Result<Decision, Refusal> {
        let participants = || self.participants.iter().zip(states);
        if !participants().all(|(participant, state)| participant.owns(state.epoch)) {
            return Err(Refusal::LOGGED_IN_ELSEWHERE);
        }
        if let Some((participant, earlier)) =
            participants().find_map(|(participant, state)| Some((participant, state.remembered?)))
        {
            let is_retry = earlier.fingerprint == participant.key.fingerprint;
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
        for (participant, state) in participants() {
            let is_current =
                participant.expected_revision.is_none_or(|seen| seen == state.inventory.revision);
            require(is_current, ErrorCode::RevisionMismatch, "revision mismatch")?;
        }
        let inventories = states.iter().map(|state| state.inventory.clone()).collect();
        let mut draft = Draft::new(inventories, context, self.seed);
        let outcome = (self.plan)(&mut draft)?;
        Ok(if self.rehearsal {
            Decision::Settled(Applied::default())
        } else {
            Decision::Apply(outcome, draft.finish()?)
        })
    }
}
