//! How the autopilot talks its way to the answer that starts a quest.

use alloc::collections::BTreeMap;

use pathfinding::prelude::bfs;
use zoneline_content::{Dialogue, Reply, Requirement};
use zoneline_model::prelude::*;
use zoneline_proto::CAnswerReq;

use super::pilot::Pilot;

const MAX_ANSWERS: u32 = 200;

/// What the shortest way to that answer asks of the player.
pub(super) fn requirements<'a>(dialogue: &'a Dialogue, quest: &str) -> Vec<&'a Requirement> {
    let replies = |line: &str| dialogue.lines.get(line).into_iter().flat_map(|it| &it.answers);
    let next = |&line: &&'a str| replies(line).filter_map(line_after).collect::<Vec<_>>();
    let ways = dialogue.start.iter().filter_map(|opening| {
        let is_last = |line: &&str| replies(line).any(|reply| starts(reply, quest));
        Some((opening, bfs(&opening.line.get_ref().as_str(), next, is_last)?))
    });
    let Some((opening, lines)) = ways.min_by_key(|(_, lines)| lines.len()) else {
        return Vec::new();
    };
    let taken = lines.iter().enumerate().filter_map(|(index, line)| {
        replies(line).find(|reply| match lines.get(index + 1) {
            Some(&next) => line_after(reply) == Some(next),
            None => starts(reply, quest),
        })
    });
    taken.map(|reply| &reply.condition).chain([&opening.condition]).collect()
}

/// It tries each answer in turn, since one may set what another asks for.
pub(super) fn ask_for(
    pilot: &mut Pilot<'_>,
    npc: &str,
    dialogue: &Dialogue,
    quest: &str,
) -> Result<(), String> {
    let replies: BTreeMap<_, _> =
        dialogue.lines.iter().flat_map(|(name, line)| line.answers(name)).collect();
    let (mut given, mut open) = (BTreeMap::<String, u32>::new(), None);
    for _ in 0..MAX_ANSWERS {
        let (entity_id, talk) = open.take().map_or_else(|| pilot.talk_to(npc), Ok)?;
        let answers =
            talk.answers.into_iter().filter_map(|it| Some((*replies.get(&it.id)?, it.id)));
        let answers =
            answers.filter(|(reply, _)| reply.start_quest.is_none() || starts(reply, quest));
        let best =
            answers.min_by_key(|(reply, id)| (!starts(reply, quest), given.get(id).copied()));
        let Some((reply, answer)) = best else { continue };
        *given.entry(answer.clone()).or_default() += 1;
        open = Some((entity_id, pilot.ask(CAnswerReq { entity_id, answer })?));
        if starts(reply, quest) {
            return Ok(());
        }
    }
    Err(format!("{npc} never offers the answer that starts it"))
}

fn starts(reply: &Reply, quest: &str) -> bool {
    reply.start_quest.as_ref().is_some_and(|name| name.get_ref() == quest)
}

fn line_after(reply: &Reply) -> Option<&str> {
    Some(reply.line.as_ref()?.get_ref())
}
