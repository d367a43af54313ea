//! What the rules put into letters, and find in chests.

use alloc::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use zoneline_content::Content;
use zoneline_model::prelude::*;
use zoneline_model::{
    Addressee, Books, Business, CharacterId, ErrorCode, GamesLetter, HolderKind, Parcel, Query,
    Read, Refusal, TemplateId, Transaction, require,
};

const MAX_KEY_BYTES: usize = 200;

/// A letter of the game's own. What it holds is created, and it waits for good.
#[derive(Clone, Debug)]
#[must_use]
pub struct Mail {
    key: String,
    /// `None` is everyone.
    to: Option<Addressee>,
    parcel: Parcel,
}

impl Mail {
    /// To the character of this name, online or not. A character gets the letter of one key once.
    pub fn to(name: &str, key: &str) -> Self {
        Self::new(Some(Addressee::Name(name.to_owned())), key)
    }

    /// Likewise, by [`Zone::character_id`](crate::Zone::character_id), which no renaming changes.
    pub fn to_character(id: u64, key: &str) -> Self {
        Self::new(Some(Addressee::Id(CharacterId(id))), key)
    }

    /// To every character that there is now, once for each key. It goes out a few at a time.
    pub fn to_all(key: &str) -> Self {
        Self::new(None, key)
    }

    /// Stands in the place of a sender's name. It has up to 80 characters.
    pub fn from(mut self, signature: &str) -> Self {
        self.parcel.signature = signature.to_owned();
        self
    }

    /// Up to 80 characters on one line, and up to 2,000 on any number.
    pub fn saying(mut self, subject: &str, text: &str) -> Self {
        (self.parcel.subject, self.parcel.text) = (subject.to_owned(), text.to_owned());
        self
    }

    /// Up to 240 stacks in all, which come in letters of 12.
    pub fn give(mut self, template: u32, quantity: u32) -> Self {
        self.parcel.items.push((TemplateId(template), quantity));
        self
    }

    /// Adds money.
    pub fn pay(mut self, money: u64) -> Self {
        self.parcel.money = self.parcel.money.saturating_add(money);
        self
    }

    fn new(to: Option<Addressee>, key: &str) -> Self {
        Self { key: key.to_owned(), to, parcel: Parcel::default() }
    }

    /// `sender` keeps the keys of the rules apart from those of operators.
    #[doc(hidden)]
    pub fn checked(self, sender: &str, content: &Content) -> Result<GamesLetter, Refusal> {
        let Self { key, to, parcel } = self;
        content.society.mail().and(parcel.check())?;
        require_key(&key)?;
        if matches!(&to, Some(Addressee::Name(name)) if name.len() > MAX_KEY_BYTES) {
            return Err(Refusal::NO_SUCH_CHARACTER);
        }
        Ok(GamesLetter { to, key: format!("{sender}:{key}"), parcel })
    }

    pub(crate) fn into_transaction(
        self,
        content: &Content,
        seed: u64,
    ) -> Result<Transaction, Refusal> {
        let letter = Business::Post(self.checked("rules", content)?);
        Ok(Transaction::unattended("mail_from_rules", letter.into(), seed))
    }
}

pub(crate) fn require_key(key: &str) -> Result<(), Refusal> {
    let fits = (1..=MAX_KEY_BYTES).contains(&key.len()) && !key.contains('\0');
    require(fits, ErrorCode::InvalidArgument, "a key has 1 to 200 bytes, and no NUL")
}

/// What a chest of the rules' own holds. One that has never been used is empty.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[non_exhaustive]
#[allow(missing_docs)]
pub struct Chest {
    pub items: Vec<StoredItem>,
    pub money: u64,
}

/// A stack in a chest.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[non_exhaustive]
#[allow(missing_docs)]
pub struct StoredItem {
    /// For [`Exchange::fetch`](crate::Exchange::fetch).
    pub id: u64,
    pub template: u32,
    pub quantity: u32,
    pub durability: u32,
    pub upgrade_level: u32,
    pub stats: BTreeMap<String, i32>,
    pub text: BTreeMap<String, String>,
}

#[doc(hidden)]
impl Chest {
    pub fn check_name(name: &str) -> Result<(), Refusal> {
        let fits = (1..=MAX_KEY_BYTES).contains(&name.len()) && !name.contains('\0');
        require(fits, ErrorCode::InvalidArgument, "a chest's name has 1 to 200 bytes, and no NUL")
    }

    pub fn read(books: &dyn Books, name: &str) -> Read<Self> {
        let found = books.find(HolderKind::Chest, Query::Named(name), 1)?;
        let holder = books.holders(&Vec::from_iter(found.iter().map(|it| it.id)))?.pop();
        let (items, money) = holder.map(|holder| (holder.items, holder.money)).unwrap_or_default();
        let items = items.into_iter().map(|item| StoredItem {
            id: item.id.0,
            template: item.template.0,
            quantity: item.quantity,
            durability: item.durability,
            upgrade_level: item.upgrade_level,
            stats: item.stats,
            text: item.text,
        });
        Ok(Self { items: items.collect(), money })
    }
}
