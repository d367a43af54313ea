//! Judges a run by what its clients sent and heard, and by the rows that it left.
//!
//! It uses none of the server's code: only the wire messages, and plain SQL on the contract's tables.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use diesel::prelude::*;
use diesel::sql_types::{BigInt, Binary, Text};
use zoneline_proto::{ErrorCode, SInventorySnapshot, ServerMessage, TradeState};

use super::world::{START_MONEY, START_UNITS};

pub(super) type Key = [u8; 16];

/// What an operation adds to the world, if it is applied.
#[derive(Clone, Copy, Default)]
pub(super) struct Effect {
    pub(super) template: u32,
    pub(super) units: i64,
    pub(super) money: i64,
}

/// One sending of an operation.
pub(super) struct Attempt {
    key: Key,
    /// A newer login had already been let in.
    is_from_an_old_login: bool,
    follows_a_success: bool,
}

struct Operation {
    character: usize,
    /// `None` for a trade's confirmation, whose reply does not say whether the trade is done.
    effect: Option<Effect>,
    /// Attempts that have not been refused for certain.
    unrefused: u32,
    has_succeeded: bool,
    first_successes: u32,
}

/// Money, and each stack's slot, id, template and quantity.
type Bag = (i64, Vec<[i64; 4]>);

/// Shows that the runs met what they are meant to.
#[derive(Debug, Default)]
pub(super) struct Totals {
    pub(super) applied: u64,
    pub(super) duplicates: u64,
    pub(super) outcomes_unknown: u64,
    pub(super) applied_with_no_reply: u64,
    pub(super) trades: u64,
    pub(super) arrivals: u64,
    pub(super) refused_transfers: u64,
    pub(super) resumes: u64,
    pub(super) displaced_logins: u64,
    pub(super) crashes: u64,
}

impl Totals {
    pub(super) fn add(&mut self, other: &Self) {
        macro_rules! add {
            ($($field:ident),+) => { $(self.$field += other.$field;)+ };
        }
        add!(applied, duplicates, outcomes_unknown, applied_with_no_reply, trades);
        add!(arrivals, refused_transfers, resumes, displaced_logins, crashes);
    }

    pub(super) fn has_some_of_each(&self) -> bool {
        !format!("{self:?}").contains(": 0")
    }
}

#[derive(Default)]
pub(super) struct Checker {
    pub(super) totals: Totals,
    violations: Vec<String>,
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

    pub(super) fn new_operation(&mut self, character: usize, effect: Option<Effect>) -> Key {
        let operation =
            Operation { character, effect, unrefused: 0, has_succeeded: false, first_successes: 0 };
        let key = self.new_id();
        self.operations.insert(key, operation);
        key
    }

