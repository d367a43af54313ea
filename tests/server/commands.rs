use tempfile::TempDir;

use crate::harness::*;

#[tokio::test]
async fn with_no_config_it_serves_the_demo_world_from_the_working_folder() {
    let folder = TempDir::new().unwrap();
    let mut command = zoneline(&["--http", "127.0.0.1:0"]);
    command.current_dir(&folder);
    let mut process = Process::start(command).await;
    let client = Client::connect(process.endpoints["game"]).await.unwrap().with_timeout(PATIENCE);
    client.register("ann", "password").await.unwrap();
    client.enter("Ann", true).await.unwrap();
    assert_eq!((zone(&client).as_str(), bag(&client)[0]), ("town", (0, 1001, 10)));
    assert!(bag(&client).iter().all(|&(slot, ..)| slot < 20));
    client.move_to(39.0, 15.0).unwrap();
    client.wait_until(|mirror| mirror.zone().zone == "forest").await.unwrap();
    assert!(http(process.endpoints["http"], "GET /").await.contains("<canvas"));

    assert!(process.signal("TERM").await.success());
    let mut files: Vec<_> =
        std::fs::read_dir(&folder).unwrap().map(|file| file.unwrap().file_name()).collect();
    files.sort();
    assert_eq!(files, ["zoneline.db", "zoneline.db-lock"]);
}

#[tokio::test]
async fn init_writes_a_world_that_checks_and_never_overwrites() {
    let folder = TempDir::new().unwrap();
    let world = folder.path().join("new/world").display().to_string();
    assert_eq!(run(&["init", &world]).await.0, 0);
    let (status, report) = run_json(&["check", &format!("{world}/world.toml")]).await;
    let zones: Vec<_> =
        report["zones"].as_array().unwrap().iter().map(|zone| &zone["name"]).collect();
    assert_eq!(
        (status, serde_json::json!(zones)),
        (0, serde_json::json!(["town", "forest", "caves", "lair", "crypt", "keep"]))
    );
    let potion = &run_json(&["check", &format!("{world}/items.csv")]).await.1["items"][0];
    assert!(
        potion["template_id"] == 1001
            && potion["name"] == "Test Potion"
            && potion["max_stack"] == 99
            && potion["effect_value"] == 30
    );

    std::fs::write(format!("{world}/items.csv"), "mine").unwrap();
    assert_eq!(run(&["init", &world]).await.0, 1);
    assert_eq!(std::fs::read_to_string(format!("{world}/items.csv")).unwrap(), "mine");
}

#[tokio::test]
async fn failures_exit_with_1_and_wrong_usage_with_2() {
    let server = Server::start("").await;
    let missing = server.world.path().join("missing.db");
    let (missing_url, taken) =
        (format!("sqlite://{}", missing.display()), server.address().to_string());
    for (arguments, expected, words) in [
        (vec!["--frobnicate"], 2, "--frobnicate"),
        (vec!["check"], 2, "PATH"),
        (vec!["--listen", "7777"], 2, "an address and a port"),
        (vec!["--database", "oracle://x"], 1, "sqlite://"),
        (vec!["--config", "nowhere.toml"], 1, "nowhere.toml"),
        (vec!["audit", "--database", &missing_url], 1, "does not exist"),
        ([&server.arguments()[..], &["--listen", &taken]].concat(), 1, "cannot listen"),
        #[cfg(not(feature = "postgres"))]
        (vec!["--database", "postgres://u:hunter2@127.0.0.1:1/x"], 1, "--features postgres"),
        #[cfg(not(feature = "mariadb"))]
        (vec!["--database", "mysql://u:hunter2@127.0.0.1:1/x"], 1, "--features mariadb"),
    ] {
        let (status, output) = run(&arguments).await;
        assert!(
            status == expected && output.contains(words) && !output.contains("hunter2"),
            "{arguments:?}: {status} {output}"
        );
    }
    assert!(!missing.exists());
}

#[tokio::test]
async fn the_admin_api_needs_its_token_and_health_does_not() {
    let server = Server::start("").await;
    let (_ann, admin) = (server.player("Ann").await, server.process.endpoints["admin"]);
    assert!(http(admin, "GET /healthz").await.contains("200 OK"));
    assert!(http(admin, "GET /readyz").await.contains("200 OK"));
    assert!(http(admin, "GET /metrics").await.contains("zoneline_zone_players{zone=\"west\"} 1\n"));
    assert!(http(admin, "GET /api/status").await.contains("401"));
    assert!(http(admin, "POST /api/grant").await.contains("401"));
    let mut wrong = zoneline(&["admin", "--admin", &admin.to_string(), "status"]);
    assert_eq!(
        wrong.env("ZONELINE_ADMIN_TOKEN", "guess").output().await.unwrap().status.code(),
        Some(1)
    );
    assert_eq!(server.admin(&["status"]).await.1["zones"][2]["players"], 1);
}

on_every_database!(templates_follow_items_csv_but_never_strand_an_item);

async fn templates_follow_items_csv_but_never_strand_an_item(backend: Backend) {
    let mut server = Server::on(backend, "").await;
    let path = server.world.path().join("items.csv");
    let original = std::fs::read_to_string(&path).unwrap();
    std::fs::write(&path, format!("{original}7,Crème,5,1,1,9\n")).unwrap();
    server.crash_and_restart().await;
    assert_eq!(
        server.sql().value("name", "item_templates WHERE template_id = 7 AND max_stack = 5"),
        "Crème"
    );
    server.grant(&server.player("Ann").await, 7, 5).await;

    std::fs::write(&path, &original).unwrap();
    let (status, output) = run(&server.arguments()).await;
    assert!(status == 1 && output.contains("template 7"), "{output}");

    // A lower max_stack shrinks nothing.
    std::fs::write(&path, format!("{original}7,Crème,2,1,1,9\n")).unwrap();
    server.crash_and_restart().await;
    let ann = server.player("Ann").await;
    ann.operate(moving(&ann, 3, 9, 5)).await.unwrap();
    assert_eq!(item_at(&ann, 9).quantity, 5);
}
