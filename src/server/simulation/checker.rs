//! Judges a run by what its clients sent and heard, and by the rows that it left.
//!
//! It uses none of the server's code: only the wire messages, and plain SQL on the contract's tables.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use zoneline_proto::{ErrorCode, QuestState, SInventorySnapshot, ServerMessage, TradeState};

use super::goods::{Effect, Goods, Rewards};
use super::rows::Rows;
use super::totals::Totals;
use super::world::TROPHY;

/// The reasons of operations that leave the bag and its revision alone.
const BESIDE_THE_BAG: [&str; 2] = ["mail_return", "guild"];

pub(super) type Key = [u8; 16];

/// One sending of an operation.
pub(super) struct Attempt {
    key: Key,
    /// A newer login had already been let in.
    is_from_an_old_login: bool,
    follows_a_success: bool,
}

#[derive(Default)]
struct Operation {
    character: usize,
    /// `None` for a trade's confirmation, whose reply does not say whether the trade is done.
    effect: Option<Effect>,
    attempts: usize,
    /// The codes of those that were refused for certain.
    refusals: Vec<ErrorCode>,
    has_succeeded: bool,
    first_successes: u32,
}

/// Money, and each stack's slot, id, template and quantity.
type Bag = (i64, Vec<[i64; 4]>);

#[derive(Default)]
pub(super) struct Checker {
    pub(super) totals: Totals,
    pub(super) rewards: Rewards,
    violations: Vec<String>,
    used_tickets: BTreeSet<String>,
    clock: u64,
    /// By character: when the latest login that was let in had been asked for.
    newest_logins: BTreeMap<usize, u64>,
    operations: BTreeMap<Key, Operation>,
    /// By character and revision.
    bags: BTreeMap<(usize, u64), Bag>,
    digest: DefaultHasher,
}

impl Checker {
    pub(super) fn fail(&mut self, what: String) {
        self.violations.push(what);
    }

    /// Orders what the clients do.
    pub(super) fn now(&mut self) -> u64 {
        self.clock += 1;
        self.clock
    }

    pub(super) fn new_id(&mut self) -> Key {
        u128::from(self.now()).to_be_bytes()
    }

    pub(super) fn logged_in(&mut self, character: usize, asked_at: u64) -> u64 {
        let newest = self.newest_logins.entry(character).or_default();
        *newest = asked_at.max(*newest);
        self.now()
    }

    pub(super) fn admitted_by(&mut self, ticket: &str) -> u64 {
        self.totals.count("crossings between nodes");
        if !self.used_tickets.insert(ticket.into()) {
            self.fail("a ticket let two in".into());
        }
        self.now()
    }

    pub(super) fn new_operation(&mut self, character: usize, effect: Option<Effect>) -> Key {
        let operation = Operation { character, effect, ..Operation::default() };
        let key = self.new_id();
        self.operations.insert(key, operation);
        key
    }

    pub(super) fn attempt(&mut self, key: Key, entered_at: u64) -> Attempt {
        let operation = self.operations.get_mut(&key).unwrap();
        operation.attempts += 1;
        let is_from_an_old_login = self.newest_logins[&operation.character] > entered_at;
        Attempt { key, is_from_an_old_login, follows_a_success: operation.has_succeeded }
    }

    pub(super) fn hear(
        &mut self,
        character: usize,
        attempt: Option<Attempt>,
        message: &ServerMessage,
    ) {
        use ServerMessage as M;
        // Tokens are random, and nothing depends on them.
        let has_token = matches!(message, M::EnterGameRes(_) | M::ResumeRes(_) | M::Redirect(_));
        (character, (!has_token).then(|| message.encode_to_vec())).hash(&mut self.digest);
        let (code, is_duplicate) = match message {
            M::InventoryOperationResult(result) => (result.code(), result.duplicate),
            M::TradeConfirmRes(result) => (result.code(), result.duplicate),
            M::Error(error) => {
                let is_displaced = error.closing && error.code() == ErrorCode::LoggedInElsewhere;
                self.totals.count_many("displaced logins", is_displaced.into());
                (error.code(), false)
            }
            M::Trade(trade) if trade.state() == TradeState::Completed => {
                return self.totals.count("finished trades");
            }
            M::TransferRefused(_) => return self.totals.count("refused transfers"),
            M::Quest(quest) if quest.quest == "oath" && quest.command == "kill" => {
                let is_sworn = quest.state() == QuestState::Active;
                return self.rewards.sworn.extend(is_sworn.then_some(character));
            }
            M::Custom(reply) => {
                let number = String::from_utf8_lossy(&reply.body).parse::<i64>();
                return self.rewards.relic_numbers.extend(number);
            }
            _ => return,
        };
        if code == ErrorCode::Internal {
            self.fail(format!("character {character} met an internal error"));
        }
        if let Some(attempt) = attempt
            && let Err(what) = self.judge(&attempt, code, is_duplicate)
        {
            self.fail(format!("operation {} {what} ({code:?})", u128::from_be_bytes(attempt.key)));
        }
    }

