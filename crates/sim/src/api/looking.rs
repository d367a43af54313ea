//! What the rules can ask of a zone.

use alloc::collections::BTreeMap;

use zoneline_model::prelude::*;
use zoneline_model::{ContainerKind, EntityId, Spot, TemplateId};
use zoneline_proto::{EntityKind, EquipmentSlot};

use super::zone::Zone;
use crate::action::Action;
use crate::ai::Mind;
use crate::scene::{Body, Sighting};
use crate::{combat, stats};

/// A row of `items.csv`.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[allow(missing_docs)]
pub struct ItemInfo<'a> {
    pub name: &'a str,
    pub max_stack: u32,
    pub value: u32,
    /// As the `slot` column has it.
    pub slot: Option<&'a str>,
    /// Its `custom_` columns that are filled, without that prefix.
    pub custom: &'a BTreeMap<String, String>,
    /// Empty if it has none, as is `rarity`.
    pub kind: &'a str,
    pub rarity: &'a str,
    pub required_level: u32,
}

/// A stack in a player's bag or purse, or one that it wears.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[allow(missing_docs)]
pub struct CarriedItem<'a> {
    /// For [`Exchange::inscribe`](crate::Exchange::inscribe).
    pub id: u64,
    pub template: u32,
    pub quantity: u32,
    pub is_worn: bool,
    pub text: &'a BTreeMap<String, String>,
}

/// An item that a player wears.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[allow(missing_docs)]
pub struct WornItem<'a> {
    pub slot: EquipmentSlot,
    pub template: u32,
    pub durability: u32,
    pub upgrade_level: u32,
    pub stats: &'a BTreeMap<String, i32>,
}

/// How far a player is with a quest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum QuestProgress {
    NotStarted,
    /// `step` counts the file's commands from 0, and `count` is that step's tally.
    #[non_exhaustive]
    Active {
        step: u32,
        count: u32,
    },
    Finished,
}

/// Questions about one entity.
impl Zone<'_> {
    /// What sort of thing an entity is.
    pub fn kind(&self, entity: EntityId) -> Option<EntityKind> {
        Some(self.body(entity)?.kind())
    }

    /// A character's name, or the name under which the world's files know an NPC, node or fixture.
    pub fn name_of(&self, entity: EntityId) -> Option<&str> {
        Some(self.body(entity)?.name())
    }

    /// Where an entity is.
    pub fn position(&self, entity: EntityId) -> Option<[f32; 2]> {
        Some(self.body(entity)?.landing().truncate().into())
    }

    /// How high it is. That is 0 unless the zone is a level.
    pub fn height(&self, entity: EntityId) -> Option<f32> {
        Some(self.body(entity)?.landing().z)
    }

    /// Also for the last 65,536 entities that have gone.
    pub fn last_seen(&self, entity: EntityId) -> Option<Sighting> {
        let seen = self.0.facts.scene.last_seen(entity)?;
        Some(Sighting { character_id: self.character_id(entity).or(seen.character_id), ..seen })
    }

    /// An entity's health, which is 0 for the dead.
    pub fn health(&self, entity: EntityId) -> Option<u32> {
        Some(self.body(entity)?.health())
    }

    /// Its health when it is whole.
    pub fn max_health(&self, entity: EntityId) -> Option<u32> {
        Some(self.body(entity)?.max_health())
    }

    /// The mana that it has left.
    pub fn mana(&self, entity: EntityId) -> u32 {
        stats::mana(&self.0.facts, entity)
    }

    /// A stat, summed from base, level, equipment, skills and buffs.
    pub fn stat(&self, entity: EntityId, name: &str) -> i32 {
        stats::stat(&self.0.facts, entity, name)
    }

    /// Whether a buff of this name, a spell's or the rules', is on it.
    pub fn has_buff(&self, entity: EntityId, name: &str) -> bool {
        self.0.facts.conditions.of(entity).buffs().iter().any(|buff| buff.name == name)
    }

    /// What a player or an NPC is doing.
    pub fn action(&self, entity: EntityId) -> Option<&Action> {
        self.0.activities.action(entity)
    }

    /// Whom an NPC is after, or a player attacks.
    pub fn target(&self, entity: EntityId) -> Option<EntityId> {
        match self.action(entity) {
            Some(&Action::Attack(target)) => Some(target),
            _ => self.0.minds.get(entity)?.target(),
        }
    }

    /// The name of an NPC's present state.
    pub fn ai_state(&self, npc: EntityId) -> Option<&str> {
        self.0.minds.get(npc).map(Mind::state_name)
    }

    /// See [`Zone::set_team`].
    pub fn team(&self, entity: EntityId) -> Option<&str> {
        self.0.facts.teams.of(entity)
    }

    /// See [`Zone::set_property`].
    pub fn property(&self, entity: EntityId, key: &str) -> Option<&str> {
        self.body(entity)?.properties()?.values().get(key).map(String::as_str)
    }

    /// The class of a map object of a studio's own, in lower case.
    pub fn class(&self, object: EntityId) -> Option<&str> {
        Some(&self.0.fixtures.object(object)?.class)
    }

    /// An NPC's `custom` table, or an object's properties in the map.
    pub fn custom(&self, entity: EntityId) -> Option<&BTreeMap<String, String>> {
        let of_an_npc = self.0.facts.npcs.template(entity).map(|npc| &npc.custom);
        of_an_npc.or_else(|| Some(&self.0.fixtures.object(entity)?.properties))
    }

    /// What `entity` can see within `radius`, the nearest first.
    pub fn nearby(&self, entity: EntityId, radius: f32) -> Vec<EntityId> {
        self.0.facts.scene.nearby(entity, radius)
    }

    /// Whether `other` is within the zone's view, with no wall or shut door between.
    pub fn can_see(&self, entity: EntityId, other: EntityId) -> bool {
        let scene = &self.0.facts.scene;
        scene.is_visible_to(other, entity)
            && scene.can_reach(entity, other, scene.zone().view_radius)
    }

    /// Whether `other` is near enough to deal with, as `characters.reach` says, with no wall between.
    pub fn can_reach(&self, entity: EntityId, other: EntityId) -> bool {
        self.0.facts.require_reach(entity, other).is_ok()
    }

    /// Whether it could fight `other` now.
    pub fn is_enemy(&self, entity: EntityId, other: EntityId) -> bool {
        combat::require_enemy(&self.0.facts, entity, other).is_ok()
    }

    fn body(&self, entity: EntityId) -> Option<&Body> {
        self.0.facts.scene.get(entity)
    }
}

