//! Where world files come from: the disk, or the demo world inside the binary.

use std::fs;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE, WINDOWS_1252};
use include_dir::{Dir, File, include_dir};

pub(crate) const WORLD_FILE: &str = "world.toml";
const MAX_FILE_BYTES: u64 = 64 << 20;

static DEMO: Dir<'static> = include_dir!("$CARGO_MANIFEST_DIR/config");

#[derive(Clone, Copy, Debug)]
pub(crate) enum Files {
    Disk,
    Demo,
}

impl Files {
    pub(super) fn exists(self, path: &Path) -> bool {
        match self {
            Self::Disk => path.exists(),
            Self::Demo => DEMO.contains(path),
        }
    }

    /// The files in `folder` whose names end in `.extension`, in order. A missing folder has none.
    pub(super) fn list(self, folder: &Path, extension: &str) -> Vec<PathBuf> {
        let mut paths: Vec<_> = match self {
            Self::Disk => fs::read_dir(folder)
                .into_iter()
                .flatten()
                .flatten()
                .map(|entry| entry.path())
                .collect(),
            Self::Demo => DEMO
                .get_dir(folder)
                .into_iter()
                .flat_map(Dir::files)
                .map(|file| file.path().to_owned())
                .collect(),
        };
        // Editors and macOS leave hidden companions beside the real files.
        let is_hidden = |path: &Path| {
            path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
        };
        paths.retain(|path| {
            path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
                && !is_hidden(path)
        });
        paths.sort();
        paths
    }

    /// Reads text in any encoding that editors and spreadsheets write, with `\n` ending its lines.
    pub(super) fn read_text(self, path: &Path) -> io::Result<String> {
        let mut bytes = Vec::new();
        match self {
            Self::Disk => {
                fs::File::open(path)?.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
            }
            Self::Demo => {
                bytes.extend(DEMO.get_file(path).ok_or(io::ErrorKind::NotFound)?.contents())
            }
        }
        if bytes.len() as u64 > MAX_FILE_BYTES {
            return Err(io::Error::other(format!("it is over {} MiB", MAX_FILE_BYTES >> 20)));
        }
        let text = decode(&bytes);
        if text.contains('\0') {
            return Err(io::Error::other("it is not text"));
        }
        // Some DOS tools end a file with Ctrl-Z.
        Ok(text.trim_end_matches('\x1a').replace("\r\n", "\n").replace('\r', "\n"))
    }

    /// Writes the demo world into `folder`, unless that would replace a file.
    pub(crate) fn write_demo(folder: &Path) -> io::Result<Vec<PathBuf>> {
        let files = files_in(&DEMO);
        let paths: Vec<_> = files.iter().map(|file| folder.join(file.path())).collect();
        if let Some(path) = paths.iter().find(|path| path.exists()) {
            return Err(io::Error::other(format!("{} already exists", path.display())));
        }
        for (file, path) in files.iter().zip(&paths) {
            fs::create_dir_all(path.parent().unwrap_or(folder))?;
            fs::File::create_new(path)?.write_all(file.contents())?;
        }
        Ok(paths)
    }
}

fn files_in(folder: &'static Dir<'static>) -> Vec<&'static File<'static>> {
    folder.files().chain(folder.dirs().flat_map(files_in)).collect()
}

fn decode(bytes: &[u8]) -> String {
    let encoding = match (Encoding::for_bom(bytes), bytes) {
        (Some((marked, _)), _) => marked,
        (None, [1..=255, 0, ..]) => UTF_16LE,
        (None, [0, 1..=255, ..]) => UTF_16BE,
        (None, _) if str::from_utf8(bytes).is_ok() => encoding_rs::UTF_8,
        (None, _) => WINDOWS_1252,
    };
    encoding.decode(bytes).0.into_owned()
}