    pub(super) fn attempt(&mut self, key: Key, entered_at: u64) -> Attempt {
        let operation = self.operations.get_mut(&key).unwrap();
        operation.unrefused += 1;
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
        let has_token = matches!(message, M::EnterGameRes(_) | M::ResumeRes(_));
        (character, (!has_token).then(|| message.encode_to_vec())).hash(&mut self.digest);
        let (code, is_duplicate) = match message {
            M::InventoryOperationResult(result) => (result.code(), result.duplicate),
            M::TradeConfirmRes(result) => (result.code(), result.duplicate),
            M::Error(error) => {
                self.totals.displaced_logins +=
                    u64::from(error.closing && error.code() == ErrorCode::LoggedInElsewhere);
                (error.code(), false)
            }
            M::Trade(trade) => {
                return self.totals.trades += u64::from(trade.state() == TradeState::Completed);
            }
            M::TransferRefused(_) => return self.totals.refused_transfers += 1,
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
            E::OutcomeUnknown => self.totals.outcomes_unknown += 1,
            E::None if operation.effect.is_none() => {}
            E::None => {
                operation.has_succeeded = true;
                operation.first_successes += u32::from(!is_duplicate);
                self.totals.duplicates += u64::from(is_duplicate);
                if attempt.is_from_an_old_login {
                    return Err("succeeded after a newer login");
                }
                if operation.first_successes > 1 || (attempt.follows_a_success && !is_duplicate) {
                    return Err("was applied twice");
                }
            }
            _ => {
                operation.unrefused -= 1;
                let says_nothing =
                    matches!(code, E::Busy | E::LoggedInElsewhere | E::ShuttingDown | E::LoggedOut);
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
    pub(super) fn verdict(mut self, database: &str) -> (Vec<String>, Totals, u64) {
        let rows = Rows::read(database);
        let applied: BTreeSet<_> =
            rows.operations.iter().map(|row| &row.client_request_id[..]).collect();
        let count = rows.inventories.len() as i64;
        let mut units: BTreeMap<_, _> =
            START_UNITS.map(|(template, units)| (i64::from(template), units * count)).into();
        let mut money = START_MONEY * count;
        for (key, operation) in std::mem::take(&mut self.operations) {
            let number = u128::from_be_bytes(key);
            match (applied.contains(&key[..]), operation.effect) {
                (false, _) if operation.has_succeeded => {
                    self.fail(format!("operation {number} succeeded and is lost"))
                }
                (true, _) if operation.unrefused == 0 => {
                    self.fail(format!("operation {number} was refused and is applied"))
                }
                (true, Some(effect)) => {
                    *units.entry(effect.template.into()).or_default() += effect.units;
                    money += effect.money;
                    self.totals.applied += 1;
                    self.totals.applied_with_no_reply += u64::from(!operation.has_succeeded);
                }
                _ => {}
            }
        }
        rows.items
            .iter()
            .for_each(|item| *units.entry(item.template_id).or_default() -= item.quantity);
        money -= rows.inventories.iter().map(|inventory| inventory.money).sum::<i64>();
        if money != 0 || units.values().any(|&missing| missing != 0) {
            self.fail(format!("the world lacks {money} money, and these units: {units:?}"));
        }

        for inventory in &rows.inventories {
            let (character, revision) =
                (inventory.name["Player".len()..].parse().unwrap(), inventory.revision as u64);
            let own = rows.items.iter().filter(|item| item.holder == inventory.character_id);
            let stacks = own.map(|item| {
                [item.slot_index, item.item_instance_id, item.template_id, item.quantity]
            });
            let last_seen =
                self.bags.range((character, 0)..(character + 1, 0)).last().map(|(key, _)| key.1);
            self.see_bag(character, revision, (inventory.money, stacks.collect()));
            let operations = rows
                .operations
                .iter()
                .filter(|row| row.character_id == inventory.character_id)
                .count();
            // Being outfitted is the first revision.
            if last_seen != Some(revision) || revision != 1 + operations as u64 {
                self.fail(format!("character {character} is at revision {revision} after {operations} operations, and saw {last_seen:?}"));
            }
        }
        (self.violations, self.totals, self.digest.finish())
    }
}

struct Rows {
    operations: Vec<OperationRow>,
    items: Vec<ItemRow>,
    inventories: Vec<InventoryRow>,
}

macro_rules! row {
    ($name:ident { $($field:ident: $type:ty as $sql:ty),+ }) => {
        #[derive(QueryableByName)]
        struct $name { $(#[diesel(sql_type = $sql)] $field: $type),+ }
    };
}

row!(OperationRow { character_id: i64 as BigInt, client_request_id: Vec<u8> as Binary });
row!(InventoryRow {
    character_id: i64 as BigInt,
    name: String as Text,
    revision: i64 as BigInt,
    money: i64 as BigInt
});
row!(ItemRow {
    holder: i64 as BigInt,
    slot_index: i64 as BigInt,
    item_instance_id: i64 as BigInt,
    template_id: i64 as BigInt,
    quantity: i64 as BigInt
});

impl Rows {
    fn read(database: &str) -> Self {
        let db = &mut SqliteConnection::establish(database).unwrap();
        let items =
            "SELECT *, COALESCE(character_id, 0) AS holder FROM item_instances ORDER BY slot_index";
        let inventories =
            "SELECT * FROM character_inventories JOIN characters USING (character_id)";
        Self {
            operations: diesel::sql_query("SELECT * FROM inventory_operations").load(db).unwrap(),
            items: diesel::sql_query(items).load(db).unwrap(),
            inventories: diesel::sql_query(inventories).load(db).unwrap(),
        }
    }
}
