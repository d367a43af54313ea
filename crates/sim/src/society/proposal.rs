//! What a request comes to, and who makes it where.

use zoneline_content::Spanned;
use zoneline_model::prelude::*;
use zoneline_model::{Business, ContainerKind, EntityId, ErrorCode, ItemId, Refusal};

use crate::attempt::Attempt;
use crate::event::Event;
use crate::facts::Facts;
use crate::fixtures::Fixtures;

pub(crate) struct Proposal {
    pub(crate) business: Business,
    /// The rules can veto each.
    pub(crate) attempts: Vec<Attempt>,
    /// Follows the commit. A `template` of 0 is filled in from what has reached the bag.
    pub(crate) event: Option<Event>,
}

pub(crate) type Proposed = Result<Proposal, Refusal>;

impl Proposal {
    pub(super) fn of(
        business: Business,
        attempt: Attempt,
        event: impl Into<Option<Event>>,
    ) -> Proposed {
        Ok(Self { business, attempts: vec![attempt], event: event.into() })
    }

    /// What players write goes past the veto on chat, so that one filter serves for all of it.
    pub(super) fn with_words(mut self, channel: &str, text: String, to: &str) -> Self {
        let attempt = Attempt::Chat {
            channel: channel.to_owned(),
            text: text.trim().to_owned(),
            to: to.to_owned(),
        };
        self.attempts.extend(Some(attempt).filter(|_| !text.trim().is_empty()));
        self
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Visitor<'a> {
    pub(crate) player: EntityId,
    pub(crate) facts: &'a Facts,
    pub(crate) fixtures: &'a Fixtures,
}

impl Visitor<'_> {
    /// With no class, anywhere will do.
    pub(super) fn require_near(&self, class: &Option<Spanned<String>>) -> Result<(), Refusal> {
        let Some(class) = class.as_ref().map(|class| class.get_ref().to_lowercase()) else {
            return Ok(());
        };
        let is_near = self
            .fixtures
            .objects_of(&class)
            .any(|object| self.facts.require_reach(self.player, object).is_ok());
        let why = || {
            Refusal::new(
                ErrorCode::OutOfRange,
                format!("no {} is within reach", class.replace('_', " ")),
            )
        };
        is_near.then_some(()).ok_or_else(why)
    }

    /// Of a stack in the bag or the purse.
    pub(super) fn template_of(&self, item: u64) -> Result<u32, Refusal> {
        let inventory = self.facts.players.inventory(self.player);
        let stack =
            ContainerKind::AT_HAND.into_iter().find_map(|kind| inventory.find(kind, ItemId(item)));
        stack
            .map(|(_, stack)| stack.template.0)
            .ok_or(Refusal::fixed(ErrorCode::NoSuchItem, "the item is not there"))
    }
}

pub(super) fn require_name(name: &str) -> Result<(), Refusal> {
    crate::chat::require_name(name).or(Err(Refusal::NO_SUCH_CHARACTER))
}
