//! Frames in WebSocket messages: binary ones as they are, and text ones in the JSON form.

use std::task::{Context, Poll, ready};

use bytes::Bytes;
use futures_util::{SinkExt, StreamExt};
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::protocol::{Role, WebSocketConfig};
use tokio_tungstenite::tungstenite::{Error, Message};
use zoneline_proto::json;

use super::buffer::{Buffer, frames};
use super::{End, Incoming, Stream};
use crate::base::{ErrorCode, Refusal};

/// Each connection keeps this much, and the library clears it before every read.
const READ_BYTES: usize = 512;
/// A message may be this many times the frame limit, for several frames or for JSON's padding.
const FRAMES_A_MESSAGE: usize = 4;
/// A client that pings and never reads gets no more pongs queued than this.
const MAX_WRITE_BUFFER_BYTES: usize = 32 << 20;
/// Beyond this many open requests, replies take the form of the latest message.
const MAX_REMEMBERED_REQUESTS: usize = 256;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    Binary,
    Json,
}

pub(crate) struct WebSocket {
    stream: WebSocketStream<Stream>,
    /// Of the client's latest message. Pushes take it too.
    form: Form,
    /// The open requests, so that each is answered in kind.
    asked: Vec<(u32, Form)>,
    is_flushed: bool,
    /// The last message ended inside a frame.
    is_torn: bool,
}

impl WebSocket {
    /// `already_read` is what came in behind the handshake.
    pub(crate) async fn new(stream: Stream, already_read: Vec<u8>, frame_bytes: u32) -> Self {
        let limit = Some(frame_bytes as usize * FRAMES_A_MESSAGE);
        let config = WebSocketConfig::default()
            .read_buffer_size(READ_BYTES)
            .max_write_buffer_size(MAX_WRITE_BUFFER_BYTES)
            .max_message_size(limit)
            .max_frame_size(limit);
        let stream =
            WebSocketStream::from_partially_read(stream, already_read, Role::Server, Some(config));
        Self {
            stream: stream.await,
            form: Form::Binary,
            asked: Vec::new(),
            is_flushed: true,
            is_torn: false,
        }
    }

    pub(super) fn stream(&mut self) -> &mut Stream {
        self.stream.get_mut()
    }

    /// Moves one message's frames to `inbox`. Text that is no frame comes back as a refusal.
    pub(super) fn poll_read(
        &mut self,
        inbox: &mut Buffer,
        context: &mut Context<'_>,
    ) -> Poll<Result<Option<Incoming>, End>> {
        let bad_length = |why: String| End::from(Refusal::new(ErrorCode::BadFrameLength, why));
        if self.is_torn {
            return Poll::Ready(Err(bad_length("a binary message must hold whole frames".into())));
        }
        let start = inbox.bytes.len();
        match ready!(self.stream.poll_next_unpin(context)) {
            Some(Ok(Message::Binary(bytes))) => {
                self.form = Form::Binary;
                inbox.bytes.extend_from_slice(&bytes);
            }
            Some(Ok(Message::Text(text))) => {
                self.form = Form::Json;
                if let Err(bad) = json::to_frame(&text, &mut inbox.bytes) {
                    let refusal = Refusal::new(bad.code, bad.message);
                    return Poll::Ready(Ok(Some((bad.request_id, Err(refusal)))));
                }
            }
            Some(Ok(Message::Close(_))) | None => return Poll::Ready(Err(End::Closed)),
            Some(Ok(_)) => {}
            Some(Err(Error::Capacity(why))) => {
                return Poll::Ready(Err(bad_length(why.to_string())));
            }
            Some(Err(_)) => return Poll::Ready(Err(End::Lost)),
        }
        let mut unread = inbox.bytes.len() - start;
        for (frame, bytes) in frames(&inbox.bytes[start..]) {
            unread -= bytes.len();
            if frame.request_id != 0 && self.asked.len() < MAX_REMEMBERED_REQUESTS {
                self.asked.push((frame.request_id, self.form));
            }
        }
        self.is_torn = unread > 0;
        Poll::Ready(Ok(None))
    }

    /// Takes from `outbox` only once the last write is out, so that a backlog shows there.
    pub(super) fn poll_flush(
        &mut self,
        outbox: &mut Buffer,
        context: &mut Context<'_>,
    ) -> Poll<Result<(), End>> {
        loop {
            if !self.is_flushed {
                ready!(self.stream.poll_flush_unpin(context)).map_err(|_| End::Lost)?;
                self.is_flushed = true;
            }
            if outbox.rest().is_empty() {
                return Poll::Ready(Ok(()));
            }
            self.is_flushed = false;
            while !outbox.rest().is_empty() {
                ready!(self.stream.poll_ready_unpin(context)).map_err(|_| End::Lost)?;
                let (message, taken) = self.next_message(outbox.rest()).ok_or(End::Lost)?;
                outbox.consume(taken);
                self.stream.start_send_unpin(message).map_err(|_| End::Lost)?;
            }
        }
    }

    pub(super) async fn close(&mut self) -> Option<()> {
        self.stream.close(None).await.ok()
    }

    /// One frame as JSON, or all the binary frames in a row. Also says how many bytes that took.
    fn next_message(&mut self, unsent: &[u8]) -> Option<(Message, usize)> {
        let mut length = 0;
        for (frame, bytes) in frames(unsent) {
            let asked = self.asked.iter().position(|&(id, _)| id == frame.request_id);
            let form = asked.map_or(self.form, |index| self.asked[index].1);
            if form == Form::Json && length > 0 {
                break;
            }
            if let Some(index) = asked {
                self.asked.remove(index);
            }
            length += bytes.len();
            if form == Form::Json {
                return Some((Message::text(json::from_frame(frame)?), length));
            }
        }
        (length > 0).then(|| (Message::Binary(Bytes::copy_from_slice(&unsent[..length])), length))
    }
}
