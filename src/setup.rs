//! A studio's game, as it is put together.

use std::sync::Arc;

use zoneline_content::FIRST_CUSTOM_EFFECT;
use zoneline_model::EntityId;
use zoneline_script::{Costs, Luau};
use zoneline_sim::{Extensions, QuestStep, Rules, Zone};

/// A game: the stock one, with whatever a studio adds. [`Setup::run`] serves it.
#[derive(Clone)]
pub struct Setup(pub(crate) Extensions, pub(crate) Arc<Costs>);

impl Default for Setup {
    fn default() -> Self {
        Self::with_scripts(Extensions::default())
    }
}

impl Setup {
    /// The stock game under `rules`.
    pub fn new(rules: impl Rules) -> Self {
        Self::with_scripts(Extensions::new(rules))
    }

    fn with_scripts(extensions: Extensions) -> Self {
        let luau = Luau::default();
        Self(extensions.with_engine(Arc::new(luau.clone())), luau.costs)
    }

    /// Lets a state of `npcs.toml` say `do = "name"`. `think` gets the NPC and its target four times
    /// a second while a player is near, and returns whether the state is `done`.
    #[must_use]
    pub fn behaviour(
        mut self,
        name: &str,
        think: impl Fn(&mut Zone<'_>, EntityId, Option<EntityId>) -> bool + Send + Sync + 'static,
    ) -> Self {
        self.0.add_behaviour(name, Arc::new(think));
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
        self.0.add_item_effect(effect_type, Arc::new(apply));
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
        self.0.add_quest_command(pattern, Arc::new(is_done));
        self
    }
}
