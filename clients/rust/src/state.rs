//! All that the client knows, and what each frame does to it.

use std::sync::Arc;
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use tokio::sync::broadcast;
use tokio::time::Instant;
use zoneline_proto::frame::{self, Frame};
use zoneline_proto::{
    CActReq, CLagEchoInput, CMotionAckInput, CPingReq, ErrorCode, Framed, SMotionUpdate, SRedirect,
    ServerMessage,
};

use crate::calls::{Calls, Completion, decode};
use crate::timeline::{Input, Intent, Timeline};
use crate::wire::Wire;
use crate::{Error, Event, Mirror, blows, skim};

const MAX_FRAME_BYTES: usize = 64 << 20;
const MAX_UNSENT_BYTES: usize = 1 << 20;
const MAX_ENDPOINTS: usize = 64;
const EVENT_BACKLOG: usize = 1024;
/// A game that sends its input at a steady rate has usually sent the next by then.
const ROUTINE_INPUT_PATIENCE: Duration = Duration::from_millis(150);
/// Then what has been read is applied, however much more is waiting.
const READS_A_TURN: usize = 64;

/// What lets a session outlast its connection.
#[derive(Default)]
pub(crate) struct Session {
    /// Empty if there is nothing to resume.
    pub(crate) token: String,
    pub(crate) redirect: Option<SRedirect>,
    pub(crate) endpoints: Vec<String>,
}

/// One connection, and what ends with it.
pub(crate) struct Line {
    pub(crate) wire: Wire,
    pub(crate) inbox: Vec<u8>,
    pub(crate) unsent: Vec<u8>,
    /// The last input went in a datagram, and is repeated until it is confirmed.
    repeats_input: bool,
    ack: CMotionAckInput,
}

impl Line {
    pub(crate) fn new(wire: Wire) -> Self {
        let ack = CMotionAckInput::default();
        Self { wire, inbox: Vec::new(), unsent: Vec::new(), repeats_input: false, ack }
    }
}

pub(crate) struct State {
    pub(crate) mirror: Mirror,
    pub(crate) timeline: Timeline,
    pub(crate) session: Session,
    pub(crate) calls: Calls,
    /// `None` while resuming.
    pub(crate) line: Option<Line>,
    /// Why the connection ended, if that was met outside the task.
    pub(crate) failure: Option<Error>,
    pub(crate) end: Option<Error>,
    pub(crate) bytes_received: u64,
    pub(crate) resumes: u64,
    /// Of the task that drives the connection.
    pub(crate) waker: Waker,
    pub(crate) reads_on_demand: bool,
    pub(crate) measured_at: Instant,
    pub(crate) events: Option<broadcast::Sender<Event>>,
}

impl State {
    pub(crate) fn new(wire: Wire) -> Self {
        Self {
            mirror: Mirror::default(),
            timeline: Timeline::default(),
            session: Session::default(),
            calls: Calls::default(),
            line: Some(Line::new(wire)),
            failure: None,
            end: None,
            bytes_received: 0,
            resumes: 0,
            waker: Waker::noop().clone(),
            reads_on_demand: false,
            measured_at: Instant::now(),
            events: None,
        }
    }

    pub(crate) fn subscribe(&mut self) -> broadcast::Receiver<Event> {
        if self.end.is_some() {
            return broadcast::channel(1).1;
        }
        self.events.get_or_insert_with(|| broadcast::Sender::new(EVENT_BACKLOG)).subscribe()
    }

    pub(crate) fn tell(&self, event: impl FnOnce() -> Event) {
        if let Some(events) = &self.events {
            let _ = events.send(event());
        }
    }

    /// Unless this fails, `complete` is called exactly once.
    pub(crate) fn send_request(
        &mut self,
        (opcode, body): (u16, &[u8]),
        deadline: Instant,
        complete: Completion,
    ) -> Result<(), Error> {
        self.check_open()?;
        let sent_at = self.line.is_some().then(Instant::now);
        let frame = self.calls.open((opcode, body), sent_at, deadline, complete)?;
        let Some(line) = &mut self.line else { return Ok(()) };
        if opcode == CActReq::OPCODE {
            // An action replaces the inputs before it, so none of them may arrive after it.
            let last = self.timeline.unconfirmed.back().filter(|_| line.repeats_input);
            last.into_iter()
                .for_each(|last| last.encode(self.mirror.zone().visit, &mut line.unsent));
            self.timeline.unconfirmed.clear();
        }
        line.unsent.extend_from_slice(frame);
        self.flush();
        if self.reads_on_demand {
            self.waker.wake_by_ref();
        }
        Ok(())
    }

