//! Looking into a simulation without changing it: for drivers, replication, the console and replay.

use alloc::borrow::Cow;
use alloc::sync::Arc;

use rand::RngExt;
use zoneline_content::Content;
use zoneline_model::prelude::*;
use zoneline_model::{Buff, Character, EntityId, Progress, Stats, Vitals};
use zoneline_proto::{SCharacterSheet, SQuest};

use crate::action::Action;
use crate::ai::Mind;
use crate::scene::Scene;
use crate::wiring::Systems;
use crate::{briefing, sheets, stats};

#[derive(Clone, Copy)]
pub struct View<'a>(&'a Systems);

/// What a person would want to know of one entity.
pub struct Inspection<'a> {
    pub action: Option<&'a Action>,
    pub ai_state: Option<&'a str>,
    pub ai_target: Option<EntityId>,
    pub mana: u32,
    pub stats: Stats,
    /// Each with the seconds that it has left.
    pub buffs: Vec<(&'a str, f64)>,
    pub quests: Vec<SQuest>,
}

type Encode = fn(&Systems) -> postcard::Result<Vec<u8>>;

/// All that the game remembers, in parts that are named for a person. Nothing that the world's
/// files say is among it, so an edit shows only where it has an effect. That leaves out fixtures.
/// Sheets keep nothing past a tick, and each waiting closure has its pending transaction.
const STATE: [(&str, Encode); 20] = [
    ("the bodies", |layer| postcard::to_allocvec(&layer.facts.scene)),
    ("the characters' progress", |layer| postcard::to_allocvec(&layer.facts.players)),
    ("the NPCs", |layer| postcard::to_allocvec(&layer.facts.npcs)),
    ("mana, buffs and cooldowns", |layer| postcard::to_allocvec(&layer.facts.conditions)),
    ("the NPCs' minds", |layer| postcard::to_allocvec(&layer.minds)),
    ("casts and projectiles", |layer| postcard::to_allocvec(&(&layer.casts, &layer.projectiles))),
    ("the threat tables", |layer| postcard::to_allocvec(&layer.threats)),
    ("lags and dialogues", |layer| postcard::to_allocvec(&(&layer.lags, &layer.dialogues))),
    ("the running actions", |layer| postcard::to_allocvec(&layer.activities)),
    ("chests and loot", |layer| postcard::to_allocvec(&layer.containers)),
    ("nodes and respawns", |layer| postcard::to_allocvec(&(&layer.nodes, &layer.spawners))),
    ("the quests in progress", |layer| postcard::to_allocvec(&layer.quests)),
    ("the trades", |layer| postcard::to_allocvec(&layer.trades)),
    ("the pending transactions", |layer| postcard::to_allocvec(&layer.transactions)),
    ("the chat's budget", |layer| postcard::to_allocvec(&layer.chat)),
    ("who waits for the catalog", |layer| postcard::to_allocvec(&layer.catalogs)),
    ("doors, regions and teams", |layer| {
        postcard::to_allocvec(&(&layer.facts.doors, &layer.regions, &layer.facts.teams))
    }),
    ("timers, topics and owed replies", |layer| {
        postcard::to_allocvec(&(&layer.timers, &layer.topics, &layer.replies))
    }),
    ("the clock", |layer| postcard::to_allocvec(&layer.facts.clock)),
    ("the rolls of the dice", |layer| postcard::to_allocvec(&layer.rng.clone().random::<u64>())),
];

impl<'a> View<'a> {
    pub const STATE_PARTS: usize = STATE.len();

    pub(crate) fn of(layer: &'a Systems) -> Self {
        Self(layer)
    }

    pub fn content(self) -> &'a Arc<Content> {
        &self.0.facts.content
    }

    pub fn scene(self) -> &'a Scene {
        &self.0.facts.scene
    }

    pub fn unix_ms(self) -> u64 {
        self.0.facts.clock.unix_ms()
    }

    /// In how many milliseconds the layer needs a tick even with no player, if it does.
    pub fn alarm(self) -> Option<u64> {
        if self.0.bus.has_events() {
            Some(0)
        } else {
            self.0.timers.ms_to_next(&self.0.facts.clock)
        }
    }

    pub fn portals(self) -> Vec<zoneline_proto::Portal> {
        briefing::portals(self.content(), self.scene().zone())
    }

    /// Of a player who is here. Its vitals are those that it came with: see [`View::vitals`].
    pub fn character(self, player: EntityId) -> &'a Character {
        self.0.facts.players.character(player)
    }

    pub fn vitals(self, player: EntityId) -> Vitals {
        self.0.facts.vitals(player)
    }

    /// With its mana, buffs and cooldowns.
    pub fn progress_to_save(self, player: EntityId) -> Cow<'a, Progress> {
        self.0.facts.progress_to_save(player)
    }

    /// Whether logging out now would be running away.
    pub fn is_fighting(self, player: EntityId) -> bool {
        let facts = &self.0.facts;
        facts.scene.is_alive(player)
            && facts.conditions.of(player).is_fighting(facts.clock.game_ms())
    }

    pub fn sheet(self, player: EntityId) -> SCharacterSheet {
        sheets::sheet(&self.0.facts, player)
    }

    /// Whether the player has no transaction in flight.
    pub fn is_settled(self, player: EntityId) -> bool {
        self.0.transactions.is_settled(player)
    }

    /// Whether the player's next request can be answered in order.
    pub fn is_ready(self, player: EntityId) -> bool {
        self.0.transactions.is_ready(player) && !self.0.catalogs.owes(player)
    }

    pub fn inspect(self, id: EntityId) -> Inspection<'a> {
        let Systems { facts, activities, minds, quests, .. } = self.0;
        let seconds_left = |buff: &Buff| (buff.until_ms - facts.clock.game_ms()) as f64 / 1000.0;
        Inspection {
            action: activities.action(id),
            ai_state: minds.get(id).map(Mind::state_name),
            ai_target: minds.get(id).and_then(Mind::target),
            mana: stats::mana(facts, id),
            stats: stats::all(facts, id),
            buffs: facts
                .conditions
                .of(id)
                .buffs()
                .iter()
                .filter(|buff| buff.until_ms != Buff::FOR_GOOD)
                .map(|buff| (&*buff.name, seconds_left(buff)))
                .collect(),
            quests: quests.statuses(id, facts).collect(),
        }
    }

    /// The name and the bytes of a part of the state, for `part` below [`View::STATE_PARTS`].
    /// Equal states give equal bytes on every machine.
    pub fn state(self, part: usize) -> (&'static str, Vec<u8>) {
        let (name, encode) = STATE[part];
        (name, encode(self.0).expect("every list in the state knows its length"))
    }
}
