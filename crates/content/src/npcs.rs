//! `npcs.toml`: NPCs, their state machines, factions and dialogues, and resource nodes.

use alloc::collections::BTreeMap;
use alloc::sync::Arc;

use serde::{Deserialize, Serialize};
use toml::Spanned;
use zoneline_model::prelude::*;
use zoneline_model::{Catalog, Stats, TemplateId, Weapon};

use crate::combat::Combat;
use crate::dialogue::Dialogue;
use crate::economy::{Economy, check_templates};
use crate::hints::Hints;
use crate::problem::Problems;
use crate::toml_file::TomlFile;
use crate::vocabulary::Vocabulary;
use crate::within::Within;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Bestiary {
    pub npc: BTreeMap<String, Arc<NpcTemplate>>,
    pub ai: BTreeMap<String, Arc<AiMachine>>,
    pub node: BTreeMap<String, Arc<NodeTemplate>>,
    pub faction: BTreeMap<String, Faction>,
    pub dialogue: BTreeMap<String, Dialogue>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Faction {
    /// Each is then its enemy too. It may name itself.
    enemies: Vec<Spanned<String>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Immunity {
    Stun,
    Root,
    Silence,
    Interrupt,
    Knockback,
    Taunt,
}

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct NpcTemplate {
    pub greeting: String,
    /// Only a hostile NPC fights players, and can be fought.
    pub hostile: bool,
    /// Against another who has one, it counts in place of `hostile`.
    pub faction: Option<Spanned<String>>,
    pub dialogue: Option<Spanned<String>>,
    pub immune: Vec<Immunity>,
    /// Whether it shrugs off blows that it could never return.
    pub evades: bool,
    pub stats: Stats,
    #[serde(with = "Within::<f32, 0, 1000>")]
    pub speed: f32,
    pub weapons: Vec<NpcWeapon>,
    pub spells: Vec<NpcSpell>,
    pub ai: Option<Spanned<String>>,
    pub experience: u32,
    pub loot: Option<Spanned<String>>,
    #[serde(with = "Within::<f32, 0, 100_000>")]
    pub sight: f32,
    /// How far from home it wanders.
    #[serde(with = "Within::<f32, 0, 100_000>")]
    pub roam: f32,
    /// How far from home counts as too far.
    #[serde(with = "Within::<f32, 0, 100_000>")]
    pub leash: f32,
    #[serde(with = "Within::<f64, 0, 31_536_000>")]
    pub respawn_seconds: f64,
    #[serde(deserialize_with = "crate::custom::as_texts")]
    pub custom: zoneline_model::Custom,
}

impl Default for NpcTemplate {
    fn default() -> Self {
        Self {
            greeting: String::new(),
            hostile: false,
            faction: None,
            dialogue: None,
            immune: Vec::new(),
            evades: true,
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
            custom: BTreeMap::new(),
        }
    }
}

impl NpcTemplate {
    /// By some player, at least.
    pub fn can_be_fought(&self) -> bool {
        self.hostile || self.faction.is_some()
    }
}

/// An NPC's weapon, as it is written.
#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct NpcWeapon {
    attack: i32,
    #[serde(with = "Within::<f32, 0, 100_000>")]
    range: f32,
    cooldown_ms: u32,
    damage_type: Option<Spanned<String>>,
}

impl Default for NpcWeapon {
    fn default() -> Self {
        let Weapon { attack, range, cooldown_ms, .. } = Weapon::default();
        Self { attack, range, cooldown_ms, damage_type: None }
    }
}

impl NpcWeapon {
    pub fn in_world_of(&self, combat: &Combat) -> Weapon {
        let Self { attack, range, cooldown_ms, .. } = *self;
        let damage_type = combat.damage_type(self.damage_type.as_ref().map(Spanned::get_ref));
        Weapon { attack, range, cooldown_ms, ammunition: None, damage_type }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NpcSpell {
    pub spell: Spanned<String>,
    /// It is cast only once the NPC's health is below this share.
    pub below_health: Option<f32>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NodeTemplate {
    pub template: Spanned<TemplateId>,
    /// How many units it gives, one at a time, before it is gone.
    #[serde(with = "Within::<u32, 1, 1_000_000_000>")]
    pub units: u32,
    #[serde(with = "Within::<f64, 0, 3600>")]
    pub gather_seconds: f64,
    #[serde(with = "Within::<f64, 0, 31_536_000>")]
    pub respawn_seconds: f64,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AiMachine {
    pub start: Spanned<String>,
    pub states: BTreeMap<String, Arc<AiState>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AiState {
    #[serde(rename = "do")]
    pub behaviour: Spanned<Behaviour>,
    /// It is `done` after this long, whatever it does.
    pub seconds: Option<f64>,
    /// Where `travel` goes.
    pub zone: Option<Spanned<String>>,
    #[serde(default)]
    pub on: BTreeMap<Trigger, Spanned<String>>,
}

#[derive(Clone, PartialEq, Eq, Deserialize)]
#[serde(from = "String")]
pub enum Behaviour {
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
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Trigger {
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
pub(crate) struct References<'a> {
    pub(crate) catalog: Option<&'a Catalog>,
    pub(crate) economy: Option<&'a Economy>,
    pub(crate) combat: Option<&'a Combat>,
    pub(crate) zones: Option<&'a [&'a str]>,
    pub(crate) vocabulary: &'a Vocabulary,
}

impl Bestiary {
    pub fn are_enemies(&self, one: &str, other: &str) -> bool {
        let names = |faction: &str, enemy: &str| {
            self.faction
                .get(faction)
                .is_some_and(|it| it.enemies.iter().any(|name| name.get_ref() == enemy))
        };
        names(one, other) || names(other, one)
    }

    fn check_npc(
        &self,
        npc: &NpcTemplate,
        file: &TomlFile,
        known: &References<'_>,
        problems: &mut Problems,
    ) {
        npc.ai.iter().for_each(|name| file.require("ai", name, &self.ai, problems));
        npc.faction.iter().for_each(|name| file.require("faction", name, &self.faction, problems));
        npc.dialogue
            .iter()
            .for_each(|name| file.require("dialogue", name, &self.dialogue, problems));
        if let (Some(economy), Some(name)) = (known.economy, &npc.loot) {
            file.require("loot", name, &economy.loot, problems);
        }
        let Some(combat) = known.combat else { return };
        for NpcSpell { spell: name, .. } in &npc.spells {
            file.require("spell", name, &combat.spell, problems);
            if combat.spell.get(name.get_ref()).is_some_and(|spell| spell.pet.is_some()) {
                problems
                    .add(file.problem(name.span(), "only players have pets; give it a `summon`"));
            }
        }
        for name in npc.weapons.iter().flat_map(|weapon| &weapon.damage_type) {
            let checked = combat.check_damage_type(Some(name.get_ref()), problems);
            problems.keep(checked.map_err(|message| file.problem(name.span(), message)));
        }
    }

    pub(crate) fn check(&self, file: &TomlFile, known: &References<'_>, problems: &mut Problems) {
        check_templates(
            self.node.values().map(|node| &node.template),
            file,
            known.catalog,
            problems,
        );
        self.npc.values().for_each(|npc| self.check_npc(npc, file, known, problems));
        for name in self.faction.values().flat_map(|faction| &faction.enemies) {
            file.require("faction", name, &self.faction, problems);
        }
        for machine in self.ai.values() {
            let targets = machine.states.values().flat_map(|state| state.on.values());
            targets
                .chain([&machine.start])
                .for_each(|name| file.require("state", name, &machine.states, problems));
            for state in machine.states.values() {
                if let Err(message) = state.check(known, &file.hints, problems) {
                    problems.add(file.problem(state.behaviour.span(), message));
                }
            }
        }
    }
}

impl AiState {
    fn check(
        &self,
        known: &References<'_>,
        hints: &Hints,
        problems: &Problems,
    ) -> Result<(), String> {
        let custom = || known.vocabulary.behaviours.iter().map(String::as_str);
        match (self.behaviour.get_ref(), self.zone.as_ref().map(|zone| zone.get_ref().as_str())) {
            _ if self.seconds.is_some_and(|seconds| !(0.0..=1e9).contains(&seconds)) => {
                Err("`seconds` is out of range".into())
            }
            (Behaviour::Custom(name), _) if !custom().any(|registered| registered == name) => {
                Err(hints.unknown(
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
                    Err(hints.unknown("zone", zone, zones.iter().copied()))
                }
                _ => Ok(()),
            },
            _ => Ok(()),
        }
    }
}
