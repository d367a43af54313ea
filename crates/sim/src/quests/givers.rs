//! Where quests come from: talking to an NPC, and asking for one.

use alloc::sync::Arc;

use zoneline_content::Quest;
use zoneline_model::prelude::*;
use zoneline_model::{EntityId, ErrorCode, Refusal, require};
use zoneline_proto::{QuestOffer, STalk};

use super::Quests;
use super::run::may_start;
use crate::bus::Bus;
use crate::event::Event;
use crate::facts::Facts;

pub(crate) fn talk(
    player: EntityId,
    number: u32,
    quests: &Quests,
    facts: &Facts,
    bus: &mut Bus,
) -> Result<STalk, Refusal> {
    let id = facts.scene.resolve(number);
    facts.require_able(player)?;
    facts.scene.sighted(player, id)?;
    let greeting = facts.npcs.template(id).ok_or(Refusal::NO_SUCH_ENTITY)?.greeting.clone();
    facts.require_reach(player, id)?;
    let (npc, active) = (facts.scene[id].name().to_owned(), quests.in_progress(player).count());
    let offered = facts.content.quests.values().filter(|quest| {
        quest.giver.as_ref() == Some(&npc)
            && may_start(quest, facts.players.progress(player), active).is_ok()
    });
    let offers = offered
        .map(|quest| QuestOffer { quest: quest.name.clone(), title: quest.title.clone() })
        .collect();
    bus.announce(&facts.scene, Event::Talked { player, npc });
    Ok(STalk { greeting, offers })
}

/// The quest of this name, if the player may take it here and now.
pub(crate) fn may_take(
    player: EntityId,
    name: &str,
    quests: &Quests,
    facts: &Facts,
) -> Result<Arc<Quest>, Refusal> {
    facts.require_able(player)?;
    let (content, progress) = (&facts.content, facts.players.progress(player));
    let quest = content
        .quests
        .get(name)
        .ok_or(Refusal::fixed(ErrorCode::QuestUnavailable, "no such quest"))?;
    may_start(quest, progress, quests.in_progress(player).count())?;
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
        let is_led_to = content.quests.values().any(|other| other.starts(name));
        let is_free = !is_led_to || progress.abandoned.contains(name);
        require(is_free, ErrorCode::QuestUnavailable, "another quest leads to this one")?;
    }
    Ok(quest.clone())
}
