//! The tile numbers of a layer or a chunk, in each of Tiled's encodings.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use flate2::bufread::{GzDecoder, ZlibDecoder};
use zoneline_model::prelude::*;

use super::tilesets::GID_MASK;
use super::xml::{Element, Number};
use crate::from_std::{IoError, Read};
use crate::problem::Problems;

/// The `count` tiles in `holder`, which is `data` or one of its chunks. Flips are dropped.
pub(super) fn decode(
    data: Element<'_>,
    holder: Element<'_>,
    count: usize,
) -> Result<Vec<u32>, Problems> {
    // One more than is needed shows that there are too many, without reading them all.
    let most = count + 1;
    let mut gids: Vec<u32> = match data.text("encoding").unwrap_or_default() {
        "" => {
            let gid = |tile: Element<'_>| Ok(tile.number("gid")?.unwrap_or(0));
            holder.all("tile").take(most).map(gid).collect::<Result<_, Problems>>()?
        }
        "csv" => {
            let is_gap = |letter: char| letter == ',' || letter.is_whitespace();
            let words = holder.content().flat_map(|text| text.split(is_gap));
            let gid = |word| {
                Number::parse(word)
                    .ok_or_else(|| holder.problem(format!("`{word}` is not the number of a tile")))
            };
            words.filter(|word| !word.is_empty()).take(most).map(gid).collect::<Result<_, _>>()?
        }
        "base64" => {
            let compression = data.text("compression").unwrap_or_default();
            let bytes = unpack(holder, compression, 4 * most as u64)
                .map_err(|error| holder.problem(format!("cannot decode the tiles: {error}")))?;
            bytes.as_chunks().0.iter().map(|&gid| u32::from_le_bytes(gid)).collect()
        }
        other => return Err(data.problem(format!("the encoding `{other}` is not csv or base64"))),
    };
    if gids.len() != count {
        let found = if gids.len() > count { "more".into() } else { gids.len().to_string() };
        return Err(holder.problem(format!("its size needs {count} tiles, and there are {found}")));
    }
    gids.iter_mut().for_each(|gid| *gid &= GID_MASK);
    Ok(gids)
}

fn unpack(holder: Element<'_>, compression: &str, most_bytes: u64) -> Result<Vec<u8>, IoError> {
    let mut text: Vec<_> = holder.content().flat_map(str::bytes).collect();
    text.retain(|&byte| !byte.is_ascii_whitespace() && byte != b'=');
    let packed = STANDARD_NO_PAD.decode(text).map_err(|_| IoError::other("it is not base64"))?;
    let packed = packed.as_slice();
    let unpacked: Box<dyn Read> = match compression {
        "" => Box::new(packed),
        "zlib" => Box::new(ZlibDecoder::new(packed)),
        "gzip" => Box::new(GzDecoder::new(packed)),
        "zstd" => Box::new(zstd::Decoder::with_buffer(packed)?),
        other => return Err(IoError::other(format!("`{other}` is not zlib, gzip or zstd"))),
    };
    let mut bytes = Vec::new();
    unpacked.take(most_bytes).read_to_end(&mut bytes)?;
    Ok(bytes)
}
