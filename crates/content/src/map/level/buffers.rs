//! The bytes behind a glTF's views. Only those that geometry needs are ever read.

use alloc::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use bytes::Bytes;
use percent_encoding::percent_decode_str;
use zoneline_model::prelude::*;

use super::document::{Document, View, damaged, entry};
use super::meshopt;
use crate::from_std::Path;
use crate::reader::Reader;

pub(super) struct Buffers<'a> {
    reader: &'a Reader,
    path: &'a Path,
    document: &'a Document,
    /// That of a `.glb`.
    chunk: Bytes,
    buffers: BTreeMap<usize, Bytes>,
    decoded_views: BTreeMap<usize, Bytes>,
    /// How many more bytes may be read and decoded.
    room: usize,
}

impl<'a> Buffers<'a> {
    pub(super) fn new(
        reader: &'a Reader,
        path: &'a Path,
        document: &'a Document,
        chunk: Vec<u8>,
    ) -> Self {
        let (buffers, decoded_views) = Default::default();
        let room = reader.limits.map_file_bytes as usize * 4;
        Self { reader, path, document, chunk: chunk.into(), buffers, decoded_views, room }
    }

    /// Its bytes, and its stride.
    pub(super) fn view(&mut self, index: usize) -> Result<(Bytes, Option<usize>), String> {
        let view = entry(&self.document.buffer_views, index, "buffer view")?;
        let Some(packed) = &view.extensions.meshopt else {
            return Ok((self.slice(view)?, view.byte_stride));
        };
        if !self.decoded_views.contains_key(&index) {
            self.spend(packed.count.saturating_mul(packed.byte_stride.unwrap_or(0)))?;
            let decoded = meshopt::decode(packed, &self.slice(packed)?);
            let decoded = decoded.ok_or_else(|| damaged("its meshopt data cannot be decoded"))?;
            self.decoded_views.insert(index, decoded.into());
        }
        Ok((self.decoded_views[&index].clone(), view.byte_stride))
    }

    fn slice(&mut self, view: &View) -> Result<Bytes, String> {
        if !self.buffers.contains_key(&view.buffer) {
            let buffer = self.load(view.buffer)?;
            self.spend(buffer.len())?;
            self.buffers.insert(view.buffer, buffer);
        }
        let buffer = &self.buffers[&view.buffer];
        let end = view.byte_offset.checked_add(view.byte_length).filter(|&end| end <= buffer.len());
        Ok(buffer.slice(
            view.byte_offset..end.ok_or_else(|| damaged("a buffer is shorter than its views"))?,
        ))
    }

    fn load(&self, index: usize) -> Result<Bytes, String> {
        let Some(uri) = &entry(&self.document.buffers, index, "buffer")?.uri else {
            return Ok(self.chunk.clone());
        };
        if let Some((_, text)) = uri.strip_prefix("data:").and_then(|it| it.split_once(',')) {
            let bytes = STANDARD_NO_PAD.decode(text.trim_end_matches('='));
            return bytes.map(Bytes::from).map_err(|_| damaged("a buffer is not base64"));
        }
        if uri.contains("://") {
            return Err(format!(
                "its buffer is at {uri}, and only files are read; export it as one .glb"
            ));
        }
        let path = self.reader.beside(self.path, &percent_decode_str(uri).decode_utf8_lossy());
        self.reader.read_binary(&path).map(Bytes::from).map_err(|error| {
            format!(
                "cannot read its buffer {}: {error}; keep that file beside it, or export one .glb",
                path.display()
            )
        })
    }

    fn spend(&mut self, bytes: usize) -> Result<(), String> {
        let left = self.room.checked_sub(bytes);
        self.room = left.ok_or("its buffers take over four times `limits.map_file_bytes`")?;
        Ok(())
    }
}
