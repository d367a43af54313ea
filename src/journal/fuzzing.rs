//! Reads any bytes as a part of a journal.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use zoneline_content::Content;
use zoneline_sim::Extensions;

use super::blocks::BlockEncoder;
use super::records::{Provenance, append};
use super::{Question, Replayer, worlds};

/// The first byte says what the rest is: a file, the records within one, or a stored world. The
/// last two get their checksums here, which no fuzzer would find.
pub(crate) fn read(input: &[u8], file: &Path, world: Arc<Content>) -> std::io::Result<()> {
    let (extensions, [part, rest @ ..]) = (Extensions::default(), input) else { return Ok(()) };
    let mut block = Vec::new();
    if part % 3 == 1 {
        append(&mut block, &Provenance::of_this_build(&extensions));
    }
    block.extend(rest);
    fs::write(file, if part % 3 == 0 { block } else { BlockEncoder::new()?.encode(&block, 0)? })?;
    match part % 3 {
        2 => drop(worlds::load(file, &extensions.vocabulary())),
        _ => drop(
            Replayer::new(&extensions, Some(world), Question::default()).replay(file, &mut |_| {}),
        ),
    }
    Ok(())
}
