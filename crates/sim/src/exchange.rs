//! Items, money and progress that the server, not a client, has one character swap.

use alloc::collections::BTreeMap;

use zoneline_model::prelude::*;
use zoneline_model::{
    Draft, EntityId, ErrorCode, ExchangeTerms, Plan, PlanContext, Refusal, TemplateId, require,
};

use crate::facts::Facts;
use crate::growth::Growth;
use crate::transactions::{FollowUp, Work};

/// The width of `ledger.reason`.
const MAX_REASON_BYTES: usize = 32;

/// Items and money that one character gives up and receives: all of it, or none.
///
/// What is taken leaves first, so the slots that it frees count for what is given.
#[derive(Clone)]
#[must_use]
pub struct Exchange {
    reason: &'static str,
    terms: ExchangeTerms,
    key: Option<String>,
    growth: Growth,
}

impl Exchange {
    /// `reason` goes into the ledger, and has at most 32 bytes.
    pub fn new(reason: &'static str) -> Self {
        Self { reason, terms: ExchangeTerms::default(), key: None, growth: Growth::default() }
    }

    /// Destroys units from the bag.
    pub fn take(mut self, template: u32, quantity: u32) -> Self {
        self.terms.takes.push((TemplateId(template), quantity));
        self
    }

    /// Creates units in the bag.
    pub fn give(mut self, template: u32, quantity: u32) -> Self {
        self.terms.gives.push((TemplateId(template), quantity));
        self
    }

    /// Destroys some of the character's money.
    pub fn charge(mut self, money: u64) -> Self {
        self.terms.charge = self.terms.charge.saturating_add(money);
        self
    }

    /// Creates money for the character.
    pub fn pay(mut self, money: u64) -> Self {
        self.terms.pay = self.terms.pay.saturating_add(money);
        self
    }

    /// Stores a value, as [`Zone::set_state`](crate::Zone::set_state) does, in the same commit.
    pub fn set_state(mut self, key: &str, value: &str) -> Self {
        self.growth.state.push((key.to_owned(), value.to_owned()));
        self
    }

    /// A character makes the exchange of one key once, ever. A repeat succeeds and changes nothing.
    pub fn once(self, key: &str) -> Self {
        self.once_as(format!("rules:{key}"))
    }

    pub(crate) fn once_as(self, key: String) -> Self {
        Self { key: Some(key), ..self }
    }

    pub(crate) fn growing(self, growth: Growth) -> Self {
        Self { growth, ..self }
    }

    /// Whether it would go through as the inventory stands, without asking the store.
    pub(crate) fn rehearse(&self, player: EntityId, facts: &Facts) -> Result<(), Refusal> {
        let context = PlanContext {
            catalog: &facts.content.catalog,
            ground: &BTreeMap::new(),
            next_item_id: 1,
            now_ms: facts.clock.unix_ms(),
        };
        let mut draft = Draft::new(vec![facts.players.inventory(player).clone()], &context, 0);
        Plan::Exchange(self.terms.clone()).run(&mut draft).map(drop)
    }

    pub(crate) fn into_work(
        self,
        player: EntityId,
        follow_up: FollowUp,
        facts: &Facts,
    ) -> Result<Work, Refusal> {
        let Self { reason, terms, key, growth } = self;
        require(
            reason.len() <= MAX_REASON_BYTES,
            ErrorCode::InvalidArgument,
            "the reason is too long",
        )?;
        growth.require_room(&facts.players.get(player).ok_or(Refusal::NO_SUCH_ENTITY)?.progress)?;
        Ok(Work { reason, plan: Plan::Exchange(terms), follow_up, growth, key })
    }
}
