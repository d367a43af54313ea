//! The zone's clock as the client hears it, and the inputs that the server has yet to confirm.

use std::collections::VecDeque;
use std::time::Duration;

use tokio::time::Instant;
use zoneline_proto::{CMoveToInput, CSteerInput, frame};

const MAX_UNCONFIRMED: usize = 64;
/// A late message says more about the network than about the clock, so it counts this little.
const WEIGHT_OF_LATE_NEWS: f64 = 0.05;
const WEIGHT_OF_A_ROUND_TRIP: f64 = 0.25;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Intent {
    Steer { heading: f32, throttle: f32, turn_rate: f32 },
    MoveTo([f32; 2]),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Input {
    pub(crate) sequence: u32,
    pub(crate) intent: Intent,
    pub(crate) sent_at: Instant,
    /// It only says again what the server has confirmed.
    pub(crate) is_routine: bool,
}

impl Input {
    pub(crate) fn encode(&self, visit: u32, out: &mut Vec<u8>) {
        let sequence = self.sequence;
        match self.intent {
            Intent::Steer { heading, throttle, turn_rate } => frame::encode(
                out,
                0,
                &CSteerInput { sequence, visit, heading, throttle, turn_rate },
            ),
            Intent::MoveTo([x, y]) => {
                frame::encode(out, 0, &CMoveToInput { sequence, visit, x, y })
            }
        }
    }
}

#[derive(Default)]
pub(crate) struct Timeline {
    /// A moment, and the tick whose news would have arrived just then.
    anchor: Option<(Instant, f64)>,
    tick_hz: f64,
    round_trip: Option<Duration>,
    last_sequence: u32,
    last_intent: Option<Intent>,
    pub(crate) unconfirmed: VecDeque<Input>,
}

impl Timeline {
    pub(crate) fn enter_zone(&mut self, now: Instant, tick: u64, tick_hz: u32) {
        (self.anchor, self.tick_hz) = (Some((now, tick as f64)), tick_hz.into());
        self.unconfirmed.clear();
    }

    pub(crate) fn hear(&mut self, now: Instant, tick: u64, input_ack: u32) {
        let lead = tick as f64 - self.tick_at(now);
        let weight = if lead > 0.0 { 1.0 } else { WEIGHT_OF_LATE_NEWS };
        self.anchor = Some((now, self.tick_at(now) + lead * weight));
        if let Some(index) = self.unconfirmed.iter().position(|input| input.sequence == input_ack) {
            self.unconfirmed.drain(..=index);
        }
    }

    pub(crate) fn measure(&mut self, round_trip: Duration) {
        let mix = |old: Duration| {
            old.mul_f64(1.0 - WEIGHT_OF_A_ROUND_TRIP) + round_trip.mul_f64(WEIGHT_OF_A_ROUND_TRIP)
        };
        self.round_trip = Some(self.round_trip.map_or(round_trip, mix));
    }

    pub(crate) fn add_input(&mut self, now: Instant, intent: Intent) -> Input {
        self.last_sequence = self.last_sequence.checked_add(1).unwrap_or(1);
        let is_the_same = self.last_intent.replace(intent) == Some(intent);
        let is_routine = is_the_same && self.unconfirmed.iter().all(|input| input.is_routine);
        let input = Input { sequence: self.last_sequence, intent, sent_at: now, is_routine };
        if self.unconfirmed.len() == MAX_UNCONFIRMED {
            self.unconfirmed.pop_front();
        }
        self.unconfirmed.push_back(input);
        input
    }

    /// The tick whose news arrives at `moment`. Others are drawn at it.
    pub(crate) fn tick_at(&self, moment: Instant) -> f64 {
        let Some((anchor, tick)) = self.anchor else { return 0.0 };
        let seconds = (moment - anchor).as_secs_f64() - (anchor - moment).as_secs_f64();
        tick + seconds * self.tick_hz
    }

    /// The tick at which an input sent at `moment` takes effect. The player is drawn at it.
    pub(crate) fn own_tick_at(&self, moment: Instant) -> f64 {
        // On average an input waits half a tick.
        self.tick_at(moment + self.round_trip.unwrap_or_default()) + 0.5
    }
}
