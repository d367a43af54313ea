//! The form of a journal's files: a mark, and then blocks that are each compressed and checked.
//!
//! It never changes, so that any build can tell a file that is cut off or damaged from one that
//! another build wrote.

use std::io::{self, Read};

use zstd::bulk::{Compressor, Decompressor};
use zstd::zstd_safe::get_frame_content_size;

pub(super) const MARK: &[u8; 8] = b"ZONELINE";
/// Before compression. A client's largest frame fits several times.
pub(super) const MAX_BLOCK_BYTES: usize = 64 << 20;
const LEVEL: i32 = 3;

#[derive(Debug, thiserror::Error)]
pub(super) enum BlockError {
    /// The file ends within a block, as when its writer is killed.
    #[error("it is cut off")]
    CutOff,
    #[error("it is damaged at byte {0}")]
    Damaged(u64),
    #[error("it cannot be read: {0}")]
    Unreadable(#[from] io::Error),
}

/// A block's length, and again in a form that also holds its place in the file.
fn header(length: u32, index: u32) -> [u8; 8] {
    (u64::from(!length ^ index) << 32 | u64::from(length)).to_le_bytes()
}

pub(super) struct BlockEncoder(Compressor<'static>);

impl BlockEncoder {
    pub(super) fn new() -> io::Result<Self> {
        let mut compressor = Compressor::new(LEVEL)?;
        compressor.include_checksum(true)?;
        Ok(Self(compressor))
    }

    /// What to append to a file that has `index` blocks.
    pub(super) fn encode(&mut self, bytes: &[u8], index: u32) -> io::Result<Vec<u8>> {
        let (mark, packed) = (if index == 0 { &MARK[..] } else { &[] }, self.0.compress(bytes)?);
        Ok([mark, &header(packed.len() as u32, index), &packed].concat())
    }
}

pub(super) struct BlockReader<R> {
    file: R,
    decompressor: Decompressor<'static>,
    index: u32,
    offset: u64,
}

impl<R: Read> BlockReader<R> {
    pub(super) fn new(file: R) -> io::Result<Self> {
        Ok(Self { file, decompressor: Decompressor::new()?, index: 0, offset: 0 })
    }

    /// How much of the file has been read.
    pub(super) fn offset(&self) -> u64 {
        self.offset
    }

    /// `None` at the end of the file.
    pub(super) fn next_block(&mut self) -> Result<Option<Vec<u8>>, BlockError> {
        if self.offset == 0 && !MARK.starts_with(&self.read(MARK.len())?) {
            return Err(BlockError::Damaged(0));
        }
        let damaged = BlockError::Damaged(self.offset);
        let head = self.read(8)?;
        let Some(length) = head.first_chunk().filter(|_| head.len() == 8) else {
            return if head.is_empty() { Ok(None) } else { Err(BlockError::CutOff) };
        };
        let length = u32::from_le_bytes(*length);
        if head != header(length, self.index) || length as usize > 2 * MAX_BLOCK_BYTES {
            // After a loss of power, a file can end in zeros where its last writes should be.
            let mut rest = io::BufReader::new(head.chain(&mut self.file)).bytes();
            return Err(if rest.all(|byte| matches!(byte, Ok(0))) {
                BlockError::CutOff
            } else {
                damaged
            });
        }
        let packed = self.read(length as usize)?;
        if packed.len() < length as usize {
            return Err(BlockError::CutOff);
        }
        self.index = self.index.wrapping_add(1);
        let size = get_frame_content_size(&packed)
            .ok()
            .flatten()
            .filter(|&size| size <= MAX_BLOCK_BYTES as u64);
        size.and_then(|size| self.decompressor.decompress(&packed, size as usize).ok())
            .map(Some)
            .ok_or(damaged)
    }

    /// Fewer than `count` only at the end of the file.
    fn read(&mut self, count: usize) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.offset += (&mut self.file).take(count as u64).read_to_end(&mut bytes)? as u64;
        Ok(bytes)
    }
}
