//! Compares where bots see each other with where each sees itself, at the same tick.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Mutex, MutexGuard, PoisonError};

use zoneline_client::Mirror;
use zoneline_client::proto::{Entity, Motion};

use super::{Bot, Trouble};

const TOLERANCE: f32 = 0.1;
/// About this many bots testify, whatever the size of the run.
const OBSERVERS: usize = 20;
/// A sighting waits this many inputs for its check, so that those in it have heard of that tick.
const ROUNDS_A_SIGHTING: usize = 5;
const REMEMBERED_MOTIONS: usize = 16;
/// A newcomer's view may fill over several ticks.
const TICKS_TO_FILL_A_VIEW: u64 = 40;
/// Over QUIC, an update may be overtaken by this much.
const LATE_TICKS: u64 = 10;

/// A zone's name, and which copy of it.
type Layer = (String, u32);

/// A motion that a bot is sure it had, on each tick from `first_tick` to `last_tick`.
struct Stretch {
    zone: Layer,
    motion: Motion,
    first_tick: u64,
    last_tick: u64,
}

struct Sighting {
    zone: Layer,
    tick: u64,
    tick_hz: u32,
    centre: [f32; 2],
    /// Every bot this near must be in `seen`.
    sure_radius: f32,
    near_radius: f32,
    /// `None` for a bot of which a datagram has already told a later motion.
    seen: BTreeMap<usize, Option<[f32; 2]>>,
}

#[derive(Default)]
struct Record {
    stretches: VecDeque<Stretch>,
    sighting: Option<Sighting>,
}

pub(super) struct Witness {
    records: Mutex<Vec<Record>>,
    bots_an_observer: usize,
}

/// What a sighting got wrong.
#[derive(Debug, PartialEq)]
struct Mistake {
    what: String,
    /// Beyond the part of the view that stays exact under overload.
    is_far: bool,
}

impl Witness {
    pub(super) fn new(bots: usize) -> Self {
        let records = Mutex::new((0..bots).map(|_| Record::default()).collect());
        Self { records, bots_an_observer: bots.div_ceil(OBSERVERS) }
    }

    pub(super) fn is_observer(&self, bot: usize) -> bool {
        bot.is_multiple_of(self.bots_an_observer)
    }

    pub(super) fn forget(&self) {
        self.records().fill_with(Record::default);
    }

    fn records(&self) -> MutexGuard<'_, Vec<Record>> {
        self.records.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Bot {
    /// Call once for each input. Every bot records itself, and some also check what they see.
    pub(super) fn check_positions(&self, round: usize) -> Result<(), Trouble> {
        let records = &mut *self.crew.witness.records();
        self.client.mirror(|mirror| {
            if records[self.number].has_restarted(&mirror.zone().zone, mirror.tick()) {
                records.fill_with(Record::default);
            }
            records[self.number].note_own_motion(mirror)
        });
        let is_observer = self.crew.witness.is_observer(self.number);
        if !is_observer || !round.is_multiple_of(ROUNDS_A_SIGHTING) {
            return Ok(());
        }
        let fresh = self.client.mirror(|mirror| Sighting::of(mirror, &self.crew.name_prefix));
        let Some(ripe) = std::mem::replace(&mut records[self.number].sighting, fresh) else {
            return Ok(());
        };
        let (compared, mistakes) = ripe.compare(records);
        self.crew.tally.findings().positions_compared += compared;
        for Mistake { what, is_far } in mistakes {
            if !is_far {
                return Err(Trouble::Violation(what));
            }
            self.crew
                .tally
                .findings()
                .far_mistake
                .get_or_insert_with(|| format!("bot {}: {what}", self.number));
        }
        Ok(())
    }
}

impl Record {
    /// A zone that moves to another node counts its ticks from 0 again.
    fn has_restarted(&self, zone: &str, tick: u64) -> bool {
        self.stretches
            .back()
            .is_some_and(|last| last.zone.0 == zone && tick + LATE_TICKS < last.last_tick)
    }

