//! One layer's scripts: loading them, and calling their handlers.

use std::mem;
use std::sync::{Arc, LazyLock, Mutex};

use mlua::{BString, Function, Result, Table};
use zoneline_content::{SCRIPTS, Scripts};
use zoneline_model::{EntityId, Refusal};
use zoneline_sim::{Attempt, Event, Field, Hit, Kind, LayerScripts, MAX_FIELDS, QuestStep, Zone};

use crate::costs::Costs;
use crate::faults::{diagnose, verdict_of};
use crate::handlers::{self, Handler, Handlers, Hook};
use crate::lent::{Access, IN_A_ZONE};
use crate::machine::{Machine, lock, open, own_bytecode};
use crate::task_table::Origin;
use crate::tasks::Tasks;
use crate::values::{Amount, Argument, Entity};
use crate::{entities, waits, zone_table};

/// For each event and each attempt, a function that makes its table and calls a handler. Luau makes
/// a table several times faster than calls from Rust do.
static CALLERS: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let callers = |kinds: &[Kind], actor: &str| -> String {
        let caller = |(_, fields): &Kind| {
            let entries: String =
                fields.iter().map(|field| format!("{field} = {field},")).collect();
            let parameters: String = fields.iter().map(|field| format!("{field},")).collect();
            format!(
                "function(handler, {actor} {parameters} _) return handler({actor} {{{entries}}}) end,"
            )
        };
        kinds.iter().map(caller).collect()
    };
    own_bytecode(&format!(
        "return {{{}}}, {{{}}}",
        callers(Event::KINDS, ""),
        callers(Attempt::KINDS, "actor,")
    ))
});

pub(crate) struct Layer {
    machine: Machine,
    costs: Arc<Costs>,
    tasks: Arc<Tasks>,
    handlers: Arc<Mutex<Handlers>>,
    event_callers: Vec<Function>,
    veto_callers: Vec<Function>,
    /// The scripts that it tried last, and how many it has tried.
    latest: Mutex<(Arc<Scripts>, u64)>,
}

impl Layer {
    pub(crate) fn new(costs: Arc<Costs>) -> Result<Self> {
        let machine = Machine::new(IN_A_ZONE)?;
        let (tasks, handlers) = (Tasks::new(&machine), Arc::default());
        handlers::install(&machine, &zone_table::install(&machine)?, &tasks, &handlers)?;
        waits::install(&machine, &tasks, &entities::install(&machine)?)?;
        let (event_callers, veto_callers) = open(&machine.lua, "", &CALLERS, None)?.call(())?;
        Ok(Self {
            machine,
            costs,
            tasks,
            handlers,
            event_callers,
            veto_callers,
            latest: Mutex::default(),
        })
    }

    pub(crate) fn lua(&self) -> &mlua::Lua {
        &self.machine.lua
    }

    fn handlers(&self, hook: Hook) -> Option<Arc<Vec<Handler>>> {
        lock(&self.handlers).get(&hook)
    }

    fn handler(&self, hook: Hook) -> Option<Handler> {
        self.handlers(hook)?.first().cloned()
    }

    /// Returns whether every file ran to its end, or to its first wait.
    fn run_files(&self, zone: &mut Zone<'_>, scripts: &Scripts, generation: u64) -> bool {
        let run = match self.machine.begin_load() {
            Ok(run) => run,
            Err(error) => {
                zone.report(diagnose(&error, SCRIPTS));
                return false;
            }
        };
        let failures = scripts.in_folder(SCRIPTS).filter(|&name| {
            let origin = Origin { tally: self.costs.tally_of(name), generation, is_of_load: true };
            !self.tasks.start_now(zone, &origin, &run, name)
        });
        failures.count() == 0
    }
}

impl LayerScripts for Layer {
    fn load(&self, zone: &mut Zone<'_>) {
        let (scripts, limit) =
            (zone.content().scripts.clone(), zone.content().limits.script_memory_bytes);
        let generation = {
            let (latest, count) = &mut *lock(&self.latest);
            *count += 1;
            (!mem::replace(latest, scripts.clone()).has_the_text_of(&scripts)).then_some(*count)
        };
        // Scripts that have filled the memory must not keep their replacements out.
        let room = if generation.is_some() { self.lua().used_memory() } else { 0 };
        let _ = self.lua().set_memory_limit(room + limit as usize);
        let Some(generation) = generation else { return };

        let old_scripts = self.machine.set_scripts(scripts.clone());
        let old_handlers =
            mem::replace(&mut *lock(&self.handlers), Handlers::of_generation(generation));
        // With none to go back to, one broken file must not take the others' vetoes along.
        if self.run_files(zone, &scripts, generation) || old_handlers.generation == 0 {
            self.tasks.cancel_loads(zone, |other| other != generation);
            drop(old_handlers);
        } else {
            self.tasks.cancel_loads(zone, |other| other == generation);
            self.machine.set_scripts(old_scripts);
            *lock(&self.handlers) = old_handlers;
        }
        let _ = self.lua().gc_collect().and(self.lua().set_memory_limit(limit as usize));
    }

    fn on_message(
        &self,
        zone: &mut Zone<'_>,
        player: EntityId,
        kind: &str,
        body: &[u8],
    ) -> Option<std::result::Result<(), Refusal>> {
        let Handler { function, origin } = self.handler(Hook::Message(kind.to_owned()))?;
        let arguments = (Entity(player), BString::from(body));
        Some(
            zone.defer_reply()
                .map(|reply| self.tasks.start(zone, &origin, (&function, arguments), Some(reply))),
        )
    }

