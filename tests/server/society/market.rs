use futures_util::future::join_all;

use super::*;

on_every_database!(
    a_race_for_a_listing_has_one_winner_and_pays_the_seller_once,
    an_auction_holds_each_bid_and_ends_once_with_two_servers_at_it,
    an_order_is_filled_in_parts_and_gives_back_the_rest,
    a_search_goes_in_pages_from_the_cheapest_unit,
);

const TAXED: &str = "mail = {}\nmarket = { deposit_percent = 10, tax_percent = 5 }";

fn purchase(listing_id: u64, price: u64) -> CMarketBuyReq {
    CMarketBuyReq { listing_id, price, ..Default::default() }
}

fn bid(listing_id: u64, amount: u64) -> CMarketBidReq {
    CMarketBidReq { listing_id, amount, ..Default::default() }
}

fn cancel(listing_id: u64) -> CMarketCancelReq {
    CMarketCancelReq { listing_id, ..Default::default() }
}

async fn a_race_for_a_listing_has_one_winner_and_pays_the_seller_once(backend: Backend) {
    let server = Server::on(backend, TAXED).await;
    let (twin, ann) = (server.twin().await, server.player("Ann").await);
    let mut buyers = Vec::new();
    for number in 0..6 {
        buyers.push(
            player(
                [server.address(), twin.endpoints["game"]][number % 2],
                &format!("Buyer{number}"),
            )
            .await,
        );
    }
    let listing = ann.operate(sale(&ann, SWORD, 1, 40)).await.unwrap().holder_id;
    assert_eq!(refusal(&buyers[0], purchase(listing, 39)).await, ErrorCode::PriceChanged);
    assert_eq!(refusal(&buyers[0], cancel(listing)).await, ErrorCode::NotYours);
    assert_eq!(refusal(&ann, purchase(listing, 40)).await, ErrorCode::InvalidArgument);
    let results = join_all(buyers.iter().map(|buyer| buyer.operate(purchase(listing, 40)))).await;
    let losers = results.into_iter().filter_map(Result::err).map(|error| error.code().unwrap());
    assert_eq!(Vec::from_iter(losers), [ErrorCode::NoSuchListing; 5]);
    assert_eq!(
        buyers
            .iter()
            .map(|buyer| (units(buyer, SWORD), money(buyer)))
            .filter(|it| *it == (2, 60))
            .count(),
        1
    );
    assert_eq!(collect(&ann, 1).await, [Occasion::Sold]);
    assert_eq!(money(&ann), 138);

    let listing = ann.operate(sale(&ann, ORE, 5, 10)).await.unwrap().holder_id;
    let (cancelled, bought) =
        tokio::join!(ann.operate(cancel(listing)), buyers[1].operate(purchase(listing, 10)));
    assert_ne!(cancelled.is_ok(), bought.is_ok());
    assert_eq!(units(&ann, ORE) + units(&buyers[1], ORE), 10);
    let day = ann.call(CMarketHistoryReq { template_id: SWORD }).await.unwrap().days[0];
    assert_eq!((day.units, day.money, day.lowest), (1, 40, 40.0));
    server.assert_clean_audit().await;
}

async fn an_auction_holds_each_bid_and_ends_once_with_two_servers_at_it(backend: Backend) {
    let mut server = Server::on(backend, TAXED).await;
    let _twin = server.twin().await;
    let [ann, bob, cat] = players(&server, ["Ann", "Bob", "Cat"]).await;
    let auction = ann
        .operate(CMarketSellReq { first_bid: 20, ..sale(&ann, SWORD, 1, 0) })
        .await
        .unwrap()
        .holder_id;
    ann.operate(sale(&ann, ORE, 2, 10)).await.unwrap();
    assert_eq!(refusal(&bob, bid(auction, 19)).await, ErrorCode::PriceChanged);
    assert_eq!(refusal(&bob, purchase(auction, 0)).await, ErrorCode::InvalidArgument);
    bob.operate(bid(auction, 20)).await.unwrap();
    assert_eq!(refusal(&cat, bid(auction, 20)).await, ErrorCode::PriceChanged);
    assert_eq!(refusal(&ann, cancel(auction)).await, ErrorCode::WrongState);
    cat.operate(bid(auction, 40)).await.unwrap();
    let own =
        cat.call(CMarketSearchReq { own: true, ..Default::default() }).await.unwrap().listings;
    assert_eq!((own.len(), own[0].bid, own[0].least_bid, own[0].is_own_bid), (1, 40, 42, true));

    end_everything(&server, 2);
    server.crash_and_restart().await;
    let [ann, bob, cat] = players(&server, ["Ann", "Bob", "Cat"]).await;
    assert_eq!(collect(&ann, 2).await, [Occasion::Sold, Occasion::Expired]);
    assert_eq!(
        [collect(&bob, 1).await, collect(&cat, 1).await],
        [[Occasion::Outbid], [Occasion::Bought]]
    );
    assert_eq!(
        [&ann, &bob, &cat].map(|it| (units(it, SWORD), money(it))),
        [(0, 137), (1, 100), (2, 60)]
    );
    assert_eq!((units(&ann, ORE), server.sql().count("holders")), (5, 0));
    server.assert_clean_audit().await;
}

