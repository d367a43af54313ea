//! Letters: sending, taking and returning them, and the game's own.

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use zoneline_proto::{ErrorCode, Occasion};

use super::contacts;
use super::escrow::{Escrow, Side};
use crate::items::commerce::{self, ExchangeTerms, Offer};
use crate::items::draft::{MAX_MONEY, Outcome};
use crate::items::holders::{HolderKind, Letter, Mailing, Parcel, Query, Terms, Tie, TieKind};
use crate::items::inventory::{Item, ItemText};
use crate::items::text;
use crate::prelude::*;
use crate::{CharacterId, HolderId, Refusal, TemplateId, require};

/// Also for the game's own, so that a page of letters fits a client's backlog.
pub const MAX_LETTER_STACKS: usize = 12;
const MAX_LETTERS_A_PARCEL: usize = 20;
const MAX_MAILINGS: usize = 16;
const CHARACTERS_A_STEP: usize = 25;

const NO_SUCH_LETTER: Refusal = Refusal::fixed(ErrorCode::NoSuchLetter, "the letter is not there");

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct NewLetter {
    pub to: String,
    pub subject: String,
    pub text: String,
    pub contents: Offer,
    pub price: u64,
    pub fee: u64,
    pub delay_ms: u64,
    pub lifetime_ms: u64,
    /// A mailbox that has this many takes no more from players.
    pub max_letters: u32,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub enum Addressee {
    Id(CharacterId),
    Name(String),
}

/// What it holds is created, once for each key.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct GamesLetter {
    /// `None` is every character that there is now.
    pub to: Option<Addressee>,
    pub key: String,
    pub parcel: Parcel,
}

pub(super) fn send(escrow: &mut Escrow<'_, '_>, new: &NewLetter) -> Result<Outcome, Refusal> {
    let (from, to) = (escrow.player(), contacts::reachable(escrow, &new.to)?);
    let is_priced_right =
        new.price <= MAX_MONEY && (new.price == 0 || !new.contents.items.is_empty());
    require(is_priced_right, ErrorCode::InvalidArgument, "only a letter with items has a price")?;
    require_room(escrow, to, new.max_letters)?;
    // Or letters that come back could fill it without end.
    require_room(escrow, from, new.max_letters)?;
    let arrives_ms = escrow.now_ms() + new.delay_ms;
    let id = escrow.create(Terms::Letter(Letter {
        from: Some(from),
        text: new.text.clone(),
        price: new.price,
        arrives_ms,
        expires_ms: Some(arrives_ms + new.lifetime_ms),
        ..Letter::new(to, Occasion::Unspecified, &new.subject, escrow.now_ms())
    }));
    for &(item, quantity) in &new.contents.items {
        let held = escrow.hand_in(item, quantity)?;
        escrow.put(id, held);
    }
    escrow.burn(Side::Player, new.fee)?;
    escrow.pay(Side::Player, Side::Holder(id), new.contents.money)?;
    Ok(Outcome::of_holder(id))
}

pub(super) fn require_room(
    escrow: &Escrow<'_, '_>,
    owner: CharacterId,
    most: u32,
) -> Result<(), Refusal> {
    let why =
        if owner == escrow.player() { "your own mailbox is full" } else { "that mailbox is full" };
    require(escrow.count(HolderKind::Letter, owner, most)? < most, ErrorCode::MailboxFull, why)
}

pub(super) fn take(
    escrow: &mut Escrow<'_, '_>,
    id: HolderId,
    price: u64,
) -> Result<Outcome, Refusal> {
    let letter = own_letter(escrow, id)?;
    require(price == letter.price, ErrorCode::PriceChanged, "the letter has another price")?;
    if let Some(sender) = letter.from.filter(|_| price > 0) {
        let receipt = Letter::new(sender, Occasion::Paid, &letter.subject, escrow.now_ms());
        let receipt = escrow.create(Terms::Letter(Letter { from: Some(letter.to), ..receipt }));
        escrow.pay(Side::Player, Side::Holder(receipt), price)?;
    }
    let (item, quantity_delta) = escrow.hand_out(id)?;
    Ok(Outcome { item, quantity_delta, ..Outcome::default() })
}

pub(super) fn refuse(escrow: &mut Escrow<'_, '_>, id: HolderId) -> Result<Outcome, Refusal> {
    let letter = own_letter(escrow, id)?;
    require(
        letter.expires_ms.is_some(),
        ErrorCode::InvalidArgument,
        "that letter has nowhere to go back to",
    )?;
    send_back(escrow, id, letter).map(|()| Outcome::default())
}

