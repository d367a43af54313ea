//! The certificates and keys that settings name.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, ensure};

pub(super) const MAX_KEY_FILE_BYTES: u64 = 1 << 20;

/// The text of the file that `setting` names.
pub(super) fn read(setting: &str, path: &Path) -> anyhow::Result<String> {
    let read = || {
        let mut bytes = Vec::new();
        File::open(path)?.take(MAX_KEY_FILE_BYTES + 1).read_to_end(&mut bytes)?;
        ensure!(bytes.len() as u64 <= MAX_KEY_FILE_BYTES, "it is larger than 1 MiB");
        // Windows' shells and editors write UTF-16, or a byte order mark.
        let text = zoneline_content::text_of(&bytes);
        Ok(text.map_or_else(|_| String::from_utf8_lossy(&bytes).into(), |text| text.to_string()))
    };
    read().with_context(|| format!("cannot read {} ({setting})", path.display()))
}
