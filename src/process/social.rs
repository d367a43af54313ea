//! Chat, party requests and reports, which reach beyond the zone.

use std::sync::Arc;

use zoneline_model::{CharacterId, ErrorCode, Refusal, require};
use zoneline_proto::{ChatChannel, SChat, SPartyInvitation, frame};
use zoneline_sim::{Publication, SocialRequest, take_airtime};

use super::parties::{Member, PartyChange};
use super::services::Services;
use crate::clock::steady_ms;
use crate::store::support::reports::{Channel, ChatLine, NewReport};
use crate::sync::lock;

/// Gives a frame to these characters, or with `None` to everyone, on every node.
pub(crate) async fn tell(
    services: &Services,
    to: Option<Vec<CharacterId>>,
    frame: Vec<u8>,
) -> Result<(), Refusal> {
    let is_all_here =
        to.as_ref().is_some_and(|to| to.iter().all(|&id| services.roster.is_present(id)));
    if let Some(peers) = services.peers().filter(|_| !is_all_here) {
        peers.tell(to.clone(), frame.clone()).await?;
    }
    tell_here(services, to, &frame);
    Ok(())
}

pub(crate) fn tell_here(services: &Services, to: Option<Vec<CharacterId>>, frame: &[u8]) {
    match to {
        Some(to) => to.into_iter().for_each(|id| services.roster.send(id, frame)),
        None => drop(services.shouts.send(frame.into())),
    }
}

pub(crate) fn publish_here(services: &Services, publication: &Publication) {
    let lost = services.layers.all().iter().filter(|layer| !layer.offer(publication)).count();
    services.metrics.lost_publications.inc_by(lost as u64);
}

/// Outside a cluster, it is ready at once.
pub(crate) async fn carry_out(
    services: Arc<Services>,
    asker: Member,
    request: SocialRequest,
) -> Result<(), Refusal> {
    match request {
        SocialRequest::Shout(text) => {
            let limits = &services.content().limits;
            take_airtime(&mut lock(&services.world_chat), text.len(), limits, steady_ms())?;
            say(&services, &asker, None, ChatLine::new(&asker, Channel::World, text)).await
        }
        SocialRequest::Whisper { to, text } => {
            let listener = find(&services, to.clone()).await?;
            let line = ChatLine { to: Some(to), ..ChatLine::new(&asker, Channel::Whisper, text) };
            say(&services, &asker, Some(vec![listener]), line).await
        }
        SocialRequest::TellParty(text) => {
            let party = services.roster.party(asker.id);
            let (_, members) = party.ok_or(Refusal::fixed(ErrorCode::NoParty, "not in a party"))?;
            let members = members.iter().map(|member| member.id).collect();
            say(&services, &asker, Some(members), ChatLine::new(&asker, Channel::Party, text)).await
        }
        SocialRequest::Invite(name) => {
            let guest = find(&services, name).await?;
            let invitation = frame::to_bytes(0, &SPartyInvitation { from: asker.name.clone() });
            change_party(&services, PartyChange::Invite { inviter: asker, guest }).await?;
            tell(&services, Some(vec![guest]), invitation).await
        }
        SocialRequest::Accept(name) => {
            let inviter = find(&services, name).await?;
            change_party(&services, PartyChange::Accept { guest: asker, inviter }).await
        }
        SocialRequest::Leave(name) => {
            change_party(&services, PartyChange::Remove { asker: asker.id, name }).await
        }
        SocialRequest::Report { name, text } => report(&services, &asker, name, text).await,
    }
}

async fn say(
    services: &Services,
    speaker: &Member,
    listeners: Option<Vec<CharacterId>>,
    line: ChatLine,
) -> Result<(), Refusal> {
    let channel = ChatChannel::from(line.channel).into();
    let chat = SChat { channel, from: line.from.clone(), text: line.text.clone() };
    // First, so that whoever has heard it can report it.
    services.chat_log.note(speaker.account, listeners.clone().unwrap_or_default(), line);
    tell(services, listeners, frame::to_bytes(0, &chat)).await
}

async fn report(
    services: &Services,
    reporter: &Member,
    name: String,
    text: String,
) -> Result<(), Refusal> {
    let accused = services.store.find_character(name).await?.ok_or(Refusal::NO_SUCH_CHARACTER)?;
    require(accused.id != reporter.id, ErrorCode::InvalidArgument, "nobody can report themselves")?;
    let pair = [reporter.id, accused.id];
    let mut chat = services.chat_log.between(pair);
    if let Some(peers) = services.peers() {
        chat.extend(peers.chat_between(pair).await?);
        chat.sort_by_key(|line| line.at);
    }
    let report = NewReport {
        reporter: (reporter.account, reporter.id),
        accused: (accused.account, accused.id),
        zone: services.roster.place(reporter.id).map(|(zone, _)| zone).unwrap_or_default(),
        text,
        chat,
    };
    services.store.file_report(report).await
}

async fn find(services: &Services, name: String) -> Result<CharacterId, Refusal> {
    match (services.roster.find(&name), services.peers()) {
        (None, Some(peers)) => peers.find(name).await,
        (found, _) => found.ok_or(Refusal::NOT_ONLINE),
    }
}

pub(crate) async fn change_party(services: &Services, change: PartyChange) -> Result<(), Refusal> {
    match services.peers() {
        Some(peers) => peers.change_party(change).await,
        None => services.roster.change_parties(|parties| parties.apply(change)),
    }
}