fn own_letter(escrow: &mut Escrow<'_, '_>, id: HolderId) -> Result<Letter, Refusal> {
    match escrow.open(id)? {
        Some(Terms::Letter(letter)) if letter.is_there_for(escrow.player(), escrow.now_ms()) => {
            Ok(letter)
        }
        _ => Err(NO_SUCH_LETTER),
    }
}

/// One that holds nothing is thrown away, as is one with nobody left to have it.
pub(super) fn send_back(
    escrow: &mut Escrow<'_, '_>,
    id: HolderId,
    letter: Letter,
) -> Result<(), Refusal> {
    let is_empty = escrow.holder(id).items.is_empty() && escrow.holder(id).money == 0;
    // A sender who has been deleted is noticed when the letter arrives.
    let Some(sender) = letter.from.filter(|_| !is_empty && letter.expires_ms.is_some()) else {
        return escrow.destroy(id);
    };
    let returned = Letter::new(sender, Occasion::Returned, &letter.subject, escrow.now_ms());
    escrow.holder(id).terms =
        Terms::Letter(Letter { from: Some(letter.to), text: letter.text, ..returned });
    Ok(())
}

/// Whoever asks for this has told the reader, unless the letter has expired.
pub(super) fn mature(
    escrow: &mut Escrow<'_, '_>,
    id: HolderId,
    letter: Letter,
) -> Result<(), Refusal> {
    let is_unclaimed = letter.expires_ms.is_some_and(|end_ms| end_ms <= escrow.now_ms());
    if is_unclaimed || escrow.books().people(&[letter.to])?.is_empty() {
        return send_back(escrow, id, letter);
    }
    escrow.holder(id).terms = Terms::Letter(Letter { is_announced: true, ..letter });
    Ok(())
}

/// A letter from nobody, for the caller to fill.
pub(super) fn write(
    escrow: &mut Escrow<'_, '_>,
    to: CharacterId,
    occasion: Occasion,
    subject: &str,
) -> HolderId {
    escrow.create(Terms::Letter(Letter::new(to, occasion, subject, escrow.now_ms())))
}

/// Sends all that a holder has, in as many letters as that takes, and removes it.
pub(super) fn forward(
    escrow: &mut Escrow<'_, '_>,
    id: HolderId,
    to: CharacterId,
    occasion: Occasion,
    subject: &str,
) -> Result<(), Refusal> {
    while !escrow.holder(id).items.is_empty() || escrow.holder(id).money > 0 {
        let (letter, money) = (write(escrow, to, occasion, subject), escrow.holder(id).money);
        escrow.pay(Side::Holder(id), Side::Holder(letter), money)?;
        let stacks = escrow.holder(id).items.iter().take(MAX_LETTER_STACKS);
        for (item, quantity) in stacks.map(|it| (it.id, it.quantity)).collect::<Vec<_>>() {
            let held = escrow.take(id, item, quantity)?;
            escrow.put(letter, held);
        }
    }
    escrow.remove(id)
}

pub(super) fn reward(
    escrow: &mut Escrow<'_, '_>,
    terms: &ExchangeTerms,
    subject: &str,
    max_letters: u32,
) -> Result<Outcome, Refusal> {
    let untouched = escrow.draft.clone();
    match commerce::exchange(escrow.draft, terms) {
        Err(refusal) if refusal.code() == ErrorCode::NoRoom => *escrow.draft = untouched,
        result => return result,
    }
    commerce::give_up(escrow.draft, terms)?;
    // Or a reward that can be earned again and again would fill a mailbox without end.
    require_room(escrow, escrow.player(), max_letters)
        .map_err(|_| Refusal::fixed(ErrorCode::NoRoom, "the bag and the mailbox are full"))?;
    let parcel =
        Parcel { subject: subject.to_owned(), items: terms.gives.clone(), ..Parcel::default() };
    post(escrow, escrow.player(), &parcel, &terms.text).map(|()| Outcome::default())
}

/// Reports a repeat as the `detail` 1.
pub(super) fn send_once(
    escrow: &mut Escrow<'_, '_>,
    GamesLetter { to, key, parcel }: &GamesLetter,
) -> Result<Outcome, Refusal> {
    match to {
        Some(to) => post_once(escrow, to, key, parcel),
        None => begin_mailing(escrow, key, parcel),
    }
}

