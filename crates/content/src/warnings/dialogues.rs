//! Lines that are never said, and conditions that never hold.

use alloc::collections::BTreeSet;

use zoneline_model::prelude::*;

use super::written::Entry;
use crate::dialogue::{Dialogue, Reply};
use crate::world::Content;

pub(super) fn review(content: &Content, table: Entry<'_>) {
    let bestiary = &content.bestiary;
    let spoken: BTreeSet<_> =
        bestiary.npc.values().filter_map(|npc| Some(npc.dialogue.as_ref()?.get_ref())).collect();
    let replies = bestiary.dialogue.values().flat_map(Dialogue::replies);
    let set_keys: BTreeSet<_> = replies.flat_map(|reply| reply.set_state.keys()).collect();
    for (name, dialogue) in &bestiary.dialogue {
        let entry = table.get(name);
        review_dialogue(dialogue, entry);
        if !spoken.contains(name) && dialogue.replies().any(|reply| reply.start_quest.is_some()) {
            entry.warn(
                "no NPC has this dialogue, so the quests that it starts can be taken without it",
            );
        }
        for (name, line) in &dialogue.lines {
            for (reply, entry) in
                line.answers.iter().zip(entry.get("lines").get(name).get("answers").each())
            {
                review_condition(content, reply, &set_keys, entry.get("if"));
            }
        }
    }
}

fn review_condition(
    content: &Content,
    reply: &Reply,
    set_keys: &BTreeSet<&String>,
    entry: Entry<'_>,
) {
    let (condition, top) = (&reply.condition, content.combat.levels.level(u64::MAX));
    if condition.level > top {
        entry.get("level").warn(format_args!("this never holds: the highest level is {top}"));
    }
    for (key, quest) in [("finished", &condition.finished), ("active", &condition.active)] {
        if quest.is_some() && *quest == reply.start_quest {
            entry.get(key).warn("the quest that this needs is the one that the answer starts");
        }
    }
    // A script may set any key.
    let wanted =
        condition.state.iter().filter(|(_, value)| !value.is_empty() && content.scripts.is_empty());
    for (key, _) in wanted.filter(|(key, _)| !set_keys.contains(key)) {
        entry.get("state").warn(format_args!("this never holds: no answer sets `{key}`"));
    }
}

fn review_dialogue(dialogue: &Dialogue, entry: Entry<'_>) {
    let openings = dialogue.start.iter().map(|opening| opening.line.get_ref().as_str());
    let reached = dialogue.lines_from(openings, |_| true);
    for name in dialogue.lines.keys().filter(|name| !reached.contains(name.as_str())) {
        entry
            .get("lines")
            .get(name)
            .warn_ignored_if(true, "nothing leads to this line from `start`");
    }
    let is_sure = |opening: &Entry<'_>| opening.get("if").each().next().is_none();
    for later in entry.get("start").each().skip_while(|opening| !is_sure(opening)).skip(1) {
        later.warn("this opening is ignored: an earlier one has no condition");
    }
}
