//! The fields and methods of an entity.

use std::collections::BTreeMap;

use mlua::{Error, Function, IntoLua, LightUserData, Lua, Result, Table, Value};
use zoneline_model::{EntityId, Refusal};
use zoneline_sim::{Action, CarriedItem, QuestProgress, Zone};

use crate::lent::Access;
use crate::machine::Machine;
use crate::values::{
    Amount, Entity, Place, Position, Text, Whole, code_of, entities, require_here, thrown,
};
use crate::zone_table::{Binder, custom_table};
use crate::{fighting, json, society};

/// Returns the table of methods, to which a layer adds those that wait.
pub(crate) fn install(machine: &Machine) -> Result<Table> {
    let lua = &machine.lua;
    let (fields, methods) = (lua.create_table()?, lua.create_table()?);
    bind_fields(&Binder { machine, table: &fields })?;
    fighting::bind_fields(&Binder { machine, table: &fields })?;
    society::bind_fields(&Binder { machine, table: &fields })?;
    let binder = Binder { machine, table: &methods };
    bind_questions(&binder)?;
    bind_verbs(&binder)?;
    bind_actions(&binder)?;
    fighting::bind_methods(&binder)?;

    let metatable = lua.create_table_from([("fields", &fields), ("methods", &methods)])?;
    metatable.set("__index", machine.helper::<Function>("indexer", (&methods, &fields))?)?;
    metatable.set("__newindex", machine.helper::<Function>("guard", ())?)?;
    metatable.set("__metatable", "entity")?;
    Binder { machine, table: &metatable }.ask("__tostring", |zone, Entity(id)| {
        format!("{} #{id}", zone.last_seen(id).map(|seen| seen.name).unwrap_or_default())
    })?;
    lua.set_type_metatable::<LightUserData>(Some(metatable));
    Ok(methods)
}

fn bind_fields(field: &Binder<'_>) -> Result<()> {
    field.table.set("id", field.machine.lua.create_function(|_, Entity(id)| Ok(u32::from(id)))?)?;
    field.ask("exists", |zone, Entity(id)| zone.kind(id).is_some())?;
    field.ask("name", |zone, Entity(id)| zone.last_seen(id).map(|seen| seen.name))?;
    field.ask("position", |zone, Entity(id)| {
        zone.last_seen(id).map(|seen| Position(seen.position))
    })?;
    field.ask("kind", |zone, Entity(id)| {
        zone.last_seen(id).map(|seen| word(seen.kind.as_str_name(), "ENTITY_KIND_"))
    })?;
    field.ask("health", |zone, Entity(id)| zone.health(id).unwrap_or(0))?;
    field.ask("max_health", |zone, Entity(id)| zone.max_health(id).unwrap_or(0))?;
    field.ask("mana", |zone, Entity(id)| zone.mana(id))?;
    field.ask("target", |zone, Entity(id)| zone.target(id).map(Entity))?;
    field.ask("ai_state", |zone, Entity(id)| zone.ai_state(id).map(String::from))?;
    field.ask("team", |zone, Entity(id)| zone.team(id).map(String::from))?;
    field.ask("class", |zone, Entity(id)| zone.class(id).map(String::from))?;
    field.bind("custom", Access::Look, |lua, zone, _, Entity(id)| {
        let last = zone.last_seen(id).filter(|seen| seen.kind == zoneline_proto::EntityKind::Npc);
        let custom = zone.custom(id).or_else(|| zone.npc_custom(&last?.name));
        custom_table(lua, Some(custom.unwrap_or(&BTreeMap::new())))
    })?;
    field.ask("character_id", |zone, Entity(id)| {
        zone.last_seen(id)?.character_id.map(|id| id as f64)
    })?;
    field.ask("level", |zone, Entity(id)| zone.level(id))?;
    field.ask("money", |zone, Entity(id)| zone.money(id).map(|money| money as f64))
}

