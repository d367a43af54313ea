//! Tells those who are online of their mail, their guild and their friends.

use std::sync::Arc;

use zoneline_model::{Asker, CharacterId, Inquiry, Notice, Notices, Person, Refusal};
use zoneline_proto::{SPresence, frame};

use super::parties::Member;
use super::services::Services;
use super::telling;

/// Tells those in this process at once. The future tells the other nodes.
pub(crate) fn notify(
    services: &Services,
    notices: Notices,
) -> Option<impl Future<Output = ()> + use<>> {
    notify_here(services, &notices);
    let peers = services.peers().filter(|_| !notices.is_empty())?;
    // Whoever misses one finds out with their next request, or login.
    Some(async { drop(peers.notify(notices).await) })
}

pub(crate) async fn notify_all(services: &Services, notices: Notices) {
    if let Some(telling) = notify(services, notices) {
        telling.await;
    }
}

pub(crate) fn notify_here(services: &Services, notices: &Notices) {
    for (to, notice) in notices {
        services.roster.notify(*to, notice);
    }
}

/// Returns the frame that answers it.
pub(super) async fn inquire(
    services: &Services,
    asker: CharacterId,
    inquiry: Inquiry,
    language: String,
    request_id: u32,
) -> Result<Vec<u8>, Refusal> {
    let (content, roster) = (services.content(), services.roster.clone());
    let nodes = services.peers().map(|peers| peers.players_elsewhere()).unwrap_or_default();
    let is_online = move |person: &Person| {
        roster.is_seated(person.id)
            || person.node.as_ref().is_some_and(|node| nodes.contains_key(node))
    };
    services
        .store
        .consult(move |books, now_ms| {
            content.answer(
                &Asker { id: asker, now_ms, books, is_online: &is_online },
                &inquiry,
                &language,
                request_id,
            )
        })
        .await
}

pub(super) async fn ask_for<T: Send + 'static>(
    services: &Services,
    id: CharacterId,
    read: impl FnOnce(Asker<'_>) -> Result<T, Refusal> + Send + 'static,
) -> Result<T, Refusal> {
    services
        .store
        .consult(move |books, now_ms| read(Asker { id, now_ms, books, is_online: &|_| false }))
        .await
}

/// For a new connection, which has missed any notice of mail. Its friends hear only of a login.
pub(crate) async fn greet(services: Arc<Services>, player: Member, is_login: bool) {
    if services.content().society.mail.is_some()
        && ask_for(&services, player.id, |asker| asker.has_mail()).await == Ok(true)
    {
        services.roster.notify(player.id, &Notice::Mail);
    }
    if is_login {
        let friends = services.roster.friends(player.id);
        tell_friends(&services, &player, friends, true).await;
    }
}

/// Of `friends`, only those who have named the player too.
pub(super) async fn tell_friends(
    services: &Services,
    player: &Member,
    friends: Vec<CharacterId>,
    online: bool,
) {
    if friends.is_empty() {
        return;
    }
    if let Ok(mutual) =
        ask_for(services, player.id, move |asker| asker.books.befriending(asker.id, &friends)).await
    {
        let presence = frame::to_bytes(0, &SPresence { name: player.name.clone(), online });
        let _ = telling::tell(services, Some(mutual), presence).await;
    }
}
