//! Chat and party requests that reach beyond the zone.

use std::sync::Arc;

use zoneline_model::{CharacterId, ErrorCode, Refusal};
use zoneline_proto::SPartyInvitation;
use zoneline_sim::{SocialRequest, take_airtime};

use super::parties::{Member, PartyChange};
use super::services::Services;
use crate::clock::steady_ms;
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

/// Outside a cluster, it is ready at once.
pub(crate) async fn carry_out(
    services: Arc<Services>,
    asker: Member,
    request: SocialRequest,
) -> Result<(), Refusal> {
    match request {
        SocialRequest::Shout { frame, text_bytes } => {
            take_airtime(
                &mut lock(&services.world_chat),
                text_bytes,
                &services.content().limits,
                steady_ms(),
            )?;
            tell(&services, None, frame).await
        }
        SocialRequest::Whisper { to, frame } => {
            tell(&services, Some(vec![find(&services, to).await?]), frame).await
        }
        SocialRequest::TellParty(frame) => {
            let party = services.roster.party(asker.id);
            let (_, members) = party.ok_or(Refusal::fixed(ErrorCode::NoParty, "not in a party"))?;
            let members = members.iter().map(|member| member.id).collect();
            tell(&services, Some(members), frame).await
        }
        SocialRequest::Invite(name) => {
            let guest = find(&services, name).await?;
            let invitation =
                zoneline_proto::frame::to_bytes(0, &SPartyInvitation { from: asker.name.clone() });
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
        SocialRequest::Report { .. } => Err(Refusal::NOT_ONLINE),
    }
}

async fn find(services: &Services, name: String) -> Result<CharacterId, Refusal> {
    match (services.roster.find(&name), services.peers()) {
        (None, Some(peers)) => peers.find(name).await,
        (found, _) => found.ok_or(Refusal::NOT_ONLINE),
    }
}

async fn change_party(services: &Services, change: PartyChange) -> Result<(), Refusal> {
    match services.peers() {
        Some(peers) => peers.change_party(change).await,
        None => services.roster.change_parties(|parties| parties.apply(change)),
    }
}
