//! Where world files come from: the disk, or the demo world inside the binary.

use std::fs;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE, WINDOWS_1252};
use include_dir::{Dir, File, include_dir};

use super::schema::{SCHEMA_FILE, world_schema};

pub(crate) const WORLD_FILE: &str = "world.toml";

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

    /// What is in `folder`, in order. A missing folder has nothing.
    pub(super) fn list(self, folder: &Path) -> Vec<PathBuf> {
        let mut paths: Vec<_> = match self {
            Self::Disk => {
                let entries = fs::read_dir(Path::new(".").join(folder)).into_iter().flatten();
                entries.flatten().map(|entry| folder.join(entry.file_name())).collect()
            }
            Self::Demo => {
                let entries = DEMO.get_dir(folder).into_iter().flat_map(Dir::entries);
                entries.map(|entry| entry.path().to_owned()).collect()
            }
        };
        paths.sort();
        paths
    }

    /// `path` with the letter case that it has on the disk, which on Windows never mattered.
    pub(super) fn locate(self, path: &Path) -> PathBuf {
        if self.exists(path) {
            return path.to_owned();
        }
        path.iter().fold(PathBuf::new(), |folder, name| {
            let exact = folder.join(name);
            let is_alike =
                |path: &PathBuf| path.file_name().is_some_and(|it| it.eq_ignore_ascii_case(name));
            if self.exists(&exact) {
                return exact;
            }
            self.list(&folder).into_iter().find(is_alike).unwrap_or(exact)
        })
    }

    /// Reads text in any encoding that editors and spreadsheets write, with `\n` ending its lines.
    /// `limit_key` is the key of `[limits]` that gave `most_bytes`.
    pub(super) fn read_text(
        self,
        path: &Path,
        most_bytes: u32,
        limit_key: &str,
    ) -> io::Result<String> {
        let too_large =
            || io::Error::other(format!("it is over {most_bytes} bytes (`limits.{limit_key}`)"));
        let mut bytes = Vec::new();
        match self {
            Self::Disk => match fs::metadata(path)? {
                // Opening a pipe could wait for ever.
                found if !found.is_file() => {
                    return Err(io::Error::other("it is not a regular file"));
                }
                found if found.len() > most_bytes.into() => return Err(too_large()),
                _ => drop(
                    fs::File::open(path)?
                        .take(u64::from(most_bytes) + 1)
                        .read_to_end(&mut bytes)?,
                ),
            },
            Self::Demo => {
                bytes.extend(DEMO.get_file(path).ok_or(io::ErrorKind::NotFound)?.contents())
            }
        }
        if bytes.len() > most_bytes as usize {
            return Err(too_large());
        }
        if bytes.starts_with(b"PK\x03\x04") {
            return Err(io::Error::other(
                "it is a workbook or a document; save it as CSV or as plain text",
            ));
        }
        let text = decode(&bytes);
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        if let Some((before, _)) = text.split_once('\0') {
            let line = 1 + before.matches('\n').count();
            return Err(io::Error::other(format!("it is not text: line {line} has a NUL byte")));
        }
        // Some DOS tools end a file with Ctrl-Z, and joined files have a byte-order mark each.
        Ok(text.trim_end_matches('\x1a').replace('\u{feff}', ""))
    }

    /// Writes the demo world and its schema into `folder`, unless that would replace a file.
    pub(crate) fn write_demo(folder: &Path) -> io::Result<Vec<PathBuf>> {
        let schema = format!("{:#}\n", world_schema());
        let files = files_in(&DEMO).into_iter().map(|file| (file.path(), file.contents()));
        let files: Vec<_> = files.chain([(Path::new(SCHEMA_FILE), schema.as_bytes())]).collect();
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
