//! What a zone keeps about a quest in progress, besides its saved record.

use alloc::sync::Arc;

use serde::Serialize;
use zoneline_content::{Content, Quest, Repeat};
use zoneline_model::prelude::*;
use zoneline_model::{ErrorCode, Inventory, Progress, Refusal, require};
use zoneline_proto::SQuest;

use crate::clock::Clock;

const MAX_ACTIVE: usize = 32;
const RETRY_MS: i64 = 1000;

#[derive(Serialize)]
pub(crate) struct Run {
    /// The version of its file that the record counts in.
    #[serde(skip)]
    pub(super) quest: Arc<Quest>,
    /// When the step began, or its last whole second of waiting ended.
    pub(super) since_ms: i64,
    pub(super) payment: PaymentState,
    #[serde(skip)]
    pub(super) shown: Option<SQuest>,
    /// Its own NPCs whose `Event::Killed` is still to come. Their squads have counted them, so
    /// that event must not count again.
    pub(super) own_kills: Vec<String>,
}

#[derive(Serialize)]
pub(super) enum PaymentState {
    NotTried,
    /// With why the try before this one failed, which the player is still shown.
    Committing(Option<Refusal>),
    /// `revision` is the inventory that it was tried on, or `None` to try again in a moment.
    Blocked {
        why: Refusal,
        revision: Option<u64>,
    },
}

impl Run {
    pub(super) fn new(quest: Arc<Quest>, since_ms: i64) -> Self {
        Self {
            quest,
            since_ms,
            payment: PaymentState::NotTried,
            shown: None,
            own_kills: Vec::new(),
        }
    }

    pub(super) fn is_paying(&self) -> bool {
        matches!(self.payment, PaymentState::Committing(_))
    }

    pub(super) fn blockage(&self) -> Option<&Refusal> {
        match &self.payment {
            PaymentState::NotTried => None,
            PaymentState::Committing(why) => why.as_ref(),
            PaymentState::Blocked { why, .. } => Some(why),
        }
    }

    /// False while a payment is under way, or would fail as the last one did.
    pub(super) fn may_pay(&self, game_ms: i64, inventory: &Inventory) -> bool {
        match self.payment {
            PaymentState::NotTried => true,
            PaymentState::Committing(_) => false,
            PaymentState::Blocked { revision: Some(tried), .. } => tried != inventory.revision,
            PaymentState::Blocked { revision: None, .. } => game_ms >= self.since_ms + RETRY_MS,
        }
    }
}

pub(super) fn may_start(
    quest: &Quest,
    progress: &Progress,
    content: &Content,
    clock: &Clock,
) -> Result<(), Refusal> {
    let code = ErrorCode::QuestUnavailable;
    require(!progress.quests.contains_key(&quest.name), code, "the quest is in progress")?;
    match (quest.repeat, progress.history.get(&quest.name)) {
        (Repeat::Never, _) => {
            require(!progress.finished.contains(&quest.name), code, "the quest is finished")?
        }
        (Repeat::Daily, Some(last)) => {
            let has_day_turned =
                content.quest_settings.end_of_day(last.finished_ms) <= clock.unix_ms();
            require(has_day_turned, code, "the quest is finished for today")?
        }
        _ => {}
    }
    let is_next = quest.after.iter().all(|earlier| progress.finished.contains(earlier));
    require(is_next, code, "another quest comes first")?;
    let active =
        || progress.quests.keys().filter(|&name| content.quests.contains_key(name)).count();
    require(
        progress.quests.len() < MAX_ACTIVE || active() < MAX_ACTIVE,
        code,
        "too many quests are in progress",
    )
}
