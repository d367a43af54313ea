//! Items' own text, currencies, levels and the terms of a sale, on every database.

use crate::harness::*;
use crate::scripts::{ask, install};
use crate::trade;
use crate::world_checks::check_path;

on_every_database!(
    an_items_text_stays_through_every_move_until_its_maker_is_erased,
    a_currency_is_spent_traded_and_audited,
);

const TOKEN: u32 = 7;
const WORDS: &str = "=1+1; <b>\"Zoë's\" 剑🗡</b> \\";

fn sword(client: &Client) -> InventoryItem {
    inventory(client)
        .items
        .into_iter()
        .find(|item| !item.text.is_empty())
        .expect("no item has text")
}

async fn hand_over(giver: &Client, taker: &Client, item: &InventoryItem) {
    trade::open(giver, taker).await;
    let items =
        vec![OfferedItem { item_instance_id: item.item_instance_id, quantity: item.quantity }];
    giver
        .call(CTradeOfferReq { trade_id: trade::trade(giver).trade_id, items, money: 0 })
        .await
        .unwrap();
    for client in [giver, taker] {
        trade::lock(client).await;
    }
    for client in [giver, taker] {
        assert_eq!(trade::confirm(client).await, ErrorCode::None);
    }
    for client in [giver, taker] {
        trade::await_state(client, TradeState::Completed).await;
        client.call(CInventorySnapshotReq {}).await.unwrap();
    }
}

async fn an_items_text_stays_through_every_move_until_its_maker_is_erased(backend: Backend) {
    let mut server = Server::on(backend, "").await;
    server
        .write("recipes.toml", &server.read("recipes.toml").replace("money = 3", "signed = true"));
    let script = format!(
        "zone.on_message('engrave', function(me)
            for _, item in me:items() do
                if item.text.maker then return me:exchange({{ reason = 'engraving', inscribe = {{ [item.id] = {{ words = [[{WORDS}]] }} }} }}).code or 'done' end
            end
        end)"
    );
    install(&server, &script).await;
    let (ann, bob) = (server.player("Annabel").await, server.player("Bob").await);
    ann.operate(CCraftReq { recipe: "sword".into(), ..Default::default() }).await.unwrap();
    assert_eq!(ask(&ann, "engrave").await.unwrap(), "done");
    ann.call(CInventorySnapshotReq {}).await.unwrap();
    let text =
        |maker: &str| [("maker".into(), maker.into()), ("words".into(), WORDS.into())].into();
    assert_eq!(sword(&ann).text, text("Annabel"));

    let (entity_id, item_instance_id) =
        (entity_named(&ann, "Vendor").await, sword(&ann).item_instance_id);
    ann.operate(CSellReq { entity_id, item_instance_id, quantity: 1, ..Default::default() })
        .await
        .unwrap();
    let sale_id = ann.call(CVendorOpenReq { entity_id }).await.unwrap().buy_back[0].sale_id;
    ann.operate(CBuyBackReq { entity_id, sale_id, ..Default::default() }).await.unwrap();
    assert!(ann.operate(CBuyBackReq { entity_id, sale_id, ..Default::default() }).await.is_err());
    assert_eq!(inventory(&ann).money, 100);
    let item_instance_id = sword(&ann).item_instance_id;
    ann.operate(CDropReq { item_instance_id, quantity: 1, ..Default::default() }).await.unwrap();
    let entity_id = entity_named(&ann, "Sword").await;
    ann.operate(CTakeAllReq { entity_id, ..Default::default() }).await.unwrap();
    hand_over(&ann, &bob, &sword(&ann)).await;

    server.crash_and_restart().await;
    let bob = server.player("Bob").await;
    assert_eq!(sword(&bob).text, text("Annabel"));
    server.process.order(&["erase", "Annabel"]).await;
    assert_eq!(code(bob.operate(moving(&bob, 0, 9, 1)).await), ErrorCode::RevisionMismatch);
    assert_eq!(sword(&bob).text, text("[erased]"));
    server.assert_clean_audit().await;
    server.sql().run(
        "UPDATE item_instances SET item_text = '{\"maker\":\"Bob\"}' WHERE item_text IS NOT NULL",
    );
    assert_eq!(server.audit(&[]).await.0, 1);
}

async fn a_currency_is_spent_traded_and_audited(backend: Backend) {
    let server = Server::on(backend, "").await;
    server.write("items.csv", &(server.read("items.csv") + "7,Token,20,0,0,0,,,,,,\n"));
    server.write(
        "vendors.toml",
        "[vendor.shop]\nsells = [{ template = 5, price = 4, currency = 7 }]",
    );
    server.patch("items.currencies = [7]");
    server.process.order(&["reload"]).await;
    let (ann, bob) = (server.player("Ann").await, server.player("Bob").await);
    let purse = |client: &Client| {
        inventory(client).purse.iter().map(|it| (it.template_id, it.quantity)).collect::<Vec<_>>()
    };
    server.grant(&ann, TOKEN, 10).await;
    assert_eq!((purse(&ann), bag(&ann).len()), (vec![(TOKEN, 10)], 3));
    server.process.refused(&["grant", "Ann", "7", "11"]).await;

    let entity_id = entity_named(&ann, "Vendor").await;
    let buy = |quantity, max_price, currency| CBuyReq {
        entity_id,
        template_id: SHIELD,
        quantity,
        max_price,
        currency,
        ..Default::default()
    };
    assert_eq!(refusal(&ann, buy(1, 3, TOKEN)).await, ErrorCode::PriceChanged);
    assert_eq!(refusal(&ann, buy(1, 99, 0)).await, ErrorCode::PriceChanged);
    refusal(&ann, buy(3, 0, 0)).await;
    ann.operate(buy(2, 4, TOKEN)).await.unwrap();
    assert_eq!((purse(&ann), inventory(&ann).money), (vec![(TOKEN, 2)], 100));
    hand_over(&ann, &bob, &inventory(&ann).purse[0]).await;
    assert_eq!((purse(&ann), purse(&bob)), (vec![], vec![(TOKEN, 2)]));

    server.assert_clean_audit().await;
    server.sql().run("UPDATE item_instances SET quantity = 9 WHERE template_id = 7");
    assert_eq!(server.audit(&[]).await.0, 1);
}

#[tokio::test]
async fn new_columns_are_notes_until_the_world_names_them() {
    let server = Server::start("").await;
    let items = server.read("items.csv").replacen('\n', ",Kind,Rarity,Required Level\n", 1);
    server.write("items.csv", &items.replace("1,1000000", "1,1000000,Blade,RARE,2"));
    assert_eq!(check_path(server.world.path()).await.1["items"][2].get("kind"), None);
    server.patch(
        "items = { columns = ['kind', 'rarity', 'required_level'], rarities = ['common', 'rare'] }",
    );
    server.process.order(&["reload"]).await;
    for (name, progress, is_refused) in
        [("Ann", "{}", true), ("Bob", r#"{"experience":100}"#, false)]
    {
        let client = server.player_with(name, &format!("progress = '{progress}'")).await;
        let catalog = client.call(CCatalogReq::default()).await.unwrap();
        let blade = catalog.templates.iter().find(|it| it.template_id == SWORD).unwrap();
        assert_eq!((&*blade.kind, &*blade.rarity, blade.required_level), ("blade", "rare", 2));
        let worn = client
            .operate(CEquipReq { item_instance_id: id_at(&client, 2), ..Default::default() })
            .await;
        assert_eq!(
            worn.err().and_then(|error| error.code()),
            is_refused.then_some(ErrorCode::LevelTooLow)
        );
    }
}
