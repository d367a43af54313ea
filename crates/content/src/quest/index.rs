//! What the world's quests need looked up, worked out once.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::sync::Arc;

use zoneline_model::TemplateId;
use zoneline_model::prelude::*;

use super::{Command, Goal, Payment, Quest, Repeat};
use crate::atlas::Atlas;
use crate::economy::{Economy, ItemCount};
use crate::npcs::Bestiary;

#[derive(Default)]
pub struct QuestIndex {
    /// Those that another quest or a dialogue starts.
    pub led_to: BTreeSet<String>,
    /// By quest, an NPC whose dialogue starts it.
    pub speakers: BTreeMap<String, String>,
    /// Items that a quest needs, and that nothing in the world gives again. Each has the quests
    /// that give or need it.
    pub keepsakes: BTreeMap<TemplateId, Vec<Arc<Quest>>>,
    /// By quest, those that it gives or needs.
    pub keepsakes_of: BTreeMap<String, Vec<TemplateId>>,
    /// The keys of [`Goal::deed`] whose steps spend a keepsake.
    pub rare_deeds: BTreeSet<String>,
}

/// What a step does with one kind of item, each of the `times` that it asks for.
#[derive(Clone, Copy, Default)]
pub struct Flow {
    pub times: u32,
    pub gives: u32,
    pub spends: u32,
    /// It must be there, and stays.
    pub shows: u32,
}

impl Goal {
    /// For one that spends something: a key for what is to be done, and how often.
    pub fn deed(&self) -> Option<(String, u32)> {
        match self {
            Self::Craft(count, recipe) => Some((format!("craft {recipe}"), *count)),
            Self::Use(count, item) => Some((format!("use {item}"), *count)),
            Self::Buy(count, item) => Some((format!("buy {item}"), *count)),
            _ => None,
        }
    }
}

impl Command {
    pub fn deed(&self) -> Option<(String, u32)> {
        if let Self::Goal(goal) = self { goal.deed() } else { None }
    }

    pub fn flows(&self, economy: &Economy) -> Vec<(TemplateId, Flow)> {
        let once = Flow { times: 1, ..Flow::default() };
        match *self {
            Self::Payment(Payment::Item(gives, item)) => vec![(item, Flow { gives, ..once })],
            Self::Payment(Payment::HandIn(spends, item)) => vec![(item, Flow { spends, ..once })],
            Self::Goal(Goal::Collect(shows, item)) => vec![(item, Flow { shows, ..once })],
            Self::Goal(Goal::Equip(item)) => vec![(item, Flow { shows: 1, ..once })],
            Self::Goal(Goal::Use(times, item)) => vec![(item, Flow { times, spends: 1, ..once })],
            Self::Goal(Goal::Craft(times, ref name)) => {
                let Some(recipe) = economy.recipes.get(name) else { return Vec::new() };
                let spent = ItemCount::pairs(&recipe.inputs).into_iter();
                let made = ItemCount::pairs(&recipe.outputs).into_iter();
                spent
                    .map(|(item, spends)| (item, Flow { times, spends, ..once }))
                    .chain(made.map(|(item, gives)| (item, Flow { times, gives, ..once })))
                    .collect()
            }
            Self::Goal(Goal::Buy(times, item)) => {
                let offers = economy.vendors.values().flat_map(|vendor| vendor.offers());
                // Money sorts first, and can always be had again.
                let best = offers
                    .filter(|offer| offer.0 == item)
                    .min_by_key(|&(_, price, currency)| (currency, price));
                let Some((_, spends, Some(currency))) = best else { return Vec::new() };
                vec![
                    (currency, Flow { times, spends, ..once }),
                    (item, Flow { times, gives: 1, ..once }),
                ]
            }
            _ => Vec::new(),
        }
    }
}

impl Quest {
    /// The items that it gives again and again, and does not need itself.
    pub(crate) fn earnings(&self, economy: &Economy) -> BTreeSet<TemplateId> {
        let steps =
            || self.steps.iter().map(|step| &step.command).filter(|_| self.repeat != Repeat::Never);
        let needed =
            steps().flat_map(|command| command.flows(economy)).filter(|(_, flow)| flow.gives == 0);
        let needed: BTreeSet<_> = needed.map(|(item, _)| item).collect();
        let rewards = steps().filter_map(|command| match *command {
            Command::Payment(Payment::Item(_, item)) => Some(item),
            _ => None,
        });
        rewards.filter(|item| !needed.contains(item)).collect()
    }
}

impl QuestIndex {
    pub(crate) fn new(
        quests: &BTreeMap<String, Arc<Quest>>,
        (bestiary, economy, atlas): (&Bestiary, &Economy, &Atlas),
    ) -> Self {
        let (mut index, mut needed) = (Self::default(), BTreeSet::new());
        for (quest, step) in
            quests.values().flat_map(|it| it.steps.iter().map(move |step| (it, step)))
        {
            if let Command::StartQuest(other) = &step.command {
                index.led_to.insert(other.clone());
            }
            for (item, flow) in step
                .command
                .flows(economy)
                .into_iter()
                .filter(|(item, _)| !atlas.is_renewable(*item))
            {
                let users = index.keepsakes.entry(item).or_default();
                users.extend(
                    users
                        .last()
                        .is_none_or(|last| !Arc::ptr_eq(last, quest))
                        .then(|| quest.clone()),
                );
                needed.extend((flow.gives == 0).then_some(item));
                index
                    .rare_deeds
                    .extend(step.command.deed().filter(|_| flow.spends > 0).map(|(key, _)| key));
            }
        }
        index.keepsakes.retain(|item, _| needed.contains(item));
        for (&item, users) in &index.keepsakes {
            users.iter().for_each(|quest| {
                index.keepsakes_of.entry(quest.name.clone()).or_default().push(item)
            });
        }
        let mut spoken = BTreeSet::new();
        for (npc, template) in &bestiary.npc {
            let name = template.dialogue.as_ref().map(|name| name.get_ref());
            let dialogue = name
                .filter(|&name| spoken.insert(name))
                .and_then(|name| bestiary.dialogue.get(name));
            for quest in
                dialogue.into_iter().flat_map(|it| it.replies()).flat_map(|it| &it.start_quest)
            {
                index.led_to.insert(quest.get_ref().clone());
                index.speakers.entry(quest.get_ref().clone()).or_insert_with(|| npc.clone());
            }
        }
        index
    }
}
