//! The login queue, and the lowest client build.

use futures_util::future::join_all;
use tokio::task::JoinHandle;
use zoneline_client::Options;

use crate::harness::*;

const ONE_AT_A_TIME: &str = "accounts.max_online = 1";

/// Asks once, as a client does that knows nothing of the queue.
async fn ask(client: &Client, name: &str) -> ErrorCode {
    let request = CEnterGameReq { character_name: name.into(), create: true, resumable: false };
    client.call(request).await.unwrap().code()
}

fn place(client: &Client) -> Option<u32> {
    client.mirror(|mirror| mirror.login_queue().map(|queue| queue.place))
}

async fn reach(client: &Client, place: u32) {
    let is_there =
        client.wait_until(|mirror| mirror.login_queue().is_some_and(|queue| queue.place == place));
    is_there.await.unwrap();
}

/// A client that has asked once, and has this place.
async fn queued(server: &Server, name: &str, expected: u32) -> Client {
    let client = logged_in(server.address(), name).await;
    assert_eq!((ask(&client, name).await, place(&client)), (ErrorCode::Queued, Some(expected)));
    client
}

fn entering(client: &Client, name: &'static str) -> JoinHandle<Result<u64, Error>> {
    let client = client.clone();
    tokio::spawn(async move { client.enter(name, true).await })
}

#[tokio::test]
async fn the_queue_tells_each_its_place_and_serves_in_order_of_arrival() {
    let server = Server::start(ONE_AT_A_TIME).await;
    let ann = server.player("Ann").await;
    let mut bob = Raw::logged_in(server.address(), "Bob").await;
    let request = CEnterGameReq { character_name: "Bob".into(), create: true, resumable: false };
    bob.send(2, &request).await;
    let told = |place, length| Some((0, ServerMessage::LoginQueue(SLoginQueue { place, length })));
    assert_eq!(bob.next().await, told(1, 1));
    let Some((2, ServerMessage::EnterGameRes(reply))) = bob.next().await else {
        panic!("no reply")
    };
    assert_eq!((reply.success, reply.code()), (false, ErrorCode::Queued));

    let (cid, dan) = (queued(&server, "Cid", 2).await, logged_in(server.address(), "Dan").await);
    let dans_entry = entering(&dan, "Dan");
    reach(&dan, 3).await;
    assert_eq!(server.metric("zoneline_login_queue").await, 3.0);
    assert_eq!((ask(&cid, "Cid").await, place(&cid)), (ErrorCode::Queued, Some(2)));
    drop(cid);
    reach(&dan, 2).await;

    // The room is kept for Bob, against a newcomer too.
    ann.logout().await.unwrap();
    assert_eq!(bob.next().await, told(0, 1));
    reach(&dan, 1).await;
    let eve = queued(&server, "Eve", 2).await;
    bob.send(3, &request).await;
    assert!(matches!(bob.reply(3).await, ServerMessage::EnterGameRes(reply) if reply.success));

    drop(bob);
    dans_entry.await.unwrap().unwrap();
    assert_eq!((zone(&dan).as_str(), place(&dan)), ("west", None));
    dan.logout().await.unwrap();
    eventually("asking again is enough", async || ask(&eve, "Eve").await == ErrorCode::None).await;
    assert_eq!(server.metric("zoneline_login_queue").await, 0.0);
}

#[tokio::test]
async fn an_account_has_one_place_which_its_newest_connection_holds() {
    let server = Server::start(ONE_AT_A_TIME).await;
    let _ann = server.player("Ann").await;
    let (older, _cid) = (queued(&server, "Bob", 1).await, queued(&server, "Cid", 2).await);
    let newer = logged_in(server.address(), "Bob").await;
    assert_eq!((ask(&newer, "Bobby").await, place(&newer)), (ErrorCode::Queued, Some(1)));
    assert_eq!(older.closed().await.code(), Some(ErrorCode::LoggedInElsewhere));
    queued(&server, "Dan", 3).await;
}

