//! Many jobs in one database transaction: read what they need, decide each in turn, write once.
//!
//! A refusal is only a result, so it costs the other jobs nothing.

use std::collections::BTreeMap;

use diesel::prelude::*;
use zoneline_model::{
    Applied, CharacterId, Decision, GroundItem, Inventory, ItemId, Participant, Plan, PlanContext,
    Receipt, Refusal, Save, StoredParticipant, Transaction, Verdict, WorldCommit,
};

use super::holders::{LockedHolders, SqlBooks};
use super::job::{Failure, Job, Saved, Session, TransactionJob, Work};
use super::keys::Memory;
use super::locked_records::LockedRecords;
use super::rows::{self, Head};
use super::writes::Writes;

/// The stored state that the jobs touch, kept current as each is decided.
struct Batch {
    heads: BTreeMap<CharacterId, Head>,
    inventories: BTreeMap<CharacterId, Inventory>,
    remembered: Memory,
    ground: BTreeMap<ItemId, GroundItem>,
    records: LockedRecords,
    holders: LockedHolders,
    next_item_id: u64,
    writes: Writes,
}

pub(super) fn run(session: &mut Session<'_>, jobs: &mut [Job]) -> Result<(), Failure> {
    let mut batch = Batch::read(session, jobs)?;
    let before = batch.inventories.clone();
    for job in jobs {
        match &mut job.work {
            Work::Transaction(job) => job.receipt = Some(batch.transact(session, job)?),
            Work::Save(job) => job.result = Some(batch.save(&job.save)),
            Work::Task(_) => {}
        }
    }
    session.use_item_ids_below(batch.next_item_id)?;
    for (before, after) in before.values().zip(batch.inventories.values()) {
        batch.writes.inventory(before, after);
    }
    batch.holders.flush(session.db, &mut batch.writes, session.now_ms)?;
    batch.records.flush(session.db, session.now_ms)?;
    Ok(batch.writes.flush(session.db)?)
}

impl Batch {
    fn read(session: &mut Session<'_>, jobs: &[Job]) -> QueryResult<Self> {
        let (mut characters, mut participants, mut ground) = (Vec::new(), Vec::new(), Vec::new());
        let (mut records, mut businesses) = (Vec::new(), Vec::new());
        for job in jobs {
            match &job.work {
                Work::Transaction(job) => {
                    participants.extend(&job.transaction.participants);
                    records.extend(&job.transaction.records);
                    ground.extend(job.transaction.plan.ground_items());
                    let commit = job.transaction.plan.as_world_commit();
                    characters.extend(commit.into_iter().flat_map(WorldCommit::scorers));
                    if let Plan::Society(business) = &job.transaction.plan {
                        let player = job.transaction.participants.first();
                        businesses.push((&**business, player.map(|player| player.character)));
                    }
                }
                Work::Save(job) => characters.push(job.save.character),
                Work::Task(_) => {}
            }
        }
        characters.extend(participants.iter().map(|participant| participant.character));
        let heads = rows::lock_heads(session.db, &characters)?;

        // The optimistic step: a zone's copy at the stored revision is the stored inventory.
        let cached = participants.iter().filter_map(|participant| participant.cached.as_ref());
        let current = cached.filter(|copy| {
            heads.get(&copy.owner).is_some_and(|head| head.revision() == copy.revision)
        });
        let mut inventories: BTreeMap<_, _> =
            current.map(|copy| (copy.owner, copy.clone())).collect();
        let unread = participants
            .iter()
            .filter(|participant| !inventories.contains_key(&participant.character));
        let unread: Vec<_> =
            unread.filter_map(|participant| heads.get(&participant.character)).collect();
        inventories.extend(rows::load_inventories(session.db, &unread)?);

        Ok(Self {
            inventories,
            remembered: Memory::read(session.db, &participants)?,
            ground: rows::lock_ground(session.db, &ground)?,
            records: LockedRecords::lock(session.db, records.into_iter())?,
            holders: LockedHolders::lock(session.db, &businesses)?,
            heads,
            next_item_id: session.item_ids.start,
            writes: Writes::new(session.now_ms),
        })
    }

    fn transact(
        &mut self,
        session: &mut Session<'_>,
        job: &TransactionJob,
    ) -> QueryResult<Receipt> {
        let participants = &job.transaction.participants;
        let has_landed =
            || participants.iter().any(|participant| self.remembered.of(participant).is_some());
        let verdict = match &job.doubted {
            Some(applied) if has_landed() => Ok(applied.clone()),
            _ => self.decide(session, &job.transaction)?,
        };
        let owned_inventory = |participant: &Participant| {
            self.heads.get(&participant.character).filter(|head| participant.owns(head.epoch()))?;
            self.inventories.get(&participant.character).cloned()
        };
        Ok(Receipt { verdict, inventories: participants.iter().map(owned_inventory).collect() })
    }

    fn decide(
        &mut self,
        session: &mut Session<'_>,
        transaction: &Transaction,
    ) -> QueryResult<Verdict> {
        let state = |participant: &Participant| {
            Some(StoredParticipant {
                epoch: self.heads.get(&participant.character)?.epoch(),
                inventory: self.inventories.get(&participant.character)?,
                remembered: self.remembered.of(participant),
            })
        };
        let states: Option<Vec<_>> = transaction.participants.iter().map(state).collect();
        let Some(states) = states else { return Ok(Err(Refusal::NO_SUCH_CHARACTER)) };
        let decision = SqlBooks::locking(session.db, &mut self.holders.open, |books| {
            let context = PlanContext {
                catalog: session.catalog,
                ground: &self.ground,
                books: Some(books),
                next_item_id: self.next_item_id,
                now_ms: session.now_ms,
            };
            transaction.decide(&states, |key| self.records.revision_of(key), &context)
        })?;
        let (outcome, mut changes) = match decision {
            Ok(Decision::Apply(outcome, changes)) => (outcome, changes),
            Ok(Decision::Settled(applied)) => return Ok(Ok(applied)),
            Err(refusal) => return Ok(Err(refusal)),
        };

        self.holders.write(session.db, &changes.society, session.now_ms)?;
        let first = transaction.participants.first();
        self.writes.changes(
            &changes,
            &transaction.reason,
            first.map(|participant| participant.key.id),
        );
        for participant in &transaction.participants {
            self.writes.operation(participant, &transaction.reason, outcome);
            self.remembered.add(participant, outcome);
        }
        if let Some(save) = first.and_then(|participant| Save::along_with(participant, outcome)) {
            self.save(&save);
        }
        self.records.write(&transaction.records);
        self.next_item_id = changes.next_item_id;
        self.ground.retain(|id, _| !changes.picked_up.contains(id));
        self.inventories
            .extend(changes.inventories.drain(..).map(|inventory| (inventory.owner, inventory)));
        Ok(Ok(Applied::new(outcome, changes)))
    }

    fn save(&mut self, save: &Save) -> Saved {
        let Some(head) =
            self.heads.get_mut(&save.character).filter(|head| head.epoch() == save.epoch)
        else {
            return Saved::Fenced;
        };
        // An equal sequence is this very save, from a commit that was in doubt.
        if save.sequence.cast_signed() < head.save_sequence {
            return Saved::Overtaken;
        }
        head.save_sequence = save.sequence.cast_signed();
        self.writes.save(save);
        Saved::Landed
    }
}
