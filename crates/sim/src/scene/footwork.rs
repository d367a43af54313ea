//! How a motion is fitted to a level: it follows the floor, slides along walls and crosses links.

use serde::Serialize;
use zoneline_model::{Vec2, Vec3};
use zoneline_proto::Motion;
use zoneline_space::Level;

use super::intent::Intent;
use super::motions::{place_at, standing, walk_to};

/// In metres: how far above or below its floor a motion may take a body before it is replaced.
const HEIGHT_SLACK: f32 = 0.2;
/// The same for where it ends, and for a slope that is as good as the right one.
const FINE_SLACK: f32 = 0.03;
/// A motion's slope is that to where it will be after so long, which evens out stairs.
const LOOK_AHEAD_SECONDS: f32 = 0.5;
/// A body walks into a link if the cosine of the angle between the two is more than this.
const FACING: f32 = 0.5;
/// In ticks. A motion with less left than this is over.
const LAST_MOMENT: f64 = 0.01;

#[derive(Default, Serialize)]
pub(super) struct Footwork {
    /// When its steering began. A turn goes on while a wall holds the body back.
    steers_since: u64,
    /// Its motion is along a wall or a link, and its steering goes on after that.
    is_diverted: bool,
    /// While its next position is in mid-air, on a link.
    link_end: Option<Vec3>,
    /// Its present position may be so.
    is_in_the_air: bool,
}

/// What one tick of a body depends on.
#[derive(Clone, Copy)]
pub(super) struct Stride<'a> {
    pub(super) level: &'a Level,
    pub(super) position: Vec3,
    pub(super) intent: Intent,
    pub(super) speed: f32,
    pub(super) tick: u64,
    pub(super) tick_hz: u32,
}

impl Footwork {
    pub(super) fn link_end(&self) -> Option<Vec3> {
        self.link_end
    }

    pub(super) fn is_in_the_air(&self) -> bool {
        self.is_in_the_air
    }

    pub(super) fn is_diverted(&self) -> bool {
        self.is_diverted
    }

    /// A new intent has been taken up.
    pub(super) fn begin(&mut self, tick: u64) {
        *self = Self { steers_since: tick, ..Self::default() };
    }

    /// The motion from this tick on, and where that has the body at the next if it moves.
    pub(super) fn stride(
        &mut self,
        stride: Stride<'_>,
        mut motion: Motion,
    ) -> (Motion, Option<Vec3>) {
        let Stride { level, position, tick, tick_hz, .. } = stride;
        self.is_in_the_air = self.link_end.is_some();
        match (self.link_end, stride.intent) {
            (Some(end), _) => return self.cross(stride, motion, end),
            (None, Intent::Cross(end))
                if motion.start_tick == tick
                    && stride.speed > 0.0
                    && level.has_link(position, end) =>
            {
                return self.cross(stride, stride.over_link(end), end);
            }
            _ => {}
        }
        if self.is_diverted && !motion.is_moving_at(tick as f64 + LAST_MOMENT, tick_hz) {
            (motion, self.is_diverted) = (self.steering(stride).unwrap_or(motion), false);
        }
        if motion.speed == 0.0 || !motion.is_moving_at(tick as f64, tick_hz) {
            return (
                if motion.start_tick == tick { stride.at_rest(motion.heading) } else { motion },
                None,
            );
        }
        let wanted = stride.next_of(&motion);
        let mut step = level.step(position, wanted);
        if step.is_blocked {
            let steering = self.steering(stride);
            self.is_diverted = steering.is_some();
            if let Some(end) = steering.and_then(|it| stride.link_ahead(it.heading)) {
                return self.cross(stride, stride.over_link(end), end);
            }
            motion = match steering.and_then(|it| stride.slide(&it)) {
                Some((sliding, end)) => {
                    step.end = end;
                    sliding
                }
                None => walk_to(position, step.end.truncate(), &motion, tick),
            };
            if motion.speed == 0.0 {
                self.is_diverted = steering.is_some_and(|it| it.turn_rate != 0.0);
                return (stride.at_rest(steering.map_or(motion.heading, |it| it.heading)), None);
            }
        }
        let motion = stride.on_the_floor(motion, step.end.z);
        (motion, Some(step.end.with_z(motion.height_at(tick as f64 + 1.0, tick_hz))))
    }

