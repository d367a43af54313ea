//! Frames in WebSocket messages: binary ones as they are, and text ones in the JSON form.
//!
//! tungstenite does the handshake and the headers. Its stream is not used: with its buffers and
//! wakers it took a tenth of a full zone's time, and it queues pongs out of the backlog's sight.

use std::io::Cursor;
use std::task::{Context, Poll, ready};

use tokio_tungstenite::tungstenite::protocol::frame::FrameHeader;
use tokio_tungstenite::tungstenite::protocol::frame::coding::{CloseCode, Control, Data, OpCode};
use zoneline_model::{ErrorCode, Refusal, require};
use zoneline_proto::json;

use super::buffer::{Buffer, frames};
use super::close;
use super::incoming::{End, Incoming};
use super::socket::Stream;
use crate::settings::Limits;

/// A message may be this many times the frame limit, for several frames or for JSON's padding.
const FRAMES_A_MESSAGE: usize = 4;
const MAX_CONTROL_BYTES: u64 = 125;
/// Beyond this many open requests, replies take the form of the latest message.
const MAX_REMEMBERED_REQUESTS: usize = 256;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    Binary,
    Json,
}

pub(crate) struct WebSocket {
    pub(super) stream: Stream,
    received: Buffer,
    unsent: Buffer,
    max_message_bytes: usize,
    max_json_depth: u32,
    /// The start of a message that comes in fragments.
    unfinished: Option<(Form, Vec<u8>)>,
    /// Only the latest ping needs an answer.
    pong: Option<Vec<u8>>,
    /// Of the client's latest message. Pushes take it too.
    form: Form,
    /// The open requests, so that each is answered in kind.
    asked: Vec<(u32, Form)>,
    /// The last message ended inside a frame.
    is_torn: bool,
    /// A ping or a pong has come, since someone last took this.
    pub(super) has_heartbeat: bool,
    /// Set where the end that reading returns does not tell it.
    close_code: Option<CloseCode>,
}

impl WebSocket {
    /// `already_read` is what came in behind the handshake.
    pub(crate) fn new(stream: Stream, already_read: &[u8], limits: &Limits) -> Self {
        let mut received = Buffer::default();
        received.bytes.extend_from_slice(already_read);
        Self {
            stream,
            received,
            unsent: Buffer::default(),
            max_message_bytes: limits.frame_bytes as usize * FRAMES_A_MESSAGE,
            max_json_depth: limits.json_depth,
            unfinished: None,
            pong: None,
            form: Form::Binary,
            asked: Vec::new(),
            is_torn: false,
            has_heartbeat: false,
            close_code: None,
        }
    }

    /// Moves up to one message's frames to `inbox`. Text that is no frame comes back as a refusal.
    pub(super) fn poll_read(
        &mut self,
        inbox: &mut Buffer,
        context: &mut Context<'_>,
    ) -> Poll<Result<Option<Incoming>, End>> {
        require(
            !self.is_torn,
            ErrorCode::BadFrameLength,
            "a binary message must hold whole frames",
        )?;
        let mut fragment = self.next_fragment()?;
        if fragment.is_none() {
            ready!(self.received.poll_fill(&mut self.stream, context))?;
            inbox.filled += std::mem::take(&mut self.received.filled);
            fragment = self.next_fragment()?;
        }
        let Some((header, start, end)) = fragment else { return Poll::Ready(Ok(None)) };
        let mut received = std::mem::take(&mut self.received);
        let (payload, mask) =
            (&mut received.rest_mut()[start..end], header.mask.unwrap_or_default());
        payload.iter_mut().enumerate().for_each(|(index, byte)| *byte ^= mask[index % 4]);
        let taken = self.take(&header, payload, inbox);
        received.consume(end);
        self.received = received;
        if self.pong.is_some() {
            // The outbox is not at hand, but the pong does not need it.
            let _ = self.poll_flush(&mut Buffer::default(), context)?;
        }
        Poll::Ready(taken)
    }

    /// Takes from `outbox` only once the last write is out, so that a backlog shows there.
    pub(super) fn poll_flush(
        &mut self,
        outbox: &mut Buffer,
        context: &mut Context<'_>,
    ) -> Poll<Result<(), End>> {
        loop {
            ready!(self.unsent.poll_drain(&mut self.stream, context))?;
            if let Some(payload) = self.pong.take() {
                self.queue(OpCode::Control(Control::Pong), &payload);
            } else if outbox.rest().is_empty() {
                return Poll::Ready(Ok(()));
            }
            while !outbox.rest().is_empty() {
                let taken = self.queue_message(outbox.rest()).ok_or(End::Lost)?;
                outbox.consume(taken);
            }
        }
    }

    /// It goes out with the next flush, which must be the last.
    pub(super) fn queue_close(&mut self, end: &End) {
        self.pong = None;
        let code = self.close_code.or(self.is_torn.then_some(CloseCode::Protocol));
        self.queue(OpCode::Control(Control::Close), &close::payload(end, code));
    }

