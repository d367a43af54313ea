//! The one transaction primitive: who takes part, the plan, and the order of the checks.

use alloc::borrow::Cow;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use zoneline_proto::ErrorCode;

use super::draft::{Changes, Draft, Outcome, PlanContext};
use super::holders::{Notices, Terms};
use super::inventory::{GroundItem, Inventory, Sale};
use super::plan::Plan;
use super::society::Business;
use super::templates::Catalog;
use crate::prelude::*;
use crate::refusal::{Refusal, require};
use crate::{CharacterId, HolderId, RecordWrite, TemplateId};

#[derive(Debug, Deserialize, Serialize)]
pub struct Transaction {
    /// Goes into the ledger.
    pub reason: Cow<'static, str>,
    pub participants: Vec<Participant>,
    /// Fixed before the first attempt, so that every attempt rolls the same.
    pub seed: u64,
    pub plan: Plan,
    /// Written in the same commit. If one is stale, nothing changes.
    pub records: Vec<RecordWrite>,
}

#[derive(Debug, Deserialize, Serialize)]
pub struct Participant {
    pub character: CharacterId,
    pub key: OperationKey,
    /// The login that asks, once it has signed. `None` when the server acts, whoever is playing.
    pub epoch: Option<u64>,
    pub expected_revision: Option<u64>,
    /// Saves a read if it is still at the stored revision.
    #[serde(skip)]
    pub cached: Option<Inventory>,
    pub stamp: Option<SaveStamp>,
    /// What its quests need it to keep. A plan that takes it below that is refused.
    pub keeps: Vec<(TemplateId, u32)>,
}

/// What the store needs in order to save a heal, or a quest's step, along with the items.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct SaveStamp {
    pub save_sequence: u64,
    pub health: u32,
    pub max_health: u32,
    /// The character's progress once this is applied, if that changes it.
    pub progress: Option<String>,
}

/// Names an operation, so that it takes effect once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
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

    /// A client's id has 16 bytes, so it can never be one of the server's.
    pub const SERVER_ID_BYTES: usize = 15;

    pub fn is_a_clients(&self) -> bool {
        !matches!(self.operation, Self::GRANT | Self::SERVER)
    }

    /// What it is remembered under.
    pub fn stored_id(&self) -> &[u8] {
        if self.is_a_clients() { &self.id } else { &self.id[..Self::SERVER_ID_BYTES] }
    }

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

#[expect(clippy::large_enum_variant, reason = "the large one is the usual, and is moved once")]
pub enum Decision {
    Apply(Outcome, Changes),
    /// A duplicate, or a rehearsal: there is nothing to write.
    Settled(Applied),
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Applied {
    pub outcome: Outcome,
    /// It was applied earlier, and nothing changed now.
    pub duplicate: bool,
    pub dropped: Vec<GroundItem>,
    pub sale: Option<Sale>,
    /// For whoever drives the simulation to pass on.
    #[serde(skip)]
    pub notices: Notices,
}

impl Applied {
    /// For a letter or a commit of the game's own: whether its key had been used before.
    pub fn was_done_before(&self) -> bool {
        self.duplicate || self.outcome.detail == 1
    }

    /// For what has just been applied.
    pub fn new(outcome: Outcome, Changes { dropped, sale, society, .. }: Changes) -> Self {
        Self { outcome, duplicate: false, dropped, sale, notices: society.notices }
    }
}

pub type Verdict = Result<Applied, Refusal>;

#[derive(Deserialize, Serialize)]
pub struct Receipt {
    pub verdict: Verdict,
    /// Each participant's inventory now, or `None` if its login has lost the character.
    /// Empty if the database was not reached.
    pub inventories: Vec<Option<Inventory>>,
}

impl Receipt {
    pub fn take_notices(&mut self) -> Notices {
        self.verdict
            .as_mut()
            .map(|applied| core::mem::take(&mut applied.notices))
            .unwrap_or_default()
    }
}

impl From<Refusal> for Receipt {
    fn from(refusal: Refusal) -> Self {
        Self { verdict: Err(refusal), inventories: Vec::new() }
    }
}

impl Participant {
    /// The server acts on the character, whoever is playing it and whatever its revision.
    pub fn of_server(character: CharacterId, key: OperationKey) -> Self {
        let (epoch, expected_revision, cached, stamp, keeps) = Default::default();
        Self { character, key, epoch, expected_revision, cached, stamp, keeps }
    }

    fn require_kept(
        &self,
        before: &Inventory,
        after: &Inventory,
        catalog: &Catalog,
    ) -> Result<(), Refusal> {
        let is_lost = |&&(template, count): &&(TemplateId, u32)| {
            after.units_owned(template) < before.units_owned(template).min(count.into())
        };
        let Some(&(template, count)) = self.keeps.iter().find(is_lost) else { return Ok(()) };
        let name = catalog.get(template).map_or("", |template| &template.name);
        Err(Refusal::new(ErrorCode::QuestItem, format!("a quest needs {count} {name}")))
    }

    pub fn owns(&self, stored_epoch: u64) -> bool {
        self.epoch.is_none_or(|epoch| epoch == stored_epoch)
    }
}

impl Transaction {
    /// One that no character takes part in.
    pub fn unattended(reason: &'static str, plan: Plan, seed: u64) -> Self {
        Self { reason: reason.into(), participants: Vec::new(), seed, plan, records: Vec::new() }
    }

    /// Checks ownership, then the keys, then the revisions, and then runs the plan.
    pub fn decide(
        &self,
        states: &[StoredParticipant<'_>],
        revision_of_record: impl Fn(&str) -> u64,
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
        if self.plan.as_world_commit().is_some_and(|commit| revision_of_record(&commit.mark) > 0) {
            return Ok(Decision::Settled(Applied { duplicate: true, ..Applied::default() }));
        }
        for (participant, state) in participants() {
            let is_current =
                participant.expected_revision.is_none_or(|seen| seen == state.inventory.revision);
            require(is_current, ErrorCode::RevisionMismatch, "revision mismatch")?;
        }
        RecordWrite::require_current(&self.records, revision_of_record)?;
        let inventories = states.iter().map(|state| state.inventory.clone()).collect();
        let mut draft = Draft::new(inventories, context, self.seed);
        let outcome = self.plan.run(&mut draft)?;
        if matches!(self.plan, Plan::Rehearse) {
            return Ok(Decision::Settled(Applied::default()));
        }
        let mut changes = draft.finish()?;
        if !self.plan.raises_the_revision() {
            changes.inventories.iter_mut().for_each(|inventory| inventory.revision -= 1);
        }
        for ((participant, state), after) in participants().zip(&changes.inventories) {
            participant.require_kept(state.inventory, after, context.catalog)?;
        }
        Ok(Decision::Apply(outcome, changes))
    }
}

impl Terms {
    /// Does what has come due for their holder.
    pub fn maturing(&self, id: HolderId, seed: u64) -> Transaction {
        let reason = match self {
            Self::Mailing(_) => "mail_to_all",
            Self::Listing(_) | Self::Order(_) => "market_end",
            _ => "mail_return",
        };
        Transaction::unattended(reason, Business::Mature(id).into(), seed)
    }
}
