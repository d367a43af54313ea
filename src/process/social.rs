//! Chat, party requests, reports and inquiries, which reach beyond the zone.

use std::sync::Arc;

use zoneline_model::{CharacterId, ErrorCode, Refusal, Tie, TieKind, require};
use zoneline_proto::{ChatChannel, SChat, SDone, SPartyInvitation, frame};
use zoneline_sim::{Publication, SocialRequest, take_airtime};

use super::parties::{Member, PartyChange};
use super::services::Services;
use super::society;
use super::telling::tell;
use crate::clock::steady_ms;
use crate::store::support::reports::{Channel, ChatLine, NewReport};
use crate::sync::lock;

pub(crate) fn publish_here(services: &Services, publication: &Publication) {
    let lost = services.layers.all().iter().filter(|layer| !layer.offer(publication)).count();
    services.metrics.lost_publications.inc_by(lost as u64);
}

/// Returns the reply. Outside a cluster, what needs no database is ready at once.
pub(crate) async fn carry_out(
    services: Arc<Services>,
    asker: Member,
    request_id: u32,
    request: SocialRequest,
) -> Result<Vec<u8>, Refusal> {
    let done = match request {
        SocialRequest::Inquire(inquiry, language) => {
            return society::inquire(&services, asker.id, *inquiry, language, request_id).await;
        }
        SocialRequest::TellGuild(text) => {
            let members =
                society::ask_for(&services, asker.id, |asker| asker.guild_members()).await?;
            say(&services, &asker, Some(members), ChatLine::new(&asker, Channel::Guild, text)).await
        }
        SocialRequest::Shout(text) => {
            let limits = &services.content().limits;
            take_airtime(&mut lock(&services.world_chat), text.len(), limits, steady_ms())?;
            say(&services, &asker, None, ChatLine::new(&asker, Channel::World, text)).await
        }
        SocialRequest::Whisper { to, text } => {
            let listener = reach(&services, &asker, to.clone()).await?;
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
            let guest = reach(&services, &asker, name).await?;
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
    };
    done.map(|()| frame::to_bytes(request_id, &SDone {}))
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

/// The one of this name who is online, unless it blocks the asker.
async fn reach(services: &Services, asker: &Member, name: String) -> Result<CharacterId, Refusal> {
    let (other, own) = (find(services, name).await?, asker.id);
    let is_blocked = match services.roster.blocks(other, own) {
        Some(is_blocked) => is_blocked,
        None => {
            services
                .store
                .consult(move |books, _| {
                    books.has_tie(Tie { of: other, kind: TieKind::Blocks, other: own.0 })
                })
                .await?
        }
    };
    if is_blocked { Err(Refusal::BLOCKED) } else { Ok(other) }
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
