//! What clients are told of the items, recipes and upgrades.

use alloc::collections::BTreeMap;
use alloc::sync::Arc;

use ::zoneline_proto as wire;
use prost::Message;
use zoneline_model::prelude::*;
use zoneline_model::{Catalog, HEAL, TemplateId};
use zoneline_proto::SCatalog;

use crate::combat::Combat;
use crate::custom::CustomSettings;
use crate::economy::{Economy, ItemCount};
use crate::npcs::Bestiary;
use crate::problem::Problems;
use crate::reader::Reader;
use crate::society::SocietySettings;
use crate::zone::ZoneTemplate;

/// Roughly what a key of a `custom` table takes in memory, beside its text.
const KEY_BYTES: usize = 128;

type Spells<'a> = BTreeMap<&'a str, wire::Spell>;

/// The parts of a world that clients know by name.
#[derive(Clone, Copy)]
pub(crate) struct Things<'a> {
    pub(crate) catalog: &'a Catalog,
    pub(crate) economy: &'a Economy,
    pub(crate) combat: &'a Combat,
    pub(crate) bestiary: &'a Bestiary,
    pub(crate) zones: &'a [Arc<ZoneTemplate>],
}

impl<'a> Things<'a> {
    /// The names that clients show, each with what it is the name of.
    pub(crate) fn names(self) -> BTreeMap<&'a str, &'static str> {
        let Self { catalog, combat, bestiary, economy, zones } = self;
        let mut all = BTreeMap::new();
        let mut add = |what, name| {
            if !str::is_empty(name) {
                all.entry(name).or_insert(what);
            }
        };
        for item in catalog.iter() {
            add("item", &item.name);
            add("kind of item", &item.kind);
            add("rarity", &item.rarity);
            item.stats.keys().for_each(|stat| add("stat", stat));
        }
        bestiary.npc.keys().for_each(|name| add("NPC", name));
        bestiary.node.keys().for_each(|name| add("resource", name));
        bestiary.faction.keys().for_each(|name| add("faction", name));
        for (name, spell) in &combat.spell {
            add("spell", name);
            spell.mount.iter().for_each(|mount| add("mount", &mount.name));
        }
        combat.damage_types.iter().for_each(|name| add("type of damage", name));
        combat.base.keys().for_each(|name| add("stat", name));
        combat.skill.keys().for_each(|name| add("skill", name));
        combat.achievement.keys().for_each(|name| add("achievement", name));
        economy.recipes.keys().for_each(|name| add("recipe", name));
        for zone in zones {
            add("zone", &zone.name);
            zone.fixtures.iter().for_each(|placed| add("on a map", &placed.name));
        }
        all
    }
}

/// Also counts the copy of its spell's `custom` that the catalog has for each item.
pub(crate) fn spells_of_items<'a>(
    Things { catalog, combat, .. }: Things<'a>,
    custom: &CustomSettings,
    reader: &Reader,
) -> Result<Spells<'a>, Problems> {
    let mut spells = Spells::new();
    for (name, spell) in
        catalog.iter().filter_map(|it| combat.spell.get_key_value(it.spell.as_ref()?))
    {
        let told = spells.entry(name).or_insert_with(|| spell.to_wire(name, custom));
        // Once in the message, and once more when that is encoded.
        let bytes =
            told.custom.iter().map(|(key, value)| KEY_BYTES + 2 * (key.len() + value.len()));
        reader.spend_bytes(bytes.sum()).map_err(|refusal| {
            let message = format!("with the `custom` keys of each item's spell, {refusal}");
            Problems::one(&reader.folder.join("items.csv"), None, message)
        })?;
    }
    Ok(spells)
}

/// The body of an `S_Catalog`.
pub(crate) fn encode(
    Things { catalog, economy, .. }: Things<'_>,
    (custom, spells): (&CustomSettings, &Spells<'_>),
    reach: f32,
    rarities: Vec<String>,
    society: &SocietySettings,
) -> Vec<u8> {
    let counts = |pairs: &[(TemplateId, u32)]| {
        pairs
            .iter()
            .map(|&(template, quantity)| wire::ItemCount { template_id: template.0, quantity })
            .collect()
    };
    let templates = catalog.iter().map(|template| wire::ItemTemplate {
        template_id: template.id.0,
        name: template.name.clone(),
        max_stack: template.max_stack,
        usable: template.usable,
        slots: template.wear.iter().flat_map(|wear| wear.slots).map(|&slot| slot.into()).collect(),
        two_handed: template.is_two_handed(),
        max_durability: template.max_durability,
        value: template.value,
        range: template.weapon.range,
        cooldown_ms: template.weapon.cooldown_ms,
        ammunition: template.weapon.ammunition.map_or(0, |ammunition| ammunition.0),
        custom: custom.public_part(&template.custom),
        kind: template.kind.clone(),
        rarity: template.rarity.clone(),
        required_level: template.required_level,
        currency: template.is_currency,
        spell: template.spell.as_deref().and_then(|name| spells.get(name)).cloned(),
        heal: if template.effect_type == HEAL { template.effect_value } else { 0 },
        stats: Vec::from_iter(template.stats.iter().map(|(stat, range)| wire::StatRange {
            stat: stat.clone(),
            least: *range.start(),
            most: *range.end(),
        })),
        damage_type: template.damage_type.clone().unwrap_or_default(),
        binds: template.binding.name().unwrap_or_default().into(),
    });
    let recipes = economy.recipes.iter().map(|(name, recipe)| wire::Recipe {
        name: name.clone(),
        inputs: counts(&ItemCount::pairs(&recipe.inputs)),
        money: recipe.money,
        outputs: counts(&ItemCount::pairs(&recipe.outputs)),
    });
    let upgrades = economy.upgrades.iter().map(|step| wire::UpgradeStep {
        inputs: counts(&step.inputs),
        money: step.money,
        chance: step.chance as f32,
        wear: step.wear,
    });
    let mut message = SCatalog {
        templates: templates.collect(),
        recipes: recipes.collect(),
        upgrades: upgrades.collect(),
        reach,
        rarities,
        ..SCatalog::default()
    };
    society.describe(&mut message);
    message.encode_to_vec()
}
