//! The game's values as Luau has them.

use mlua::{
    Error, FromLua, FromLuaMulti, IntoLua, LightUserData, Lua, MultiValue, Result, Table, Value,
};
use zoneline_model::Spot;
use zoneline_model::{EntityId, Refusal};
use zoneline_sim::{Field, Sought, Zone};

/// Light userdata, whose "address" is the id. So it costs no allocation, equals itself wherever it
/// came from, and a table keyed by entities is walked in the same order in a replay.
#[derive(Clone, Copy)]
pub(crate) struct Entity(pub(crate) EntityId);

const _: () = assert!(usize::BITS >= u64::BITS, "an id must fit an address");

impl IntoLua for Entity {
    fn into_lua(self, _: &Lua) -> Result<Value> {
        let address = std::ptr::without_provenance_mut(self.0.to_bits() as usize);
        Ok(Value::LightUserData(LightUserData(address)))
    }
}

impl FromLua for Entity {
    fn from_lua(value: Value, _: &Lua) -> Result<Self> {
        match value {
            Value::LightUserData(data) => Ok(Self(EntityId::from_bits(data.0.addr() as u64))),
            other => Err(expected("an entity", &other)),
        }
    }
}

pub(crate) fn entities(ids: impl IntoIterator<Item = EntityId>) -> Vec<Entity> {
    ids.into_iter().map(Entity).collect()
}

/// A table with `x`, `y` and `z`.
pub(crate) struct Position(pub(crate) [f32; 3]);

impl IntoLua for Position {
    fn into_lua(self, lua: &Lua) -> Result<Value> {
        lua.create_table_from(["x", "y", "z"].into_iter().zip(self.0))?.into_lua(lua)
    }
}

/// The last arguments of a call: `x, y`, which a `z` may follow, or one position.
pub(crate) struct Place(pub(crate) Option<Spot>);

impl Place {
    pub(crate) fn required(self) -> Result<Spot> {
        self.0.ok_or_else(|| Error::runtime("a place is missing: give x and y, or a position"))
    }
}

impl FromLuaMulti for Place {
    fn from_lua_multi(values: MultiValue, lua: &Lua) -> Result<Self> {
        Ok(Self(match values.front() {
            None | Some(Value::Nil) => None,
            Some(Value::Table(position)) => Some(
                position
                    .raw_get("x")
                    .and_then(|x| {
                        Ok(Spot { x, y: position.raw_get("y")?, z: position.raw_get("z")? })
                    })
                    .map_err(|_| Error::runtime("a position is a table with `x` and `y`"))?,
            ),
            Some(_) => {
                FromLuaMulti::from_lua_multi(values, lua).map(|(x, y, z)| Some(Spot { x, y, z }))?
            }
        }))
    }
}

/// A count, a template or money, where rounding would hide a mistake.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Whole<T>(pub(crate) T);

impl<T: TryFrom<u64>> FromLua for Whole<T> {
    fn from_lua(value: Value, _: &Lua) -> Result<Self> {
        const MAX_EXACT: f64 = (1u64 << 53) as f64;
        let whole =
            amount_in(&value).filter(|it| it.fract() == 0.0 && (0.0..=MAX_EXACT).contains(it));
        let whole = whole.and_then(|number| T::try_from(number as u64).ok());
        whole.map(Self).ok_or_else(|| expected("a whole number from 0", &value))
    }
}

/// Health or experience, which is rounded, since it comes out of formulas.
pub(crate) struct Amount(pub(crate) u32);

impl FromLua for Amount {
    fn from_lua(value: Value, _: &Lua) -> Result<Self> {
        let amount = amount_in(&value).filter(|&amount| amount >= 0.0);
        amount
            .map(|amount| Self(amount.round() as u32))
            .ok_or_else(|| expected("a number from 0", &value))
    }
}

/// Text to store or show. A number or a boolean is written out, and `nil` is empty.
#[derive(Default)]
pub(crate) struct Text(pub(crate) String);

impl FromLua for Text {
    fn from_lua(value: Value, lua: &Lua) -> Result<Self> {
        Ok(Self(match value {
            Value::Nil => String::new(),
            Value::Boolean(flag) => flag.to_string(),
            other => String::from_lua(other, lua)?,
        }))
    }
}

