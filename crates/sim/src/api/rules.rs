//! The extension point that a studio implements.

use zoneline_content::Argument;
use zoneline_model::prelude::*;
use zoneline_model::{EntityId, ErrorCode, Refusal};

use super::world::{NewCharacter, World};
use super::zone::Zone;
use crate::action::Action;
use crate::attempt::Attempt;
use crate::combat::Hit;
use crate::event::Event;

/// A studio's own rules. Every method has a default, which is the stock game.
///
/// One value serves every zone, each on its own thread. A method must not block, and keeps what it
/// needs to remember in [`Zone::data_mut`] or [`Zone::set_state`]. For a journal to replay, it must
/// depend on its arguments alone: no clock, no random numbers of its own, no state outside the zone.
#[allow(unused_variables)]
pub trait Rules: Send + Sync + 'static {
    /// Answers a player's `C_CustomReq`. The bytes go back in `S_Custom`.
    fn on_message(
        &self,
        zone: &mut Zone<'_>,
        player: EntityId,
        kind: &str,
        body: &[u8],
    ) -> Result<Vec<u8>, Refusal> {
        Err(Refusal::fixed(ErrorCode::UnknownOpcode, "no such custom message"))
    }

    /// Hears of what has happened, after the stock game has dealt with it.
    fn on_event(&self, zone: &mut Zone<'_>, event: &Event) {}

    /// May veto a player's or an NPC's action. Each blow of an attack is asked as a strike, each
    /// leg of any walk as a move, and stepping into a portal as its use.
    fn allow(&self, zone: &Zone<'_>, actor: EntityId, action: &Action) -> Result<(), Refusal> {
        Ok(())
    }

    /// May veto nearly all that a player or an NPC does, by every way to it.
    fn permit(&self, zone: &Zone<'_>, actor: EntityId, attempt: &Attempt) -> Result<(), Refusal> {
        Ok(())
    }

    /// May refuse a name for a new character, or for one that staff rename.
    fn allow_name(&self, world: &mut World<'_>, name: &str) -> Result<(), Refusal> {
        Ok(())
    }

    /// May refuse a character, or change what it starts with. `payload` is that of
    /// `C_CharacterDesignReq`, and otherwise empty. The creation can still fail afterwards.
    fn create_character(
        &self,
        world: &mut World<'_>,
        name: &str,
        payload: &[u8],
        new: &mut NewCharacter,
    ) -> Result<(), Refusal> {
        Ok(())
    }

    /// Answers an operator's `zoneline admin call`.
    fn on_call(
        &self,
        world: &mut World<'_>,
        name: &str,
        argument: &str,
    ) -> Result<String, Refusal> {
        Err(Refusal::fixed(ErrorCode::InvalidArgument, "the game has no command of that name"))
    }

    /// The health that a hit takes.
    fn damage(&self, zone: &Zone<'_>, hit: &Hit) -> u32 {
        hit.stock_damage()
    }
}

/// One look at a quest's step whose command a studio has registered.
#[non_exhaustive]
pub struct QuestStep<'a> {
    /// Whose quest it is.
    pub player: EntityId,
    /// What the player has just done, or `None` on the regular look, four times a second.
    pub event: Option<&'a Event>,
    /// Starts at 0, is saved with the quest, and is shown to the player.
    pub count: u32,
    pub(super) arguments: &'a [Argument],
}

impl QuestStep<'_> {
    /// The value of the command's argument at `index`, from 0. An `ITEM` gives its template.
    pub fn number(&self, index: usize) -> f64 {
        self.arguments.get(index).map_or(0.0, |argument| argument.number)
    }

    /// How many arguments the command has.
    #[doc(hidden)]
    pub fn argument_count(&self) -> usize {
        self.arguments.len()
    }

    /// The argument at `index` as it was written.
    pub fn text(&self, index: usize) -> &str {
        self.arguments.get(index).map_or("", |argument| &argument.text)
    }
}
