//! A client's item operation, from its request through the veto to the store.

use alloc::collections::BTreeMap;

use zoneline_content::Goal;
use zoneline_model::prelude::*;
use zoneline_model::{
    ContainerKind, Draft, EntityId, ErrorCode, ExchangeTerms, Plan, PlanContext, Refusal,
    TemplateId, require,
};
use zoneline_proto::{CInventoryUseReq, Operation};

use super::systems::Systems;
use super::{abilities, vetoes};
use crate::action::Action;
use crate::attempt::Attempt;
use crate::bus::Caller;
use crate::combat::Aim;
use crate::event::Event;
use crate::facts::Facts;
use crate::growth::Growth;
use crate::item_requests::{ItemRequests, Planned};
use crate::quests;
use crate::transactions::{FollowUp, Signature, Work};

/// Starts an item operation. The reply follows its receipt.
pub(super) fn operate<R: Operation>(
    layer: &mut Systems,
    caller: Caller,
    mut request: R,
    reason: &'static str,
    plan: impl FnOnce(&mut Systems, &R, Signature) -> Planned,
) {
    let player = caller.player;
    let accepted =
        layer.transactions.accept(caller, &mut request, &layer.facts.players, &mut layer.bus);
    let Some((signature, reply)) = accepted else { return };
    let is_alive =
        require(layer.facts.scene.is_alive(player), ErrorCode::Dead, "the dead cannot do that");
    // Even a refusal goes to the store: a retry of what was applied must succeed, though the chest
    // is empty by now or the vendor far away.
    let planned = is_alive.and_then(|()| plan(layer, &request, signature));
    let (mut plan, mut follow_up) =
        planned.unwrap_or_else(|refusal| (Plan::Refuse(refusal), FollowUp::Nothing));
    if let Some(attempt) = attempt_of(layer, player, &plan, &follow_up) {
        if let Err(veto) = ask(layer, player, &attempt, &plan) {
            plan = Plan::Refuse(veto);
        }
        follow_up = attempt.event(player).map_or(follow_up, FollowUp::Announce);
    }
    let Systems { facts, rng, bus, transactions, .. } = layer;
    let growth = credit(&follow_up, player, facts);
    transactions.start(
        &[signature],
        Work { growth, ..Work::new(reason, plan) }.then(follow_up),
        Some(reply),
        facts,
        rng,
        bus,
    );
}

