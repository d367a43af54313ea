//! Hand-ins and rewards. A run of them is one transaction, which also stores the quest's next step.

use zoneline_content::{Command, Payment, Quest};
use zoneline_model::prelude::*;

use crate::exchange::Exchange;
use crate::growth::Growth;

/// For the payments from the step `first` up to `next_step`, after so many finished `runs`.
pub(super) fn exchange_for(quest: &Quest, first: usize, next_step: usize, runs: u32) -> Exchange {
    let mut exchange = Exchange::new("quest");
    let mut growth =
        Growth { quest_step: Some((quest.name.clone(), next_step)), ..Growth::default() };
    for payment in quest.payments_from(first) {
        match payment {
            &Payment::HandIn(count, item) => exchange = exchange.take(item.0, count),
            &Payment::Item(count, item) => exchange = exchange.give(item.0, count),
            &Payment::Money(amount) => exchange = exchange.pay(amount.into()),
            &Payment::Experience(amount) => growth.experience += u64::from(amount),
            Payment::Spell(spell) => growth.spells.push(spell.clone()),
            Payment::Skill(skill) => growth.skills.push(skill.clone()),
        }
    }
    // Named by what it pays, the run keeps its key when other steps are added or removed.
    let is_payment = |index: usize| matches!(quest.steps[index].command, Command::Payment(_));
    let starts_run = |&index: &usize| is_payment(index) && (index == 0 || !is_payment(index - 1));
    let terms = |first| quest.payments_from(first).map(term).collect::<Vec<_>>().join(",");
    let earlier_alike =
        (0..first).filter(starts_run).filter(|&run| terms(run) == terms(first)).count();
    let run = if runs == 0 { String::new() } else { format!(":run {runs}") };
    exchange
        .once_as(format!("quest:{}:{}:{earlier_alike}{run}", quest.name, terms(first)))
        .growing(growth)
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
