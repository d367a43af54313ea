//! Copies of a SQLite database, by the command and on a schedule.

use std::path::Path;

use crate::harness::*;

fn names_in(folder: &Path) -> Vec<String> {
    let entries = folder.read_dir().into_iter().flatten();
    let mut names: Vec<_> =
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

async fn assert_whole_and_private(backup: &Path) {
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&backup.metadata().unwrap()) & 0o777, 0o600);
    let (status, report) =
        run_json(&["audit", "--database", &format!("sqlite://{}", backup.display())]).await;
    assert_eq!((status, report["characters"].as_u64()), (0, Some(1)), "{report}");
}

#[tokio::test]
async fn d12_a_backup_that_is_killed_leaves_nothing_in_the_way_of_the_next() {
    let (server, folder) = (Server::start("").await, tempfile::TempDir::new().unwrap());
    let _ann = server.player("Ann").await;
    let backup = folder.path().join("copy.db");
    let command = ["backup", backup.to_str().unwrap(), "--database", &server.database.url];

    // The kernel kills it once it has written 64 KiB.
    let script = r#"ulimit -c 0; ulimit -f 128; exec "$0" "$@""#;
    assert_eq!(zoneline_within(script, &command).status().await.unwrap().code(), None);
    assert!(!backup.exists() && names_in(folder.path()).len() == 1);

    assert_eq!(run(&command).await.0, 0);
    assert_eq!(names_in(folder.path()), ["copy.db"]);
    assert_whole_and_private(&backup).await;
}

#[tokio::test]
async fn backups_follow_their_schedule_and_only_the_oldest_of_their_own_are_removed() {
    let mut server = Server::start("").await;
    let _ann = server.player("Ann").await;
    let folder = server.world.path().join("copies");
    for name in ["world-20200101T000000Z.db", "world-20210101T000000Z.db", "world-mine.db"] {
        server.write(&format!("copies/{name}"), "old");
    }
    server.patch("database = { backup_folder = 'copies', backups_kept = 2 }");
    server.process.order(&["reload"]).await;
    let has_backed_up =
        async |server: &Server| server.metric("zoneline_last_backup_timestamp_seconds").await > 0.0;
    eventually("there is a backup", async || has_backed_up(&server).await).await;
    let names = names_in(&folder);
    assert_eq!([&names[0], &names[2]], ["world-20210101T000000Z.db", "world-mine.db"]);
    assert_whole_and_private(&folder.join(&names[1])).await;

    server.crash_and_restart().await;
    eventually("it has seen the backup", async || has_backed_up(&server).await).await;
    assert!(server.process.logged("a backup is made").is_empty(), "the last one is recent");

    server
        .patch("database = { backup_folder = 'copies', backups_kept = 2, backup_hours = 0.0003 }");
    server.process.order(&["reload"]).await;
    eventually("two more are made", async || !folder.join(&names[1]).exists()).await;
    assert_eq!(server.metric("zoneline_backup_failures_total").await, 0.0);
}

#[tokio::test]
async fn a_backup_that_fails_is_counted_and_play_goes_on() {
    let server = Server::start("database.backup_folder = 'items.csv/copies'").await;
    eventually("it has failed", async || {
        server.metric("zoneline_backup_failures_total").await > 0.0
    })
    .await;
    server.process.await_log("database.backup_folder failed").await;
    server.player("Ann").await;
}

#[tokio::test]
async fn d15_backups_show_that_a_missing_file_held_a_world() {
    let mut server = Server::start("database.backup_folder = 'copies'").await;
    server.process.await_log("a backup is made").await;
    server.process.signal("TERM").await;
    let elsewhere = Database::new(Backend::Sqlite);
    let (status, output) = run(&[&server.arguments()[..3], &[&elsewhere.url]].concat()).await;
    assert!(status == 1 && output.contains("restore that backup"), "{output}");
}
