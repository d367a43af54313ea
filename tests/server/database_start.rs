//! Opening a database: its URL, its file, servers that start together, and one that is not up yet.

use futures_util::future::join_all;

use crate::harness::*;

on_every_database!(d11_servers_that_start_together_on_a_new_database_all_serve);

async fn start_together_and_play(url: &str) {
    let world = write_world("");
    let arguments = ["--config", world.path().to_str().unwrap(), "--database", url];
    let servers = join_all((0..4).map(|_| Process::start(zoneline(&arguments)))).await;
    let play = async |(number, server): (usize, &Process)| {
        let client = player(server.endpoints["game"], &format!("Player{number}")).await;
        for _ in 0..10 {
            client.operate(using(&client, 0)).await.unwrap();
        }
        server.order(&["grant", &format!("Player{number}"), "money", "5"]).await;
    };
    let errors = async || {
        join_all(servers.iter().map(|server| server.metric("zoneline_database_errors_total"))).await
    };
    let at_start = errors().await;
    join_all(servers.iter().enumerate().map(play)).await;
    assert_eq!(errors().await, at_start);
    assert_eq!(run(&["audit", "--database", url]).await.0, 0);
}

async fn d11_servers_that_start_together_on_a_new_database_all_serve(backend: Backend) {
    start_together_and_play(&Database::new(backend).url).await;
}

#[cfg(feature = "postgres")]
#[tokio::test]
async fn d11_postgres_serves_behind_a_pooler_and_keeps_no_lock() {
    let database = Database::new(Backend::Postgres);
    let direct = database.address.unwrap();
    let pooler = Daemon::pgbouncer(direct).await;
    start_together_and_play(
        &database.url.replace(&direct.to_string(), &pooler.address.to_string()),
    )
    .await;
    let own_locks = "pg_locks JOIN pg_database ON database = oid
                     WHERE locktype = 'advisory' AND datname = current_database()";
    assert_eq!(Sql::connect(&database).count(own_locks), 0);
}

#[tokio::test]
async fn d15_a_file_that_has_lost_its_world_is_refused_and_a_blank_one_is_warned_of() {
    let mut server = Server::start("").await;
    server.player("Ann").await;
    assert!(server.process.signal("TERM").await.success());
    let file = server.database.url["sqlite://".len()..].to_owned();
    std::fs::write(&file, "").unwrap();
    for (command, words) in [("serve", "held a world"), ("audit", "the file is empty")] {
        let (status, output) = run(&[&[command], &server.arguments()[..]].concat()).await;
        assert!(status == 1 && output.contains(words), "{output}");
    }
    assert_eq!(std::fs::read(&file).unwrap(), b"");

    std::fs::remove_file(&file).unwrap();
    server.crash_and_restart().await;
    assert_eq!(server.process.logged("has been removed").len(), 1);

    let blank = Database::new(Backend::Sqlite);
    std::fs::write(&blank.url["sqlite://".len()..], "").unwrap();
    let server = Server::launch(blank.url.clone(), blank, "", &[]).await;
    assert_eq!(server.process.logged("the database file is empty").len(), 1);
}

#[tokio::test]
async fn d9_a_mistake_in_the_settings_is_named_without_the_secret_on_its_line() {
    let world = write_world("");
    let (folder, file) = (world.path().to_str().unwrap(), world.path().join("world.toml"));
    for text in [
        "[database]\nurl = postgres://u:hunter2@127.0.0.1:1/x",
        "[database]\nurl = 'oracle://u:hunter2@127.0.0.1:1/x'",
        "[database]\nurl = ['postgres://u:hunter2@127.0.0.1:1/x']",
        "[database]\nworkers = 'postgres://u:hunter2@127.0.0.1:1/x'",
        "database = 'postgres://u:hunter2@127.0.0.1:1/x'",
        "[database]\nuri = 'postgres://u:hunter2@127.0.0.1:1/x'",
        "[accounts.jwt]\njwks_url = 'ftp://u:hunter2@127.0.0.1:1/keys'",
    ] {
        std::fs::write(&file, format!("{text}\n[[zone]]\nname = 'a'\nsize = [9, 9]")).unwrap();
        let (status, output) = run(&["--config", folder]).await;
        assert!(status == 1 && !output.contains("hunter"), "{text}: {output}");
    }
}

#[cfg(any(feature = "mariadb", feature = "postgres"))]
mod over_a_network {
    use super::*;

    on_database_servers!(
        d9_no_part_of_a_password_is_printed,
        d10_a_url_that_asks_for_tls_never_gets_clear_text,
        p2_a_start_waits_for_its_database_and_heeds_signals_meanwhile,
    );

    async fn refusals(url: &str) -> [String; 2] {
        let world = write_world("");
        let refusal = async |command| {
            let (status, output) =
                run(&[command, "--config", world.path().to_str().unwrap(), "--database", url])
                    .await;
            assert_eq!(status, 1, "{url}: {output}");
            output
        };
        [refusal("serve").await, refusal("audit").await]
    }

    async fn d9_no_part_of_a_password_is_printed(backend: Backend) {
        let absent = Database::new(backend).url + "_absent";
        for middle in ["", "%zz", "@", "/", "?", "#", ":", "&", " ", "%00", "?x=", "@[", "%"] {
            let password = format!("hunter{middle}gatherer");
            for url in [
                absent.replace("zoneline@", &format!("zoneline:{password}@")),
                format!("{absent}?password={password}"),
            ] {
                for output in refusals(&url).await {
                    assert!(
                        !output.contains("hunter") && !output.contains("gatherer"),
                        "{url}: {output}"
                    );
                }
            }
        }
    }

    /// The tests' servers have no certificate.
    async fn d10_a_url_that_asks_for_tls_never_gets_clear_text(backend: Backend) {
        let database = Database::new(backend);
        for option in [
            "ssl-mode=REQUIRED",
            "sslmode=require",
            "ssl_mode=verify_identity",
            "sslMode=VERIFY_CA",
            "ssl=true",
            "useSSL=true",
            "sslmode=yes",
        ] {
            let [output, _] = refusals(&format!("{}?{option}", database.url)).await;
            assert!(output.to_lowercase().contains("ssl"), "{option}: {output}");
        }
        let url = format!("{}?ssl-mode=PREFERRED", database.url);
        Server::launch(url, database, "", &[]).await.player("Ann").await;
    }

    async fn p2_a_start_waits_for_its_database_and_heeds_signals_meanwhile(backend: Backend) {
        let (database, world, later) = (Database::new(backend), write_world(""), free_address());
        let direct = database.address.unwrap();
        let url = database.url.replace(&direct.to_string(), &later.to_string());
        let arguments = ["--config", world.path().to_str().unwrap(), "--database", &url];
        let [mut stopped, waiting] = [(); 2].map(|()| Process::spawn(zoneline(&arguments)));
        for process in [&stopped, &waiting] {
            process.await_log("waiting for the database").await;
        }
        assert!(stopped.signal("TERM").await.success());
        waiting.send_signal("HUP").await;

        let _database_is_up = Proxy::between(later, direct).await;
        player(waiting.started().await.endpoints["game"], "Ann").await;
    }
}
