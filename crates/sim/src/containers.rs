//! What lies in chests, and loot on the ground.
//!
//! What a player is taking is reserved until the receipt comes, so two can never both get it.

use alloc::collections::BTreeMap;
use alloc::sync::Arc;
use core::mem;

use rand::RngExt;
use serde::Serialize;
use zoneline_content::LootTable;
use zoneline_model::prelude::*;
use zoneline_model::{
    AccountId, Catalog, CharacterId, EntityId, ErrorCode, GroundItem, GroundSpot, Item, Plan,
    Refusal, Rng, Vec3, require,
};
use zoneline_proto::{EntityKind, SContainer};

use crate::clock::Clock;
use crate::event::Event;
use crate::facts::Facts;
use crate::scene::Scene;

const MAX_CONTAINERS: usize = 10_000;

#[derive(Default, Serialize)]
pub(crate) struct Containers {
    all: BTreeMap<EntityId, Container>,
}

/// What is out of a container while its taking commits.
#[derive(Serialize)]
pub(crate) struct Reservation {
    container: EntityId,
    items: Vec<(u32, Item)>,
    money: u32,
}

impl Reservation {
    pub(crate) fn events(&self, player: EntityId) -> impl Iterator<Item = Event> {
        let stacks = self.items.iter().map(|(_, item)| (item.template.0, item.quantity));
        let all = stacks.chain([(0, self.money)]).filter(|&(_, quantity)| quantity > 0);
        all.map(move |(template, quantity)| Event::Looted {
            player,
            container: self.container,
            template,
            quantity,
        })
    }

    pub(crate) fn plan(&self) -> Plan {
        Plan::Loot {
            items: self.items.iter().map(|(_, item)| item.clone()).collect(),
            money: self.money,
        }
    }
}

/// What a dead NPC leaves. Like a chest's contents, it is no item until it is taken.
pub(crate) struct Spoils(Container, Vec3);

impl Containers {
    pub(crate) fn open(
        &mut self,
        player: EntityId,
        number: u32,
        facts: &Facts,
        rng: &mut Rng,
    ) -> Result<SContainer, Refusal> {
        let container = self.within_reach(player, number.into(), facts, rng)?;
        let items = container.items.iter().map(|(slot, item)| item.to_wire(*slot)).collect();
        Ok(SContainer { entity_id: number, items, money: container.money })
    }

    /// Sets aside one slot, or all that there is.
    pub(crate) fn reserve(
        &mut self,
        player: EntityId,
        number: u32,
        only: Option<u32>,
        facts: &Facts,
        rng: &mut Rng,
    ) -> Result<Reservation, Refusal> {
        let id = facts.scene.resolve(number);
        let container = self.within_reach(player, id, facts, rng)?;
        let is_wanted = |(slot, _): &mut (u32, Item)| only.is_none_or(|only| only == *slot);
        let items: Vec<_> = container.items.extract_if(.., is_wanted).collect();
        let money = if only.is_none() { mem::take(&mut container.money) } else { 0 };
        require(!items.is_empty() || money > 0, ErrorCode::NoSuchItem, "it has been taken")?;
        container.takers += 1;
        Ok(Reservation { container: id, items, money })
    }

    /// Puts back what was reserved, unless it has been taken.
    pub(crate) fn release(&mut self, reservation: Reservation, is_taken: bool, clock: &Clock) {
        let Some(container) = self.all.get_mut(&reservation.container) else { return };
        container.takers -= 1;
        if is_taken {
            container.start_refill(clock.steady_ms());
        } else {
            container.money += reservation.money;
            container.items.extend(reservation.items);
            container.items.sort_by_key(|(slot, _)| *slot);
        }
    }

    /// Where the player would drop something, if there is room for it.
    pub(crate) fn spot_to_drop(
        &self,
        player: EntityId,
        facts: &Facts,
    ) -> Result<GroundSpot, Refusal> {
        let spot = spot_for(Some(player), facts.scene[player].footing(), facts);
        let is_own = |container: &&Container| matches!(&container.source, Source::Ground(other) if other.account == spot.account);
        let own = self.all.values().filter(is_own).count();
        // The other half is kept for the loot of NPCs.
        let has_room = self.all.len() < MAX_CONTAINERS / 2
            && own < facts.content.limits.drops_per_character as usize;
        require(has_room, ErrorCode::NoRoom, "too much lies on the ground here")?;
        Ok(spot)
    }

    pub(crate) fn show_dropped(
        &mut self,
        GroundItem { item, spot }: GroundItem,
        catalog: &Catalog,
        scene: &mut Scene,
    ) {
        // The map may have changed since it was dropped.
        let zone = scene.zone();
        let position = zone.terrain.floor(spot.position).unwrap_or(zone.spawn.centre);
        let name = catalog.get(item.template).map(|template| template.name.clone());
        let mut container = Container::empty(Source::Ground(spot));
        container.add(item);
        self.all.insert(
            scene.spawn(EntityKind::Loot, name.unwrap_or_default(), position, None),
            container,
        );
    }

    /// With no `owner`, anyone may take it at once.
    pub(crate) fn roll_spoils(
        table: &LootTable,
        position: Vec3,
        owner: Option<EntityId>,
        facts: &Facts,
        rng: &mut Rng,
    ) -> Spoils {
        let mut container = Container::empty(Source::Ground(spot_for(owner, position, facts)));
        container.fill(table, &facts.content.catalog, rng);
        Spoils(container, position)
    }

