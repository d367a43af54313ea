//! What other threads have left for a player: chat, a changed bag, and operators' orders.

use zoneline_model::{EntityId, ErrorCode, Refusal};

use super::transfer::{Cause, Trip};
use super::{Order, Zone};

impl Zone {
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
        post.orders.into_iter().for_each(|order| self.obey(id, order));
    }

    fn obey(&mut self, id: EntityId, order: Order) {
        match order {
            Order::Kick(why) => self.log_out(id, why.into()),
            Order::Mute { until_ms } => self.game.character_mut(id).muted_until_ms = until_ms,
            Order::Teleport { done, .. } if self.players[id].exit.is_some() => {
                let _ = done.send(Err(Refusal::fixed(
                    ErrorCode::Busy,
                    "the player is just leaving the zone",
                )));
            }
            Order::Teleport { zone, entrance, done } => {
                self.begin_transfer(id, vec![zone], Trip::new(entrance, Cause::Operator(done)))
            }
        }
    }
}
