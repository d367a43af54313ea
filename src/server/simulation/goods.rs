//! Whether the goods that are left are those that the world's rules allow.

use std::collections::{BTreeMap, BTreeSet};

use super::rows::Rows;
use super::world::*;

/// What an operation does to the world, if it is applied.
#[derive(Clone, Copy, Default)]
pub(super) struct Effect {
    pub(super) template: u32,
    pub(super) units: i64,
    pub(super) money: i64,
    /// The letter or the offer that it ends, which no other operation may end too.
    pub(super) ends: Option<u64>,
    /// It offers less than the price.
    pub(super) underpays: bool,
}

/// What the clients have heard of goods that the server makes by itself.
#[derive(Default)]
pub(super) struct Rewards {
    /// The characters who were past the payment of `oath`.
    pub(super) sworn: BTreeSet<usize>,
    /// How often each character has asked for `hunt`.
    pub(super) hunts: [i64; CHARACTERS],
    pub(super) relic_numbers: Vec<i64>,
}

pub(super) struct Goods<'a> {
    pub(super) rows: &'a Rows,
    /// Of each applied operation, with its character.
    pub(super) effects: Vec<(usize, Effect)>,
    pub(super) rewards: &'a Rewards,
    pub(super) dead_rats: i64,
}

impl Goods<'_> {
    pub(super) fn mistakes(&self) -> Vec<String> {
        let mut mistakes = Vec::new();
        let mut require = |holds: bool, what: String| mistakes.extend((!holds).then_some(what));
        let characters = self.rows.inventories.len() as i64;

        let purses = self.rows.inventories.iter().map(|it| it.money).sum::<i64>();
        let paid = self.effects.iter().map(|(_, effect)| effect.money).sum::<i64>();
        let extra = purses + self.rows.held_money - START_MONEY * characters - paid;
        require(extra == 0, format!("the world has {extra} money too much"));
        for (template, units) in START_UNITS {
            let handed_in = if template == ORE { self.made(MEDAL) } else { 0 };
            let extra = self.made(template) + handed_in - units * characters;
            require(extra == 0, format!("the world has {extra} too many of item {template}"));
        }

        let fangs = self.effects.iter().filter(|(_, it)| it.template == FANG && it.units > 0);
        let loot = self.made(PELT).max(fangs.count() as i64);
        require(self.made(FANG) == 0, format!("{} fangs were never taken", self.made(FANG)));
        require(loot <= self.dead_rats, format!("{} rats gave {loot} loot", self.dead_rats));

        for inventory in &self.rows.inventories {
            let character = inventory.character();
            let own = |template| self.made_for(template, Some((character, inventory.character_id)));
            let least = i64::from(self.rewards.sworn.contains(&character));
            let (badges, medals, hunts) = (own(BADGE), own(MEDAL), self.rewards.hunts[character]);
            require((least..=1).contains(&badges), format!("a single quest paid {badges} times"));
            require((0..=hunts).contains(&medals), format!("{hunts} hunts paid {medals} times"));
        }

        let (relics, counted) = (self.made(RELIC), self.rows.counted_relics);
        require(relics == counted, format!("the record counts {counted} of {relics} relics"));
        let numbers = &self.rewards.relic_numbers;
        let distinct = BTreeSet::from_iter(numbers.iter().filter(|&&it| it <= counted)).len();
        require(distinct == numbers.len(), format!("the relics {numbers:?} are not in the record"));
        let (gifts, trophies) = (self.made(GIFT), self.made(TROPHY));
        require((0..=characters).contains(&gifts), format!("{gifts} gifts were mailed"));
        require((0..=1).contains(&trophies), format!("the one trophy was won {trophies} times"));

        let mut endings = BTreeMap::<_, u32>::new();
        for (_, effect) in &self.effects {
            require(!effect.underpays, "something was bought below its price".into());
            effect.ends.iter().for_each(|&holder| *endings.entry(holder).or_default() += 1);
        }
        for (holder, times) in endings {
            require(times == 1, format!("holder {holder} was emptied {times} times"));
        }
        mistakes
    }

    /// How many units no client's operation accounts for.
    pub(super) fn made(&self, template: u32) -> i64 {
        self.made_for(template, None)
    }

    /// `owner` is a character's number and its id.
    fn made_for(&self, template: u32, owner: Option<(usize, i64)>) -> i64 {
        let stacks = self.rows.items.iter().filter(|item| {
            item.template_id == i64::from(template) && owner.is_none_or(|(_, id)| item.holder == id)
        });
        let effects = self.effects.iter().filter(|(by, effect)| {
            effect.template == template && owner.is_none_or(|(character, _)| *by == character)
        });
        stacks.map(|item| item.quantity).sum::<i64>() - effects.map(|it| it.1.units).sum::<i64>()
    }
}
