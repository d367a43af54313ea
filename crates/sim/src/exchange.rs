//! Items, money and progress that the server, not a client, has one character swap.

use alloc::borrow::Cow;
use alloc::collections::BTreeMap;

use zoneline_model::prelude::*;
use zoneline_model::{
    Draft, EntityId, ErrorCode, ExchangeTerms, Handover, ItemId, Plan, PlanContext, RecordWrite,
    Refusal, TemplateId, require,
};

use crate::facts::Facts;
use crate::growth::Growth;
use crate::transactions::{FollowUp, Pair, Work};

/// The width of `ledger.reason`.
const MAX_REASON_BYTES: usize = 32;

/// Items and money that one character gives up and receives: all of it, or none.
///
/// What is taken leaves first, so the slots that it frees count for what is given.
#[derive(Clone)]
#[must_use]
pub struct Exchange {
    reason: Cow<'static, str>,
    terms: ExchangeTerms,
    key: Option<String>,
    growth: Growth,
    partner: Option<EntityId>,
    /// From the character, and from its partner.
    handovers: [Handover; 2],
    records: Vec<RecordWrite>,
}

/// An exchange that has succeeded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Exchanged {
    /// Its key had been used before, so nothing changed now.
    pub duplicate: bool,
}

impl Exchange {
    /// `reason` goes into the ledger, and has at most 32 bytes.
    pub fn new(reason: &'static str) -> Self {
        Self::because(reason)
    }

    /// As [`new`](Self::new), for a reason that is made at run time.
    pub fn because(reason: impl Into<Cow<'static, str>>) -> Self {
        let (terms, key, growth, partner, handovers, records) = Default::default();
        Self { reason: reason.into(), terms, key, growth, partner, handovers, records }
    }

    /// Names a second player of the same layer, for the four methods that follow.
    pub fn with(self, partner: EntityId) -> Self {
        Self { partner: Some(partner), ..self }
    }

    /// Moves unbound units from the character's bag to its partner's.
    pub fn send(mut self, template: u32, quantity: u32) -> Self {
        self.handovers[0].items.push((TemplateId(template), quantity));
        self
    }

    /// Moves unbound units from the partner's bag to the character's.
    pub fn receive(mut self, template: u32, quantity: u32) -> Self {
        self.handovers[1].items.push((TemplateId(template), quantity));
        self
    }

    /// Moves money to the partner.
    pub fn send_money(mut self, money: u64) -> Self {
        self.handovers[0].money = self.handovers[0].money.saturating_add(money);
        self
    }

    /// Moves money from the partner.
    pub fn receive_money(mut self, money: u64) -> Self {
        self.handovers[1].money = self.handovers[1].money.saturating_add(money);
        self
    }

    /// Writes a record of the whole world in the same commit. If that is no longer at `revision`,
    /// nothing changes, and the refusal is `REVISION_MISMATCH`.
    pub fn record(mut self, key: &str, value: &str, revision: u64) -> Self {
        self.records.push(RecordWrite { key: key.to_owned(), value: value.to_owned(), revision });
        self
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

    /// Writes on each item that is given and does not stack. An item holds 8 keys and 256 bytes.
    pub fn with_text(mut self, key: &str, value: &str) -> Self {
        self.terms.text.insert(key.to_owned(), value.to_owned());
        self
    }

    /// Writes on an item in the bag or worn, by its id. An empty value removes the key.
    pub fn inscribe(mut self, item: u64, key: &str, value: &str) -> Self {
        self.terms.inscriptions.push((ItemId(item), [(key.to_owned(), value.to_owned())].into()));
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
        let Self { reason, terms, key, growth, partner, handovers, records } = self;
        require(
            reason.len() <= MAX_REASON_BYTES && !reason.contains('\0'),
            ErrorCode::InvalidArgument,
            "a reason has at most 32 bytes, and no NUL",
        )?;
        RecordWrite::check(&records)?;
        let partner = partner.map(|partner| facts.player(partner)).transpose()?;
        let has_two =
            partner.map_or(handovers == <[Handover; 2]>::default(), |partner| partner != player);
        require(
            has_two,
            ErrorCode::InvalidArgument,
            "handing over needs another player as the partner",
        )?;
        let plan = match partner {
            Some(_) => Plan::Deal(Box::new((terms, handovers))),
            None => Plan::Exchange(terms),
        };
        let pair = partner.map(|partner| Pair { players: [player, partner], passes: 0 });
        growth.require_room(&facts.players.get(player).ok_or(Refusal::NO_SUCH_ENTITY)?.progress)?;
        Ok(Work { reason, plan, follow_up, growth, key, records, pair })
    }
}
