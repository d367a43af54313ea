//! Takes one guard away, to show that the simulation would notice. The server has no switch for
//! that, so each is left nothing to find.

use std::sync::Arc;

use diesel::prelude::*;
use rand::RngExt;
use zoneline_model::{Business, MarketBusiness, OperationKey, Plan, Rng};

use crate::store::job::{Job, Work};
use crate::store::schema::{inventory_operations, records};
use crate::store::worker::Worker;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Removed {
    Nothing,
    EpochCheck,
    DuplicateCheck,
    /// A taking whose commit is in doubt counts as failed.
    LootDoubt,
    PaymentKey,
    RecordRevision,
    LetterKey,
    WorldKey,
    LetterLock,
    ListingLock,
    VaultLock,
    /// Every true price is a multiple of `step`.
    PriceCheck {
        step: u64,
    },
    TicketPunch,
}

impl Removed {
    /// SQLite has one writer, so a missing lock is played by what it would cause: a lost write.
    pub(super) fn trigger(self) -> Option<String> {
        let lost = match self {
            Self::LetterKey => "INSERT ON ties WHEN NEW.kind = 6",
            Self::WorldKey => "INSERT ON records WHEN NEW.record_key LIKE 'once %'",
            Self::LetterLock => "DELETE ON holders WHEN OLD.kind = 1",
            Self::ListingLock => "DELETE ON holders WHEN OLD.kind = 2",
            Self::VaultLock => "UPDATE ON holders WHEN OLD.kind = 4 AND NEW.money < OLD.money",
            Self::TicketPunch => {
                return Some(
                    "CREATE TRIGGER removed AFTER UPDATE ON characters WHEN NEW.ticket_hash IS NULL
                     AND OLD.ticket_hash IS NOT NULL BEGIN UPDATE characters SET ticket_hash =
                     OLD.ticket_hash, ticket_until = OLD.ticket_until
                     WHERE character_id = OLD.character_id; END"
                        .into(),
                );
            }
            _ => return None,
        };
        Some(format!("CREATE TRIGGER removed BEFORE {lost} BEGIN SELECT RAISE(IGNORE); END"))
    }

    pub(super) fn forgets_doubt_of(self, job: &Job) -> bool {
        let Work::Transaction(work) = &job.work else { return false };
        self == Self::LootDoubt && matches!(work.transaction.plan, Plan::Loot { .. })
    }

    pub(super) fn tamper(self, worker: &mut Worker, job: &mut Job, rng: &mut Rng) {
        let (Work::Transaction(work), false) = (&mut job.work, job.in_doubt) else { return };
        let transaction = Arc::get_mut(&mut work.transaction).unwrap();
        let (participants, transactor) = (&mut transaction.participants, &mut worker.transactor);
        transactor.check_out().unwrap();
        match self {
            Self::EpochCheck => participants.iter_mut().for_each(|it| it.epoch = None),
            Self::DuplicateCheck => {
                for key in participants.iter_mut().map(|participant| &mut participant.key) {
                    let earlier = inventory_operations::table
                        .filter(inventory_operations::client_request_id.eq(key.id.to_vec()));
                    if transactor.call(|db| earlier.count().get_result(db)).unwrap() != Ok(0i64) {
                        key.id = rng.random();
                    }
                }
            }
            Self::PaymentKey => {
                let paid =
                    participants.iter_mut().filter(|it| it.key.operation == OperationKey::GRANT);
                paid.for_each(|participant| participant.key.id = rng.random());
            }
            Self::RecordRevision => {
                for write in &mut transaction.records {
                    let stored = records::table.find(write.key.clone()).select(records::revision);
                    let stored = transactor.call(|db| stored.get_result::<i64>(db)).unwrap();
                    write.revision = stored.unwrap_or(0).cast_unsigned();
                }
            }
            Self::PriceCheck { step } => {
                if let Plan::Society(business) = &mut transaction.plan
                    && let Business::Market(MarketBusiness::Buy { price, .. }) = &mut **business
                {
                    *price = price.next_multiple_of(step);
                }
            }
            _ => {}
        }
    }
}
