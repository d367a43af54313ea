//! What one client or account can cost the rest, and keep doing after it has been stopped.

use std::time::{Duration, Instant};

use futures_util::future::join_all;

use crate::harness::*;
use crate::resume::{enter, resume};

on_every_database!(
    l9_an_account_creates_only_so_many_characters_a_day,
    l10_a_connection_at_the_list_of_characters_loses_its_rights_with_its_account,
);

async fn create(client: &Client, name: &str) -> Result<SCharacterCreated, Error> {
    client.call(CCharacterCreateReq { character_name: name.into() }).await
}

async fn delete(client: &Client, name: &str) -> Result<SDone, Error> {
    client.call(CCharacterDeleteReq { character_name: name.into() }).await
}

async fn with_password(server: &Server, account: &str) -> Result<Client, Error> {
    let client = Client::connect(server.address()).await?.with_timeout(PATIENCE);
    client.register(account, "correct horse").await.map(|()| client)
}

#[tokio::test]
async fn l8_made_up_tokens_are_failed_logins_and_are_then_slowed_while_a_true_one_gets_in() {
    let server = Server::start(
        "server.trusted_addresses = []
         limits = { failed_login_burst = 3, failed_logins_per_minute = 1 }",
    )
    .await;
    let (_dropped, true_token) = enter(&server, "Ann").await;
    let log_in = async || {
        let client = Client::connect(server.address()).await.unwrap().with_timeout(PATIENCE);
        client.login_with_token(&token("Bob")).await
    };
    for made_up in ["1.00", "t1.00", "nonsense"] {
        log_in().await.unwrap();
        assert_eq!(resume(&server, made_up, 1).await.err(), Some(ErrorCode::ResumeExpired));
    }
    assert_eq!(code(log_in().await), ErrorCode::RateLimited);

    // Forty a second, on however many connections.
    let started = Instant::now();
    let flood = join_all((0..40).map(|_| resume(&server, "1.00", 1)));
    let (flood, resumed) = tokio::join!(flood, resume(&server, &true_token, 1));
    assert!(started.elapsed() >= Duration::from_secs(1));
    assert!(flood.into_iter().all(|answer| answer.err() == Some(ErrorCode::ResumeExpired)));
    assert!(resumed.is_ok());

    // The flood has added nothing to the minute that the address has to wait.
    let message = log_in().await.unwrap_err().to_string();
    let seconds = message.split(' ').find_map(|word| word.parse::<u32>().ok());
    assert!(seconds.unwrap() <= 60, "{message}");
}

async fn l9_an_account_creates_only_so_many_characters_a_day(backend: Backend) {
    let mut server = Server::on(backend, "accounts.new_characters_per_day = 3").await;
    let ann = logged_in(server.address(), "Ann").await;
    create(&ann, "Ann").await.unwrap();
    assert_eq!(code(create(&ann, "Ann").await), ErrorCode::NameTaken);
    delete(&ann, "Ann").await.unwrap();
    let at_once = ["Ada", "Amy", "Ava", "Aya"].map(async |name| {
        let client = logged_in(server.address(), "Ann").await;
        create(&client, name).await.map_err(|error| error.code())
    });
    let refusals: Vec<_> = join_all(at_once).await.into_iter().filter_map(Result::err).collect();
    assert_eq!(refusals, [Some(ErrorCode::RateLimited); 2]);

    server.crash_and_restart().await;
    let ann = logged_in(server.address(), "Ann").await;
    let refused = ann.enter("Ann", true).await.unwrap_err();
    assert!(refused.to_string().contains("as many characters as it may in a day"), "{refused}");
    server.player("Bob").await;
    server.sql().run("UPDATE character_creations SET since = since - 86400000");
    ann.enter("Ann", true).await.unwrap();
    server.assert_clean_audit().await;
}