async fn an_order_is_filled_in_parts_and_gives_back_the_rest(backend: Backend) {
    let server = Server::on(backend, TAXED).await;
    let [ann, bob] = players(&server, ["Ann", "Bob"]).await;
    let order = |quantity, unit_price| CMarketOrderReq {
        template_id: ORE,
        quantity,
        unit_price,
        ..Default::default()
    };
    assert_eq!(refusal(&ann, order(4, u64::MAX / 2)).await, ErrorCode::NotEnoughMoney);
    let cheap = ann.operate(order(1, 2)).await.unwrap().holder_id;
    let order_id = ann.operate(order(4, 10)).await.unwrap().holder_id;
    let orders = bob.call(CMarketOrdersReq::default()).await.unwrap().orders;
    assert_eq!(
        Vec::from_iter(orders.iter().map(|it| (it.order_id, &*it.buyer))),
        [(order_id, "Ann"), (cheap, "Ann")]
    );
    let fill = |template, quantity| CMarketFillReq {
        order_id,
        item_instance_id: stack_of(&bob, template),
        quantity,
        unit_price: 10,
        ..Default::default()
    };
    assert_eq!(refusal(&bob, fill(POTION, 1)).await, ErrorCode::UnsuitableItem);
    assert_eq!(refusal(&bob, fill(ORE, 5)).await, ErrorCode::BadQuantity);
    bob.operate(fill(ORE, 3)).await.unwrap();
    ann.operate(cancel(cheap)).await.unwrap();
    end_everything(&server, 3);
    assert_eq!(collect(&ann, 2).await, [Occasion::Bought, Occasion::Expired]);
    assert_eq!([&ann, &bob].map(|it| (units(it, ORE), money(it))), [(8, 70), (2, 128)]);
    server.assert_clean_audit().await;
}

async fn a_search_goes_in_pages_from_the_cheapest_unit(backend: Backend) {
    let server = Server::on(backend, "mail = {}\nmarket.max_listings = 62").await;
    let ann = server.player("Ann").await;
    server.grant(&ann, ORE, 60).await;
    for price in [7; 55].into_iter().chain([9, 3, 8, 5, 6]) {
        ann.operate(sale(&ann, ORE, 1, price)).await.unwrap();
    }
    ann.operate(sale(&ann, POTION, 10, 10)).await.unwrap();
    ann.operate(sale(&ann, SWORD, 1, 50)).await.unwrap();
    assert_eq!(refusal(&ann, sale(&ann, ORE, 1, 1)).await, ErrorCode::TooMany);

    let prices = async |mut request: CMarketSearchReq| {
        let mut found = std::collections::BTreeMap::new();
        loop {
            let page = ann.call(request.clone()).await.unwrap();
            assert!(page.listings.len() <= 50);
            page.listings.iter().for_each(|it| {
                assert!(found.insert(it.listing_id, (found.len(), it.price)).is_none())
            });
            if page.next.is_empty() {
                return Vec::from_iter(
                    std::collections::BTreeMap::from_iter(found.into_values()).into_values(),
                );
            }
            request.after = page.next;
        }
    };
    let (any, ore) = (CMarketSearchReq::default, [&[3, 5, 6][..], &[7; 55], &[8, 9]].concat());
    assert_eq!(prices(any()).await, [&[10][..], &ore, &[50]].concat());
    assert_eq!(prices(CMarketSearchReq { template_id: ORE, ..any() }).await, ore);
    assert_eq!(
        prices(CMarketSearchReq { name: " OR".into(), ..any() }).await,
        [&ore[..], &[50]].concat()
    );
    assert_eq!(prices(CMarketSearchReq { own: true, ..any() }).await.len(), 62);
    for nothing in [
        CMarketSearchReq { name: "%".into(), ..any() },
        CMarketSearchReq { min_level: 2, ..any() },
        CMarketSearchReq { kind: "hat".into(), ..any() },
    ] {
        assert!(prices(nothing).await.is_empty());
    }
    assert_eq!(
        code(ann.call(CMarketSearchReq { after: vec![1], ..any() }).await),
        ErrorCode::InvalidArgument
    );

    // An operator's second page stays the same when the first one's last row has gone.
    let first = server.process.order(&["holders", "listing"]).await;
    let second = ["holders", "listing", "--after", first["next"].as_str().unwrap()];
    let before = server.process.order(&second).await;
    let listing_id = first["holders"][49]["id"].as_u64().unwrap();
    ann.operate(CMarketCancelReq { listing_id, ..Default::default() }).await.unwrap();
    assert_eq!(before["holders"].as_array().unwrap().len(), 12);
    assert_eq!(server.process.order(&second).await, before);

    // No writer holds a search up.
    let _held = server.hold_writes();
    assert_eq!(prices(any()).await.len(), 61);
}
