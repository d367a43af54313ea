//! What pets and escorts do: keep up with their player, and join its fights.

use zoneline_model::prelude::*;
use zoneline_model::{EntityId, ErrorCode, Refusal};
use zoneline_proto::CPetReq;
use zoneline_proto::c_pet_req::Order;

use super::systems::Systems;
use super::{actions, companions};
use crate::action::Action;
use crate::npcs::Role;
use crate::{ai, combat};

/// Farther than this from its owner, a pet leaves its fight and is put beside it.
const PET_LEASH: f32 = 25.0;

pub(super) fn order_pet(
    layer: &mut Systems,
    player: EntityId,
    request: CPetReq,
) -> Result<(), Refusal> {
    layer.facts.require_able(player)?;
    let pet = layer.facts.npcs.companion(player, &Role::Pet);
    let pet = pet.ok_or(Refusal::fixed(ErrorCode::NoSuchEntity, "the player has no pet"))?;
    let is_at_heel = match request.order {
        Some(Order::Attack(target)) => {
            actions::act(layer, pet, Action::Attack(target.into())).map(|()| false)?
        }
        Some(Order::Assist(_)) => false,
        Some(Order::Heel(_)) => actions::act(layer, pet, Action::Stop).map(|()| true)?,
        Some(Order::Dismiss(_)) => {
            companions::set_pet(layer, player, None);
            return Ok(());
        }
        _ => return Err(Refusal::fixed(ErrorCode::InvalidArgument, "no order, or an unknown one")),
    };
    layer.facts.npcs.take_foe(pet);
    layer
        .facts
        .players
        .progress_mut(player)
        .pet
        .iter_mut()
        .for_each(|pet| pet.is_at_heel = is_at_heel);
    Ok(())
}

/// Four times a second.
pub(super) fn attend(layer: &mut Systems, player: EntityId) {
    let progress = layer.facts.players.progress(player);
    let has_some = progress.pet.is_some() || progress.quests.values().any(|it| it.escort.is_some());
    if !has_some && layer.facts.npcs.companions(player).next().is_none() {
        return;
    }
    companions::muster(layer, player);
    let all = layer.facts.npcs.companions(player).map(|(id, role)| (id, *role == Role::Pet));
    for (id, is_pet) in all.collect::<Vec<_>>() {
        if layer.facts.npcs.get(id).is_some()
            && layer.casts.of(id).is_none()
            && !fight(layer, id, player, is_pet)
        {
            keep_up(layer, id, player, is_pet);
        }
    }
}

/// Returns whether it has a fight.
fn fight(layer: &mut Systems, id: EntityId, player: EntityId, is_pet: bool) -> bool {
    let (foe, facts) = (layer.facts.npcs.take_foe(id), &layer.facts);
    let joins_in = match is_pet {
        true => facts.players.progress(player).pet.as_ref().is_some_and(|pet| !pet.is_at_heel),
        false => facts.npcs.template(id).is_some_and(|npc| !npc.weapons.is_empty()),
    };
    let present = if let Some(&Action::Attack(target)) = layer.activities.action(id) {
        Some(target)
    } else {
        None
    };
    let may_fight = facts.scene.is_alive(player) && facts.scene.distance(id, player) <= PET_LEASH;
    let target = present.or(foe.filter(|_| joins_in));
    let Some(target) =
        target.filter(|&it| may_fight && combat::require_enemy(facts, id, it).is_ok())
    else {
        return false;
    };
    let spells: Vec<_> = ai::fitting_spells(id, target, facts).collect();
    let _ = spells.into_iter().any(|cast| actions::act(layer, id, cast).is_ok());
    present.is_some() || actions::act(layer, id, Action::Attack(target)).is_ok()
}

fn keep_up(layer: &mut Systems, id: EntityId, player: EntityId, is_pet: bool) {
    let Systems { facts, activities, .. } = layer;
    let Some(here) = facts.scene.get(id).map(|body| body.position()) else { return };
    let there = facts.scene[player].footing();
    // An escort has to walk, or running ahead would spare it the road.
    if (is_pet && here.distance(there) > PET_LEASH) || !facts.scene.is_connected(id, player) {
        activities.stop(id, &mut facts.scene);
        return facts.scene.teleport(id, facts.scene.beside(player, companions::BESIDE));
    }
    let is_in_sight = facts.scene.sighted(id, player).is_ok();
    let is_under_way = match activities.action(id) {
        Some(Action::Follow(_)) => true,
        Some(Action::MoveToFloor(_)) => !is_in_sight,
        // A shut door can make each try a search.
        None => {
            !facts.cadence().is_second_of(player) && !facts.scene.can_reach(id, player, PET_LEASH)
        }
        Some(_) => false,
    };
    if !is_under_way {
        let _ = actions::act(
            layer,
            id,
            if is_in_sight { Action::Follow(player) } else { Action::walk_to(there) },
        );
    }
}
