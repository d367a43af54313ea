//! What support staff do to a player's goods, name and data.

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::harness::*;
use crate::reports::{report, say};
use crate::trade;

on_every_database!(
    revoke_takes_all_or_nothing_once_for_each_key_online_and_offline,
    a_trade_is_reversed_whole_or_not_at_all,
    l11_a_client_cannot_use_up_a_key_and_a_key_pays_a_name_once,
    a_new_password_ends_the_old_one_and_its_sessions,
    a_character_is_renamed_and_its_account_lists_its_names_and_sanctions,
    export_gives_an_accounts_data_and_erase_leaves_no_trace_of_its_names,
    the_economy_shows_what_was_made_and_destroyed_also_after_pruning,
);

async fn stored_inventory(client: &Client) -> (Vec<(u32, u32, u32)>, u64) {
    let snapshot = client.call(CInventorySnapshotReq {}).await.unwrap();
    (layout(&snapshot.items), snapshot.money)
}

fn units(client: &Client, template: u32) -> u32 {
    bag(client).iter().filter(|stack| stack.1 == template).map(|stack| stack.2).sum()
}

async fn delete(server: &Server, account: &str, name: &str) {
    let lobby = logged_in(server.address(), account).await;
    lobby.call(CCharacterDeleteReq { character_name: name.into() }).await.unwrap();
}

async fn revoke_takes_all_or_nothing_once_for_each_key_online_and_offline(backend: Backend) {
    let server = Server::on(backend, "").await;
    let (node, ann) = (&server.process, server.player("Ann").await);
    server.grant(&ann, POTION, 5).await;
    let before = stored_inventory(&ann).await;
    for (what, count) in [("1", "16"), ("money", "101"), ("4", "1"), ("999", "1")] {
        node.refused(&["revoke", "Ann", what, count, "--key", "k"]).await;
    }
    assert_eq!(stored_inventory(&ann).await, before);

    // A grant's key is another key.
    node.order(&["grant", "Ann", "money", "7", "--key", "k"]).await;
    for is_repeat in [false, true] {
        assert_eq!(
            node.order(&["revoke", "Ann", "1", "14", "--key", "k"]).await["duplicate"],
            is_repeat
        );
    }
    node.refused(&["revoke", "Ann", "1", "1", "--key", "k"]).await;
    eventually("she hears of it", async || units(&ann, POTION) == 1).await;

    ann.logout().await.unwrap();
    node.order(&["revoke", "Ann", "money", "107", "--key", "offline"]).await;
    assert_eq!(inventory(&server.player("Ann").await).money, 0);
    server.assert_clean_audit().await;
}

/// The number of the trade's last entry on Bob's page.
pub(crate) async fn trade_and_find_entry(server: &Server, ann: &Client, bob: &Client) -> String {
    trade::agree(ann, bob).await;
    assert_eq!([trade::confirm(ann).await, trade::confirm(bob).await], [ErrorCode::None; 2]);
    for client in [ann, bob] {
        trade::await_state(client, TradeState::Completed).await;
    }
    let page = server.process.order(&["character", "Bob"]).await;
    let entry = page["ledger"].as_array().unwrap().last().unwrap();
    assert_eq!(json!([entry["reason"], entry["counterpart"]]), json!(["trade", "Ann"]));
    entry["entry_id"].to_string()
}

