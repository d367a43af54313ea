//! What a task can wait for: time, an exchange, a letter, and what the database holds.

use std::collections::BTreeMap;
use std::sync::Arc;

use mlua::{
    Error, FromLua, FromLuaMulti, Function, IntoLua, Lua, MultiValue, Result, Table, Value,
};
use zoneline_model::{ErrorCode, Refusal};
use zoneline_sim::{Exchange, Zone};

use crate::budget::{BYTES_A_STEP, Budget};
use crate::lent::{Access, borrow};
use crate::machine::Machine;
use crate::misuse::explained;
use crate::society::{self, Letter};
use crate::tasks::Tasks;
use crate::values::{Entity, Text, Verdict, Whole, require_here, require_keys, thrown};
use crate::zone_table::Binder;

/// A commit costs the server far more than a step, and all layers share the database.
const STEPS_A_QUERY: usize = 2000;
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

pub(crate) fn install(machine: &Machine, tasks: &Arc<Tasks>, methods: &Table) -> Result<()> {
    let (task, records) = (machine.global_table("task")?, machine.global_table("records")?);
    let binder = Binder { machine, table: &task };
    let [a, b, c, d] = std::array::from_fn(|_| tasks.clone());
    binder.verb("spawn", move |zone, (body, arguments): (Function, MultiValue)| {
        a.spawn(zone, &body, arguments)
    })?;
    binder.verb(
        "delay",
        move |zone, (seconds, body, arguments): (f64, Function, MultiValue)| {
            b.delay(zone, not_negative(seconds), &body, arguments)
        },
    )?;
    binder.bind(
        "schedule",
        Access::Change,
        move |_, zone, budget, (cron, body): (String, Function)| {
            budget.charge(STEPS_A_QUERY + cron.len()).and_then(|()| c.schedule(zone, &cron, body))
        },
    )?;
    binder.verb("cancel", move |zone, id: Option<u64>| {
        id.into_iter().for_each(|id| d.cancel(zone, id));
        Ok(())
    })?;

    let wait =
        |tasks: &Arc<Tasks>, zone: &mut Zone<'_>, _: &Budget, may_yield, seconds: Option<f64>| {
            let (own, began) = (tasks.clone(), zone.time());
            tasks.wait(zone, may_yield, |zone, id| {
                let ring = move |zone: &mut Zone<'_>| {
                    let waited = zone.time() - began;
                    own.resume(zone, id, |_| Ok((true, waited)))
                };
                zone.after(not_negative(seconds.unwrap_or(0.0)), ring).map(Some).map_err(thrown)
            })?;
            Ok(None)
        };
    waiting(machine, tasks, (&task, "wait"), wait)?;
    waiting(machine, tasks, (methods, "exchange"), exchange)?;
    let zone = machine.lua.globals().get("zone")?;
    waiting(machine, tasks, (&zone, "mail"), mail)?;
    waiting(machine, tasks, (&zone, "chest"), read_chest)?;
    waiting(machine, tasks, (&zone, "leaderboard"), read_leaderboard)?;
    waiting(machine, tasks, (&records, "get"), read_record)?;
    waiting(machine, tasks, (&records, "set"), write_record)
}