fn post_once(
    escrow: &mut Escrow<'_, '_>,
    to: &Addressee,
    key: &str,
    parcel: &Parcel,
) -> Result<Outcome, Refusal> {
    let person = match to {
        &Addressee::Id(id) => escrow.books().people(&[id])?.pop(),
        Addressee::Name(name) => escrow.books().person_named(name)?,
    };
    let to = person.ok_or(Refusal::NO_SUCH_CHARACTER)?.id;
    let digest = Sha256::digest(key);
    let mailed = Tie {
        of: to,
        kind: TieKind::Mailed,
        other: u64::from_le_bytes(core::array::from_fn(|n| digest[n])),
    };
    if escrow.books().has_tie(mailed)? {
        return Ok(Outcome { detail: 1, ..Outcome::default() });
    }
    escrow.draft.society().tied.push(mailed);
    post(escrow, to, parcel, &ItemText::new()).map(|()| Outcome::default())
}

fn begin_mailing(
    escrow: &mut Escrow<'_, '_>,
    key: &str,
    parcel: &Parcel,
) -> Result<Outcome, Refusal> {
    if let Some((_, Terms::Mailing(earlier))) = escrow.open_named(HolderKind::Mailing, key)? {
        require(
            earlier.parcel == *parcel,
            ErrorCode::RequestIdReused,
            "the key was used for another letter",
        )?;
        return Ok(Outcome { detail: 1, ..Outcome::default() });
    }
    let unfinished = Query::Ranked { template: None, after: (0.5, HolderId(0)) };
    let under_way = escrow.books().find(HolderKind::Mailing, unfinished, MAX_MAILINGS)?.len();
    require(under_way < MAX_MAILINGS, ErrorCode::TooMany, "too many letters to all are under way")?;
    stacks_of(escrow, &parcel.items)?;
    require(parcel.money <= MAX_MONEY, ErrorCode::NoRoom, "no purse holds that much")?;
    let left = Some((CharacterId(0), escrow.books().last_character()?));
    escrow.create(Terms::Mailing(Mailing { key: key.to_owned(), parcel: parcel.clone(), left }));
    Ok(Outcome::default())
}

pub(super) fn go_on_mailing(
    escrow: &mut Escrow<'_, '_>,
    id: HolderId,
    mut mailing: Mailing,
) -> Result<(), Refusal> {
    let Some((done, last)) = mailing.left else { return Ok(()) };
    let mut next = escrow.books().characters_after(done, CHARACTERS_A_STEP)?;
    next.retain(|&character| character <= last);
    next.iter().try_for_each(|&to| post(escrow, to, &mailing.parcel, &ItemText::new()))?;
    mailing.left =
        next.last().filter(|_| next.len() == CHARACTERS_A_STEP).map(|&done| (done, last));
    escrow.holder(id).terms = Terms::Mailing(mailing);
    Ok(())
}

fn post(
    escrow: &mut Escrow<'_, '_>,
    to: CharacterId,
    parcel: &Parcel,
    words: &ItemText,
) -> Result<(), Refusal> {
    let (stacks, mut money) = (stacks_of(escrow, &parcel.items)?, parcel.money);
    let mut loads = stacks.chunks(MAX_LETTER_STACKS);
    for load in [loads.next().unwrap_or_default()].into_iter().chain(loads) {
        let plain = Letter::new(to, Occasion::FromTheGame, &parcel.subject, escrow.now_ms());
        let letter =
            Letter { signature: parcel.signature.clone(), text: parcel.text.clone(), ..plain };
        let id = escrow.create(Terms::Letter(letter));
        escrow.mint_money(id, core::mem::take(&mut money))?;
        for &(template, quantity) in load {
            let template = escrow.draft.template(template)?;
            let mut item = Item::roll(template, quantity, &mut escrow.draft.rng);
            if text::fits_on(template) {
                text::write(&mut item, words)?;
            }
            let held = escrow.draft.mint(item);
            escrow.put(id, held);
        }
    }
    Ok(())
}

fn stacks_of(
    escrow: &Escrow<'_, '_>,
    items: &[(TemplateId, u32)],
) -> Result<Vec<(TemplateId, u32)>, Refusal> {
    let mut stacks = Vec::new();
    for &(template, mut left) in items {
        let max_stack = escrow.draft.template(template)?.max_stack;
        require(left > 0, ErrorCode::BadQuantity, "the quantity must be at least 1")?;
        while left > 0 {
            let fits = stacks.len() < MAX_LETTER_STACKS * MAX_LETTERS_A_PARCEL;
            require(fits, ErrorCode::NoRoom, "that is too much to send at once")?;
            stacks.push((template, left.min(max_stack)));
            left -= left.min(max_stack);
        }
    }
    Ok(stacks)
}
