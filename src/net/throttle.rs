//! What one connection may send: requests past their rate are refused, and bytes past theirs wait.

use std::pin::Pin;
use std::task::{Context, Poll, ready};

use tokio::time::{Instant, Sleep, sleep};
use zoneline_model::{ErrorCode, Meter, Refusal, require};
use zoneline_proto::frame::Frame;
use zoneline_proto::{
    CCatalogReq, CGuildAcceptReq, CGuildConfigureReq, CGuildLeaveReq, CGuildMessageReq,
    CGuildPromoteReq, CLeaderboardReq, CMarketOrdersReq, CMarketSearchReq, CQuestOffersReq, Framed,
};

use super::buffer::frames;
use super::incoming::INPUTS;
use crate::settings::Limits;

/// Its reply holds every item of the game.
const REQUESTS_A_CATALOG: u32 = 50;
/// It looks at every quest of the game.
const REQUESTS_FOR_OFFERS: u32 = 5;
/// A search may scan thousands of rows, and a change of a guild tells every member.
const REQUESTS_FOR_MANY_ROWS: u32 = 20;
/// A reply counts as one more request for each of these past the first.
const REPLY_BYTES_A_REQUEST: usize = 2048;

pub(super) struct Throttle {
    opened: Instant,
    requests: Meter,
    bytes: Meter,
    /// Set once a read has overdrawn `bytes`.
    is_overdrawn: bool,
    /// It has sent a request with the id 0, so its replies cannot be told from pushes.
    asks_without_id: bool,
    /// Tied to one thread's runtime, so it is made anew after a move.
    pause: Option<Pin<Box<Sleep>>>,
}

impl Throttle {
    pub(super) fn new() -> Self {
        let (requests, bytes) = Default::default();
        Self {
            opened: Instant::now(),
            requests,
            bytes,
            is_overdrawn: false,
            asks_without_id: false,
            pause: None,
        }
    }

    pub(super) fn is_overdrawn(&self) -> bool {
        self.is_overdrawn
    }

    pub(super) fn park(&mut self) {
        self.pause = None;
    }

    pub(super) fn admit_frame(
        &mut self,
        frame: &Frame<'_>,
        limits: &Limits,
    ) -> Result<(), Refusal> {
        self.asks_without_id |= frame.request_id == 0 && !INPUTS.contains(&frame.opcode);
        let requests = match frame.opcode {
            CCatalogReq::OPCODE => REQUESTS_A_CATALOG,
            CQuestOffersReq::OPCODE => REQUESTS_FOR_OFFERS,
            CMarketSearchReq::OPCODE
            | CMarketOrdersReq::OPCODE
            | CLeaderboardReq::OPCODE
            | CGuildAcceptReq::OPCODE
            | CGuildLeaveReq::OPCODE
            | CGuildPromoteReq::OPCODE
            | CGuildConfigureReq::OPCODE
            | CGuildMessageReq::OPCODE => REQUESTS_FOR_MANY_ROWS,
            _ => 1,
        };
        self.admit(requests, limits)
    }

    /// Charges for the large replies among these frames, and returns the size of the largest.
    pub(super) fn count_replies(&mut self, outgoing: &[u8], limits: &Limits) -> usize {
        if outgoing.len() <= REPLY_BYTES_A_REQUEST {
            return 0;
        }
        let mut largest = 0;
        for (frame, bytes) in frames(outgoing) {
            let further = ((bytes.len() - 1) / REPLY_BYTES_A_REQUEST) as u32;
            if further > 0 && (frame.request_id != 0 || self.asks_without_id) {
                // However large, one reply leaves a client enough to play on.
                let requests = further.min(limits.request_burst.div_ceil(4));
                self.requests.charge(requests, limits.requests(), self.opened.elapsed());
                largest = largest.max(bytes.len());
            }
        }
        largest
    }

    pub(super) fn admit(&mut self, requests: u32, limits: &Limits) -> Result<(), Refusal> {
        let fits = self.requests.admits(requests, limits.requests(), self.opened.elapsed());
        require(fits, ErrorCode::RateLimited, "too many requests; slow down")
    }

    pub(super) fn count_bytes(&mut self, count: usize, limits: &Limits) {
        if count > 0 {
            let (rate, now) = (limits.received_bytes(), self.opened.elapsed());
            self.bytes.charge(count as u32, rate, now);
            self.is_overdrawn = !self.bytes.wait_for(0, rate, now).is_zero();
        }
    }

    /// Ready when the connection may be read again.
    pub(super) fn poll_turn(&mut self, limits: &Limits, context: &mut Context<'_>) -> Poll<()> {
        if self.is_overdrawn {
            let wait = self.bytes.wait_for(0, limits.received_bytes(), self.opened.elapsed());
            ready!(self.pause.get_or_insert_with(|| Box::pin(sleep(wait))).as_mut().poll(context));
            (self.is_overdrawn, self.pause) = (false, None);
        }
        Poll::Ready(())
    }
}
