//! Mail, guilds, chests and leaderboards, as the rules use them.

use rand::RngExt;
use zoneline_model::prelude::*;
use zoneline_model::{CharacterId, EntityId, HolderId, Membership, Placing, Refusal, Transaction};

use super::later::when_done;
use super::zone::Zone;
use crate::commit::Commit;
use crate::door::{Answer, Lookup, Question};
use crate::exchange::Exchanged;
use crate::fixtures::Tax;
use crate::identity::{Identity, Sought};
use crate::parcels::{Chest, Mail};
use crate::wiring::{Callback, waiting};

/// Unless a method refuses at once, its closure is called exactly once, while the layer runs.
impl Zone<'_> {
    /// The name of a player's guild. Once the guild ends, another may take it.
    pub fn guild(&self, player: EntityId) -> Option<&str> {
        Some(&self.membership(player)?.name)
    }

    /// Of a player's guild. It is never used again.
    pub fn guild_id(&self, player: EntityId) -> Option<u64> {
        Some(self.membership(player)?.guild.0)
    }

    /// The number of a player's rank in its guild. The leader's is 0.
    pub fn guild_rank(&self, player: EntityId) -> Option<u32> {
        Some(self.membership(player)?.rank)
    }

    /// Has this layer's vendors ask so many percent more money, up to 100, for the vault of the
    /// guild of this id. With none, the tax ends.
    pub fn set_tax(&mut self, guild_id: Option<u64>, percent: f64) -> Result<(), Refusal> {
        guild_id.map(|_| self.0.facts.content.society.guilds()).transpose()?;
        let tax = guild_id.map(|id| Tax::new(HolderId(id), percent)).transpose()?;
        self.0.fixtures.set_tax(tax);
        Ok(())
    }

    /// Sends a letter of the game's own.
    pub fn mail(
        &mut self,
        mail: Mail,
        then: impl FnOnce(&mut Zone<'_>, Result<Exchanged, Refusal>) + Send + 'static,
    ) -> Result<(), Refusal> {
        let transaction = mail.into_transaction(&self.0.facts.content, self.0.rng.random())?;
        self.run_unattended(transaction, then)
    }

    /// Makes a commit that needs no player.
    pub fn commit(
        &mut self,
        commit: Commit,
        then: impl FnOnce(&mut Zone<'_>, Result<Exchanged, Refusal>) + Send + 'static,
    ) -> Result<(), Refusal> {
        let (facts, seed) = (&self.0.facts, self.0.rng.random());
        let transaction = commit.into_transaction(&facts.content, facts.clock.unix_ms(), seed)?;
        self.run_unattended(transaction, then)
    }

    /// Looks a character up, online or not, by its id or its name.
    pub fn find_character(
        &mut self,
        sought: impl Into<Sought>,
        then: impl FnOnce(&mut Zone<'_>, Result<Option<Identity>, Refusal>) + Send + 'static,
    ) -> Result<(), Refusal> {
        self.identify(Lookup::Character(sought.into()), then)
    }

    /// Likewise a guild.
    pub fn find_guild(
        &mut self,
        sought: impl Into<Sought>,
        then: impl FnOnce(&mut Zone<'_>, Result<Option<Identity>, Refusal>) + Send + 'static,
    ) -> Result<(), Refusal> {
        self.identify(Lookup::Guild(sought.into()), then)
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

    fn membership(&self, player: EntityId) -> Option<&Membership> {
        self.0.facts.players.get(player)?.circle.guild.as_ref()
    }

    fn run_unattended(
        &mut self,
        transaction: Transaction,
        then: impl FnOnce(&mut Zone<'_>, Result<Exchanged, Refusal>) + Send + 'static,
    ) -> Result<(), Refusal> {
        let then =
            when_done(|zone, result| then(zone, result.map(|duplicate| Exchanged { duplicate })));
        waiting::ask(self.0, Question::Commit(Box::new(transaction)), then)
    }

    fn identify(
        &mut self,
        lookup: Lookup,
        then: impl FnOnce(&mut Zone<'_>, Result<Option<Identity>, Refusal>) + Send + 'static,
    ) -> Result<(), Refusal> {
        let then: Callback = Box::new(|layer, answer| match answer {
            Answer::Identity(found) => then(&mut Zone(layer), Ok(found)),
            other => then(&mut Zone(layer), Err(other.into_refusal())),
        });
        waiting::ask(self.0, Question::LookUp(lookup), then)
    }
}