async fn a_trade_is_reversed_whole_or_not_at_all(backend: Backend) {
    let server = Server::on(backend, "").await;
    let (node, ann, bob) =
        (&server.process, server.player("Ann").await, server.player("Bob").await);
    let sword = item_at(&ann, 2);
    let entry = trade_and_find_entry(&server, &ann, &bob).await;
    for (wrong, words) in [("1", "is no trade"), ("9999", "has no entry")] {
        assert!(node.refused(&["reverse-trade", wrong]).await.contains(words));
    }

    node.order(&["revoke", "Ann", "money", "110"]).await;
    node.order(&["revoke", "Bob", "1", "11"]).await;
    let before = (stored_inventory(&ann).await, stored_inventory(&bob).await);
    let why = node.refused(&["reverse-trade", &entry]).await;
    assert!(["Ann", "money", "Bob", "Potion"].iter().all(|word| why.contains(word)), "{why}");
    assert_eq!((stored_inventory(&ann).await, stored_inventory(&bob).await), before);

    node.order(&["grant", "Ann", "money", "110"]).await;
    node.order(&["grant", "Bob", "1", "11"]).await;
    bob.logout().await.unwrap();
    assert_eq!(node.order(&["reverse-trade", &entry]).await["duplicate"], false);
    let another_of_its_entries =
        server.sql().value("MIN(entry_id)", "ledger WHERE reason = 'trade'");
    assert_eq!(node.order(&["reverse-trade", &another_of_its_entries]).await["duplicate"], true);

    ann.wait_until(|mirror| mirror.inventory().money == 100).await.unwrap();
    let bob = server.player("Bob").await;
    for client in [&ann, &bob] {
        assert_eq!(
            (units(client, POTION), units(client, SWORD), inventory(client).money),
            (10, 1, 100)
        );
    }
    let returned =
        inventory(&ann).items.into_iter().find(|item| item.template_id == SWORD).unwrap();
    assert_eq!(InventoryItem { slot_index: 2, ..returned }, sword);
    server.assert_clean_audit().await;
}

async fn l11_a_client_cannot_use_up_a_key_and_a_key_pays_a_name_once(backend: Backend) {
    let server = Server::on(backend, "").await;
    let (node, ann) = (&server.process, server.player("Ann").await);
    let client_request_id = Sha256::digest("operator:prize")[..16].to_vec();
    ann.operate(CInventoryUseReq { client_request_id, ..using(&ann, 0) }).await.unwrap();
    let grant = ["grant", "Ann", "money", "50", "--key", "prize"];
    assert_eq!(node.order(&grant).await["duplicate"], false);

    node.order(&["rename", "Ann", "Anna"]).await;
    for account in ["Bob", "Cid"] {
        let heir = logged_in(server.address(), account).await;
        heir.enter("Ann", true).await.unwrap();
        assert_eq!(node.order(&grant).await["duplicate"], true);
        assert_eq!(stored_inventory(&heir).await.1, 100);
        delete(&server, account, "Ann").await;
    }
    let under_the_new_name = ["grant", "Anna", "money", "50", "--key", "prize"];
    assert_eq!(node.order(&under_the_new_name).await["duplicate"], true);
    server.player("Dan").await;
    assert_eq!(
        node.order(&["grant", "Dan", "money", "50", "--key", "prize"]).await["duplicate"],
        false
    );
}

#[tokio::test]
async fn l11_a_key_as_release_1_stored_it_still_counts() {
    let server = Server::start("").await;
    let (node, _ann) = (&server.process, server.player("Ann").await);
    let grant = ["grant", "Ann", "money", "50", "--key", "prize"];
    node.order(&grant).await;
    // It kept the id whole and made no claims, and the upgrade marks where its log of actions ends.
    server.sql().run(&format!(
        "UPDATE inventory_operations SET client_request_id = x'{}'; DELETE FROM grant_claims;
         UPDATE counters SET value = 1 WHERE name = 'next_old_grant'",
        hex::encode(&Sha256::digest("operator:prize")[..16])
    ));
    assert_eq!(node.order(&grant).await["duplicate"], true);
    delete(&server, "Ann", "Ann").await;
    logged_in(server.address(), "Bob").await.enter("Ann", true).await.unwrap();
    assert_eq!(node.order(&grant).await["duplicate"], true);
    assert_eq!(server.sql().count("ledger WHERE reason = 'grant'"), 1);
}