    fn note_own_motion(&mut self, mirror: &Mirror) {
        let (zone, Some(motion)) = (mirror.zone(), mirror.me().and_then(|me| me.motion)) else {
            return;
        };
        // Others first hear of an arrival at the next tick.
        let first_tick = motion.start_tick.max(zone.tick + 1);
        match self.stretches.back_mut() {
            Some(last) if last.motion == motion && last.first_tick == first_tick => {
                last.last_tick = mirror.tick()
            }
            _ => self.stretches.push_back(Stretch {
                zone: (zone.zone.clone(), zone.layer),
                motion,
                first_tick,
                last_tick: mirror.tick(),
            }),
        }
        if self.stretches.len() > REMEMBERED_MOTIONS {
            self.stretches.pop_front();
        }
    }
}

impl Sighting {
    fn of(mirror: &Mirror, name_prefix: &str) -> Option<Self> {
        let (zone, tick) = (mirror.zone(), mirror.tick());
        let position = |entity: &Entity| {
            (entity.motion?.start_tick <= tick).then(|| mirror.position_at(entity, tick as f64))
        };
        let seen = mirror.entities().filter_map(|entity| {
            Some((entity.name.strip_prefix(name_prefix)?.parse().ok()?, position(entity)))
        });
        let is_full = tick > zone.tick + TICKS_TO_FILL_A_VIEW;
        Some(Self {
            zone: (zone.zone.clone(), zone.layer),
            tick,
            tick_hz: zone.tick_hz,
            centre: position(mirror.me()?)?,
            sure_radius: if is_full { zone.view_radius - TOLERANCE } else { 0.0 },
            near_radius: zone.view_radius / 3.0 - TOLERANCE,
            seen: seen.collect(),
        })
    }

    /// Returns how many positions could be compared.
    fn compare(&self, records: &[Record]) -> (u64, Vec<Mistake>) {
        let distance = |a: [f32; 2], b: [f32; 2]| (a[0] - b[0]).hypot(a[1] - b[1]);
        let covers =
            |s: &&Stretch| (s.first_tick..=s.last_tick).contains(&self.tick) && s.zone == self.zone;
        let (mut compared, mut mistakes) = (0, Vec::new());
        for (number, record) in records.iter().enumerate() {
            let Some(stretch) = record.stretches.iter().rfind(covers) else { continue };
            let own = stretch.motion.position_at(self.tick as f64, self.tick_hz);
            let what = match self.seen.get(&number) {
                Some(&Some(seen)) if distance(seen, own) <= TOLERANCE => {
                    compared += 1;
                    continue;
                }
                Some(Some(seen)) => format!("saw bot {number} at {seen:?}, not {own:?}"),
                None if distance(self.centre, own) < self.sure_radius => {
                    format!("did not see bot {number} at {own:?} from {:?}", self.centre)
                }
                _ => continue,
            };
            let is_far = distance(self.centre, own) > self.near_radius;
            mistakes.push(Mistake { what: format!("{what}, at tick {}", self.tick), is_far });
        }
        (compared, mistakes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bot_seen_in_the_wrong_place_or_not_at_all_is_a_violation() {
        let motion = Motion { speed: 5.0, ..Motion::default() };
        let stretch = Stretch { zone: ("field".into(), 0), motion, first_tick: 0, last_tick: 30 };
        let records = [Record { stretches: [stretch].into(), sighting: None }];
        let compare = |seen: &[(usize, [f32; 2])]| {
            let seen = seen.iter().map(|&(bot, position)| (bot, Some(position))).collect();
            Sighting {
                zone: ("field".into(), 0),
                tick: 20,
                tick_hz: 20,
                centre: [0.0; 2],
                sure_radius: 50.0,
                near_radius: 16.0,
                seen,
            }
            .compare(&records)
        };
        assert_eq!(compare(&[(0, [5.05, 0.0])]), (1, Vec::new()));
        assert!(!compare(&[(0, [5.2, 0.0])]).1[0].is_far);
        assert!(!compare(&[]).1[0].is_far);

        let restarts = [("field", 1), ("field", 29), ("town", 1)];
        let restarts = restarts.map(|(zone, tick)| records[0].has_restarted(zone, tick));
        assert_eq!(restarts, [true, false, false]);
    }
}
