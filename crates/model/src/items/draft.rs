//! The few moves that every plan is made of. Each one writes its own ledger entries.

use alloc::collections::BTreeMap;

use rand::SeedableRng;
use serde::{Deserialize, Serialize};
use zoneline_proto::ErrorCode;

use super::holders::{Books, SocietyChanges};
use super::inventory::{ContainerKind, GroundItem, GroundSpot, Inventory, Item, Sale};
use super::templates::{Binding, Catalog, ItemTemplate};
use super::tidings::Tidings;
use crate::prelude::*;
use crate::refusal::{Refusal, require};
use crate::{CharacterId, HolderId, ItemId, Rng, TemplateId};

/// The holder of dropped items in the ledger.
pub(super) const GROUND: CharacterId = CharacterId(0);
/// The largest integer that a JavaScript client holds exactly.
pub(super) const MAX_MONEY: u64 = (1 << 53) - 1;

pub(super) const NO_SUCH_ITEM: Refusal =
    Refusal::fixed(ErrorCode::NoSuchItem, "the item is not there");

/// A slot of one of the transaction's participants.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct SlotAddress {
    pub participant: usize,
    pub kind: ContainerKind,
    pub slot: u32,
}

/// A change in what one holder has of one stack. Money is item 0 of template 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entry {
    pub kind: EntryKind,
    pub holder: CharacterId,
    pub item: ItemId,
    pub template: TemplateId,
    pub delta: i64,
    /// The other holder of a move between two.
    pub counterpart: Option<CharacterId>,
}

/// The numbers are those of `ledger.kind`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EntryKind {
    Created = 1,
    Destroyed = 2,
    /// Between stacks or holders. These come in pairs that sum to 0.
    Moved = 3,
}

/// Units that have left their place. A plan that does not put or destroy them is refused.
#[must_use]
pub(super) struct Held {
    pub(super) item: Item,
    /// The holder and stack that they left, unless they are new.
    origin: Option<(CharacterId, ItemId)>,
}

/// What a plan reports. All but `heal` is remembered, for the reply to a retry.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
pub struct Outcome {
    pub item: Option<ItemId>,
    /// Units that the first participant gained or lost.
    pub quantity_delta: i64,
    /// The slot of an equip, or 1 for an upgrade that succeeded.
    pub detail: i32,
    /// Hit points for the first participant.
    pub heal: u32,
}

impl Outcome {
    const NAMES_A_HOLDER: i32 = -1;

    pub fn of(item: ItemId, quantity_delta: i64) -> Self {
        Self { item: Some(item), quantity_delta, ..Self::default() }
    }

    /// The two kinds of id never meet, so one field holds either.
    pub(super) fn of_holder(holder: HolderId) -> Self {
        Self { detail: Self::NAMES_A_HOLDER, ..Self::of(ItemId(holder.0), 0) }
    }

    pub fn holder(&self) -> Option<HolderId> {
        self.item.filter(|_| self.detail == Self::NAMES_A_HOLDER).map(|id| HolderId(id.0))
    }
}

/// What a plan reads besides inventories.
pub struct PlanContext<'a> {
    pub catalog: &'a Catalog,
    pub ground: &'a BTreeMap<ItemId, GroundItem>,
    /// `None` for a plan that needs only inventories.
    pub books: Option<&'a dyn Books>,
    pub next_item_id: u64,
    pub now_ms: u64,
}

/// All that a plan did.
#[derive(Clone)]
pub struct Changes {
    pub inventories: Vec<Inventory>,
    pub entries: Vec<Entry>,
    pub dropped: Vec<GroundItem>,
    pub picked_up: Vec<ItemId>,
    pub sale: Option<Sale>,
    pub society: SocietyChanges,
    pub next_item_id: u64,
}

#[derive(Clone)]
pub struct Draft<'a> {
    pub(super) rng: Rng,
    catalog: &'a Catalog,
    ground: &'a BTreeMap<ItemId, GroundItem>,
    books: Option<&'a dyn Books>,
    now_ms: u64,
    units_in_hand: u64,
    changes: Changes,
}

