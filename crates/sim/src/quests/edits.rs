//! Finding a player's place again in a quest whose file has been edited.
//!
//! A record keeps a mark for each step. The old marks are lined up with the new ones, as a diff
//! lines up two texts, and the player goes on from the same step wherever it now stands.

use sha2::{Digest, Sha256};
use zoneline_content::{Command, Quest};
use zoneline_model::prelude::*;
use zoneline_model::{Companion, QuestRecord};

/// The high half of a mark leaves numbers out, so that `kill 5 Wolf` is still `kill 3 Wolf`.
/// Stored records hold these: never change how they are made.
pub(super) fn outline(quest: &Quest) -> Vec<u32> {
    let mark = |text: &str| {
        let hash = |keep: fn(&char) -> bool| {
            let digest =
                Sha256::digest(text.to_lowercase().chars().filter(keep).collect::<String>());
            u32::from(u16::from_le_bytes([digest[0], digest[1]]))
        };
        hash(|c| c.is_alphabetic()) << 16 | hash(|c| c.is_alphanumeric())
    };
    quest.steps.iter().map(|step| mark(&step.source.text)).collect()
}

pub(super) fn realign(record: &mut QuestRecord, new: Vec<u32>) {
    let old = core::mem::replace(&mut record.outline, new);
    if old.is_empty() || old == record.outline {
        return;
    }
    let moved = line_up(&old, &record.outline);
    let moved_to = |step: usize| moved.get(step).copied().flatten();
    // A step that is gone is followed by whatever now stands after the last one that was done.
    let after_the_last_of =
        |end: usize| (0..end).rev().find_map(moved_to).map_or(0, |step| step + 1);
    (record.settled, record.redoing) =
        (after_the_last_of(record.settled), after_the_last_of(record.redoing));
    (record.step, record.count) = match moved_to(record.step) {
        Some(step) => (step, record.count),
        None if record.step >= old.len() => (record.outline.len(), 0),
        None => (after_the_last_of(record.step), 0),
    };
    let squads = core::mem::take(&mut record.spawned).into_iter();
    record.spawned = squads.filter_map(|(step, squad)| Some((moved_to(step)?, squad))).collect();
}

/// Its escort is the one that the steps behind it now name, and its deadline needs a limit there.
pub(super) fn follow_terms(record: &mut QuestRecord, quest: &Quest) {
    let (mut escort, mut has_limit) = (None, false);
    for step in quest.path(&record.choices).take_while(|&step| step < record.step) {
        match &quest.steps[step].command {
            Command::Escort(npc) => escort = npc.as_ref(),
            Command::TimeLimit(seconds) => has_limit = seconds.is_some(),
            _ => {}
        }
    }
    record.deadline_ms.take_if(|_| !has_limit);
    let renamed = |(old, npc): (Companion, &String)| Companion { npc: npc.clone(), ..old };
    record.escort = record.escort.take().zip(escort).map(renamed);
}

/// For each old step, the new one that it has become.
fn line_up(old: &[u32], new: &[u32]) -> Vec<Option<usize>> {
    let likeness = |from: usize, to: usize| match old[from] ^ new[to] {
        0 => 3,
        1..=0xffff => 2,
        _ => 0,
    };
    let mut best = vec![vec![0u32; new.len() + 1]; old.len() + 1];
    for (from, to) in
        (0..old.len()).rev().flat_map(|from| (0..new.len()).rev().map(move |to| (from, to)))
    {
        let paired = best[from + 1][to + 1] + likeness(from, to);
        best[from][to] = paired.max(best[from + 1][to]).max(best[from][to + 1]);
    }
    let (mut moved, mut from, mut to) = (vec![None; old.len()], 0, 0);
    while from < old.len() && to < new.len() {
        if likeness(from, to) > 0 && best[from][to] == best[from + 1][to + 1] + likeness(from, to) {
            moved[from] = Some(to);
            (from, to) = (from + 1, to + 1);
        } else if best[from][to] == best[from + 1][to] {
            from += 1;
        } else {
            to += 1;
        }
    }
    moved
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_player_keeps_its_step_or_goes_on_after_the_last_one_done() {
        let marks = |steps: &str| -> Vec<u32> {
            let mark = |step: &str| u32::from(step.as_bytes()[0]) << 16 | step.len() as u32;
            steps.split(' ').map(mark).collect()
        };
        for (edited, expected) in [
            ("a b c d", (2, 4)),
            ("x y a b c d", (4, 4)),
            ("c d", (0, 4)),
            ("a b cc d", (2, 4)),
            ("a b cc c d", (3, 4)),
            ("a b d", (2, 0)),
            ("x a b y d", (3, 0)),
            ("x y", (0, 0)),
        ] {
            let mut record = QuestRecord {
                step: 2,
                count: 4,
                outline: marks("a b c d"),
                ..QuestRecord::default()
            };
            realign(&mut record, marks(edited));
            assert_eq!((record.step, record.count), expected, "{edited}");
        }
    }
}
