//! Transactions that the server starts: rewards, yields, ammunition, and a studio's own.

use std::sync::Arc;

use rand::RngExt;
use zoneline_model::{
    Draft, EntityId, ErrorCode, OperationKey, Outcome, PlanContext, Progress, Refusal, TemplateId,
    Verdict, commerce, require,
};

use super::operations::{Actor, Order};
use super::{Game, api};

const MAX_QUEUED: usize = 64;
/// The width of `ledger.reason`.
const MAX_REASON_BYTES: usize = 32;

type Growth = Arc<dyn Fn(&mut Progress) + Send + Sync>;

/// Items and money that one character gives up and receives: all of it, or none.
///
/// What is taken leaves first, so the slots that it frees count for what is given.
#[derive(Clone)]
#[must_use]
pub struct Exchange {
    reason: &'static str,
    takes: Vec<(TemplateId, u32)>,
    gives: Vec<(TemplateId, u32)>,
    charge: u64,
    pay: u64,
    key: Option<String>,
    state: Vec<(String, String)>,
    growth: Option<Growth>,
}

impl Exchange {
    /// `reason` goes into the ledger, and has at most 32 bytes.
    pub fn new(reason: &'static str) -> Self {
        Self {
            reason,
            takes: Vec::new(),
            gives: Vec::new(),
            charge: 0,
            pay: 0,
            key: None,
            state: Vec::new(),
            growth: None,
        }
    }

    /// Destroys units from the bag.
    pub fn take(mut self, template: u32, quantity: u32) -> Self {
        self.takes.push((TemplateId(template), quantity));
        self
    }

    /// Creates units in the bag.
    pub fn give(mut self, template: u32, quantity: u32) -> Self {
        self.gives.push((TemplateId(template), quantity));
        self
    }

    /// Destroys some of the character's money.
    pub fn charge(self, money: u64) -> Self {
        Self { charge: self.charge.saturating_add(money), ..self }
    }

    /// Creates money for the character.
    pub fn pay(self, money: u64) -> Self {
        Self { pay: self.pay.saturating_add(money), ..self }
    }

    /// Stores a value, as [`Zone::set_state`](super::Zone::set_state) does, in the same commit.
    pub fn set_state(mut self, key: &str, value: &str) -> Self {
        self.state.push((key.to_owned(), value.to_owned()));
        self
    }

    /// A character makes the exchange of one key once, ever. A repeat succeeds and changes nothing.
    pub fn once(self, key: &str) -> Self {
        self.once_as(format!("rules:{key}"))
    }

    pub(super) fn once_as(self, key: String) -> Self {
        Self { key: Some(key), ..self }
    }

    /// A change of the character's progress, to commit with the items.
    pub(super) fn growing(self, growth: impl Fn(&mut Progress) + Send + Sync + 'static) -> Self {
        Self { growth: Some(Arc::new(growth)), ..self }
    }

    fn plan(&self, draft: &mut Draft<'_>) -> Result<Outcome, Refusal> {
        self.takes.iter().try_for_each(|&(template, quantity)| {
            commerce::use_up(draft, template, quantity, None)
        })?;
        draft.charge(0, self.charge)?;
        draft.credit(0, self.pay)?;
        self.gives.iter().try_fold(Outcome::default(), |_, &(template, quantity)| {
            commerce::grant(draft, template, quantity)
        })
    }

    fn grow(&self, progress: &mut Progress) {
        self.state.iter().for_each(|(key, value)| api::set_state(progress, key, value));
        self.growth.iter().for_each(|growth| growth(progress));
    }
}

/// A transaction that waits for the player's turn at the store.
pub(super) struct Errand {
    reason: &'static str,
    key: Option<String>,
    order: Order,
    growth: Option<Growth>,
}

impl Game {
    pub(super) fn exchange(
        &mut self,
        player: EntityId,
        exchange: Exchange,
        then: impl FnOnce(&mut Game, &Verdict) + Send + 'static,
    ) -> Result<(), Refusal> {
        require(
            exchange.reason.len() <= MAX_REASON_BYTES,
            ErrorCode::InvalidArgument,
            "the reason is too long",
        )?;
        self.require_room_for_state(
            player,
            exchange.state.iter().map(|(key, value)| (key.as_str(), value.as_str())),
        )?;
        let exchange = Arc::new(exchange);
        let (planned, committed, applied) = (exchange.clone(), exchange.clone(), exchange.clone());
        let grows = exchange.growth.is_some() || !exchange.state.is_empty();
        let order = Order::new(move |draft| planned.plan(draft)).then(move |game, verdict| {
            if grows && verdict.as_ref().is_ok_and(|verdict| !verdict.duplicate) {
                game.players[player].character.forget_stored_progress();
                game.grow(player, |progress| applied.grow(progress));
            }
            then(game, verdict);
        });
        let growth = grows
            .then(|| Arc::new(move |progress: &mut Progress| committed.grow(progress)) as Growth);
        self.enqueue(
            player,
            Errand { reason: exchange.reason, key: exchange.key.clone(), order, growth },
        )
    }

    pub(super) fn run_errand(
        &mut self,
        player: EntityId,
        reason: &'static str,
        order: Order,
    ) -> Result<(), Refusal> {
        self.enqueue(player, Errand { reason, key: None, order, growth: None })
    }

    /// Whether an exchange would go through as the inventory stands, without asking the store.
    pub(super) fn rehearse(&self, player: EntityId, exchange: &Exchange) -> Result<(), Refusal> {
        let context = PlanContext {
            catalog: &self.content.catalog,
            ground: &Default::default(),
            next_item_id: 1,
            now_ms: self.now_ms,
        };
        exchange.plan(&mut Draft::new(vec![self.inventory(player).clone()], &context, 0)).map(drop)
    }

    /// Starts the player's next errand, if nothing is in flight.
    pub(super) fn start_errand(&mut self, id: EntityId) {
        let player = &mut self.players[id];
        let next = if player.job.is_none() { player.errands.pop_front() } else { None };
        let Some(Errand { reason, key, mut order, growth }) = next else { return };
        order.progress = growth.map(|grow| {
            let mut progress = player.character.progress.clone();
            grow(&mut progress);
            progress.to_json()
        });
        let key = key.map_or_else(
            || OperationKey::new(self.rng.random(), OperationKey::SERVER, &[]),
            |name| OperationKey::for_grant(&name, &[]),
        );
        self.transact(&[Actor { player: id, key, expected_revision: None }], reason, order);
    }

    fn enqueue(&mut self, id: EntityId, errand: Errand) -> Result<(), Refusal> {
        let player = self
            .players
            .get_mut(id)
            .filter(|player| !player.frozen)
            .ok_or(Refusal::NO_SUCH_ENTITY)?;
        if player.errands.len() == MAX_QUEUED {
            return Err(Refusal::BUSY);
        }
        player.errands.push_back(errand);
        self.start_errand(id);
        Ok(())
    }
}
