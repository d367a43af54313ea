//! A draft's working copies of holders. As in the draft, each move writes its own ledger entries.

use alloc::collections::BTreeMap;

use zoneline_proto::ErrorCode;

use crate::items::draft::{Draft, EntryKind, Held, MAX_MONEY, NO_SUCH_ITEM};
use crate::items::holders::{Books, Holder, HolderKind, Query, Terms};
use crate::items::inventory::{ContainerKind, Item};
use crate::prelude::*;
use crate::{CharacterId, HolderId, ItemId, Refusal, require};

/// Who has money.
#[derive(Clone, Copy)]
pub(super) enum Side {
    Player,
    Holder(HolderId),
}

/// A method that takes a holder's id needs it to have been opened or created.
pub(super) struct Escrow<'d, 'a> {
    pub(super) draft: &'d mut Draft<'a>,
    books: &'a dyn Books,
    /// As it is stored, and as it is now.
    holders: BTreeMap<HolderId, (Option<Holder>, Option<Holder>)>,
}

impl<'d, 'a> Escrow<'d, 'a> {
    pub(super) fn new(draft: &'d mut Draft<'a>) -> Result<Self, Refusal> {
        Ok(Self { books: draft.books()?, draft, holders: BTreeMap::new() })
    }

    pub(super) fn finish(&mut self) {
        let all = core::mem::take(&mut self.holders).into_values();
        self.draft.society().holders.extend(all.filter(|(before, after)| before != after));
    }

    pub(super) fn player(&self) -> CharacterId {
        self.draft.inventory(0).owner
    }

    pub(super) fn now_ms(&self) -> u64 {
        self.draft.now_ms()
    }