#[tokio::test]
async fn a_turn_is_not_kept_for_an_account_that_was_banned_while_it_waited() {
    let server = Server::start(ONE_AT_A_TIME).await;
    let _ann = server.player("Ann").await;
    let (bob, cid) = (queued(&server, "Bob", 1).await, queued(&server, "Cid", 2).await);
    server.process.order(&["ban", "Bob"]).await;
    assert_eq!(ask(&bob, "Bob").await, ErrorCode::Banned);
    reach(&cid, 1).await;
}

#[tokio::test]
async fn a_resume_and_a_takeover_never_queue_and_a_second_character_does() {
    let mut server = Server::start(ONE_AT_A_TIME).await;
    let (_dropped, token) = crate::resume::enter(&server, "Ann").await;
    server.crash_and_restart().await;
    let (_bob, _cid) = (server.player("Bob").await, queued(&server, "Cid", 1).await);
    assert!(crate::resume::resume(&server, &token, 1).await.is_ok());
    let again = logged_in(server.address(), "Bob").await;
    assert_eq!(ask(&again, "Bobby").await, ErrorCode::Queued);
    assert_eq!(ask(&again, "Bob").await, ErrorCode::None);
    assert_eq!(server.metric("zoneline_login_queue").await, 1.0);
}

#[tokio::test]
async fn a_rush_fills_the_world_exactly_and_a_reload_lets_more_in() {
    let server = Server::start("accounts.max_online = 7").await;
    let names: Vec<_> = (0..40).map(|number| format!("Player{number}")).collect();
    let clients = join_all(names.iter().map(|name| logged_in(server.address(), name))).await;
    let mut waiting: Vec<_> = clients.iter().zip(&names).collect();
    for (patch, left) in
        [("", 33), ("accounts.max_online = 12", 28), ("accounts.max_online = 0", 0)]
    {
        if !patch.is_empty() {
            server.patch(patch);
            server.process.order(&["reload"]).await;
        }
        let answers = join_all(waiting.iter().map(|(client, name)| ask(client, name))).await;
        let mut answers = answers.into_iter();
        waiting.retain(|_| answers.next() != Some(ErrorCode::None));
        assert_eq!(waiting.len(), left);
    }
}

#[tokio::test]
async fn the_queue_leaves_connections_for_others() {
    let server = Server::start(&format!("{ONE_AT_A_TIME}\nlimits.connections = 5")).await;
    let _ann = server.player("Ann").await;
    let mut held = Vec::new();
    for (name, expected) in ["Bob", "Cid", "Dan"].into_iter().zip(1..) {
        held.push(queued(&server, name, expected).await);
    }
    assert_eq!(ask(&logged_in(server.address(), "Eve").await, "Eve").await, ErrorCode::Busy);
}

#[tokio::test]
async fn waiting_outlasts_the_timeout_of_a_call_but_not_a_silent_server() {
    let server = Server::start(ONE_AT_A_TIME).await;
    let (_ann, proxy) = (server.player("Ann").await, Proxy::to(server.address()).await);
    let bob = logged_in(proxy.address, "Bob").await;
    let entry = entering(&bob.with_timeout(std::time::Duration::from_secs(3)), "Bob");
    reach(&bob, 1).await;
    let heard = bob.bytes_received();
    eventually("it has pinged", async || bob.bytes_received() > heard).await;
    assert!(!entry.is_finished());
    proxy.set(Fault::Stall);
    assert!(matches!(entry.await.unwrap(), Err(Error::Timeout)));
}

async fn of_build(
    address: std::net::SocketAddr,
    build: u32,
    account: &str,
) -> Result<Client, Error> {
    let options = Options::default().client_build(build);
    let client = Client::connect_with(address, options).await?.with_timeout(PATIENCE);
    client.login_with_token(&token(account)).await.map(|()| client)
}

