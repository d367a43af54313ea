//! What happens in a zone, and what bystanders notice of it.

use serde::{Deserialize, Serialize};
use zoneline_model::EntityId;
use zoneline_model::prelude::*;
use zoneline_proto::{NoticeKind, SNotice};

use crate::fields::{Field, with_fields};

with_fields! {
    /// Something that has happened. An item's event comes after its commit, and not again for a retry.
    #[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
    pub enum Event {
        /// A player logged in here, or came from another zone.
        Entered "entered" { player: EntityId },
        /// A player is about to go. Its state can still be set, but no exchange can start. If its
        /// transfer then fails, it enters this zone again, as a new entity.
        Leaving "leaving" { player: EntityId },
        /// A blow or a spell took health.
        Hit "hit" { attacker: EntityId, target: EntityId, damage: u32, critical: bool },
        /// A player or an NPC died. An NPC is already gone. One who was drained is its own killer.
        Died "died" { entity: EntityId, killer: EntityId },
        /// A player has a share in an NPC's death, by a hit or as a nearby member of a party.
        Killed "killed" { player: EntityId, npc: String },
        /// A spell was cast.
        Cast "cast" { caster: EntityId, spell: String, target: EntityId },
        /// A player or an NPC got one unit from a node.
        Gathered "gathered" { gatherer: EntityId, node: EntityId, template: u32 },
        /// A player spoke to an NPC.
        Talked "talked" { player: EntityId, npc: String },
        /// A player used an item.
        Used "used" { player: EntityId, template: u32 },
        /// A player bought from a vendor.
        Bought "bought" { player: EntityId, template: u32, quantity: u32 },
        /// A player crafted a recipe.
        Crafted "crafted" { player: EntityId, recipe: String },
        /// A player completed a trade. Each side has its own event.
        Traded "traded" { player: EntityId },
        /// A player's client has played a clip.
        ReelPlayed "reel_played" { player: EntityId, reel: u32 },
        /// A player's level rose.
        LevelReached "level_reached" { player: EntityId, level: u32 },
        /// A player earned an achievement.
        Achieved "achieved" { player: EntityId, achievement: String },
        /// A player finished a quest.
        QuestFinished "quest_finished" { player: EntityId, quest: String },
        /// The layer has opened, with all that its map spawns. It is the first event.
        Opened "opened" {},
        /// A player has entered the game here. `Entered` follows.
        LoggedIn "logged_in" { player: EntityId },
        /// A player is about to leave the game. It comes after `Leaving`, and is as late for an exchange.
        LoggedOut "logged_out" { player: EntityId },
        /// An NPC has come into the zone, in any way.
        Spawned "spawned" { npc: EntityId },
        /// An NPC has gone, in any way.
        Despawned "despawned" { npc: EntityId },
        /// A dead player lives again.
        Revived "revived" { player: EntityId },
        /// A player or an NPC has come into a region of the map.
        RegionEntered "region_entered" { entity: EntityId, region: String },
        /// One has walked out of it, or left the zone.
        RegionLeft "region_left" { entity: EntityId, region: String },
        /// The doors of this name have opened or shut.
        DoorChanged "door_changed" { door: String, open: bool },
        /// A player used an object of a studio's own class.
        ObjectUsed "object_used" { player: EntityId, object: EntityId },
        /// A player sold to a vendor.
        Sold "sold" { player: EntityId, template: u32, quantity: u32 },
        /// A player put an item on.
        Equipped "equipped" { player: EntityId, template: u32 },
        /// A player no longer wears an item.
        Unequipped "unequipped" { player: EntityId, template: u32 },
        /// A player dropped items.
        Dropped "dropped" { player: EntityId, template: u32, quantity: u32 },
        /// A player destroyed items.
        Destroyed "destroyed" { player: EntityId, template: u32, quantity: u32 },
        /// A player took a stack from a chest or the ground. Money is template 0.
        Looted "looted" { player: EntityId, container: EntityId, template: u32, quantity: u32 },
        /// A player had an item repaired.
        Repaired "repaired" { player: EntityId, template: u32 },
        /// A player tried an upgrade.
        Upgraded "upgraded" { player: EntityId, template: u32, succeeded: bool },
        /// A player moved an item to, from or within the bank.
        Banked "banked" { player: EntityId, template: u32 },
        /// A player has sent a line of chat. `channel` is `nearby`, `zone`, `world`, `party`, `guild` or `whisper`.
        Chatted "chatted" { player: EntityId, channel: String, text: String },
        /// A player has joined or left a party.
        PartyChanged "party_changed" { player: EntityId },
        /// A player's quest has begun.
        QuestStarted "quest_started" { player: EntityId, quest: String },
        /// A player gave a quest up.
        QuestAbandoned "quest_abandoned" { player: EntityId, quest: String },
        /// A message has come on a topic that this layer has subscribed to.
        Published "published" { topic: String, body: String },
        /// A spell with a cast time has begun to wind up.
        CastBegan "cast_began" { caster: EntityId, spell: String, target: EntityId },
        /// A cast or a channel has ended before its time.
        CastInterrupted "cast_interrupted" { caster: EntityId, spell: String },
        /// A spell has taken effect on one whom it reached.
        Affected "affected" { caster: EntityId, spell: String, target: EntityId },
        /// A player gave the answer of this id in a dialogue.
        Answered "answered" { player: EntityId, npc: EntityId, answer: String },
        /// A player took an option of a quest's choice.
        Chosen "chosen" { player: EntityId, quest: String, option: String },
        /// A quest's time ran out, or its escort died.
        QuestFailed "quest_failed" { player: EntityId, quest: String },
        /// A player undid a sale.
        BoughtBack "bought_back" { player: EntityId, template: u32, quantity: u32 },
        /// A player sent a letter.
        MailSent "mail_sent" { player: EntityId, to: String, templates: Vec<u32>, money: u64 },
        /// A player took what a letter held.
        MailTaken "mail_taken" { player: EntityId, letter: u64 },
        /// A player sent a letter back.
        MailReturned "mail_returned" { player: EntityId, letter: u64 },
        /// A player put goods on the market. `price` is for the lot, and an auction's is its first
        /// bid.
        Listed "listed" { player: EntityId, template: u32, quantity: u32, price: u64 },
        /// A player bought a listing outright.
        ListingBought "listing_bought" { player: EntityId, template: u32, quantity: u32, price: u64 },
        /// A player bid in an auction.
        BidPlaced "bid_placed" { player: EntityId, listing: u64, amount: u64 },
        /// A player took a listing or an order off the market.
        ListingCancelled "listing_cancelled" { player: EntityId, listing: u64 },
        /// A player placed an order to buy.
        Ordered "ordered" { player: EntityId, template: u32, quantity: u32, unit_price: u64 },
        /// A player sold to an order.
        OrderFilled "order_filled" { player: EntityId, template: u32, quantity: u32, unit_price: u64 },
        /// A player founded a guild.
        GuildFounded "guild_founded" { player: EntityId, guild: String },
        /// A player has joined or left a guild, or has another rank in it.
        GuildChanged "guild_changed" { player: EntityId },
        /// A player did what the veto `manage_guild` names.
        GuildManaged "guild_managed" { player: EntityId, action: String, name: String },
        /// A player put something into its guild's vault. With only money, `template` is 0.
        Deposited "deposited" { player: EntityId, template: u32, quantity: u32, money: u64 },
        /// A player took something out of it.
        Withdrew "withdrew" { player: EntityId, template: u32, quantity: u32, money: u64 },
        /// A player set how it stands to another: `friend`, `blocked` or `none`.
        ContactChanged "contact_changed" { player: EntityId, name: String, standing: String },
        /// Players have beaten an NPC, which is gone. Its loot is kept for `earner`.
        Defeated "defeated" { npc: EntityId, earner: EntityId },
    }
}

