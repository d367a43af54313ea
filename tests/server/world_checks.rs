//! Runs `zoneline check` on files that a test writes.

use std::path::Path;

use serde_json::Value;
use tempfile::TempDir;

use crate::harness::run_json;

/// The exit status and the JSON.
pub(crate) type Report = (i32, Value);

pub(crate) fn folder_of(files: &[(&str, impl AsRef<[u8]>)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (name, bytes) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
    }
    folder
}

pub(crate) async fn check_path(path: &Path) -> Report {
    run_json(&["check", path.to_str().unwrap()]).await
}

/// Checks the first of `files`.
pub(crate) async fn check_files(files: &[(&str, impl AsRef<[u8]>)]) -> Report {
    check_path(&folder_of(files).path().join(files[0].0)).await
}

pub(crate) async fn check(name: &str, bytes: impl AsRef<[u8]>) -> Report {
    check_files(&[(name, bytes)]).await
}

#[track_caller]
pub(crate) fn assert_error(report: &Report, file: &str, line: u64, words: &str) {
    // Line 0 stands for the file as a whole.
    let names_it = |error: &Value| {
        error["file"].as_str().unwrap().ends_with(file)
            && error["line"].as_u64().unwrap_or(0) == line
            && error["message"].as_str().unwrap().contains(words)
    };
    let is_found = report.0 == 1 && report.1["errors"].as_array().unwrap().iter().any(names_it);
    assert!(is_found, "no `{file}:{line}: {words}` in {:#}", report.1);
}

/// These errors, and no other.
#[track_caller]
pub(crate) fn assert_errors(report: &Report, errors: &[(&str, u64, &str)]) {
    errors.iter().for_each(|(file, line, words)| assert_error(report, file, *line, words));
    assert_eq!(report.1["errors"].as_array().unwrap().len(), errors.len(), "{:#}", report.1);
}

/// A map of 16-pixel tiles whose `body` starts on line 2.
pub(crate) fn map(width: u32, height: u32, body: &str) -> String {
    format!(
        "<map orientation='orthogonal' width='{width}' height='{height}' tilewidth='16' tileheight='16'>\n{body}\n</map>"
    )
}

/// The `<data>` of a layer in base64. `compression` may be empty.
pub(crate) fn packed(compression: &str, gids: &[u32]) -> String {
    use std::io::Read;

    use base64::Engine;
    let (bytes, level) = (gids.iter().flat_map(|gid| gid.to_le_bytes()), Default::default());
    let (bytes, mut packed) = (bytes.collect::<Vec<_>>(), Vec::new());
    match compression {
        "zlib" => drop(flate2::read::ZlibEncoder::new(&*bytes, level).read_to_end(&mut packed)),
        "gzip" => drop(flate2::read::GzEncoder::new(&*bytes, level).read_to_end(&mut packed)),
        "zstd" => packed = zstd::encode_all(&*bytes, 0).unwrap(),
        _ => packed = bytes,
    }
    let text = base64::engine::general_purpose::STANDARD.encode(packed);
    format!("<data encoding='base64' compression='{compression}'>\n{text}\n</data>")
}
