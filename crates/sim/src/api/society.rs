//! Mail, guilds, chests and leaderboards, as the rules use them.

use zoneline_model::prelude::*;
use zoneline_model::{CharacterId, EntityId, Placing, Refusal};

use super::later::when_done;
use super::zone::Zone;
use crate::door::{Answer, Lookup, Question};
use crate::exchange::Exchanged;
use crate::parcels::{Chest, Mail};
use crate::wiring::{Callback, waiting};

/// Unless a method refuses at once, its closure is called exactly once, while the layer runs.
impl Zone<'_> {
    /// The name of a player's guild, and the number of its rank there. The leader's is 0.
    pub fn guild(&self, player: EntityId) -> Option<(&str, u32)> {
        let (name, rank) = self.0.facts.players.get(player)?.circle.guild.as_ref()?;
        Some((name, *rank))
    }

    /// Sends a letter of the game's own.
    pub fn mail(
        &mut self,
        mail: Mail,
        then: impl FnOnce(&mut Zone<'_>, Result<Exchanged, Refusal>) + Send + 'static,
    ) -> Result<(), Refusal> {
        let business = mail.into_business("rules", &self.0.facts.content)?;
        let then =
            when_done(|zone, result| then(zone, result.map(|duplicate| Exchanged { duplicate })));
        waiting::ask(self.0, Question::Post(Box::new(business)), then)
    }

    /// Looks into a chest that [`Exchange::chest`](crate::Exchange::chest) fills.
    pub fn read_chest(
        &mut self,
        name: &str,
        then: impl FnOnce(&mut Zone<'_>, Result<Chest, Refusal>) + Send + 'static,
    ) -> Result<(), Refusal> {
        Chest::check_name(name)?;
        let then: Callback = Box::new(|layer, answer| match answer {
            Answer::Chest(chest) => then(&mut Zone(layer), Ok(chest)),
            other => then(&mut Zone(layer), Err(other.into_refusal())),
        });
        waiting::ask(self.0, Question::LookUp(Lookup::Chest(name.to_owned())), then)
    }

    /// Reads the top 100, or the character `around` and the five on either side of it.
    pub fn read_leaderboard(
        &mut self,
        board: &str,
        periods_ago: u32,
        around: Option<u64>,
        then: impl FnOnce(&mut Zone<'_>, Result<Vec<Placing>, Refusal>) + Send + 'static,
    ) -> Result<(), Refusal> {
        let facts = &self.0.facts;
        let (board, _) = facts.content.board(board, facts.clock.unix_ms(), periods_ago)?;
        let then: Callback = Box::new(|layer, answer| match answer {
            Answer::Placings(placings) => then(&mut Zone(layer), Ok(placings)),
            other => then(&mut Zone(layer), Err(other.into_refusal())),
        });
        waiting::ask(
            self.0,
            Question::LookUp(Lookup::Leaderboard(board, around.map(CharacterId))),
            then,
        )
    }
}