pub(super) fn on_items<R: Operation>(
    layer: &mut Systems,
    caller: Caller,
    request: R,
    reason: &'static str,
    plan: impl FnOnce(&ItemRequests<'_>, &R) -> Planned,
) {
    operate(layer, caller, request, reason, |Systems { facts, fixtures, .. }, request, _| {
        plan(&ItemRequests { player: caller.player, facts, fixtures }, request)
    });
}

pub(super) fn use_item(
    layer: &mut Systems,
    player: EntityId,
    request: &CInventoryUseReq,
) -> Planned {
    let Systems { facts, fixtures, .. } = &*layer;
    facts.require_unstunned(player)?;
    let (plan, template) = ItemRequests { player, facts, fixtures }.use_item(request)?;
    let Some(template) = template else { return Ok((plan, FollowUp::Nothing)) };
    let item = template.id;
    let Some(spell) = template.spell.clone() else {
        return Ok((plan, FollowUp::UseItem(item, None)));
    };
    let target =
        if request.entity_id == 0 { player } else { facts.scene.resolve(request.entity_id) };
    let aim =
        request.at.map_or(Aim::Entity(target), |at| Aim::at(at.into(), player, &layer.facts.scene));
    let seen = layer.lags.viewpoint(player, facts);
    layer.facts.require_able(player)?;
    vetoes::allow(layer, player, &Action::Cast { spell: spell.clone(), target })?;
    let cast = Box::new(abilities::check(layer, player, (&spell, Some(item)), aim, seen)?);
    Ok(match cast.spell.takes_time() {
        // Nothing is spent yet, but the request is an operation, and must happen once.
        true => (Plan::Exchange(ExchangeTerms::default()), FollowUp::BeginCast(cast)),
        false => (plan, FollowUp::UseItem(item, Some(cast))),
    })
}

/// What it counts for in the player's quests.
fn credit(follow_up: &FollowUp, player: EntityId, facts: &Facts) -> Growth {
    let (goal, times) = match *follow_up {
        _ if facts.content.quests.is_empty() => return Growth::default(),
        FollowUp::Announce(Event::Bought { template, quantity, .. }) => {
            (Goal::Buy(1, TemplateId(template)), quantity)
        }
        FollowUp::Announce(Event::Crafted { ref recipe, .. }) => {
            (Goal::Craft(1, recipe.clone()), 1)
        }
        FollowUp::Announce(Event::Destroyed { template, quantity, .. })
            if facts.content.quest_index.keepsakes.contains_key(&TemplateId(template)) =>
        {
            return Growth { destroyed: Some((template, quantity.into())), ..Growth::default() };
        }
        FollowUp::UseItem(template, _) => (Goal::Use(1, template), 1),
        _ => return Growth::default(),
    };
    quests::credit(&goal, times, facts.players.progress(player), &facts.content)
}

pub(super) fn take(
    layer: &mut Systems,
    player: EntityId,
    (number, slot): (u32, Option<u32>),
) -> Planned {
    let container = layer.facts.scene.resolve(number);
    if layer.facts.scene.get(container).is_some() {
        vetoes::permit(layer, player, &Attempt::Loot { container })?;
    }
    let reservation =
        layer.containers.reserve(player, number, slot, &layer.facts, &mut layer.rng)?;
    Ok((reservation.plan(), FollowUp::Release(reservation)))
}

fn attempt_of(
    layer: &Systems,
    player: EntityId,
    plan: &Plan,
    follow_up: &FollowUp,
) -> Option<Attempt> {
    let inventory = layer.facts.players.inventory(player);
    match *follow_up {
        FollowUp::Announce(Event::Bought { template, quantity, .. }) => {
            Some(Attempt::Buy { template, quantity })
        }
        FollowUp::Announce(Event::Crafted { ref recipe, .. }) => {
            Some(Attempt::Craft { recipe: recipe.clone() })
        }
        FollowUp::BeginCast(ref cast) | FollowUp::UseItem(_, Some(ref cast)) => {
            Some(Attempt::Use { template: cast.item?.0 })
        }
        FollowUp::ConfirmTrade { .. } => layer.trades.attempt(player, None, inventory),
        _ => Attempt::of_plan(plan, inventory),
    }
}

fn ask(
    layer: &mut Systems,
    player: EntityId,
    attempt: &Attempt,
    plan: &Plan,
) -> Result<(), Refusal> {
    if layer.has_stock_rules() {
        return Ok(());
    }
    vetoes::permit(layer, player, attempt)?;
    let displaced = match (attempt, plan) {
        (Attempt::Equip { .. }, _) => displaced_by(plan, player, &layer.facts)
            .into_iter()
            .map(|template| Attempt::Unequip { template })
            .collect(),
        // A swap takes the other item the opposite way.
        (&Attempt::Bank { template: moved }, Plan::Move { to, .. }) => {
            let other = layer.facts.players.inventory(player).container(to.kind).get(&to.slot);
            let template = other.map(|item| item.template.0).filter(|&template| template != moved);
            Vec::from_iter(template.map(|template| Attempt::Bank { template }))
        }
        _ => Vec::new(),
    };
    displaced.iter().try_for_each(|attempt| vetoes::permit(layer, player, attempt))
}

/// The templates of what `plan` would take off.
fn displaced_by(plan: &Plan, player: EntityId, facts: &Facts) -> Vec<u32> {
    let (before, catalog) = (facts.players.inventory(player), &facts.content.catalog);
    let context =
        PlanContext { catalog, ground: &BTreeMap::new(), books: None, next_item_id: 1, now_ms: 0 };
    let mut draft = Draft::new(vec![before.clone()], &context, 0);
    let Ok(changes) = plan.run(&mut draft).and_then(|_| draft.finish()) else { return Vec::new() };
    let worn = before.container(ContainerKind::Equipment).values();
    let gone = worn
        .filter(|item| changes.inventories[0].find(ContainerKind::Equipment, item.id).is_none());
    gone.map(|item| item.template.0).collect()
}
