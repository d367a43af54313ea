//! The extension point: what a studio implements, and what it registers.

use std::collections::BTreeMap;
use std::sync::Arc;

use zoneline_content::{Argument, FIRST_CUSTOM_EFFECT, Form, Vocabulary};
use zoneline_model::{EntityId, ErrorCode, Refusal};

use super::{Action, Event, Zone};

/// A studio's own rules. Every method has a default, which is the stock game.
///
/// One value serves every zone, each on its own thread. A method must not block, and keeps what it
/// needs to remember on the character, with [`Zone::set_state`].
#[allow(unused_variables)]
pub trait Rules: Send + Sync + 'static {
    /// Answers a player's `C_CustomReq`. The bytes go back in `S_Custom`.
    fn on_message(
        &self,
        zone: &mut Zone<'_>,
        player: EntityId,
        kind: &str,
        body: &[u8],
    ) -> Result<Vec<u8>, Refusal> {
        Err(Refusal::fixed(ErrorCode::UnknownOpcode, "no such custom message"))
    }

    /// Hears of what has happened, after the stock game has dealt with it.
    fn on_event(&self, zone: &mut Zone<'_>, event: &Event) {}

    /// May veto a player's or an NPC's action. Each blow of an attack is asked as a strike.
    fn allow(&self, zone: &Zone<'_>, actor: EntityId, action: &Action) -> Result<(), Refusal> {
        Ok(())
    }

    /// The health that a hit takes.
    fn damage(&self, zone: &Zone<'_>, hit: &Hit) -> u32 {
        hit.stock_damage()
    }
}

struct Stock;

impl Rules for Stock {}

/// A blow or a spell that has landed.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Hit {
    /// Who dealt it.
    pub attacker: EntityId,
    /// Who takes it.
    pub target: EntityId,
    /// The attacker's `attack` with the weapon's, or the spell's damage.
    pub power: u32,
    /// The target's `armour`.
    pub armour: u32,
    /// Whether the attacker's `critical` roll came up.
    pub critical: bool,
}

impl Hit {
    /// A critical hit doubles the power, and 20 armour halves it. The least is 1.
    pub fn stock_damage(&self) -> u32 {
        let power = u64::from(self.power) << u8::from(self.critical);
        (power * 20 / (20 + u64::from(self.armour))).clamp(1, u32::MAX.into()) as u32
    }
}

/// One look at a quest's step whose command a studio has registered.
#[non_exhaustive]
pub struct QuestStep<'a> {
    /// Whose quest it is.
    pub player: EntityId,
    /// What the player has just done, or `None` on the regular look, four times a second.
    pub event: Option<&'a Event>,
    /// Starts at 0, is saved with the quest, and is shown to the player.
    pub count: u32,
    pub(super) arguments: &'a [Argument],
}

impl QuestStep<'_> {
    /// The value of the command's argument at `index`, from 0. An `ITEM` gives its template.
    pub fn number(&self, index: usize) -> f64 {
        self.arguments.get(index).map_or(0.0, |argument| argument.number)
    }

    /// The argument at `index` as it was written.
    pub fn text(&self, index: usize) -> &str {
        self.arguments.get(index).map_or("", |argument| &argument.text)
    }
}

type Behaviour = dyn Fn(&mut Zone<'_>, EntityId, Option<EntityId>) -> bool + Send + Sync;
type ItemEffect = dyn Fn(&mut Zone<'_>, EntityId, u32) + Send + Sync;
type QuestCommand = dyn Fn(&mut Zone<'_>, &mut QuestStep<'_>) -> bool + Send + Sync;

/// A game: the stock one, with whatever a studio adds. [`Setup::run`] serves it.
#[derive(Clone)]
pub struct Setup {
    pub(super) rules: Arc<dyn Rules>,
    pub(super) behaviours: BTreeMap<String, Arc<Behaviour>>,
    pub(super) item_effects: BTreeMap<u32, Arc<ItemEffect>>,
    /// By name, each with its pattern.
    pub(super) quest_commands: BTreeMap<String, (String, Arc<QuestCommand>)>,
}

impl Default for Setup {
    fn default() -> Self {
        Self::new(Stock)
    }
}

impl Setup {
    /// The stock game under `rules`.
    pub fn new(rules: impl Rules) -> Self {
        Self {
            rules: Arc::new(rules),
            behaviours: BTreeMap::new(),
            item_effects: BTreeMap::new(),
            quest_commands: BTreeMap::new(),
        }
    }

    /// Lets a state of `npcs.toml` say `do = "name"`. `think` gets the NPC and its target four times
    /// a second while a player is near, and returns whether the state is `done`.
    #[must_use]
    pub fn behaviour(
        mut self,
        name: &str,
        think: impl Fn(&mut Zone<'_>, EntityId, Option<EntityId>) -> bool + Send + Sync + 'static,
    ) -> Self {
        self.behaviours.insert(name.to_owned(), Arc::new(think));
        self
    }

    /// Gives an `effect_type` of `items.csv` a meaning. `apply` gets the player and the
    /// `effect_value` once the item's debit has committed.
    ///
    /// # Panics
    /// If `effect_type` is below 100: those belong to the stock game.
    #[must_use]
    pub fn item_effect(
        mut self,
        effect_type: u32,
        apply: impl Fn(&mut Zone<'_>, EntityId, u32) + Send + Sync + 'static,
    ) -> Self {
        assert!(
            effect_type >= FIRST_CUSTOM_EFFECT,
            "a studio's effect types start at {FIRST_CUSTOM_EFFECT}"
        );
        self.item_effects.insert(effect_type, Arc::new(apply));
        self
    }

    /// Adds a command to the quest language, with a `pattern` such as `"dock_at PLACE insys ZONE"`.
    /// Words in capitals are arguments. `is_done` looks at the step until it returns true.
    #[must_use]
    pub fn quest_command(
        mut self,
        pattern: &str,
        is_done: impl Fn(&mut Zone<'_>, &mut QuestStep<'_>) -> bool + Send + Sync + 'static,
    ) -> Self {
        self.quest_commands
            .insert(Form::custom(pattern).name(), (pattern.to_owned(), Arc::new(is_done)));
        self
    }

    pub(crate) fn vocabulary(&self) -> Vocabulary {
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
