//! A guild's vault, its daily limits and its log.

use serde::{Deserialize, Serialize};
use zoneline_proto::ErrorCode;

use super::escrow::{Escrow, Side};
use super::guilds::Hall;
use crate::items::commerce::{self, ExchangeTerms};
use crate::items::draft::Outcome;
use crate::items::holders::{Guild, Rank, Terms, VaultMove};
use crate::prelude::*;
use crate::{CharacterId, HolderId, ItemId, Refusal, TemplateId, require};

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct VaultBusiness {
    pub is_deposit: bool,
    pub stack: Option<(ItemId, u32)>,
    pub money: u64,
    pub terms: VaultTerms,
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct VaultTerms {
    pub slots: u32,
    /// Rises when the day turns.
    pub day: u64,
}

pub(super) fn run(
    escrow: &mut Escrow<'_, '_>,
    business: &VaultBusiness,
) -> Result<Outcome, Refusal> {
    let VaultBusiness { is_deposit, stack, money, terms } = *business;
    require(stack.is_some() || money > 0, ErrorCode::BadQuantity, "name an item, or some money")?;
    let (mut hall, player, mut outcome) = (Hall::own(escrow)?, escrow.player(), Outcome::default());
    let (vault, sign) = (Side::Holder(hall.id), if is_deposit { 1 } else { -1 });
    if is_deposit {
        hall.require_right(escrow, |rank| rank.may_deposit)?;
        escrow.pay(Side::Player, vault, money)?;
    } else {
        let (_, rank) = hall.require_right(escrow, |rank| rank.may_withdraw)?;
        escrow.pay(vault, Side::Player, money)?;
        let units = stack.map_or(0, |(_, quantity)| quantity.into());
        count_withdrawal(&mut hall.guild, (player, &rank), (units, money), terms.day)?;
    }
    let unix_ms = escrow.now_ms();
    let mut note = |template, amount: i64| {
        hall.guild.note(VaultMove { by: Some(player), template, change: sign * amount, unix_ms })
    };
    note(TemplateId(0), money.cast_signed());
    if let Some((item, quantity)) = stack {
        let held = if is_deposit {
            escrow.hand_in(item, quantity)?
        } else {
            escrow.take(hall.id, item, quantity)?
        };
        note(held.item.template, quantity.into());
        let stack = if is_deposit {
            escrow.stow(hall.id, held, terms.slots)?
        } else {
            escrow.draft.stow(0, held)?
        };
        outcome = Outcome::of(stack, -sign * i64::from(quantity));
    }
    hall.close(escrow);
    Ok(outcome)
}

pub(super) fn pay_tribute(
    escrow: &mut Escrow<'_, '_>,
    exchange: &ExchangeTerms,
    (id, money): (HolderId, u64),
    is_a_tax: bool,
) -> Result<Outcome, Refusal> {
    let outcome = commerce::exchange(escrow.draft, exchange)?;
    let Some(Terms::Guild(guild)) = escrow.open(id)? else {
        require(is_a_tax, ErrorCode::NoGuild, "no guild has that id")?;
        return escrow.burn(Side::Player, money).map(|()| outcome);
    };
    let mut hall = Hall { id, guild };
    escrow.pay(Side::Player, Side::Holder(hall.id), money)?;
    hall.guild.note(VaultMove {
        by: None,
        template: TemplateId(0),
        change: money.cast_signed(),
        unix_ms: escrow.now_ms(),
    });
    hall.close(escrow);
    Ok(outcome)
}

fn count_withdrawal(
    guild: &mut Guild,
    (member, rank): (CharacterId, &Rank),
    (units, money): (u64, u64),
    day: u64,
) -> Result<(), Refusal> {
    /// Of those who withdraw in one day, who may have left since.
    const MAX_TAKERS: usize = 2000;
    // A node whose clock is behind must not turn the day back, and then on again.
    if day > guild.day {
        (guild.day, guild.withdrawn) = (day, Vec::new());
    }
    let index = guild.withdrawn.iter().position(|&(id, ..)| id == member);
    let (_, earlier_units, earlier_money) =
        index.map_or((member, 0, 0), |index| guild.withdrawn.swap_remove(index));
    let (all_units, all_money) = (earlier_units + units, earlier_money.saturating_add(money));
    let fits = |added: u64, all: u64, limit: u64| added == 0 || limit == 0 || all <= limit;
    let is_within =
        fits(units, all_units, rank.daily_units.into()) && fits(money, all_money, rank.daily_money);
    require(
        is_within && guild.withdrawn.len() < MAX_TAKERS,
        ErrorCode::DailyLimit,
        "that is more than your rank may take in a day",
    )?;
    guild.withdrawn.push((member, all_units, all_money));
    Ok(())
}
