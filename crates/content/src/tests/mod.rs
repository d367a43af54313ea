//! Small files that would take much memory or time, and what they get.

mod levels;
mod maps;
mod tables;

use alloc::sync::Arc;

use zoneline_model::prelude::*;

use crate::from_std::Path;
use crate::{Content, MemoryFiles, Vocabulary};

const FIELD: &str = "zone = [{ name = 'a', size = [99, 99] }]\n";

fn in_memory(files: &[(&str, &str)]) -> MemoryFiles {
    MemoryFiles(files.iter().map(|&(path, text)| (path.into(), text.into())).collect())
}

fn load(world: &str, files: &[(&str, &str)]) -> Result<Content, String> {
    let files = in_memory(&[&[("world.toml", world)], files].concat());
    Content::load(Arc::new(files), Path::new("world.toml"), &Vocabulary::default())
        .map_err(|problems| problems.to_string())
}

/// A world of one zone, whose map is the first of `files`.
fn load_map(limits: &str, files: &[(&str, &str)]) -> Result<Content, String> {
    load(&format!("limits = {{ {limits} }}\n[[zone]]\nname = 'a'\nmap = '{}'", files[0].0), files)
}

#[track_caller]
fn assert_refused(loaded: Result<Content, String>, words: &str) {
    let refusal = loaded.err().expect("it has loaded");
    assert!(refusal.contains(words), "{refusal}");
}

fn listed(count: usize, entry: impl Fn(usize) -> String) -> String {
    Vec::from_iter((0..count).map(entry)).join(",")
}

fn copies(count: usize, entry: &str) -> String {
    listed(count, |_| entry.into())
}