/// Questions about a player.
impl Zone<'_> {
    /// Its character's number, which is the same in every zone and at every login.
    pub fn character_id(&self, player: EntityId) -> Option<u64> {
        Some(self.0.facts.players.get(player)?.id.0)
    }

    /// From 1.
    pub fn level(&self, player: EntityId) -> Option<u32> {
        self.0.facts.players.contains(player).then(|| stats::level(&self.0.facts, player))
    }

    /// What is in its purse.
    pub fn money(&self, player: EntityId) -> Option<u64> {
        Some(self.0.facts.players.get(player)?.inventory.money)
    }

    /// How many units of a template a player's bag or purse holds.
    pub fn count(&self, player: EntityId, template: u32) -> u64 {
        self.0
            .facts
            .players
            .get(player)
            .map_or(0, |character| character.inventory.units(TemplateId(template)))
    }

    /// All that it wears.
    pub fn equipment(&self, player: EntityId) -> Vec<WornItem<'_>> {
        let worn = self
            .0
            .facts
            .players
            .get(player)
            .map(|it| it.inventory.container(ContainerKind::Equipment));
        let worn = worn.into_iter().flatten().map(|(&slot, item)| WornItem {
            slot: EquipmentSlot::try_from(slot.cast_signed()).unwrap_or_default(),
            template: item.template.0,
            durability: item.durability,
            upgrade_level: item.upgrade_level,
            stats: &item.stats,
        });
        worn.collect()
    }

    /// All that it has, but for its bank.
    pub fn items(&self, player: EntityId) -> Vec<CarriedItem<'_>> {
        use ContainerKind::{Bag, Equipment, Purse};
        let inventory = self.0.facts.players.get(player).map(|it| &it.inventory);
        let stacks = inventory.into_iter().flat_map(|it| it.stacks(&[Bag, Equipment, Purse]));
        let carried = stacks.map(|(kind, _, item)| CarriedItem {
            id: item.id.0,
            template: item.template.0,
            quantity: item.quantity,
            is_worn: kind == Equipment,
            text: &item.text,
        });
        carried.collect()
    }

    /// Whether it took this option in the quest's present run, or else in its last.
    pub fn has_chosen(&self, player: EntityId, quest: &str, option: &str) -> bool {
        self.0.facts.players.get(player).is_some_and(|it| it.progress.has_chosen(quest, option))
    }

    /// How often it has finished the quest.
    pub fn quest_runs(&self, player: EntityId, quest: &str) -> u32 {
        self.0.facts.players.get(player).map_or(0, |it| it.progress.runs(quest))
    }

    /// The text in the player's language, or as it is if the world has no translation of it.
    pub fn translate<'t>(&'t self, text: &'t str, player: EntityId) -> &'t str {
        self.0.facts.player(player).map_or(text, |player| self.0.facts.language(player).text(text))
    }

    /// `None` unless there are such a player and such a quest.
    pub fn quest(&self, player: EntityId, name: &str) -> Option<QuestProgress> {
        let progress = &self.0.facts.players.get(player)?.progress;
        self.0.facts.content.quests.get(name)?;
        Some(match progress.quests.get(name) {
            Some(record) => QuestProgress::Active { step: record.step as u32, count: record.count },
            None if progress.finished.contains(name) => QuestProgress::Finished,
            None => QuestProgress::NotStarted,
        })
    }

    /// The player, and then the others of its party who are in this layer.
    pub fn party(&self, player: EntityId) -> Vec<EntityId> {
        let players = &self.0.facts.players;
        let others =
            players.ids().filter(|&id| id != player && players.are_in_one_party(player, id));
        self.0.facts.player(player).into_iter().chain(others).collect()
    }

    /// A value that the rules have stored on a character.
    pub fn state(&self, player: EntityId, key: &str) -> Option<&str> {
        self.0.facts.players.get(player)?.progress.state.get(key).map(String::as_str)
    }
}

