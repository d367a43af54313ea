//! Bounds what a JSON file holds before it is parsed, since `{},` can take hundreds of bytes.

use zoneline_model::prelude::*;

use crate::from_std::Path;
use crate::problem::Problems;
use crate::reader::Reader;

const FILE_BYTES_PER_OBJECT: u32 = 64;
const FILE_BYTES_PER_VALUE: u32 = 16;

/// What counts beside the objects.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Counted {
    Values,
    /// For a file whose lists of numbers are tiles, which `map_tiles` bounds.
    Keys,
    /// For one whose keys are not kept either.
    Nothing,
}

pub(super) fn check(
    reader: &Reader,
    path: &Path,
    json: &[u8],
    counted: Counted,
) -> Result<(), Problems> {
    let (mut objects, mut others, mut before) = (0, 0, b' ');
    let mut bytes = json.iter().copied();
    while let Some(byte) = bytes.next() {
        match (byte, counted) {
            (b'"', _) => skip_text(&mut bytes),
            (b'{', _) => objects += 1,
            // Serde takes a list for an object, too.
            (b'[', _) if before != b':' => objects += 1,
            (b',', Counted::Values) | (b':', Counted::Keys) => others += 1,
            _ if byte.is_ascii_whitespace() => continue,
            _ => {}
        }
        before = byte;
    }
    let kind = if counted == Counted::Keys { "keys" } else { "values" };
    for (count, bytes_each, kind) in
        [(objects, FILE_BYTES_PER_OBJECT, "objects"), (others, FILE_BYTES_PER_VALUE, kind)]
    {
        let most = reader.limits.map_file_bytes / bytes_each;
        if count > u64::from(most) {
            let message = format!("it has over {most} JSON {kind} (`limits.map_file_bytes`)");
            return Err(Problems::one(path, Some(1), message));
        }
    }
    Ok(())
}

/// Up to its closing quote.
fn skip_text(bytes: &mut impl Iterator<Item = u8>) {
    while let Some(byte) = bytes.next().filter(|&byte| byte != b'"') {
        if byte == b'\\' {
            bytes.next();
        }
    }
}
