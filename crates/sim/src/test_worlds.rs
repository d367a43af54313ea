//! Loads worlds from the disk, which only tests may.

use alloc::sync::Arc;
use std::fs;
use std::path::Path;

use zoneline_content::{Content, MemoryFiles, Sources, text_of};
use zoneline_model::prelude::*;

pub(crate) fn demo() -> Arc<Content> {
    load(concat!(env!("CARGO_MANIFEST_DIR"), "/../../config").as_ref())
}

pub(crate) fn load(folder: &Path) -> Arc<Content> {
    let (mut sources, mut unread) = (Sources::new(), vec![folder.to_owned()]);
    while let Some(path) = unread.pop() {
        if let Ok(entries) = fs::read_dir(&path) {
            unread.extend(entries.map(|entry| entry.unwrap().path()));
        } else if let Ok(text) = text_of(&fs::read(&path).unwrap()) {
            sources.insert(path.strip_prefix(folder).unwrap().to_owned(), text);
        }
    }
    let content =
        Content::load(Arc::new(MemoryFiles(sources)), "world.toml".as_ref(), &Default::default());
    Arc::new(content.unwrap())
}