/// `start` gives a verdict at once, or has the task resumed.
fn waiting<A: FromLuaMulti>(
    machine: &Machine,
    tasks: &Arc<Tasks>,
    (table, name): (&Table, &'static str),
    start: impl Fn(&Arc<Tasks>, &mut Zone<'_>, &Budget, bool, A) -> Result<Option<Verdict>>
    + Send
    + 'static,
) -> Result<()> {
    let (tasks, budget) = (tasks.clone(), machine.budget.clone());
    let start = move |lua: &Lua, (may_yield, values): (bool, MultiValue)| {
        A::from_lua_multi(values.clone(), lua)
            .and_then(|arguments| {
                borrow(Access::Change, |zone| start(&tasks, zone, &budget, may_yield, arguments))
            })
            .map_err(|error| explained(error, name, &values))
    };
    table.set(name, machine.helper::<Function>("waiting", machine.function(start)?)?)
}

fn exchange(
    tasks: &Arc<Tasks>,
    zone: &mut Zone<'_>,
    budget: &Budget,
    may_yield: bool,
    (Entity(player), Plan(exchange, bytes, table, lua)): (Entity, Plan),
) -> Result<Option<Verdict>> {
    require_here(zone, player)?;
    zone.character_id(player).ok_or_else(|| Error::runtime("it is no player"))?;
    budget.charge(STEPS_A_QUERY + bytes / BYTES_A_STEP)?;
    let exchange = society::extend(exchange, &table, &lua, budget)?;
    until_done(tasks, zone, may_yield, |zone, then| {
        zone.transact(player, exchange, |zone, result| {
            then(zone, result.map(|done| done.duplicate))
        })
    })
}

fn write_record(
    tasks: &Arc<Tasks>,
    zone: &mut Zone<'_>,
    budget: &Budget,
    may_yield: bool,
    (key, Text(value), Whole(revision)): (String, Text, Whole<u64>),
) -> Result<Option<Verdict>> {
    budget.charge(STEPS_A_QUERY + value.len() / BYTES_A_STEP)?;
    until_done(tasks, zone, may_yield, |zone, then| {
        zone.write_record(&key, &value, revision, |zone, result| then(zone, result.map(|()| false)))
    })
}

fn mail(
    tasks: &Arc<Tasks>,
    zone: &mut Zone<'_>,
    budget: &Budget,
    may_yield: bool,
    Letter(mail): Letter,
) -> Result<Option<Verdict>> {
    budget.charge(STEPS_A_QUERY)?;
    until_done(tasks, zone, may_yield, |zone, then| {
        zone.mail(mail, |zone, result| then(zone, result.map(|done| done.duplicate)))
    })
}

fn read_chest(
    tasks: &Arc<Tasks>,
    zone: &mut Zone<'_>,
    budget: &Budget,
    may_yield: bool,
    name: String,
) -> Result<Option<Verdict>> {
    budget.charge(STEPS_A_QUERY)?;
    until_read(tasks, zone, may_yield, society::chest_table, |zone, then| {
        zone.read_chest(&name, then)
    })
}

fn read_leaderboard(
    tasks: &Arc<Tasks>,
    zone: &mut Zone<'_>,
    budget: &Budget,
    may_yield: bool,
    (board, ago, around): (String, Option<Whole<u32>>, Option<Whole<u64>>),
) -> Result<Option<Verdict>> {
    budget.charge(STEPS_A_QUERY)?;
    until_read(tasks, zone, may_yield, society::placings_table, |zone, then| {
        zone.read_leaderboard(&board, ago.unwrap_or_default().0, around.map(|id| id.0), then)
    })
}

/// It throws if the database fails, since an empty answer would be a wrong one.
fn until_read<T: 'static>(
    tasks: &Arc<Tasks>,
    zone: &mut Zone<'_>,
    may_yield: bool,
    to_value: fn(&Lua, T) -> Result<Value>,
    begin: impl FnOnce(&mut Zone<'_>, Then<T>) -> std::result::Result<(), Refusal>,
) -> Result<Option<Verdict>> {
    let own = tasks.clone();
    tasks.wait(zone, may_yield, |zone, id| {
        let then: Then<T> = Box::new(move |zone, read| {
            own.resume(zone, id, |lua| match read {
                Ok(found) => Ok((true, to_value(lua, found)?)),
                Err(refusal) => Ok((false, format!("it cannot be read: {refusal}").into_lua(lua)?)),
            })
        });
        begin(zone, then).map(|()| None).map_err(thrown)
    })?;
    Ok(None)
}

type Then<T = bool> = Box<dyn FnOnce(&mut Zone<'_>, std::result::Result<T, Refusal>) + Send>;

/// A plan that can never work is an error, and any other refusal a verdict.
fn until_done(
    tasks: &Arc<Tasks>,
    zone: &mut Zone<'_>,
    may_yield: bool,
    begin: impl FnOnce(&mut Zone<'_>, Then) -> std::result::Result<(), Refusal>,
) -> Result<Option<Verdict>> {
    let (own, mut at_once) = (tasks.clone(), None);
    let begun = tasks.wait(zone, may_yield, |zone, id| {
        let then: Then =
            Box::new(move |zone, result| own.resume(zone, id, |_| Ok((true, Verdict(result)))));
        begin(zone, then).map(|()| None).map_err(|refusal| thrown(at_once.insert(refusal).clone()))
    });
    match at_once.filter(|refusal| refusal.code() != ErrorCode::InvalidArgument) {
        Some(refusal) => Ok(Some(Verdict(Err(refusal)))),
        None => begun.map(|()| None),
    }
}

/// It throws if the database fails, since `nil` would say that the key is new.
fn read_record(
    tasks: &Arc<Tasks>,
    zone: &mut Zone<'_>,
    budget: &Budget,
    may_yield: bool,
    key: String,
) -> Result<Option<Verdict>> {
    budget.charge(STEPS_A_QUERY)?;
    let own = tasks.clone();
    tasks.wait(zone, may_yield, |zone, id| {
        let read = zone.read_record(&key, move |zone, record| {
            own.resume(zone, id, |lua| match record {
                Ok(record) => Ok((true, record.value.into_lua(lua)?, Some(record.revision as f64))),
                Err(refusal) => Ok((
                    false,
                    format!("the record cannot be read: {refusal}").into_lua(lua)?,
                    None,
                )),
            })
        });
        read.map(|()| None).map_err(thrown)
    })?;
    Ok(None)
}

/// NaN stays, to be refused.
fn not_negative(seconds: f64) -> f64 {
    if seconds < 0.0 { 0.0 } else { seconds }
}

/// With roughly its size, and its table for the keys that need a budget to read.
struct Plan(Exchange, usize, Table, Lua);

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
        if let Some(key) = plan.raw_get::<Option<String>>("once")? {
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
        let [state, records] = ["state", "records"].map(|key| plan.raw_get::<Option<Table>>(key));
        for entry in state?.iter().flat_map(Table::pairs::<String, Text>) {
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
        for write in records?.iter().flat_map(Table::pairs::<u32, Table>) {
            let (_, write) = write?;
            // Named, or in this order.
            let part = |name: &str, index: u32| match write.raw_get(name)? {
                Value::Nil => write.raw_get::<Value>(index),
                named => Ok(named),
            };
            let (key, Text(value)) =
                (String::from_lua(part("key", 1)?, lua)?, Text::from_lua(part("value", 2)?, lua)?);
            count(&key, &value)?;
            exchange = exchange.record(&key, &value, Whole::from_lua(part("revision", 3)?, lua)?.0);
        }
        Ok(Self(exchange, bytes, plan, lua.clone()))
    }
}
