//! Motion for a connection that can lose it: each is sent again until a datagram with it is
//! acknowledged, or a newer motion takes its place. A line that has lately lost a datagram gets it
//! at every tick, and any other only once its acknowledgement is overdue.

use alloc::collections::{BTreeMap, VecDeque};
use core::mem;

use prost::Message;
use zoneline_model::prelude::*;
use zoneline_proto::{CMotionAckInput, ClientMessage, Framed, SMotionUpdate, frame};

use super::id_set::Number;

/// What is left over goes first at the next tick.
const DATAGRAMS_A_TICK: usize = 32;
/// An acknowledgement of an older datagram is ignored.
const REMEMBERED_DATAGRAMS: usize = 512;
/// The most that one motion takes.
const MOTION_BYTES: usize = 52;

/// For how long one loss has a line counted as lossy.
const LOSSY_SECONDS: u64 = 10;
/// Until it has been measured.
const FIRST_ACK_TICKS: f32 = 2.0;
/// How much of the longest wait for an acknowledgement is remembered after the next one.
const ACK_MEMORY: f32 = 0.95;
/// A client that stalls must not make later losses last long.
const MAX_ACK_SECONDS: f32 = 0.3;

pub(super) struct Repeats {
    visit: u32,
    owed: BTreeMap<Number, Owed>,
    sent: VecDeque<Sent>,
    last_sequence: u32,
    newest_input: u32,
    owes_input_ack: bool,
    /// Of the last call of `send`.
    tick: u64,
    /// The most ticks that an acknowledgement has lately taken.
    ack_ticks: f32,
    last_loss: Option<u64>,
}

struct Owed {
    changed_at: u64,
    /// 0 until it is first sent.
    sent_at: u64,
}

struct Sent {
    sequence: u32,
    tick: u64,
    entities: Vec<Number>,
}

impl Repeats {
    pub(super) fn new(visit: u32) -> Self {
        Self {
            visit,
            owed: BTreeMap::new(),
            sent: VecDeque::new(),
            last_sequence: 0,
            newest_input: 0,
            owes_input_ack: false,
            tick: 0,
            ack_ticks: FIRST_ACK_TICKS,
            last_loss: None,
        }
    }

    pub(super) fn owe(&mut self, id: Number, tick: u64) {
        self.owed.insert(id, Owed { changed_at: tick, sent_at: 0 });
    }

    pub(super) fn forget(&mut self, id: Number) {
        self.owed.remove(&id);
    }

    /// Takes acknowledgements, and inputs that were repeated or overtaken.
    pub(super) fn absorbs(&mut self, message: &ClientMessage) -> bool {
        let (sequence, visit) = match message {
            ClientMessage::SteerInput(input) => (input.sequence, input.visit),
            ClientMessage::MoveToInput(input) => (input.sequence, input.visit),
            ClientMessage::MotionAckInput(ack) => {
                self.acknowledge(ack);
                return true;
            }
            _ => return false,
        };
        if visit != self.visit || sequence == 0 {
            return false;
        }
        let is_new =
            self.newest_input == 0 || sequence.wrapping_sub(self.newest_input).cast_signed() > 0;
        // A new input is acknowledged with the next motions. A repeat means that none have arrived.
        self.owes_input_ack |= !is_new;
        if is_new {
            self.newest_input = sequence;
        }
        !is_new
    }

    fn acknowledge(&mut self, ack: &CMotionAckInput) {
        if ack.visit != self.visit {
            return;
        }
        let arrived = u64::from(ack.earlier) << 1 | 1;
        self.sent.retain(|sent| {
            let age = ack.sequence.wrapping_sub(sent.sequence);
            if age.cast_signed() < 0 {
                return true;
            }
            if age > 32 || arrived >> age & 1 == 0 {
                self.last_loss = Some(self.tick);
                return false;
            }
            self.ack_ticks = (self.ack_ticks * ACK_MEMORY).max((self.tick - sent.tick) as f32);
            for id in &sent.entities {
                if self.owed.get(id).is_some_and(|owed| owed.changed_at <= sent.tick) {
                    self.owed.remove(id);
                }
            }
            false
        });
    }

    pub(super) fn send(
        &mut self,
        (tick, tick_hz): (u64, u32),
        max_bytes: usize,
        mut append_motion: impl FnMut(Number, &mut Vec<u8>),
        mut send: impl FnMut(&[u8]),
    ) {
        self.tick = tick;
        let is_lossy =
            self.last_loss.is_some_and(|at| tick - at < LOSSY_SECONDS * u64::from(tick_hz));
        let ack_ticks = self.ack_ticks.min(MAX_ACK_SECONDS * tick_hz as f32);
        let patience = if is_lossy { 0 } else { ack_ticks as u64 + 1 };
        let is_due = |owed: &Owed| owed.sent_at == 0 || tick - owed.sent_at > patience;
        let mut due: Vec<_> = self.owed.iter_mut().filter(|(_, owed)| is_due(owed)).collect();
        due.sort_by_key(|(_, owed)| owed.sent_at);
        let (mut due, mut datagram) = (due.into_iter().peekable(), Vec::new());
        for _ in 0..DATAGRAMS_A_TICK {
            if !mem::take(&mut self.owes_input_ack) && due.peek().is_none() {
                return;
            }
            self.last_sequence = self.last_sequence.wrapping_add(1);
            let head = SMotionUpdate {
                visit: self.visit,
                sequence: self.last_sequence,
                tick,
                input_ack: self.newest_input,
                motions: Vec::new(),
            };
            let mut entities = Vec::new();
            datagram.clear();
            datagram.reserve(max_bytes);
            frame::encode_with(&mut datagram, SMotionUpdate::OPCODE, 0, |out| {
                head.encode(out).expect("a Vec grows to fit");
                while let Some((&id, owed)) = due.next_if(|_| out.len() + MOTION_BYTES <= max_bytes)
                {
                    append_motion(id, out);
                    owed.sent_at = tick;
                    entities.push(id);
                }
            });
            send(&datagram);
            if self.sent.len() == REMEMBERED_DATAGRAMS {
                self.sent.pop_front();
            }
            self.sent.push_back(Sent { sequence: head.sequence, tick, entities });
        }
    }
}
