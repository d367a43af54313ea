//! Handlers for a player's own bag, equipment and bank.

use zoneline_content::Fixture;
use zoneline_model::{
    ContainerKind, EntityId, ErrorCode, ItemId, Refusal, SlotAddress, bag, equipment, require,
};
use zoneline_proto::{
    CDestroyReq, CEquipReq, CInventoryMoveReq, CInventoryUseReq, CUnequipReq, Container,
    EquipmentSlot, SBank,
};

use super::operations::{Actor, Order};
use super::{Event, Game, Zone};

impl Game {
    pub(super) fn move_item(
        &mut self,
        actor: Actor,
        request: CInventoryMoveReq,
    ) -> Result<Order, Refusal> {
        let from = place(request.source_container, request.source_slot)?;
        let to = place(request.destination_container, request.destination_slot)?;
        let id = ItemId(request.item_instance_id);
        let mut order =
            Order::new(move |draft| bag::relocate(draft, id, from, to, request.quantity));
        if from.kind == ContainerKind::Bank || to.kind == ContainerKind::Bank {
            self.require_bank(actor.player)?;
            order.shows_bank = true;
        }
        Ok(order)
    }

    pub(super) fn use_item(
        &mut self,
        Actor { player, .. }: Actor,
        request: CInventoryUseReq,
    ) -> Result<Order, Refusal> {
        let id = ItemId(request.item_instance_id);
        let template =
            self.inventory(player).find(ContainerKind::Bag, id).map(|(_, item)| item.template);
        Ok(Order::new(move |draft| bag::consume(draft, id, request.slot_index)).once_applied(
            move |game| {
                let (content, setup) = (game.content.clone(), game.setup.clone());
                let Some(template) = template.and_then(|template| content.catalog.get(template))
                else {
                    return;
                };
                if let Some(apply) = setup.item_effects.get(&template.effect_type) {
                    apply(&mut Zone(game), player, template.effect_value);
                }
                game.announce(Event::Used { player, template: template.id.0 });
            },
        ))
    }

    pub(super) fn destroy_item(
        &mut self,
        _: Actor,
        request: CDestroyReq,
    ) -> Result<Order, Refusal> {
        Ok(Order::new(move |draft| {
            bag::destroy(draft, ItemId(request.item_instance_id), request.quantity)
        }))
    }

    pub(super) fn equip(&mut self, _: Actor, request: CEquipReq) -> Result<Order, Refusal> {
        let slot = EquipmentSlot::try_from(request.slot);
        let slot =
            slot.map_err(|_| Refusal::fixed(ErrorCode::BadSlot, "no such equipment slot"))?;
        Ok(Order::new(move |draft| equipment::equip(draft, ItemId(request.item_instance_id), slot)))
    }

    pub(super) fn unequip(&mut self, _: Actor, request: CUnequipReq) -> Result<Order, Refusal> {
        Ok(Order::new(move |draft| equipment::unequip(draft, ItemId(request.item_instance_id))))
    }

    pub(super) fn open_bank(&self, player: EntityId) -> Result<SBank, Refusal> {
        self.require_bank(player)?;
        Ok(self.inventory(player).bank())
    }

    fn require_bank(&self, player: EntityId) -> Result<(), Refusal> {
        let mut banks =
            self.fixtures.iter().filter(|(_, fixture)| matches!(fixture, Fixture::Bank));
        let is_near = banks.any(|(&bank, _)| self.require_reach(player, bank).is_ok());
        require(is_near, ErrorCode::OutOfRange, "no bank is within reach")
    }
}

fn place(container: i32, slot: u32) -> Result<SlotAddress, Refusal> {
    let kind = match Container::try_from(container) {
        Ok(Container::Unspecified | Container::Bag) => ContainerKind::Bag,
        Ok(Container::Bank) => ContainerKind::Bank,
        _ => {
            return Err(Refusal::fixed(
                ErrorCode::BadSlot,
                "a move is within the bag and the bank",
            ));
        }
    };
    Ok(SlotAddress { participant: 0, kind, slot })
}
