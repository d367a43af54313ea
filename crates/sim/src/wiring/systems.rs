//! All the state of one layer, and the places where a studio's code has its say.

use alloc::collections::BTreeMap;
use alloc::sync::Arc;
use core::any::Any;

use rand::SeedableRng;
use zoneline_content::{Content, QuestStepSource, ways_from};
use zoneline_model::prelude::*;
use zoneline_model::{EntityId, ItemTemplate, Refusal, Rng, ZoneId};

use crate::action::Action;
use crate::activities::Activities;
use crate::ai::Minds;
use crate::attempt::Attempt;
use crate::bus::Bus;
use crate::catalogs::Catalogs;
use crate::chat::Chat;
use crate::clock::Clock;
use crate::combat::{Casts, Hit, Projectiles, Threats};
use crate::containers::Containers;
use crate::dialogues::Dialogues;
use crate::door::Answer;
use crate::doors::Doors;
use crate::event::Event;
use crate::exchange::Exchange;
use crate::facts::Facts;
use crate::fixtures::Fixtures;
use crate::growth::Career;
use crate::lag::Lags;
use crate::nodes::Nodes;
use crate::quests::{QuestLog, Quests, Situation};
use crate::regions::Regions;
use crate::replies::Replies;
use crate::scene::Scene;
use crate::sheets::Sheets;
use crate::spawners::Spawners;
use crate::timers::Timers;
use crate::topics::Topics;
use crate::trade::Trades;
use crate::transactions::{FollowUp, Transactions, Work};

/// Every table is ordered, and all chance comes from `rng`: the same inputs give the same game.
pub(crate) struct Systems {
    pub(crate) layer: u32,
    pub(crate) key: Option<String>,
    pub(crate) rng: Rng,
    pub(crate) bus: Bus,
    pub(crate) facts: Facts,

    pub(crate) activities: Activities,
    pub(crate) casts: Casts,
    pub(crate) projectiles: Projectiles,
    pub(crate) threats: Threats,
    pub(crate) lags: Lags,
    pub(crate) dialogues: Dialogues,
    pub(crate) catalogs: Catalogs,
    pub(crate) chat: Chat,
    pub(crate) containers: Containers,
    pub(crate) fixtures: Fixtures,
    pub(crate) minds: Minds,
    pub(crate) nodes: Nodes,
    pub(crate) quests: Quests,
    pub(crate) sheets: Sheets,
    pub(crate) spawners: Spawners,
    pub(crate) trades: Trades,
    pub(crate) transactions: Transactions,
    pub(crate) regions: Regions,
    pub(crate) replies: Replies,
    pub(crate) timers: Timers,
    pub(crate) topics: Topics,

    hooks: Arc<dyn Hooks>,
    /// So that the stock game pays nothing for vetoes.
    has_stock_rules: bool,
    pub(super) callbacks: Callbacks,
    /// The rules' own, one of each type.
    pub(crate) data: Vec<Box<dyn Any + Send>>,
}

pub(crate) type Callback = Box<dyn FnOnce(&mut Systems, Answer) + Send>;

/// Each waits for the timer, the receipt or the answer that has its number.
#[derive(Default)]
pub(super) struct Callbacks {
    waiting: BTreeMap<u64, Callback>,
    last_number: u64,
    /// How many of them wait for an answer of the store.
    pub(super) questions: usize,
}

impl Callbacks {
    pub(super) fn add(&mut self, callback: Callback) -> Result<u64, Refusal> {
        const MAX_WAITING: usize = 100_000;
        if self.waiting.len() >= MAX_WAITING {
            return Err(Refusal::BUSY);
        }
        self.last_number += 1;
        self.replace(self.last_number, callback);
        Ok(self.last_number)
    }

    pub(super) fn replace(&mut self, number: u64, callback: Callback) {
        self.waiting.insert(number, callback);
    }

    pub(super) fn take(&mut self, number: u64) -> Option<Callback> {
        self.waiting.remove(&number)
    }
}