/// Questions about the map and the world's files. Lists are in the order of the entities' numbers.
impl Zone<'_> {
    /// Whoever has this `entity_id` of the wire now, as an id that will never name another.
    pub fn entity(&self, number: u32) -> Option<EntityId> {
        self.0.facts.existing(number.into()).ok()
    }

    /// All who are in this layer.
    pub fn players(&self) -> Vec<EntityId> {
        self.0.facts.players.ids().collect()
    }

    /// All that has this name.
    pub fn named(&self, name: &str) -> Vec<EntityId> {
        self.all_where(|body| body.name() == name)
    }

    /// The objects of one of a studio's own classes.
    pub fn objects(&self, class: &str) -> Vec<EntityId> {
        self.0.fixtures.objects_of(&class.to_lowercase()).collect()
    }

    /// All that is this near to a point, walls or not. With no height, on any floor.
    pub fn within(&self, centre: impl Into<Spot>, radius: f32) -> Vec<EntityId> {
        let centre = centre.into();
        self.all_where(|body| centre.distance(body.landing()) <= radius)
    }

    /// The players and NPCs in the regions of this name. `None` if the zone has none.
    pub fn in_region(&self, name: &str) -> Option<Vec<EntityId>> {
        let regions = self.0.facts.scene.zone().regions.iter().filter(|region| region.name == name);
        let shapes: Vec<_> = regions.map(|region| &region.shape).collect();
        let is_inside = |body: &Body| {
            body.can_act() && shapes.iter().any(|shape| shape.contains(body.landing()))
        };
        (!shapes.is_empty()).then(|| self.all_where(is_inside))
    }

    /// The centre of the first map object of this name, whatever its class.
    pub fn place(&self, name: &str) -> Option<[f32; 3]> {
        self.0.facts.scene.zone().places.get(name).map(|&centre| centre.into())
    }

    /// Whether a body can stand there now.
    pub fn can_stand(&self, point: impl Into<Spot>) -> bool {
        let spot = point.into();
        let floor = self.0.facts.scene.zone().terrain.floor(spot);
        floor.is_some_and(|floor| floor.truncate().distance(spot.flat()) < 0.05)
    }

    /// `None` if the zone has no door of this name.
    pub fn is_door_open(&self, name: &str) -> Option<bool> {
        let has_it = self.0.facts.scene.zone().doors.iter().any(|door| door.name == name);
        has_it.then(|| self.0.facts.doors.is_open(name))
    }

    /// The row of a template.
    pub fn item(&self, template: u32) -> Option<ItemInfo<'_>> {
        let item = self.0.facts.content.catalog.get(TemplateId(template))?;
        let slot = item.wear.map(|wear| wear.name);
        Some(ItemInfo {
            name: &item.name,
            max_stack: item.max_stack,
            value: item.value,
            slot,
            custom: &item.custom,
            kind: &item.kind,
            rarity: &item.rarity,
            required_level: item.required_level,
        })
    }

    /// The `custom` table of an NPC of `npcs.toml`.
    pub fn npc_custom(&self, npc: &str) -> Option<&BTreeMap<String, String>> {
        Some(&self.0.facts.content.bestiary.npc.get(npc)?.custom)
    }

    /// The `custom` table of a spell.
    pub fn spell_custom(&self, spell: &str) -> Option<&BTreeMap<String, String>> {
        Some(&self.0.facts.content.combat.spell.get(spell)?.custom)
    }

    fn all_where(&self, is_wanted: impl Fn(&Body) -> bool) -> Vec<EntityId> {
        self.0
            .facts
            .scene
            .bodies()
            .iter()
            .filter(|(_, body)| is_wanted(body))
            .map(|(id, _)| id)
            .collect()
    }
}
