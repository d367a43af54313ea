//! Finding a whole trade from one of its ledger entries.

use diesel::prelude::*;
use zoneline_model::{CharacterId, ErrorCode, ItemId, Received, Refusal, TemplateId};

use crate::store::connection::Db;
use crate::store::ledger::{PRUNED, names_of};
use crate::store::schema::ledger;
use crate::store::{EntryRow, Store, StoreError};

/// Other workers' entries may lie between those of one trade, but not this many.
const REACH: i64 = 50_000;

pub(crate) struct PastTrade {
    /// The same, whichever entry it was found by.
    pub(crate) first_entry: i64,
    pub(crate) characters: [CharacterId; 2],
    pub(crate) received: [Received; 2],
}

impl Store {
    pub(crate) async fn trade_of(&self, entry: i64) -> Result<PastTrade, Refusal> {
        let found = self.inspect(move |db| find(db, entry)).await?;
        found.map_err(|why| Refusal::new(ErrorCode::InvalidArgument, why))
    }
}

fn find(db: &mut Db, id: i64) -> Result<Result<PastTrade, String>, StoreError> {
    let Some(entry) = ledger::table.find(id).get_result::<EntryRow>(db).optional()? else {
        return Ok(Err(format!("the ledger has no entry {id}, or no longer has it")));
    };
    if entry.reason != "trade" {
        return Ok(Err(format!("entry {id} is no trade: its reason is {}", entry.reason)));
    }
    let near = ledger::entry_id.between(id.saturating_sub(REACH), id.saturating_add(REACH));
    let alike = ledger::table
        .filter(near.and(ledger::created_at.eq(entry.created_at)).and(ledger::reason.eq("trade")))
        .filter(ledger::client_request_id.eq(&entry.client_request_id));
    let mut rows: Vec<EntryRow> = alike.order(ledger::entry_id).load(db)?;
    // Clients choose their request ids, so another pair's trade may have the same.
    let holders = |row: &EntryRow| {
        let other = row.counterpart_id?;
        Some((row.character_id.min(other), row.character_id.max(other)))
    };
    rows.retain(|row| holders(row) == holders(&entry));

    let oldest: i64 = ledger::table.order(ledger::entry_id).select(ledger::entry_id).first(db)?;
    let is_oldest = rows.first().is_some_and(|first| first.entry_id == oldest);
    if is_oldest && PRUNED.get(db)? > 0 {
        return Ok(Err("the trade is being pruned from the ledger".into()));
    }
    let Some(mut trade) = assemble(&rows) else {
        return Ok(Err(format!("the entries around {id} do not make up one trade")));
    };
    let ids = trade.characters.map(|id| id.0.cast_signed());
    let mut names = names_of(db, ids)?;
    for (id, side) in ids.into_iter().zip(&mut trade.received) {
        let Some(name) = names.remove(&id) else {
            return Ok(Err(format!("the trade was with character {id}, who has been deleted")));
        };
        side.name = name;
    }
    Ok(Ok(trade))
}

/// A trade is pairs of entries: a loss for one of two characters, and the other's gain.
fn assemble(rows: &[EntryRow]) -> Option<PastTrade> {
    let (pairs, []) = rows.as_chunks::<2>() else { return None };
    let holders = pairs.first()?.each_ref().map(|row| row.character_id);
    let mut received = <[Received; 2]>::default();
    for [loss, gain] in pairs {
        let side = holders.iter().position(|&holder| holder == gain.character_id)?;
        let is_pair = loss.character_id == holders[1 - side]
            && loss.character_id != gain.character_id
            && (loss.template_id, loss.delta.checked_neg()?) == (gain.template_id, gain.delta);
        let units = u64::try_from(gain.delta).ok().filter(|_| is_pair)?;
        match gain.item_instance_id {
            0 => received[side].money = received[side].money.checked_add(units)?,
            item => received[side].items.push((
                ItemId(item.cast_unsigned()),
                TemplateId(gain.template_id.cast_unsigned()),
                units.try_into().ok()?,
            )),
        }
    }
    let characters = holders.map(|id| CharacterId(id.cast_unsigned()));
    Some(PastTrade { first_entry: rows[0].entry_id, characters, received })
}
