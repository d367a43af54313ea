//! The rules' closures that wait: for a time, a commit, or an answer of the store.

use alloc::sync::Arc;

use zoneline_model::prelude::*;
use zoneline_model::{EntityId, ErrorCode, Refusal, require};

use super::systems::{Callback, Systems};
use crate::door::{Answer, Output, Question};
use crate::exchange::Exchange;
use crate::timers::{Calendar, Due};
use crate::transactions::FollowUp;

/// Ten years.
const MAX_SECONDS: f64 = 315_360_000.0;

type Chore = Arc<dyn Fn(&mut Systems) + Send + Sync>;

/// Returns the timer's number.
pub(crate) fn after(layer: &mut Systems, seconds: f64, then: Callback) -> Result<u64, Refusal> {
    let is_sane = (0.0..=MAX_SECONDS).contains(&seconds);
    require(is_sane, ErrorCode::InvalidArgument, "a delay is from 0 seconds to ten years")?;
    let number = layer.callbacks.add(then)?;
    layer.timers.set(number, Due::Steady(layer.facts.clock.steady_ms_after(seconds)));
    Ok(number)
}

pub(crate) fn schedule(layer: &mut Systems, cron: &str, chore: Chore) -> Result<u64, Refusal> {
    let calendar = Calendar::parse(cron)?;
    let never = Refusal::fixed(ErrorCode::InvalidArgument, "that time never comes");
    let first_ms = calendar.next_after(layer.facts.clock.unix_ms()).ok_or(never)?;
    let number = layer.callbacks.add(Box::new(|_, _| {}))?;
    arm(layer, number, first_ms, calendar, chore);
    Ok(number)
}

/// Times that the clock jumps over come once in all, and none comes twice if it is set back.
fn arm(layer: &mut Systems, number: u64, due_ms: u64, calendar: Calendar, chore: Chore) {
    layer.timers.set(number, Due::Unix(due_ms));
    let ring = move |layer: &mut Systems, _| {
        if let Some(next_ms) = calendar.next_after(layer.facts.clock.unix_ms()) {
            arm(layer, number, next_ms, calendar, chore.clone());
        }
        chore(layer);
    };
    layer.callbacks.replace(number, Box::new(ring));
}

pub(crate) fn cancel(layer: &mut Systems, number: u64) {
    if layer.timers.cancel(number) {
        layer.callbacks.take(number);
    }
}

/// One that is set meanwhile waits for the next tick, however short it is.
pub(super) fn ring_timers(layer: &mut Systems) {
    for number in layer.timers.due_now(&layer.facts.clock) {
        if layer.timers.cancel(number) {
            answer(layer, number, Answer::Done(Ok(false)));
        }
    }
}

pub(crate) fn ask(layer: &mut Systems, question: Question, then: Callback) -> Result<(), Refusal> {
    // So that a slow database leaves room for timers.
    const MAX_QUESTIONS: usize = 1000;
    require(
        layer.callbacks.questions < MAX_QUESTIONS,
        ErrorCode::Busy,
        "too much is being asked of the database",
    )?;
    let number = layer.callbacks.add(Box::new(|layer, answer| {
        layer.callbacks.questions -= 1;
        then(layer, answer);
    }))?;
    layer.callbacks.questions += 1;
    layer.bus.output(Output::Ask(number, question));
    Ok(())
}

/// Unless this refuses at once, `then` hears the result.
pub(crate) fn exchange(
    layer: &mut Systems,
    player: EntityId,
    exchange: Exchange,
    then: Callback,
) -> Result<(), Refusal> {
    let number = layer.callbacks.add(then)?;
    layer
        .exchange(player, exchange, FollowUp::Callback(number))
        .inspect_err(|_| drop(layer.callbacks.take(number)))
}

pub(crate) fn answer(layer: &mut Systems, number: u64, answer: Answer) {
    if let Some(then) = layer.callbacks.take(number) {
        then(layer, answer);
    }
}
