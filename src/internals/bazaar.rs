//! A store that is filled with listings and letters, for `benches/holders.rs`.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, ensure};
use prost::Message;
use zoneline_content::{Content, Vocabulary};
use zoneline_model::{
    Asker, Business, CharacterId, ExchangeTerms, HolderId, Inquiry, MarketBusiness, OperationKey,
    Participant, Plan, Search, Transaction,
};
use zoneline_proto::frame::HEADER_BYTES;
use zoneline_proto::{CMarketSearchReq, Listing, SMailList, SMarketListings};

use crate::clock::now_ms;
use crate::settings::Config;
use crate::store::Store;

/// Each has this many listings, and as many letters.
const ROWS_A_CHARACTER: u64 = 20;

/// The demo world's items, in an empty database.
#[derive(Clone)]
pub struct Bazaar {
    store: Store,
    content: Arc<Content>,
    characters: u64,
}

impl Bazaar {
    /// Opens it as a server would.
    pub async fn open(url: &str) -> anyhow::Result<Self> {
        let Config { settings, content } = Config::load(None, &Vocabulary::default())?;
        let url = url.parse().map_err(|why| anyhow::anyhow!("{why}"))?;
        let mut store =
            Store::open(&url, &settings.database, content.catalog.clone(), now_ms)?.store;
        store.timeout = Duration::from_secs(120);
        store.store_catalog(content.catalog.clone()).await?;
        Ok(Self { store, content, characters: 0 })
    }

    /// Until it has so many listings, and as many letters.
    pub async fn fill(&mut self, rows: u64) -> anyhow::Result<()> {
        const CHARACTERS_A_STEP: u64 = 250;
        while self.characters * ROWS_A_CHARACTER < rows {
            let next = self.characters + 1..self.characters + 1 + CHARACTERS_A_STEP;
            self.store.stock_up(next, ROWS_A_CHARACTER).await?;
            self.characters += CHARACTERS_A_STEP;
        }
        Ok(self.store.gather_statistics().await?)
    }

    /// One page, as a player gets it.
    pub async fn search(&self, request: CMarketSearchReq) -> anyhow::Result<Vec<Listing>> {
        let CMarketSearchReq {
            template_id: template,
            name,
            kind,
            min_level,
            max_level,
            after,
            own,
        } = request;
        let search = Search { template, name, kind, min_level, max_level, after, is_for_own: own };
        Ok(self.ask::<SMarketListings>(Inquiry::Listings(search)).await?.listings)
    }

    /// Reads someone's letters.
    pub async fn open_a_mailbox(&self) -> anyhow::Result<()> {
        let letters = self.ask::<SMailList>(Inquiry::Letters { after: HolderId(0) }).await?.letters;
        ensure!(
            letters.len() as u64 >= ROWS_A_CHARACTER,
            "a mailbox has {} letters",
            letters.len()
        );
        Ok(())
    }

    /// Someone buys it.
    pub async fn buy(&self, listing: &Listing) -> anyhow::Result<()> {
        let purchase =
            MarketBusiness::Buy { listing: HolderId(listing.listing_id), price: listing.price };
        let buyer = std::iter::repeat_with(|| self.someone())
            .find(|id| listing.seller != format!("Trader{id}"));
        self.transact(buyer.context("no buyer")?, Business::Market(purchase).into()).await
    }

    /// An item operation that has nothing to do with the market.
    pub async fn spend_a_coin(&self) -> anyhow::Result<()> {
        self.transact(
            self.someone(),
            Plan::Exchange(ExchangeTerms { charge: 1, ..ExchangeTerms::default() }),
        )
        .await
    }

    async fn transact(&self, character: CharacterId, plan: Plan) -> anyhow::Result<()> {
        let key = OperationKey::new(rand::random(), OperationKey::SERVER, &[]);
        let participants = vec![Participant::of_server(character, key)];
        let transaction =
            Transaction { participants, ..Transaction::unattended("benchmark", plan, 0) };
        Ok(self.store.transact(transaction)?.wait(self.store.timeout).await?.verdict.map(drop)?)
    }

    async fn ask<R: Message + Default>(&self, inquiry: Inquiry) -> anyhow::Result<R> {
        let (id, content) = (self.someone(), self.content.clone());
        let frame = self.store.consult(move |books, now_ms| {
            content.answer(&Asker { id, now_ms, books, is_online: &|_| false }, &inquiry, "", 1)
        });
        Ok(R::decode(&frame.await?[HEADER_BYTES..])?)
    }

    fn someone(&self) -> CharacterId {
        CharacterId(rand::random_range(1..=self.characters))
    }
}