impl Event {
    /// Who did it, or an id that names nobody.
    #[doc(hidden)]
    pub fn actor(&self) -> EntityId {
        match (self, self.fields()[0]) {
            (&Self::Died { killer: actor, .. } | &Self::Defeated { earner: actor, .. }, _)
            | (_, Field::Entity(actor)) => actor,
            _ => EntityId::from(0),
        }
    }

    /// Whom it was done to, or else who did it.
    #[doc(hidden)]
    pub fn target(&self) -> EntityId {
        match *self {
            Self::Hit { target, .. }
            | Self::Died { entity: target, .. }
            | Self::Defeated { npc: target, .. }
            | Self::Cast { target, .. }
            | Self::CastBegan { target, .. }
            | Self::Affected { target, .. }
            | Self::ObjectUsed { object: target, .. }
            | Self::Gathered { node: target, .. } => target,
            _ => self.actor(),
        }
    }

    /// What bystanders notice of it, if anything.
    pub(crate) fn notice(&self) -> Option<SNotice> {
        let (kind, amount, name) = match self {
            Self::Hit { damage, .. } => (NoticeKind::Hit, *damage, ""),
            Self::Died { .. } => (NoticeKind::Died, 0, ""),
            Self::Cast { spell, .. } => (NoticeKind::Cast, 0, spell.as_str()),
            Self::Gathered { .. } => (NoticeKind::Gathered, 1, ""),
            Self::LevelReached { level, .. } => (NoticeKind::Level, *level, ""),
            Self::Achieved { achievement, .. } => {
                (NoticeKind::Achievement, 0, achievement.as_str())
            }
            _ => return None,
        };
        let critical = matches!(self, Self::Hit { critical: true, .. });
        Some(SNotice {
            kind: kind.into(),
            source: self.actor().number(),
            target: self.target().number(),
            amount,
            critical,
            name: name.into(),
            ..SNotice::default()
        })
    }
}