    /// The header of the next whole fragment, and where its payload lies among the bytes received.
    fn next_fragment(&self) -> Result<Option<(FrameHeader, usize, usize)>, End> {
        let mut cursor = Cursor::new(self.received.rest());
        let Some((header, length)) = FrameHeader::parse(&mut cursor).map_err(|_| broken())? else {
            return Ok(None);
        };
        let is_bad_control = matches!(header.opcode, OpCode::Control(_))
            && (!header.is_final || length > MAX_CONTROL_BYTES);
        if header.mask.is_none() || header.rsv1 || header.rsv2 || header.rsv3 || is_bad_control {
            return Err(broken());
        }
        let room =
            self.max_message_bytes - self.unfinished.as_ref().map_or(0, |(_, start)| start.len());
        if length > room as u64 {
            let why = format!("a message is at most {} bytes long", self.max_message_bytes);
            return Err(Refusal::new(ErrorCode::BadFrameLength, why).into());
        }
        let (start, end) = (cursor.position() as usize, (cursor.position() + length) as usize);
        Ok((end <= self.received.rest().len()).then_some((header, start, end)))
    }

    fn take(
        &mut self,
        header: &FrameHeader,
        payload: &[u8],
        inbox: &mut Buffer,
    ) -> Result<Option<Incoming>, End> {
        let form = match (header.opcode, &self.unfinished) {
            (OpCode::Data(Data::Binary), None) => Form::Binary,
            (OpCode::Data(Data::Text), None) => Form::Json,
            (OpCode::Data(Data::Continue), Some((form, _))) => *form,
            (OpCode::Control(Control::Close), _) => {
                self.close_code = Some(close::answer_to(payload));
                return Err(End::Closed);
            }
            (OpCode::Control(control @ (Control::Ping | Control::Pong)), _) => {
                self.has_heartbeat = true;
                self.pong =
                    (control == Control::Ping).then(|| payload.to_vec()).or(self.pong.take());
                return Ok(None);
            }
            _ => return Err(broken()),
        };
        if header.is_final && self.unfinished.is_none() {
            return self.take_message(form, payload, inbox);
        }
        self.unfinished.get_or_insert((form, Vec::new())).1.extend_from_slice(payload);
        let whole = self.unfinished.take_if(|_| header.is_final);
        whole.map_or(Ok(None), |(form, message)| self.take_message(form, &message, inbox))
    }

    fn take_message(
        &mut self,
        form: Form,
        message: &[u8],
        inbox: &mut Buffer,
    ) -> Result<Option<Incoming>, End> {
        self.form = form;
        let start = inbox.bytes.len();
        if form == Form::Binary {
            inbox.bytes.extend_from_slice(message);
        } else {
            let Ok(text) = str::from_utf8(message) else {
                self.close_code = Some(CloseCode::Invalid);
                return Err(Refusal::fixed(ErrorCode::Malformed, "text must be UTF-8").into());
            };
            if json_depth(text) > self.max_json_depth {
                let why = format!("JSON may nest {} deep at most", self.max_json_depth);
                return Ok(Some((
                    request_id_of(text),
                    Err(Refusal::new(ErrorCode::Malformed, why)),
                )));
            }
            if let Err(bad) = json::to_frame(text, &mut inbox.bytes) {
                return Ok(Some((bad.request_id, Err(Refusal::new(bad.code, bad.message)))));
            }
        }
        let mut unread = inbox.bytes.len() - start;
        for (frame, bytes) in frames(&inbox.bytes[start..]) {
            unread -= bytes.len();
            if frame.request_id != 0 && self.asked.len() < MAX_REMEMBERED_REQUESTS {
                self.asked.push((frame.request_id, form));
            }
        }
        self.is_torn = unread > 0;
        Ok(None)
    }

    /// One frame as JSON, or all the binary frames in a row. Returns how many bytes that took.
    fn queue_message(&mut self, outgoing: &[u8]) -> Option<usize> {
        let mut length = 0;
        for (frame, bytes) in frames(outgoing) {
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
                self.queue(OpCode::Data(Data::Text), json::from_frame(frame)?.as_bytes());
                return Some(length);
            }
        }
        self.queue(OpCode::Data(Data::Binary), &outgoing[..length]);
        (length > 0).then_some(length)
    }

    fn queue(&mut self, opcode: OpCode, payload: &[u8]) {
        let header = FrameHeader { opcode, ..FrameHeader::default() };
        header.format(payload.len() as u64, &mut self.unsent.bytes).expect("a Vec grows to fit");
        self.unsent.bytes.extend_from_slice(payload);
    }
}

fn json_depth(text: &str) -> u32 {
    let (mut depth, mut deepest, mut in_string, mut bytes) = (0u32, 0, false, text.bytes());
    while let Some(byte) = bytes.next() {
        match (byte, in_string) {
            (b'"', _) => in_string = !in_string,
            (b'\\', true) => drop(bytes.next()),
            (b'{' | b'[', false) => (depth, deepest) = (depth + 1, deepest.max(depth + 1)),
            (b'}' | b']', false) => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    deepest
}

/// Skips the body, which takes no recursion however deep that is.
fn request_id_of(text: &str) -> u32 {
    #[derive(serde::Deserialize)]
    struct Envelope {
        id: u32,
    }
    serde_json::from_str(text).map_or(0, |envelope: Envelope| envelope.id)
}

fn broken() -> End {
    Refusal::fixed(ErrorCode::Malformed, "this is not valid WebSocket framing").into()
}