    fn judge(
        &mut self,
        attempt: &Attempt,
        code: ErrorCode,
        is_duplicate: bool,
    ) -> Result<(), &'static str> {
        use ErrorCode as E;
        let operation = self.operations.get_mut(&attempt.key).unwrap();
        match code {
            E::OutcomeUnknown => self.totals.count("unknown outcomes"),
            E::None if operation.effect.is_none() => {}
            E::None => {
                operation.has_succeeded = true;
                operation.first_successes += u32::from(!is_duplicate);
                self.totals.count_many("duplicate replies", is_duplicate.into());
                if attempt.is_from_an_old_login {
                    return Err("succeeded after a newer login");
                }
                if operation.first_successes > 1 || (attempt.follows_a_success && !is_duplicate) {
                    return Err("was applied twice");
                }
            }
            _ => {
                operation.refusals.push(code);
                let says_nothing = matches!(
                    code,
                    E::Busy | E::LoggedInElsewhere | E::ShuttingDown | E::LoggedOut | E::Redirected
                );
                if attempt.follows_a_success && !says_nothing {
                    return Err("was refused after it had succeeded");
                }
            }
        }
        Ok(())
    }

    pub(super) fn see_inventory(&mut self, character: usize, snapshot: &SInventorySnapshot) {
        let stacks = snapshot.items.iter().map(|item| {
            [
                item.slot_index.into(),
                item.item_instance_id as i64,
                item.template_id.into(),
                item.quantity.into(),
            ]
        });
        self.see_bag(character, snapshot.revision, (snapshot.money as i64, stacks.collect()));
    }

    /// One revision is one bag, for every client and for the database.
    fn see_bag(&mut self, character: usize, revision: u64, bag: Bag) {
        if let Some(other) =
            self.bags.insert((character, revision), bag.clone()).filter(|other| *other != bag)
        {
            self.fail(format!(
                "character {character} had {other:?} and {bag:?} at revision {revision}"
            ));
        }
    }

    /// Returns the violations, the totals and the digest.
    pub(super) fn verdict(mut self, database: &str, dead_rats: i64) -> (Vec<String>, Totals, u64) {
        let rows = Rows::read(database);
        rows.operations.iter().for_each(|row| self.totals.count(&row.reason_code));
        let effects = self.applied_effects(&rows);
        let goods = Goods { rows: &rows, effects, rewards: &self.rewards, dead_rats };
        self.totals.count_many("trophies won", goods.made(TROPHY).unsigned_abs());
        self.violations.extend(goods.mistakes());
        self.see_stored_bags(&rows);
        (self.violations, self.totals, self.digest.finish())
    }

    fn applied_effects(&mut self, rows: &Rows) -> Vec<(usize, Effect)> {
        let applied: BTreeSet<_> =
            rows.operations.iter().map(|row| &row.client_request_id[..]).collect();
        let mut effects = Vec::new();
        for (key, operation) in std::mem::take(&mut self.operations) {
            let number = u128::from_be_bytes(key);
            match (applied.contains(&key[..]), operation.effect) {
                (false, _) if operation.has_succeeded => {
                    self.fail(format!("operation {number} succeeded and is lost"))
                }
                (true, _) if operation.refusals.len() == operation.attempts => {
                    let codes = operation.refusals;
                    self.fail(format!("operation {number} was refused and is applied ({codes:?})"))
                }
                (true, Some(effect)) => {
                    effects.push((operation.character, effect));
                    self.totals.count("applied operations");
                    self.totals
                        .count_many("applied with no reply", (!operation.has_succeeded).into());
                }
                _ => {}
            }
        }
        effects
    }

    fn see_stored_bags(&mut self, rows: &Rows) {
        for inventory in &rows.inventories {
            let (character, revision) = (inventory.character(), inventory.revision as u64);
            let own = rows.items.iter().filter(|item| item.holder == inventory.character_id);
            let stacks = own.map(|item| {
                [item.slot_index, item.item_instance_id, item.template_id, item.quantity]
            });
            let last_seen =
                self.bags.range((character, 0)..(character + 1, 0)).last().map(|(key, _)| key.1);
            self.see_bag(character, revision, (inventory.money, stacks.collect()));
            let own =
                rows.operations.iter().filter(|row| row.character_id == inventory.character_id);
            let operations = own.filter(|row| !BESIDE_THE_BAG.contains(&&*row.reason_code)).count();
            // Being outfitted is the first revision.
            if last_seen != Some(revision) || revision != 1 + operations as u64 {
                self.fail(format!("character {character} is at revision {revision} after {operations} operations, and saw {last_seen:?}"));
            }
        }
    }
}
