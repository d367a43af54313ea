//! The scripts of `scripts/server`: one state on each node, for the hooks that have no layer.

use std::collections::BTreeMap;
use std::mem;
use std::sync::{Arc, Mutex};

use mlua::{
    BString, Error, FromLua, FromLuaMulti, Function, IntoLua, IntoLuaMulti, Lua, Result, Table,
    Value,
};
use scoped_tls_hkt::{ReborrowMut, scoped_thread_local};
use zoneline_content::Scripts;
use zoneline_model::Refusal;
use zoneline_sim::{NewCharacter, NodeScripts, World};

use crate::commits::WorldPlan;
use crate::costs::{Costs, Tally};
use crate::faults::{FAILED, diagnose, refusal_in, verdict_of};
use crate::machine::{Machine, Surroundings, lock, relieve};
use crate::misuse::cause_of;
use crate::society::Letter;
use crate::values::{Place, Position, Text, Verdict, Whole, bytes_of, require_keys, thrown};
use crate::zone_table::{text_of, with_fields};

pub const FOLDER: &str = "scripts/server";
const MAX_HANDLERS: usize = 1000;
/// Each may wait for the database, and every new character waits behind it.
const STEPS_A_QUERY: usize = 20_000;

struct Loan<'a>(World<'a>);

impl<'a, 'b: 'a> ReborrowMut<'a> for Loan<'b> {
    type Result = Loan<'a>;

    fn reborrow_mut(&'a mut self) -> Loan<'a> {
        Loan(World(self.0.0))
    }
}

scoped_thread_local!(static mut LOAN: for<'a> Loan<'a>);