fn bind_questions(entity: &Binder<'_>) -> Result<()> {
    entity.ask("stat", |zone, (Entity(id), name): (_, String)| zone.stat(id, &name))?;
    entity.ask("has_buff", |zone, (Entity(id), name): (_, String)| zone.has_buff(id, &name))?;
    entity.ask("get_property", |zone, (Entity(id), key): (_, String)| {
        zone.property(id, &key).map(String::from)
    })?;
    entity.ask("can_see", |zone, (Entity(id), Entity(other))| zone.can_see(id, other))?;
    entity.ask("can_reach", |zone, (Entity(id), Entity(other))| zone.can_reach(id, other))?;
    entity.ask("is_enemy", |zone, (Entity(id), Entity(other))| zone.is_enemy(id, other))?;
    entity.bind("nearby", Access::Look, |_, zone, budget, (Entity(id), radius)| {
        let found = zone.nearby(id, radius);
        budget.charge(4 * found.len()).map(|()| entities(found))
    })?;
    entity.ask("count", |zone, (Entity(id), Whole(template))| zone.count(id, template) as f64)?;
    entity.ask("get_state", |zone, (Entity(id), key): (_, String)| {
        zone.state(id, &key).map(String::from)
    })?;
    entity.search("party", |zone, Entity(id)| Ok(entities(zone.party(id))))?;
    entity.bind("equipment", Access::Look, |lua, zone, _, Entity(id)| equipment(lua, zone, id))?;
    entity.bind("items", Access::Look, |lua, zone, budget, Entity(id)| {
        let items = zone.items(id);
        budget.charge(8 * items.len())?;
        items.iter().map(|item| carried(lua, item)).collect::<Result<Vec<_>>>()
    })?;
    entity
        .ask("quest_runs", |zone, (Entity(id), quest): (_, String)| zone.quest_runs(id, &quest))?;
    entity.ask("has_chosen", |zone, (Entity(id), quest, option): (_, String, String)| {
        zone.has_chosen(id, &quest, &option)
    })?;
    entity.bind("quest", Access::Look, |_, zone, _, (Entity(id), name): (_, String)| {
        Ok(
            match zone
                .quest(id, &name)
                .ok_or_else(|| Error::runtime("there is no such player or quest"))?
            {
                QuestProgress::Active { step, count, .. } => ("active", Some(step), Some(count)),
                QuestProgress::Finished => ("finished", None, None),
                _ => ("not_started", None, None),
            },
        )
    })
}

fn bind_verbs(entity: &Binder<'_>) -> Result<()> {
    entity
        .wide_verb("say", |zone, (Entity(id), Text(text))| zone.say(id, &text).map_err(thrown))?;
    entity.verb("hurt", |zone, (Entity(id), Amount(amount), by): (_, _, Option<Entity>)| {
        zone.hurt(id, amount, by.map(|by| by.0)).map_err(thrown)
    })?;
    entity.verb("heal", |zone, (Entity(id), Amount(amount))| {
        require_here(zone, id).map(|()| zone.heal(id, amount))
    })?;
    entity.verb("revive", |zone, Entity(id)| zone.revive(id).map_err(thrown))?;
    entity.verb("teleport", |zone, (Entity(id), to): (_, Place)| {
        zone.teleport(id, to.required()?).map_err(thrown)
    })?;
    entity.verb("despawn", |zone, Entity(id)| zone.despawn(id).map_err(thrown))?;
    entity.verb(
        "buff",
        |zone, (Entity(id), name, stats, seconds): (_, String, BTreeMap<String, i32>, f64)| {
            let stats: Vec<_> = stats.iter().map(|(stat, &value)| (stat.as_str(), value)).collect();
            zone.buff(id, &name, &stats, seconds).map_err(thrown)
        },
    )?;
    entity.verb("set_team", |zone, (Entity(id), Text(team))| {
        zone.set_team(id, &team).map_err(thrown)
    })?;
    entity.verb("set_target", |zone, (Entity(id), target): (_, Option<Entity>)| {
        zone.set_target(id, target.map(|target| target.0)).map_err(thrown)
    })?;
    entity.verb("set_ai_state", |zone, (Entity(id), state): (_, String)| {
        zone.set_ai_state(id, &state).map_err(thrown)
    })?;
    entity.verb("set_property", |zone, (Entity(id), key, Text(value)): (_, String, _)| {
        zone.set_property(id, &key, &value).map_err(thrown)
    })?;

    entity.bind(
        "set_state",
        Access::Change,
        |_, zone, budget, (Entity(id), key, Text(value)): (_, String, _)| {
            budget.charge(zone.state_keys(id))?;
            zone.set_state(id, &key, &value).map_err(thrown)
        },
    )?;
    entity.verb("tell", |zone, (Entity(id), Text(text))| zone.tell(id, &text).map_err(thrown))?;
    entity.verb("teach", |zone, (Entity(id), spell): (_, String)| {
        zone.teach(id, &spell).map_err(thrown)
    })?;
    entity.verb("give_experience", |zone, (Entity(id), Amount(amount))| {
        zone.give_experience(id, amount.into()).map_err(thrown)
    })?;
    entity.verb("start_quest", |zone, (Entity(id), quest): (_, String)| {
        Ok(outcome(zone.start_quest(id, &quest)))
    })?;
    entity.verb("advance_quest", |zone, (Entity(id), quest): (_, String)| {
        Ok(outcome(zone.advance_quest(id, &quest)))
    })?;
    entity.verb("transfer", |zone, (Entity(id), to, Place(at)): (_, String, _)| {
        zone.transfer(id, &to, at).map_err(thrown)
    })?;
    entity.bind(
        "send",
        Access::Change,
        |lua, zone, budget, (Entity(id), kind, body): (_, String, Value)| {
            require_here(zone, id)?;
            budget.charge(kind.len())?;
            json::body_of(&body, lua, budget).map(|body| zone.send(id, &kind, &body))
        },
    )
}