    /// An input while the client is resuming is dropped.
    pub(crate) fn send_input(&mut self, intent: Intent) -> Result<u32, Error> {
        self.check_open()?;
        let input = self.timeline.add_input(Instant::now(), intent);
        let Some(line) = &mut self.line else { return Ok(input.sequence) };
        let start = line.unsent.len();
        input.encode(self.mirror.zone().visit, &mut line.unsent);
        // A datagram could overtake an action that is still on the stream.
        line.repeats_input = matches!(line.wire, Wire::Quic(_))
            && self.mirror.zone().visit != 0
            && !self.calls.has(CActReq::OPCODE)
            && line.wire.send_datagram(&line.unsent[start..]);
        if line.repeats_input {
            line.unsent.truncate(start);
            self.waker.wake_by_ref();
        }
        self.flush();
        Ok(input.sequence)
    }

    pub(crate) fn has_input_to_repeat(&self) -> bool {
        self.line.as_ref().is_some_and(|line| line.repeats_input)
            && !self.timeline.unconfirmed.is_empty()
    }

    pub(crate) fn repeat_input(&self) {
        let is_due =
            |input: &&Input| !input.is_routine || input.sent_at.elapsed() > ROUTINE_INPUT_PATIENCE;
        if let Some((line, input)) =
            self.line.as_ref().zip(self.timeline.unconfirmed.back().filter(is_due))
        {
            let mut frame = Vec::new();
            input.encode(self.mirror.zone().visit, &mut frame);
            line.wire.send_datagram(&frame);
        }
    }

    /// What does not go out now wakes the task when it can.
    pub(crate) fn flush(&mut self) {
        let Some(Line { wire, unsent, .. }) = &mut self.line else { return };
        if let Poll::Ready(Err(_)) = wire.poll_flush(unsent, &mut Context::from_waker(&self.waker))
        {
            // The reader meets the failure too, after any last words from the server.
            unsent.clear();
        }
    }

    /// Applies all that has arrived, and returns whether there was anything.
    pub(crate) fn read(&mut self, context: &mut Context<'_>) -> Result<bool, Error> {
        let (before, mut ended, now) = (self.bytes_received, None, Instant::now());
        let had_frames = self.receive_frames(now)?;
        for turn in 1..=READS_A_TURN {
            let Some(line) = &mut self.line else { break };
            match line.wire.poll_read(&mut line.inbox, context) {
                Poll::Ready(Ok(count)) => self.bytes_received += count as u64,
                Poll::Ready(Err(reason)) => ended = Some(reason),
                Poll::Pending => break,
            }
            // At once, while they are in the cache.
            self.receive_frames(now)?;
            if ended.is_some() {
                break;
            } else if turn == READS_A_TURN {
                context.waker().wake_by_ref();
            }
        }
        let next_datagram = || self.line.as_mut()?.wire.next_datagram(context);
        let datagrams = Vec::from_iter(std::iter::from_fn(next_datagram));
        // After the stream, which names the visit that they belong to.
        for datagram in &datagrams {
            self.bytes_received += datagram.len() as u64;
            if let Some(frame) =
                parse(datagram)?.filter(|frame| frame.opcode == SMotionUpdate::OPCODE)
            {
                self.receive_motions(decode(frame)?, now)?;
            }
        }
        if let Some(line) = self.line.as_ref().filter(|_| !datagrams.is_empty()) {
            line.wire.send_datagram(&frame::to_bytes(0, &line.ack));
        }
        ended.map_or(Ok(self.bytes_received > before || had_frames), Err)
    }

    /// Takes the whole frames out of the inbox, and returns whether there were any.
    fn receive_frames(&mut self, now: Instant) -> Result<bool, Error> {
        let Some(line) = self.line.as_mut().filter(|line| !line.inbox.is_empty()) else {
            return Ok(false);
        };
        let (mut inbox, mut consumed) = (std::mem::take(&mut line.inbox), 0);
        loop {
            if let Some(own) = self.skimmed_id() {
                consumed += skim::notices_of_others(&inbox[consumed..], own);
            }
            let Some(frame) = parse(&inbox[consumed..])? else { break };
            consumed += frame.wire_bytes();
            self.receive(frame, now)?;
        }
        inbox.drain(..consumed);
        self.line.iter_mut().for_each(|line| line.inbox = std::mem::take(&mut inbox));
        Ok(consumed > 0)
    }

    /// Set if nobody wants the news of others.
    fn skimmed_id(&self) -> Option<u32> {
        self.mirror.solitary_id().filter(|_| self.events.is_none())
    }

    fn check_open(&self) -> Result<(), Error> {
        match (&self.end, &self.line) {
            (Some(end), _) => Err(end.clone()),
            (_, Some(line)) if line.unsent.len() > MAX_UNSENT_BYTES => Err(Error::Overloaded),
            _ => Ok(()),
        }
    }

