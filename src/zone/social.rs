//! Chat and party requests that reach beyond the zone, and the post that comes back.

use zoneline_proto::{SDone, SParty, SPartyInvitation, frame};

use super::Zone;
use crate::base::{CharacterId, EntityId, ErrorCode, Refusal};
use crate::game::Social;

impl Zone {
    pub(super) fn socialize(&mut self, id: EntityId, request_id: u32, social: Social) {
        let result = self.carry_out_social(self.players[id].claim.character(), social);
        // So that the player's own news of the party comes before the reply.
        self.collect_post(id);
        match result {
            Ok(()) => self.players[id].connection.send(request_id, &SDone {}),
            Err(refusal) => self.players[id].connection.send(request_id, &refusal.to_wire()),
        }
    }

    pub(super) fn collect_post(&mut self, id: EntityId) {
        let player = &mut self.players[id];
        let Some(post) = player.claim.take_post() else { return };
        player.connection.outbox().extend_from_slice(&post.frames);
        if post.inventory.is_some_and(|inventory| self.game.adopt(id, inventory)) {
            self.game.push_inventory(id);
        }
        if post.party_changed {
            let members = self.look_up_party(id);
            self.players[id].connection.send(0, &members);
        }
    }

    /// For a client that knows of no party yet.
    pub(super) fn tell_of_party(&mut self, id: EntityId) {
        let party = self.look_up_party(id);
        if !party.members.is_empty() {
            self.players[id].connection.send(0, &party);
        }
    }

    /// Tells the game of the player's party, and returns it.
    pub(super) fn look_up_party(&mut self, id: EntityId) -> SParty {
        let roster = &self.services.roster;
        let (party, members) = roster.party(self.players[id].claim.character()).unzip();
        self.game.set_party(id, party);
        SParty {
            members: members
                .into_iter()
                .flatten()
                .filter_map(|member| roster.name(member))
                .collect(),
        }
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

    fn carry_out_social(&self, asker: CharacterId, social: Social) -> Result<(), Refusal> {
        let roster = &self.services.roster;
        match social {
            Social::Shout(chat) => {
                drop(self.services.shouts.send(frame::to_bytes(0, &chat).into()))
            }
            Social::Whisper { to, chat } => {
                roster.send(roster.find(&to)?, &frame::to_bytes(0, &chat))
            }
            Social::TellParty(chat) => {
                let (_, members) = roster
                    .party(asker)
                    .ok_or(Refusal::fixed(ErrorCode::NoParty, "not in a party"))?;
                let frame = frame::to_bytes(0, &chat);
                members.into_iter().for_each(|member| roster.send(member, &frame));
            }
            Social::Invite(name) => {
                let guest = roster.find(&name)?;
                roster.society().invite(asker, guest)?;
                roster.send(
                    guest,
                    &frame::to_bytes(
                        0,
                        &SPartyInvitation { from: roster.name(asker).unwrap_or_default() },
                    ),
                );
            }
            Social::Accept(name) => {
                let inviter = roster.find(&name)?;
                let members = roster.society().accept(asker, inviter)?;
                roster.tell_of_party(&members);
            }
            Social::Leave(name) => {
                let member = if name.is_empty() { asker } else { roster.find(&name)? };
                let members = roster.society().remove(asker, member)?;
                roster.tell_of_party(&members);
            }
        }
        Ok(())
    }
}