    pub(super) fn books(&self) -> &'a dyn Books {
        self.books
    }

    /// Locks it, and returns its terms if it exists.
    pub(super) fn open(&mut self, id: HolderId) -> Result<Option<Terms>, Refusal> {
        if !self.holders.contains_key(&id) {
            let stored = self.books().holders(&[id])?.pop();
            self.holders.insert(id, (stored.clone(), stored));
        }
        Ok(self.holders[&id].1.as_ref().map(|holder| holder.terms.clone()))
    }

    pub(super) fn open_named(
        &mut self,
        kind: HolderKind,
        name: &str,
    ) -> Result<Option<(HolderId, Terms)>, Refusal> {
        let Some(found) = self.books().find(kind, Query::Named(name), 1)?.pop() else {
            return Ok(None);
        };
        Ok(self.open(found.id)?.map(|terms| (found.id, terms)))
    }

    /// How many of this kind the character has, counted up to `most`.
    pub(super) fn count(
        &self,
        kind: HolderKind,
        by: CharacterId,
        most: u32,
    ) -> Result<u32, Refusal> {
        let query = Query::Owned { by, after: HolderId(0) };
        Ok(self.books().find(kind, query, most as usize)?.len() as u32)
    }

    pub(super) fn create(&mut self, terms: Terms) -> HolderId {
        let id = HolderId(self.draft.new_id());
        self.holders.insert(id, (None, Some(Holder { id, money: 0, items: Vec::new(), terms })));
        id
    }

    pub(super) fn holder(&mut self, id: HolderId) -> &mut Holder {
        self.holders.get_mut(&id).and_then(|(_, now)| now.as_mut()).expect("the holder is open")
    }

    /// It must be empty, so that nothing vanishes with it.
    pub(super) fn remove(&mut self, id: HolderId) -> Result<(), Refusal> {
        let Holder { money, items, .. } = self.holder(id);
        require(
            *money == 0 && items.is_empty(),
            ErrorCode::Internal,
            "the plan mislaid a holder's goods",
        )?;
        self.holders.entry(id).and_modify(|(_, now)| *now = None);
        Ok(())
    }

    /// Removes it, and destroys all that it holds.
    pub(super) fn destroy(&mut self, id: HolderId) -> Result<(), Refusal> {
        self.take_all(id)?.into_iter().for_each(|held| self.draft.destroy(held));
        let money = self.holder(id).money;
        self.burn(Side::Holder(id), money).and_then(|()| self.remove(id))
    }

    /// From the player's bag or purse. What is bound stays there.
    pub(super) fn hand_in(&mut self, item: ItemId, quantity: u32) -> Result<Held, Refusal> {
        let (place, stack) = self.draft.find(0, &ContainerKind::AT_HAND, item)?;
        require(!stack.bound, ErrorCode::ItemBound, "a bound item stays with its owner")?;
        self.draft.take(place, quantity)
    }

    pub(super) fn take(
        &mut self,
        id: HolderId,
        item: ItemId,
        quantity: u32,
    ) -> Result<Held, Refusal> {
        let items = &mut self.holder(id).items;
        let index = items.iter().position(|stack| stack.id == item).ok_or(NO_SUCH_ITEM)?;
        let stack = &mut items[index];
        let in_range = (1..=stack.quantity).contains(&quantity);
        require(in_range, ErrorCode::BadQuantity, "the quantity must be from 1 up to the stack")?;
        let taken = if quantity == stack.quantity {
            items.remove(index)
        } else {
            (stack.quantity, stack.version) = (stack.quantity - quantity, stack.version + 1);
            Item { id: Item::UNBORN, quantity, ..stack.clone() }
        };
        Ok(self.draft.hold(taken, Some((id.in_the_ledger(), item))))
    }

    pub(super) fn take_all(&mut self, id: HolderId) -> Result<Vec<Held>, Refusal> {
        let stacks: Vec<_> = self.holder(id).items.iter().map(|it| (it.id, it.quantity)).collect();
        stacks.into_iter().map(|(item, quantity)| self.take(id, item, quantity)).collect()
    }

    /// As a stack of its own.
    pub(super) fn put(&mut self, id: HolderId, held: Held) {
        let item = self.draft.settle(held, id.in_the_ledger());
        self.holder(id).items.push(item);
    }

    /// Onto a stack that takes it whole, or else into one of so many `slots`.
    pub(super) fn stow(
        &mut self,
        id: HolderId,
        mut held: Held,
        slots: u32,
    ) -> Result<ItemId, Refusal> {
        let max_stack = self.draft.template(held.item.template)?.max_stack;
        let takes_it = |stack: &Item| {
            stack.is_like(&held.item)
                && held.item.quantity <= max_stack.saturating_sub(stack.quantity)
        };
        let items = &self.holder(id).items;
        let open = items.iter().position(takes_it);
        require(open.is_some() || items.len() < slots as usize, ErrorCode::NoRoom, "it is full")?;
        held.item.id = open.map_or(held.item.id, |index| items[index].id);
        let item = self.draft.settle(held, id.in_the_ledger());
        let (stack_id, items) = (item.id, &mut self.holder(id).items);
        match open.map(|index| &mut items[index]) {
            Some(stack) => {
                (stack.quantity, stack.version) =
                    (stack.quantity + item.quantity, stack.version + 1)
            }
            None => items.push(item),
        }
        Ok(stack_id)
    }

    /// Gives the player all that it holds, and removes it. Returns the last stack, and all the units.
    pub(super) fn hand_out(&mut self, id: HolderId) -> Result<(Option<ItemId>, i64), Refusal> {
        let (mut last, mut units) = (None, 0);
        for held in self.take_all(id)? {
            units += i64::from(held.item.quantity);
            last = Some(self.draft.stow(0, held)?);
        }
        let money = self.holder(id).money;
        self.pay(Side::Holder(id), Side::Player, money)?;
        self.remove(id).map(|()| (last, units))
    }

    pub(super) fn pay(&mut self, from: Side, to: Side, amount: u64) -> Result<(), Refusal> {
        self.add_money(from, -i128::from(amount), EntryKind::Moved, Some(to))?;
        self.add_money(to, amount.into(), EntryKind::Moved, Some(from))
    }

    pub(super) fn burn(&mut self, side: Side, amount: u64) -> Result<(), Refusal> {
        self.add_money(side, -i128::from(amount), EntryKind::Destroyed, None)
    }

    pub(super) fn mint_money(&mut self, id: HolderId, amount: u64) -> Result<(), Refusal> {
        self.add_money(Side::Holder(id), amount.into(), EntryKind::Created, None)
    }

    fn add_money(
        &mut self,
        side: Side,
        delta: i128,
        kind: EntryKind,
        other: Option<Side>,
    ) -> Result<(), Refusal> {
        let counterpart = other.map(|other| match other {
            Side::Player => self.player(),
            Side::Holder(id) => id.in_the_ledger(),
        });
        let Side::Holder(id) = side else {
            return self.draft.add_money(0, delta, kind, counterpart);
        };
        let balance = i128::from(self.holder(id).money) + delta;
        require(balance >= 0, ErrorCode::NotEnoughMoney, "it holds too little money")?;
        require(balance <= MAX_MONEY.into(), ErrorCode::NoRoom, "it can hold no more money")?;
        self.holder(id).money = balance as u64;
        self.draft.book_money(id.in_the_ledger(), delta as i64, kind, counterpart);
        Ok(())
    }
}
