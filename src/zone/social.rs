//! Chat and party requests that reach beyond the zone.

use std::sync::Arc;
use std::task::{Context, Poll};

use zoneline_model::{CharacterId, EntityId, ErrorCode, Refusal};
use zoneline_proto::{SDone, SParty, SPartyInvitation, frame};

use super::{Member, PartyChange, Services, Zone};
use crate::clock::now_ms;
use crate::game::{Social, take_airtime};
use crate::sync::lock;

impl Zone {
    pub(super) fn socialize(&mut self, id: EntityId, request_id: u32, social: Social) {
        let player = &mut self.players[id];
        let work = self.services.clone().carry_out_social(player.claim.member(), social);
        player.social = Some((request_id, Box::pin(work)));
        self.follow_social(id);
    }

    pub(super) fn follow_social(&mut self, id: EntityId) {
        let player = &mut *self.players[id];
        let Some((request_id, work)) = &mut player.social else { return };
        let Poll::Ready(result) = work.as_mut().poll(&mut Context::from_waker(&player.bell.waker))
        else {
            return;
        };
        let request_id = *request_id;
        player.social = None;
        // So that the player's own news of the party comes before the reply.
        self.collect_post(id);
        match result {
            Ok(()) => self.players[id].connection.send(request_id, &SDone {}),
            Err(refusal) => self.players[id].connection.send(request_id, &refusal.to_wire()),
        }
    }

    /// Tells the game of the player's party, and returns it.
    pub(super) fn look_up_party(&mut self, id: EntityId) -> SParty {
        let (party, members) = self.services.roster.party(self.game.character(id).id).unzip();
        self.game.set_party(id, party);
        SParty { members: members.into_iter().flatten().map(|member| member.name).collect() }
    }

    /// World chat waits in one shared ring, and goes out with each zone's next tick.
    pub(super) fn relay_shouts(&mut self) {
        use tokio::sync::broadcast::error::TryRecvError;
        loop {
            match self.shouts.try_recv() {
                Ok(frame) => self
                    .players
                    .iter_mut()
                    .for_each(|(_, player)| player.connection.outbox().extend_from_slice(&frame)),
                Err(TryRecvError::Lagged(_)) => {}
                Err(_) => return,
            }
        }
    }
}

impl Services {
    /// Gives a frame to these characters, or with `None` to everyone, on every node.
    pub(crate) async fn tell(
        &self,
        to: Option<Vec<CharacterId>>,
        frame: Vec<u8>,
    ) -> Result<(), Refusal> {
        let is_all_here =
            to.as_ref().is_some_and(|to| to.iter().all(|&id| self.roster.is_present(id)));
        if let Some(peers) = self.peers().filter(|_| !is_all_here) {
            peers.tell(to.clone(), frame.clone()).await?;
        }
        self.tell_here(to, &frame);
        Ok(())
    }

    pub(crate) fn tell_here(&self, to: Option<Vec<CharacterId>>, frame: &[u8]) {
        match to {
            Some(to) => to.into_iter().for_each(|id| self.roster.send(id, frame)),
            None => drop(self.shouts.send(frame.into())),
        }
    }

    /// Outside a cluster, it is ready at once.
    async fn carry_out_social(
        self: Arc<Self>,
        asker: Member,
        social: Social,
    ) -> Result<(), Refusal> {
        match social {
            Social::Shout(chat) => {
                take_airtime(&mut lock(&self.world_chat), &chat, &self.content().limits, now_ms())?;
                self.tell(None, frame::to_bytes(0, &chat)).await
            }
            Social::Whisper { to, chat } => {
                self.tell(Some(vec![self.find(to).await?]), frame::to_bytes(0, &chat)).await
            }
            Social::TellParty(chat) => {
                let party = self.roster.party(asker.id);
                let (_, members) =
                    party.ok_or(Refusal::fixed(ErrorCode::NoParty, "not in a party"))?;
                let members = members.iter().map(|member| member.id).collect();
                self.tell(Some(members), frame::to_bytes(0, &chat)).await
            }
            Social::Invite(name) => {
                let guest = self.find(name).await?;
                let invitation = frame::to_bytes(0, &SPartyInvitation { from: asker.name.clone() });
                self.change_party(PartyChange::Invite { inviter: asker, guest }).await?;
                self.tell(Some(vec![guest]), invitation).await
            }
            Social::Accept(name) => {
                let inviter = self.find(name).await?;
                self.change_party(PartyChange::Accept { guest: asker, inviter }).await
            }
            Social::Leave(name) => {
                self.change_party(PartyChange::Remove { asker: asker.id, name }).await
            }
        }
    }

    async fn find(&self, name: String) -> Result<CharacterId, Refusal> {
        match (self.roster.find(&name), self.peers()) {
            (None, Some(peers)) => peers.find(name).await,
            (found, _) => found.ok_or(Refusal::NOT_ONLINE),
        }
    }

    async fn change_party(&self, change: PartyChange) -> Result<(), Refusal> {
        match self.peers() {
            Some(peers) => peers.change_party(change).await,
            None => self.roster.change_society(|society| society.apply(change)),
        }
    }
}