async fn a_new_password_ends_the_old_one_and_its_sessions(backend: Backend) {
    let server = Server::on(backend, "").await;
    let connect = async || Client::connect(server.address()).await.unwrap().with_timeout(PATIENCE);
    let (node, thief, waiting) = (&server.process, connect().await, connect().await);
    thief.register("ann", "stolen horse").await.unwrap();
    thief.enter("Ann", true).await.unwrap();
    waiting.login("ann", "stolen horse").await.unwrap();

    let answer = node.order(&["reset-password", "Ann"]).await;
    let password = answer["password"].as_str().unwrap();
    assert_eq!(thief.closed().await.code(), Some(ErrorCode::Kicked));
    assert!(waiting.enter("Ann", false).await.is_err());
    assert_eq!(code(connect().await.login("ann", "stolen horse").await), ErrorCode::BadCredentials);
    connect().await.login("ann", password).await.unwrap();
    assert!(!format!("{}{}", node.order(&["actions"]).await, node.whole_log()).contains(password));

    server.player("Bob").await;
    assert!(node.refused(&["reset-password", "Bob"]).await.contains("has no password"));
}

async fn a_character_is_renamed_and_its_account_lists_its_names_and_sanctions(backend: Backend) {
    let server = Server::on(backend, "").await;
    let (node, ann, bob) =
        (&server.process, server.player("Ann").await, server.player("Marco").await);
    for bad in ["marco", "M\u{430}rco", "", "a b\u{202e}"] {
        node.refused(&["rename", "Ann", bad]).await;
    }
    node.order(&["mute", "Ann", "--hours", "1", "--reason", "a rude name"]).await;
    node.order(&["rename", "Ann", "Anna"]).await;
    for client in [&ann, &bob] {
        entity_named(client, "Anna").await;
    }
    say(&bob, "Anna", "hello").await.unwrap();
    assert!(say(&bob, "Ann", "hello").await.is_err());
    ann.operate(using(&ann, 0)).await.unwrap();

    ann.logout().await.unwrap();
    node.order(&["rename", "Anna", "Hanna"]).await;
    logged_in(server.address(), "Ann").await.enter("Alt", true).await.unwrap();
    let account = node.order(&["account", "account:token:Ann"]).await;
    let names = |list: &str| {
        account[list].as_array().unwrap().iter().map(|row| row["name"].clone()).collect::<Value>()
    };
    assert_eq!(names("characters"), json!(["Hanna", "Alt"]));
    assert_eq!(names("former_names").as_array().unwrap().len(), 2);
    let sanction = &account["sanctions"][0];
    assert_eq!(
        json!([sanction["kind"], sanction["reason"], sanction["staff"]]),
        json!(["mute", "a rude name", "admin"])
    );
}

/// Every row of every table. For SQLite, the bytes of its files.
pub(crate) async fn everything_stored(database: &Database) -> String {
    let (port, name) = (
        database.address.map_or(0, |address| address.port()),
        database.url.rsplit('/').next().unwrap(),
    );
    let command = match database.backend {
        Backend::Sqlite => format!("cat {}*", &database.url["sqlite://".len()..]),
        Backend::Mariadb => format!(
            "mariadb-dump --no-defaults --single-transaction -h127.0.0.1 -P{port} -uzoneline {name}"
        ),
        Backend::Postgres => format!("pg_dump {}", database.url),
    };
    let output = tokio::process::Command::new("sh").args(["-c", &command]).output().await.unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8_lossy(&output.stdout).to_lowercase()
}