/// The game may refuse these for its own reasons, which is no error.
fn bind_actions(entity: &Binder<'_>) -> Result<()> {
    let act = |zone: &mut Zone<'_>, id, action| {
        require_here(zone, id).map(|()| outcome(zone.act(id, action)))
    };
    entity.verb("stop", move |zone, Entity(id)| act(zone, id, Action::Stop))?;
    entity.verb("move_to", move |zone, (Entity(id), to): (_, Place)| {
        act(zone, id, Action::walk_to(to.required()?))
    })?;
    let aimed: [(_, fn(_) -> _); 4] = [
        ("follow", Action::Follow),
        ("attack", Action::Attack),
        ("strike", Action::Strike),
        ("gather", Action::Gather),
    ];
    for (name, action) in aimed {
        entity
            .verb(name, move |zone, (Entity(id), Entity(target))| act(zone, id, action(target)))?;
    }
    entity.verb("orbit", move |zone, (Entity(id), Entity(target), radius)| {
        act(zone, id, Action::Orbit { target, radius })
    })?;
    entity.verb("cast", move |zone, (Entity(id), spell, target): (_, _, Option<Entity>)| {
        act(zone, id, Action::Cast { spell, target: target.map_or(id, |target| target.0) })
    })?;
    entity.verb("cast_at", move |zone, (Entity(id), spell, at): (_, _, Place)| {
        act(zone, id, Action::CastAt { spell, at: at.required()? })
    })?;
    entity.verb("use_portal", move |zone, (Entity(id), to)| act(zone, id, Action::UsePortal(to)))
}

fn outcome(
    result: std::result::Result<(), Refusal>,
) -> (bool, Option<String>, Option<&'static str>) {
    let refusal = result.err();
    (refusal.is_none(), refusal.as_ref().map(Refusal::to_string), refusal.as_ref().map(code_of))
}

fn carried(lua: &Lua, item: &CarriedItem<'_>) -> Result<Table> {
    let table =
        lua.create_table_from([("template", item.template), ("quantity", item.quantity)])?;
    // A Luau number does not hold 64 bits.
    table.raw_set("id", item.id.to_string())?;
    table.raw_set("is_worn", item.is_worn)?;
    table.raw_set("text", custom_table(lua, Some(item.text))?).map(|()| table)
}

/// By slot.
fn equipment(lua: &Lua, zone: &Zone<'_>, player: EntityId) -> Result<Value> {
    let all = lua.create_table()?;
    for worn in zone.equipment(player) {
        let numbers = [
            ("template", worn.template),
            ("durability", worn.durability),
            ("upgrade_level", worn.upgrade_level),
        ];
        let item = lua.create_table_from(numbers)?;
        item.raw_set(
            "stats",
            lua.create_table_from(worn.stats.iter().map(|(stat, &value)| (&**stat, value)))?,
        )?;
        all.raw_set(word(worn.slot.as_str_name(), "EQUIPMENT_SLOT_"), item)?;
    }
    all.into_lua(lua)
}

fn word(constant: &str, prefix: &str) -> String {
    constant.trim_start_matches(prefix).to_lowercase()
}
