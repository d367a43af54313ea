//! Connections that can change thread, with their half-read and half-written frames.

mod socket;

use std::future::poll_fn;
use std::io;
use std::mem::MaybeUninit;
use std::net::SocketAddr;
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt, ReadBuf};
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::sync::OwnedSemaphorePermit;
use zoneline_proto::frame::{self, Frame};
use zoneline_proto::{ClientMessage, Framed, SError};

use crate::base::{ErrorCode, Refusal};
use crate::content::Limits;
use socket::Socket;

const READ_BYTES: usize = 8192;
/// A buffer that a burst grew beyond this is given back once it is empty.
const KEPT_BUFFER_BYTES: usize = 4096;
/// Room for a whole world's players to reconnect at once.
const LISTEN_BACKLOG: u32 = 4096;
const FAREWELL_TIMEOUT: Duration = Duration::from_secs(1);

pub(crate) fn listen(address: SocketAddr) -> io::Result<TcpListener> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    // On Windows this would let two servers share a port.
    socket.set_reuseaddr(cfg!(unix))?;
    socket.bind(address)?;
    socket.listen(LISTEN_BACKLOG)
}

/// A frame's request id, and its message unless that cannot be understood.
pub(crate) type Incoming = (u32, Result<ClientMessage, Refusal>);

/// Why a connection ends.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum End {
    #[error("closed by the client")]
    Closed,
    #[error("connection lost")]
    Lost,
    #[error("the client stopped reading")]
    Backlog,
    #[error(transparent)]
    Refused(#[from] Refusal),
}

pub(crate) struct Connection {
    socket: Socket,
    inbox: Buffer,
    outbox: Buffer,
    limits: Limits,
    /// Counts against `limits.connections` until the socket closes.
    _place: OwnedSemaphorePermit,
}

#[derive(Default)]
struct Buffer {
    bytes: Vec<u8>,
    consumed: usize,
}

impl Buffer {
    fn rest(&self) -> &[u8] {
        &self.bytes[self.consumed..]
    }

    fn consume(&mut self, count: usize) {
        self.consumed += count;
        if self.consumed >= self.bytes.len() / 2 {
            self.bytes.drain(..std::mem::take(&mut self.consumed));
        }
        if self.bytes.is_empty() && self.bytes.capacity() > KEPT_BUFFER_BYTES {
            self.bytes = Vec::new();
        }
    }
}

impl Connection {
    pub(crate) fn new(stream: TcpStream, limits: Limits, place: OwnedSemaphorePermit) -> Self {
        // This fails only on a socket that is already dead, which the first read reports.
        let _ = stream.set_nodelay(true);
        Self {
            socket: Socket::Live(stream),
            inbox: Buffer::default(),
            outbox: Buffer::default(),
            limits,
            _place: place,
        }
    }

    /// Readies the connection for another thread.
    pub(crate) fn park(&mut self) {
        self.socket.park();
    }

    pub(crate) fn send(&mut self, request_id: u32, message: &impl Framed) {
        frame::encode(self.outbox(), request_id, message);
    }

    /// Append whole frames only.
    pub(crate) fn outbox(&mut self) -> &mut Vec<u8> {
        &mut self.outbox.bytes
    }

    pub(crate) fn poll_receive(
        &mut self,
        context: &mut Context<'_>,
    ) -> Poll<Result<Incoming, End>> {
        loop {
            if let Some(incoming) = self.next_buffered()? {
                return Poll::Ready(Ok(incoming));
            }
            ready!(self.poll_read(context))?;
        }
    }

    /// Pending means that the client is behind, but not yet by more than the limit.
    pub(crate) fn poll_flush(&mut self, context: &mut Context<'_>) -> Poll<Result<(), End>> {
        while !self.outbox.rest().is_empty() {
            match Pin::new(&mut self.socket).poll_write(context, self.outbox.rest()) {
                Poll::Ready(Ok(0) | Err(_)) => return Poll::Ready(Err(End::Lost)),
                Poll::Ready(Ok(count)) => self.outbox.consume(count),
                Poll::Pending
                    if self.outbox.rest().len() > self.limits.send_backlog_bytes as usize =>
                {
                    return Poll::Ready(Err(End::Backlog));
                }
                Poll::Pending => return Poll::Pending,
            }
        }
        Poll::Ready(Ok(()))
    }

    /// Resolves if the client hangs up. What it sends meanwhile is kept, up to one frame's limit.
    pub(crate) async fn hung_up(&mut self) -> End {
        while self.inbox.rest().len() < self.limits.frame_bytes as usize {
            if let Err(end) = poll_fn(|context| self.poll_read(context)).await {
                return end;
            }
        }
        std::future::pending().await
    }

    /// Answers the requests that are left, tells the client why, and closes.
    pub(crate) async fn close(mut self, end: End, unanswered: Vec<u32>) {
        match end {
            End::Lost | End::Backlog => return,
            End::Closed => {}
            End::Refused(refusal) => {
                let buffered = std::iter::from_fn(|| self.next_buffered().ok().flatten());
                let buffered: Vec<_> = buffered.map(|(request_id, _)| request_id).collect();
                for request_id in unanswered.into_iter().chain(buffered).filter(|&id| id != 0) {
                    self.send(request_id, &refusal.to_wire());
                }
                self.send(0, &SError { closing: true, ..refusal.to_wire() });
            }
        }
        let farewell = async {
            poll_fn(|context| self.poll_flush(context)).await.ok()?;
            self.socket.shutdown().await.ok()?;
            // Closing with unread input resets the connection, which can destroy the last frames.
            tokio::io::copy(&mut self.socket, &mut tokio::io::sink()).await.ok()
        };
        let _ = tokio::time::timeout(FAREWELL_TIMEOUT, farewell).await;
    }

    fn next_buffered(&mut self) -> Result<Option<Incoming>, End> {
        let parsed = Frame::parse(self.inbox.rest(), self.limits.frame_bytes as usize);
        let parsed =
            parsed.map_err(|error| Refusal::new(ErrorCode::BadFrameLength, error.to_string()))?;
        let Some(frame @ Frame { opcode, request_id, body }) = parsed else { return Ok(None) };
        let message = match ClientMessage::decode(opcode, body) {
            Ok(Some(message)) => Ok(message),
            Ok(None) => {
                Err(Refusal::new(ErrorCode::UnknownOpcode, format!("unknown opcode {opcode:#06x}")))
            }
            Err(error) => Err(Refusal::new(ErrorCode::Malformed, error.to_string())),
        };
        self.inbox.consume(frame.wire_bytes());
        Ok(Some((request_id, message)))
    }

    fn poll_read(&mut self, context: &mut Context<'_>) -> Poll<Result<(), End>> {
        let mut space = [MaybeUninit::uninit(); READ_BYTES];
        let mut chunk = ReadBuf::uninit(&mut space);
        ready!(Pin::new(&mut self.socket).poll_read(context, &mut chunk)).map_err(|_| End::Lost)?;
        self.inbox.bytes.extend_from_slice(chunk.filled());
        Poll::Ready(if chunk.filled().is_empty() { Err(End::Closed) } else { Ok(()) })
    }
}

#[cfg(test)]
mod tests;
