//! Plans that move things between characters and other holders, or change who belongs where.

mod chests;
mod commit;
mod contacts;
mod departure;
mod escrow;
mod guilds;
mod mail;
mod market;
mod vault;

use serde::{Deserialize, Serialize};
use zoneline_proto::Standing;

use super::commerce::ExchangeTerms;
use super::draft::{Draft, Outcome};
use super::holders::{Books, Guild, HolderKind, Query, Read, Terms, TieKind};
use crate::prelude::*;
use crate::{CharacterId, HolderId, Refusal};
use escrow::Escrow;

pub use chests::ChestMove;
pub use commit::WorldCommit;
pub use guilds::GuildBusiness;
pub use mail::{Addressee, GamesLetter, MAX_LETTER_STACKS, NewLetter};
pub use market::{MarketBusiness, MarketTerms};
pub use vault::{VaultBusiness, VaultTerms};

/// "The player" is the first participant.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub enum Business {
    SendLetter(NewLetter),
    TakeLetter {
        letter: HolderId,
        price: u64,
    },
    ReturnLetter(HolderId),
    /// The player's exchange. What does not fit the bag comes by mail, with this subject.
    Reward {
        exchange: ExchangeTerms,
        subject: String,
        max_letters: u32,
    },
    /// It needs no participant.
    Post(GamesLetter),
    Market(MarketBusiness),
    Guild(GuildBusiness),
    Vault(VaultBusiness),
    Chest(ChestMove),
    /// The player's exchange, and money from its purse for the vault of any guild.
    Tribute {
        exchange: ExchangeTerms,
        guild: HolderId,
        money: u64,
        /// If the guild is gone, the money is destroyed. Otherwise that is a refusal.
        is_a_tax: bool,
    },
    /// It needs no participant.
    Commit(WorldCommit),
    Contact {
        name: String,
        standing: i32,
    },
    /// Does what has come due for a holder, if anything has. It needs no participant.
    Mature(HolderId),
    /// Winds up the affairs of a player who is about to be deleted.
    Depart,
}

impl Business {
    pub(super) fn run(&self, draft: &mut Draft<'_>) -> Result<Outcome, Refusal> {
        let escrow = &mut Escrow::new(draft)?;
        let outcome = match self {
            Self::SendLetter(letter) => mail::send(escrow, letter),
            &Self::TakeLetter { letter, price } => mail::take(escrow, letter, price),
            &Self::ReturnLetter(letter) => mail::refuse(escrow, letter),
            Self::Reward { exchange, subject, max_letters } => {
                mail::reward(escrow, exchange, subject, *max_letters)
            }
            Self::Post(letter) => mail::send_once(escrow, letter),
            Self::Market(business) => market::run(escrow, business),
            Self::Guild(business) => guilds::run(escrow, business),
            Self::Vault(business) => vault::run(escrow, business),
            Self::Chest(moved) => chests::run(escrow, moved),
            &Self::Tribute { ref exchange, guild, money, is_a_tax } => {
                vault::pay_tribute(escrow, exchange, (guild, money), is_a_tax)
            }
            Self::Commit(commit) => commit::run(escrow, commit),
            Self::Contact { name, standing } => {
                contacts::set(escrow, name, Standing::try_from(*standing).unwrap_or_default())
            }
            &Self::Mature(id) => mature(escrow, id).map(|()| Outcome::default()),
            Self::Depart => departure::wind_up(escrow).map(|()| Outcome::default()),
        }?;
        escrow.finish();
        Ok(outcome)
    }

    /// The holder that it opens first, for the store to lock along with those of other plans.
    pub fn first_holder(
        &self,
        books: &dyn Books,
        player: Option<CharacterId>,
    ) -> Read<Option<HolderId>> {
        use MarketBusiness::{Bid, Buy, Cancel, Fill};
        let named =
            |kind, name: &str| Ok(books.find(kind, Query::Named(name), 1)?.pop().map(|it| it.id));
        match self {
            &Self::TakeLetter { letter: id, .. }
            | &Self::ReturnLetter(id)
            | &Self::Mature(id)
            | &Self::Tribute { guild: id, .. }
            | &Self::Market(
                Buy { listing: id, .. }
                | Bid { listing: id, .. }
                | Cancel(id)
                | Fill { order: id, .. },
            ) => Ok(Some(id)),
            Self::Chest(moved) => named(HolderKind::Chest, &moved.name),
            Self::Guild(GuildBusiness::Join { guild, .. }) => {
                named(HolderKind::Guild, &Guild::key(guild))
            }
            Self::Guild(_) | Self::Vault(_) => {
                let ties =
                    player.map(|player| books.ties_of(player)).transpose()?.unwrap_or_default();
                Ok(ties
                    .iter()
                    .find(|tie| tie.kind == TieKind::Member)
                    .map(|tie| HolderId(tie.other)))
            }
            _ => Ok(None),
        }
    }

    pub(super) fn is_about_the_bag(&self) -> bool {
        match self {
            Self::ReturnLetter(_) | Self::Contact { .. } | Self::Post(_) => false,
            Self::Guild(business) => matches!(business, GuildBusiness::Found { .. }),
            _ => true,
        }
    }
}

fn mature(escrow: &mut Escrow<'_, '_>, id: HolderId) -> Result<(), Refusal> {
    let now_ms = escrow.now_ms();
    let is_due = |terms: &Terms| terms.index().due_ms.is_some_and(|due_ms| due_ms <= now_ms);
    match escrow.open(id)?.filter(is_due) {
        Some(Terms::Letter(letter)) => mail::mature(escrow, id, letter),
        Some(Terms::Listing(listing)) => market::end_listing(escrow, id, &listing),
        Some(Terms::Order(order)) => market::end_order(escrow, id, &order),
        Some(Terms::Mailing(mailing)) => mail::go_on_mailing(escrow, id, mailing),
        Some(Terms::Guild(_) | Terms::Chest(_)) | None => Ok(()),
    }
}