    fn receive(&mut self, frame: Frame<'_>, now: Instant) -> Result<(), Error> {
        use ServerMessage as M;
        let message = match self.skimmed_id() {
            Some(own) => skim::decode(frame, own),
            None => M::decode(frame.opcode, frame.body),
        };
        let message = message.map_err(|error| Error::Protocol(error.to_string()))?;
        message.iter().try_for_each(|message| self.mirror.apply(message))?;
        let can_go_on = !self.session.token.is_empty() || self.session.redirect.is_some();
        match &message {
            Some(M::WorldUpdate(update)) => self.timeline.hear(now, update.tick, update.input_ack),
            Some(M::ZoneEntered(zone)) => {
                self.timeline.enter_zone(now, zone.tick, zone.tick_hz);
                self.echo(0);
            }
            Some(M::LagProbe(probe)) => {
                self.echo(probe.token);
                return Ok(());
            }
            // The echo is the one input that an older server does not know, and it plays on without.
            Some(M::Error(error))
                if frame.request_id == 0 && error.code() == ErrorCode::UnknownOpcode =>
            {
                return Ok(());
            }
            Some(M::EnterGameRes(entered)) if entered.success => {
                self.session.token.clone_from(&entered.resume_token)
            }
            Some(M::Redirect(redirect)) => {
                self.session.redirect = Some(redirect.clone());
                return Ok(());
            }
            Some(M::Endpoints(endpoints)) => {
                self.session.endpoints =
                    endpoints.urls.iter().take(MAX_ENDPOINTS).cloned().collect();
                return Ok(());
            }
            Some(M::Error(error)) if error.closing => {
                if error.may_resume {
                    self.calls.hand_back(None);
                } else {
                    self.session = Session::default();
                }
                return Err(error.clone().into());
            }
            Some(M::Error(error)) if error.may_resume && can_go_on => {
                self.calls.hand_back(Some(frame.request_id));
                return Ok(());
            }
            _ => {}
        }
        match (frame.request_id, message) {
            (1.., _) => {
                // Only a ping never waits its turn.
                if let (CPingReq::OPCODE, Some(sent_at)) = self.calls.complete(frame)? {
                    self.timeline.measure(now - sent_at);
                    self.measured_at = now;
                }
            }
            (0, Some(M::WorldUpdate(mut update))) if self.events.is_some() => {
                for notice in blows::unpack(&mut update, &self.mirror) {
                    self.tell(|| Event::Push(Arc::new(M::Notice(notice))));
                }
                self.tell(|| Event::Push(Arc::new(M::WorldUpdate(update))));
            }
            (0, Some(push)) => self.tell(|| Event::Push(Arc::new(push))),
            (0, None) => {}
        }
        Ok(())
    }

    /// Lets the server measure the lag. A client that reads late would seem to have more.
    fn echo(&mut self, token: u32) {
        if let Some(line) = self.line.as_mut().filter(|_| !self.reads_on_demand) {
            line.unsent.extend(frame::to_bytes(0, &CLagEchoInput { token }));
            self.flush();
        }
    }

    fn receive_motions(&mut self, update: SMotionUpdate, now: Instant) -> Result<(), Error> {
        let is_current = update.visit == self.mirror.zone().visit;
        let Some(Line { ack, .. }) = self.line.as_mut().filter(|_| is_current) else {
            return Ok(());
        };
        note_arrival(ack, update.visit, update.sequence);
        self.timeline.hear(now, update.tick, update.input_ack);
        let message = ServerMessage::MotionUpdate(update);
        self.mirror.apply(&message)?;
        self.tell(|| Event::Push(Arc::new(message)));
        Ok(())
    }
}

pub(crate) fn parse(bytes: &[u8]) -> Result<Option<Frame<'_>>, Error> {
    Frame::parse(bytes, MAX_FRAME_BYTES).map_err(|error| Error::Protocol(error.to_string()))
}

fn note_arrival(ack: &mut CMotionAckInput, visit: u32, sequence: u32) {
    let bit = |age: u32| 1u32.checked_shl(age.wrapping_sub(1)).unwrap_or(0);
    let ahead = sequence.wrapping_sub(ack.sequence);
    if ack.visit != visit {
        *ack = CMotionAckInput { visit, sequence, earlier: 0 };
    } else if ahead.cast_signed() > 0 {
        ack.earlier = ack.earlier.checked_shl(ahead).unwrap_or(0) | bit(ahead);
        ack.sequence = sequence;
    } else {
        ack.earlier |= bit(ahead.wrapping_neg());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_acknowledgement_names_exactly_the_datagrams_that_arrived() {
        let mut ack = CMotionAckInput::default();
        [1, 4, 2, 4, 6].into_iter().for_each(|sequence| note_arrival(&mut ack, 1, sequence));
        assert_eq!(ack, CMotionAckInput { visit: 1, sequence: 6, earlier: 0b11010 });
        note_arrival(&mut ack, 1, 100);
        note_arrival(&mut ack, 1, 7);
        assert_eq!((ack.sequence, ack.earlier), (100, 0));
    }
}
