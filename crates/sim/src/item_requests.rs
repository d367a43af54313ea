//! Turns a player's requests about its own items, vendors and recipes into plans.

use ::zoneline_proto as wire;
use zoneline_content::{ItemCount, Vendor};
use zoneline_model::prelude::*;
use zoneline_model::{
    Business, ContainerKind, EntityId, ErrorCode, ExchangeTerms, Item, ItemId, ItemTemplate, Plan,
    Refusal, Sale, SlotAddress, TemplateId, require,
};
use zoneline_proto::{
    CBuyBackReq, CBuyReq, CCraftReq, CDestroyReq, CEquipReq, CInventoryMoveReq, CInventoryUseReq,
    CRepairReq, CSellReq, CUnequipReq, CUpgradeReq, SBank, SVendor,
};

use crate::event::Event;
use crate::facts::Facts;
use crate::fixtures::{Fixtures, Tax};
use crate::stats;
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

impl<'a> ItemRequests<'a> {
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

    /// With the item's template, if the item is where the request says.
    pub(crate) fn use_item(
        &self,
        request: &CInventoryUseReq,
    ) -> Result<(Plan, Option<&'a ItemTemplate>), Refusal> {
        let (item, slot) = (ItemId(request.item_instance_id), request.slot_index);
        let spells = &self.facts.content.combat.spell;
        let is_kept = |it: &ItemTemplate| it.spell.iter().any(|name| spells[name].keeps_item);
        let found = self
            .carried(item)
            .filter(|(own, _, it)| *own == (ContainerKind::Bag, slot) || is_kept(it));
        let template = found.map(|(.., template)| template).filter(|template| template.usable);
        template.map(|template| self.require_level(template)).transpose()?;
        let nothing = || Plan::Exchange(ExchangeTerms::default());
        Ok((
            if template.is_some_and(is_kept) { nothing() } else { Plan::Consume { item, slot } },
            template,
        ))
    }

    pub(crate) fn destroy(&self, request: &CDestroyReq) -> Planned {
        only(Plan::Destroy { item: ItemId(request.item_instance_id), quantity: request.quantity })
    }

    pub(crate) fn equip(&self, request: &CEquipReq) -> Planned {
        let item = ItemId(request.item_instance_id);
        self.carried(item).map(|(.., template)| self.require_level(template)).transpose()?;
        only(Plan::Equip { item, slot: request.slot })
    }

    pub(crate) fn unequip(&self, request: &CUnequipReq) -> Planned {
        only(Plan::Unequip(ItemId(request.item_instance_id)))
    }

    pub(crate) fn open_bank(&self) -> Result<SBank, Refusal> {
        self.fixtures.require_bank(self.player, self.facts)?;
        Ok(self.facts.players.inventory(self.player).bank())
    }

    pub(crate) fn open_vendor(&self, entity_id: u32) -> Result<SVendor, Refusal> {
        let wares =
            self.vendor(entity_id)?.offers().map(|(template, price, currency)| wire::Ware {
                template_id: template.0,
                price: price + self.tax_on(price, currency),
                currency: currency.map_or(0, |currency| currency.0),
            });
        let sales = self.facts.players.character(self.player).sales.iter();
        let buy_back = sales.map(|(sale_id, Sale { item, price })| wire::Sale {
            item: Some(item.to_wire(0)),
            price: *price,
            sale_id: *sale_id,
        });
        Ok(SVendor { entity_id, wares: wares.collect(), buy_back: buy_back.collect() })
    }

    pub(crate) fn buy(&self, request: &CBuyReq) -> Planned {
        let &CBuyReq { entity_id, template_id, quantity, max_price, .. } = request;
        let ware =
            self.vendor(entity_id)?.offers().find(|(template, ..)| template.0 == template_id);
        let (template, price, currency) =
            ware.ok_or(Refusal::fixed(ErrorCode::NotOffered, "the vendor does not sell this"))?;
        let is_as_shown = max_price == 0 || currency.map_or(0, |it| it.0) == request.currency;
        require(is_as_shown, ErrorCode::PriceChanged, "the price is in another currency")?;
        let tax = self.tax_on(price, currency);
        require_at_most((price + tax).into(), max_price)?;
        let mut terms =
            ExchangeTerms { gives: vec![(template, quantity)], ..ExchangeTerms::default() };
        match currency {
            None => terms.charge = u64::from(price) * u64::from(quantity),
            // No purse holds so much, so it is refused all the same.
            Some(currency) => terms.takes.push((currency, price.saturating_mul(quantity))),
        }
        let event = Event::Bought { player: self.player, template: template_id, quantity };
        let money = u64::from(tax) * u64::from(quantity);
        let plan = match self.fixtures.tax().filter(|_| money > 0) {
            Some(Tax { guild, .. }) => {
                Business::Tribute { exchange: terms, guild, money, is_a_tax: true }.into()
            }
            None => Plan::Exchange(terms),
        };
        Ok((plan, FollowUp::Announce(event)))
    }

