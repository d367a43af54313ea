//! Requests about listings, auctions and orders.

use zoneline_content::MarketSettings;
use zoneline_model::{
    Business, ErrorCode, HolderId, Inquiry, ItemId, MarketBusiness, MarketTerms, Refusal, Search,
    TemplateId, require,
};
use zoneline_proto::{
    CMarketBidReq, CMarketBuyReq, CMarketFillReq, CMarketOrderReq, CMarketSearchReq, CMarketSellReq,
};

use super::proposal::{Proposal, Proposed, Visitor};
use crate::attempt::Attempt;
use crate::event::Event;

/// Well past any item's name.
const MAX_SEARCH_BYTES: usize = 400;

pub(crate) struct MarketRequests<'a> {
    visitor: Visitor<'a>,
    settings: &'a MarketSettings,
    max_letters: u32,
}

impl<'a> MarketRequests<'a> {
    pub(crate) fn of(visitor: Visitor<'a>) -> Result<Self, Refusal> {
        let society = &visitor.facts.content.society;
        let (settings, max_letters) = (society.market()?, society.mail()?.max_letters);
        visitor.require_near(&settings.at).map(|()| Self { visitor, settings, max_letters })
    }

    pub(crate) fn search(
        &self,
        request: CMarketSearchReq,
        among: fn(Search) -> Inquiry,
    ) -> Result<Inquiry, Refusal> {
        let CMarketSearchReq { template_id, name, kind, min_level, max_level, after, own } =
            request;
        let fits = name.len().max(kind.len()).max(after.len()) <= MAX_SEARCH_BYTES;
        require(fits, ErrorCode::InvalidArgument, "that is too long to search for")?;
        Ok(among(Search {
            template: template_id,
            name,
            kind,
            min_level,
            max_level,
            after,
            is_for_own: own,
        }))
    }

    pub(crate) fn history(&self, template: u32) -> Inquiry {
        Inquiry::Prices(TemplateId(template))
    }

    pub(crate) fn sell(&self, request: &CMarketSellReq) -> Proposed {
        let CMarketSellReq { item_instance_id: item, quantity, price, first_bid, hours, .. } =
            *request;
        let (template, terms) = (self.visitor.template_of(item)?, self.terms(hours)?);
        let business =
            MarketBusiness::Sell { item: ItemId(item), quantity, price, first_bid, terms };
        // The least that it can go for.
        let price = if first_bid > 0 { first_bid } else { price };
        let event = Event::Listed { player: self.visitor.player, template, quantity, price };
        Proposal::of(Business::Market(business), Attempt::List { template, quantity, price }, event)
    }

    pub(crate) fn buy(
        &self,
        &CMarketBuyReq { listing_id: listing, price, .. }: &CMarketBuyReq,
    ) -> Proposed {
        let business = MarketBusiness::Buy { listing: HolderId(listing), price };
        let event =
            Event::ListingBought { player: self.visitor.player, template: 0, quantity: 0, price };
        Proposal::of(Business::Market(business), Attempt::BuyListing { listing, price }, event)
    }

    pub(crate) fn bid(
        &self,
        &CMarketBidReq { listing_id: listing, amount, .. }: &CMarketBidReq,
    ) -> Proposed {
        let business = MarketBusiness::Bid {
            listing: HolderId(listing),
            amount,
            max_letters: self.max_letters,
        };
        let event = Event::BidPlaced { player: self.visitor.player, listing, amount };
        Proposal::of(Business::Market(business), Attempt::Bid { listing, amount }, event)
    }

    pub(crate) fn cancel(&self, listing: u64) -> Proposed {
        let event = Event::ListingCancelled { player: self.visitor.player, listing };
        Proposal::of(
            Business::Market(MarketBusiness::Cancel(HolderId(listing))),
            Attempt::CancelListing { listing },
            event,
        )
    }

    pub(crate) fn order(&self, request: &CMarketOrderReq) -> Proposed {
        let CMarketOrderReq { template_id: template, quantity, unit_price, hours, .. } = *request;
        let business = MarketBusiness::Order {
            template: TemplateId(template),
            quantity,
            unit_price,
            terms: self.terms(hours)?,
        };
        let event = Event::Ordered { player: self.visitor.player, template, quantity, unit_price };
        Proposal::of(
            Business::Market(business),
            Attempt::Order { template, quantity, unit_price },
            event,
        )
    }

    pub(crate) fn fill(&self, request: &CMarketFillReq) -> Proposed {
        let CMarketFillReq { order_id, item_instance_id: item, quantity, unit_price, .. } =
            *request;
        let template = self.visitor.template_of(item)?;
        let business = MarketBusiness::Fill {
            order: HolderId(order_id),
            item: ItemId(item),
            quantity,
            unit_price,
        };
        let event =
            Event::OrderFilled { player: self.visitor.player, template, quantity, unit_price };
        Proposal::of(
            Business::Market(business),
            Attempt::FillOrder { template, quantity, unit_price },
            event,
        )
    }

    fn terms(&self, hours: u32) -> Result<MarketTerms, Refusal> {
        let MarketSettings { deposit_percent, tax_percent, hours: longest, max_listings, .. } =
            *self.settings;
        require(
            f64::from(hours) <= longest,
            ErrorCode::InvalidArgument,
            "nothing stays on the market that long",
        )?;
        let lifetime_ms = (if hours == 0 { longest } else { hours.into() } * 3_600_000.0) as u64;
        Ok(MarketTerms {
            deposit_percent,
            tax_percent,
            lifetime_ms,
            max_listings,
            max_letters: self.max_letters,
        })
    }
}