/// A studio's code. `api::Extensions` has its Rust, and its scripts.
pub(crate) trait Hooks: Send + Sync {
    fn are_stock(&self) -> bool;
    /// At the start, and after each reload.
    fn load_scripts(&self, layer: &mut Systems);
    fn permit(
        &self,
        layer: &mut Systems,
        actor: EntityId,
        attempt: &Attempt,
    ) -> Result<(), Refusal>;
    fn on_message(
        &self,
        layer: &mut Systems,
        player: EntityId,
        kind: &str,
        body: &[u8],
    ) -> Result<Vec<u8>, Refusal>;
    fn on_event(&self, layer: &mut Systems, event: &Event);
    fn allow(&self, layer: &mut Systems, actor: EntityId, action: &Action) -> Result<(), Refusal>;
    fn damage(&self, layer: &mut Systems, hit: &Hit) -> u32;
    /// Returns whether the AI state is done.
    fn behave(
        &self,
        layer: &mut Systems,
        behaviour: &str,
        npc: EntityId,
        target: Option<EntityId>,
    ) -> bool;
    fn use_item(&self, layer: &mut Systems, player: EntityId, template: &ItemTemplate);
    /// Returns whether the step is done.
    fn quest_step(
        &self,
        layer: &mut Systems,
        player: EntityId,
        step: &QuestStepSource,
        event: Option<&Event>,
        count: &mut u32,
    ) -> bool;
}

impl Systems {
    /// With nothing in the zone yet.
    pub(crate) fn new(
        content: Arc<Content>,
        zone: ZoneId,
        layer: u32,
        seed: u64,
        hooks: Arc<dyn Hooks>,
    ) -> Self {
        let doors = Doors::default();
        let zone = doors.fitted_to(content.zone(zone));
        let (players, npcs, conditions, teams) = Default::default();
        let mut systems = Self {
            layer,
            key: None,
            rng: Rng::seed_from_u64(seed),
            bus: Bus::default(),
            facts: Facts {
                ways: ways_from(zone.id, &content.zones),
                content,
                clock: Clock::new(zone.tick_hz),
                scene: Scene::new(zone),
                players,
                npcs,
                conditions,
                doors,
                teams,
            },
            activities: Activities::default(),
            casts: Casts::default(),
            projectiles: Projectiles::default(),
            threats: Threats::default(),
            lags: Lags::default(),
            dialogues: Dialogues::default(),
            catalogs: Catalogs::default(),
            chat: Chat::default(),
            containers: Containers::default(),
            fixtures: Fixtures::default(),
            minds: Minds::default(),
            nodes: Nodes::default(),
            quests: Quests::default(),
            sheets: Sheets::default(),
            spawners: Spawners::default(),
            trades: Trades::default(),
            transactions: Transactions::default(),
            regions: Regions::default(),
            replies: Replies::default(),
            timers: Timers::default(),
            topics: Topics::default(),
            hooks: hooks.clone(),
            has_stock_rules: true,
            callbacks: Callbacks::default(),
            data: Vec::new(),
        };
        systems.set_hooks(hooks);
        systems
    }

    pub(crate) fn set_hooks(&mut self, hooks: Arc<dyn Hooks>) {
        (self.has_stock_rules, self.hooks) = (hooks.are_stock(), hooks);
        if !self.has_stock_rules {
            self.facts.scene.remember_departures();
        }
    }

    pub(super) fn has_stock_rules(&self) -> bool {
        self.has_stock_rules
    }

    pub(super) fn hooks(&self) -> Arc<dyn Hooks> {
        debug_assert!(!self.bus.has_signals(), "rules see no half-made change");
        self.hooks.clone()
    }

    pub(super) fn career(&mut self, player: EntityId) -> Career<'_> {
        let Facts { content, scene, players, .. } = &mut self.facts;
        Career {
            player,
            progress: players.progress_mut(player),
            combat: &content.combat,
            scene,
            bus: &mut self.bus,
        }
    }

    pub(super) fn quest_log(&mut self, player: EntityId) -> QuestLog<'_> {
        let Facts { content, clock, scene, players, npcs, ways, .. } = &mut self.facts;
        let (progress, inventory) = players.progress_and_inventory(player);
        let language = content.languages.get(&progress.language);
        self.quests.log(
            progress,
            Situation { player, inventory, content, language, scene, npcs, ways, clock },
            &mut self.bus,
        )
    }

    pub(super) fn enqueue(&mut self, player: EntityId, work: Work) -> Result<(), Refusal> {
        self.transactions.enqueue(player, work, &self.facts, &mut self.rng, &mut self.bus)
    }

    pub(super) fn exchange(
        &mut self,
        player: EntityId,
        exchange: Exchange,
        follow_up: FollowUp,
    ) -> Result<(), Refusal> {
        self.enqueue(player, exchange.into_work(player, follow_up, &self.facts)?)
    }
}
