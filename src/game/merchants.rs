//! Handlers for vendors, crafting and upgrades, and the catalog that describes them.

use zoneline_content::{Fixture, ItemCount, Vendor};
use zoneline_model::{EntityId, ErrorCode, ItemId, Refusal, commerce, equipment};
use zoneline_proto::{
    self as wire, CBuyReq, CCraftReq, CRepairReq, CSellReq, CUpgradeReq, CVendorOpenReq,
};

use super::operations::{Actor, Order};
use super::{Event, Game};

impl Game {
    pub(super) fn open_vendor(
        &self,
        player: EntityId,
        request: CVendorOpenReq,
    ) -> Result<wire::SVendor, Refusal> {
        let wares = self.vendor(player, request.entity_id)?.wares();
        let wares = wares.map(|(template, price)| wire::Ware { template_id: template.0, price });
        Ok(wire::SVendor { entity_id: request.entity_id, wares: wares.collect() })
    }

    pub(super) fn buy(&mut self, actor: Actor, request: CBuyReq) -> Result<Order, Refusal> {
        let mut wares = self.vendor(actor.player, request.entity_id)?.wares();
        let ware = wares.find(|(template, _)| template.0 == request.template_id);
        let (template, price) =
            ware.ok_or(Refusal::fixed(ErrorCode::NotOffered, "the vendor does not sell this"))?;
        let event = Event::Bought {
            player: actor.player,
            template: template.0,
            quantity: request.quantity,
        };
        Ok(Order::new(move |draft| commerce::buy(draft, template, request.quantity, price))
            .once_applied(|game| game.announce(event)))
    }

    pub(super) fn sell(&mut self, actor: Actor, request: CSellReq) -> Result<Order, Refusal> {
        self.vendor(actor.player, request.entity_id)?;
        Ok(Order::new(move |draft| {
            commerce::sell(draft, ItemId(request.item_instance_id), request.quantity)
        }))
    }

    pub(super) fn repair(&mut self, actor: Actor, request: CRepairReq) -> Result<Order, Refusal> {
        self.vendor(actor.player, request.entity_id)?;
        Ok(Order::new(move |draft| equipment::repair(draft, ItemId(request.item_instance_id))))
    }

    pub(super) fn craft(&mut self, actor: Actor, request: CCraftReq) -> Result<Order, Refusal> {
        let recipe = self.content.economy.recipes.get(&request.recipe).cloned();
        let recipe = recipe.ok_or(Refusal::fixed(ErrorCode::NotOffered, "no such recipe"))?;
        let event = Event::Crafted { player: actor.player, recipe: request.recipe };
        Ok(Order::new(move |draft| {
            commerce::craft(
                draft,
                &ItemCount::pairs(&recipe.inputs),
                recipe.money,
                &ItemCount::pairs(&recipe.outputs),
            )
        })
        .once_applied(|game| game.announce(event)))
    }

    pub(super) fn upgrade(&mut self, _: Actor, request: CUpgradeReq) -> Result<Order, Refusal> {
        let steps = self.content.economy.upgrades.clone();
        Ok(Order::new(move |draft| {
            equipment::upgrade(draft, ItemId(request.item_instance_id), &steps)
        }))
    }

    pub(super) fn catalog(&self) -> wire::SCatalog {
        let counts = |counts: &[ItemCount]| {
            let count = |count: &ItemCount| wire::ItemCount {
                template_id: count.template().0,
                quantity: count.quantity,
            };
            counts.iter().map(count).collect()
        };
        let templates = self.content.catalog.iter().map(|template| wire::ItemTemplate {
            template_id: template.id.0,
            name: template.name.clone(),
            max_stack: template.max_stack,
            usable: template.usable,
            slots: template
                .wear
                .iter()
                .flat_map(|wear| wear.slots)
                .map(|&slot| slot.into())
                .collect(),
            two_handed: template.is_two_handed(),
            max_durability: template.max_durability,
            value: template.value,
            range: template.weapon.range,
            cooldown_ms: template.weapon.cooldown_ms,
            ammunition: template.weapon.ammunition.map_or(0, |ammunition| ammunition.0),
        });
        let recipes = self.content.economy.recipes.iter().map(|(name, recipe)| wire::Recipe {
            name: name.clone(),
            inputs: counts(&recipe.inputs),
            money: recipe.money,
            outputs: counts(&recipe.outputs),
        });
        let upgrades = self.content.economy.upgrades.iter().map(|step| wire::UpgradeStep {
            inputs: step
                .inputs
                .iter()
                .map(|&(template, quantity)| wire::ItemCount { template_id: template.0, quantity })
                .collect(),
            money: step.money,
            chance: step.chance as f32,
            wear: step.wear,
        });
        wire::SCatalog {
            templates: templates.collect(),
            recipes: recipes.collect(),
            upgrades: upgrades.collect(),
            reach: self.content.characters.reach,
        }
    }

    fn vendor(&self, player: EntityId, entity: u32) -> Result<&Vendor, Refusal> {
        let Some(Fixture::Vendor(vendor)) = self.fixtures.get(&EntityId(entity)) else {
            return Err(Refusal::fixed(ErrorCode::NoSuchEntity, "no such vendor"));
        };
        self.require_reach(player, EntityId(entity))?;
        Ok(vendor)
    }
}
