//! What the rules can veto.

use zoneline_model::prelude::*;
use zoneline_model::{ContainerKind, EntityId, Inventory, ItemId, Plan};

use crate::action::Action;
use crate::event::Event;
use crate::fields::with_fields;

with_fields! {
    /// Something that a player or an NPC is about to do, however it was asked for.
    #[derive(Clone, Debug, PartialEq)]
    pub enum Attempt {
        /// To walk towards this point. One who is walking is asked again four times a second.
        Move "move" { x: f32, y: f32 },
        /// To go through a portal to the zone of this name.
        Portal "portal" { zone: String },
        /// To harm: with each blow, and with a spell for each whom it reaches.
        Attack "attack" { target: EntityId },
        /// To cast a spell.
        Cast "cast" { spell: String, target: EntityId },
        /// To gather from a node.
        Gather "gather" { node: EntityId },
        /// To use an item up.
        Use "use" { template: u32 },
        /// To put an item on.
        Equip "equip" { template: u32 },
        /// To take an item off, also by putting on one that needs its slot.
        Unequip "unequip" { template: u32 },
        /// To buy from a vendor.
        Buy "buy" { template: u32, quantity: u32 },
        /// To sell to a vendor.
        Sell "sell" { template: u32, quantity: u32 },
        /// To craft a recipe.
        Craft "craft" { recipe: String },
        /// To drop items.
        Drop "drop" { template: u32, quantity: u32 },
        /// To destroy items.
        Destroy "destroy" { template: u32, quantity: u32 },
        /// To have an item repaired.
        Repair "repair" { template: u32 },
        /// To upgrade an item.
        Upgrade "upgrade" { template: u32 },
        /// To move an item to, from or within the bank.
        Bank "bank" { template: u32 },
        /// To take from a chest, or from the ground.
        Loot "loot" { container: EntityId },
        /// To open a trade, to make an offer, or to confirm one. `templates` are its own offer's.
        Trade "trade" { partner: EntityId, templates: Vec<u32> },
        /// To say something. `channel` is `nearby`, `zone`, `world`, `party`, `guild` or `whisper`.
        /// For what a player writes, it is `mail`, `guild_message` or `guild_ranks`.
        Chat "chat" { channel: String, text: String, to: String },
        /// To invite the character of this name to a party.
        Invite "invite" { name: String },
        /// To speak to an NPC.
        Talk "talk" { npc: EntityId },
        /// To take a quest from its giver.
        Quest "quest" { quest: String },
        /// To use an object of a studio's own class.
        UseObject "use_object" { object: EntityId },
        /// To come back to life at the spawn.
        Respawn "respawn" {},
        /// To complete a cast that has taken time. Refused, it costs nothing.
        FinishCast "finish_cast" { spell: String, target: EntityId },
        /// To have a spell take effect on one whom it has reached. Refused, it spares that one.
        Affect "affect" { spell: String, target: EntityId },
        /// To give the answer of this id in a dialogue.
        Answer "answer" { npc: EntityId, answer: String },
        /// To take an option of a quest's choice.
        Choose "choose" { quest: String, option: String },
        /// To send a letter. `price` is its cash on delivery.
        SendMail "send_mail" { to: String, templates: Vec<u32>, money: u64, price: u64 },
        /// To take what a letter holds.
        TakeMail "take_mail" { letter: u64, price: u64 },
        /// To send a letter back.
        ReturnMail "return_mail" { letter: u64 },
        /// To put goods on the market. `price` is for the lot, and an auction's is its first bid.
        List "list" { template: u32, quantity: u32, price: u64 },
        /// To buy a listing outright.
        BuyListing "buy_listing" { listing: u64, price: u64 },
        /// To bid in an auction.
        Bid "bid" { listing: u64, amount: u64 },
        /// To take a listing or an order off the market.
        CancelListing "cancel_listing" { listing: u64 },
        /// To place an order to buy.
        Order "order" { template: u32, quantity: u32, unit_price: u64 },
        /// To sell to an order.
        FillOrder "fill_order" { template: u32, quantity: u32, unit_price: u64 },
        /// To found a guild of this name.
        FoundGuild "found_guild" { guild: String },
        /// To join a guild or apply to it, by its name as the player typed it.
        JoinGuild "join_guild" { guild: String },
        /// To leave a guild.
        LeaveGuild "leave_guild" {},
        /// To `invite`, `remove` or `promote` the character `name`, to `configure` the guild, or to
        /// set its `message`.
        ManageGuild "manage_guild" { action: String, name: String },
        /// To put something into the guild's vault. With only money, `template` is 0.
        Deposit "deposit" { template: u32, quantity: u32, money: u64 },
        /// To take something out of it.
        Withdraw "withdraw" { quantity: u32, money: u64 },
        /// To name a character as a friend.
        Befriend "befriend" { name: String },
    }
}

impl Attempt {
    /// What beginning `action` amounts to. Each leg of its walk is a further one.
    pub(crate) fn of_action(action: &Action) -> Option<Self> {
        Some(match *action {
            Action::Attack(target) | Action::Strike(target) => Self::Attack { target },
            Action::Cast { ref spell, target } => Self::Cast { spell: spell.clone(), target },
            Action::Gather(node) => Self::Gather { node },
            Action::UsePortal(ref zone) => Self::Portal { zone: zone.clone() },
            Action::Stop
            | Action::MoveTo(_)
            | Action::MoveToFloor(_)
            | Action::Follow(_)
            | Action::Orbit { .. }
            | Action::CastAt { .. } => {
                return None;
            }
        })
    }

    /// For a plan about one item of the player's. `None` too if there is no such item.
    pub(crate) fn of_plan(plan: &Plan, inventory: &Inventory) -> Option<Self> {
        let template_of = |id: ItemId| {
            ContainerKind::ALL
                .into_iter()
                .find_map(|kind| Some(inventory.find(kind, id)?.1.template.0))
        };
        Some(match *plan {
            Plan::BuyBack(ref sale) => {
                Self::Buy { template: sale.item.template.0, quantity: sale.item.quantity }
            }
            Plan::Move { item, .. } if plan.touches_bank() => {
                Self::Bank { template: template_of(item)? }
            }
            Plan::Consume { item, .. } => Self::Use { template: template_of(item)? },
            Plan::Equip { item, .. } => Self::Equip { template: template_of(item)? },
            Plan::Unequip(item) => Self::Unequip { template: template_of(item)? },
            Plan::Repair(item) => Self::Repair { template: template_of(item)? },
            Plan::Upgrade { item, .. } => Self::Upgrade { template: template_of(item)? },
            Plan::Sell { item, quantity } => Self::Sell { template: template_of(item)?, quantity },
            Plan::Drop { item, quantity, .. } => {
                Self::Drop { template: template_of(item)?, quantity }
            }
            Plan::Destroy { item, quantity } => {
                Self::Destroy { template: template_of(item)?, quantity }
            }
            _ => return None,
        })
    }

    /// For those that have no event by another way.
    pub(crate) fn event(&self, player: EntityId) -> Option<Event> {
        Some(match *self {
            Self::Sell { template, quantity } => Event::Sold { player, template, quantity },
            Self::Drop { template, quantity } => Event::Dropped { player, template, quantity },
            Self::Destroy { template, quantity } => Event::Destroyed { player, template, quantity },
            Self::Repair { template } => Event::Repaired { player, template },
            Self::Upgrade { template } => Event::Upgraded { player, template, succeeded: false },
            Self::Bank { template } => Event::Banked { player, template },
            _ => return None,
        })
    }
}
