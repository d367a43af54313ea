//! What clients are told of the items, recipes and upgrades.

use ::zoneline_proto as wire;
use prost::Message;
use zoneline_model::prelude::*;
use zoneline_model::{Catalog, TemplateId};
use zoneline_proto::SCatalog;

use crate::custom::CustomSettings;
use crate::economy::{Economy, ItemCount};

/// The body of an `S_Catalog`.
pub(crate) fn encode(
    catalog: &Catalog,
    economy: &Economy,
    custom: &CustomSettings,
    reach: f32,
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
    let message = SCatalog {
        templates: templates.collect(),
        recipes: recipes.collect(),
        upgrades: upgrades.collect(),
        reach,
    };
    message.encode_to_vec()
}
