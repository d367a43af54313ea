//! Records and commits without a player, as Luau writes them.

use std::collections::BTreeMap;

use mlua::{Error, FromLua, Lua, Result, Table, Value};
use zoneline_sim::Commit;

use crate::society::{Letter, entries};
use crate::values::{Key, Text, Whole, bytes_of, require_keys};

pub(crate) const COMMIT_KEYS: [&str; 5] = ["reason", "once", "records", "scores", "mail"];
/// One more than a commit takes, which refuses it by name.
const MAX_READ: usize = 17;

/// The key, the value and the revision of each of a plan's `records`.
pub(crate) fn record_writes(plan: &Table, lua: &Lua) -> Result<Vec<(String, String, u64)>> {
    const MAX_VALUE_BYTES: usize = 65_535;
    let writes = plan.raw_get::<Option<Table>>("records")?;
    let read = |entry: Result<(u32, Table)>| {
        let (_, write) = entry?;
        // Named, or in this order.
        let part = |name: &str, index: u32| match write.raw_get(name)? {
            Value::Nil => write.raw_get::<Value>(index),
            named => Ok(named),
        };
        let (Key(key), value) = (Key::from_lua(part("key", 1)?, lua)?, part("value", 2)?);
        if bytes_of(&value) > MAX_VALUE_BYTES {
            return Err(Error::runtime("a record has at most 65,535 bytes"));
        }
        Ok((key, Text::from_lua(value, lua)?.0, Whole::from_lua(part("revision", 3)?, lua)?.0))
    };
    writes.iter().flat_map(Table::pairs).take(MAX_READ).map(read).collect()
}

pub(crate) struct WorldPlan(pub(crate) Commit);

impl FromLua for WorldPlan {
    fn from_lua(value: Value, lua: &Lua) -> Result<Self> {
        let plan = Table::from_lua(value, lua)?;
        require_keys(&plan, "key of a commit", &COMMIT_KEYS)?;
        let (Some(Key(reason)), Some(Key(once))) = (plan.raw_get("reason")?, plan.raw_get("once")?)
        else {
            return Err(Error::runtime("a commit needs a `reason`, and a key as `once`"));
        };
        let mut commit = Commit::new(&reason, &once);
        for (key, value, revision) in record_writes(&plan, lua)? {
            commit = commit.record(&key, &value, revision);
        }
        for (Key(board), scores) in
            entries::<Key, Table>(&plan, "scores")?.into_iter().take(MAX_READ)
        {
            let scores: BTreeMap<Whole<u64>, f64> =
                scores.pairs().take(MAX_READ).collect::<Result<_>>()?;
            commit =
                scores.into_iter().fold(commit, |all, (id, score)| all.score(&board, id.0, score));
        }
        if let Some(letter) = plan.raw_get::<Option<Table>>("mail")? {
            commit = commit.mail(Letter::read(&letter, Some(once), lua)?.0);
        }
        Ok(Self(commit))
    }
}
