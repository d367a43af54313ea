//! Remembered requests: finding them, packing them small once they are old, and forgetting them.

use std::collections::HashMap;

use diesel::prelude::*;
use diesel::sql_types::{BigInt, Binary, Integer, Nullable};
use sha2::{Digest, Sha256};
use zoneline_model::{CharacterId, ItemId, OperationKey, Outcome, Participant, Remembered};

use super::connection::{Db, id_list, insert_all};
use super::counter::Counter;
use super::job::Failure;
use super::schema::{inventory_operations, old_requests};

pub(super) const HOUR_MS: i64 = 3_600_000;
const ROWS_A_STEP: i64 = 250;
const LAST_AGED: Counter = Counter("last_aged_request");

/// What is remembered under the keys of one batch.
#[derive(Default)]
pub(super) struct Memory(HashMap<(CharacterId, Vec<u8>), Remembered>);

/// A row of either table. An old one has no key, and its tag and mark in the next two columns.
#[derive(QueryableByName)]
struct Found {
    #[diesel(sql_type = Nullable<Binary>)]
    client_request_id: Option<Vec<u8>>,
    #[diesel(sql_type = BigInt)]
    character_id: i64,
    #[diesel(sql_type = BigInt)]
    fingerprint: i64,
    #[diesel(sql_type = Nullable<Integer>)]
    operation_type: Option<i32>,
    #[diesel(sql_type = Nullable<BigInt>)]
    item_instance_id: Option<i64>,
    #[diesel(sql_type = Nullable<BigInt>)]
    quantity_delta: Option<i64>,
    #[diesel(sql_type = Nullable<Integer>)]
    detail: Option<i32>,
}

impl Memory {
    /// One statement reads both tables, so that it cannot miss a row on its way between them.
    pub(super) fn read(db: &mut Db, participants: &[&Participant]) -> QueryResult<Self> {
        if participants.is_empty() {
            return Ok(Self::default());
        }
        let ([open, close], [list, end]) = (db.dialect().bytes_literal, db.dialect().row_list);
        let pairs = participants.iter().flat_map(|Participant { character, key, .. }| {
            // Release 1 stored a grant's key whole.
            let whole = (key.operation == OperationKey::GRANT).then_some(&key.id[..]);
            let forms = [key.stored_id()].into_iter().chain(whole);
            forms.map(move |id| format!("({open}{}{close},{character})", hex::encode(id)))
        });
        let digests: HashMap<_, _> = participants
            .iter()
            .map(|&participant| {
                (digest(participant.character, participant.key.stored_id()), participant)
            })
            .collect();
        let query = format!(
            "SELECT client_request_id, character_id, fingerprint, operation_type,
                    item_instance_id, quantity_delta, detail
             FROM inventory_operations WHERE (client_request_id, character_id) IN {list}{}{end}
             UNION ALL SELECT NULL, tag, mark, NULL, item_instance_id, quantity_delta, detail
             FROM old_requests WHERE tag IN ({})",
            pairs.collect::<Vec<_>>().join(","),
            id_list(digests.keys().map(|&(tag, _)| tag))
        );
        let mut memory = HashMap::new();
        for row in diesel::sql_query(query).load::<Found>(db)? {
            let outcome = Outcome {
                item: row.item_instance_id.map(|id| ItemId(id.cast_unsigned())),
                quantity_delta: row.quantity_delta.unwrap_or_default(),
                detail: row.detail.unwrap_or_default(),
                heal: 0,
            };
            let Found { client_request_id, character_id, fingerprint, operation_type, .. } = row;
            if let Some(mut id) = client_request_id {
                let character = CharacterId(character_id.cast_unsigned());
                memory.insert((character, id.clone()), Remembered { fingerprint, outcome });
                if operation_type == Some(OperationKey::GRANT.into()) {
                    id.truncate(OperationKey::SERVER_ID_BYTES);
                    memory.insert((character, id), Remembered { fingerprint, outcome });
                }
            } else if let Some(asker) =
                digests.get(&(character_id.cast_unsigned(), (fingerprint >> 32) as u32))
            {
                // Only the lower half of the fingerprint is kept, so only that can differ.
                let fingerprint = asker.key.fingerprint >> 32 << 32 | i64::from(fingerprint as u32);
                memory.insert(name_of(asker), Remembered { fingerprint, outcome });
            }
        }
        Ok(Self(memory))
    }

