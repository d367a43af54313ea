//! The end of an item operation: the new inventories, what follows it, and then the reply.

use alloc::collections::BTreeMap;

use zoneline_model::prelude::*;
use zoneline_model::{
    Applied, ContainerKind, EntityId, Inventory, Item, Receipt, Refusal, Verdict,
};
use zoneline_proto::{EquipmentSlot, SWorldUpdate};

use super::signals::relay;
use super::systems::Systems;
use super::{abilities, presence, quest_steps, society, waiting};
use crate::bus::Signal;
use crate::door::{Answer, Output};
use crate::event::Event;
use crate::transactions::{FollowUp, OwedReply, PendingTransaction};

pub(crate) fn settle(
    layer: &mut Systems,
    player: EntityId,
    Receipt { mut verdict, inventories }: Receipt,
) {
    let Some(PendingTransaction { players, reply, follow_up, growth }) =
        layer.transactions.finish(player)
    else {
        return;
    };
    let is_in_the_reply = reply.as_ref().is_some_and(OwedReply::shows_inventory);
    for (&participant, inventory) in players.iter().zip(inventories) {
        match inventory {
            Some(inventory) => update_inventory(layer, participant, inventory, !is_in_the_reply),
            None => layer.bus.output(Output::Kick(participant, Refusal::LOGGED_IN_ELSEWHERE)),
        }
    }
    players[1..].iter().for_each(|&partner| layer.bus.output(Output::Unblocked(partner)));
    if let Ok(Applied { outcome, dropped, duplicate, sale, .. }) = &mut verdict {
        sale.take().into_iter().for_each(|sale| layer.facts.players.sales_mut(player).add(sale));
        show_heal(layer, player, outcome.heal);
        for lying in dropped.drain(..) {
            layer.containers.show_dropped(
                lying,
                &layer.facts.content.catalog,
                &mut layer.facts.scene,
            );
        }
        if !*duplicate && !growth.is_nothing() {
            layer.career(player).grow(&growth);
            relay(layer);
        }
    }
    let verdict = follow(layer, player, follow_up, &verdict).and(verdict);

    let Systems { facts, rng, bus, trades, transactions, .. } = layer;
    reply.into_iter().for_each(|reply| reply.send(&verdict, &facts.players, bus));
    for &participant in &players {
        if let Some((signatures, work)) = trades.commit_if_agreed(participant, transactions) {
            transactions.start(&signatures, work, None, facts, rng, bus);
        }
    }
    players
        .into_iter()
        .for_each(|participant| transactions.start_next(participant, facts, rng, bus));
}

/// Takes an inventory that the store has committed, unless a later one is already here.
pub(crate) fn update_inventory(
    layer: &mut Systems,
    player: EntityId,
    inventory: Inventory,
    is_pushed: bool,
) {
    let Some(old) = layer.facts.players.update_inventory(player, inventory) else { return };
    let worn = layer.facts.players.inventory(player).container(ContainerKind::Equipment);
    let before = old.container(ContainerKind::Equipment);
    if before != worn {
        let only_in = |one: &'_ BTreeMap<u32, Item>, other: &'_ BTreeMap<u32, Item>| -> Vec<u32> {
            let own = one.values().filter(|item| other.values().all(|it| it.id != item.id));
            own.map(|item| item.template.0).collect()
        };
        let off = only_in(before, worn)
            .into_iter()
            .map(|template| Event::Unequipped { player, template });
        let on =
            only_in(worn, before).into_iter().map(|template| Event::Equipped { player, template });
        off.chain(on).for_each(|event| layer.bus.announce(&layer.facts.scene, event));
        let in_hands = |worn: &BTreeMap<u32, Item>| {
            [EquipmentSlot::MainHand, EquipmentSlot::OffHand]
                .map(|hand| worn.get(&(hand as u32)).map(|item| item.id))
        };
        if in_hands(before) != in_hands(worn) {
            layer.facts.conditions.change_weapons(player, &layer.facts.clock);
        }
        layer.bus.signal(Signal::StatsChanged(player));
        relay(layer);
    }
    layer.trades.void_acceptance(player, &layer.facts.players, &mut layer.bus);
    if is_pushed {
        presence::push_inventory(layer, player);
    }
}

/// An error turns the reply into a refusal.
fn follow(
    layer: &mut Systems,
    player: EntityId,
    follow_up: FollowUp,
    verdict: &Verdict,
) -> Result<(), Refusal> {
    let is_new = verdict.as_ref().is_ok_and(|applied| !applied.duplicate);
    let Systems { facts, bus, containers, trades, .. } = layer;
    match follow_up {
        FollowUp::Nothing | FollowUp::Shot(_) => {}
        FollowUp::Announce(_)
        | FollowUp::UseItem(..)
        | FollowUp::BeginCast(_)
        | FollowUp::BuyBack(..)
        | FollowUp::ConfirmTrade { .. }
            if !is_new => {}
        FollowUp::Announce(mut event) => {
            if let (Event::Upgraded { succeeded, .. }, Ok(applied)) = (&mut event, verdict) {
                *succeeded = applied.outcome.detail == 1;
            } else if let Ok(applied) = verdict {
                society::name_the_goods(&mut event, applied, facts.players.inventory(player));
            }
            bus.announce(&facts.scene, event)
        }
        FollowUp::BuyBack(number, event) => {
            facts.players.sales_mut(player).remove(number);
            bus.announce(&facts.scene, event)
        }
        FollowUp::BeginCast(cast) => abilities::begin_with_item(layer, *cast),
        FollowUp::UseItem(id, cast) => {
            cast.into_iter().for_each(|cast| abilities::release_from_item(layer, *cast));
            if let Some(template) = layer.facts.content.clone().catalog.get(id) {
                layer.hooks().use_item(layer, player, template);
                layer.bus.announce(&layer.facts.scene, Event::Used { player, template: id.0 });
            }
        }
        FollowUp::Release(reservation) => {
            reservation
                .events(player)
                .filter(|_| is_new)
                .for_each(|event| bus.announce(&facts.scene, event));
            containers.release(reservation, is_new, &facts.clock)
        }
        FollowUp::ConfirmTrade { trade, version, signature } => {
            trades.confirm(signature, trade, version, facts, bus)?
        }
        FollowUp::FinishTrade(trade) => trades.finish(trade, verdict, facts, bus),
        FollowUp::QuestPayment { quest, next_step } => {
            layer.quest_log(player).end_payment(&quest, next_step, verdict);
            // The file may have been edited meanwhile.
            quest_steps::resume(layer, player);
            quest_steps::advance_all(layer, player, None);
        }
        FollowUp::Callback(number) => {
            let result = verdict.as_ref().map(|applied| applied.duplicate).map_err(Refusal::clone);
            waiting::answer(layer, number, Answer::Done(result));
        }
    }
    Ok(())
}

fn show_heal(Systems { facts, bus, .. }: &mut Systems, player: EntityId, amount: u32) {
    if amount > 0 {
        facts.scene.heal(player, amount);
        // Others see it at the next tick, but the player must see it before the reply.
        let (tick, healths) =
            (facts.scene.tick(), vec![facts.scene[player].health_to_wire(player)]);
        bus.push(player, &SWorldUpdate { tick, healths, ..SWorldUpdate::default() });
    }
}