/// A name or a key. Its length is checked before it is copied, and kept while it waits.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Key(pub(crate) String);

impl FromLua for Key {
    fn from_lua(value: Value, lua: &Lua) -> Result<Self> {
        const MAX_BYTES: usize = 200;
        if bytes_of(&value) > MAX_BYTES {
            return Err(Error::runtime("a name or a key has at most 200 bytes"));
        }
        String::from_lua(value, lua).map(Self)
    }
}

/// Of a string, and otherwise 0.
pub(crate) fn bytes_of(value: &Value) -> usize {
    value.as_string().map_or(0, |text| text.as_bytes().len())
}

/// A character or a guild, by its id or its name.
pub(crate) struct Wanted(pub(crate) Sought);

impl FromLua for Wanted {
    fn from_lua(value: Value, lua: &Lua) -> Result<Self> {
        Ok(Self(match value {
            Value::String(name) => Sought::from(&*name.to_str()?),
            id => Whole::<u64>::from_lua(id, lua)?.0.into(),
        }))
    }
}

/// Only `true` or `false`, so that a forgotten argument is an error.
pub(crate) struct Flag(pub(crate) bool);

impl FromLua for Flag {
    fn from_lua(value: Value, _: &Lua) -> Result<Self> {
        value.as_boolean().map(Self).ok_or_else(|| expected("true or false", &value))
    }
}

/// A field of an event or of an attempt.
pub(crate) struct Argument<'a>(pub(crate) Field<'a>);

impl IntoLua for Argument<'_> {
    fn into_lua(self, lua: &Lua) -> Result<Value> {
        match self.0 {
            Field::None => Ok(Value::Nil),
            Field::Entity(id) => Entity(id).into_lua(lua),
            Field::Flag(flag) => Ok(Value::Boolean(flag)),
            Field::Number(number) => Ok(Value::Number(number)),
            Field::Numbers(numbers) => {
                lua.create_sequence_from(numbers.iter().copied())?.into_lua(lua)
            }
            Field::Text(text) => text.into_lua(lua),
        }
    }
}

/// `ok` and `duplicate`, or else `code` and `message`.
pub(crate) struct Verdict(pub(crate) std::result::Result<bool, Refusal>);

impl IntoLua for Verdict {
    fn into_lua(self, lua: &Lua) -> Result<Value> {
        let table =
            lua.create_table_from([("ok", self.0.is_ok()), ("duplicate", self.0 == Ok(true))])?;
        if let Err(refusal) = self.0 {
            table.raw_set("code", code_of(&refusal))?;
            table.raw_set("message", refusal.to_string())?;
        }
        table.into_lua(lua)
    }
}

/// Such as `NO_ROOM`.
pub(crate) fn code_of(refusal: &Refusal) -> &'static str {
    refusal.code().as_str_name().trim_start_matches("ERROR_CODE_")
}

pub(crate) fn thrown(refusal: Refusal) -> Error {
    Error::runtime(refusal)
}

/// So that a misspelt key is no silent gift.
pub(crate) fn require_keys(table: &Table, what: &str, known: &[&str]) -> Result<()> {
    table.for_each(|key: String, _: Value| match known.contains(&key.as_str()) {
        true => Ok(()),
        false => Err(Error::runtime(zoneline_content::unknown(what, &key, known.iter().copied()))),
    })
}

/// Also in text, as custom columns and the keys of JSON are.
fn amount_in(value: &Value) -> Option<f64> {
    number_of(value).or_else(|| value.as_string()?.to_str().ok()?.parse().ok())
}

pub(crate) fn number_of(value: &Value) -> Option<f64> {
    value.as_number().or(value.as_integer().map(|integer| integer as f64))
}

fn expected(what: &str, found: &Value) -> Error {
    let found = number_of(found).map_or(found.type_name().into(), |number| number.to_string());
    Error::runtime(format!("expected {what}, got {found}"))
}

pub(crate) fn require_here(zone: &Zone<'_>, id: EntityId) -> Result<()> {
    zone.kind(id).map(drop).ok_or_else(|| Error::runtime("the entity has left the zone"))
}
