//! A file's bytes as text.

use alloc::borrow::Cow;
use alloc::sync::Arc;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{UTF_16BE, UTF_16LE};
use zoneline_model::prelude::*;

use crate::files::Unreadable;

/// Takes any encoding that editors and spreadsheets write, and ends the lines with `\n`.
pub fn text_of(bytes: &[u8]) -> Result<Arc<str>, Unreadable> {
    if bytes.starts_with(b"PK\x03\x04") {
        let advice = "it is a workbook or a document; save it as CSV or as plain text";
        return Err(Unreadable::Other(advice.into()));
    }
    let text = decode(bytes).replace("\r\n", "\n").replace('\r', "\n");
    if let Some((before, _)) = text.split_once('\0') {
        let line = 1 + before.matches('\n').count();
        return Err(Unreadable::Other(format!("it is not text: line {line} has a NUL byte")));
    }
    // Some DOS tools end a file with Ctrl-Z, and joined files have a byte-order mark each.
    Ok(text.trim_end_matches('\x1a').replace('\u{feff}', "").into())
}

/// A byte-order mark overrides the guess.
fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let encoding = match bytes {
        // Worlds may hold UTF-16 with no mark, which the detector never guesses.
        [1..=255, 0, ..] => UTF_16LE,
        [0, 1..=255, ..] => UTF_16BE,
        _ => {
            let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
            detector.feed(bytes, true);
            detector.guess(None, Utf8Detection::Allow)
        }
    };
    encoding.decode(bytes).0
}
