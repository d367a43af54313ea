//! A transaction as the game asks for it: the plan, and what follows its receipt.

use alloc::borrow::Cow;

use serde::Serialize;
use zoneline_model::prelude::*;
use zoneline_model::{EntityId, OperationKey, Plan, RecordWrite, TemplateId};

use crate::combat::Cast;
use crate::containers::Reservation;
use crate::event::Event;
use crate::growth::Growth;

#[derive(Serialize)]
pub(crate) struct Work {
    /// Goes into the ledger.
    pub(crate) reason: Cow<'static, str>,
    pub(crate) plan: Plan,
    pub(crate) follow_up: FollowUp,
    /// Commits along with the first player's items.
    pub(crate) growth: Growth,
    /// For the server's own work: the name under which it happens once, ever.
    pub(crate) key: Option<String>,
    pub(crate) records: Vec<RecordWrite>,
    pub(crate) pair: Option<Pair>,
}

/// The two players of the server's own work. It waits in the queue of whichever is busy.
#[derive(Serialize)]
pub(crate) struct Pair {
    pub(crate) players: [EntityId; 2],
    /// How often it has gone from one queue to the other.
    pub(crate) passes: u8,
}

impl Work {
    pub(crate) fn new(reason: &'static str, plan: Plan) -> Self {
        let (growth, key, records, pair) = Default::default();
        Self {
            reason: reason.into(),
            plan,
            follow_up: FollowUp::Nothing,
            growth,
            key,
            records,
            pair,
        }
    }

    pub(crate) fn then(self, follow_up: FollowUp) -> Self {
        Self { follow_up, ..self }
    }
}

/// What happens when the verdict is in, before the reply. `wiring::receipts` carries it out.
#[derive(Serialize)]
pub(crate) enum FollowUp {
    Nothing,
    /// Once it is applied, and not for a retry.
    Announce(Event),
    /// Likewise, the effect of an item of this template, and its spell.
    UseItem(TemplateId, Option<Box<Cast>>),
    /// Likewise, the cast of an item whose spell takes time.
    BeginCast(Box<Cast>),
    /// Likewise, the sale of this number is undone.
    BuyBack(u32, Event),
    /// Nothing is left to do, but until now the shot has counted against the bag.
    Shot(TemplateId),
    Release(Reservation),
    /// The rehearsal has checked the key and the revision that this side of a trade confirms.
    ConfirmTrade {
        trade: u64,
        version: u32,
        signature: Signature,
    },
    FinishTrade(u64),
    /// The quest goes on with `next_step`, or waits.
    QuestPayment {
        quest: String,
        next_step: usize,
    },
    /// A studio's closure, which waits in a table under this number.
    Callback(u64),
}

/// Who operates, under which key, and on which revision.
#[derive(Clone, Copy, Serialize)]
pub(crate) struct Signature {
    pub(crate) player: EntityId,
    pub(crate) key: OperationKey,
    /// `None` when the server acts.
    pub(crate) expected_revision: Option<u64>,
}
