//! Letters, chests, guilds and leaderboards, as Luau has them.

use std::collections::BTreeMap;

use mlua::{Error, FromLua, IntoLua, Lua, Result, Table, Value};
use zoneline_model::Placing;
use zoneline_sim::{Chest, Exchange, Identity, Mail};

use crate::budget::Budget;
use crate::json;
use crate::values::{Entity, Flag, Key, Text, Whole, require_keys};
use crate::zone_table::{Binder, custom_table};

pub(crate) const MAIL_KEYS: [&str; 8] =
    ["to", "to_all", "once", "from", "subject", "text", "give", "pay"];
const MAX_ENTRIES: usize = 1000;
const DEFAULT_SLOTS: u32 = 100;

pub(crate) fn bind_fields(field: &Binder<'_>) -> Result<()> {
    field.ask("guild", |zone, Entity(id)| zone.guild(id).map(String::from))?;
    field.ask("guild_id", |zone, Entity(id)| zone.guild_id(id).map(|id| id as f64))?;
    field.ask("guild_rank", |zone, Entity(id)| zone.guild_rank(id))
}

pub(crate) struct Letter(pub(crate) Mail);

impl FromLua for Letter {
    fn from_lua(value: Value, lua: &Lua) -> Result<Self> {
        Self::read(&Table::from_lua(value, lua)?, None, lua)
    }
}

impl Letter {
    /// `usual_key` does for one that has no `once`.
    pub(crate) fn read(letter: &Table, usual_key: Option<String>, lua: &Lua) -> Result<Self> {
        require_keys(letter, "key of a letter", &MAIL_KEYS)?;
        let key = letter.raw_get::<Option<Key>>("once")?.map(|Key(key)| key).or(usual_key);
        let key = key.ok_or_else(|| Error::runtime("a letter needs a key, as `once`"))?;
        let mail = match (letter.raw_get("to")?, letter.raw_get::<Option<Flag>>("to_all")?) {
            (Value::Nil, Some(Flag(true))) => Mail::to_all(&key),
            (Value::String(name), None | Some(Flag(false))) => Mail::to(&name.to_str()?, &key),
            (id @ (Value::Integer(_) | Value::Number(_)), None | Some(Flag(false))) => {
                Mail::to_character(Whole::from_lua(id, lua)?.0, &key)
            }
            _ => {
                return Err(Error::runtime(
                    "a letter needs either `to`, a name or a `character_id`, or `to_all = true`",
                ));
            }
        };
        let [from, subject, text] =
            ["from", "subject", "text"].map(|key| letter.raw_get::<Text>(key));
        let mail = mail.from(&from?.0).saying(&subject?.0, &text?.0);
        let mail = mail.pay(letter.raw_get::<Option<Whole<u64>>>("pay")?.unwrap_or_default().0);
        let gifts = entries::<Whole<u32>, Whole<u32>>(letter, "give")?
            .into_iter()
            .filter(|(_, count)| count.0 > 0);
        Ok(Self(gifts.fold(mail, |mail, (template, count)| mail.give(template.0, count.0))))
    }
}

/// Adds those keys of a plan that reach beyond the two characters and the records.
pub(crate) fn extend(
    mut exchange: Exchange,
    plan: &Table,
    lua: &Lua,
    budget: &Budget,
) -> Result<Exchange> {
    if let Some(subject) = plan.raw_get::<Option<String>>("or_mail")? {
        exchange = exchange.or_mail(&subject);
    }
    if let Some(name) = plan.raw_get::<Option<String>>("chest")? {
        let slots = plan.raw_get::<Option<Whole<u32>>>("slots")?;
        exchange = exchange.chest(&name, slots.map_or(DEFAULT_SLOTS, |slots| slots.0));
    }
    let moves: [(_, fn(_, _, _) -> _); 2] =
        [("store", Exchange::store), ("fetch", Exchange::fetch)];
    for (key, add) in moves {
        for (Key(id), Whole(count)) in entries::<_, Whole<u32>>(plan, key)? {
            let id = id
                .parse()
                .map_err(|_| Error::runtime(format!("`{key}` takes the ids of stacks")))?;
            exchange = add(exchange, id, count);
        }
    }
    let sums: [(_, fn(_, _) -> _); 2] =
        [("store_money", Exchange::store_money), ("fetch_money", Exchange::fetch_money)];
    for (key, add) in sums {
        exchange = add(exchange, plan.raw_get::<Option<Whole<u64>>>(key)?.unwrap_or_default().0);
    }
    for (Whole(guild), Whole(money)) in entries(plan, "pay_guild")? {
        exchange = exchange.pay_guild(guild, money);
    }
    for (Key(board), score) in entries::<_, f64>(plan, "scores")? {
        exchange = exchange.score(&board, score);
    }
    for (Key(kind), data) in entries::<_, Value>(plan, "events")? {
        exchange = exchange.tell_backend(&kind, &json::encode(&data, lua, budget)?);
    }
    Ok(exchange)
}

pub(crate) fn entries<K: FromLua + Ord, V: FromLua>(
    table: &Table,
    key: &str,
) -> Result<BTreeMap<K, V>> {
    let Some(list) = table.raw_get::<Option<Table>>(key)? else { return Ok(BTreeMap::new()) };
    let all: BTreeMap<_, _> = list.pairs().take(MAX_ENTRIES + 1).collect::<Result<_>>()?;
    if all.len() > MAX_ENTRIES {
        Err(Error::runtime(format!("`{key}` has too many entries")))
    } else {
        Ok(all)
    }
}

pub(crate) fn chest_table(lua: &Lua, chest: Chest) -> Result<Value> {
    let items = chest.items.into_iter().map(|item| {
        let numbers = [
            ("template", item.template),
            ("quantity", item.quantity),
            ("durability", item.durability),
            ("upgrade_level", item.upgrade_level),
        ];
        let table = lua.create_table_from(numbers)?;
        table.raw_set("id", item.id.to_string())?;
        table.raw_set("stats", item.stats)?;
        table.raw_set("text", custom_table(lua, Some(&item.text))?).map(|()| table)
    });
    let table = lua.create_table_from([("items", items.collect::<Result<Vec<_>>>()?)])?;
    table.raw_set("money", chest.money as f64).map(|()| Value::Table(table))
}

pub(crate) fn placings_table(lua: &Lua, placings: Vec<Placing>) -> Result<Value> {
    let rows = placings.into_iter().map(|Placing { place, character_id, name, score, .. }| {
        let row = lua.create_table_from([
            ("place", place as f64),
            ("character_id", character_id as f64),
            ("score", score),
        ])?;
        row.raw_set("name", name).map(|()| row)
    });
    rows.collect::<Result<Vec<_>>>()?.into_lua(lua)
}

pub(crate) fn character_table(lua: &Lua, found: Option<Identity>) -> Result<Value> {
    identity_table(lua, "character_id", found)
}

pub(crate) fn guild_table(lua: &Lua, found: Option<Identity>) -> Result<Value> {
    identity_table(lua, "guild_id", found)
}

fn identity_table(lua: &Lua, id_key: &str, found: Option<Identity>) -> Result<Value> {
    let Some(Identity { id, name, .. }) = found else { return Ok(Value::Nil) };
    let table = lua.create_table_from([("name", name)])?;
    table.raw_set(id_key, id as f64).map(|()| Value::Table(table))
}
