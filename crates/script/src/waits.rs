//! What a task can wait for: time, an exchange, a letter, and what the database holds.

use std::sync::Arc;

use mlua::{Error, FromLuaMulti, Function, IntoLua, Lua, MultiValue, Result, Table, Value};
use zoneline_model::{ErrorCode, Refusal};
use zoneline_sim::Zone;

use crate::budget::{BYTES_A_STEP, Budget};
use crate::commits::WorldPlan;
use crate::lent::{Access, borrow};
use crate::machine::Machine;
use crate::misuse::explained;
use crate::plans::Plan;
use crate::society::{self, Letter};
use crate::tasks::Tasks;
use crate::values::{Entity, Text, Verdict, Wanted, Whole, require_here, thrown};
use crate::zone_table::Binder;

/// A commit costs the server far more than a step, and all layers share the database.
const STEPS_A_QUERY: usize = 2000;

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
    waiting(machine, tasks, (&zone, "commit"), commit)?;
    waiting(machine, tasks, (&zone, "character"), find_character)?;
    waiting(machine, tasks, (&zone, "guild"), find_guild)?;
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
        budget.charge_for_texts(&values)?;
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
    budget.charge(STEPS_A_QUERY)?;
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

fn commit(
    tasks: &Arc<Tasks>,
    zone: &mut Zone<'_>,
    budget: &Budget,
    may_yield: bool,
    WorldPlan(commit): WorldPlan,
) -> Result<Option<Verdict>> {
    budget.charge(STEPS_A_QUERY)?;
    until_done(tasks, zone, may_yield, |zone, then| {
        zone.commit(commit, |zone, result| then(zone, result.map(|done| done.duplicate)))
    })
}

fn find_character(
    tasks: &Arc<Tasks>,
    zone: &mut Zone<'_>,
    budget: &Budget,
    may_yield: bool,
    Wanted(sought): Wanted,
) -> Result<Option<Verdict>> {
    budget.charge(STEPS_A_QUERY)?;
    until_read(tasks, zone, may_yield, society::character_table, |zone, then| {
        zone.find_character(sought, then)
    })
}

fn find_guild(
    tasks: &Arc<Tasks>,
    zone: &mut Zone<'_>,
    budget: &Budget,
    may_yield: bool,
    Wanted(sought): Wanted,
) -> Result<Option<Verdict>> {
    budget.charge(STEPS_A_QUERY)?;
    until_read(tasks, zone, may_yield, society::guild_table, |zone, then| {
        zone.find_guild(sought, then)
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
