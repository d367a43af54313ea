//! A client's connection on any transport, with its half-read and half-written frames.

use std::collections::VecDeque;
use std::future::poll_fn;
use std::hint::black_box;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use zoneline_model::{ErrorCode, Refusal};
use zoneline_proto::frame::{self, Frame};
use zoneline_proto::{
    Framed, SCatalogChanged, SChat, SCustom, SError, SPartyInvitation, SQuestText,
};

use super::buffer::{Buffer, frames};
use super::gate::Permit;
use super::incoming::{End, Incoming, decode};
use super::quic::Quic;
use super::socket::Stream;
use super::throttle::Throttle;
use super::websocket::WebSocket;
use crate::settings::Limits;

const FAREWELL_TIMEOUT: Duration = Duration::from_secs(1);

const MAX_DISCARDED_BYTES: u64 = 32 << 20;

/// After this many reads that complete no frame, the others get their turn.
const READS_A_TURN: usize = 16;

/// The pushes that the state sent on resuming does not make up for.
const KEPT_FOR_RESUME: [u16; 5] = [
    SChat::OPCODE,
    SQuestText::OPCODE,
    SPartyInvitation::OPCODE,
    SCustom::OPCODE,
    SCatalogChanged::OPCODE,
];

const MAX_KEPT_BYTES: usize = 16_384;

pub(crate) enum Wire {
    Stream(Stream),
    WebSocket(Box<WebSocket>),
    Quic(Box<Quic>),
    /// The client is gone and may resume. Holds the pushes that are kept for it.
    Dropped(Vec<u8>),
}

/// Bytes of frames, without what the transport adds.
#[derive(Clone, Copy, Default)]
pub(crate) struct Traffic {
    pub(crate) received: u64,
    pub(crate) sent: u64,
}

pub(crate) struct Connection {
    wire: Wire,
    inbox: Buffer,
    /// Read and admitted on another thread, and not handled there. It comes before the inbox.
    put_back: VecDeque<Result<Incoming, End>>,
    outbox: Buffer,
    /// How much of `outbox` the throttle has seen.
    counted_bytes: usize,
    /// Since `outbox` was last empty. It is no backlog, or a large catalog could not be fetched.
    largest_reply_bytes: usize,
    limits: Limits,
    traffic: Traffic,
    throttle: Throttle,
    pub(crate) permit: Option<Permit>,
    /// As the client asked when it logged in or resumed.
    pub(crate) takes_packed_blows: bool,
}

impl Connection {
    pub(crate) fn new(wire: Wire, limits: Limits, permit: Option<Permit>) -> Self {
        Self {
            wire,
            inbox: Buffer::default(),
            put_back: VecDeque::new(),
            outbox: Buffer::default(),
            counted_bytes: 0,
            largest_reply_bytes: 0,
            limits,
            traffic: Traffic::default(),
            throttle: Throttle::new(),
            permit,
            takes_packed_blows: false,
        }
    }

    /// Readies the connection for another thread.
    pub(crate) fn park(&mut self) {
        self.throttle.park();
        match &mut self.wire {
            Wire::Stream(stream) => stream.park(),
            Wire::WebSocket(websocket) => websocket.stream.park(),
            Wire::Quic(_) | Wire::Dropped(_) => {}
        }
    }

    /// Reads what each read and write will, so that it is in the cache by then.
    pub(crate) fn warm(&self) {
        let Self { inbox, outbox, limits, traffic, throttle, .. } = self;
        let sizes = (inbox.rest().len(), limits.send_backlog_bytes, traffic.sent);
        black_box((
            sizes,
            outbox.rest().first().copied(),
            throttle.is_overdrawn(),
            self.is_dropped(),
        ));
    }

    /// These are received again, before all else.
    pub(crate) fn put_back(&mut self, mut received: VecDeque<Result<Incoming, End>>) {
        received.append(&mut self.put_back);
        self.put_back = received;
    }

    /// Takes the connection away, and leaves a dropped one in its place.
    pub(crate) fn detach(&mut self) -> Self {
        std::mem::replace(self, Self::new(Wire::Dropped(Vec::new()), self.limits, None))
    }

    pub(crate) fn is_dropped(&self) -> bool {
        matches!(self.wire, Wire::Dropped(_))
    }

