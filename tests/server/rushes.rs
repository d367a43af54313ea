//! More clients at once than the hashing, or the operating system, has room for.

use futures_util::future::join_all;

use crate::harness::*;

const CLIENTS: usize = 1000;

#[tokio::test]
async fn l3_a_thousand_password_logins_get_in_after_a_restart_and_abandoned_ones_cost_nothing() {
    rlimit::increase_nofile_limit(u64::MAX).unwrap();
    let mut server = Server::start("").await;
    let first = Client::connect(server.address()).await.unwrap().with_timeout(PATIENCE);
    first.register("first", "correct horse").await.unwrap();
    let copy = |number| {
        format!(
            "INSERT INTO accounts (login, password_hash) SELECT 'user{number}', password_hash FROM accounts WHERE login = 'first';"
        )
    };
    server.sql().run(&format!("BEGIN; {} COMMIT", (0..CLIENTS).map(copy).collect::<String>()));
    server.crash_and_restart().await;
    let ann = server.player("Ann").await;
    let hashes = async || server.metric("zoneline_password_hashes_total").await as usize;
    let login = |number| CLoginReq {
        protocol_version: 1,
        account: format!("user{number}"),
        password: "correct horse".into(),
        ..Default::default()
    };

    let impatient = join_all((0..CLIENTS).map(async |number| {
        let mut raw = Raw::connect(server.address()).await;
        raw.send(1, &login(number)).await;
        raw
    }));
    let impatient = impatient.await;
    server.await_queue(0).await;
    let before_hanging_up = hashes().await;
    drop(impatient);

    let patient = join_all((0..CLIENTS).map(async |number| {
        let client = Client::connect(server.address()).await.unwrap().with_timeout(PATIENCE * 5);
        assert!(client.call(login(number)).await.unwrap().success);
    }));
    let playing = async {
        pass_ticks(&ann, 20).await;
        cross(&ann).await;
        assert!(hashes().await < before_hanging_up + CLIENTS, "the zones waited for the logins");
    };
    tokio::join!(patient, playing);
    let wasted = hashes().await - before_hanging_up - CLIENTS;
    assert!(wasted < (CLIENTS - before_hanging_up) / 2, "{wasted} abandoned logins were hashed");
    assert!(server.process.logged("stalled").is_empty());
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn l6_out_of_file_descriptors_it_logs_little_waits_and_recovers() {
    let server = Server::start("").await;
    let (ann, process) = (server.player("Ann").await, server.process.child.id().unwrap());
    let open = std::fs::read_dir(format!("/proc/{process}/fd")).unwrap().count() as u64;
    rlimit::prlimit(process as i32, rlimit::Resource::NOFILE, Some((open + 5, open + 5)), None)
        .unwrap();
    let mut crowd = join_all((0..40).map(|_| Raw::connect(server.address()))).await;
    let warnings = || server.process.logged("turning connections away");
    eventually("it runs out", async || !warnings().is_empty()).await;
    assert!(warnings()[0]["cause"].as_str().unwrap().contains("Too many open files"));

    // The thread that accepts is the main one. Spinning, it would never be seen asleep.
    let is_asleep =
        || std::fs::read_to_string(format!("/proc/{process}/stat")).unwrap().contains(") S ");
    eventually("it waits", async || is_asleep()).await;
    pass_ticks(&ann, 50).await;
    ann.operate(using(&ann, 0)).await.unwrap();
    cross(&ann).await;
    assert!(warnings().len() <= 3, "{:?}", warnings());

    let mut last_in_line = crowd.pop().unwrap();
    drop(crowd);
    last_in_line.send(1, &CPingReq {}).await;
    assert!(matches!(last_in_line.reply(1).await, ServerMessage::PingRes(_)));
    server.player("Bob").await;
    server.assert_clean_audit().await;
}