#[tokio::test]
async fn an_old_client_is_told_so_at_login_on_entering_and_on_resuming() {
    let lowest = |build| {
        format!(
            "accounts = {{ min_client_build = {build}, old_client_message = 'Get the patch' }}
             server.trusted_addresses = []
             limits = {{ failed_login_burst = 1, failed_logins_per_minute = 1 }}"
        )
    };
    let server = Server::start(&lowest(7)).await;
    let proxy = Proxy::to(server.address()).await;
    let too_old = |error: Error| {
        assert_eq!(
            (error.code(), &*error.to_string()),
            (Some(ErrorCode::ClientTooOld), "Get the patch")
        );
    };
    for build in [0, 6] {
        too_old(of_build(proxy.address, build, "Ann").await.err().unwrap());
    }
    assert_eq!(server.sql().count("accounts"), 0);
    let old = of_build(proxy.address, 7, "Ann").await.unwrap();
    let new = of_build(proxy.address, 8, "Bob").await.unwrap();
    let undecided = of_build(server.address(), 7, "Cid").await.unwrap();
    old.enter("Ann", true).await.unwrap();
    new.enter("Bob", true).await.unwrap();

    server.patch(&lowest(8));
    server.process.order(&["reload"]).await;
    too_old(undecided.enter("Cid", true).await.unwrap_err());
    cross(&old).await;
    proxy.cut();
    too_old(old.closed().await);
    eventually("the new one is back", async || new.resumes() == 1).await;
}

#[cfg(any(feature = "mariadb", feature = "postgres"))]
mod in_a_cluster {
    use super::*;

    #[tokio::test]
    async fn the_limit_counts_every_node_and_a_ticket_is_stopped_by_neither_it_nor_the_build() {
        let backend = if cfg!(feature = "postgres") { Backend::Postgres } else { Backend::Mariadb };
        let world = |build| {
            format!(
                "accounts = {{ max_online = 2, min_client_build = {build} }}
                 cluster.lease_seconds = 3
                 zone = [{{ name = 'west', node = 'a' }}, {{ name = 'east', node = 'b' }}]"
            )
        };
        let nats = Nats::start(1, &[]);
        let server =
            Server::with(backend, &world(0), &["--cluster", &nats.url(), "--node", "a"]).await;
        let flags = ["--cluster", &nats.url(), "--node", "b"];
        let b = Process::start(zoneline(&[&server.arguments()[..], &flags].concat())).await;
        for node in [&server.process, &b] {
            eventually("east is on b", async || {
                let status = node.order(&["status"]).await;
                let layers = status["zones"].as_array().unwrap().iter();
                layers.filter(|layer| layer["name"] == "east").map(|layer| &layer["node"]).eq(["b"])
            })
            .await;
        }

        // All come in by b, which hands each to a before a's count can say so.
        let names = ["Ann", "Bob", "Cid", "Dan", "Eve"];
        let (mut clients, mut entries) = (Vec::new(), Vec::new());
        for name in names {
            let client = logged_in(b.endpoints["game"], name).await;
            entries.push(entering(&client, name));
            let is_answered =
                client.wait_until(|mirror| mirror.login_queue().is_some() || mirror.me().is_some());
            is_answered.await.unwrap();
            clients.push(client);
        }
        for client in &clients[..2] {
            arrive(client, "west").await;
        }
        pass_ticks(&clients[0], 3 * u64::from(clients[0].mirror(|mirror| mirror.zone().tick_hz)))
            .await;
        assert_eq!(
            clients.iter().map(place).collect::<Vec<_>>(),
            [None, None, Some(1), Some(2), Some(3)]
        );

        let again = logged_in(b.endpoints["game"], "Ann").await;
        assert_eq!(ask(&again, "Ann").await, ErrorCode::None);
        arrive(&again, "west").await;
        again.logout().await.unwrap();
        arrive(&clients[2], "west").await;

        server.patch(&world(9));
        server.process.order(&["reload"]).await;
        cross(&clients[1]).await;
        assert_eq!(zone(&clients[1]), "east");
        assert_eq!(
            code(of_build(b.endpoints["game"], 8, "Fay").await.map(drop)),
            ErrorCode::ClientTooOld
        );
    }
}
