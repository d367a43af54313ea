//! JSON, to and from Luau's tables. Keys come out in order, so equal tables give equal text.

use mlua::{Error, FromLua, IntoLua, Lua, Result, Table, Value};
use serde_json::Value as Json;

use crate::budget::{BYTES_A_STEP, Budget};
use crate::values::{Entity, number_of};

/// Of what a script sends, answers or decodes.
const MAX_BYTES: usize = 256 << 10;
const MAX_DEPTH: usize = 64;
const STEPS_A_VALUE: usize = 8;

pub(crate) fn encode(value: &Value, lua: &Lua, budget: &Budget) -> Result<String> {
    let mut room = MAX_BYTES;
    let text = to_json(value, 0, &mut room, lua, budget)?.to_string();
    require_small(text.len(), budget).map(|()| text)
}

pub(crate) fn decode(text: &[u8], lua: &Lua, budget: &Budget) -> Result<Value> {
    require_small(text.len(), budget)?;
    let json = serde_json::from_slice(text)
        .map_err(|error| Error::runtime(format!("not JSON: {error}")))?;
    from_json(json, lua, budget)
}

/// A string goes as it is, `nil` as nothing, and all else as JSON.
pub(crate) fn body_of(value: &Value, lua: &Lua, budget: &Budget) -> Result<Vec<u8>> {
    match value {
        Value::Nil => Ok(Vec::new()),
        Value::String(text) => {
            require_small(text.as_bytes().len(), budget).map(|()| text.as_bytes().to_vec())
        }
        Value::Buffer(bytes) => require_small(bytes.len(), budget).map(|()| bytes.to_vec()),
        other => encode(other, lua, budget).map(String::into_bytes),
    }
}

fn require_small(bytes: usize, budget: &Budget) -> Result<()> {
    if bytes > MAX_BYTES { Err(too_long()) } else { budget.charge(4 * bytes / BYTES_A_STEP) }
}

fn too_long() -> Error {
    Error::runtime("a message or a JSON text has at most 256 KiB")
}

fn to_json(
    value: &Value,
    depth: usize,
    room: &mut usize,
    lua: &Lua,
    budget: &Budget,
) -> Result<Json> {
    budget.charge(STEPS_A_VALUE)?;
    let bytes = 1 + value.as_string().map_or(0, |text| text.as_bytes().len());
    *room = room.checked_sub(bytes).ok_or_else(too_long)?;
    Ok(match (value, number_of(value)) {
        (_, Some(number)) if number.fract() == 0.0 && number.abs() < 1e15 => (number as i64).into(),
        (_, Some(number)) if number.is_finite() => number.into(),
        (Value::Nil, _) => Json::Null,
        (&Value::Boolean(flag), _) => flag.into(),
        (Value::String(text), _) => text.to_str()?.to_owned().into(),
        // As clients know it.
        (Value::LightUserData(_), _) => u32::from(Entity::from_lua(value.clone(), lua)?.0).into(),
        (Value::Table(_), _) if depth == MAX_DEPTH => {
            return Err(Error::runtime("the table is nested too deeply for JSON, or holds itself"));
        }
        (Value::Table(table), _) => {
            table_to_json(table, |value| to_json(value, depth + 1, room, lua, budget))?
        }
        (other, number) => {
            let what =
                number.map_or(format!("a {}", other.type_name()), |number| number.to_string());
            return Err(Error::runtime(format!("JSON cannot hold {what}")));
        }
    })
}

/// One whose keys are 1, 2, 3… is a list, and so is an empty one.
fn table_to_json(table: &Table, mut convert: impl FnMut(&Value) -> Result<Json>) -> Result<Json> {
    let mut entries = Vec::new();
    table.for_each(|key: Value, value: Value| {
        entries.push((convert(&key)?, convert(&value)?));
        Ok(())
    })?;
    let length = entries.len() as u64;
    if entries
        .iter()
        .all(|(key, _)| key.as_u64().is_some_and(|index| (1..=length).contains(&index)))
    {
        entries.sort_by_key(|(key, _)| key.as_u64());
        return Ok(entries.into_iter().map(|(_, value)| value).collect());
    }
    let name = |key: Json| key.as_str().map_or_else(|| key.to_string(), String::from);
    let mut entries: Vec<_> = entries.into_iter().map(|(key, value)| (name(key), value)).collect();
    entries.sort_by(|(a, _), (b, _)| a.cmp(b));
    Ok(entries.into_iter().collect())
}

pub(crate) fn from_json(json: Json, lua: &Lua, budget: &Budget) -> Result<Value> {
    budget.charge(STEPS_A_VALUE)?;
    match json {
        Json::Null => Ok(Value::Nil),
        Json::Bool(flag) => Ok(Value::Boolean(flag)),
        Json::Number(number) => number.as_f64().into_lua(lua),
        Json::String(text) => text.into_lua(lua),
        Json::Array(list) => {
            let table = lua.create_table_with_capacity(list.len(), 0)?;
            (1..).zip(list).try_for_each(|(index, item): (u32, _)| {
                table.raw_set(index, from_json(item, lua, budget)?)
            })?;
            table.into_lua(lua)
        }
        Json::Object(fields) => {
            let table = lua.create_table()?;
            fields
                .into_iter()
                .try_for_each(|(key, value)| table.raw_set(key, from_json(value, lua, budget)?))?;
            table.into_lua(lua)
        }
    }
}
