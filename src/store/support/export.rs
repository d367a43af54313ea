//! All that is stored about an account, for the person behind it. It leaves out what would name
//! others: who reported them, what others said, and which member of staff acted.

use diesel::prelude::*;
use serde_json::{Value, json};
use zoneline_model::{AccountId, ContainerKind, Refusal};

use super::records::{AccountRow, NO_SUCH_ACCOUNT};
use super::{action_log, reports};
use crate::store::characters::SavedPosition;
use crate::store::connection::Db;
use crate::store::ledger::{Subject, entries_of};
use crate::store::schema::characters;
use crate::store::{Listed, Store, former_names, listing, rows};

/// Bounds the memory that it takes.
const MAX_ENTRIES: usize = 200_000;

impl Store {
    pub(crate) async fn export(&self, id: AccountId) -> Result<Value, Refusal> {
        let now_ms = (self.clock)();
        self.inspect(move |db| Ok(export(db, id, now_ms)?)).await?.ok_or(NO_SUCH_ACCOUNT)
    }
}

fn export(db: &mut Db, id: AccountId, now_ms: u64) -> QueryResult<Option<Value>> {
    let Some(account) = AccountRow::of(db, id)? else { return Ok(None) };
    let (listed, former_names) = (listing::list(db, id)?, former_names::of(db, id)?);
    let mut own: Vec<_> = listed.iter().map(|listed| listed.id.0.cast_signed()).collect();
    own.extend(former_names.iter().map(|former| former.character_id));
    own.sort_unstable();
    own.dedup();

    let mut ledger = Vec::new();
    for &character in &own {
        let room = (MAX_ENTRIES - ledger.len()) as i64;
        let entries = entries_of(db, Subject::Holder(character), room)?;
        ledger.extend(entries.into_iter().map(|entry| entry.row));
    }
    let mut reports = Vec::new();
    for (is_its_own, report) in reports::involving(db, id)? {
        let mut said = reports::chat_of(db, report.id)?;
        said.retain(|line| own.contains(&line.from_id.0.cast_signed()));
        reports.push(json!({
            "created_at": report.created_at,
            "made_by_this_account": is_its_own,
            "accused": report.accused,
            "text": is_its_own.then_some(report.text),
            "note": (!is_its_own).then_some(report.note),
            "own_chat": said,
            "closed_at": report.closed_at,
        }));
    }
    let actions = action_log::concerning(db, id)?.into_iter().map(|action| {
        let row = action.row;
        json!({ "created_at": row.created_at, "action": row.action, "arguments": as_json(row.arguments) })
    });
    let ban = account.ban(now_ms);
    let mut data = json!({
        "account": {
            "id": account.account_id,
            "login": account.login,
            "has_password": account.has_password(),
            "created_at": account.created_at,
            "banned_until": ban.as_ref().map(|ban| ban.until_ms),
            "ban_reason": ban.map(|ban| ban.reason),
            "muted_until": account.muted_until,
        },
        "former_names": former_names,
        "actions": actions.collect::<Value>(),
        "reports": reports,
        "ledger_is_whole": ledger.len() < MAX_ENTRIES,
        "ledger": ledger,
    });
    data["characters"] =
        listed.iter().map(|listed| character(db, listed)).collect::<Result<_, _>>()?;
    Ok(Some(data))
}

fn character(db: &mut Db, Listed { id, name, zone, .. }: &Listed) -> QueryResult<Value> {
    use characters::{created_at, health, muted_until, progress, table, x, y, z};
    let columns = ((x, y, z), health, progress, created_at, muted_until);
    let ((at_x, at_y, height), hit_points, saved, made_at, silent_until) = table
        .find(id.0.cast_signed())
        .select(columns)
        .get_result::<(SavedPosition, i64, Option<String>, i64, i64)>(db)?;
    let inventory = rows::read_inventory(db, *id)?;
    let items = ContainerKind::ALL.into_iter().flat_map(|kind| {
        inventory.container(kind).iter().map(move |(slot, item)| {
            let mut entry = json!(item);
            (entry["container"], entry["slot"]) = (kind.name().into(), json!(slot));
            entry
        })
    });
    Ok(json!({
        "id": id,
        "name": name,
        "zone": zone,
        "position": at_x.zip(at_y),
        "height": height,
        "health": hit_points,
        "progress": saved.map(as_json),
        "created_at": made_at,
        "muted_until": silent_until,
        "money": inventory.money,
        "items": items.collect::<Value>(),
        "society": super::holdings::export(db, *id)?,
    }))
}

fn as_json(text: String) -> Value {
    serde_json::from_str(&text).unwrap_or(Value::String(text))
}
