//! A bot's round of the demo's mailbox, market and guild hall. Bots race for the same goods.

use zoneline_client::Mirror;
use zoneline_client::proto::c_act_req::Action;
use zoneline_client::proto::*;

use super::Trouble;
use super::hands::{Hands, MONEY, POTION, holdings, nearest};

const PLACES: [&str; 3] = ["Mailbox", "Market", "Guild Hall"];
/// All three are within reach of it.
const BETWEEN_THEM: Point = Point { x: 20.0, y: 18.0, z: None };
const GUILD_SIZE: usize = 10;
const PRICE: u64 = 3;
/// It keeps so much for its quests.
const POTIONS_KEPT: u32 = 4;
const MONEY_KEPT: u64 = 30;

pub(super) fn is_in_town(mirror: &Mirror) -> bool {
    mirror.zone().zone == "town"
}

/// Returns whether it is done. Until then, it walks.
pub(super) async fn run(hands: &mut Hands<'_>, catalog: &SCatalog) -> Result<bool, Trouble> {
    let (Some(mail), Some(market), Some(guilds)) =
        (&catalog.mail, &catalog.market, &catalog.guilds)
    else {
        return Ok(true);
    };
    let is_near = |name| {
        hands
            .look(|mirror| nearest(mirror, |entity| entity.name == name))
            .is_some_and(|(_, distance)| distance < catalog.reach - 0.5)
    };
    if !PLACES.into_iter().all(is_near) {
        return hands.act(Action::MoveTo(BETWEEN_THEM)).await.map(|()| false);
    }
    hands.act(Action::MoveTo(BETWEEN_THEM)).await?;
    use_the_vault(hands, guilds).await?;
    use_the_mail(hands, mail).await?;
    use_the_market(hands, market).await.map(|()| true)
}

pub(super) async fn take_letters(hands: &mut Hands<'_>) -> Result<(), Trouble> {
    for letter in hands.ask(CMailListReq::default()).await?.unwrap_or_default().letters {
        let take = CMailTakeReq { letter_id: letter.letter_id, ..Default::default() };
        hands.operate(take, holdings(&letter.items, letter.money)).await?;
    }
    Ok(())
}

async fn use_the_mail(hands: &mut Hands<'_>, terms: &MailTerms) -> Result<(), Trouble> {
    take_letters(hands).await?;
    let Some(item_instance_id) = spare_potion(hands) else { return Ok(()) };
    let letter = CMailSendReq {
        to: format!("{}{}", hands.bot.crew.name_prefix, hands.bot.number ^ 1),
        subject: "For the road".into(),
        items: vec![OfferedItem { item_instance_id, quantity: 1 }],
        money: 1,
        ..Default::default()
    };
    let is_sent = hands
        .operate(
            letter,
            [(POTION, -1), (MONEY, -i64::from(1 + terms.fee + terms.stack_fee))].into(),
        )
        .await?;
    hands.bot.crew.tally.load().letters += u64::from(is_sent);
    Ok(())
}

pub(super) async fn use_the_market(
    hands: &mut Hands<'_>,
    terms: &MarketTerms,
) -> Result<(), Trouble> {
    let listings = hands
        .ask(CMarketSearchReq { template_id: POTION, ..Default::default() })
        .await?
        .unwrap_or_default()
        .listings;
    if let Some(listing) =
        listings.into_iter().find(|it| it.seller != hands.bot.name && it.price == PRICE)
    {
        let mut change = holdings(&listing.item, 0);
        change.insert(MONEY, -PRICE.cast_signed());
        let buy =
            CMarketBuyReq { listing_id: listing.listing_id, price: PRICE, ..Default::default() };
        let is_bought = hands.operate(buy, change).await?;
        hands.bot.crew.tally.load().sales += u64::from(is_bought);
    }
    let Some(item_instance_id) = spare_potion(hands) else { return Ok(()) };
    let deposit = (PRICE as f64 * terms.deposit_percent / 100.0).ceil() as i64;
    let sell = CMarketSellReq { item_instance_id, quantity: 1, price: PRICE, ..Default::default() };
    hands.operate(sell, [(POTION, -1), (MONEY, -deposit)].into()).await.map(drop)
}

/// The first of each ten to come founds their guild, and opens it to the others.
async fn use_the_vault(hands: &mut Hands<'_>, terms: &GuildTerms) -> Result<(), Trouble> {
    let name = format!("{} {}", hands.bot.crew.name_prefix, hands.bot.number / GUILD_SIZE);
    let own = hands.ask(CGuildReq::default()).await?.unwrap_or_default();
    if own.name.is_empty() && hands.ask(CGuildAcceptReq { name: name.clone() }).await?.is_none() {
        hands
            .operate(
                CGuildCreateReq { name, ..Default::default() },
                [(MONEY, -i64::from(terms.fee))].into(),
            )
            .await?;
    }
    if own.admission() != Admission::Open {
        hands
            .ask(CGuildConfigureReq { admission: Admission::Open.into(), ranks: Vec::new() })
            .await?;
    }
    if let Some(item_instance_id) = spare_potion(hands) {
        let deposit =
            CGuildDepositReq { item_instance_id, quantity: 1, money: 1, ..Default::default() };
        hands.operate(deposit, [(POTION, -1), (MONEY, -1)].into()).await?;
    }
    let Some(stack) = hands.ask(CGuildVaultReq {}).await?.and_then(|mut vault| vault.items.pop())
    else {
        return Ok(());
    };
    let withdrawal = CGuildWithdrawReq {
        item_instance_id: stack.item_instance_id,
        quantity: 1,
        money: 1,
        ..Default::default()
    };
    let is_made = hands.operate(withdrawal, [(stack.template_id, 1), (MONEY, 1)].into()).await?;
    hands.bot.crew.tally.load().withdrawals += u64::from(is_made);
    Ok(())
}

fn spare_potion(hands: &Hands<'_>) -> Option<u64> {
    let has_money = hands.look(|mirror| mirror.inventory().money > MONEY_KEPT);
    hands
        .in_bag(POTION)
        .filter(|stack| has_money && stack.quantity > POTIONS_KEPT)
        .map(|stack| stack.item_instance_id)
}
