//! Finding a player a place: in which layer, on which node, or in which other zone.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use zoneline_content::ZoneTemplate;
use zoneline_model::{ErrorCode, Refusal};

use super::handle::{LayerHandle, Seat};
use super::instance_log::Booking;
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
    booking: Booking,
) -> Result<Placement, Refusal> {
    match services.peers() {
        Some(peers) => peers.place(zone, player, booking).await,
        None => reserve(&services, &zone, &player, &booking, SeatSearch::OpenALayer)
            .map(Placement::Here),
    }
}

/// Keeps a place in the first of `zones` that has one, and returns which, or else the first refusal.
pub(crate) async fn place_in_any(
    services: Arc<Services>,
    zones: Vec<String>,
    player: Member,
    booking: Booking,
) -> Result<(String, Placement), Refusal> {
    let mut first_refusal = None;
    for zone in zones {
        match place(services.clone(), zone.clone(), player.clone(), booking.clone()).await {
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
    player: &Member,
    booking: &Booking,
    search: SeatSearch,
) -> Result<Seat, Refusal> {
    let content = services.content();
    let template =
        content.zone_named(zone).filter(|_| !services.layers.drained().contains_key(zone));
    let template = content.zone(template.ok_or_else(|| LayerHandle::unavailable(zone))?);
    let (group, with_party) = services.roster.company(player.id, zone, booking.together());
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
    let limit = services.settings().limits.instances_per_account;
    let share = limit.min(template.max_layers / 2).max(1) as usize;
    let admit = |instance| match booking {
        Booking::Own(visits) => {
            services.instances.admit((player.account, visits), template, instance)
        }
        Booking::Sent | Booking::Together(_) => Ok(()),
    };
    let take = |handle: &Arc<LayerHandle>, seats| {
        admit(Some(handle.instance))?;
        let others = open().filter(|other| !Arc::ptr_eq(other, handle));
        let spare = beyond_share(others, template, player, share)?;
        let seat = handle.reserve(player.into(), seats)?;
        spare.iter().for_each(|instance| instance.close());
        Ok(seat)
    };
    let joined = open()
        .filter(|handle| with_party.contains(&handle.layer))
        .map(|handle| take(handle, template.max_players + spare_seats));
    let others = open()
        .filter(|handle| handle.owner == owner && search >= SeatSearch::JoinAnyone)
        .map(|handle| take(handle, template.max_players));
    let mut attempt = Err(LayerHandle::full(zone));
    for next in joined.chain(others) {
        attempt = next;
        if attempt.is_ok() {
            break;
        }
    }
    let has_own_instance = owner.is_some() && open().any(|handle| handle.owner == owner);
    let may_open = template.max_players > 0
        && search == SeatSearch::OpenALayer
        && !is_draining
        && !has_own_instance
        && !services.layers.is_stopping();
    if attempt.is_err() && may_open {
        admit(None)?;
        let mut spare = beyond_share(open(), template, player, share)?;
        let is_full = |spare: &[_]| open().count() - spare.len() >= template.max_layers as usize;
        if spare.is_empty() && is_full(&spare) {
            spare.extend(open().find(|it| it.tenants().was_left_empty_by(player.account)));
        }
        if !is_full(&spare) {
            let number = services.layers.next_number();
            let handle = services
                .open_layer(zone, number, owner, booking.key(), Vec::new())
                .map_err(|_| LayerHandle::unavailable(zone))?;
            spare.iter().for_each(|instance| instance.close());
            attempt = handle.reserve(player.into(), template.max_players);
            layers.push(handle);
        }
    }
    attempt.inspect(|seat| {
        services.roster.set_place(player.id, zone, seat.zone.layer);
        if template.instanced && matches!(booking, Booking::Own(_)) {
            services.instances.note(player.account, template, seat.zone.instance);
        }
    })
}

/// Which of the `others` must close for the player to be in one more instance, and its account
/// within its `share`: those that the account has left empty, the oldest first.
fn beyond_share<'a>(
    others: impl Iterator<Item = &'a Arc<LayerHandle>>,
    zone: &ZoneTemplate,
    player: &Member,
    share: usize,
) -> Result<Vec<&'a Arc<LayerHandle>>, Refusal> {
    let (mut in_use, mut empty) = (0, Vec::new());
    for instance in others.filter(|layer| layer.owner.is_some()) {
        let tenants = instance.tenants();
        in_use += usize::from(tenants.has_sibling_of(player.into()));
        empty.extend(tenants.was_left_empty_by(player.account).then_some(instance));
    }
    let Some(room) = share.checked_sub(in_use + 1) else {
        let why = format!("the account's characters are in too many instances of {}", zone.name);
        return Err(Refusal::new(ErrorCode::ZoneFull, why));
    };
    empty.truncate(empty.len().saturating_sub(room));
    Ok(empty)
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
