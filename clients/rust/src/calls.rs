//! The calls that await a reply, by request id.

use std::collections::HashMap;

use zoneline_proto::frame::Frame;
use zoneline_proto::{Framed, SError};

use crate::Error;

const MAX_CALLS: usize = 4096;

/// Being `FnOnce`, it cannot complete a call twice.
type Completion = Box<dyn FnOnce(Result<Frame<'_>, Error>) + Send>;

/// A call that timed out keeps its id until its reply comes, so no later call can get that reply.
#[derive(Default)]
pub(crate) struct Calls {
    last_id: u32,
    open: HashMap<u32, Completion>,
}

impl Calls {
    pub(crate) fn open<R: Framed>(
        &mut self,
        complete: impl FnOnce(Result<R, Error>) + Send + 'static,
    ) -> Result<u32, Error> {
        if self.open.len() >= MAX_CALLS {
            return Err(Error::Overloaded);
        }
        self.last_id = self.last_id.wrapping_add(1);
        while self.last_id == 0 || self.open.contains_key(&self.last_id) {
            self.last_id = self.last_id.wrapping_add(1);
        }
        self.open.insert(self.last_id, Box::new(|frame| complete(frame.and_then(decode_reply))));
        Ok(self.last_id)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.open.is_empty()
    }

    pub(crate) fn complete(&mut self, frame: Frame<'_>) -> Result<(), Error> {
        let unasked = || {
            Error::Protocol(format!("a reply to request {}, which is not open", frame.request_id))
        };
        self.open.remove(&frame.request_id).ok_or_else(unasked)?(Ok(frame));
        Ok(())
    }

    pub(crate) fn fail_all(&mut self, error: &Error) {
        self.open.drain().for_each(|(_, complete)| complete(Err(error.clone())));
    }
}

fn decode_reply<R: Framed>(frame: Frame<'_>) -> Result<R, Error> {
    let malformed = |error: prost::DecodeError| Error::Protocol(error.to_string());
    match frame.opcode {
        opcode if opcode == R::OPCODE => R::decode(frame.body).map_err(malformed),
        SError::OPCODE => {
            Err(<SError as prost::Message>::decode(frame.body).map_err(malformed)?.into())
        }
        opcode => Err(Error::Protocol(format!("a reply with the opcode {opcode:#06x}"))),
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use zoneline_proto::SPingRes;

    use super::*;

    #[test]
    fn r1_ids_wrap_past_zero_and_past_calls_that_are_still_open() {
        let (sender, completed) = mpsc::channel();
        let mut calls = Calls::default();
        let open = |calls: &mut Calls, name: &'static str| {
            let sender = sender.clone();
            calls
                .open(move |reply: Result<SPingRes, _>| {
                    sender.send((name, reply.unwrap().tick)).unwrap()
                })
                .unwrap()
        };
        assert_eq!(open(&mut calls, "old"), 1);
        calls.last_id = u32::MAX - 1;
        assert_eq!(open(&mut calls, "last"), u32::MAX);
        assert_eq!(open(&mut calls, "wrapped"), 2);

        let reply = |request_id, body| Frame { opcode: SPingRes::OPCODE, request_id, body };
        calls.complete(reply(2, &[8, 20])).unwrap();
        calls.complete(reply(1, &[8, 10])).unwrap();
        assert!(calls.complete(reply(1, &[8, 10])).is_err());
        assert_eq!(completed.try_iter().collect::<Vec<_>>(), [("wrapped", 20), ("old", 10)]);
    }
}