    /// `None` if there is nothing to it, or no room.
    pub(crate) fn scatter(
        &mut self,
        Spoils(container, position): Spoils,
        name: &str,
        audience: Option<EntityId>,
        scene: &mut Scene,
    ) -> Option<EntityId> {
        (!container.is_empty() && self.all.len() < MAX_CONTAINERS).then(|| {
            let id = scene.spawn(EntityKind::Loot, name.to_owned(), position, audience);
            self.all.insert(id, container);
            id
        })
    }

    pub(crate) fn place_chest(
        &mut self,
        table: Arc<LootTable>,
        name: &str,
        position: Vec3,
        scene: &mut Scene,
    ) -> Result<EntityId, Refusal> {
        require(
            self.all.len() < MAX_CONTAINERS,
            ErrorCode::NoRoom,
            "the zone has too many containers",
        )?;
        let id = scene.spawn(EntityKind::Chest, name.to_owned(), position, None);
        self.all.insert(id, Container::empty(Source::Chest { table, refill_ms: Some(0) }));
        Ok(id)
    }

    pub(crate) fn forget(&mut self, id: EntityId) {
        self.all.remove(&id);
    }

    /// The loot of a player's own NPCs goes with the player.
    pub(crate) fn clear_private(&mut self, player: EntityId, scene: &mut Scene) {
        self.remove_where(scene, |id, _, scene| scene[id].audience() == Some(player));
    }

    /// Takes old and emptied loot out of sight. The store destroys what has expired.
    pub(crate) fn expire(&mut self, clock: &Clock, scene: &mut Scene) {
        self.remove_where(scene, |_, container, _| {
            let Source::Ground(spot) = &container.source else { return false };
            container.takers == 0 && (container.is_empty() || spot.expires_ms <= clock.unix_ms())
        });
    }

    /// Loot keeps the time that it had left when the time of day jumped.
    pub(crate) fn follow_jump(&mut self, jump_ms: i64) {
        for container in self.all.values_mut() {
            if let Source::Ground(spot) = &mut container.source {
                spot.public_ms = spot.public_ms.saturating_add_signed(jump_ms);
                spot.expires_ms = spot.expires_ms.saturating_add_signed(jump_ms);
            }
        }
    }

    /// Follows the chests that now stand. What one holds stays until its next refill, unless the
    /// world no longer has such items.
    pub(crate) fn refit<'a>(
        &mut self,
        chests: impl Iterator<Item = (EntityId, &'a Arc<LootTable>)>,
        facts: &Facts,
    ) {
        self.all.retain(|&id, _| facts.scene.get(id).is_some());
        for (id, edited) in chests {
            let unopened =
                || Container::empty(Source::Chest { table: edited.clone(), refill_ms: Some(0) });
            if let Source::Chest { table, .. } =
                &mut self.all.entry(id).or_insert_with(unopened).source
            {
                *table = edited.clone();
            }
        }
        for container in self.all.values_mut() {
            container.items.retain(|(_, item)| facts.content.catalog.get(item.template).is_some());
        }
    }

    fn remove_where(
        &mut self,
        scene: &mut Scene,
        goes: impl Fn(EntityId, &Container, &Scene) -> bool,
    ) {
        self.all.retain(|&id, container| {
            let stays = !goes(id, container, scene);
            if !stays {
                scene.remove(id);
            }
            stays
        });
    }

    fn within_reach(
        &mut self,
        player: EntityId,
        id: EntityId,
        facts: &Facts,
        rng: &mut Rng,
    ) -> Result<&mut Container, Refusal> {
        let container = self.all.get_mut(&id).filter(|_| facts.scene.is_visible_to(id, player));
        let container =
            container.ok_or(Refusal::fixed(ErrorCode::NoSuchEntity, "no such container"))?;
        facts.require_reach(player, id)?;
        if let Source::Ground(spot) = &container.source {
            let may_take = spot.owner == facts.players.character(player).id
                || spot.public_ms <= facts.clock.unix_ms();
            require(may_take, ErrorCode::NotYours, "the loot is reserved for someone else")?;
        }
        container.refill_if_due(facts.clock.steady_ms(), &facts.content.catalog, rng);
        Ok(container)
    }
}

fn spot_for(owner: Option<EntityId>, position: Vec3, facts: &Facts) -> GroundSpot {
    let (Facts { content, clock, scene, .. }, owner) =
        (facts, owner.map(|id| facts.players.character(id)));
    GroundSpot {
        zone: scene.zone().name.clone(),
        position,
        owner: owner.map_or(CharacterId(0), |owner| owner.id),
        account: owner.map_or(AccountId(0), |owner| owner.account),
        public_ms: owner.map_or(0, |_| clock.unix_ms_after(content.characters.loot_owner_seconds)),
        expires_ms: clock.unix_ms_after(content.characters.loot_seconds),
    }
}

#[derive(Serialize)]
struct Container {
    source: Source,
    /// Each with its slot index. What is being taken is out of here until the receipt.
    items: Vec<(u32, Item)>,
    money: u32,
    next_slot: u32,
    takers: u32,
}

#[derive(Serialize)]
enum Source {
    /// Rolled anew when the time has come, which starts to run at the first take.
    Chest {
        #[serde(skip)]
        table: Arc<LootTable>,
        refill_ms: Option<u64>,
    },
    Ground(GroundSpot),
}

impl Container {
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
