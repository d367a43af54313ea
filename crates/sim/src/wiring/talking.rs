//! Speaking to an NPC, answering it, and the language that it all comes in.

use alloc::collections::BTreeMap;
use zoneline_model::prelude::*;
use zoneline_model::{EntityId, Refusal};
use zoneline_proto::{CAnswerReq, SCatalogChanged, SLanguage, SQuestOffers, STalk};

use super::signals::relay;
use super::systems::Systems;
use super::{quest_steps, vetoes};
use crate::attempt::Attempt;
use crate::event::Event;
use crate::facts::Facts;
use crate::growth::Growth;
use crate::{dialogues, quests};

pub(super) fn talk(layer: &mut Systems, player: EntityId, number: u32) -> Result<STalk, Refusal> {
    let id = layer.facts.scene.resolve(number);
    if layer.facts.npcs.get(id).is_some() {
        vetoes::permit(layer, player, &Attempt::Talk { npc: id })?;
    }
    let Systems { facts, bus, dialogues, .. } = layer;
    let npc = within_reach(player, id, facts)?.to_owned();
    let talk = STalk {
        offers: quests::offers_of(&npc, player, facts),
        ..dialogues.begin(player, id, facts)
    };
    bus.announce(&facts.scene, Event::Talked { player, npc });
    Ok(talk)
}

pub(super) fn answer(
    layer: &mut Systems,
    player: EntityId,
    request: CAnswerReq,
) -> Result<STalk, Refusal> {
    let (npc, answer) = (layer.facts.scene.resolve(request.entity_id), request.answer);
    let name = within_reach(player, npc, &layer.facts)?.to_owned();
    let reply = layer.dialogues.answer(player, npc, &answer, &layer.facts)?;
    let [line, quest] =
        [&reply.line, &reply.start_quest].map(|it| Some(it.as_ref()?.get_ref().clone()));
    let growth =
        Growth { state: reply.set_state.clone().into_iter().collect(), ..Growth::default() };
    growth.require_room(layer.facts.players.progress(player))?;
    vetoes::permit(layer, player, &Attempt::Answer { npc, answer: answer.clone() })?;
    if let Some(quest) = &quest {
        vetoes::permit(layer, player, &Attempt::Quest { quest: quest.clone() })?;
    }
    layer.career(player).grow(&growth);
    relay(layer);
    layer.bus.announce(&layer.facts.scene, Event::Answered { player, npc, answer });
    if let Some(quest) = quest.and_then(|name| layer.facts.content.quests.get(&name).cloned()) {
        quest_steps::start(layer, player, &quest);
    }
    let talk = layer.dialogues.go_to(line.as_deref(), player, npc, &layer.facts);
    Ok(STalk { offers: quests::offers_of(&name, player, &layer.facts), ..talk })
}

/// Returns the NPC's name.
fn within_reach(player: EntityId, npc: EntityId, facts: &Facts) -> Result<&str, Refusal> {
    facts.require_able(player)?;
    facts.scene.sighted(player, npc)?;
    facts.npcs.get(npc).ok_or(Refusal::NO_SUCH_ENTITY)?;
    facts.require_reach(player, npc).map(|()| facts.scene[npc].name())
}

pub(super) fn offers(player: EntityId, facts: &Facts) -> SQuestOffers {
    let bestiary = &facts.content.bestiary;
    let mut by_dialogue = BTreeMap::new();
    quests::all_offers(player, facts, |npc, quest| {
        let name = bestiary.npc.get(npc).and_then(|it| Some(it.dialogue.as_ref()?.get_ref()));
        name.and_then(|name| bestiary.dialogue.get_key_value(name)).is_some_and(
            |(name, dialogue)| {
                let walk = || dialogues::quests_within_reach(dialogue, player, facts);
                by_dialogue.entry(name).or_insert_with(walk).contains(quest)
            },
        )
    })
}

pub(super) fn set_language(layer: &mut Systems, player: EntityId, wishes: &[String]) -> SLanguage {
    const MAX_WISHES: usize = 32;
    let content = layer.facts.content.clone();
    let tag = &content.languages.best_of(&wishes[..wishes.len().min(MAX_WISHES)]).tag;
    let is_news = layer.facts.language(player).tag != *tag;
    let is_the_worlds = content.languages.get("").tag == *tag;
    layer.facts.players.progress_mut(player).language =
        if is_the_worlds { String::new() } else { tag.clone() };
    if is_news {
        layer.bus.push(player, &SCatalogChanged {});
        quest_steps::advance_all(layer, player, None);
    }
    SLanguage {
        language: tag.clone(),
        languages: content.languages.iter().map(|it| it.tag.clone()).collect(),
    }
}
