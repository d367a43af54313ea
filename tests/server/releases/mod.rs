//! What each release promised still holds: its databases open, and its clients are understood.
//!
//! Each folder of `tests/releases` has a world, two recorded sessions, and the databases that the
//! first session left. `RECORD_RELEASE=2 cargo test --all-features a_released_client` adds a folder's files.

mod record;

use std::fs;
use std::path::{Path, PathBuf};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::harness::*;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
/// Fields that depend on time or chance, or are worded for people. A stored drop takes an entity id
/// only until it expires.
const UNPROMISED: [&str; 9] = [
    "tick",
    "startTick",
    "entityId",
    "resumeToken",
    "message",
    "sentMs",
    "expiresMs",
    "joinedMs",
    "unixMs",
];

on_every_database!(a_released_client_is_understood_and_a_released_database_opens_whole);

fn releases() -> Vec<PathBuf> {
    let folders = fs::read_dir(Path::new(ROOT).join("tests/releases")).unwrap();
    let folders: Vec<_> = folders.map(|folder| folder.unwrap().path()).collect();
    assert!(!folders.is_empty());
    folders
}

async fn serve(release: &Path, database: &Database) -> Process {
    Process::start(zoneline(&[
        "--config",
        release.join("world").to_str().unwrap(),
        "--database",
        &database.url,
    ]))
    .await
}

fn stored_file(release: &Path, backend: Backend) -> PathBuf {
    release.join(match backend {
        Backend::Sqlite => "sqlite.db",
        Backend::Mariadb => "mariadb.sql",
        Backend::Postgres => "postgres.sql",
    })
}

async fn a_released_client_is_understood_and_a_released_database_opens_whole(backend: Backend) {
    if let Ok(number) = std::env::var("RECORD_RELEASE") {
        return record::record(&Path::new(ROOT).join("tests/releases").join(number), backend).await;
    }
    for release in releases() {
        let new = Database::new(backend);
        replay(&serve(&release, &new).await, &release.join("first-session.txt")).await;

        let (stored, file) = (Database::new(backend), stored_file(&release, backend));
        match stored.url.strip_prefix("sqlite://") {
            Some(path) => drop(fs::copy(file, path).unwrap()),
            None => Sql::connect(&stored).run(&fs::read_to_string(file).unwrap()),
        }
        replay(&serve(&release, &stored).await, &release.join("second-session.txt")).await;
        let (status, report) = run_json(&["audit", "--database", &stored.url]).await;
        assert_eq!(status, 0, "{report}");
    }
}

/// Sends each `>` frame, and waits for each `<` frame. Fields and pushes may have been added since.
async fn replay(server: &Process, session: &Path) {
    let (mut raw, mut unclaimed) = (Raw::connect(server.endpoints["game"]).await, Vec::new());
    for line in fs::read_to_string(session).unwrap().lines() {
        let bytes = STANDARD.decode(line.rsplit(' ').next().unwrap()).unwrap();
        if line.starts_with('>') {
            raw.write(&bytes).await;
            continue;
        }
        let recorded = to_json(&bytes);
        assert!(line.contains(recorded["type"].as_str().unwrap()), "{line} is now {recorded}");
        let is_it =
            |now: &Value| now["id"] == recorded["id"] && (now["id"] != 0 || holds(now, &recorded));
        while !unclaimed.iter().any(is_it) {
            let Some((request_id, message)) = raw.next().await else {
                panic!("{recorded} never came, but these did: {}", Value::from(unclaimed));
            };
            unclaimed.push(to_json(&to_bytes(request_id, &message)));
        }
        let now = unclaimed.remove(unclaimed.iter().position(is_it).unwrap());
        assert!(holds(&now, &recorded), "{recorded}\nis now\n{now}");
    }
}

fn to_bytes(request_id: u32, message: &ServerMessage) -> Vec<u8> {
    let mut bytes = Vec::new();
    frame::encode_with(&mut bytes, message.opcode(), request_id, |out| {
        out.extend(message.encode_to_vec())
    });
    bytes
}

fn to_json(bytes: &[u8]) -> Value {
    let frame = frame::Frame::parse(bytes, usize::MAX).unwrap().unwrap();
    serde_json::from_str(&json::from_frame(frame).expect("it no longer decodes")).unwrap()
}

fn holds(now: &Value, recorded: &Value) -> bool {
    match (now, recorded) {
        (Value::Object(_), Value::Object(fields)) => fields
            .iter()
            .all(|(name, value)| UNPROMISED.contains(&&**name) || holds(&now[name], value)),
        (Value::Array(now), Value::Array(recorded)) => {
            now.len() == recorded.len() && now.iter().zip(recorded).all(|(a, b)| holds(a, b))
        }
        _ => now == recorded,
    }
}

/// As `sha256sum` writes it.
fn checksum_line(path: &str) -> String {
    let digest = Sha256::digest(fs::read(Path::new(ROOT).join(path)).unwrap());
    format!("{}  {path}", digest.iter().map(|byte| format!("{byte:02x}")).collect::<String>())
}

#[test]
fn no_released_migration_is_edited() {
    for release in releases() {
        for line in fs::read_to_string(release.join("migrations.sha256")).unwrap().lines() {
            assert_eq!(line, checksum_line(line.split_once("  ").unwrap().1));
        }
    }
}
