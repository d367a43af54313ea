//! The global `zone`: its questions, and the verbs that take no time.

use std::collections::BTreeMap;

use mlua::{Error, FromLuaMulti, Function, IntoLuaMulti, Lua, MultiValue, Result, Table, Value};
use zoneline_model::EntityId;
use zoneline_sim::Zone;

use crate::budget::Budget;
use crate::json;
use crate::lent::{Access, borrow};
use crate::machine::Machine;
use crate::misuse::explained;
use crate::values::{Entity, Flag, Key, Place, Position, Text, Whole, entities, thrown};

/// A look at this many entities is a step.
const ENTITIES_A_STEP: usize = 4;

/// Fills a table with functions of the lent zone.
pub(crate) struct Binder<'a> {
    pub(crate) machine: &'a Machine,
    pub(crate) table: &'a Table,
}

impl Binder<'_> {
    pub(crate) fn ask<A: FromLuaMulti, R: IntoLuaMulti>(
        &self,
        name: &str,
        question: impl Fn(&Zone<'_>, A) -> R + Send + 'static,
    ) -> Result<()> {
        self.bind(name, Access::Look, move |_, zone, _, arguments| Ok(question(zone, arguments)))
    }

    /// For a question that looks at every entity.
    pub(crate) fn search<A: FromLuaMulti, R: IntoLuaMulti>(
        &self,
        name: &str,
        question: impl Fn(&Zone<'_>, A) -> Result<R> + Send + 'static,
    ) -> Result<()> {
        self.bind(name, Access::Look, move |_, zone, budget, arguments| {
            charge_for_all(zone, budget).and_then(|()| question(zone, arguments))
        })
    }

    /// Its refusal is an error.
    pub(crate) fn verb<A: FromLuaMulti, R: IntoLuaMulti>(
        &self,
        name: &str,
        verb: impl Fn(&mut Zone<'_>, A) -> Result<R> + Send + 'static,
    ) -> Result<()> {
        self.bind(name, Access::Change, move |_, zone, _, arguments| verb(zone, arguments))
    }

    /// For a verb that concerns every entity, or every player.
    pub(crate) fn wide_verb<A: FromLuaMulti, R: IntoLuaMulti>(
        &self,
        name: &str,
        verb: impl Fn(&mut Zone<'_>, A) -> Result<R> + Send + 'static,
    ) -> Result<()> {
        self.bind(name, Access::Change, move |_, zone, budget, arguments| {
            charge_for_all(zone, budget).and_then(|()| verb(zone, arguments))
        })
    }

    pub(crate) fn bind<A: FromLuaMulti, R: IntoLuaMulti>(
        &self,
        name: &str,
        access: Access,
        body: impl Fn(&Lua, &mut Zone<'_>, &Budget, A) -> Result<R> + Send + 'static,
    ) -> Result<()> {
        let (budget, own_name) = (self.machine.budget.clone(), name.to_owned());
        let function = move |lua: &Lua, values: MultiValue| {
            budget.charge_for_texts(&values)?;
            A::from_lua_multi(values.clone(), lua)
                .and_then(|arguments| borrow(access, |zone| body(lua, zone, &budget, arguments)))
                .map_err(|error| explained(error, &own_name, &values))
        };
        self.table.set(name, self.machine.function(function)?)
    }
}

fn charge_for_all(zone: &Zone<'_>, budget: &Budget) -> Result<()> {
    budget.charge(zone.population() / ENTITIES_A_STEP)
}

pub(crate) fn custom_table(
    lua: &Lua,
    custom: Option<&BTreeMap<String, String>>,
) -> Result<Option<Table>> {
    custom
        .map(|all| lua.create_table_from(all.iter().map(|(key, value)| (&**key, &**value))))
        .transpose()
}

pub(crate) fn install(machine: &Machine) -> Result<Table> {
    let (lua, table) = (&machine.lua, machine.global_table("zone")?);
    let zone = Binder { machine, table: &table };
    table.set("state", lua.create_table()?)?;
    table.set_metatable(Some(with_fields(machine, fields(machine)?)?))?;

    zone.search("players", |zone, ()| Ok(entities(zone.players())))?;
    zone.search("named", |zone, name: String| Ok(entities(zone.named(&name))))?;
    zone.search("objects", |zone, class: String| Ok(entities(zone.objects(&class))))?;
    zone.search("within", |zone, (radius, centre): (f32, Place)| {
        Ok(entities(zone.within(centre.required()?, radius)))
    })?;
    zone.search("in_region", |zone, name: String| {
        zone.in_region(&name)
            .map(entities)
            .ok_or_else(|| Error::runtime("the zone has no such region"))
    })?;
    zone.ask("entity", |zone, Whole(number): Whole<u32>| zone.entity(number).map(Entity))?;
    zone.ask("place", |zone, name: String| zone.place(&name).map(Position))?;
    zone.ask("can_stand", |zone, Place(point)| point.is_some_and(|point| zone.can_stand(point)))?;
    zone.bind("item", Access::Look, |lua, zone, _, Whole(template)| {
        let Some(item) = zone.item(template) else { return Ok(None) };
        let table = lua.create_table_from([
            ("max_stack", item.max_stack),
            ("value", item.value),
            ("required_level", item.required_level),
        ])?;
        table.raw_set("kind", item.kind)?;
        table.raw_set("rarity", item.rarity)?;
        table.raw_set("name", item.name)?;
        table.raw_set("slot", item.slot)?;
        table.raw_set("custom", custom_table(lua, Some(item.custom))?)?;
        Ok(Some(table))
    })?;
    zone.ask("translate", |zone, (text, Entity(player)): (String, _)| {
        zone.translate(&text, player).to_owned()
    })?;
    zone.bind("npc_custom", Access::Look, |lua, zone, _, npc: String| {
        custom_table(lua, zone.npc_custom(&npc))
    })?;
    zone.bind("spell_custom", Access::Look, |lua, zone, _, spell: String| {
        custom_table(lua, zone.spell_custom(&spell))
    })?;

    zone.verb("spawn", |zone, (npc, at): (String, Place)| {
        zone.spawn_at(&npc, at.required()?).map(Entity).map_err(thrown)
    })?;
    zone.bind(
        "set_spawner",
        Access::Change,
        |_, zone, budget, (name, Flag(is_on)): (String, _)| {
            const STEPS_A_SPAWN: usize = 40;
            let before = zone.population();
            zone.set_spawner(&name, is_on).map_err(thrown)?;
            budget.charge(
                before / ENTITIES_A_STEP + before.abs_diff(zone.population()) * STEPS_A_SPAWN,
            )
        },
    )?;
    zone.verb("drop_loot", |zone, (table, owner, at): (String, Option<Entity>, Place)| {
        let loot = zone.drop_loot(&table, at.required()?, owner.map(|owner| owner.0));
        Ok(loot.map_err(thrown)?.map(Entity))
    })?;
    zone.verb("place_chest", |zone, (table, name, at): (String, String, Place)| {
        zone.place_chest(&table, &name, at.required()?).map(Entity).map_err(thrown)
    })?;
    zone.wide_verb("send_to_instance", |zone, (players, to, Place(at)): (Table, String, _)| {
        zone.send_to_instance(&players_in(&players, zone)?, &to, at).map_err(thrown)
    })?;
    zone.wide_verb(
        "join_instance",
        |zone, (players, to, Key(key), Place(at)): (Table, String, _, _)| {
            zone.join_instance(&players_in(&players, zone)?, &to, &key, at).map_err(thrown)
        },
    )?;
    zone.verb("set_tax", |zone, (guild, percent): (Option<Whole<u64>>, Option<f64>)| {
        let percent = percent.or(guild.is_none().then_some(0.0)).unwrap_or(f64::NAN);
        zone.set_tax(guild.map(|id| id.0), percent).map_err(thrown)
    })?;
    zone.wide_verb("announce", |zone, Text(text)| zone.announce(&text).map_err(thrown))?;
    zone.verb("announce_to_world", |zone, Text(text)| {
        zone.announce_to_world(&text).map_err(thrown)
    })?;
    zone.bind("publish", Access::Change, |lua, zone, budget, (topic, body): (String, Value)| {
        zone.publish(&topic, &text_of(&body, lua, budget)?).map_err(thrown)
    })?;

    let (doors, methods) = (door_metatable(machine)?, lua.create_table()?);
    let door = Binder { machine, table: &methods };
    door.bind("set_open", Access::Change, |_, zone, budget, (door, Flag(is_open))| {
        charge_for_all(zone, budget).and_then(|()| budget.charge(zone.map_objects()))?;
        zone.set_door(&name_of(door)?, is_open).map_err(thrown)
    })?;
    let set_open: Function = methods.get("set_open")?;
    zone.bind("door", Access::Look, move |lua, zone, _, name: String| {
        if zone.is_door_open(&name).is_none() {
            return Ok(None);
        }
        let door = lua.create_table_from([("name", name)])?;
        door.raw_set("set_open", &set_open)?;
        door.set_metatable(Some(doors.clone())).map(|()| Some(door))
    })?;
    Ok(table)
}

fn players_in(list: &Table, zone: &Zone<'_>) -> Result<Vec<EntityId>> {
    if list.raw_len() > zone.population() {
        return Err(Error::runtime("the list is longer than the layer has players"));
    }
    list.sequence_values().map(|player| player.map(|Entity(id)| id)).collect()
}

/// As a body, which must be UTF-8.
pub(crate) fn text_of(body: &Value, lua: &Lua, budget: &Budget) -> Result<String> {
    String::from_utf8(json::body_of(body, lua, budget)?).map_err(Error::runtime)
}

fn fields(machine: &Machine) -> Result<Table> {
    let table = machine.lua.create_table()?;
    let fields = Binder { machine, table: &table };
    fields.ask("name", |zone, ()| zone.name().to_owned())?;
    fields.ask("layer", |zone, ()| zone.layer())?;
    fields.ask("key", |zone, ()| zone.key().map(String::from))?;
    fields.ask("time", |zone, ()| zone.time())?;
    fields.ask("utc", |zone, ()| zone.utc())?;
    Ok(table)
}

fn name_of(door: Table) -> Result<String> {
    door.raw_get("name")
}

fn door_metatable(machine: &Machine) -> Result<Table> {
    let table = machine.lua.create_table()?;
    let door = Binder { machine, table: &table };
    door.bind("is_open", Access::Look, |_, zone, _, door| Ok(zone.is_door_open(&name_of(door)?)))?;
    with_fields(machine, table)
}

/// A metatable whose fields are the results of these functions.
pub(crate) fn with_fields(machine: &Machine, fields: Table) -> Result<Table> {
    let metatable = machine.lua.create_table_from([("fields", &fields)])?;
    let (read, write): (Function, Function) = machine.helper("computer", fields)?;
    metatable.set("__index", read)?;
    metatable.set("__newindex", write)?;
    Ok(metatable)
}
