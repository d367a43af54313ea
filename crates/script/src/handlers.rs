//! What a layer's scripts have registered, and the functions of `zone` by which they do.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use mlua::{Error, FromLua, Function, Result, Table};
use zoneline_content::{FIRST_CUSTOM_EFFECT, Form, unknown};
use zoneline_sim::{Attempt, Event, Kind, Zone};

use crate::machine::{Machine, lock};
use crate::task_table::Origin;
use crate::tasks::Tasks;
use crate::values::{Whole, thrown};
use crate::zone_table::Binder;

const MAX_NAME_BYTES: usize = 200;
const MAX_HANDLERS: usize = 10_000;

/// What a handler is for.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Hook {
    /// By its place in `Event::KINDS`.
    Event(usize),
    /// Likewise, in `Attempt::KINDS`.
    Veto(usize),
    Damage,
    ItemEffect(u32),
    Message(String),
    Topic(String),
    Behaviour(String),
    QuestCommand(String),
}

#[derive(Clone)]
pub(crate) struct Handler {
    pub(crate) function: Function,
    pub(crate) origin: Origin,
}

/// Those of one load of the scripts.
#[derive(Default)]
pub(crate) struct Handlers {
    pub(crate) generation: u64,
    /// In the order in which they came.
    by_hook: BTreeMap<Hook, Arc<Vec<Handler>>>,
    count: usize,
}

impl Handlers {
    pub(crate) fn of_generation(generation: u64) -> Self {
        Self { generation, ..Self::default() }
    }

    pub(crate) fn get(&self, hook: &Hook) -> Option<Arc<Vec<Handler>>> {
        self.by_hook.get(hook).cloned()
    }

    fn add(&mut self, hook: Hook, function: Function, origin: Origin) -> Result<()> {
        let is_shared =
            matches!(hook, Hook::Event(_) | Hook::Veto(_) | Hook::Damage | Hook::Topic(_));
        let mistake = match self.by_hook.get(&hook) {
            _ if matches!(&hook, Hook::Message(name) | Hook::Behaviour(name) | Hook::QuestCommand(name) if name.len() > MAX_NAME_BYTES) =>
            {
                format!("a name has at most {MAX_NAME_BYTES} bytes")
            }
            // The new scripts register their own.
            _ if origin.generation != self.generation => {
                "a task from before a reload cannot add handlers".into()
            }
            _ if self.count == MAX_HANDLERS => {
                format!("a layer has at most {MAX_HANDLERS} handlers")
            }
            Some(earlier) if !is_shared => {
                format!("{} already has a handler for that", earlier[0].origin.tally.script)
            }
            _ => {
                let origin = Origin { is_of_load: false, ..origin };
                Arc::make_mut(self.by_hook.entry(hook).or_default())
                    .push(Handler { function, origin });
                self.count += 1;
                return Ok(());
            }
        };
        Err(Error::RuntimeError(mistake))
    }
}

/// What is wrong with the first argument of `zone.FUNCTION`, as far as its text shows.
pub(crate) fn mistake_in(function: &str, word: &str) -> Option<String> {
    match function {
        "on" => place_among(Event::KINDS, "event", word).err(),
        "allow" => place_among(Attempt::KINDS, "veto", word).err(),
        "quest_command" if Form::custom(word).has_a_stock_name() => {
            Some("a stock quest command starts with those words".into())
        }
        "item_effect" if word.parse().is_ok_and(|number: u32| number < FIRST_CUSTOM_EFFECT) => {
            Some(format!("a game's own effect types start at {FIRST_CUSTOM_EFFECT}"))
        }
        _ => None,
    }
}

fn place_among(kinds: &[Kind], what: &str, word: &str) -> std::result::Result<usize, String> {
    let names = || kinds.iter().map(|kind| kind.0);
    names().position(|name| name == word).ok_or_else(|| unknown(what, word, names()))
}

pub(crate) fn install(
    machine: &Machine,
    zone: &Table,
    tasks: &Arc<Tasks>,
    handlers: &Arc<Mutex<Handlers>>,
) -> Result<()> {
    let registry = Registry { binder: Binder { machine, table: zone }, tasks, handlers };
    registry.bind("on", |_, name: String| {
        place_among(Event::KINDS, "event", &name).map(Hook::Event).map_err(Error::RuntimeError)
    })?;
    registry.bind("allow", |_, name: String| {
        place_among(Attempt::KINDS, "veto", &name).map(Hook::Veto).map_err(Error::RuntimeError)
    })?;
    registry.bind("on_message", |_, kind| Ok(Hook::Message(kind)))?;
    registry.bind("subscribe", |zone, topic: String| {
        zone.subscribe(&topic).map(|()| Hook::Topic(topic)).map_err(thrown)
    })?;
    registry.bind("behaviour", |_, name| Ok(Hook::Behaviour(name)))?;
    registry.bind("quest_command", |_, pattern: String| {
        Ok(Hook::QuestCommand(Form::custom(&pattern).name()))
    })?;
    registry.bind("item_effect", |_, Whole(effect_type): Whole<u32>| {
        mistake_in("item_effect", &effect_type.to_string())
            .map_or(Ok(Hook::ItemEffect(effect_type)), |why| Err(Error::RuntimeError(why)))
    })?;
    let (tasks, handlers) = (tasks.clone(), handlers.clone());
    registry.binder.verb("damage", move |_, function| {
        lock(&handlers).add(Hook::Damage, function, tasks.origin()?)
    })
}

struct Registry<'a> {
    binder: Binder<'a>,
    tasks: &'a Arc<Tasks>,
    handlers: &'a Arc<Mutex<Handlers>>,
}

impl Registry<'_> {
    fn bind<A: FromLua + 'static>(
        &self,
        name: &str,
        hook: fn(&mut Zone<'_>, A) -> Result<Hook>,
    ) -> Result<()> {
        let (tasks, handlers) = (self.tasks.clone(), self.handlers.clone());
        self.binder.verb(name, move |zone, (subject, function): (A, Function)| {
            let hook = hook(zone, subject)?;
            lock(&handlers).add(hook, function, tasks.origin()?)
        })
    }
}
