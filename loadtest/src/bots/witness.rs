//! Compares where bots see each other with where each sees itself, at the same tick. In a
//! battle, it compares their health too.

use std::collections::{BTreeMap, VecDeque};
use std::ops::RangeInclusive;
use std::sync::{Mutex, MutexGuard, PoisonError};

use zoneline_client::Mirror;
use zoneline_client::proto::{Entity, Motion};

use super::{Bot, Trouble};

const TOLERANCE: f32 = 0.1;
/// About this many bots testify, whatever the size of the run.
const OBSERVERS: usize = 20;
/// A sighting waits this many inputs for its check, so that those in it have heard of that tick.
const ROUNDS_A_SIGHTING: usize = 5;
const REMEMBERED_CHANGES: usize = 16;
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
    seen: BTreeMap<usize, Seen>,
}

struct Seen {
    /// `None` for a bot of which a datagram has already told a later motion.
    position: Option<[f32; 2]>,
    health: u32,
}

#[derive(Default)]
struct Record {
    stretches: VecDeque<Stretch>,
    /// Each with the ticks on which the bot is sure that it had it.
    healths: VecDeque<(u32, RangeInclusive<u64>)>,
    sighting: Option<Sighting>,
}

pub(super) struct Witness {
    records: Mutex<Vec<Record>>,
    bots_an_observer: usize,
    /// Only health that never rises is known between two looks at it.
    follows_health: bool,
}

#[derive(Debug, Default, PartialEq)]
struct Comparison {
    positions: u64,
    healths: u64,
    mistakes: Vec<Mistake>,
}

/// What a sighting got wrong.
#[derive(Debug, PartialEq)]
struct Mistake {
    what: String,
    /// Beyond the part of the view that stays exact under overload.
    is_far: bool,
}

impl Witness {
    pub(super) fn new(bots: usize, follows_health: bool) -> Self {
        let records = Mutex::new((0..bots).map(|_| Record::default()).collect());
        Self { records, bots_an_observer: bots.div_ceil(OBSERVERS), follows_health }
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
            records[self.number].note_own_motion(mirror);
            if let Some(me) = mirror.me().filter(|_| self.crew.witness.follows_health) {
                records[self.number].note_own_health(me.health, mirror.tick());
            }
        });
        let is_observer = self.crew.witness.is_observer(self.number);
        if !is_observer || !round.is_multiple_of(ROUNDS_A_SIGHTING) {
            return Ok(());
        }
        let fresh = self.client.mirror(|mirror| Sighting::of(mirror, &self.crew.name_prefix));
        let Some(ripe) = std::mem::replace(&mut records[self.number].sighting, fresh) else {
            return Ok(());
        };
        let Comparison { positions, healths, mistakes } = ripe.compare(records);
        self.crew.tally.findings().positions_compared += positions;
        self.crew.tally.findings().healths_compared += healths;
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

    fn note_own_health(&mut self, health: u32, tick: u64) {
        match self.healths.back_mut() {
            Some((last, ticks)) if *last == health => *ticks = *ticks.start()..=tick,
            _ => self.healths.push_back((health, tick..=tick)),
        }
        if self.healths.len() > REMEMBERED_CHANGES {
            self.healths.pop_front();
        }
    }

    fn health_at(&self, tick: u64) -> Option<u32> {
        self.healths.iter().rfind(|(_, ticks)| ticks.contains(&tick)).map(|&(health, _)| health)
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
        if self.stretches.len() > REMEMBERED_CHANGES {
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
            let number = entity.name.strip_prefix(name_prefix)?.parse().ok()?;
            Some((number, Seen { position: position(entity), health: entity.health }))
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

    fn compare(&self, records: &[Record]) -> Comparison {
        let distance = |a: [f32; 2], b: [f32; 2]| (a[0] - b[0]).hypot(a[1] - b[1]);
        let covers =
            |s: &&Stretch| (s.first_tick..=s.last_tick).contains(&self.tick) && s.zone == self.zone;
        let mut found = Comparison::default();
        for (number, record) in records.iter().enumerate() {
            let Some(stretch) = record.stretches.iter().rfind(covers) else { continue };
            let own = stretch.motion.position_at(self.tick as f64, self.tick_hz);
            let what = match self.seen.get(&number) {
                Some(&Seen { position: Some(seen), .. }) if distance(seen, own) > TOLERANCE => {
                    format!("saw bot {number} at {seen:?}, not {own:?}")
                }
                Some(&Seen { position, health }) => {
                    let own_health = record.health_at(self.tick);
                    found.positions += u64::from(position.is_some());
                    found.healths += u64::from(own_health.is_some());
                    let Some(own_health) = own_health.filter(|&own| own != health) else {
                        continue;
                    };
                    format!("saw bot {number} with {health} health, not {own_health}")
                }
                None if distance(self.centre, own) < self.sure_radius => {
                    format!("did not see bot {number} at {own:?} from {:?}", self.centre)
                }
                None => continue,
            };
            let is_far = distance(self.centre, own) > self.near_radius;
            found.mistakes.push(Mistake { what: format!("{what}, at tick {}", self.tick), is_far });
        }
        found
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bot_seen_in_the_wrong_place_or_health_or_not_at_all_is_a_violation() {
        let motion = Motion { speed: 5.0, ..Motion::default() };
        let stretch = Stretch { zone: ("field".into(), 0), motion, first_tick: 0, last_tick: 30 };
        let mut records = [Record { stretches: [stretch].into(), ..Record::default() }];
        for (health, tick) in [(100, 16), (90, 18), (90, 22), (70, 24)] {
            records[0].note_own_health(health, tick);
        }
        assert_eq!(
            [16, 17, 20].map(|tick| records[0].health_at(tick)),
            [Some(100), None, Some(90)]
        );
        let compare = |seen: Option<([f32; 2], u32)>| {
            let seen = seen.map(|(at, health)| (0, Seen { position: Some(at), health }));
            Sighting {
                zone: ("field".into(), 0),
                tick: 20,
                tick_hz: 20,
                centre: [0.0; 2],
                sure_radius: 50.0,
                near_radius: 16.0,
                seen: seen.into_iter().collect(),
            }
            .compare(&records)
        };
        let exact = Comparison { positions: 1, healths: 1, mistakes: Vec::new() };
        assert_eq!(compare(Some(([5.05, 0.0], 90))), exact);
        for wrong in [Some(([5.2, 0.0], 90)), Some(([5.0, 0.0], 100)), None] {
            assert!(!compare(wrong).mistakes[0].is_far);
        }

        let restarts = [("field", 1), ("field", 29), ("town", 1)];
        let restarts = restarts.map(|(zone, tick)| records[0].has_restarted(zone, tick));
        assert_eq!(restarts, [true, false, false]);
    }
}
