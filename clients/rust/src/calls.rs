//! The calls that await a reply, by request id.

use std::collections::HashMap;

use tokio::time::Instant;
use zoneline_proto::frame::{self, Frame};
use zoneline_proto::{Framed, Kind, SError};

use crate::Error;

const MAX_CALLS: usize = 4096;

/// Being `FnOnce`, it cannot complete a call twice.
pub(crate) type Completion = Box<dyn FnOnce(Result<Frame<'_>, Error>) + Send>;

struct Call {
    complete: Completion,
    opcode: u16,
    /// Kept, to be sent again on a new connection.
    frame: Vec<u8>,
    number: u64,
    deadline: Instant,
    /// When it was written to the present connection, unless the server has handed it back.
    sent_at: Option<Instant>,
}

/// A call that timed out keeps its id until its reply comes, so no later call can get that reply.
#[derive(Default)]
pub(crate) struct Calls {
    last_id: u32,
    opened: u64,
    open: HashMap<u32, Call>,
}

impl Calls {
    /// Returns the frame to send. `sent_at` is `None` while there is no connection to send it on.
    pub(crate) fn open(
        &mut self,
        (opcode, body): (u16, &[u8]),
        sent_at: Option<Instant>,
        deadline: Instant,
        complete: Completion,
    ) -> Result<&[u8], Error> {
        if self.open.len() >= MAX_CALLS {
            return Err(Error::Overloaded);
        }
        self.last_id = self.last_id.wrapping_add(1);
        while self.last_id == 0 || self.open.contains_key(&self.last_id) {
            self.last_id = self.last_id.wrapping_add(1);
        }
        self.opened += 1;
        let mut frame = Vec::with_capacity(frame::HEADER_BYTES + body.len());
        frame::encode_with(&mut frame, opcode, self.last_id, |out| out.extend_from_slice(body));
        let call = Call { complete, opcode, frame, number: self.opened, deadline, sent_at };
        Ok(&self.open.entry(self.last_id).or_insert(call).frame)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.open.is_empty()
    }

    pub(crate) fn has(&self, opcode: u16) -> bool {
        self.open.values().any(|call| call.opcode == opcode)
    }

    /// Returns the request's opcode, and when it was sent.
    pub(crate) fn complete(&mut self, frame: Frame<'_>) -> Result<(u16, Option<Instant>), Error> {
        let call = self.open.remove(&frame.request_id).ok_or_else(|| {
            Error::Protocol(format!("a reply to request {}, which is not open", frame.request_id))
        })?;
        (call.complete)(Ok(frame));
        Ok((call.opcode, call.sent_at))
    }

    /// The server says that it has not carried this call out, or any that is open if `None`.
    pub(crate) fn hand_back(&mut self, request_id: Option<u32>) {
        let calls = self.open.iter_mut().filter(|(id, _)| request_id.is_none_or(|one| one == **id));
        calls.for_each(|(_, call)| call.sent_at = None);
    }

    /// The connection is gone. Fails the calls that may have taken effect and cannot be repeated.
    pub(crate) fn interrupt(&mut self) {
        let is_lost = |_: &u32, call: &mut Call| {
            call.sent_at.take().is_some()
                && !Kind::of(call.opcode).is_some_and(|kind| kind.is_repeatable)
        };
        self.open
            .extract_if(is_lost)
            .for_each(|(_, call)| (call.complete)(Err(Error::Interrupted)));
    }

    /// Writes the calls for a new connection, in their first order. One that has timed out is
    /// dropped: its caller has moved on.
    pub(crate) fn resend(&mut self, out: &mut Vec<u8>) {
        let now = Instant::now();
        let overdue = self.open.extract_if(|_, call| call.deadline <= now);
        overdue.for_each(|(_, call)| (call.complete)(Err(Error::Timeout)));
        let mut calls: Vec<_> = self.open.values_mut().collect();
        calls.sort_by_key(|call| call.number);
        for call in calls {
            call.sent_at = Some(now);
            out.extend_from_slice(&call.frame);
        }
    }

    pub(crate) fn fail_all(&mut self, error: &Error) {
        self.open.drain().for_each(|(_, call)| (call.complete)(Err(error.clone())));
    }
}

/// Turns `S_Error` into an error.
pub(crate) fn check_reply(frame: Frame<'_>) -> Result<Frame<'_>, Error> {
    if frame.opcode == SError::OPCODE { Err(decode::<SError>(frame)?.into()) } else { Ok(frame) }
}

pub(crate) fn decode<M: Framed>(frame: Frame<'_>) -> Result<M, Error> {
    if frame.opcode != M::OPCODE {
        return Err(Error::Protocol(format!("an unexpected opcode {:#06x}", frame.opcode)));
    }
    M::decode(frame.body).map_err(|error| Error::Protocol(error.to_string()))
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;
    use std::time::Duration;

    use zoneline_proto::{CChatReq, CInventoryUseReq, CPingReq, SPingRes};

    use super::*;

    type Log = mpsc::Sender<(&'static str, Result<u64, Error>)>;

    /// Opens a call as sent, and returns its id.
    fn open(calls: &mut Calls, log: &Log, name: &'static str, opcode: u16, seconds: u64) -> u32 {
        let (log, now) = (log.clone(), Instant::now());
        let complete: Completion = Box::new(move |reply| {
            log.send((name, reply.and_then(decode::<SPingRes>).map(|pong| pong.tick))).unwrap()
        });
        let frame =
            calls.open((opcode, &[]), Some(now), now + Duration::from_secs(seconds), complete);
        Frame::parse(frame.unwrap(), 100).unwrap().unwrap().request_id
    }

    #[test]
    fn r1_ids_wrap_past_zero_and_past_calls_that_are_still_open() {
        let ((log, completed), mut calls) = (mpsc::channel(), Calls::default());
        assert_eq!(open(&mut calls, &log, "old", CPingReq::OPCODE, 60), 1);
        calls.last_id = u32::MAX - 1;
        assert_eq!(open(&mut calls, &log, "last", CPingReq::OPCODE, 60), u32::MAX);
        assert_eq!(open(&mut calls, &log, "wrapped", CPingReq::OPCODE, 60), 2);

        let reply = |request_id, body| Frame { opcode: SPingRes::OPCODE, request_id, body };
        calls.complete(reply(2, &[8, 20])).unwrap();
        calls.complete(reply(1, &[8, 10])).unwrap();
        assert!(calls.complete(reply(1, &[8, 10])).is_err());
        let completed: Vec<_> =
            completed.try_iter().map(|(name, tick)| (name, tick.unwrap())).collect();
        assert_eq!(completed, [("wrapped", 20), ("old", 10)]);
    }

    #[test]
    fn only_what_is_safe_and_still_wanted_is_sent_again() {
        let ((log, completed), mut calls) = (mpsc::channel(), Calls::default());
        let operation = open(&mut calls, &log, "operation", CInventoryUseReq::OPCODE, 60);
        open(&mut calls, &log, "in doubt", CChatReq::OPCODE, 60);
        let handed_back = open(&mut calls, &log, "handed back", CChatReq::OPCODE, 60);
        open(&mut calls, &log, "overdue", CInventoryUseReq::OPCODE, 0);
        calls.hand_back(Some(handed_back));
        calls.interrupt();

        let mut resent = Vec::new();
        calls.resend(&mut resent);
        let ids =
            resent.chunks(10).map(|frame| Frame::parse(frame, 10).unwrap().unwrap().request_id);
        assert_eq!(ids.collect::<Vec<_>>(), [operation, handed_back]);
        assert!(matches!(
            completed.try_iter().collect::<Vec<_>>()[..],
            [("in doubt", Err(Error::Interrupted)), ("overdue", Err(Error::Timeout))]
        ));
    }
}