async fn l10_a_connection_at_the_list_of_characters_loses_its_rights_with_its_account(
    backend: Backend,
) {
    let server = Server::on(backend, "").await;
    let assert_refused = async |client: &Client, name: &str, expected| {
        let codes = [
            code(client.call(CCharacterListReq {}).await),
            code(create(client, "Another").await),
            code(delete(client, name).await),
            code(client.enter(name, false).await),
            code(client.enter("Another", true).await),
        ];
        assert_eq!(codes, [expected; 5], "{name}");
    };

    let banned = logged_in(server.address(), "Ann").await;
    create(&banned, "Ann").await.unwrap();
    server.process.order(&["ban", "Ann"]).await;
    assert_refused(&banned, "Ann", ErrorCode::Banned).await;

    // The thief cannot even throw the owner out.
    let thief = with_password(&server, "bob").await.unwrap();
    let owner = with_password(&server, "bob").await.unwrap();
    owner.enter("Bob", true).await.unwrap();
    server.sql().run("UPDATE accounts SET password_hash = 'another' WHERE login = 'bob'");
    assert_refused(&thief, "Bob", ErrorCode::BadCredentials).await;
    owner.operate(moving(&owner, 0, 9, 1)).await.unwrap();

    let erased = with_password(&server, "cid").await.unwrap();
    server.sql().run("DELETE FROM accounts WHERE login = 'cid'");
    with_password(&server, "cid").await.unwrap();
    assert_refused(&erased, "Cid", ErrorCode::BadCredentials).await;
    assert_eq!(server.sql().count("characters"), 2);
}

#[cfg(any(feature = "mariadb", feature = "postgres"))]
mod with_row_locks {
    use super::*;
    use crate::lost_replies::lock_waiters;

    on_database_servers!(
        l8_a_made_up_token_or_ticket_locks_and_writes_nothing,
        l10_a_ban_that_is_being_committed_stops_the_writes_that_come_after_it,
    );

    async fn l8_a_made_up_token_or_ticket_locks_and_writes_nothing(backend: Backend) {
        let server = Server::on(backend, "").await;
        create(&logged_in(server.address(), "Ann").await, "Ann").await.unwrap();
        let results = server.sql().count("task_results");
        let _held = server.hold_writes();
        for made_up in ["1.00", "t1.00"] {
            assert_eq!(resume(&server, made_up, 1).await.err(), Some(ErrorCode::ResumeExpired));
        }
        assert_eq!(server.sql().count("task_results"), results);
    }

    async fn l10_a_ban_that_is_being_committed_stops_the_writes_that_come_after_it(
        backend: Backend,
    ) {
        let server = Server::on(backend, "database = { workers = 4, timeout_ms = 30000 }").await;
        let clients = join_all([(); 3].map(|()| logged_in(server.address(), "Ann"))).await;
        create(&clients[0], "Ann").await.unwrap();
        create(&clients[0], "Ada").await.unwrap();
        let (mut banning, mut watcher) = (server.sql(), server.sql());
        banning.run("BEGIN; UPDATE accounts SET banned_until = 253402300799000");
        let commit = async {
            eventually("all three wait", async || watcher.count(lock_waiters(backend)) == 3).await;
            banning.run("COMMIT");
        };
        let (created, deleted, entered, ()) = tokio::join!(
            create(&clients[0], "Amy"),
            delete(&clients[1], "Ada"),
            clients[2].enter("Ann", false),
            commit
        );
        assert_eq!([code(created), code(deleted), code(entered)], [ErrorCode::Banned; 3]);
    }
}

#[tokio::test]
async fn l8_a_request_is_charged_for_the_size_of_its_reply() {
    let server = Server::start(
        "characters.bag_slots = 500
         limits = { request_burst = 100, requests_per_second = 1 }",
    )
    .await;
    let (light, heavy) = (server.player("Ann").await, server.player("Bob").await);
    server.grant(&heavy, SWORD, 490).await;
    let answered = async |client: &Client| {
        let mut count = 0;
        while client.call(CInventorySnapshotReq {}).await.is_ok() {
            count += 1;
        }
        count
    };
    let (light, heavy) = (answered(&light).await, answered(&heavy).await);
    assert!(light >= 90 && heavy < 40, "{light} and {heavy}");
}
