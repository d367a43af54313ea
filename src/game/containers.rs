//! Chests, and loot on the ground.
//!
//! What a player is taking is reserved until the receipt comes, so two can never both get it.

use std::sync::Arc;

use rand::RngExt;
use zoneline_content::{Fixture, LootTable};
use zoneline_model::{
    Catalog, EntityId, ErrorCode, GroundItem, GroundSpot, Item, ItemId, Refusal, Rng, bag,
    commerce, require,
};
use zoneline_proto::{CContainerOpenReq, CDropReq, CTakeAllReq, CTakeReq, EntityKind, SContainer};

use super::Game;
use super::operations::{Actor, Order};
use crate::world::Body;

const MAX_CONTAINERS: usize = 10_000;

pub(super) struct Container {
    source: Source,
    /// Each with its slot index. What is being taken is out of here until the receipt.
    items: Vec<(u32, Item)>,
    money: u32,
    next_slot: u32,
    takers: u32,
}

enum Source {
    /// Rolled anew when the time has come, which starts to run at the first take.
    Chest {
        table: Arc<LootTable>,
        refill_ms: Option<u64>,
    },
    Ground(GroundSpot),
}

impl Container {
    pub(super) fn chest(table: Arc<LootTable>) -> Self {
        Self::empty(Source::Chest { table, refill_ms: Some(0) })
    }

    /// What it holds stays until its next refill, unless the world no longer has such items.
    pub(super) fn adopt(&mut self, fixture: Option<&Fixture>, catalog: &Catalog) {
        if let (Source::Chest { table, .. }, Some(Fixture::Chest(edited))) =
            (&mut self.source, fixture)
        {
            *table = edited.clone();
        }
        self.items.retain(|(_, item)| catalog.get(item.template).is_some());
    }

    fn empty(source: Source) -> Self {
        Self { source, items: Vec::new(), money: 0, next_slot: 0, takers: 0 }
    }

    fn add(&mut self, item: Item) {
        self.items.push((self.next_slot, item));
        self.next_slot = self.next_slot.wrapping_add(1);
    }

    fn is_empty(&self) -> bool {
        self.items.is_empty() && self.money == 0
    }

    fn fill(&mut self, table: &LootTable, catalog: &Catalog, rng: &mut Rng) {
        self.items.clear();
        self.money = table.money.roll(rng);
        for entry in &table.items {
            let quantity = if rng.random_bool(entry.chance) { entry.quantity.roll(rng) } else { 0 };
            let Some(template) = catalog.get(entry.template()).filter(|_| quantity > 0) else {
                continue;
            };
            let durability = (f64::from(template.max_durability) * entry.condition).round() as u32;
            self.add(Item { durability, ..Item::roll(template, quantity, rng) });
        }
    }

    fn refill_if_due(&mut self, now_ms: u64, catalog: &Catalog, rng: &mut Rng) {
        let Source::Chest { table, refill_ms } = &mut self.source else { return };
        if self.takers == 0 && refill_ms.take_if(|due_ms| *due_ms <= now_ms).is_some() {
            let table = table.clone();
            self.fill(&table, catalog, rng);
            if self.is_empty() {
                self.start_refill(now_ms);
            }
        }
    }

    fn start_refill(&mut self, now_ms: u64) {
        if let Source::Chest { table, refill_ms } = &mut self.source {
            refill_ms.get_or_insert(now_ms + (table.refill_seconds * 1000.0) as u64);
        }
    }
}

impl Game {
    pub(super) fn open_container(
        &mut self,
        player: EntityId,
        request: CContainerOpenReq,
    ) -> Result<SContainer, Refusal> {
        let container = self.container(player, EntityId(request.entity_id))?;
        let items = container.items.iter().map(|(slot, item)| item.to_wire(*slot)).collect();
        Ok(SContainer { entity_id: request.entity_id, items, money: container.money })
    }

    pub(super) fn take(&mut self, actor: Actor, request: CTakeReq) -> Result<Order, Refusal> {
        self.reserve(actor.player, EntityId(request.entity_id), Some(request.slot_index))
    }

    pub(super) fn take_all(
        &mut self,
        actor: Actor,
        request: CTakeAllReq,
    ) -> Result<Order, Refusal> {
        self.reserve(actor.player, EntityId(request.entity_id), None)
    }

    pub(super) fn drop_item(&mut self, actor: Actor, request: CDropReq) -> Result<Order, Refusal> {
        let spot = self.spot_for(actor.player);
        let is_own = |container: &&Container| matches!(&container.source, Source::Ground(other) if other.owner == spot.owner);
        let own = self.containers.values().filter(is_own).count();
        // The other half is kept for the loot of NPCs.
        let has_room = self.containers.len() < MAX_CONTAINERS / 2
            && own < self.content.limits.drops_per_character as usize;
        require(has_room, ErrorCode::NoRoom, "too much lies on the ground here")?;
        Ok(Order::new(move |draft| {
            bag::drop(draft, ItemId(request.item_instance_id), request.quantity, &spot)
        }))
    }

