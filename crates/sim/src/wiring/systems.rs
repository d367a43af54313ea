//! All the state of one layer, and the places where a studio's code has its say.

use alloc::collections::BTreeMap;
use alloc::sync::Arc;

use rand::SeedableRng;
use zoneline_content::{Content, QuestStepSource};
use zoneline_model::prelude::*;
use zoneline_model::{EntityId, ItemTemplate, Refusal, Rng, ZoneId};

use crate::action::Action;
use crate::activities::Activities;
use crate::ai::Minds;
use crate::bus::Bus;
use crate::catalogs::Catalogs;
use crate::chat::Chat;
use crate::clock::Clock;
use crate::combat::Hit;
use crate::containers::Containers;
use crate::event::Event;
use crate::exchange::Exchange;
use crate::facts::Facts;
use crate::fixtures::Fixtures;
use crate::growth::Career;
use crate::nodes::Nodes;
use crate::quests::{QuestLog, Quests, Situation};
use crate::scene::Scene;
use crate::sheets::Sheets;
use crate::spawners::Spawners;
use crate::trade::Trades;
use crate::transactions::{FollowUp, Transactions, Work};

/// Every table is ordered, and all chance comes from `rng`: the same inputs give the same game.
pub(crate) struct Systems {
    pub(crate) layer: u32,
    pub(crate) rng: Rng,
    pub(crate) bus: Bus,
    pub(crate) facts: Facts,

    pub(crate) activities: Activities,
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

    hooks: Arc<dyn Hooks>,
    /// Each waits for the receipt whose `FollowUp::Callback` has its number.
    callbacks: BTreeMap<u64, Callback>,
    last_callback: u64,
}

type Callback = Box<dyn FnOnce(&mut Systems, Result<(), Refusal>) + Send>;

/// A studio's code. `api::Extensions` is the one for Rust.
pub(crate) trait Hooks: Send + Sync {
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
        let zone = content.zone(zone).clone();
        let (players, npcs, conditions) = Default::default();
        Self {
            layer,
            rng: Rng::seed_from_u64(seed),
            bus: Bus::default(),
            facts: Facts {
                content,
                clock: Clock::new(zone.tick_hz),
                scene: Scene::new(zone),
                players,
                npcs,
                conditions,
            },
            activities: Activities::default(),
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
            hooks,
            callbacks: BTreeMap::new(),
            last_callback: 0,
        }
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
        let Facts { content, clock, scene, players, .. } = &mut self.facts;
        let (progress, inventory) = players.progress_and_inventory(player);
        self.quests.log(
            progress,
            Situation { player, inventory, content, scene, clock },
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

    /// Unless this refuses at once, `then` hears the result.
    pub(crate) fn exchange_then(
        &mut self,
        player: EntityId,
        exchange: Exchange,
        then: Callback,
    ) -> Result<(), Refusal> {
        self.last_callback += 1;
        self.exchange(player, exchange, FollowUp::Callback(self.last_callback))?;
        self.callbacks.insert(self.last_callback, then);
        Ok(())
    }

    pub(super) fn take_callback(&mut self, number: u64) -> Option<Callback> {
        self.callbacks.remove(&number)
    }
}