async fn export_gives_an_accounts_data_and_erase_leaves_no_trace_of_its_names(backend: Backend) {
    let server = Server::on(backend, "").await;
    let (node, leaver) =
        (&server.process, Client::connect(server.address()).await.unwrap().with_timeout(PATIENCE));
    leaver.register("quokka77", "correct horse").await.unwrap();
    for name in ["Xanthippe", "Yevgenia"] {
        leaver.call(CCharacterCreateReq { character_name: name.into() }).await.unwrap();
    }
    leaver.call(CCharacterDeleteReq { character_name: "Yevgenia".into() }).await.unwrap();
    leaver.enter("Xanthippe", false).await.unwrap();
    let (bob, cid) = (server.player("Bob").await, server.player("Cid").await);
    trade::agree(&leaver, &bob).await;
    assert_eq!([trade::confirm(&leaver).await, trade::confirm(&bob).await], [ErrorCode::None; 2]);
    trade::await_state(&leaver, TradeState::Completed).await;
    leaver
        .operate(CDropReq {
            item_instance_id: id_at(&leaver, 1),
            quantity: 1,
            ..Default::default()
        })
        .await
        .unwrap();
    say(&leaver, "", "my own words").await.unwrap();
    say(&bob, "", "XANTHIPPE is a cheat").await.unwrap();
    report(&bob, "Xanthippe", "cheats").await.unwrap();
    report(&cid, "Bob", "he insults Xanthippe").await.unwrap();
    for action in [
        &["grant", "xanthippe", "money", "5", "--key", "for-Xanthippe"][..],
        &["rename", "Xanthippe", "Zenobia"],
        &["announce", "Zenobia has won"],
        &["ban", "Cid", "--reason", "a friend of Yevgenia"],
        &["maintenance", "on", "--allow", "quokka77"],
    ] {
        node.order(action).await;
    }

    let data = node.order(&["export", "Zenobia"]).await;
    assert_eq!(
        json!([data["account"]["login"], data["characters"][0]["money"]]),
        json!(["quokka77", 135])
    );
    let text = data.to_string();
    assert!(
        ["Xanthippe", "Yevgenia", "my own words", "trade"].iter().all(|word| text.contains(word)),
        "{text}"
    );
    assert!(["argon2", "Bob", "is a cheat"].iter().all(|word| !text.contains(word)), "{text}");

    let names = ["quokka77", "xanthippe", "yevgenia", "zenobia"];
    let stored = everything_stored(&server.database).await;
    assert!(names.iter().all(|name| stored.contains(name)));
    node.order(&["erase", "Zenobia"]).await;
    assert_eq!(leaver.closed().await.code(), Some(ErrorCode::Kicked));
    for action in ["erase", "export"] {
        node.refused(&[action, "Zenobia"]).await;
    }
    let stored = everything_stored(&server.database).await;
    assert_eq!(names.map(|name| stored.contains(name)), [false; 4]);
    assert_eq!(node.order(&["reports"]).await["open"], 1);
    assert_eq!(units(&bob, SWORD), 2);
    server.assert_clean_audit().await;
}

async fn the_economy_shows_what_was_made_and_destroyed_also_after_pruning(backend: Backend) {
    let mut server = Server::on(backend, "database.ledger_days = 1").await;
    let (ann, bob) = (server.player("Ann").await, server.player("Bob").await);
    trade_and_find_entry(&server, &ann, &bob).await;
    ann.operate(using(&ann, 0)).await.unwrap();
    server.process.order(&["grant", "Ann", "money", "5000"]).await;
    server.process.order(&["revoke", "Ann", "money", "1000"]).await;
    let flows = async |server: &Server, of| {
        let economy = server.process.order(&["economy", of]).await;
        let flows = economy["flows"].as_array().unwrap().iter();
        flows
            .map(|flow| json!([flow["reason"], flow["made"], flow["destroyed"]]))
            .collect::<Value>()
    };
    server.sql().run("UPDATE ledger SET created_at = (SELECT * FROM (SELECT MIN(created_at) FROM ledger) AS t) - 172800000");
    for is_pruned in [false, true] {
        if is_pruned {
            server.crash_and_restart().await;
            eventually("the ledger is pruned", async || server.sql().count("ledger") == 0).await;
        }
        assert_eq!(
            flows(&server, "money").await,
            json!([["character_created", 200, 0], ["grant", 5000, 0], ["revoke", 0, 1000]])
        );
        assert_eq!(flows(&server, "1").await, json!([["character_created", 20, 0], ["use", 0, 1]]));
    }
    server.process.refused(&["economy", "gold"]).await;
    server.process.refused(&["economy", "--days", "0"]).await;
}
