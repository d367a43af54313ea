//! QUIC: frames on the one stream that the client opens, and motion in datagrams.
//!
//! quinn's own tasks and their wake-ups cost twice what the rest of a player does, so its state
//! machine is driven directly. An [`Endpoint`] takes each packet and keeps the timers, on the QUIC
//! thread. Whichever thread has the player writes to the socket itself.

mod endpoint;
mod peer;
mod socket;

use std::future::poll_fn;
use std::io;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::{Duration, Instant};

use bytes::Bytes;
use quinn_proto::{Dir, ReadError, StreamId, VarInt, WriteError};
use zoneline_proto::frame;

use super::buffer::{Buffer, frames};
use super::incoming::{End, INPUTS, Incoming, decode};
use peer::{Peer, State};

pub(crate) use endpoint::Endpoint;

const READ_BYTES: usize = 8192;

/// A connection whose client has yet to open its stream. Dropping it closes the connection.
pub(crate) struct Handshake(Arc<Peer>);

impl Handshake {
    pub(crate) async fn finish(self) -> io::Result<Quic> {
        let opened = poll_fn(|context| {
            let mut state = self.0.state();
            match state.connection.streams().accept(Dir::Bi) {
                Some(stream) => Poll::Ready(Ok((stream, state.connection.datagrams().max_size()))),
                None => state.wait(context).map(|_| Err(io::ErrorKind::ConnectionAborted)),
            }
        });
        let (stream, datagram_bytes) = opened.await?;
        Ok(Quic { handle: self, stream, datagram_bytes, has_unsent: false })
    }
}

impl Drop for Handshake {
    fn drop(&mut self) {
        self.0.state().connection.close(Instant::now(), VarInt::from_u32(0), Bytes::new());
        self.0.transmit();
    }
}

pub(crate) struct Quic {
    handle: Handshake,
    stream: StreamId,
    datagram_bytes: Option<usize>,
    /// A datagram waits for the next flush, to share a packet with the stream's frames.
    has_unsent: bool,
}

impl Quic {
    fn peer(&self) -> &Peer {
        &self.handle.0
    }

    pub(super) fn round_trip(&self) -> Duration {
        self.peer().state().connection.rtt()
    }

    /// `None` if the client takes no datagrams.
    pub(super) fn datagram_bytes(&self) -> Option<usize> {
        self.datagram_bytes
    }

    pub(super) fn has_unsent(&self) -> bool {
        self.has_unsent
    }

    /// One that cannot be sent counts as lost.
    pub(super) fn send_datagram(&mut self, frame: &[u8]) {
        let mut state = self.handle.0.state();
        let _ = state.connection.datagrams().send(Bytes::copy_from_slice(frame), true);
        (self.datagram_bytes, self.has_unsent) = (state.connection.datagrams().max_size(), true);
    }

    /// Moves bytes of the stream to `inbox`, or else returns a datagram's input.
    pub(super) fn poll_read(
        &mut self,
        inbox: &mut Buffer,
        context: &mut Context<'_>,
    ) -> Poll<Result<Option<Incoming>, End>> {
        let mut state = self.peer().state();
        if state.may_be_readable {
            let (read, has_credit_to_send) = read_stream(&mut state, self.stream, inbox);
            if read.is_ready() {
                drop(state);
                if has_credit_to_send {
                    self.peer().transmit();
                }
                return read.map_ok(|()| None);
            }
            state.may_be_readable = false;
        }
        let Some(datagram) = state.connection.datagrams().recv() else {
            return state.wait(context).map(Err);
        };
        drop(state);
        // An empty one costs as much to take.
        inbox.filled += datagram.len().max(frame::HEADER_BYTES);
        let input = frames(&datagram)
            .next()
            .map(|(frame, _)| frame)
            .filter(|frame| frame.request_id == 0 && INPUTS.contains(&frame.opcode));
        Poll::Ready(Ok(input.map(decode)))
    }

    pub(super) fn poll_flush(
        &mut self,
        outbox: &mut Buffer,
        context: &mut Context<'_>,
    ) -> Poll<Result<(), End>> {
        let mut flushed = Poll::Ready(Ok(()));
        while !outbox.rest().is_empty() && flushed == Poll::Ready(Ok(())) {
            let mut state = self.handle.0.state();
            match state.connection.send_stream(self.stream).write(outbox.rest()) {
                Ok(count) => {
                    outbox.consume(count);
                    self.has_unsent = true;
                }
                Err(WriteError::Blocked) => flushed = state.wait(context).map(Err),
                Err(_) => flushed = Poll::Ready(Err(End::Lost)),
            }
        }
        if std::mem::take(&mut self.has_unsent) {
            self.peer().transmit();
        }
        flushed
    }

    /// Waits for the client to close: closing first could discard the last frames.
    pub(super) async fn close(&mut self) -> Option<()> {
        self.peer().state().connection.send_stream(self.stream).finish().ok()?;
        self.peer().transmit();
        poll_fn(|context| self.peer().state().wait(context)).await;
        Some(())
    }
}

/// Also returns whether the client is owed more room to send.
fn read_stream(
    state: &mut State,
    id: StreamId,
    inbox: &mut Buffer,
) -> (Poll<Result<(), End>>, bool) {
    if let Some(end) = &state.input_end {
        return (Poll::Ready(Err(end.clone())), false);
    }
    let mut stream = state.connection.recv_stream(id);
    let Ok(mut chunks) = stream.read(true) else { return (Poll::Ready(Err(End::Lost)), false) };
    let read = match chunks.next(READ_BYTES) {
        Ok(Some(chunk)) => {
            inbox.bytes.extend_from_slice(&chunk.bytes);
            inbox.filled += chunk.bytes.len();
            Poll::Ready(Ok(()))
        }
        Ok(None) => Poll::Ready(Err(End::Closed)),
        Err(ReadError::Blocked) => Poll::Pending,
        Err(ReadError::Reset(_)) => Poll::Ready(Err(End::Lost)),
    };
    let has_credit_to_send = chunks.finalize().should_transmit();
    if let Poll::Ready(Err(end)) = &read {
        state.input_end = Some(end.clone());
    }
    (read, has_credit_to_send)
}