    fn cross(
        &mut self,
        Stride { tick, tick_hz, .. }: Stride<'_>,
        motion: Motion,
        end: Vec3,
    ) -> (Motion, Option<Vec3>) {
        let next = tick as f64 + 1.0;
        self.link_end = motion.is_moving_at(next, tick_hz).then_some(end);
        (motion, Some(self.link_end.map_or(end, |_| place_at(&motion, next, tick_hz))))
    }

    /// The motion that its steering asks for now.
    fn steering(
        &self,
        Stride { position, intent, speed, tick, tick_hz, .. }: Stride<'_>,
    ) -> Option<Motion> {
        let Intent::Steer { heading, throttle, turn_rate } = intent else { return None };
        let whole = Motion {
            speed: speed * throttle,
            turn_rate,
            ..standing(position, heading, self.steers_since)
        };
        Some(Motion { start_tick: tick, heading: whole.heading_at(tick as f64, tick_hz), ..whole })
    }
}

impl Stride<'_> {
    fn next_of(self, motion: &Motion) -> Vec2 {
        motion.position_at(self.tick as f64 + 1.0, self.tick_hz).into()
    }

    fn at_rest(self, heading: f32) -> Motion {
        standing(self.level.step(self.position, self.position.truncate()).end, heading, self.tick)
    }

    fn over_link(self, end: Vec3) -> Motion {
        let (path, still) = (end - self.position, standing(self.position, 0.0, self.tick));
        let duration = (path.length() / self.speed).max(1e-3);
        let (across, climb) = (path.truncate(), path.z / duration);
        Motion {
            heading: across.to_angle(),
            speed: across.length() / duration,
            climb,
            duration,
            ..still
        }
    }

    fn link_ahead(self, heading: f32) -> Option<Vec3> {
        let (ahead, here) = (Vec2::from_angle(heading), self.position);
        let is_ahead =
            |end: &Vec3| (*end - here).truncate().normalize_or_zero().dot(ahead) > FACING;
        self.level.links_at(here).find(is_ahead)
    }

    /// One motion to the end of the wall, so that observers hear of it once, and its first step.
    fn slide(self, steering: &Motion) -> Option<(Motion, Vec3)> {
        let slide = self.level.slide(self.position, self.next_of(steering))?;
        let speed = slide.next.distance(self.position.truncate()) * self.tick_hz as f32;
        let goal = if steering.turn_rate == 0.0 { slide.last } else { slide.next };
        let motion = walk_to(self.position, goal, &Motion { speed, ..*steering }, self.tick);
        let step = self.level.step(self.position, self.next_of(&motion));
        (!step.is_blocked).then_some((motion, step.end))
    }

    /// `motion` if it keeps to the floor, whose height at the next tick is `floor`, or else the
    /// same line with another slope.
    fn on_the_floor(self, motion: Motion, floor: f32) -> Motion {
        let Self { level, position, tick, tick_hz, .. } = self;
        let (now, hz) = (tick as f64, tick_hz as f32);
        let slack = if motion.is_moving_at(now + 1.0, tick_hz) { HEIGHT_SLACK } else { FINE_SLACK };
        let keeps_to_it =
            |motion: &Motion| (motion.height_at(now + 1.0, tick_hz) - floor).abs() <= slack;
        if motion.start_tick != tick && keeps_to_it(&motion) {
            return motion;
        }
        let elapsed = (tick - motion.start_tick) as f32 / hz;
        let duration =
            if motion.duration == 0.0 { 0.0 } else { (motion.duration - elapsed).max(1e-4) };
        let heading =
            if motion.turn_rate == 0.0 { motion.heading } else { motion.heading_at(now, tick_hz) };
        let (speed, turn_rate) = (motion.speed, motion.turn_rate);
        let flat = Motion { speed, turn_rate, duration, ..standing(position, heading, tick) };
        let within = |seconds: f32| if duration == 0.0 { seconds } else { seconds.min(duration) };

        let seconds = within(LOOK_AHEAD_SECONDS);
        let far =
            level.step(position, flat.position_at(now + f64::from(seconds * hz), tick_hz).into());
        let rise = if far.is_blocked {
            (floor - position.z) * hz * seconds
        } else {
            far.end.z - position.z
        };
        // An unchanged slope lets a turn go out in its short form.
        let plain = [0.0, motion.climb]
            .into_iter()
            .filter(|climb| (climb * seconds - rise).abs() <= FINE_SLACK);
        let smooth =
            plain.chain([rise / seconds]).map(|climb| Motion { climb, ..flat }).find(keeps_to_it);
        smooth.unwrap_or(Motion { climb: (floor - position.z) / within(1.0 / hz), ..flat })
    }
}
