//! The worlds inside the binary.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use include_dir::{Dir, File, include_dir};
use zoneline_content::{MemoryFiles, text_of};

use super::schema::{SCHEMA_FILE, world_schema};

const DEFINITIONS_FILE: &str = "zoneline.d.luau";
/// It points the editor at the definitions.
const EDITOR_FILE: &str = ".vscode/settings.json";

static DEMO: Dir<'static> = include_dir!("$CARGO_MANIFEST_DIR/config");
static FRONTIER: Dir<'static> = include_dir!("$CARGO_MANIFEST_DIR/examples/frontier");
static EMPTY: Dir<'static> = include_dir!("$CARGO_MANIFEST_DIR/examples/empty");

#[derive(Clone, Copy, clap::ValueEnum)]
pub(crate) enum Template {
    /// A town with quests, vendors, a forest and a dungeon
    Demo,
    /// A 3D game in Luau, with classes, sieges, houses, an arena and a world boss
    Frontier,
    /// One open field, and nothing else
    Empty,
}

impl Template {
    /// With the schema and the type definitions, unless that would replace a file.
    pub(crate) fn write_to(self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        let world = match self {
            Self::Demo => &DEMO,
            Self::Frontier => &FRONTIER,
            Self::Empty => &EMPTY,
        };
        let schema = format!("{:#}\n", world_schema());
        let aids = [(SCHEMA_FILE, &*schema), (DEFINITIONS_FILE, zoneline_script::DEFINITIONS)];
        let editor = DEMO.get_file(EDITOR_FILE).filter(|_| !world.contains(EDITOR_FILE));
        let files =
            files_in(world).into_iter().chain(editor).map(|file| (file.path(), file.contents()));
        let files: Vec<_> =
            files.chain(aids.map(|(name, text)| (Path::new(name), text.as_bytes()))).collect();
        let paths: Vec<_> = files.iter().map(|(path, _)| folder.join(path)).collect();
        if let Some(path) = paths.iter().find(|path| path.exists()) {
            return Err(io::Error::other(format!("{} already exists", path.display())));
        }
        for ((_, contents), path) in files.iter().zip(&paths) {
            fs::create_dir_all(path.parent().unwrap_or(folder))?;
            fs::File::create_new(path)?.write_all(contents)?;
        }
        Ok(paths)
    }
}

/// Without its pictures, which no load reads.
pub(crate) fn demo_files() -> MemoryFiles {
    let text = |file: &File<'_>| Some((file.path().to_owned(), text_of(file.contents()).ok()?));
    MemoryFiles(files_in(&DEMO).into_iter().filter_map(text).collect())
}

fn files_in(folder: &'static Dir<'static>) -> Vec<&'static File<'static>> {
    folder.files().chain(folder.dirs().flat_map(files_in)).collect()
}