impl<'a> Draft<'a> {
    pub fn new(inventories: Vec<Inventory>, context: &PlanContext<'a>, seed: u64) -> Self {
        Self {
            rng: Rng::seed_from_u64(seed),
            catalog: context.catalog,
            ground: context.ground,
            books: context.books,
            now_ms: context.now_ms,
            units_in_hand: 0,
            changes: Changes {
                inventories,
                entries: Vec::new(),
                dropped: Vec::new(),
                picked_up: Vec::new(),
                sale: None,
                society: SocietyChanges::default(),
                next_item_id: context.next_item_id,
            },
        }
    }

    pub fn finish(mut self) -> Result<Changes, Refusal> {
        require(self.units_in_hand == 0, ErrorCode::Internal, "the plan mislaid an item")?;
        self.changes.inventories.iter_mut().for_each(|inventory| inventory.revision += 1);
        Ok(self.changes)
    }

    pub(super) fn inventory(&self, participant: usize) -> &Inventory {
        &self.changes.inventories[participant]
    }

    pub(super) fn books(&self) -> Result<&'a dyn Books, Refusal> {
        self.books.ok_or(Refusal::INTERNAL)
    }

    pub(super) fn now_ms(&self) -> u64 {
        self.now_ms
    }

    pub(super) fn society(&mut self) -> &mut SocietyChanges {
        &mut self.changes.society
    }

    /// For the first participant.
    pub(super) fn add_tidings(&mut self, tidings: &Tidings) -> Result<(), Refusal> {
        let owner = self.inventory(0).owner;
        if !tidings.events.is_empty() {
            let room = tidings.max_backlog.checked_sub(tidings.events.len() as u32);
            let is_full = room.map_or(Ok(true), |room| self.books()?.is_backlog_over(room))?;
            require(!is_full, ErrorCode::TooMany, "too many events wait for the backend")?;
        }
        for event in &tidings.events {
            let id = self.new_id();
            self.society().events.push((id, owner, event.clone()));
        }
        self.society().scores.extend(tidings.scores.iter().map(|score| (owner, score.clone())));
        Ok(())
    }

    pub(super) fn new_id(&mut self) -> u64 {
        self.changes.next_item_id += 1;
        self.changes.next_item_id - 1
    }

    pub(super) fn template(&self, id: TemplateId) -> Result<&'a ItemTemplate, Refusal> {
        let unknown =
            || Refusal::new(ErrorCode::UnsuitableItem, format!("template {id} is unknown"));
        self.catalog.get(id).ok_or_else(unknown)
    }

    pub(super) fn at(&self, place: SlotAddress) -> Option<&Item> {
        self.inventory(place.participant).container(place.kind).get(&place.slot)
    }

    /// The item at `place`, which must be the stack `id`.
    pub(super) fn expect(&self, place: SlotAddress, id: ItemId) -> Result<&Item, Refusal> {
        self.at(place).filter(|item| item.id == id).ok_or(NO_SUCH_ITEM)
    }

    pub(super) fn find(
        &self,
        participant: usize,
        kinds: &[ContainerKind],
        id: ItemId,
    ) -> Result<(SlotAddress, Item), Refusal> {
        let find_in = |&kind| {
            let (slot, item) = self.inventory(participant).find(kind, id)?;
            Some((SlotAddress { participant, kind, slot }, item.clone()))
        };
        kinds.iter().find_map(find_in).ok_or(NO_SUCH_ITEM)
    }

    pub(super) fn take(&mut self, place: SlotAddress, quantity: u32) -> Result<Held, Refusal> {
        let holder = self.inventory(place.participant).owner;
        let mut item = self.at(place).ok_or(NO_SUCH_ITEM)?.clone();
        let in_range = (1..=item.quantity).contains(&quantity);
        require(in_range, ErrorCode::BadQuantity, "the quantity must be from 1 up to the stack")?;
        let origin = Some((holder, item.id));
        if quantity == item.quantity {
            self.changes.inventories[place.participant]
                .container_mut(place.kind)
                .remove(&place.slot);
        } else {
            self.edit(place, |rest| rest.quantity -= quantity);
            (item.id, item.quantity) = (Item::UNBORN, quantity);
        }
        Ok(self.hold(item, origin))
    }

    /// Creates the units of `item`.
    pub(super) fn mint(&mut self, item: Item) -> Held {
        self.hold(Item { id: Item::UNBORN, ..item }, None)
    }

    pub(super) fn pick_up(&mut self, id: ItemId) -> Result<Held, Refusal> {
        let lying = self.ground.get(&id).filter(|_| !self.changes.picked_up.contains(&id));
        let item = lying.ok_or(NO_SUCH_ITEM)?.item.clone();
        self.changes.picked_up.push(id);
        Ok(self.hold(item, Some((GROUND, id))))
    }

    /// Puts units into an empty slot, or onto a stack of their template.
    pub(super) fn put(&mut self, place: SlotAddress, mut held: Held) -> Result<ItemId, Refusal> {
        let template = self.template(held.item.template)?;
        let holder = self.inventory(place.participant).owner;
        held.item.bound |= template.binding == Binding::OnPickup;
        let Some(stack) = self.at(place) else {
            let item = self.settle(held, holder);
            let id = item.id;
            self.changes.inventories[place.participant]
                .container_mut(place.kind)
                .insert(place.slot, item);
            return Ok(id);
        };
        let room = template.max_stack.saturating_sub(stack.quantity);
        let fits = stack.is_like(&held.item) && held.item.quantity <= room;
        require(fits, ErrorCode::StackFull, "the stack would pass its maximum")?;
        held.item.id = stack.id;
        let Item { id, quantity, bound, .. } = self.settle(held, holder);
        self.edit(place, |stack| {
            stack.quantity += quantity;
            stack.bound |= bound;
        });
        Ok(id)
    }

    /// Puts units into the purse, or a bag: onto stacks that have room, then into the first free slot.
    pub(super) fn stow(&mut self, participant: usize, mut held: Held) -> Result<ItemId, Refusal> {
        let template = self.template(held.item.template)?;
        if template.is_currency {
            let place =
                SlotAddress { participant, kind: ContainerKind::Purse, slot: template.id.0 };
            let owned = self.at(place).map_or(0, |stack| stack.quantity);
            let fits = held.item.quantity <= template.max_stack.saturating_sub(owned);
            require(fits, ErrorCode::NoRoom, "the purse is full")?;
            held.item.text.clear();
            return self.put(place, held);
        }
        loop {
            let inventory = self.inventory(participant);
            let bag = inventory.container(ContainerKind::Bag);
            let open_stack = bag.iter().find_map(|(&slot, stack)| {
                let has_room = stack.is_like(&held.item) && stack.quantity < template.max_stack;
                has_room.then(|| (slot, template.max_stack - stack.quantity))
            });
            let free_slot = || (0..inventory.bag_slots).find(|slot| !bag.contains_key(slot));
            let (slot, room) = open_stack
                .or_else(|| Some((free_slot()?, template.max_stack)))
                .ok_or(Refusal::fixed(ErrorCode::NoRoom, "the bag is full"))?;
            let place = SlotAddress { participant, kind: ContainerKind::Bag, slot };
            if held.item.quantity <= room {
                return self.put(place, held);
            }
            held.item.quantity -= room;
            let item = Item { id: Item::UNBORN, quantity: room, ..held.item.clone() };
            self.put(place, Held { item, origin: held.origin })?;
        }
    }

    pub(super) fn drop_at(&mut self, spot: GroundSpot, held: Held) -> ItemId {
        let item = self.settle(held, GROUND);
        let id = item.id;
        self.changes.dropped.push(GroundItem { item, spot });
        id
    }

    pub(super) fn destroy(&mut self, held: Held) {
        let Item { template, quantity, .. } = held.item;
        self.units_in_hand -= u64::from(quantity);
        if let Some((holder, item)) = held.origin {
            let delta = -i64::from(quantity);
            self.changes.entries.push(Entry {
                kind: EntryKind::Destroyed,
                holder,
                item,
                template,
                delta,
                counterpart: None,
            });
        }
    }

    pub(super) fn note_sale(&mut self, sale: Sale) {
        self.changes.sale = Some(sale);
    }

    /// The stack at hand to give up first of those that `will_do`: the least upgraded, with no text.
    pub(super) fn plainest(
        &self,
        participant: usize,
        will_do: impl Fn(&Item) -> bool,
    ) -> Option<(SlotAddress, u32)> {
        let stacks = self.inventory(participant).stacks(&ContainerKind::AT_HAND);
        let (kind, slot, item) = stacks
            .filter(|(.., item)| will_do(item))
            .min_by_key(|(.., item)| (item.upgrade_level, !item.text.is_empty()))?;
        Some((SlotAddress { participant, kind, slot }, item.quantity))
    }

    /// Changes the durability, level, stats or text of the item at `place`.
    pub(super) fn edit(&mut self, place: SlotAddress, change: impl FnOnce(&mut Item)) {
        let container = self.changes.inventories[place.participant].container_mut(place.kind);
        if let Some(item) = container.get_mut(&place.slot) {
            change(item);
            item.version += 1;
        }
    }

    /// Creates money.
    pub(super) fn credit(&mut self, participant: usize, amount: u64) -> Result<(), Refusal> {
        self.add_money(participant, amount.into(), EntryKind::Created, None)
    }

    /// Destroys money.
    pub(super) fn charge(&mut self, participant: usize, amount: u64) -> Result<(), Refusal> {
        self.add_money(participant, -i128::from(amount), EntryKind::Destroyed, None)
    }

    pub(super) fn pay(&mut self, from: usize, to: usize, amount: u64) -> Result<(), Refusal> {
        let [payer, payee] = [from, to].map(|side| Some(self.inventory(side).owner));
        self.add_money(from, -i128::from(amount), EntryKind::Moved, payee)?;
        self.add_money(to, amount.into(), EntryKind::Moved, payer)
    }

    pub(super) fn add_money(
        &mut self,
        participant: usize,
        delta: i128,
        kind: EntryKind,
        counterpart: Option<CharacterId>,
    ) -> Result<(), Refusal> {
        let inventory = &mut self.changes.inventories[participant];
        let balance = i128::from(inventory.money) + delta;
        require(balance >= 0, ErrorCode::NotEnoughMoney, "not enough money")?;
        require(balance <= MAX_MONEY.into(), ErrorCode::NoRoom, "the purse is full")?;
        inventory.money = balance as u64;
        let holder = inventory.owner;
        self.book_money(holder, delta as i64, kind, counterpart);
        Ok(())
    }

    pub(super) fn book_money(
        &mut self,
        holder: CharacterId,
        delta: i64,
        kind: EntryKind,
        counterpart: Option<CharacterId>,
    ) {
        let (item, template) = (ItemId(0), TemplateId(0));
        self.changes.entries.extend((delta != 0).then_some(Entry {
            kind,
            holder,
            item,
            template,
            delta,
            counterpart,
        }));
    }

    pub(super) fn hold(&mut self, item: Item, origin: Option<(CharacterId, ItemId)>) -> Held {
        self.units_in_hand += u64::from(item.quantity);
        Held { item, origin }
    }

    /// Books held units to `holder`, and gives a new stack its id.
    pub(super) fn settle(&mut self, Held { mut item, origin }: Held, holder: CharacterId) -> Item {
        if item.id == Item::UNBORN {
            (item.id, item.version) = (ItemId(self.new_id()), 0);
            item.created_ms = self.now_ms;
        }
        item.version += 1;
        self.units_in_hand -= u64::from(item.quantity);

        let (template, delta) = (item.template, i64::from(item.quantity));
        let arrival = Entry {
            kind: EntryKind::Moved,
            holder,
            item: item.id,
            template,
            delta,
            counterpart: None,
        };
        match origin {
            None => self.changes.entries.push(Entry { kind: EntryKind::Created, ..arrival }),
            Some(origin) if origin == (holder, item.id) => {}
            Some((source, item)) => {
                let (to, from) = (source != holder).then_some((holder, source)).unzip();
                self.changes.entries.extend([
                    Entry { holder: source, item, delta: -delta, counterpart: to, ..arrival },
                    Entry { counterpart: from, ..arrival },
                ]);
            }
        }
        item
    }
}