    pub(crate) fn sell(&self, request: &CSellReq) -> Planned {
        self.vendor(request.entity_id)?;
        let item = ItemId(request.item_instance_id);
        let price =
            self.carried(item).map(|(_, item, template)| template.sale_price(item.durability));
        let is_enough = price.is_none_or(|price| price >= request.min_price.into());
        require(is_enough, ErrorCode::PriceChanged, "the vendor now pays less")?;
        only(Plan::Sell { item, quantity: request.quantity })
    }

    pub(crate) fn buy_back(&self, request: &CBuyBackReq) -> Planned {
        self.vendor(request.entity_id)?;
        let found = self
            .facts
            .players
            .character(self.player)
            .sales
            .iter()
            .find(|(id, _)| *id == request.sale_id);
        let (_, sale) = found
            .ok_or(Refusal::fixed(ErrorCode::NotOffered, "that can no longer be bought back"))?;
        let Item { template, quantity, .. } = sale.item;
        let event = Event::BoughtBack { player: self.player, template: template.0, quantity };
        Ok((Plan::BuyBack(Box::new(sale.clone())), FollowUp::BuyBack(request.sale_id, event)))
    }

    pub(crate) fn repair(&self, request: &CRepairReq) -> Planned {
        self.vendor(request.entity_id)?;
        let item = ItemId(request.item_instance_id);
        let price = self
            .carried(item)
            .map_or(0, |(_, item, template)| template.repair_price(item.durability));
        require_at_most(price, request.max_price)?;
        only(Plan::Repair(item))
    }

    pub(crate) fn craft(&self, request: &CCraftReq) -> Planned {
        let recipe = self.facts.content.economy.recipes.get(&request.recipe);
        let recipe = recipe.ok_or(Refusal::fixed(ErrorCode::NotOffered, "no such recipe"))?;
        require_at_most(recipe.money.into(), request.max_price)?;
        let [takes, gives] =
            [&recipe.inputs, &recipe.outputs].map(|counts| ItemCount::pairs(counts));
        let maker =
            recipe.signed.then(|| ("maker".into(), self.facts.scene[self.player].name().into()));
        let (charge, text) = (recipe.money.into(), maker.into_iter().collect());
        let terms = ExchangeTerms { takes, gives, charge, text, ..ExchangeTerms::default() };
        let event = Event::Crafted { player: self.player, recipe: request.recipe.clone() };
        Ok((Plan::Exchange(terms), FollowUp::Announce(event)))
    }

    pub(crate) fn upgrade(&self, request: &CUpgradeReq) -> Planned {
        let (item, steps) =
            (ItemId(request.item_instance_id), self.facts.content.economy.upgrades.clone());
        let step =
            self.carried(item).and_then(|(_, item, _)| steps.get(item.upgrade_level as usize));
        require_at_most(step.map_or(0, |step| step.money.into()), request.max_price)?;
        only(Plan::Upgrade { item, steps })
    }

    /// Where it is, the item and its template. The store has the last word on one that is not found.
    fn carried(&self, id: ItemId) -> Option<((ContainerKind, u32), &'a Item, &'a ItemTemplate)> {
        let mut stacks = self.facts.players.inventory(self.player).stacks(&ContainerKind::CARRIED);
        let (kind, slot, item) = stacks.find(|(.., item)| item.id == id)?;
        Some(((kind, slot), item, self.facts.content.catalog.get(item.template)?))
    }

    fn require_level(&self, template: &ItemTemplate) -> Result<(), Refusal> {
        let needed = template.required_level;
        let is_enough = stats::level(self.facts, self.player) >= needed;
        is_enough.then_some(()).ok_or_else(|| {
            Refusal::new(ErrorCode::LevelTooLow, format!("that needs level {needed}"))
        })
    }

    fn tax_on(&self, price: u32, currency: Option<TemplateId>) -> u32 {
        self.fixtures.tax().filter(|_| currency.is_none()).map_or(0, |tax| tax.on(price))
    }

    fn vendor(&self, entity_id: u32) -> Result<&Vendor, Refusal> {
        self.fixtures.vendor(self.player, entity_id, self.facts)
    }
}

/// A `max_price` of 0 allows any.
fn require_at_most(price: u64, max_price: u32) -> Result<(), Refusal> {
    require(
        max_price == 0 || price <= max_price.into(),
        ErrorCode::PriceChanged,
        "the price has risen",
    )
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
