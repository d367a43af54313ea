//! A studio's rules and all that it has registered, as the simulation calls them.

use alloc::collections::BTreeMap;
use alloc::sync::Arc;

use zoneline_content::{Form, QuestStepSource, Vocabulary};
use zoneline_model::prelude::*;
use zoneline_model::{EntityId, ItemTemplate, Refusal};

use super::rules::{QuestStep, Rules};
use super::zone::Zone;
use crate::action::Action;
use crate::combat::Hit;
use crate::event::Event;
use crate::wiring::{Hooks, Systems};

type Behaviour = dyn Fn(&mut Zone<'_>, EntityId, Option<EntityId>) -> bool + Send + Sync;
type ItemEffect = dyn Fn(&mut Zone<'_>, EntityId, u32) + Send + Sync;
type QuestCommand = dyn Fn(&mut Zone<'_>, &mut QuestStep<'_>) -> bool + Send + Sync;

/// What a `zoneline::Setup` holds. That documents each part.
#[derive(Clone)]
pub struct Extensions {
    rules: Arc<dyn Rules>,
    rules_name: &'static str,
    behaviours: BTreeMap<String, Arc<Behaviour>>,
    item_effects: BTreeMap<u32, Arc<ItemEffect>>,
    /// By name, each with its pattern.
    quest_commands: BTreeMap<String, (String, Arc<QuestCommand>)>,
}

struct Stock;

impl Rules for Stock {}

impl Default for Extensions {
    fn default() -> Self {
        Self { rules_name: "the stock rules", ..Self::new(Stock) }
    }
}

#[allow(missing_docs)]
impl Extensions {
    pub fn new<R: Rules>(rules: R) -> Self {
        let (behaviours, item_effects, quest_commands) = Default::default();
        Self {
            rules: Arc::new(rules),
            rules_name: core::any::type_name::<R>(),
            behaviours,
            item_effects,
            quest_commands,
        }
    }

    /// For telling a person whose rules these are.
    pub fn rules_name(&self) -> &'static str {
        self.rules_name
    }

    pub fn add_behaviour(&mut self, name: &str, think: Arc<Behaviour>) {
        self.behaviours.insert(name.to_owned(), think);
    }

    pub fn add_item_effect(&mut self, effect_type: u32, apply: Arc<ItemEffect>) {
        self.item_effects.insert(effect_type, apply);
    }

    pub fn add_quest_command(&mut self, pattern: &str, is_done: Arc<QuestCommand>) {
        self.quest_commands.insert(Form::custom(pattern).name(), (pattern.to_owned(), is_done));
    }

    pub fn vocabulary(&self) -> Vocabulary {
        Vocabulary {
            behaviours: self.behaviours.keys().cloned().collect(),
            item_effects: self.item_effects.keys().copied().collect(),
            quest_commands: self
                .quest_commands
                .values()
                .map(|(pattern, _)| pattern.clone())
                .collect(),
        }
    }
}

impl Hooks for Extensions {
    fn on_message(
        &self,
        layer: &mut Systems,
        player: EntityId,
        kind: &str,
        body: &[u8],
    ) -> Result<Vec<u8>, Refusal> {
        self.rules.on_message(&mut Zone::of(layer), player, kind, body)
    }

    fn on_event(&self, layer: &mut Systems, event: &Event) {
        self.rules.on_event(&mut Zone::of(layer), event);
    }

    fn allow(&self, layer: &mut Systems, actor: EntityId, action: &Action) -> Result<(), Refusal> {
        self.rules.allow(&Zone::of(layer), actor, action)
    }

    fn damage(&self, layer: &mut Systems, hit: &Hit) -> u32 {
        self.rules.damage(&Zone::of(layer), hit)
    }

    fn behave(
        &self,
        layer: &mut Systems,
        behaviour: &str,
        npc: EntityId,
        target: Option<EntityId>,
    ) -> bool {
        self.behaviours.get(behaviour).is_some_and(|think| think(&mut Zone::of(layer), npc, target))
    }

    fn use_item(&self, layer: &mut Systems, player: EntityId, template: &ItemTemplate) {
        if let Some(apply) = self.item_effects.get(&template.effect_type) {
            apply(&mut Zone::of(layer), player, template.effect_value);
        }
    }

    fn quest_step(
        &self,
        layer: &mut Systems,
        player: EntityId,
        step: &QuestStepSource,
        event: Option<&Event>,
        count: &mut u32,
    ) -> bool {
        let mut look = QuestStep { player, event, count: *count, arguments: &step.arguments };
        let is_done = self
            .quest_commands
            .get(&step.name)
            .is_some_and(|(_, is_done)| is_done(&mut Zone::of(layer), &mut look));
        *count = look.count;
        is_done
    }
}
