//! Where a player goes from a zone or the lobby: to a layer here, to another node, or out of the game.

use std::future::poll_fn;
use std::time::Duration;

use zoneline_model::{Character, ErrorCode, Refusal, SaveTracker, Ticket, Whereabouts};
use zoneline_proto::SRedirect;
use zoneline_sim::{Entrance, Migrant};

use super::handle::{LayerHandle, Mail};
use super::handoff::deliver;
use super::parties::PartyChange;
use super::peers::{Placement, RemoteSeat};
use super::roster::Claim;
use super::services::Services;
use super::society;
use super::traveller::{Returned, Traveller};
use crate::clock::now_ms;
use crate::net::End;
use crate::secret::{fingerprint, random_secret};
use crate::store::{Saved, Store};

const RETRY_PAUSE: Duration = Duration::from_millis(100);
const REDIRECTED: Refusal = Refusal::fixed(ErrorCode::Redirected, "the zone is on another node");

/// Whether a character that SQL has fenced off may resume. A newer login would have evicted its
/// claim, so without that, this node has lost its lease.
pub(crate) fn is_displaced(claim: &Claim, services: &Services) -> bool {
    services.peers().is_some() && !claim.is_evicted()
}

/// Goes to the place that is kept for it in `zone`, and comes back if that fails.
pub(crate) async fn go(
    mut traveller: Box<Traveller>,
    services: &Services,
    zone: &str,
    placement: Placement,
    entrance: Entrance,
) -> Option<Returned> {
    let seat = match placement {
        Placement::Here(seat) => seat,
        Placement::Abroad(seat) => {
            return emigrate(traveller, services, seat, (zone, entrance)).await;
        }
    };
    traveller.connection.park();
    let target = seat.zone.clone();
    let traveller =
        deliver(traveller, |parcel| target.post(Mail::Player(parcel, seat, entrance))).await?;
    Some(Returned { traveller, why: LayerHandle::unavailable(zone) })
}

/// NPCs go to a zone's first layer in this process, and never into an instance. One that cannot
/// comes back.
pub(crate) fn send_npc(
    services: &Services,
    migrant: Migrant,
    zone: &str,
    entrance: Entrance,
) -> impl Future<Output = Option<Migrant>> + use<> {
    let target = services.layers.first(zone).filter(|target| target.has_room_for_mail());
    async move {
        let Some(target) = target else { return Some(migrant) };
        deliver(migrant, |parcel| target.post(Mail::Npc(parcel, entrance))).await
    }
}

pub(crate) async fn log_out(traveller: Traveller, mut end: End, services: &Services) {
    let Traveller { connection, character, mut saves, claim, waiting, .. } = traveller;
    match end {
        End::Backlog => tracing::info!(character = character.name, reason = %end, "dropped"),
        _ => tracing::debug!(character = character.name, reason = %end, "left the game"),
    }
    let peers = services.peers();
    if end == Refusal::LOGGED_IN_ELSEWHERE.into() && is_displaced(&claim, services) {
        end = Refusal::DISPLACED.into();
    }
    let is_final = matches!(&end, End::Refused(why) if why.ends_the_session());
    let token_ms = services.settings().resume.token_ms();
    saves.resume_until_ms = saves
        .resume_until_ms
        .map(|until| if is_final || until == 0 { 0 } else { now_ms() + token_ms });
    saves.whereabouts = peers.as_ref().map(|_| Whereabouts::default());
    let goes_on = claim.is_evicted()
        || matches!(&end, End::Refused(why) if why.code() == ErrorCode::ShuttingDown);

    let unanswered = waiting.into_iter().map(|(request_id, _)| request_id).collect();
    let save = async {
        let id = character.id;
        save_for_good(&character, saves, &services.store).await;
        let (player, friends) = (claim.member(), services.roster.friends(id));
        // Only now may a new login load the character.
        drop(claim);
        if !goes_on {
            society::tell_friends(services, &player, friends, false).await;
        }
        if let Some(peers) = peers.filter(|_| !goes_on && services.roster.party(id).is_some()) {
            // If this fails, the sweep of the parties does it later.
            let _ = peers.change_party(PartyChange::Forget(id)).await;
        }
    };
    tokio::join!(connection.close(end, unanswered), save);
}

/// Saves the character as standing in `zone`, with a ticket, and only then sends the client there.
/// From that commit on, the database has all of it, whichever node dies.
async fn emigrate(
    mut traveller: Box<Traveller>,
    services: &Services,
    RemoteSeat { node, mut urls }: RemoteSeat,
    (zone, entrance): (&str, Entrance),
) -> Option<Returned> {
    let (content, Traveller { character, saves, claim, .. }) =
        (services.content(), &mut *traveller);
    let Some(template) = content.zone_named(zone).map(|id| content.zone(id)) else {
        return Some(Returned { traveller, why: LayerHandle::unavailable(zone) });
    };
    let before = character.vitals.clone();
    let own = Some(before.position).filter(|_| before.zone == zone);
    character.vitals.position = entrance.point(template, own, &mut rand::make_rng());
    character.vitals.zone = zone.into();
    let ticket = format!("t{}.{}", character.id, random_secret());
    let until_ms = now_ms() + services.settings().cluster.ticket().as_millis() as u64;
    let stored = Ticket { hash: fingerprint(&ticket), until_ms, baggage: character.pack() };
    saves.whereabouts = Some(Whereabouts { node: Some(node), ticket: Some(stored) });

    let saved = match saves
        .save(&character.vitals, &character.progress)
        .map(|save| services.store.save(save))
    {
        Some(Ok(pending)) => pending.wait(services.store.timeout).await,
        _ => Err(Refusal::BUSY),
    };
    if saved != Ok(Saved::Landed) || claim.is_evicted() || claim.has_commands() {
        // Should that save land after all, the next one undoes it.
        let node = services.peers().map(|peers| peers.node());
        (character.vitals, saves.whereabouts) = (before, Some(Whereabouts { node, ticket: None }));
        return Some(Returned { traveller, why: Refusal::BUSY });
    }

    let Traveller { mut connection, claim, waiting, welcome, .. } = *traveller;
    connection.outbox().extend(welcome.unwrap_or_default());
    connection.outbox().extend(claim.take_post().map(|post| post.frames).unwrap_or_default());
    services.login_queue.note_departure(&services.settings());
    drop(claim);
    if let Some(url) = connection.scheme().and_then(|scheme| urls.remove(scheme)) {
        connection.send(0, &SRedirect { url, ticket });
    }
    let unanswered = waiting.into_iter().map(|(request_id, _)| request_id).collect();
    connection.close(REDIRECTED.into(), unanswered).await;
    None
}

/// Keeps trying through an outage. Nobody can log in during one, which bounds how many wait here.
async fn save_for_good(character: &Character, mut saves: SaveTracker, store: &Store) {
    while let Some(save) = saves.save(&character.vitals, &character.progress) {
        let result = match store.save(save) {
            Ok(mut pending) => poll_fn(|context| pending.poll(context)).await,
            Err(busy) => Err(busy),
        };
        match result {
            Err(refusal) if refusal.code() != ErrorCode::Internal => {
                tokio::time::sleep(RETRY_PAUSE).await
            }
            _ => return,
        }
    }
}