    /// As in a URL. `None` once it is dropped.
    pub(crate) fn scheme(&self) -> Option<&'static str> {
        let choose = |stream: &Stream, clear, tls| {
            if matches!(stream, Stream::Tls(_)) { tls } else { clear }
        };
        match &self.wire {
            Wire::Stream(stream) => Some(choose(stream, "tcp", "tls")),
            Wire::WebSocket(websocket) => Some(choose(&websocket.stream, "ws", "wss")),
            Wire::Quic(_) => Some("quic"),
            Wire::Dropped(_) => None,
        }
    }

    /// As its transport has measured it, unless that may be only the way to a proxy.
    pub(crate) fn round_trip(&self) -> Option<Duration> {
        match &self.wire {
            _ if !self.permit.as_ref().is_some_and(|permit| permit.is_direct) => None,
            Wire::Stream(stream) => stream.round_trip(),
            Wire::WebSocket(websocket) => websocket.stream.round_trip(),
            Wire::Quic(quic) => Some(quic.round_trip()),
            Wire::Dropped(_) => None,
        }
    }

    /// Adds what has passed since the last call.
    pub(crate) fn count_traffic(&mut self, total: &mut Traffic) {
        let Traffic { received, sent } = std::mem::take(&mut self.traffic);
        (total.received, total.sent) = (total.received + received, total.sent + sent);
    }

    /// The frames that were kept while it was dropped.
    pub(crate) fn missed(&mut self) -> Vec<u8> {
        let Wire::Dropped(kept) = &mut self.wire else { return Vec::new() };
        keep_for_resume(&mut self.outbox, kept);
        self.counted_bytes = 0;
        std::mem::take(kept)
    }

    pub(crate) fn send(&mut self, request_id: u32, message: &impl Framed) {
        frame::encode(self.outbox(), request_id, message);
    }

    /// Append whole frames only.
    pub(crate) fn outbox(&mut self) -> &mut Vec<u8> {
        &mut self.outbox.bytes
    }

    /// For frames that answer no request, which the throttle then need not look through.
    pub(crate) fn add_pushes(&mut self, append: impl FnOnce(&mut Vec<u8>)) -> usize {
        self.count_replies();
        append(&mut self.outbox.bytes);
        let before = std::mem::replace(&mut self.counted_bytes, self.outbox.rest().len());
        self.counted_bytes - before
    }

    pub(crate) fn has_unsent(&self) -> bool {
        !self.outbox.bytes.is_empty() || matches!(&self.wire, Wire::Quic(quic) if quic.has_unsent())
    }

    /// The size of the largest datagram, if the connection takes any.
    pub(crate) fn datagram_bytes(&self) -> Option<usize> {
        let Wire::Quic(quic) = &self.wire else { return None };
        quic.datagram_bytes()
    }

    pub(crate) fn send_datagram(&mut self, frame: &[u8]) {
        if let Wire::Quic(quic) = &mut self.wire {
            quic.send_datagram(frame);
            self.traffic.sent += frame.len() as u64;
        }
    }

    pub(crate) fn poll_receive(
        &mut self,
        context: &mut Context<'_>,
    ) -> Poll<Result<Incoming, End>> {
        for _ in 0..READS_A_TURN {
            if let Some(incoming) = self.next_buffered()? {
                return Poll::Ready(Ok(incoming));
            }
            if let Some((request_id, message)) = ready!(self.poll_read(context))? {
                let admitted = self.throttle.admit(1, &self.limits);
                return Poll::Ready(Ok((request_id, admitted.and(message))));
            }
        }
        context.waker().wake_by_ref();
        Poll::Pending
    }

    /// Whether a WebSocket's own ping or pong has come since the last call.
    fn take_heartbeat(&mut self) -> bool {
        let Wire::WebSocket(websocket) = &mut self.wire else { return false };
        std::mem::take(&mut websocket.has_heartbeat)
    }

    /// As [`Self::poll_receive`], but also ready, with `None`, after a heartbeat.
    pub(crate) fn poll_hear(
        &mut self,
        context: &mut Context<'_>,
    ) -> Poll<Result<Option<Incoming>, End>> {
        match self.poll_receive(context) {
            Poll::Pending if self.take_heartbeat() => Poll::Ready(Ok(None)),
            received => received.map_ok(Some),
        }
    }

    /// Pending means that the client is behind, but not yet by more than the limit.
    pub(crate) fn poll_flush(&mut self, context: &mut Context<'_>) -> Poll<Result<(), End>> {
        self.count_replies();
        let unsent = self.outbox.rest().len();
        let flushed = match &mut self.wire {
            Wire::Stream(stream) => self.outbox.poll_drain(stream, context),
            Wire::WebSocket(websocket) => websocket.poll_flush(&mut self.outbox, context),
            Wire::Quic(quic) => quic.poll_flush(&mut self.outbox, context),
            Wire::Dropped(kept) => {
                keep_for_resume(&mut self.outbox, kept);
                Poll::Ready(Ok(()))
            }
        };
        let left = self.outbox.rest().len();
        self.traffic.sent += (unsent - left) as u64;
        self.counted_bytes = left;
        if left == 0 {
            self.largest_reply_bytes = 0;
        }
        let is_far_behind =
            left > self.limits.send_backlog_bytes as usize + self.largest_reply_bytes;
        if is_far_behind && flushed.is_pending() { Poll::Ready(Err(End::Backlog)) } else { flushed }
    }

    /// Resolves if the client hangs up. What it sends meanwhile is kept, up to one frame's limit.
    pub(crate) async fn hung_up(&mut self) -> End {
        while self.inbox.rest().len() + self.outbox.rest().len() < self.limits.frame_bytes as usize
        {
            tokio::task::coop::consume_budget().await;
            match poll_fn(|context| self.poll_read(context)).await {
                Ok(Some((request_id, Err(refusal)))) => self.send(request_id, &refusal.to_wire()),
                Ok(_) => {}
                Err(end) => return end,
            }
        }
        std::future::pending().await
    }

    /// Answers the requests that are left, tells the client why, and closes.
    pub(crate) async fn close(mut self, end: End, unanswered: Vec<u32>) {
        match &end {
            End::Lost | End::Backlog => return,
            End::Closed => {}
            End::Refused(refusal) => {
                let error = SError { may_resume: refusal.allows_resume(), ..refusal.to_wire() };
                let buffered = std::iter::from_fn(|| self.next_buffered().ok().flatten());
                let buffered: Vec<_> = buffered.map(|(request_id, _)| request_id).collect();
                for request_id in unanswered.into_iter().chain(buffered).filter(|&id| id != 0) {
                    self.send(request_id, &error);
                }
                self.send(0, &SError { closing: true, ..error });
            }
        }
        let _ = tokio::time::timeout(FAREWELL_TIMEOUT, self.say_farewell(&end)).await;
    }

    async fn say_farewell(&mut self, end: &End) -> Option<()> {
        poll_fn(|context| self.poll_flush(context)).await.ok()?;
        let stream = match &mut self.wire {
            Wire::Stream(stream) => stream,
            Wire::WebSocket(websocket) => {
                websocket.queue_close(end);
                poll_fn(|context| websocket.poll_flush(&mut self.outbox, context)).await.ok()?;
                &mut websocket.stream
            }
            Wire::Quic(quic) => return quic.close().await,
            Wire::Dropped(_) => return None,
        };
        stream.shutdown().await.ok()?;
        // Closing with unread input resets the connection, which can destroy the last frames.
        tokio::io::copy(&mut stream.take(MAX_DISCARDED_BYTES), &mut tokio::io::sink())
            .await
            .ok()
            .map(drop)
    }

    fn count_replies(&mut self) {
        let new = self.outbox.rest().get(self.counted_bytes..).unwrap_or_default();
        let largest = self.throttle.count_replies(new, &self.limits);
        self.largest_reply_bytes = self.largest_reply_bytes.max(largest);
        self.counted_bytes = self.outbox.rest().len();
    }

    fn next_buffered(&mut self) -> Result<Option<Incoming>, End> {
        if let Some(received) = self.put_back.pop_front() {
            return received.map(Some);
        }
        self.count_replies();
        let parsed = Frame::parse(self.inbox.rest(), self.limits.frame_bytes as usize);
        let parsed =
            parsed.map_err(|error| Refusal::new(ErrorCode::BadFrameLength, error.to_string()))?;
        let Some(frame) = parsed else { return Ok(None) };
        let incoming = match self.throttle.admit_frame(&frame, &self.limits) {
            Ok(()) => decode(frame),
            Err(refusal) => (frame.request_id, Err(refusal)),
        };
        self.traffic.received += frame.wire_bytes() as u64;
        self.inbox.consume(frame.wire_bytes());
        Ok(Some(incoming))
    }

    /// Adds to the inbox, or returns something that does not pass through it.
    fn poll_read(&mut self, context: &mut Context<'_>) -> Poll<Result<Option<Incoming>, End>> {
        ready!(self.throttle.poll_turn(&self.limits, context));
        let read = match &mut self.wire {
            Wire::Stream(stream) => self.inbox.poll_fill(stream, context).map_ok(|()| None),
            Wire::WebSocket(websocket) => websocket.poll_read(&mut self.inbox, context),
            Wire::Quic(quic) => quic.poll_read(&mut self.inbox, context),
            Wire::Dropped(_) => Poll::Pending,
        };
        self.throttle.count_bytes(std::mem::take(&mut self.inbox.filled), &self.limits);
        read
    }
}

fn keep_for_resume(outbox: &mut Buffer, kept: &mut Vec<u8>) {
    for (frame, bytes) in frames(outbox.rest()) {
        let is_wanted = frame.request_id == 0 && KEPT_FOR_RESUME.contains(&frame.opcode);
        if is_wanted && kept.len() + bytes.len() <= MAX_KEPT_BYTES {
            kept.extend_from_slice(bytes);
        }
    }
    outbox.clear();
}

#[cfg(test)]
mod tests;
