//! A player's random dealings with mail, the market, a guild and the world's script.
//!
//! Each looks first, and mostly acts on what it saw. All want the same few things, so they race.

use zoneline_proto::*;

use super::Run;
use super::goods::Effect;
use super::line::{Line, Prepared};
use super::world::{CHARACTERS, GUILD_FEE, LETTER_FEE, POTION, name_of};

/// Every price is a multiple of this.
pub(super) const PRICE_STEP: u64 = 10;
const GUILD: &str = "Ratters";

/// Returns the operation to send, if that is what it comes to.
pub(super) async fn run_one(run: &Run, line: &mut Line) -> Option<Prepared> {
    match run.pick(16) {
        0 | 1 => Some(send_a_letter(run, line)),
        2..5 => open_a_letter(run, line).await,
        5 | 6 => Some(list_a_stack(run, line)),
        7..10 => answer_a_listing(run, line).await,
        10 => deal_by_order(run, line).await,
        11..14 => use_the_vault(run, line).await,
        _ => line.request(CCustomReq { kind: "relic".into(), body: Vec::new() }).await,
    }
}

fn ending(holder: u64) -> Effect {
    Effect { ends: Some(holder), ..Effect::default() }
}

fn costing(fee: i64) -> Effect {
    Effect { money: -fee, ..Effect::default() }
}

fn send_a_letter(run: &Run, line: &Line) -> Prepared {
    let (InventoryItem { item_instance_id, .. }, quantity) = line.any_part_of_a_stack();
    let letter = CMailSendReq {
        to: name_of(run.pick(CHARACTERS)),
        items: vec![OfferedItem { item_instance_id, quantity }],
        money: run.pick(4) as u64,
        price: if run.one_in(3) { PRICE_STEP } else { 0 },
        ..Default::default()
    };
    line.prepare(letter, costing(LETTER_FEE))
}

async fn open_a_letter(run: &Run, line: &mut Line) -> Option<Prepared> {
    let ServerMessage::MailList(list) = line.call(CMailListReq::default()).await? else {
        return None;
    };
    let &Letter { letter_id, price, .. } = run.any(list.letters.iter())?;
    if run.one_in(5) {
        return line.request(CMailReturnReq { letter_id }).await;
    }
    Some(line.prepare(CMailTakeReq { letter_id, price, ..Default::default() }, ending(letter_id)))
}

fn list_a_stack(run: &Run, line: &Line) -> Prepared {
    let (InventoryItem { item_instance_id, .. }, quantity) = line.any_part_of_a_stack();
    let (price, first_bid) = (PRICE_STEP * (1 + run.pick(2) as u64), run.pick(2) as u64);
    let offer =
        CMarketSellReq { item_instance_id, quantity, price, first_bid, ..Default::default() };
    line.prepare(offer, Effect::default())
}

async fn answer_a_listing(run: &Run, line: &mut Line) -> Option<Prepared> {
    let ServerMessage::MarketListings(found) = line.call(CMarketSearchReq::default()).await? else {
        return None;
    };
    let listing = run.any(found.listings.iter().take(2))?;
    let &Listing { listing_id, price, least_bid, .. } = listing;
    Some(if listing.seller == name_of(line.character) && run.one_in(2) {
        line.prepare(CMarketCancelReq { listing_id, ..Default::default() }, ending(listing_id))
    } else if least_bid > 0 && run.one_in(2) {
        let bid = CMarketBidReq { listing_id, amount: least_bid, ..Default::default() };
        line.prepare(bid, Effect::default())
    } else {
        let underpays = run.one_in(4);
        let price = price - u64::from(underpays);
        let purchase = CMarketBuyReq { listing_id, price, ..Default::default() };
        line.prepare(purchase, Effect { underpays, ..ending(listing_id) })
    })
}

async fn deal_by_order(run: &Run, line: &mut Line) -> Option<Prepared> {
    let ServerMessage::MarketOrders(found) = line.call(CMarketOrdersReq::default()).await? else {
        return None;
    };
    let Some(&Order { order_id, unit_price, .. }) = run.any(found.orders.iter()) else {
        let order = CMarketOrderReq {
            template_id: POTION,
            quantity: 2,
            unit_price: 3,
            ..Default::default()
        };
        return Some(line.prepare(order, Effect::default()));
    };
    let potion = line.inventory.items.iter().find(|item| item.template_id == POTION)?;
    let item_instance_id = potion.item_instance_id;
    let sale = CMarketFillReq {
        order_id,
        item_instance_id,
        quantity: 1,
        unit_price,
        ..Default::default()
    };
    Some(line.prepare(sale, Effect::default()))
}

async fn use_the_vault(run: &Run, line: &mut Line) -> Option<Prepared> {
    let ServerMessage::GuildVault(vault) = line.call(CGuildVaultReq {}).await? else {
        return join_the_guild(line).await;
    };
    if run.one_in(12) {
        return line.request(CGuildLeaveReq {}).await;
    }
    if run.one_in(3) {
        line.request(CGuildInviteReq { character_name: name_of(run.pick(CHARACTERS)) }).await;
    }
    Some(match run.any(vault.items.iter()).filter(|_| run.one_in(2)) {
        Some(&InventoryItem { item_instance_id, quantity, .. }) => {
            let money = vault.money;
            let all = CGuildWithdrawReq { item_instance_id, quantity, money, ..Default::default() };
            line.prepare(all, Effect::default())
        }
        None => {
            let (InventoryItem { item_instance_id, .. }, quantity) = line.any_part_of_a_stack();
            let part =
                CGuildDepositReq { item_instance_id, quantity, money: 2, ..Default::default() };
            line.prepare(part, Effect::default())
        }
    })
}

/// Or founds it.
async fn join_the_guild(line: &mut Line) -> Option<Prepared> {
    let ServerMessage::Error(_) = line.call(CGuildAcceptReq { name: GUILD.into() }).await? else {
        return None;
    };
    let founding = CGuildCreateReq { name: GUILD.into(), ..Default::default() };
    Some(line.prepare(founding, costing(GUILD_FEE)))
}
