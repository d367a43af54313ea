//! A world as a journal keeps it: its files, without the server's settings.

use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use toml::{Table, Value};
use zoneline_content::{Content, MemoryFiles, Problems, Vocabulary};

use super::blocks::BlockReader;

/// The tables of `world.toml` that the game reads. All others, and every comment, are left out.
const TABLES: [&str; 12] = [
    "characters",
    "combat",
    "custom",
    "guilds",
    "items",
    "leaderboards",
    "legend",
    "mail",
    "market",
    "quests",
    "text",
    "zone",
];
/// The keys of a zone that say where it is served.
const ZONE_ADDRESSES: [&str; 2] = ["listen", "node"];
const MAX_WORLD_BYTES: usize = 2 << 30;

#[derive(Deserialize, Serialize)]
struct StoredWorld {
    world_file: String,
    /// Each path has `/` between its parts.
    files: BTreeMap<String, Arc<str>>,
}

pub(super) fn encode(content: &Content) -> Vec<u8> {
    let portable = |path: &Path| path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    let file = |(path, text): (&PathBuf, &Arc<str>)| match *path == content.world_file {
        true => (portable(path), without_settings(text, content).into()),
        false => (portable(path), text.clone()),
    };
    let world = StoredWorld {
        world_file: portable(&content.world_file),
        files: content.sources.iter().map(file).collect(),
    };
    postcard::to_allocvec(&world).expect("every list knows its length")
}

fn without_settings(text: &str, content: &Content) -> String {
    let mut world: Table = text.parse().unwrap_or_default();
    world.retain(|key, _| TABLES.contains(&key));
    let zones = world.get_mut("zone").and_then(Value::as_array_mut).into_iter().flatten();
    for zone in zones.filter_map(Value::as_table_mut) {
        zone.retain(|key, _| !ZONE_ADDRESSES.contains(&key));
    }
    world.extend(Value::try_from(content.limits).map(|limits| ("limits".to_owned(), limits)));
    world.to_string()
}

/// Each message follows the name of the world's file.
#[derive(Debug, thiserror::Error)]
pub(super) enum WorldError {
    #[error("cannot be read, so the journal is damaged: {0}")]
    Unreadable(#[from] io::Error),
    #[error("is damaged")]
    Damaged,
    #[error("does not load in this build: {0}")]
    Refused(Problems),
}

pub(super) fn load(path: &Path, vocabulary: &Vocabulary) -> Result<Content, WorldError> {
    let (mut blocks, mut bytes) = (BlockReader::new(File::open(path)?)?, Vec::new());
    while let Some(block) = blocks.next_block().map_err(|_| WorldError::Damaged)? {
        bytes.extend(block);
        if bytes.len() > MAX_WORLD_BYTES {
            return Err(WorldError::Damaged);
        }
    }
    let StoredWorld { world_file, files } =
        postcard::from_bytes(&bytes).map_err(|_| WorldError::Damaged)?;
    let files = MemoryFiles(files.into_iter().map(|(path, text)| (path.into(), text)).collect());
    Content::load(Arc::new(files), world_file.as_ref(), vocabulary).map_err(WorldError::Refused)
}