fn borrow<T>(work: impl FnOnce(&mut World<'_>) -> T) -> Result<T> {
    match LOAN.is_set() {
        true => Ok(LOAN.with(|Loan(mut world)| work(&mut world))),
        false => Err(Error::runtime("the world is not at hand here")),
    }
}

const ON_A_NODE: Surroundings = Surroundings {
    utc: || borrow(|world| world.utc()),
    random: || borrow(|world| world.random()),
    report: |diagnostic| borrow(|world| world.0.report(diagnostic)),
};

#[derive(Clone, PartialEq, Eq)]
enum Hook {
    Name,
    Creation,
    Command(String),
}

#[derive(Default)]
struct Handlers {
    all: Vec<(Hook, Function, Arc<Tally>)>,
    /// The script whose top level is running.
    loading: Option<Arc<Tally>>,
}

pub(crate) struct Node {
    costs: Arc<Costs>,
    /// Made once the world has such scripts.
    machine: Option<Machine>,
    handlers: Arc<Mutex<Handlers>>,
    latest: Arc<Scripts>,
}

impl Node {
    pub(crate) fn new(costs: Arc<Costs>) -> Self {
        Self { costs, machine: None, handlers: Arc::default(), latest: Arc::default() }
    }

    pub(crate) fn new_machine(&self) -> Result<Machine> {
        let machine = Machine::new(ON_A_NODE)?;
        let (lua, server, records) =
            (&machine.lua, machine.global_table("server")?, machine.global_table("records")?);
        let utc = machine.function(|_, ()| (ON_A_NODE.utc)())?;
        server
            .set_metatable(Some(with_fields(&machine, lua.create_table_from([("utc", utc)])?)?))?;
        server.set("state", lua.create_table()?)?;
        for (name, hook) in [("allow_name", Hook::Name), ("on_create_character", Hook::Creation)] {
            let handlers = self.handlers.clone();
            server.set(
                name,
                machine.function(move |_, function| lock(&handlers).add(hook.clone(), function))?,
            )?;
        }
        let handlers = self.handlers.clone();
        server.set(
            "on_call",
            machine.function(move |_, (name, function)| {
                lock(&handlers).add(Hook::Command(name), function)
            })?,
        )?;

        let [a, b, c, d, e] = std::array::from_fn(|_| machine.budget.clone());
        let publish = move |lua: &Lua, (topic, body): (String, Value)| {
            let body = a.charge(STEPS_A_QUERY).and_then(|()| text_of(&body, lua, &a))?;
            borrow(|world| world.publish(&topic, &body))?.map_err(thrown)
        };
        let get = move |_: &Lua, key: String| {
            b.charge(STEPS_A_QUERY)?;
            borrow(|world| world.read_record(&key))?
                .map(|record| (record.value, record.revision as f64))
                .map_err(thrown)
        };
        let set = move |_: &Lua, (key, Text(value), Whole(revision)): (String, _, _)| {
            c.charge(STEPS_A_QUERY)?;
            borrow(|world| Verdict(world.write_record(&key, &value, revision).map(|()| false)))
        };
        let mail = move |_: &Lua, Letter(mail)| {
            d.charge(STEPS_A_QUERY)?;
            borrow(|world| Verdict(world.mail(mail).map(|done| done.duplicate)))
        };
        let commit = move |_: &Lua, WorldPlan(commit)| {
            e.charge(STEPS_A_QUERY)?;
            borrow(|world| Verdict(world.commit(commit).map(|done| done.duplicate)))
        };
        server.set("commit", machine.function(commit)?)?;
        server.set("mail", machine.function(mail)?)?;
        server.set("publish", machine.function(publish)?)?;
        records.set("get", machine.function(get)?)?;
        records.set("set", machine.function(set)?)?;
        Ok(machine)
    }

    /// Takes all of the world's edited scripts, or none.
    fn follow(&mut self, world: &mut World<'_>) {
        let scripts = world.0.content().scripts.clone();
        let before = mem::replace(&mut self.latest, scripts.clone());
        let is_needed = self.machine.is_some() || scripts.in_folder(FOLDER).next().is_some();
        if !is_needed || Arc::ptr_eq(&before, &scripts) || before.has_the_text_of(&scripts) {
            return;
        }
        let machine = self.machine.take().map_or_else(|| self.new_machine(), Ok);
        let loading = machine.and_then(|machine| self.machine.insert(machine).begin_load());
        let (Some(machine), Ok(run)) =
            (&self.machine, loading.inspect_err(|error| world.0.report(diagnose(error, FOLDER))))
        else {
            return;
        };
        let (old_scripts, old_handlers) =
            (machine.set_scripts(scripts.clone()), mem::take(&mut *lock(&self.handlers)));
        let has_loaded = scripts.in_folder(FOLDER).all(|name| {
            let tally = self.costs.tally_of(name);
            lock(&self.handlers).loading = Some(tally.clone());
            call(machine, world, &tally, || run.call::<()>(name)).is_ok()
        });
        lock(&self.handlers).loading = None;
        if !has_loaded {
            machine.set_scripts(old_scripts);
            *lock(&self.handlers) = old_handlers;
        }
    }

    fn handlers(
        &mut self,
        world: &mut World<'_>,
        hook: &Hook,
    ) -> Vec<(&Machine, Function, Arc<Tally>)> {
        self.follow(world);
        let handlers = lock(&self.handlers);
        let own = handlers.all.iter().filter(|(other, ..)| other == hook);
        own.filter_map(|(_, function, tally)| {
            Some((self.machine.as_ref()?, function.clone(), tally.clone()))
        })
        .collect()
    }
}

impl Handlers {
    fn add(&mut self, hook: Hook, function: Function) -> Result<()> {
        let tally = self
            .loading
            .clone()
            .ok_or_else(|| Error::runtime("add handlers at a script's top level"))?;
        if self.all.len() == MAX_HANDLERS {
            return Err(Error::runtime("there are too many handlers"));
        }
        if matches!(hook, Hook::Command(_)) && self.all.iter().any(|(other, ..)| *other == hook) {
            return Err(Error::runtime("there is already a command of that name"));
        }
        self.all.push((hook, function, tally));
        Ok(())
    }
}

impl NodeScripts for Node {
    fn load(&mut self, world: &mut World<'_>) {
        self.follow(world);
    }

    fn allow_name(
        &mut self,
        world: &mut World<'_>,
        name: &str,
    ) -> std::result::Result<(), Refusal> {
        let mut handlers = self.handlers(world, &Hook::Name).into_iter();
        handlers.try_for_each(|(machine, function, tally)| {
            verdict_of(ask(machine, world, &tally, &function, name))
        })
    }

    fn create_character(
        &mut self,
        world: &mut World<'_>,
        name: &str,
        payload: &[u8],
        new: &mut NewCharacter,
    ) -> std::result::Result<(), Refusal> {
        for (machine, function, tally) in self.handlers(world, &Hook::Creation) {
            call(machine, world, &tally, || {
                let table = to_table(&machine.lua, name, new)?;
                function.call::<()>((&table, BString::from(payload)))?;
                read_back(&table, new, &machine.lua)
            })?;
        }
        Ok(())
    }

    fn on_call(
        &mut self,
        world: &mut World<'_>,
        name: &str,
        argument: &str,
    ) -> Option<std::result::Result<String, Refusal>> {
        let (machine, function, tally) =
            self.handlers(world, &Hook::Command(name.to_owned())).pop()?;
        Some(call(machine, world, &tally, || {
            text_of(&function.call(argument)?, &machine.lua, &machine.budget)
        }))
    }
}

fn ask<R: FromLuaMulti>(
    machine: &Machine,
    world: &mut World<'_>,
    tally: &Tally,
    function: &Function,
    arguments: impl IntoLuaMulti,
) -> std::result::Result<R, Refusal> {
    call(machine, world, tally, || function.call(arguments))
}

fn call<R>(
    machine: &Machine,
    world: &mut World<'_>,
    tally: &Tally,
    run: impl FnOnce() -> Result<R>,
) -> std::result::Result<R, Refusal> {
    let limits = world.0.content().limits;
    machine.budget.open(limits.script_call_steps);
    let limited = machine.lua.set_memory_limit(limits.script_memory_bytes as usize);
    let result = limited.and_then(|_| LOAN.set(Loan(World(world.0)), run));
    tally.count_call(
        u64::from(limits.script_call_steps).saturating_sub(machine.budget.left().cast_unsigned()),
    );
    result.map_err(|error| {
        refusal_in(&error).unwrap_or_else(|| {
            tally.count_error();
            world.0.report(diagnose(&error, &tally.script));
            relieve(&machine.lua, &limits);
            FAILED
        })
    })
}

fn to_table(lua: &Lua, name: &str, new: &NewCharacter) -> Result<Table> {
    let mut items = BTreeMap::<u32, u32>::new();
    new.items
        .iter()
        .for_each(|&(template, quantity)| *items.entry(template).or_default() += quantity);
    lua.create_table_from([
        ("name", name.into_lua(lua)?),
        ("items", items.into_lua(lua)?),
        ("money", (new.money as f64).into_lua(lua)?),
        ("zone", new.zone.as_str().into_lua(lua)?),
        (
            "position",
            new.position.map(|at| Position([at.x, at.y, at.z.unwrap_or(0.0)])).into_lua(lua)?,
        ),
        ("stats", new.stats.clone().into_lua(lua)?),
        ("spells", new.spells.clone().into_lua(lua)?),
        ("state", new.state.clone().into_lua(lua)?),
    ])
}

fn entry<T: FromLua>(table: &Table, key: &str) -> Result<T> {
    let named = |error| {
        cause_of(&error)
            .map_or(error, |cause| Error::runtime(format!("the character's `{key}`: {cause}")))
    };
    table.raw_get(key).map_err(named)
}

/// Luau shares a string among its uses, and each copy here would be one of its own.
fn require_small(table: &Table, key: &str) -> Result<()> {
    const MAX_BYTES: usize = 1 << 20;
    let mut bytes = 0;
    entry::<Table>(table, key)?.for_each(|name: Value, value: Value| {
        bytes += bytes_of(&name) + bytes_of(&value);
        let too_large = || Error::runtime(format!("the character's `{key}` is too large"));
        (bytes <= MAX_BYTES).then_some(()).ok_or_else(too_large)
    })
}

fn read_back(table: &Table, new: &mut NewCharacter, lua: &Lua) -> Result<()> {
    require_keys(
        table,
        "key of a character",
        &["name", "items", "money", "zone", "position", "stats", "spells", "state"],
    )?;
    ["stats", "spells", "state"].into_iter().try_for_each(|key| require_small(table, key))?;
    let mut items: BTreeMap<Whole<u32>, Whole<u32>> = entry(table, "items")?;
    // The world's own keep their order in the bag.
    let kept = new.items.iter().filter_map(|&(template, _)| items.remove_entry(&Whole(template)));
    let all = kept.collect::<Vec<_>>().into_iter().chain(items).filter(|(_, count)| count.0 > 0);
    new.items = all.map(|(template, count)| (template.0, count.0)).collect();
    new.money = entry::<Whole<u64>>(table, "money")?.0;
    new.zone = entry(table, "zone")?;
    new.position =
        Place::from_lua_multi([entry::<Value>(table, "position")?].into_iter().collect(), lua)?.0;
    new.stats = entry(table, "stats")?;
    new.spells = entry(table, "spells")?;
    let state: BTreeMap<String, Text> = entry(table, "state")?;
    new.state = state.into_iter().map(|(key, Text(value))| (key, value)).collect();
    Ok(())
}
