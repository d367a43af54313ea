//! Fills an empty database for a benchmark, far faster than players could. It writes no ledger.

use std::ops::Range;

use diesel::connection::SimpleConnection;
use rand::seq::IndexedRandom;
use zoneline_model::{
    CharacterId, Holder, HolderId, Item, ItemId, Letter, Listing, Refusal, Rng, SocietyChanges,
    Terms,
};
use zoneline_proto::Occasion;

use super::Store;
use super::connection::Db;
use super::holders::LockedHolders;
use super::writes::Writes;

const LIFETIME_MS: u64 = 30 * 86_400_000;

impl Store {
    /// Makes characters of these ids, each with so many listings, and as many letters.
    pub(crate) async fn stock_up(&self, ids: Range<u64>, each: u64) -> Result<(), Refusal> {
        self.run(move |session| {
            let (now_ms, first_id) = (session.now_ms, session.item_ids.start);
            session.use_item_ids_below(first_id + 4 * each * (ids.end - ids.start))?;
            let rows = |row: fn(u64) -> String| Vec::from_iter(ids.clone().map(row)).join(",");
            session.db.batch_execute(&format!(
                "INSERT INTO accounts (account_id, login) VALUES {};
                 INSERT INTO characters (character_id, account_id, name, name_key, zone, health) VALUES {};
                 INSERT INTO character_inventories (character_id, capacity, money, revision) VALUES {}",
                rows(|id| format!("({id}, 'trader{id}')")),
                rows(|id| format!("({id}, {id}, 'Trader{id}', 'trader{id}', 'town', 100)")),
                rows(|id| format!("({id}, 40, 1000000, 0)")),
            ))?;
            let (templates, mut rng) = (Vec::from_iter(session.catalog.iter()), rand::make_rng::<Rng>());
            let (mut changes, mut numbers) = (SocietyChanges::default(), first_id..);
            let mut new_id = || numbers.next().unwrap_or_default();
            // In turns, so that one character's rows lie apart, as they do in a real world.
            for (round, owner) in (0..2 * each).flat_map(|round| ids.clone().map(move |id| (round, CharacterId(id)))) {
                let template = *templates.choose(&mut rng).ok_or(Refusal::INTERNAL)?;
                let item = Item { id: ItemId(new_id()), ..Item::roll(template, 1, &mut rng) };
                let expires_ms = now_ms + LIFETIME_MS;
                let terms = if round % 2 == 0 {
                    let price = u64::from(template.value) + rand::random_range(1..1000);
                    Terms::Listing(Listing { seller: owner, template: template.id, quantity: 1, price, auction: None, tax_percent: 5.0, expires_ms })
                } else {
                    let plain = Letter::new(owner, Occasion::Unspecified, "For the road", now_ms);
                    let from = Some(CharacterId(rand::random_range(1..ids.end)));
                    Terms::Letter(Letter { from, text: "Take care. ".repeat(10), expires_ms: Some(expires_ms), is_announced: true, ..plain })
                };
                changes.holders.push((None, Some(Holder { id: HolderId(new_id()), money: 0, items: vec![item], terms })));
            }
            let (mut holders, mut writes) = (LockedHolders::default(), Writes::new(now_ms));
            holders.write(session.db, &changes, now_ms)?;
            holders.flush(session.db, &mut writes, now_ms)?;
            Ok(writes.flush(session.db)?)
        })
        .await
    }

    /// As PostgreSQL does by itself within minutes. The others need no such thing.
    pub(crate) async fn gather_statistics(&self) -> Result<(), Refusal> {
        self.run(|session| match session.db {
            #[cfg(feature = "postgres")]
            Db::Postgres(_) => Ok(session.db.batch_execute("ANALYZE")?),
            #[cfg(feature = "mariadb")]
            Db::Mariadb(_) => Ok(()),
            Db::Sqlite(_) => Ok(()),
        })
        .await
    }
}
