//! A player's exchange, as Luau writes it.

use std::collections::BTreeMap;

use mlua::{Error, FromLua, Lua, Result, Table, Value};
use zoneline_sim::Exchange;

use crate::budget::BYTES_A_STEP;
use crate::commits::record_writes;
use crate::values::{Entity, Key, Text, Whole, require_keys};

pub(crate) const PLAN_KEYS: [&str; 25] = [
    "reason",
    "take",
    "give",
    "charge",
    "pay",
    "once",
    "records",
    "state",
    "text",
    "inscribe",
    "partner",
    "send",
    "receive",
    "send_money",
    "receive_money",
    "or_mail",
    "chest",
    "slots",
    "store",
    "fetch",
    "store_money",
    "fetch_money",
    "pay_guild",
    "scores",
    "events",
];

/// With roughly its size, and its table for the keys that need a budget to read.
pub(crate) struct Plan(pub(crate) Exchange, pub(crate) usize, pub(crate) Table, pub(crate) Lua);

impl FromLua for Plan {
    fn from_lua(value: Value, lua: &Lua) -> Result<Self> {
        const MAX_KINDS: usize = 1000;
        let plan = Table::from_lua(value, lua)?;
        require_keys(&plan, "key of a plan", &PLAN_KEYS)?;
        let reason = plan.raw_get::<Option<String>>("reason")?;
        let mut exchange =
            Exchange::because(reason.ok_or_else(|| Error::runtime("a plan needs a `reason`"))?);
        let stacks: [(_, fn(_, _, _) -> _); 4] = [
            ("take", Exchange::take),
            ("give", Exchange::give),
            ("send", Exchange::send),
            ("receive", Exchange::receive),
        ];
        for (key, add) in stacks {
            let counts =
                plan.raw_get::<Option<BTreeMap<Whole<u32>, Whole<u32>>>>(key)?.unwrap_or_default();
            if counts.len() > MAX_KINDS {
                return Err(Error::runtime("a plan has too many kinds of item"));
            }
            let counts = counts.into_iter().filter(|(_, count)| count.0 > 0);
            exchange = counts
                .fold(exchange, |exchange, (template, count)| add(exchange, template.0, count.0));
        }
        let sums: [(_, fn(_, _) -> _); 4] = [
            ("charge", Exchange::charge),
            ("pay", Exchange::pay),
            ("send_money", Exchange::send_money),
            ("receive_money", Exchange::receive_money),
        ];
        for (key, add) in sums {
            exchange =
                add(exchange, plan.raw_get::<Option<Whole<u64>>>(key)?.unwrap_or_default().0);
        }
        if let Some(Key(key)) = plan.raw_get("once")? {
            exchange = exchange.once(&key);
        }
        if let Some(Entity(partner)) = plan.raw_get("partner")? {
            exchange = exchange.with(partner);
        }
        let mut bytes = 0;
        let mut count = |key: &str, value: &str| {
            const MAX_BYTES: usize = 2 << 20;
            bytes += BYTES_A_STEP + key.len() + value.len();
            if bytes <= MAX_BYTES { Ok(()) } else { Err(Error::runtime("a plan is too large")) }
        };
        for entry in
            plan.raw_get::<Option<Table>>("state")?.iter().flat_map(Table::pairs::<String, Text>)
        {
            let (key, Text(value)) = entry?;
            count(&key, &value)?;
            exchange = exchange.set_state(&key, &value);
        }
        for entry in
            plan.raw_get::<Option<Table>>("text")?.iter().flat_map(Table::pairs::<String, Text>)
        {
            let (key, Text(value)) = entry?;
            count(&key, &value)?;
            exchange = exchange.with_text(&key, &value);
        }
        for entry in plan
            .raw_get::<Option<Table>>("inscribe")?
            .iter()
            .flat_map(Table::pairs::<String, Table>)
        {
            let (id, text) = entry?;
            let id =
                id.parse().map_err(|_| Error::runtime("`inscribe` takes ids from `:items()`"))?;
            for entry in text.pairs::<String, Text>() {
                let (key, Text(value)) = entry?;
                count(&key, &value)?;
                exchange = exchange.inscribe(id, &key, &value);
            }
        }
        for (key, value, revision) in record_writes(&plan, lua)? {
            count(&key, &value)?;
            exchange = exchange.record(&key, &value, revision);
        }
        Ok(Self(exchange, bytes, plan, lua.clone()))
    }
}
