//! Bytes on their way in or out, and moving them through any byte stream.

use std::io::ErrorKind;
use std::mem::MaybeUninit;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use zoneline_proto::frame::Frame;

use super::incoming::End;

const READ_BYTES: usize = 8192;
/// A buffer that a burst grew beyond this is given back once it is empty.
const KEPT_BYTES: usize = 4096;
/// Unless it was well filled, and is no larger than this: in a battle, the next update is as large.
const KEPT_BYTES_IN_USE: usize = 16_384;

#[derive(Default)]
pub(super) struct Buffer {
    pub(super) bytes: Vec<u8>,
    consumed: usize,
    /// How many bytes have been read, since someone last took this count.
    pub(super) filled: usize,
}

impl Buffer {
    pub(super) fn rest(&self) -> &[u8] {
        &self.bytes[self.consumed..]
    }

    pub(super) fn rest_mut(&mut self) -> &mut [u8] {
        &mut self.bytes[self.consumed..]
    }

    pub(super) fn consume(&mut self, count: usize) {
        let is_in_use = self.bytes.len() > self.bytes.capacity() / 4;
        self.consumed += count;
        if self.consumed >= self.bytes.len() / 2 {
            self.bytes.drain(..std::mem::take(&mut self.consumed));
        }
        let kept = if is_in_use { KEPT_BYTES_IN_USE } else { KEPT_BYTES };
        if self.bytes.is_empty() && self.bytes.capacity() > kept {
            self.bytes = Vec::new();
        }
    }

    pub(super) fn clear(&mut self) {
        self.consume(self.rest().len());
    }

    pub(super) fn poll_fill(
        &mut self,
        source: &mut (impl AsyncRead + Unpin),
        context: &mut Context<'_>,
    ) -> Poll<Result<(), End>> {
        let mut space = [MaybeUninit::uninit(); READ_BYTES];
        let mut chunk = ReadBuf::uninit(&mut space);
        let read = ready!(Pin::new(source).poll_read(context, &mut chunk));
        self.bytes.extend_from_slice(chunk.filled());
        self.filled += chunk.filled().len();
        Poll::Ready(match read {
            Ok(()) if !chunk.filled().is_empty() => Ok(()),
            // Many clients end TLS without its closing alert.
            Err(error) if error.kind() != ErrorKind::UnexpectedEof => Err(End::Lost),
            _ => Err(End::Closed),
        })
    }

    pub(super) fn poll_drain(
        &mut self,
        sink: &mut (impl AsyncWrite + Unpin),
        context: &mut Context<'_>,
    ) -> Poll<Result<(), End>> {
        while !self.rest().is_empty() {
            match ready!(Pin::new(&mut *sink).poll_write(context, self.rest())) {
                Ok(0) | Err(_) => return Poll::Ready(Err(End::Lost)),
                Ok(count) => self.consume(count),
            }
        }
        Pin::new(sink).poll_flush(context).map_err(|_| End::Lost)
    }
}

/// The whole frames at the start of `bytes`, each also as it is on the wire.
pub(super) fn frames(mut bytes: &[u8]) -> impl Iterator<Item = (Frame<'_>, &[u8])> {
    std::iter::from_fn(move || {
        let frame = Frame::parse(bytes, usize::MAX).ok()??;
        Some((frame, bytes.split_off(..frame.wire_bytes())?))
    })
}
