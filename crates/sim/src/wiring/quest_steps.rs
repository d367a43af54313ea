//! Moves quests along, and fetches what their steps ask for: a payment, another quest, a studio's verdict.

use alloc::sync::Arc;

use zoneline_content::{Command, Quest};
use zoneline_model::prelude::*;
use zoneline_model::{EntityId, Refusal};
use zoneline_proto::CQuestChooseReq;

use super::signals::relay;
use super::systems::Systems;
use super::{companions, vetoes};
use crate::attempt::Attempt;
use crate::event::Event;
use crate::exchange::Exchange;
use crate::growth::Growth;
use crate::keepsakes;
use crate::quests::Next;
use crate::transactions::FollowUp;

/// Looks at each of the player's quests, in the light of what it has just done, if anything.
pub(super) fn advance_all(layer: &mut Systems, player: EntityId, event: Option<&Event>) {
    for quest in layer.quests.in_progress(player).cloned().collect::<Vec<_>>() {
        advance(layer, player, &quest, event);
    }
}

pub(super) fn start(layer: &mut Systems, player: EntityId, quest: &Arc<Quest>) {
    layer.quest_log(player).start(quest);
    advance(layer, player, quest, None);
}

/// On arriving, and after an edit.
pub(super) fn resume(layer: &mut Systems, player: EntityId) {
    layer.quest_log(player).resume();
    relay(layer);
    start_automatic(layer, player);
}

pub(super) fn choose(
    layer: &mut Systems,
    player: EntityId,
    CQuestChooseReq { quest, option }: CQuestChooseReq,
) -> Result<(), Refusal> {
    layer.facts.require_able(player)?;
    layer.quest_log(player).require_option(&quest, &option)?;
    vetoes::permit(
        layer,
        player,
        &Attempt::Choose { quest: quest.clone(), option: option.clone() },
    )?;
    layer.quest_log(player).choose(quest, option);
    advance_all(layer, player, None);
    Ok(())
}

/// Daily quests that start by themselves do so for those who play through the turn of the day.
pub(super) fn begin_new_day(layer: &mut Systems) {
    if layer.quests.is_new_day(&layer.facts) {
        Vec::from_iter(layer.facts.players.ids())
            .into_iter()
            .for_each(|player| start_automatic(layer, player));
    }
}

/// For one that was destroyed while its quest was not in progress.
pub(super) fn replace_keepsakes(layer: &mut Systems, player: EntityId) {
    let (facts, character) = (&layer.facts, layer.facts.players.character(player));
    let missing = layer
        .transactions
        .is_settled(player)
        .then(|| keepsakes::missing(&character.progress, &character.inventory, &facts.content));
    let Some((item, count)) = missing.flatten() else { return };
    let growth = Growth { destroyed: Some((item.0, -i64::from(count))), ..Growth::default() };
    let exchange = Exchange::new("quest_item").give(item.0, count).growing(growth);
    if exchange.rehearse(player, facts).is_ok() {
        // It is tried again in a second.
        let _ = layer.exchange(player, exchange, FollowUp::Nothing);
    }
}

fn start_automatic(layer: &mut Systems, player: EntityId) {
    for quest in layer.facts.content.clone().quests.values().filter(|quest| quest.automatic) {
        if layer.quest_log(player).starts_by_itself(quest) {
            start(layer, player, quest);
        }
    }
}

fn advance(layer: &mut Systems, player: EntityId, quest: &Quest, event: Option<&Event>) {
    let name = &quest.name;
    let mut uncounted = layer.quest_log(player).unless_own_kill(name, event);
    loop {
        // One event counts for one step.
        let event = uncounted.take();
        let next = layer.quest_log(player).look(quest, event);
        relay(layer);
        if quest.steps.iter().any(|step| matches!(step.command, Command::Escort(_))) {
            companions::muster(layer, player);
        }
        match next {
            Next::Done => {}
            Next::Wait => break,
            Next::Over => return start_automatic(layer, player),
            Next::Start(other) => {
                let step = layer.facts.players.progress(player).quests[name].step;
                start(layer, player, &other);
                // That quest's own commands may have advanced this one.
                match layer.facts.players.progress(player).quests.get(name) {
                    Some(record) if record.step == step => {}
                    Some(_) => continue,
                    None => return,
                }
            }
            Next::Pay(exchange, follow_up) => {
                let is_mailed =
                    layer.facts.content.society.mail.as_ref().is_some_and(|mail| mail.rewards);
                let title = layer.facts.language(player).text(&quest.title);
                let exchange = if is_mailed { exchange.or_mail(title) } else { *exchange };
                if layer.exchange(player, exchange, follow_up).is_ok() {
                    layer.quest_log(player).begin_payment(name);
                }
                break;
            }
            Next::AskRules { step, mut count } => {
                let is_done = layer.hooks().quest_step(
                    layer,
                    player,
                    &quest.steps[step].source,
                    event,
                    &mut count,
                );
                // The rules may have advanced the quest themselves.
                if layer.facts.players.progress(player).quests[name].step != step {
                    continue;
                }
                layer.quest_log(player).set_count(name, count);
                if !is_done {
                    break;
                }
            }
        }
        layer.quest_log(player).go_to_next_step(name);
    }
    layer.quest_log(player).show(name);
}
