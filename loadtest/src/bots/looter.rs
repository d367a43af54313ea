//! Emptying the loot that lies within reach.

use zoneline_client::proto::{CContainerOpenReq, CTakeAllReq, EntityKind};

use super::Trouble;
use super::hands::{Hands, holdings, nearest};

const REMEMBERED_REFUSALS: usize = 64;

#[derive(Default)]
pub(super) struct Looter {
    /// Loot that turned out to be another's.
    refused: Vec<u32>,
}

impl Looter {
    /// Returns whether there was any to try.
    pub(super) async fn loot(
        &mut self,
        hands: &mut Hands<'_>,
        reach: f32,
    ) -> Result<bool, Trouble> {
        let found = hands.look(|mirror| {
            nearest(mirror, |entity| {
                entity.kind() == EntityKind::Loot && !self.refused.contains(&entity.entity_id)
            })
        });
        let Some((entity_id, _)) = found.filter(|&(_, distance)| distance < reach) else {
            return Ok(false);
        };
        match hands.ask(CContainerOpenReq { entity_id }).await? {
            Some(loot) => {
                let take = CTakeAllReq { entity_id, ..Default::default() };
                let is_taken =
                    hands.operate(take, holdings(&loot.items, loot.money.into())).await?;
                hands.bot.crew.tally.load().loot += u64::from(is_taken);
            }
            None => self.refused.push(entity_id),
        }
        self.refused.drain(..self.refused.len().saturating_sub(REMEMBERED_REFUSALS));
        Ok(true)
    }
}
