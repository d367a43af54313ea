//! Items that a character was given, that its quests need, and that nothing gives again.
//!
//! What is owed follows from the progress alone. A transaction is judged by the progress that it
//! commits, so the step that an item is kept for can spend it.

use alloc::collections::{BTreeMap, BTreeSet};

use zoneline_content::{Content, Flow, Quest, Repeat};
use zoneline_model::prelude::*;
use zoneline_model::{ContainerKind, Inventory, Plan, Progress, QuestRecord, TemplateId};

/// Whose needs count.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Quests {
    InProgress,
    /// Also those that it can yet take.
    All,
}

/// What `plan` must leave the character.
pub(crate) fn kept(
    plan: &Plan,
    progress: &Progress,
    inventory: &Inventory,
    content: &Content,
) -> Vec<(TemplateId, u32)> {
    let keepsakes = &content.quest_index.keepsakes;
    if keepsakes.is_empty() {
        return Vec::new();
    }
    let owned = inventory.stacks(&ContainerKind::ALL).map(|(.., item)| item.template);
    let owned: BTreeSet<_> = owned.filter(|item| keepsakes.contains_key(item)).collect();
    // Destroying gains nothing, unless the replacement would be whole, or roll better.
    let is_plain = |item| {
        content.catalog.get(item).is_some_and(|it| it.stats.is_empty() && it.max_durability == 0)
    };
    let may_destroy = |item| {
        matches!(plan, Plan::Destroy { .. })
            && is_plain(item)
            && owed(item, progress, content, Quests::InProgress) == 0
    };
    let guarded = owned.into_iter().filter(|&item| !may_destroy(item));
    guarded.map(|item| (item, owed(item, progress, content, Quests::All))).collect()
}

/// What a quest in progress needs, of what the character has destroyed. Nothing else is given
/// again, so no mistake in these sums can make an item.
pub(crate) fn missing(
    progress: &Progress,
    inventory: &Inventory,
    content: &Content,
) -> Option<(TemplateId, u32)> {
    let items =
        progress.quests.keys().filter_map(|name| content.quest_index.keepsakes_of.get(name));
    items.flatten().find_map(|&item| {
        let lacking = u64::from(owed(item, progress, content, Quests::InProgress))
            .checked_sub(inventory.units_owned(item))?;
        let count = (lacking as u32).min(*progress.destroyed.get(&item.0)?);
        (count > 0).then_some((item, count))
    })
}

/// What it has been given and has not spent on a quest, as far as quests still need it.
pub(crate) fn owed(item: TemplateId, progress: &Progress, content: &Content, whose: Quests) -> u32 {
    let Some(quests) = content.quest_index.keepsakes.get(&item) else { return 0 };
    let outfit = content.characters.items.iter().filter(|count| count.template() == item);
    let mut balance: i128 = outfit.map(|count| i128::from(count.quantity)).sum();
    let (mut needed, mut done_early, fresh) =
        (0, progress.done_early.clone(), QuestRecord::default());
    for quest in quests {
        let (tally, runs) = (Tally::new(quest, item, content), progress.runs(&quest.name));
        let last_choices =
            progress.history.get(&quest.name).map_or(&fresh.choices, |it| &it.choices);
        balance += i128::from(runs) * tally.gained_before(usize::MAX, last_choices);
        let active = progress.quests.get(&quest.name);
        if active.is_none() && runs > 0 && quest.repeat == Repeat::Never {
            continue;
        }
        let record = active.or(progress.dropped.get(&quest.name)).unwrap_or(&fresh);
        let (gained, need) = tally.outlook(record, &mut done_early);
        balance += gained;
        needed += if active.is_some() || whose == Quests::All { need } else { 0 };
    }
    balance.min(needed).clamp(0, u32::MAX.into()) as u32
}

/// What each step of one quest does with one item.
struct Tally<'a> {
    quest: &'a Quest,
    flows: Vec<Flow>,
}

impl<'a> Tally<'a> {
    fn new(quest: &'a Quest, item: TemplateId, content: &Content) -> Self {
        let flows = quest.steps.iter().map(|step| {
            let own = step
                .command
                .flows(&content.economy)
                .into_iter()
                .filter(|&(other, _)| other == item);
            own.fold(Flow::default(), |sum, (_, flow)| Flow {
                gives: sum.gives.saturating_add(flow.gives),
                spends: sum.spends.saturating_add(flow.spends),
                ..flow
            })
        });
        Self { quest, flows: flows.collect() }
    }

    fn gain(&self, step: usize, times: u32) -> i128 {
        i128::from(times)
            * (i128::from(self.flows[step].gives) - i128::from(self.flows[step].spends))
    }

    fn gained_before(&self, end: usize, choices: &BTreeSet<String>) -> i128 {
        let passed = self.quest.path(choices).take_while(|&step| step < end);
        passed.map(|step| self.gain(step, self.flows[step].times)).sum()
    }

    /// What this run has gained so far, and the most that the rest of it can need in hand.
    fn outlook(
        &self,
        record: &QuestRecord,
        done_early: &mut BTreeMap<String, u32>,
    ) -> (i128, i128) {
        let (steps, reach) = (&self.quest.steps, record.step.max(record.redoing));
        let (mut gained, mut left) =
            (self.gained_before(reach, &record.choices), vec![0; steps.len()]);
        for step in reach..steps.len() {
            let times = self.flows[step].times;
            let deed = steps[step].command.deed().filter(|_| times > 0);
            let counted =
                if deed.is_some() && step == record.step { record.count.min(times) } else { 0 };
            let early = deed.and_then(|(key, _)| done_early.get_mut(&key)).map_or(0, |spare| {
                let taken = (times - counted).min(*spare);
                *spare -= taken;
                taken
            });
            gained += self.gain(step, counted + early);
            left[step] = times - counted - early;
        }
        let mut need = vec![0; steps.len() + 1];
        for step in (reach..steps.len()).rev() {
            let open = || self.quest.options_at(step).map(|(option, ..)| need[option + 1]).max();
            let later =
                self.quest.step_after(step, &record.choices).map(|next| need[next]).or_else(open);
            let Flow { spends, shows, .. } = self.flows[step];
            let own = i128::from(left[step]) * i128::from(spends.max(shows));
            need[step] = own.max(later.unwrap_or(0) - self.gain(step, left[step]));
        }
        (gained, need.get(reach).copied().unwrap_or(0))
    }
}
