//! What scripts can ask about a fight, and do in one beyond plain damage and healing.

use mlua::{Result, Table};

use crate::lent::Access;
use crate::values::{Entity, require_here, thrown};
use crate::zone_table::Binder;

pub(crate) fn bind_fields(field: &Binder<'_>) -> Result<()> {
    field.ask("casting", |zone, Entity(id)| zone.casting(id).map(String::from))?;
    field.ask("is_fighting", |zone, Entity(id)| zone.is_fighting(id))?;
    field.ask("faction", |zone, Entity(id)| zone.faction(id).map(String::from))?;
    field.ask("pet", |zone, Entity(id)| zone.pet(id).map(Entity))?;
    field.ask("owner", |zone, Entity(id)| zone.owner(id).map(Entity))?;
    field.ask("mount", |zone, Entity(id)| zone.mount(id).map(String::from))
}

pub(crate) fn bind_methods(entity: &Binder<'_>) -> Result<()> {
    entity.ask("stacks", |zone, (Entity(id), name): (_, String)| zone.stacks(id, &name))?;
    entity.bind("threats", Access::Look, |lua, zone, budget, Entity(id)| {
        let threats = zone.threats(id);
        budget.charge(4 * threats.len())?;
        let row = |(foe, amount)| {
            let row = lua.create_table_from([("amount", amount as f64)])?;
            row.raw_set("foe", Entity(foe)).map(|()| row)
        };
        threats.into_iter().map(row).collect::<Result<Vec<Table>>>()
    })?;
    entity.verb("apply_spell", |zone, (Entity(id), spell, by): (_, String, Option<Entity>)| {
        zone.apply_spell(id, &spell, by.map(|by| by.0)).map_err(thrown)
    })?;
    entity.verb("interrupt", |zone, Entity(id)| {
        require_here(zone, id).map(|()| zone.interrupt(id))
    })?;
    entity.verb("add_threat", |zone, (Entity(id), Entity(foe), amount): (_, _, f64)| {
        zone.add_threat(id, foe, amount.round() as i64).map_err(thrown)
    })?;
    entity.verb("set_faction", |zone, (Entity(id), faction): (_, Option<String>)| {
        zone.set_faction(id, faction.as_deref()).map_err(thrown)
    })?;
    entity.verb("set_pet", |zone, (Entity(id), npc): (_, Option<String>)| {
        zone.set_pet(id, npc.as_deref()).map_err(thrown)
    })
}
