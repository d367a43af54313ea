//! A holder, and the terms on which it holds.
//!
//! Terms are stored as JSON that every later version must load: add fields, and never rename one.

use serde::{Deserialize, Serialize};

use super::guild::Guild;
use crate::items::inventory::Item;
use crate::prelude::*;
use crate::{CharacterId, HolderId, Refusal, TemplateId, names};

pub const MAX_SUBJECT_CHARS: usize = 80;
const MAX_TEXT_CHARS: usize = 2000;

#[derive(Clone, Debug, PartialEq)]
pub struct Holder {
    pub id: HolderId,
    pub money: u64,
    pub items: Vec<Item>,
    pub terms: Terms,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Terms {
    Letter(Letter),
    Listing(Listing),
    Order(Order),
    Guild(Box<Guild>),
    /// By the name that the rules gave it.
    Chest(String),
    Mailing(Mailing),
}

/// The numbers are those of `holders.kind`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum HolderKind {
    Letter = 1,
    Listing = 2,
    Order = 3,
    Guild = 4,
    Chest = 5,
    Mailing = 6,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Letter {
    pub to: CharacterId,
    pub from: Option<CharacterId>,
    /// What stands in the place of a sender's name on the game's own.
    pub signature: String,
    /// An `Occasion`.
    pub occasion: i32,
    pub subject: String,
    pub text: String,
    /// Cash on delivery.
    pub price: u64,
    pub sent_ms: u64,
    pub arrives_ms: u64,
    /// Only a player's has one, since no other has anywhere to go back to.
    pub expires_ms: Option<u64>,
    pub is_announced: bool,
}

/// It holds the goods, the deposit, and the leading bid.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Listing {
    pub seller: CharacterId,
    pub template: TemplateId,
    pub quantity: u32,
    /// 0 if it can only be won by bidding.
    pub price: u64,
    pub auction: Option<Auction>,
    /// As it was on listing, so that no edit changes a deal that is under way.
    pub tax_percent: f64,
    pub expires_ms: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
pub struct Auction {
    pub least_bid: u64,
    pub lead: Option<(CharacterId, u64)>,
}

/// It holds the money for what is still wanted.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Order {
    pub buyer: CharacterId,
    pub template: TemplateId,
    pub quantity: u32,
    pub unit_price: u64,
    pub tax_percent: f64,
    pub expires_ms: u64,
}

/// A letter of the game's own, whose items and money are made as it is sent.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct Parcel {
    pub signature: String,
    pub subject: String,
    pub text: String,
    pub items: Vec<(TemplateId, u32)>,
    pub money: u64,
}

/// One parcel for each character, sent a few at a time. It stays when it is done, as its key's memory.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Mailing {
    pub key: String,
    pub parcel: Parcel,
    /// The characters after the first, up to the second, are still to get it.
    pub left: Option<(CharacterId, CharacterId)>,
}

/// What a holder is found by.
#[derive(Clone, Debug, PartialEq)]
pub struct Index {
    pub kind: HolderKind,
    pub owner: Option<CharacterId>,
    /// A letter's sender, or the leading bidder.
    pub other: Option<CharacterId>,
    pub template: Option<TemplateId>,
    /// The best offer has the lowest. A letter to all has 1 while it is under way, and then 0.
    pub rank: f64,
    /// When something next has to be done about it.
    pub due_ms: Option<u64>,
    /// No other of its kind has it.
    pub name: Option<String>,
}

impl Terms {
    /// All in them that people have written, but for a guild's name.
    pub fn texts_mut(&mut self) -> Vec<&mut String> {
        match self {
            Self::Letter(Letter { signature, subject, text, .. })
            | Self::Mailing(Mailing { parcel: Parcel { signature, subject, text, .. }, .. }) => {
                vec![signature, subject, text]
            }
            Self::Guild(guild) => guild
                .ranks
                .iter_mut()
                .map(|rank| &mut rank.name)
                .chain([&mut guild.message])
                .collect(),
            Self::Listing(_) | Self::Order(_) | Self::Chest(_) => Vec::new(),
        }
    }

    /// Whom to tell before doing what has come due.
    pub fn reader_to_tell(&self) -> Option<CharacterId> {
        let Self::Letter(letter) = self else { return None };
        (!letter.is_announced).then_some(letter.to)
    }

    pub fn index(&self) -> Index {
        let of = |kind| Index {
            kind,
            owner: None,
            other: None,
            template: None,
            rank: 0.0,
            due_ms: None,
            name: None,
        };
        match self {
            Self::Letter(letter) => Index {
                owner: Some(letter.to),
                other: letter.from,
                due_ms: if letter.is_announced {
                    letter.expires_ms
                } else {
                    Some(letter.arrives_ms)
                },
                ..of(HolderKind::Letter)
            },
            Self::Listing(listing) => {
                let asked = listing
                    .auction
                    .filter(|_| listing.price == 0)
                    .map_or(listing.price, |it| it.least_bid);
                Index {
                    owner: Some(listing.seller),
                    other: listing.lead().map(|(bidder, _)| bidder),
                    template: Some(listing.template),
                    rank: asked as f64 / f64::from(listing.quantity),
                    due_ms: Some(listing.expires_ms),
                    ..of(HolderKind::Listing)
                }
            }
            Self::Order(order) => Index {
                owner: Some(order.buyer),
                template: Some(order.template),
                rank: -(order.unit_price as f64),
                due_ms: Some(order.expires_ms),
                ..of(HolderKind::Order)
            },
            Self::Guild(guild) => {
                Index { name: Some(Guild::key(&guild.name)), ..of(HolderKind::Guild) }
            }
            Self::Chest(name) => Index { name: Some(name.clone()), ..of(HolderKind::Chest) },
            Self::Mailing(mailing) => Index {
                name: Some(mailing.key.clone()),
                rank: mailing.left.map_or(0.0, |_| 1.0),
                due_ms: mailing.left.map(|_| 0),
                ..of(HolderKind::Mailing)
            },
        }
    }
}

impl Parcel {
    pub fn check(&self) -> Result<(), Refusal> {
        names::require_line(&self.signature, MAX_SUBJECT_CHARS)?;
        Letter::check_words(&self.subject, &self.text)
    }
}

impl Listing {
    pub fn lead(&self) -> Option<(CharacterId, u64)> {
        self.auction?.lead
    }
}

impl Letter {
    pub fn check_words(subject: &str, text: &str) -> Result<(), Refusal> {
        names::require_line(subject, MAX_SUBJECT_CHARS)
            .and(names::require_prose(text, MAX_TEXT_CHARS))
    }

    /// One that arrives at once, from nobody, and waits for good.
    pub fn new(
        to: CharacterId,
        occasion: zoneline_proto::Occasion,
        subject: &str,
        now_ms: u64,
    ) -> Self {
        Self {
            to,
            from: None,
            signature: String::new(),
            occasion: occasion.into(),
            subject: subject.to_owned(),
            text: String::new(),
            price: 0,
            sent_ms: now_ms,
            arrives_ms: now_ms,
            expires_ms: None,
            is_announced: false,
        }
    }

    /// Whose words it has, unless they are the game's.
    pub fn author(&self) -> Option<CharacterId> {
        // Only a letter on its first way expires. Any other from a player answers the reader's own.
        self.from.map(|from| if self.expires_ms.is_some() { from } else { self.to })
    }

    pub fn is_there_for(&self, reader: CharacterId, now_ms: u64) -> bool {
        self.to == reader
            && self.arrives_ms <= now_ms
            && self.expires_ms.is_none_or(|end_ms| now_ms < end_ms)
    }
}
