//! Many jobs in one database transaction: read what they need, decide each in turn, write once.
//!
//! A refusal is only a result, so it costs the other jobs nothing.

use std::collections::{BTreeMap, HashMap};

use diesel::prelude::*;
use diesel::sql_types::{BigInt, Binary, Integer, Nullable};
use zoneline_model::{
    Applied, CharacterId, Decision, GroundItem, Inventory, ItemId, Outcome, Participant,
    PlanContext, Receipt, Refusal, Remembered, Save, StoredParticipant, Transaction, Verdict,
};

use super::connection::Db;
use super::job::{Failure, Job, Saved, Session, TransactionJob, Work};
use super::rows::{self, Head};
use super::writes::Writes;

/// The stored state that the jobs touch, kept current as each is decided.
struct Batch {
    heads: BTreeMap<CharacterId, Head>,
    inventories: BTreeMap<CharacterId, Inventory>,
    remembered: HashMap<(CharacterId, [u8; 16]), Remembered>,
    ground: BTreeMap<ItemId, GroundItem>,
    next_item_id: u64,
    writes: Writes,
}

pub(super) fn run(session: &mut Session<'_>, jobs: &mut [Job]) -> Result<(), Failure> {
    let mut batch = Batch::read(session, jobs)?;
    let before = batch.inventories.clone();
    for job in jobs {
        match &mut job.work {
            Work::Transaction(job) => job.receipt = Some(batch.transact(session, job)),
            Work::Save(job) => job.result = Some(batch.save(&job.save)),
            Work::Task(_) => {}
        }
    }
    session.use_item_ids_below(batch.next_item_id)?;
    for (before, after) in before.values().zip(batch.inventories.values()) {
        batch.writes.inventory(before, after);
    }
    Ok(batch.writes.flush(session.db)?)
}

impl Batch {
    fn read(session: &mut Session<'_>, jobs: &[Job]) -> QueryResult<Self> {
        let (mut characters, mut participants, mut ground) = (Vec::new(), Vec::new(), Vec::new());
        for job in jobs {
            match &job.work {
                Work::Transaction(job) => {
                    participants.extend(&job.transaction.participants);
                    ground.extend(job.transaction.plan.ground_items());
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
            remembered: remembered(session.db, &participants)?,
            ground: rows::lock_ground(session.db, &ground)?,
            heads,
            next_item_id: session.item_ids.start,
            writes: Writes::new(session.now_ms),
        })
    }

    fn transact(&mut self, session: &Session<'_>, job: &TransactionJob) -> Receipt {
        let participants = &job.transaction.participants;
        let has_landed = || {
            participants.iter().any(|participant| {
                self.remembered.contains_key(&(participant.character, participant.key.id))
            })
        };
        let verdict = match &job.doubted {
            Some(applied) if has_landed() => Ok(applied.clone()),
            _ => self.decide(session, &job.transaction),
        };
        let owned_inventory = |participant: &Participant| {
            self.heads.get(&participant.character).filter(|head| participant.owns(head.epoch()))?;
            self.inventories.get(&participant.character).cloned()
        };
        Receipt { verdict, inventories: participants.iter().map(owned_inventory).collect() }
    }

    fn decide(&mut self, session: &Session<'_>, transaction: &Transaction) -> Verdict {
        let state = |participant: &Participant| {
            Some(StoredParticipant {
                epoch: self.heads.get(&participant.character)?.epoch(),
                inventory: self.inventories.get(&participant.character)?,
                remembered: self
                    .remembered
                    .get(&(participant.character, participant.key.id))
                    .copied(),
            })
        };
        let states: Option<Vec<_>> = transaction.participants.iter().map(state).collect();
        let context = PlanContext {
            catalog: session.catalog,
            ground: &self.ground,
            next_item_id: self.next_item_id,
            now_ms: session.now_ms,
        };
        let (outcome, changes) =
            match transaction.decide(&states.ok_or(Refusal::NO_SUCH_CHARACTER)?, &context)? {
                Decision::Apply(outcome, changes) => (outcome, changes),
                Decision::Settled(applied) => return Ok(applied),
            };

        let first = transaction.participants.first();
        self.writes.changes(
            &changes,
            &transaction.reason,
            first.map(|participant| participant.key.id),
        );
        for participant in &transaction.participants {
            self.writes.operation(participant, &transaction.reason, outcome);
            self.remembered.insert(
                (participant.character, participant.key.id),
                Remembered::of(participant, outcome),
            );
        }
        if let Some(save) = first.and_then(|participant| Save::along_with(participant, outcome)) {
            self.save(&save);
        }
        self.next_item_id = changes.next_item_id;
        self.ground.retain(|id, _| !changes.picked_up.contains(id));
        self.inventories
            .extend(changes.inventories.into_iter().map(|inventory| (inventory.owner, inventory)));
        Ok(Applied { outcome, duplicate: false, dropped: changes.dropped })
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

fn remembered(
    db: &mut Db,
    participants: &[&Participant],
) -> QueryResult<HashMap<(CharacterId, [u8; 16]), Remembered>> {
    #[derive(QueryableByName)]
    struct Row {
        #[diesel(sql_type = BigInt)]
        character_id: i64,
        #[diesel(sql_type = Binary)]
        client_request_id: Vec<u8>,
        #[diesel(sql_type = BigInt)]
        fingerprint: i64,
        #[diesel(sql_type = Nullable<BigInt>)]
        item_instance_id: Option<i64>,
        #[diesel(sql_type = BigInt)]
        quantity_delta: i64,
        #[diesel(sql_type = Integer)]
        detail: i32,
    }
    if participants.is_empty() {
        return Ok(HashMap::new());
    }
    let ([open, close], [list, end]) = (db.dialect().bytes_literal, db.dialect().row_list);
    let pair = |participant: &&Participant| {
        format!("({open}{}{close},{})", hex::encode(participant.key.id), participant.character)
    };
    let query = format!(
        "SELECT character_id, client_request_id, fingerprint, item_instance_id, quantity_delta, detail
         FROM inventory_operations WHERE (client_request_id, character_id) IN {list}{}{end}",
        participants.iter().map(pair).collect::<Vec<_>>().join(",")
    );
    let entry = |row: Row| {
        let item = row.item_instance_id.map(|id| ItemId(id.cast_unsigned()));
        let outcome =
            Outcome { item, quantity_delta: row.quantity_delta, detail: row.detail, heal: 0 };
        let key =
            (CharacterId(row.character_id.cast_unsigned()), row.client_request_id.try_into().ok()?);
        Some((key, Remembered { fingerprint: row.fingerprint, outcome }))
    };
    Ok(diesel::sql_query(query).load(db)?.into_iter().filter_map(entry).collect())
}
