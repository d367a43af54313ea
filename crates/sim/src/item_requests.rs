//! Turns a player's requests about its own items, vendors and recipes into plans.

use ::zoneline_proto as wire;
use zoneline_content::{ItemCount, Vendor};
use zoneline_model::prelude::*;
use zoneline_model::{
    ContainerKind, EntityId, ErrorCode, ExchangeTerms, ItemId, Plan, Refusal, SlotAddress,
};
use zoneline_proto::{
    CBuyReq, CCraftReq, CDestroyReq, CEquipReq, CInventoryMoveReq, CInventoryUseReq, CRepairReq,
    CSellReq, CUnequipReq, CUpgradeReq, SBank, SVendor,
};

use crate::event::Event;
use crate::facts::Facts;
use crate::fixtures::Fixtures;
use crate::transactions::FollowUp;

/// A plan, and what follows it.
pub(crate) type Planned = Result<(Plan, FollowUp), Refusal>;

/// One player, with what its item requests may depend on.
pub(crate) struct ItemRequests<'a> {
    pub(crate) player: EntityId,
    pub(crate) facts: &'a Facts,
    pub(crate) fixtures: &'a Fixtures,
}

/// For a plan that nothing follows.
pub(crate) fn only(plan: Plan) -> Planned {
    Ok((plan, FollowUp::Nothing))
}

impl ItemRequests<'_> {
    pub(crate) fn move_item(&self, request: &CInventoryMoveReq) -> Planned {
        let plan = Plan::Move {
            item: ItemId(request.item_instance_id),
            from: address(request.source_container, request.source_slot)?,
            to: address(request.destination_container, request.destination_slot)?,
            quantity: request.quantity,
        };
        if plan.touches_bank() {
            self.fixtures.require_bank(self.player, self.facts)?;
        }
        only(plan)
    }

    pub(crate) fn use_item(&self, request: &CInventoryUseReq) -> Planned {
        let item = ItemId(request.item_instance_id);
        let stack = self.facts.players.inventory(self.player).find(ContainerKind::Bag, item);
        let follow_up =
            stack.map_or(FollowUp::Nothing, |(_, stack)| FollowUp::UseItem(stack.template));
        Ok((Plan::Consume { item, slot: request.slot_index }, follow_up))
    }

    pub(crate) fn destroy(&self, request: &CDestroyReq) -> Planned {
        only(Plan::Destroy { item: ItemId(request.item_instance_id), quantity: request.quantity })
    }

    pub(crate) fn equip(&self, request: &CEquipReq) -> Planned {
        only(Plan::Equip { item: ItemId(request.item_instance_id), slot: request.slot })
    }

    pub(crate) fn unequip(&self, request: &CUnequipReq) -> Planned {
        only(Plan::Unequip(ItemId(request.item_instance_id)))
    }

    pub(crate) fn open_bank(&self) -> Result<SBank, Refusal> {
        self.fixtures.require_bank(self.player, self.facts)?;
        Ok(self.facts.players.inventory(self.player).bank())
    }

    pub(crate) fn open_vendor(&self, entity_id: u32) -> Result<SVendor, Refusal> {
        let wares = self.vendor(entity_id)?.wares();
        let wares = wares.map(|(template, price)| wire::Ware { template_id: template.0, price });
        Ok(SVendor { entity_id, wares: wares.collect() })
    }

    pub(crate) fn buy(
        &self,
        &CBuyReq { entity_id, template_id, quantity, .. }: &CBuyReq,
    ) -> Planned {
        let ware = self.vendor(entity_id)?.wares().find(|(template, _)| template.0 == template_id);
        let (template, price) =
            ware.ok_or(Refusal::fixed(ErrorCode::NotOffered, "the vendor does not sell this"))?;
        let charge = u64::from(price) * u64::from(quantity);
        let terms =
            ExchangeTerms { charge, gives: vec![(template, quantity)], ..ExchangeTerms::default() };
        let event = Event::Bought { player: self.player, template: template_id, quantity };
        Ok((Plan::Exchange(terms), FollowUp::Announce(event)))
    }

    pub(crate) fn sell(&self, request: &CSellReq) -> Planned {
        self.vendor(request.entity_id)?;
        only(Plan::Sell { item: ItemId(request.item_instance_id), quantity: request.quantity })
    }

    pub(crate) fn repair(&self, request: &CRepairReq) -> Planned {
        self.vendor(request.entity_id)?;
        only(Plan::Repair(ItemId(request.item_instance_id)))
    }

    pub(crate) fn craft(&self, request: &CCraftReq) -> Planned {
        let recipe = self.facts.content.economy.recipes.get(&request.recipe);
        let recipe = recipe.ok_or(Refusal::fixed(ErrorCode::NotOffered, "no such recipe"))?;
        let [takes, gives] =
            [&recipe.inputs, &recipe.outputs].map(|counts| ItemCount::pairs(counts));
        let terms = ExchangeTerms { takes, gives, charge: recipe.money.into(), pay: 0 };
        let event = Event::Crafted { player: self.player, recipe: request.recipe.clone() };
        Ok((Plan::Exchange(terms), FollowUp::Announce(event)))
    }

    pub(crate) fn upgrade(&self, request: &CUpgradeReq) -> Planned {
        let steps = self.facts.content.economy.upgrades.clone();
        only(Plan::Upgrade { item: ItemId(request.item_instance_id), steps })
    }

    fn vendor(&self, entity_id: u32) -> Result<&Vendor, Refusal> {
        self.fixtures.vendor(self.player, entity_id, self.facts)
    }
}

fn address(container: i32, slot: u32) -> Result<SlotAddress, Refusal> {
    let kind = match wire::Container::try_from(container) {
        Ok(wire::Container::Unspecified | wire::Container::Bag) => ContainerKind::Bag,
        Ok(wire::Container::Bank) => ContainerKind::Bank,
        _ => {
            return Err(Refusal::fixed(
                ErrorCode::BadSlot,
                "a move is within the bag and the bank",
            ));
        }
    };
    Ok(SlotAddress { participant: 0, kind, slot })
}
