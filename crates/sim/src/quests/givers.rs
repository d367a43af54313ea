//! Which quests a player can take, and from whom.

use alloc::sync::Arc;

use zoneline_content::{Quest, Repeat};
use zoneline_model::prelude::*;
use zoneline_model::{EntityId, ErrorCode, Progress, Refusal, require};
use zoneline_proto::{LeadKind, QuestOffer, SQuestOffers};

use super::leads;
use super::run::may_start;
use super::situation::Situation;
use crate::facts::Facts;

const MAX_OFFERS: usize = 256;

/// Wherever its giver may be.
pub(crate) fn is_available(quest: &Quest, player: EntityId, facts: &Facts) -> bool {
    may_start(quest, facts.players.progress(player), &facts.content, &facts.clock).is_ok()
}

/// Any NPC also hands out those that have no giver, and that the player has lost.
pub(crate) fn offers_of(npc: &str, player: EntityId, facts: &Facts) -> Vec<QuestOffer> {
    let abandoned = &facts.players.progress(player).abandoned;
    let is_own = |quest: &Quest| {
        quest.giver.as_ref().map_or(abandoned.contains(&quest.name), |giver| giver == npc)
    };
    let offered =
        facts.content.quests.values().filter(|it| is_own(it) && is_available(it, player, facts));
    offered.take(MAX_OFFERS).map(|quest| offer(quest, player, facts)).collect()
}

/// `would_give` says whether an NPC's dialogue leads the player to a quest.
pub(crate) fn all_offers(
    player: EntityId,
    facts: &Facts,
    mut would_give: impl FnMut(&str, &str) -> bool,
) -> SQuestOffers {
    let (content, progress, situation) =
        (&facts.content, facts.players.progress(player), Situation::of(player, facts));
    let (mut here, mut elsewhere) = (Vec::new(), Vec::new());
    for quest in content.quests.values().filter(|quest| is_available(quest, player, facts)) {
        let mut speaker = || {
            content.quest_index.speakers.get(&quest.name).filter(|npc| would_give(npc, &quest.name))
        };
        let giver = match &quest.giver {
            None if needs_no_giver(quest, progress, facts) => None,
            None => Some(if let Some(npc) = speaker() { npc } else { continue }),
            giver => giver.as_ref(),
        };
        let giver = giver.and_then(|npc| leads::to_npc(LeadKind::Talk, npc, situation));
        let list = if giver.as_ref().is_none_or(|it| it.via.is_empty()) {
            &mut here
        } else {
            &mut elsewhere
        };
        if list.len() < MAX_OFFERS {
            list.push(QuestOffer { giver, ..offer(quest, player, facts) });
        }
    }
    let now_ms = facts.clock.unix_ms();
    SQuestOffers {
        offers: here.into_iter().chain(elsewhere).take(MAX_OFFERS).collect(),
        seconds_to_new_day: (content.quest_settings.end_of_day(now_ms) - now_ms).div_ceil(1000)
            as u32,
    }
}

/// The quest of this name, if the player may take it here and now.
pub(crate) fn may_take(player: EntityId, name: &str, facts: &Facts) -> Result<Arc<Quest>, Refusal> {
    facts.require_able(player)?;
    let (content, progress) = (&facts.content, facts.players.progress(player));
    let quest = content
        .quests
        .get(name)
        .ok_or(Refusal::fixed(ErrorCode::QuestUnavailable, "no such quest"))?;
    may_start(quest, progress, content, &facts.clock)?;
    if let Some(giver) = &quest.giver {
        let is_giver = |id| {
            facts.npcs.get(id).is_some()
                && facts.scene[id].name() == giver
                && facts.require_reach(player, id).is_ok()
        };
        let is_near =
            facts.scene.nearby(player, content.characters.reach + 1.0).into_iter().any(is_giver);
        require(is_near, ErrorCode::OutOfRange, "the quest's giver is not within reach")?;
    } else {
        let is_free = needs_no_giver(quest, progress, facts);
        require(
            is_free,
            ErrorCode::QuestUnavailable,
            "another quest or a dialogue leads to this one",
        )?;
    }
    Ok(quest.clone())
}

fn needs_no_giver(quest: &Quest, progress: &Progress, facts: &Facts) -> bool {
    !facts.content.quest_index.led_to.contains(&quest.name)
        || progress.abandoned.contains(&quest.name)
}

fn offer(quest: &Quest, player: EntityId, facts: &Facts) -> QuestOffer {
    QuestOffer {
        quest: quest.name.clone(),
        title: facts.language(player).text(&quest.title).to_owned(),
        giver: None,
        repeatable: quest.repeat != Repeat::Never,
        daily: quest.repeat == Repeat::Daily,
    }
}
