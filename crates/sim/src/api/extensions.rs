//! A studio's rules and all that it has registered, as the simulation calls them.

use alloc::collections::BTreeMap;
use alloc::sync::Arc;

use zoneline_content::{Form, QuestStepSource, SCRIPTS, Vocabulary};
use zoneline_model::prelude::*;
use zoneline_model::{EntityId, ItemTemplate, Refusal};

use super::node::NodeHooks;
use super::rules::{QuestStep, Rules};
use super::scripting::{LayerScripts, ScriptEngine};
use super::zone::Zone;
use crate::action::Action;
use crate::attempt::Attempt;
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
    engine: Option<Arc<dyn ScriptEngine>>,
    /// Only in a layer's own copy, once its world has scripts.
    scripts: Option<Arc<dyn LayerScripts>>,
}

const STOCK_RULES: &str = "the stock rules";

struct Stock;

impl Rules for Stock {}

impl Default for Extensions {
    fn default() -> Self {
        Self { rules_name: STOCK_RULES, ..Self::new(Stock) }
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
            engine: None,
            scripts: None,
        }
    }

    #[must_use]
    pub fn with_engine(self, engine: Arc<dyn ScriptEngine>) -> Self {
        Self { engine: Some(engine), ..self }
    }

    pub fn has_stock_rules(&self) -> bool {
        self.rules_name == STOCK_RULES
    }

    /// With a state of their own.
    pub fn node_hooks(&self) -> NodeHooks {
        NodeHooks {
            rules: self.rules.clone(),
            scripts: self.engine.as_ref().map(|engine| engine.for_node()),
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
    fn are_stock(&self) -> bool {
        self.has_stock_rules() && self.scripts.is_none()
    }

    fn load_scripts(&self, layer: &mut Systems) {
        if let Some(scripts) = &self.scripts {
            scripts.load(&mut Zone::of(layer));
        } else if layer.facts.content.scripts.in_folder(SCRIPTS).next().is_some()
            && let Some(scripts) = self.engine.as_ref().map(|engine| engine.for_layer())
        {
            layer.set_hooks(Arc::new(Self { scripts: Some(scripts.clone()), ..self.clone() }));
            scripts.load(&mut Zone::of(layer));
        }
    }

    fn permit(
        &self,
        layer: &mut Systems,
        actor: EntityId,
        attempt: &Attempt,
    ) -> Result<(), Refusal> {
        let zone = &mut Zone::of(layer);
        self.scripts.iter().try_for_each(|scripts| scripts.permit(zone, actor, attempt))?;
        self.rules.permit(zone, actor, attempt)
    }

    fn on_message(
        &self,
        layer: &mut Systems,
        player: EntityId,
        kind: &str,
        body: &[u8],
    ) -> Result<Vec<u8>, Refusal> {
        let zone = &mut Zone::of(layer);
        match self.scripts.as_ref().and_then(|scripts| scripts.on_message(zone, player, kind, body))
        {
            Some(taken) => taken.map(|()| Vec::new()),
            None => self.rules.on_message(zone, player, kind, body),
        }
    }

    fn on_event(&self, layer: &mut Systems, event: &Event) {
        let zone = &mut Zone::of(layer);
        self.scripts.iter().for_each(|scripts| scripts.on_event(zone, event));
        self.rules.on_event(zone, event);
    }

    fn allow(&self, layer: &mut Systems, actor: EntityId, action: &Action) -> Result<(), Refusal> {
        self.rules.allow(&Zone::of(layer), actor, action)
    }

    fn damage(&self, layer: &mut Systems, hit: &Hit) -> u32 {
        let zone = &mut Zone::of(layer);
        let damage = self.rules.damage(zone, hit);
        self.scripts.as_ref().map_or(damage, |scripts| scripts.damage(zone, hit, damage))
    }

    fn behave(
        &self,
        layer: &mut Systems,
        behaviour: &str,
        npc: EntityId,
        target: Option<EntityId>,
    ) -> bool {
        let zone = &mut Zone::of(layer);
        let scripted =
            self.scripts.as_ref().and_then(|scripts| scripts.behave(zone, behaviour, npc, target));
        scripted.unwrap_or_else(|| {
            self.behaviours.get(behaviour).is_some_and(|think| think(zone, npc, target))
        })
    }

    fn use_item(&self, layer: &mut Systems, player: EntityId, template: &ItemTemplate) {
        let (zone, &ItemTemplate { effect_type, effect_value, .. }) =
            (&mut Zone::of(layer), template);
        let scripted = self
            .scripts
            .as_ref()
            .and_then(|scripts| scripts.use_item(zone, effect_type, player, effect_value));
        if let Some(apply) = self.item_effects.get(&effect_type).filter(|_| scripted.is_none()) {
            apply(zone, player, effect_value);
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
        let zone = &mut Zone::of(layer);
        let scripted = self
            .scripts
            .as_ref()
            .and_then(|scripts| scripts.quest_step(zone, &step.name, &mut look));
        let is_done = scripted.unwrap_or_else(|| {
            self.quest_commands.get(&step.name).is_some_and(|(_, is_done)| is_done(zone, &mut look))
        });
        *count = look.count;
        is_done
    }
}