    pub(super) fn of(&self, participant: &Participant) -> Option<Remembered> {
        self.0.get(&name_of(participant)).copied()
    }

    pub(super) fn add(&mut self, participant: &Participant, outcome: Outcome) {
        self.0.insert(name_of(participant), Remembered::of(participant, outcome));
    }
}

fn name_of(participant: &Participant) -> (CharacterId, Vec<u8>) {
    (participant.character, participant.key.stored_id().into())
}

/// The tag by which an old request is found, and the upper half of its mark. A tag begins with
/// four bytes of the key, so that keys in time order, such as UUID v7, stay together in the index.
fn digest(character: CharacterId, id: &[u8]) -> (u64, u32) {
    let hash = Sha256::new().chain_update(character.0.to_le_bytes()).chain_update(id).finalize();
    let word = |bytes: &[u8], from| {
        bytes.iter().skip(from).take(4).fold(0, |word, &byte| word << 8 | u32::from(byte))
    };
    (u64::from(word(id, 1)) << 32 | u64::from(word(&hash, 0)), word(&hash, 4))
}

#[derive(Queryable, Selectable)]
#[diesel(table_name = inventory_operations)]
struct Request {
    operation_id: i64,
    character_id: i64,
    client_request_id: Vec<u8>,
    operation_type: i32,
    item_instance_id: Option<i64>,
    quantity_delta: i64,
    detail: i32,
    fingerprint: i64,
    created_at: i64,
}

/// A null takes less room than a zero.
#[derive(Insertable)]
#[diesel(table_name = old_requests, treat_none_as_default_value = false)]
struct OldRequest {
    operation_id: i64,
    tag: i64,
    mark: i64,
    item_instance_id: Option<i64>,
    quantity_delta: Option<i64>,
    detail: Option<i32>,
    hour: i32,
}

impl From<&Request> for OldRequest {
    fn from(request: &Request) -> Self {
        let character = CharacterId(request.character_id.cast_unsigned());
        let (tag, check) = digest(character, &request.client_request_id);
        Self {
            operation_id: request.operation_id,
            tag: tag.cast_signed(),
            mark: i64::from(check) << 32 | i64::from(request.fingerprint as u32),
            item_instance_id: request.item_instance_id,
            quantity_delta: Some(request.quantity_delta).filter(|&delta| delta != 0),
            detail: Some(request.detail).filter(|&detail| detail != 0),
            hour: (request.created_at / HOUR_MS) as i32,
        }
    }
}

/// Packs the next requests from before `pack_before_ms`, and forgets those from before
/// `forget_before_ms`. Grants stay, and are passed only once. Returns whether there may be more.
pub(super) fn age(
    db: &mut Db,
    pack_before_ms: i64,
    forget_before_ms: i64,
) -> Result<bool, Failure> {
    use inventory_operations::{operation_id, table};
    let next = table.filter(operation_id.gt(LAST_AGED.lock(db)?)).order(operation_id);
    let next = next.limit(ROWS_A_STEP).select(Request::as_select()).load(db)?;
    let is_due = |request: &&Request| request.created_at < pack_before_ms.max(forget_before_ms);
    let mut due: Vec<_> = next.iter().take_while(is_due).collect();
    let Some(last) = due.last() else { return Ok(false) };
    LAST_AGED.set(db, last.operation_id)?;

    due.retain(|request| request.operation_type != i32::from(OperationKey::GRANT));
    let ids: Vec<_> = due.iter().map(|request| request.operation_id).collect();
    diesel::delete(table.filter(operation_id.eq_any(ids))).execute(db)?;
    due.retain(|request| request.created_at >= forget_before_ms);
    insert_all!(
        db,
        old_requests::table,
        due.into_iter().map(OldRequest::from).collect::<Vec<_>>()
    )?;
    Ok(true)
}

/// Forgets packed requests. Returns whether there may be more.
pub(super) fn forget(db: &mut Db, before_ms: i64) -> Result<bool, Failure> {
    use old_requests::{hour, operation_id, table};
    let oldest = table.order(operation_id).limit(ROWS_A_STEP).select((operation_id, hour));
    let oldest: Vec<(i64, i32)> = oldest.load(db)?;
    let due = oldest.iter().take_while(|row| i64::from(row.1) < before_ms / HOUR_MS);
    let Some(&(last, _)) = due.last() else { return Ok(false) };
    diesel::delete(table.filter(operation_id.le(last))).execute(db)?;
    Ok(true)
}
