//! A bot of `world` that stands by a vendor, and in turn uses the market, chats, shops and reads
//! its mail.

use zoneline_client::proto::c_act_req::Action;
use zoneline_client::proto::*;

use super::hands::{Hands, MONEY, nearest};
use super::{Trouble, errands};

const TURNS_A_DEED: usize = 6;
const DEEDS: usize = 4;
/// The share of lines that go to the whole zone, and not only to those nearby.
const SHOUTS: f64 = 0.03;

pub(super) struct Shopper {
    reach: f32,
    market: MarketTerms,
    /// What a vendor pays, by template.
    values: Vec<(u32, u32)>,
    turn: usize,
}

impl Shopper {
    pub(super) async fn arrive(hands: &mut Hands<'_>, catalog: &SCatalog) -> Result<Self, Trouble> {
        let arrival = hands.ask(CCustomReq { kind: "go_to_town".into(), body: Vec::new() }).await?;
        arrival.ok_or(Trouble::Violation("the script did not send it to town".into()))?;
        Ok(Self {
            reach: catalog.reach,
            market: catalog.market.clone().unwrap_or_default(),
            values: catalog.templates.iter().map(|it| (it.template_id, it.value)).collect(),
            // The numbers of shoppers have no factor in common with the length of their round.
            turn: hands.bot.number,
        })
    }

    pub(super) async fn take_a_turn(&mut self, hands: &mut Hands<'_>) -> Result<(), Trouble> {
        self.turn += 1;
        if !self.turn.is_multiple_of(TURNS_A_DEED) {
            return Ok(());
        }
        match self.turn / TURNS_A_DEED % DEEDS {
            0 => errands::use_the_market(hands, &self.market).await,
            1 => {
                let is_shout = rand::random_bool(SHOUTS);
                let channel = if is_shout { ChatChannel::Zone } else { ChatChannel::Nearby };
                hands.say(channel, "Potions for sale, and cheaper than the last lot").await
            }
            2 => self.shop(hands).await,
            _ => errands::take_letters(hands).await,
        }
    }

    /// Buys the vendor's ware, or sells it again. The first time, it may only walk up to the stall.
    async fn shop(&self, hands: &mut Hands<'_>) -> Result<(), Trouble> {
        let stall = hands.look(|mirror| {
            let (id, distance) = nearest(mirror, |entity| entity.kind() == EntityKind::Vendor)?;
            Some((id, distance, mirror.position_at(mirror.entity(id)?, 0.0)))
        });
        let Some((entity_id, distance, place)) = stall else { return Ok(()) };
        if distance >= self.reach {
            let [x, y] = place.map(|at| at + rand::random_range(-0.6..0.6) * self.reach);
            return hands.act(Action::MoveTo(Point { x, y, z: None })).await;
        }
        let vendor = hands.ask(CVendorOpenReq { entity_id }).await?.unwrap_or_default();
        let Some(&Ware { template_id, price, .. }) = vendor.wares.first() else { return Ok(()) };
        let Some(InventoryItem { item_instance_id, .. }) = hands.in_bag(template_id) else {
            let buy = CBuyReq { entity_id, template_id, quantity: 1, ..Default::default() };
            let change = [(template_id, 1), (MONEY, -i64::from(price))];
            return hands.operate(buy, change.into()).await.map(drop);
        };
        let value = self.values.iter().find(|it| it.0 == template_id).map_or(0, |it| it.1);
        let sell = CSellReq { entity_id, item_instance_id, quantity: 1, ..Default::default() };
        hands.operate(sell, [(template_id, -1), (MONEY, value.into())].into()).await.map(drop)
    }
}
