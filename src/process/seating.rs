//! Finding a player a place: in which layer, on which node, or in which other zone.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use zoneline_model::{CharacterId, ErrorCode, Refusal};

use super::handle::{LayerHandle, Seat};
use super::layers::is_first;
use super::parties::{MAX_PARTY, Member};
use super::peers::Placement;
use super::services::Services;

/// How far a search for a seat goes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
pub(crate) enum SeatSearch {
    /// Only where the player's party is.
    JoinTheParty,
    JoinAnyone,
    OpenALayer,
}

/// Keeps a place for the player in `zone`, on whichever node. Alone, it is ready at once.
pub(crate) async fn place(
    services: Arc<Services>,
    zone: String,
    player: Member,
) -> Result<Placement, Refusal> {
    match services.peers() {
        Some(peers) => peers.place(zone, player).await,
        None => reserve(&services, &zone, player.id, SeatSearch::OpenALayer).map(Placement::Here),
    }
}

/// Keeps a place in the first of `zones` that has one, and returns which, or else the first refusal.
pub(crate) async fn place_in_any(
    services: Arc<Services>,
    zones: Vec<String>,
    player: Member,
) -> Result<(String, Placement), Refusal> {
    let mut first_refusal = None;
    for zone in zones {
        match place(services.clone(), zone.clone(), player.clone()).await {
            Ok(placement) => return Ok((zone, placement)),
            Err(refusal) => drop(first_refusal.get_or_insert(refusal)),
        }
    }
    Err(first_refusal.unwrap_or(Refusal::fixed(ErrorCode::ZoneUnavailable, "no zone is open")))
}

/// Finds the player a seat in this process: with its party, or else where there is room, or
/// else in a new layer.
pub(crate) fn reserve(
    services: &Arc<Services>,
    zone: &str,
    player: CharacterId,
    search: SeatSearch,
) -> Result<Seat, Refusal> {
    let content = services.content();
    let template =
        content.zone_named(zone).filter(|_| !services.layers.drained().contains_key(zone));
    let template = content.zone(template.ok_or_else(|| LayerHandle::unavailable(zone))?);
    let (group, with_party) = services.roster.company(player, zone);
    let owner = template.instanced.then_some(group);
    let peers = services.peers();
    let is_at_home = peers.as_ref().is_none_or(|peers| peers.is_home_of(zone));
    let is_draining = peers.is_some_and(|peers| peers.is_draining());
    let mut layers = services.layers.running.entry(zone.into()).or_default();
    // A first layer that is about to start again is worth waiting for.
    let is_missing = match is_at_home {
        true => !layers.iter().any(|handle| is_first(handle)),
        false => search < SeatSearch::OpenALayer && !layers.iter().any(|handle| handle.is_open()),
    };
    if is_missing && !template.instanced {
        return Err(LayerHandle::unavailable(zone));
    }

    // Where layers could part a party, a full one still takes the rest of it.
    let spare_seats = if template.max_layers > 1 { MAX_PARTY as u32 - 1 } else { 0 };
    let open = || layers.iter().filter(|handle| !handle.is_closing());
    let joined = open()
        .filter(|handle| with_party.contains(&handle.layer))
        .map(|handle| handle.reserve(template.max_players + spare_seats));
    let others = open()
        .filter(|handle| handle.owner == owner && search >= SeatSearch::JoinAnyone)
        .map(|handle| handle.reserve(template.max_players));
    let mut attempt = Err(LayerHandle::full(zone));
    for next in joined.chain(others) {
        attempt = next;
        if attempt.is_ok() {
            break;
        }
    }
    let has_own_instance = owner.is_some() && open().any(|handle| handle.owner == owner);
    let may_open = open().count() < template.max_layers as usize
        && template.max_players > 0
        && search == SeatSearch::OpenALayer
        && !is_draining
        && !has_own_instance;
    if attempt.is_err() && may_open && !services.layers.is_stopping() {
        let number = services.layers.next_number();
        let handle = services
            .open_layer(zone, number, owner, Vec::new())
            .map_err(|_| LayerHandle::unavailable(zone))?;
        attempt = handle.reserve(template.max_players);
        layers.push(handle);
    }
    attempt.inspect(|seat| services.roster.set_place(player, zone, seat.zone.layer))
}

/// Where the players of `zone` can go if they cannot be in it, the best first.
pub(crate) fn refuges_from(services: &Services, zone: &str) -> Vec<String> {
    const MAX_REFUGES: usize = 4;
    let (content, drained) = (services.content(), services.layers.drained());
    let chosen = drained.get(zone).cloned().flatten().and_then(|to| content.zone_named(&to));
    let zones = chosen.into_iter().chain([content.start_zone]).map(|id| content.zone(id));
    let zones = zones.chain(content.zones.iter().filter(|other| !other.instanced));
    let mut refuges = Vec::new();
    for other in zones.map(|other| &other.name).filter(|&other| other != zone) {
        if refuges.len() < MAX_REFUGES && !drained.contains_key(other) && !refuges.contains(other) {
            refuges.push(other.clone());
        }
    }
    refuges
}
