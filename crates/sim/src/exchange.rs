//! Items, money and progress that the server, not a client, has one character swap.

use alloc::borrow::Cow;
use alloc::collections::BTreeMap;

use zoneline_model::prelude::*;
use zoneline_model::{
    BackendEvent, Business, ChestMove, Draft, EntityId, ErrorCode, ExchangeTerms, Handover,
    HolderId, ItemId, MAX_SUBJECT_CHARS, NewScore, Offer, Plan, PlanContext, RecordWrite, Refusal,
    TemplateId, names, require,
};

use crate::facts::Facts;
use crate::growth::Growth;
use crate::parcels::Chest;
use crate::transactions::{FollowUp, Pair, Work};

/// The width of `ledger.reason`.
const MAX_REASON_BYTES: usize = 32;
const MAX_CHEST_SLOTS: u32 = 500;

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
    scores: Vec<(String, f64)>,
    /// The subject of the letter that takes what does not fit.
    overflow: Option<String>,
    chest: ChestMove,
    tributes: Vec<(HolderId, u64)>,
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
    #[doc(hidden)]
    pub fn because(reason: impl Into<Cow<'static, str>>) -> Self {
        let (terms, key, growth, partner, handovers, records) = Default::default();
        let (scores, overflow, chest, tributes) = Default::default();
        Self {
            reason: reason.into(),
            terms,
            key,
            growth,
            partner,
            handovers,
            records,
            scores,
            overflow,
            chest,
            tributes,
        }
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

    /// If the bag cannot take all that is given, that comes in a letter with this subject.
    pub fn or_mail(self, subject: &str) -> Self {
        Self { overflow: Some(subject.chars().take(MAX_SUBJECT_CHARS).collect()), ..self }
    }

    /// Names a chest of the whole world, of up to 500 slots, for the four methods that follow. Who
    /// may use it is for the rules to say.
    pub fn chest(mut self, name: &str, slots: u32) -> Self {
        (self.chest.name, self.chest.slots) = (name.to_owned(), slots);
        self
    }

    /// Moves unbound units of a stack, by its id, from the bag to the chest.
    pub fn store(mut self, item: u64, quantity: u32) -> Self {
        self.chest.stored.items.push((ItemId(item), quantity));
        self
    }

    /// Moves units of a stack from the chest to the bag.
    pub fn fetch(mut self, item: u64, quantity: u32) -> Self {
        self.chest.fetched.items.push((ItemId(item), quantity));
        self
    }

    /// Moves money to the chest.
    pub fn store_money(mut self, money: u64) -> Self {
        self.chest.stored.money = self.chest.stored.money.saturating_add(money);
        self
    }

    /// Moves money from the chest.
    pub fn fetch_money(mut self, money: u64) -> Self {
        self.chest.fetched.money = self.chest.fetched.money.saturating_add(money);
        self
    }

    /// Moves money from the character to the vault of any guild, by [`Zone::guild_id`](crate::Zone::guild_id).
    pub fn pay_guild(mut self, guild_id: u64, money: u64) -> Self {
        self.tributes.push((HolderId(guild_id), money));
        self
    }

    /// Enters a score for the character on one of the world's `[leaderboards]`, in the same commit.
    pub fn score(mut self, board: &str, score: f64) -> Self {
        self.scores.push((board.to_owned(), score));
        self
    }

    /// Has the webhook told of an event, if and only if this commits. `data` is JSON.
    pub fn tell_backend(mut self, kind: &str, data: &str) -> Self {
        self.terms.tidings.events.push(BackendEvent::new(kind, data));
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
            books: None,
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
        let Self {
            reason,
            mut terms,
            key,
            growth,
            partner,
            handovers,
            records,
            scores,
            overflow,
            chest,
            mut tributes,
        } = self;
        let (content, check) =
            (&facts.content, |holds, rule| require(holds, ErrorCode::InvalidArgument, rule));
        require_reason(&reason).and(RecordWrite::check(&records))?;
        let partner = partner.map(|partner| facts.player(partner)).transpose()?;
        let has_two =
            partner.map_or(handovers == <[Handover; 2]>::default(), |partner| partner != player);
        require(
            has_two,
            ErrorCode::InvalidArgument,
            "handing over needs another player as the partner",
        )?;
        for (name, score) in scores {
            let (board, tally) = content.board(&name, facts.clock.unix_ms(), 0)?;
            terms.tidings.scores.push(NewScore { board, tally, score });
        }
        terms.tidings.max_backlog = content.limits.backend_events;
        terms.tidings.check()?;
        let has_chest =
            !chest.name.is_empty() || [&chest.stored, &chest.fetched] != [&Offer::default(); 2];
        let others =
            [partner.is_some(), has_chest, overflow.is_some()].into_iter().filter(|&is_set| is_set);
        check(
            others.count() + tributes.len() <= 1,
            "an exchange has only one of a partner, a chest, a guild and a letter",
        )?;
        let plan = if partner.is_some() {
            Plan::Deal(Box::new((terms, handovers)))
        } else if has_chest {
            Chest::check_name(&chest.name)
                .and(check(chest.slots <= MAX_CHEST_SLOTS, "a chest has up to 500 slots"))?;
            Business::Chest(ChestMove { exchange: terms, ..chest }).into()
        } else if let Some(subject) = overflow {
            names::require_line(&subject, MAX_SUBJECT_CHARS)?;
            Business::Reward {
                exchange: terms,
                subject,
                max_letters: content.society.mail()?.max_letters,
            }
            .into()
        } else if let Some((guild, money)) = tributes.pop() {
            content.society.guilds()?;
            Business::Tribute { exchange: terms, guild, money, is_a_tax: false }.into()
        } else {
            Plan::Exchange(terms)
        };
        let pair = partner.map(|partner| Pair { players: [player, partner], passes: 0 });
        growth.require_room(&facts.players.get(player).ok_or(Refusal::NO_SUCH_ENTITY)?.progress)?;
        Ok(Work { reason, plan, follow_up, growth, key, records, pair })
    }
}

pub(crate) fn require_reason(reason: &str) -> Result<(), Refusal> {
    let fits = reason.len() <= MAX_REASON_BYTES && !reason.contains('\0');
    require(fits, ErrorCode::InvalidArgument, "a reason has at most 32 bytes, and no NUL")
}
