//! `npcs.toml`: NPCs, the state machines that drive them, and resource nodes.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Deserialize;
use toml::Spanned;

use super::economy::check_templates;
use super::problem::unknown;
use super::toml_file::{TomlFile, Within};
use super::{Catalog, Combat, Economy, Problems, Stats, Vocabulary};
use crate::base::TemplateId;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Bestiary {
    pub(crate) npc: BTreeMap<String, Arc<NpcTemplate>>,
    pub(crate) ai: BTreeMap<String, Arc<Machine>>,
    pub(crate) node: BTreeMap<String, Arc<NodeTemplate>>,
}

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct NpcTemplate {
    pub(crate) greeting: String,
    /// Only a hostile NPC fights players, and can be fought.
    pub(crate) hostile: bool,
    pub(crate) stats: Stats,
    #[serde(with = "Within::<f32, 0, 1000>")]
    pub(crate) speed: f32,
    pub(crate) weapons: Vec<Weapon>,
    pub(crate) spells: Vec<NpcSpell>,
    pub(crate) ai: Option<Spanned<String>>,
    pub(crate) experience: u32,
    pub(crate) loot: Option<Spanned<String>>,
    #[serde(with = "Within::<f32, 0, 100_000>")]
    pub(crate) sight: f32,
    /// How far from home it wanders.
    #[serde(with = "Within::<f32, 0, 100_000>")]
    pub(crate) roam: f32,
    /// How far from home counts as too far.
    #[serde(with = "Within::<f32, 0, 100_000>")]
    pub(crate) leash: f32,
    #[serde(with = "Within::<f64, 0, 31_536_000>")]
    pub(crate) respawn_seconds: f64,
}

impl Default for NpcTemplate {
    fn default() -> Self {
        Self {
            greeting: String::new(),
            hostile: false,
            stats: Stats::new(),
            speed: 3.0,
            weapons: Vec::new(),
            spells: Vec::new(),
            ai: None,
            experience: 0,
            loot: None,
            sight: 6.0,
            roam: 4.0,
            leash: 15.0,
            respawn_seconds: 30.0,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Weapon {
    /// Added to its bearer's `attack`.
    pub(crate) attack: i32,
    #[serde(with = "Within::<f32, 0, 100_000>")]
    pub(crate) range: f32,
    pub(crate) cooldown_ms: u32,
    #[serde(skip)]
    pub(crate) ammunition: Option<TemplateId>,
}

/// Bare hands.
impl Default for Weapon {
    fn default() -> Self {
        Self { attack: 0, range: 2.0, cooldown_ms: 1000, ammunition: None }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct NpcSpell {
    pub(crate) spell: Spanned<String>,
    /// It is cast only once the NPC's health is below this share.
    pub(crate) below_health: Option<f32>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct NodeTemplate {
    pub(crate) template: Spanned<TemplateId>,
    /// How many units it gives, one at a time, before it is gone.
    #[serde(with = "Within::<u32, 1, 1_000_000_000>")]
    pub(crate) units: u32,
    #[serde(with = "Within::<f64, 0, 3600>")]
    pub(crate) gather_seconds: f64,
    #[serde(with = "Within::<f64, 0, 31_536_000>")]
    pub(crate) respawn_seconds: f64,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Machine {
    pub(crate) start: Spanned<String>,
    pub(crate) states: BTreeMap<String, Arc<State>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct State {
    #[serde(rename = "do")]
    pub(crate) behaviour: Spanned<Behaviour>,
    /// It is `done` after this long, whatever it does.
    pub(crate) seconds: Option<f64>,
    /// Where `travel` goes.
    pub(crate) zone: Option<Spanned<String>>,
    #[serde(default)]
    pub(crate) on: BTreeMap<Trigger, Spanned<String>>,
}

#[derive(Clone, PartialEq, Eq, Deserialize)]
#[serde(from = "String")]
pub(crate) enum Behaviour {
    Idle,
    Wander,
    Patrol,
    Gather,
    Chase,
    Attack,
    Flee,
    GoHome,
    Travel,
    /// One that a studio has registered.
    Custom(String),
}

impl Behaviour {
    const STOCK: [(&str, Self); 9] = [
        ("idle", Self::Idle),
        ("wander", Self::Wander),
        ("patrol", Self::Patrol),
        ("gather", Self::Gather),
        ("chase", Self::Chase),
        ("attack", Self::Attack),
        ("flee", Self::Flee),
        ("go_home", Self::GoHome),
        ("travel", Self::Travel),
    ];
}

impl From<String> for Behaviour {
    fn from(name: String) -> Self {
        Self::STOCK
            .into_iter()
            .find(|(stock, _)| *stock == name)
            .map_or(Self::Custom(name), |(_, stock)| stock)
    }
}

/// In the order in which they are tried.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Trigger {
    FarFromHome,
    Hurt,
    Attacked,
    AllyAttacked,
    EnemySeen,
    TargetLost,
    InRange,
    Done,
}

/// What `npcs.toml` refers to. A part that failed to load is `None`, and goes unchecked.
pub(super) struct References<'a> {
    pub(super) catalog: Option<&'a Catalog>,
    pub(super) economy: Option<&'a Economy>,
    pub(super) combat: Option<&'a Combat>,
    pub(super) zones: Option<&'a [&'a str]>,
    pub(super) vocabulary: &'a Vocabulary,
}

impl Bestiary {
    pub(super) fn check(&self, file: &TomlFile, known: &References<'_>, problems: &mut Problems) {
        check_templates(
            self.node.values().map(|node| &node.template),
            file,
            known.catalog,
            problems,
        );
        for npc in self.npc.values() {
            npc.ai.iter().for_each(|name| file.require("ai", name, &self.ai, problems));
            if let (Some(economy), Some(name)) = (known.economy, &npc.loot) {
                file.require("loot", name, &economy.loot, problems);
            }
            for (combat, entry) in known.combat.iter().cycle().zip(&npc.spells) {
                file.require("spell", &entry.spell, &combat.spell, problems);
            }
        }
        for machine in self.ai.values() {
            let targets = machine.states.values().flat_map(|state| state.on.values());
            targets
                .chain([&machine.start])
                .for_each(|name| file.require("state", name, &machine.states, problems));
            for state in machine.states.values() {
                if let Err(message) = state.check(known, problems) {
                    problems.add(file.problem(state.behaviour.span(), message));
                }
            }
        }
    }
}

impl State {
    fn check(&self, known: &References<'_>, problems: &Problems) -> Result<(), String> {
        let custom = || known.vocabulary.behaviours.iter().map(String::as_str);
        match (self.behaviour.get_ref(), self.zone.as_ref().map(|zone| zone.get_ref().as_str())) {
            _ if self.seconds.is_some_and(|seconds| !(0.0..=1e9).contains(&seconds)) => {
                Err("`seconds` is out of range".into())
            }
            (Behaviour::Custom(name), _) if !custom().any(|registered| registered == name) => {
                Err(unknown(
                    "behaviour",
                    name,
                    Behaviour::STOCK.map(|(stock, _)| stock).into_iter().chain(custom()),
                ))
            }
            (Behaviour::Travel, None) if !problems.may_hide("zone") => {
                Err("`travel` needs a `zone`".into())
            }
            (_, Some(zone)) if !problems.may_hide(zone) => match known.zones {
                Some(zones) if !zones.contains(&zone) => {
                    Err(unknown("zone", zone, zones.iter().copied()))
                }
                _ => Ok(()),
            },
            _ => Ok(()),
        }
    }
}
