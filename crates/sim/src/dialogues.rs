//! Where each player is in a dialogue, so that no answer can be given out of turn.

use alloc::collections::BTreeSet;
use serde::Serialize;
use zoneline_content::{Dialogue, Reply, Requirement};
use zoneline_model::prelude::*;
use zoneline_model::{EntityId, EntityMap, ErrorCode, Refusal};
use zoneline_proto::{Choice, STalk};

use crate::facts::Facts;
use crate::{quests, stats};

#[derive(Default, Serialize)]
pub(crate) struct Dialogues {
    /// By player.
    open: EntityMap<LastLine>,
}

#[derive(Serialize)]
struct LastLine {
    npc: EntityId,
    name: String,
    /// Each id with its words, since after an edit it may stand for others.
    answers: Vec<(String, String)>,
}

impl Dialogues {
    /// Has the NPC say the first line that suits the player, or else its greeting.
    pub(crate) fn begin(&mut self, player: EntityId, npc: EntityId, facts: &Facts) -> STalk {
        let first = dialogue_of(npc, facts).and_then(|dialogue| opening(dialogue, player, facts));
        let mut talk = self.go_to(first, player, npc, facts);
        if let Some(template) = facts.npcs.template(npc).filter(|_| first.is_none()) {
            talk.greeting = facts.language(player).text(&template.greeting).to_owned();
        }
        talk
    }

    /// The answer of this id to the NPC's last line, if its condition holds now.
    pub(crate) fn answer<'a>(
        &self,
        player: EntityId,
        npc: EntityId,
        id: &str,
        facts: &'a Facts,
    ) -> Result<&'a Reply, Refusal> {
        let last = self.open.get(player).filter(|last| last.npc == npc);
        let found = last.and_then(|LastLine { name, answers, .. }| {
            let (_, shown) = answers.iter().find(|(own, _)| own == id)?;
            let (name, line) = dialogue_of(npc, facts)?.lines.get_key_value(name)?;
            line.answers(name).find(|(own, reply)| own == id && reply.text.get_ref() == shown)
        });
        let open = found.map(|(_, reply)| reply).filter(|reply| is_open(reply, player, facts));
        open.ok_or(Refusal::fixed(ErrorCode::NoSuchChoice, "that is no answer to what was said"))
    }

    /// With no line, the dialogue is over.
    pub(crate) fn go_to(
        &mut self,
        name: Option<&str>,
        player: EntityId,
        npc: EntityId,
        facts: &Facts,
    ) -> STalk {
        self.forget(player);
        let line = name.and_then(|name| dialogue_of(npc, facts)?.lines.get_key_value(name));
        let Some((name, line)) = line else { return STalk::default() };
        let answers =
            line.answers(name).map(|(id, reply)| (id, reply.text.get_ref().clone())).collect();
        self.open.insert(player, LastLine { npc, name: name.clone(), answers });
        let language = facts.language(player);
        let open = line.answers(name).filter(|(_, reply)| is_open(reply, player, facts));
        let answers = open
            .map(|(id, reply)| Choice { id, text: language.text(reply.text.get_ref()).to_owned() });
        STalk {
            greeting: language.text(line.text.get_ref()).to_owned(),
            answers: answers.collect(),
            offers: Vec::new(),
        }
    }

    pub(crate) fn forget(&mut self, player: EntityId) {
        self.open.remove(player);
    }
}

/// The quests whose answers the player could talk its way to.
pub(crate) fn quests_within_reach<'a>(
    dialogue: &'a Dialogue,
    player: EntityId,
    facts: &Facts,
) -> BTreeSet<&'a str> {
    let is_open = |reply: &Reply| is_open(reply, player, facts);
    let lines = dialogue.lines_from(opening(dialogue, player, facts), is_open).into_iter();
    let replies = lines.filter_map(|name| dialogue.lines.get(name)).flat_map(|line| &line.answers);
    let starting = replies.filter(|reply| reply.start_quest.is_some() && is_open(reply));
    starting.filter_map(|reply| Some(reply.start_quest.as_ref()?.get_ref().as_str())).collect()
}

fn dialogue_of(npc: EntityId, facts: &Facts) -> Option<&Dialogue> {
    facts.content.bestiary.dialogue.get(facts.npcs.template(npc)?.dialogue.as_ref()?.get_ref())
}

fn opening<'a>(dialogue: &'a Dialogue, player: EntityId, facts: &Facts) -> Option<&'a str> {
    Some(
        dialogue
            .start
            .iter()
            .find(|opening| holds(&opening.condition, player, facts))?
            .line
            .get_ref(),
    )
}

/// One that starts a quest also needs that the player can take it.
fn is_open(reply: &Reply, player: EntityId, facts: &Facts) -> bool {
    let can_start = |name: &String| {
        facts.content.quests.get(name).is_some_and(|it| quests::is_available(it, player, facts))
    };
    holds(&reply.condition, player, facts)
        && reply.start_quest.as_ref().is_none_or(|it| can_start(it.get_ref()))
}

fn holds(condition: &Requirement, player: EntityId, facts: &Facts) -> bool {
    let Requirement { finished, active, chose, level, has, money, faction, state, not } = condition;
    let (progress, inventory) = (facts.players.progress(player), facts.players.inventory(player));
    finished.as_ref().is_none_or(|quest| progress.finished.contains(quest.get_ref()))
        && active.as_ref().is_none_or(|quest| progress.quests.contains_key(quest.get_ref()))
        && chose
            .as_ref()
            .is_none_or(|it| progress.has_chosen(it.quest.get_ref(), it.option.get_ref()))
        && stats::level(facts, player) >= *level
        && has.as_ref().is_none_or(|has| inventory.units(has.template()) >= has.quantity.into())
        && inventory.money >= *money
        && faction.as_ref().is_none_or(|name| facts.faction(player) == Some(name.get_ref()))
        && state
            .iter()
            .all(|(key, value)| progress.state.get(key).map_or("", String::as_str) == value)
        && not.as_ref().is_none_or(|opposite| !holds(opposite, player, facts))
}
