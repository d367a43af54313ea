//! Hand-ins and rewards. A run of them is one transaction, which also stores the quest's next step.

use std::sync::Arc;

use zoneline_content::{Command, Payment, Quest};
use zoneline_model::{EntityId, ErrorCode, Progress};

use super::Blockage;
use crate::game::{Exchange, Game};

const RETRY_MS: i64 = 1000;

impl Game {
    /// Starts the payments from the step `first` on, unless they are under way or cannot work yet.
    pub(super) fn pay(&mut self, player: EntityId, quest: &Arc<Quest>, first: usize) {
        let (clock_ms, revision) = (self.clock_ms(), self.inventory(player).revision);
        let run = self.run(player, quest);
        let is_unchanged = |blockage: &Blockage| {
            blockage.revision.map_or(clock_ms < run.since_ms + RETRY_MS, |tried| tried == revision)
        };
        if run.is_paying || run.blocked.as_ref().is_some_and(is_unchanged) {
            return;
        }
        let end = first + quest.payments_from(first).count();
        let paid_quest = quest.clone();
        let started =
            self.exchange(player, exchange_for(quest, first, end), move |game, verdict| {
                let (clock_ms, run) = (game.clock_ms(), game.run(player, &paid_quest));
                run.is_paying = false;
                match verdict {
                    // A duplicate was paid before the quest was abandoned and taken again.
                    Ok(_) => game.go_to_step(player, &paid_quest, end),
                    Err(why) => {
                        let is_lasting =
                            matches!(why.code(), ErrorCode::NoRoom | ErrorCode::MissingIngredient);
                        run.since_ms = clock_ms;
                        let revision = is_lasting.then(|| game.inventory(player).revision);
                        game.run(player, &paid_quest).blocked =
                            Some(Blockage { why: why.clone(), revision });
                    }
                }
                // The file may have been edited meanwhile.
                game.resume_quests(player);
                game.advance_quests(player, None);
            });
        self.run(player, quest).is_paying = started.is_ok();
    }
}

fn exchange_for(quest: &Arc<Quest>, first: usize, end: usize) -> Exchange {
    let exchange =
        quest.payments_from(first).fold(
            Exchange::new("quest"),
            |exchange, payment| match *payment {
                Payment::HandIn(count, item) => exchange.take(item.0, count),
                Payment::Item(count, item) => exchange.give(item.0, count),
                Payment::Money(amount) => exchange.pay(amount.into()),
                _ => exchange,
            },
        );
    // Named by what it pays, the run keeps its key when other steps are added or removed.
    let is_payment = |index: usize| matches!(quest.steps[index].command, Command::Payment(_));
    let starts_run = |&index: &usize| is_payment(index) && (index == 0 || !is_payment(index - 1));
    let terms = |first| quest.payments_from(first).map(term).collect::<Vec<_>>().join(",");
    let earlier_alike =
        (0..first).filter(starts_run).filter(|&run| terms(run) == terms(first)).count();
    let key = format!("quest:{}:{}:{earlier_alike}", quest.name, terms(first));
    let quest = quest.clone();
    exchange.once_as(key).growing(move |progress| {
        quest.payments_from(first).for_each(|payment| grow(progress, payment));
        progress
            .quests
            .entry(quest.name.clone())
            .and_modify(|record| (record.step, record.count) = (end, 0));
    })
}

/// Stored keys are made of these: never change them.
fn term(payment: &Payment) -> String {
    match payment {
        Payment::HandIn(count, item) => format!("hand_in {count} {item}"),
        Payment::Item(count, item) => format!("item {count} {item}"),
        Payment::Money(amount) => format!("money {amount}"),
        Payment::Experience(amount) => format!("experience {amount}"),
        Payment::Spell(name) => format!("spell {name}"),
        Payment::Skill(name) => format!("skill {name}"),
    }
}

fn grow(progress: &mut Progress, payment: &Payment) {
    match payment {
        Payment::Experience(amount) => {
            progress.experience = progress.experience.saturating_add((*amount).into())
        }
        Payment::Spell(spell) => drop(progress.spells.insert(spell.clone())),
        Payment::Skill(skill) => *progress.skills.entry(skill.clone()).or_default() += 1,
        Payment::HandIn(..) | Payment::Item(..) | Payment::Money(_) => {}
    }
}