    pub(super) fn show_dropped(&mut self, GroundItem { item, spot }: GroundItem) {
        let zone = &self.world.zone;
        // The map may have changed since it was dropped.
        let position = if zone.terrain.is_open(spot.position) {
            spot.position
        } else {
            zone.spawn.bounds.centre()
        };
        let name = self.content.catalog.get(item.template).map(|template| template.name.clone());
        let id =
            self.world.spawn(Body::new(EntityKind::Loot, name.unwrap_or_default(), position, zone));
        let mut container = Container::empty(Source::Ground(spot));
        container.add(item);
        self.containers.insert(id, container);
    }

    /// Leaves a dead NPC's loot where it fell. Like a chest's, it is no item until it is taken.
    pub(super) fn scatter_loot(&mut self, npc: EntityId, table: &str, owner: EntityId) {
        let mut container = Container::empty(Source::Ground(GroundSpot {
            position: self.position(npc),
            ..self.spot_for(owner)
        }));
        container.fill(&self.content.economy.loot[table], &self.content.catalog, &mut self.rng);
        if container.is_empty() || self.containers.len() >= MAX_CONTAINERS {
            return;
        }
        let fallen = &self.world.bodies[npc];
        let mut body =
            Body::new(EntityKind::Loot, fallen.name.clone(), fallen.position, &self.world.zone);
        body.audience = fallen.audience;
        let id = self.world.spawn(body);
        self.containers.insert(id, container);
    }

    /// The loot of a player's own NPCs goes with the player.
    pub(super) fn clear_private_loot(&mut self, player: EntityId) {
        self.containers.retain(|&id, _| {
            self.world.bodies[id].audience != Some(player) || self.world.remove(id).is_none()
        });
    }

    /// Takes old and emptied loot out of sight. The store destroys what has expired.
    pub(super) fn expire_loot(&mut self) {
        self.containers.retain(|&id, container| {
            let Source::Ground(spot) = &container.source else { return true };
            let is_over =
                container.takers == 0 && (container.is_empty() || spot.expires_ms <= self.now_ms);
            if is_over {
                self.world.remove(id);
            }
            !is_over
        });
    }

    fn spot_for(&self, player: EntityId) -> GroundSpot {
        let settings = &self.content.characters;
        let after = |seconds: f64| self.now_ms + (seconds * 1000.0) as u64;
        GroundSpot {
            zone: self.world.zone.name.clone(),
            position: self.position(player),
            owner: self.players[player].character.id,
            public_ms: after(settings.loot_owner_seconds),
            expires_ms: after(settings.loot_seconds),
        }
    }

    fn container(&mut self, player: EntityId, id: EntityId) -> Result<&mut Container, Refusal> {
        let in_reach = self.require_reach(player, id);
        let container =
            self.containers.get_mut(&id).filter(|_| self.world.is_visible_to(id, player));
        let container =
            container.ok_or(Refusal::fixed(ErrorCode::NoSuchEntity, "no such container"))?;
        in_reach?;
        if let Source::Ground(spot) = &container.source {
            let may_take =
                spot.owner == self.players[player].character.id || spot.public_ms <= self.now_ms;
            require(may_take, ErrorCode::NotYours, "the loot is reserved for someone else")?;
        }
        container.refill_if_due(self.now_ms, &self.content.catalog, &mut self.rng);
        Ok(container)
    }

    /// Sets aside one slot, or all that there is, and puts it back unless the take commits.
    fn reserve(
        &mut self,
        player: EntityId,
        id: EntityId,
        only: Option<u32>,
    ) -> Result<Order, Refusal> {
        let container = self.container(player, id)?;
        let is_wanted = |(slot, _): &mut (u32, Item)| only.is_none_or(|only| only == *slot);
        let reserved: Vec<_> = container.items.extract_if(.., is_wanted).collect();
        let money = if only.is_none() { std::mem::take(&mut container.money) } else { 0 };
        require(!reserved.is_empty() || money > 0, ErrorCode::NoSuchItem, "it has been taken")?;
        container.takers += 1;

        let items: Vec<_> = reserved.iter().map(|(_, item)| item.clone()).collect();
        let ground = items.iter().map(|item| item.id).filter(|&id| id != Item::UNBORN).collect();
        let mut order = Order::new(move |draft| commerce::loot(draft, &items, money));
        order.ground = ground;
        Ok(order.then(move |game, verdict| {
            let Some(container) = game.containers.get_mut(&id) else { return };
            container.takers -= 1;
            if verdict.as_ref().is_ok_and(|applied| !applied.duplicate) {
                container.start_refill(game.now_ms);
            } else {
                container.money += money;
                container.items.extend(reserved);
                container.items.sort_by_key(|(slot, _)| *slot);
            }
        }))
    }
}