    fn on_event(&self, zone: &mut Zone<'_>, event: &Event) {
        for Handler { function, origin } in
            self.handlers(Hook::Event(event.kind())).iter().flat_map(|all| all.iter())
        {
            let [a, b, c, d] = arguments(event.fields());
            let (caller, arguments) = (&self.event_callers[event.kind()], (function, a, b, c, d));
            match event {
                // The player is gone by the next tick.
                Event::Leaving { .. } | Event::LoggedOut { .. } => {
                    self.tasks.start_now(zone, origin, caller, arguments);
                }
                _ => self.tasks.start(zone, origin, (caller, arguments), None),
            }
        }
        if let Event::Published { topic, body, .. } = event {
            for Handler { function, origin } in
                self.handlers(Hook::Topic(topic.clone())).iter().flat_map(|all| all.iter())
            {
                self.tasks.start(zone, origin, (function, body.as_str()), None);
            }
        }
    }

    fn permit(
        &self,
        zone: &mut Zone<'_>,
        actor: EntityId,
        attempt: &Attempt,
    ) -> std::result::Result<(), Refusal> {
        for Handler { function, origin } in
            self.handlers(Hook::Veto(attempt.kind())).iter().flat_map(|all| all.iter())
        {
            let [a, b, c, d] = arguments(attempt.fields());
            let call = (&self.veto_callers[attempt.kind()], (function, Entity(actor), a, b, c, d));
            let answer = self.tasks.call(zone, Access::Look, origin, call);
            verdict_of(answer)?;
        }
        Ok(())
    }

    fn damage(&self, zone: &mut Zone<'_>, hit: &Hit, damage: u32) -> u32 {
        let damage_type = zone.damage_type(hit).map(String::from);
        let describe = |damage: u32| -> Result<Table> {
            let table = self.lua().create_table_from([
                ("power", hit.power),
                ("armour", hit.armour),
                ("damage", damage),
            ])?;
            table.raw_set("attacker", Entity(hit.attacker))?;
            table.raw_set("target", Entity(hit.target))?;
            table.raw_set("resistance", hit.resistance)?;
            table.raw_set("damage_type", damage_type.as_deref())?;
            table.raw_set("critical", hit.critical).map(|()| table)
        };
        let formulas = self.handlers(Hook::Damage);
        formulas.iter().flat_map(|all| all.iter()).fold(
            damage,
            |damage, Handler { function, origin }| {
                let answer = describe(damage).ok().map(|hit| {
                    self.tasks.call::<Option<f64>>(zone, Access::Look, origin, (function, hit))
                });
                answer
                    .and_then(std::result::Result::ok)
                    .flatten()
                    .map_or(damage, |amount| amount.round() as u32)
            },
        )
    }

    fn behave(
        &self,
        zone: &mut Zone<'_>,
        behaviour: &str,
        npc: EntityId,
        target: Option<EntityId>,
    ) -> Option<bool> {
        let Handler { function, origin } = self.handler(Hook::Behaviour(behaviour.to_owned()))?;
        Some(
            self.tasks.call(
                zone,
                Access::Change,
                &origin,
                (&function, (Entity(npc), target.map(Entity))),
            ) == Ok(true),
        )
    }

    fn use_item(
        &self,
        zone: &mut Zone<'_>,
        effect_type: u32,
        player: EntityId,
        value: u32,
    ) -> Option<()> {
        let Handler { function, origin } = self.handler(Hook::ItemEffect(effect_type))?;
        // The item is already spent.
        self.tasks.start_now(zone, &origin, &function, (Entity(player), value));
        Some(())
    }

    fn quest_step(
        &self,
        zone: &mut Zone<'_>,
        command: &str,
        step: &mut QuestStep<'_>,
    ) -> Option<bool> {
        let Handler { function, origin } = self.handler(Hook::QuestCommand(command.to_owned()))?;
        let Ok(look) = describe_step(self.lua(), step) else { return Some(false) };
        let is_done = self.tasks.call(
            zone,
            Access::Change,
            &origin,
            (&function, (Entity(step.player), &look)),
        );
        step.count = look.raw_get("count").map_or(step.count, |Amount(count)| count);
        Some(is_done == Ok(true))
    }
}

fn arguments(fields: [Field<'_>; MAX_FIELDS]) -> [Argument<'_>; MAX_FIELDS] {
    fields.map(Argument)
}

fn describe_step(lua: &mlua::Lua, step: &QuestStep<'_>) -> Result<Table> {
    let (look, all) = (lua.create_table_from([("count", step.count)])?, 0..step.argument_count());
    look.raw_set(
        "numbers",
        lua.create_sequence_from(all.clone().map(|index| step.number(index)))?,
    )?;
    look.raw_set("texts", lua.create_sequence_from(all.map(|index| step.text(index)))?)?;
    if let Some(event) = step.event {
        let (name, fields) = Event::KINDS[event.kind()];
        look.raw_set("event_name", name)?;
        look.raw_set(
            "event",
            lua.create_table_from(fields.iter().copied().zip(arguments(event.fields())))?,
        )?;
    }
    Ok(look)
}
