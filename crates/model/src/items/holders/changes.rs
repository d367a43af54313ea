//! What a plan did beyond inventories and the ground.

use serde::{Deserialize, Serialize};
use zoneline_proto::frame::to_bytes;
use zoneline_proto::{MarketDay, SContactsChanged, SGuildChanged, SMailNotice};

use super::books::Tie;
use super::guild::Membership;
use super::terms::Holder;
use crate::items::tidings::{BackendEvent, NewScore};
use crate::prelude::*;
use crate::{CharacterId, TemplateId};

#[derive(Clone, Default)]
pub struct SocietyChanges {
    /// Each as it was stored, and as it is to be.
    pub holders: Vec<(Option<Holder>, Option<Holder>)>,
    pub untied: Vec<Tie>,
    pub tied: Vec<Tie>,
    pub sales: Vec<MarketSale>,
    pub scores: Vec<(CharacterId, NewScore)>,
    /// Each with its id.
    pub events: Vec<(u64, CharacterId, BackendEvent)>,
    pub notices: Notices,
}

#[derive(Clone, Copy)]
pub struct MarketSale {
    pub template: TemplateId,
    pub quantity: u32,
    pub price: u64,
}

impl MarketSale {
    pub fn day_of(unix_ms: u64) -> u32 {
        (unix_ms / 86_400_000) as u32
    }

    /// `earlier` are the day's other sales of the template.
    pub fn added_to(&self, earlier: Option<MarketDay>, now_ms: u64) -> MarketDay {
        let (day, each) = (Self::day_of(now_ms), self.price as f64 / f64::from(self.quantity));
        let sum =
            earlier.unwrap_or(MarketDay { day, units: 0, money: 0, lowest: each, highest: each });
        MarketDay {
            day,
            units: sum.units + u64::from(self.quantity),
            money: sum.money.saturating_add(self.price),
            lowest: sum.lowest.min(each),
            highest: sum.highest.max(each),
        }
    }
}

impl Notice {
    /// What the client is sent.
    pub fn frame(&self) -> Vec<u8> {
        match self {
            Self::Mail => to_bytes(0, &SMailNotice {}),
            Self::Guild(_) | Self::Candidacy => to_bytes(0, &SGuildChanged {}),
            Self::OwnTie(..) | Self::Contacts => to_bytes(0, &SContactsChanged {}),
        }
    }
}

pub type Notices = Vec<(CharacterId, Notice)>;

/// What a character who is online should know. Logging in makes up for one that was missed.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
pub enum Notice {
    Mail,
    /// Its guild and its rank, as they are now.
    Guild(Option<Membership>),
    /// It has been invited, has applied, or is no longer either.
    Candidacy,
    /// It has made a tie of its own, or undone one.
    OwnTie(Tie, bool),
    /// Another has named it as a friend, or no longer does.
    Contacts,
}
