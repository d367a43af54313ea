//! A player whose connection drops waits in the zone, and takes a new one where it stands.

use zoneline_model::{CharacterId, EntityId, Refusal};
use zoneline_proto::{SEndpoints, SResumeRes};

use super::handoff::deliver;
use super::outputs::Finished;
use super::{Roster, Zone};
use crate::net::{Connection, End};

/// A new connection for a login, with the reply that it waits for.
pub(crate) struct Comeback {
    pub(crate) connection: Connection,
    pub(crate) request_id: u32,
    pub(crate) reply: SResumeRes,
}

impl Comeback {
    /// Hands the connection to the login of this epoch, in whichever zone it is. It comes back if
    /// that login is no longer in the game.
    pub(crate) async fn rejoin(mut self, roster: &Roster, epoch: u64) -> Option<Self> {
        self.connection.park();
        let id = CharacterId(self.reply.character_id);
        deliver(self, |parcel| roster.offer_comeback(id, epoch, parcel)).await
    }
}

impl Zone {
    /// A player who can resume stays for the grace period. Any other logs out.
    pub(super) fn lose_connection(&mut self, id: EntityId, end: End) {
        let grace = self.settings.resume.grace();
        let may_stay = self.game.character(id).resume_until_ms.is_some()
            && !matches!(end, End::Refused(_))
            && !self.players[id].is_logging_out();
        if grace.is_zero() || !may_stay {
            return self.log_out(id, end);
        }
        tracing::debug!(character = self.game.character(id).name, reason = %end, "waiting");
        self.hang_up(id, end);
        self.players[id].expect_input_by(self.now + grace);
    }

    /// Only when no reply is owed to the old connection: on the new one it would answer nothing.
    pub(super) fn take_comeback(&mut self, id: EntityId) {
        if !self.is_free(id) {
            return;
        }
        let Some((epoch, parcel)) = self.players[id].claim.take_comeback() else { return };
        let is_own = epoch == self.game.character(id).epoch;
        let Some(Comeback { mut connection, request_id, reply }) =
            is_own.then(|| parcel.open()).flatten()
        else {
            return;
        };
        let missed = self.players[id].connection.missed();
        self.hang_up(id, Refusal::LOGGED_IN_ELSEWHERE.into());
        connection.send(request_id, &reply);
        self.players[id].connection = connection;
        self.players[id].expect_input_by(self.now + self.settings.limits.idle());
        self.start_view_afresh(id);
        self.brief_new_connection(id);
        self.players[id].connection.outbox().extend(missed);
    }

    /// Sends the zone and the player's state again, as to a newcomer.
    pub(super) fn start_view_afresh(&mut self, id: EntityId) {
        self.game.catch_up(id);
        let (player, visit) = (&mut self.players[id], self.game.character(id).visit);
        player.view = super::player::new_view(&player.connection, id, visit);
        self.carry_out_outputs();
    }

    /// What the game does not know to tell: the party, and where else to resume.
    pub(super) fn brief_new_connection(&mut self, id: EntityId) {
        let party = self.look_up_party(id);
        if !party.members.is_empty() {
            self.players[id].connection.send(0, &party);
        }
        self.tell_of_endpoints(id);
    }

    pub(super) fn tell_all_of_endpoints(&mut self) {
        self.player_ids().into_iter().for_each(|id| self.tell_of_endpoints(id));
    }

    fn tell_of_endpoints(&mut self, id: EntityId) {
        let connection = &mut self.players[id].connection;
        if let Some((peers, scheme)) = self.services.peers().zip(connection.scheme()) {
            connection.send(0, &SEndpoints { urls: peers.endpoints(scheme) });
        }
    }

    fn hang_up(&mut self, id: EntityId, end: End) {
        let (old, unanswered) = self.players[id].detach();
        self.errands.spawn(async move {
            old.close(end, unanswered).await;
            Finished::Done
        });
        self.game.stand_by(id);
        self.carry_out_outputs();
    }
}
