//! What to draw: the player ahead of the server, and everyone else without jumps.

use std::collections::BTreeMap;
use std::time::Duration;

use tokio::time::Instant;
use zoneline_proto::{Entity, Motion};

use crate::timeline::{Intent, Timeline};
use crate::{Client, Mirror};

/// A correction shrinks to about a third in this time.
const SMOOTHING: Duration = Duration::from_millis(120);
/// A correction of more than this many seconds of walking is a teleport, and is shown as one.
const MAX_GLIDE_SECONDS: f32 = 1.5;
/// An input that is unconfirmed for this long is taken to have been dropped.
const INPUT_PATIENCE: Duration = Duration::from_secs(2);
/// In ticks. A predicted walk is checked against the walls this often.
const PROBE_STEP: f64 = 0.25;

/// Where to draw an entity.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pose {
    /// In tiles.
    pub position: [f32; 2],
    /// On a level, in metres. Otherwise 0.
    pub height: f32,
    /// In radians, from 0 to 2π.
    pub heading: f32,
    /// Whether to play a walk.
    pub is_moving: bool,
}

/// Keep one, and call [`Scene::update`] once a frame.
#[derive(Debug, Default)]
pub struct Scene {
    figures: BTreeMap<u32, Figure>,
    /// Which `S_ZoneEntered` the figures belong to.
    entry: u64,
    updated_at: Option<Instant>,
}

#[derive(Debug)]
struct Figure {
    pose: Pose,
    /// The true course at the last update, and how fast it moved.
    course: Pose,
    velocity: [f32; 2],
}

impl Scene {
    /// Brings every pose up to this moment.
    pub fn update(&mut self, client: &Client) {
        let state = client.link().state();
        self.update_at(&state.mirror, &state.timeline, Instant::now());
    }

    /// Reads the mirror along with poses that are of the same zone. An id means another entity
    /// after a transfer, which can come at any moment between two updates.
    #[doc(hidden)]
    pub fn beside_mirror<T>(
        &mut self,
        client: &Client,
        read: impl FnOnce(&Self, &Mirror) -> T,
    ) -> T {
        let state = client.link().state();
        self.follow_transfer(&state.mirror, &state.timeline, Instant::now());
        read(self, &state.mirror)
    }

    /// Of an entity that was in view at the last update.
    pub fn pose(&self, entity_id: u32) -> Option<Pose> {
        self.figures.get(&entity_id).map(|figure| figure.pose)
    }

    /// Every entity that was in view at the last update, by id.
    pub fn poses(&self) -> impl Iterator<Item = (u32, Pose)> {
        self.figures.iter().map(|(&id, figure)| (id, figure.pose))
    }

    fn follow_transfer(&mut self, mirror: &Mirror, timeline: &Timeline, now: Instant) {
        if self.entry != mirror.entries {
            self.update_at(mirror, timeline, now);
        }
    }

    fn update_at(&mut self, mirror: &Mirror, timeline: &Timeline, now: Instant) {
        let is_same_zone = std::mem::replace(&mut self.entry, mirror.entries) == mirror.entries;
        self.figures.retain(|&id, _| is_same_zone && mirror.entity(id).is_some());
        let seconds = self.updated_at.replace(now).map_or(0.0, |last| (now - last).as_secs_f32());
        let kept = (-seconds / SMOOTHING.as_secs_f32()).exp();
        let own_id = mirror.me().map(|me| me.entity_id);
        for entity in mirror.entities() {
            let (course, speed) = if Some(entity.entity_id) == own_id {
                predict(mirror, timeline, entity, now)
            } else {
                evaluate(&entity.motion.unwrap_or_default(), timeline.tick_at(now), mirror)
            };
            let (mut pose, climb) = (
                course,
                if course.is_moving { entity.motion.map_or(0.0, |it| it.climb) } else { 0.0 },
            );
            if let Some(last) = self.figures.get(&entity.entity_id) {
                // Where it would be drawn had nothing changed, less where it truly is.
                let error = [0, 1].map(|axis| {
                    last.pose.position[axis] + last.velocity[axis] * seconds - course.position[axis]
                });
                let has_only_arrived = last.course.is_moving
                    && !course.is_moving
                    && distance(last.pose.position, course.position)
                        <= length(last.velocity) * seconds;
                let max_glide = speed.max(mirror.zone().speed) * MAX_GLIDE_SECONDS;
                if !has_only_arrived && length(error) <= max_glide {
                    pose.position = [0, 1].map(|axis| course.position[axis] + error[axis] * kept);
                    // Only a jump in the course is smoothed, and not its own slope.
                    let rise = course.height - last.course.height - climb * seconds;
                    pose.height += (last.pose.height - last.course.height - rise) * kept;
                }
            }
            let velocity = [course.heading.cos() * speed, course.heading.sin() * speed];
            self.figures.insert(entity.entity_id, Figure { pose, course, velocity });
        }
    }
}

fn length([x, y]: [f32; 2]) -> f32 {
    x.hypot(y)
}

fn distance(from: [f32; 2], to: [f32; 2]) -> f32 {
    length([to[0] - from[0], to[1] - from[1]])
}

/// The pose and the speed at `tick`.
fn evaluate(motion: &Motion, tick: f64, mirror: &Mirror) -> (Pose, f32) {
    let tick_hz = mirror.zone().tick_hz;
    let is_moving = motion.is_moving_at(tick, tick_hz);
    let (position, heading) = (motion.position_at(tick, tick_hz), motion.heading_at(tick, tick_hz));
    let height = motion.height_at(tick, tick_hz);
    (Pose { position, height, heading, is_moving }, if is_moving { motion.speed } else { 0.0 })
}

/// The server's last word on the player, with the inputs that it has not confirmed played on top.
fn predict(mirror: &Mirror, timeline: &Timeline, me: &Entity, now: Instant) -> (Pose, f32) {
    let mut motion = me.motion.unwrap_or_default();
    // `motion` is evaluated at the tick less this, since an input can start between two ticks.
    let mut origin = 0.0;
    // The server has announced every wall up to here.
    let mut checked = timeline.tick_at(now);
    let live = timeline.unconfirmed.iter().filter(|input| now - input.sent_at < INPUT_PATIENCE);
    for input in live.filter(|_| me.health > 0) {
        let tick = timeline.own_tick_at(input.sent_at);
        let (Pose { position: [x, y], height: z, heading, .. }, _) =
            walk(&motion, checked - origin, tick - origin, mirror);
        let standing = Motion { x, y, z, heading, ..Motion::default() };
        let speed =
            if mirror.sheet().level > 0 { mirror.sheet().speed } else { mirror.zone().speed };
        motion = match input.intent {
            Intent::Steer { heading, throttle, turn_rate } => {
                Motion { heading, speed: speed * throttle, turn_rate, ..standing }
            }
            Intent::MoveTo(goal) if distance([x, y], goal) > 1e-3 => Motion {
                heading: (goal[1] - y).atan2(goal[0] - x),
                speed,
                duration: distance([x, y], goal) / speed,
                ..standing
            },
            Intent::MoveTo(_) => standing,
        };
        (origin, checked) = (tick, tick);
    }
    walk(&motion, checked - origin, timeline.own_tick_at(now) - origin, mirror)
}

/// Follows `motion` from one tick to another, and stops short of a wall.
fn walk(motion: &Motion, mut tick: f64, until: f64, mirror: &Mirror) -> (Pose, f32) {
    while tick < until {
        let next = until.min(tick + PROBE_STEP);
        let [from, to] = [tick, next].map(|at| motion.position_at(at, mirror.zone().tick_hz));
        if !mirror.is_open(to) || mirror.is_fenced(from, to) {
            return (Pose { is_moving: false, ..evaluate(motion, tick, mirror).0 }, 0.0);
        }
        tick = next;
    }
    evaluate(motion, until, mirror)
}

#[cfg(test)]
mod tests {
    use zoneline_proto::{Area, SWorldUpdate, SZoneEntered, ServerMessage};

    use super::*;

    const FRAME: Duration = Duration::from_millis(10);

    /// A 20 by 20 field at 20 Hz and a round trip of 100 ms. The player, 1, and another, 2, stand at (10, 10).
    fn setting() -> (Mirror, Timeline, Instant) {
        let standing = |entity_id| Entity {
            entity_id,
            health: 1,
            motion: Some(Motion { x: 10.0, y: 10.0, ..Motion::default() }),
            ..Entity::default()
        };
        let bounds = Some(Area { width: 20.0, height: 20.0, ..Area::default() });
        let zone = SZoneEntered {
            tick_hz: 20,
            speed: 5.0,
            bounds,
            you: Some(standing(1)),
            ..Default::default()
        };
        let (mut mirror, mut timeline, start) =
            (Mirror::default(), Timeline::default(), Instant::now());
        mirror.apply(&ServerMessage::ZoneEntered(zone)).unwrap();
        let update = SWorldUpdate { appeared: vec![standing(2)], ..Default::default() };
        mirror.apply(&ServerMessage::WorldUpdate(update)).unwrap();
        timeline.enter_zone(start, 0, 20);
        timeline.measure(Duration::from_millis(100));
        (mirror, timeline, start)
    }

    fn set_motion(mirror: &mut Mirror, tick: u64, motion: Motion) {
        let update = SWorldUpdate { tick, motions: vec![motion], ..Default::default() };
        mirror.apply(&ServerMessage::WorldUpdate(update)).unwrap();
    }

    #[test]
    fn the_player_moves_at_once_goes_on_smoothly_when_confirmed_and_stops_at_the_wall() {
        let ((mut mirror, mut timeline, start), mut scene) = (setting(), Scene::default());
        let input = timeline
            .add_input(start, Intent::Steer { heading: 0.0, throttle: 1.0, turn_rate: 0.0 });
        let mut trail = Vec::new();
        for frame in 0..300 {
            if frame == 15 {
                let walking = Motion {
                    entity_id: 1,
                    start_tick: 3,
                    x: 10.0,
                    y: 10.0,
                    speed: 5.0,
                    ..Motion::default()
                };
                set_motion(&mut mirror, 3, walking);
                timeline.hear(start + FRAME * frame, 3, input.sequence);
            }
            if frame == 210 {
                let last_step = Motion {
                    entity_id: 1,
                    start_tick: 42,
                    x: 19.75,
                    y: 10.0,
                    speed: 5.0,
                    duration: 0.049,
                    ..Motion::default()
                };
                set_motion(&mut mirror, 42, last_step);
            }
            scene.update_at(&mirror, &timeline, start + FRAME * frame);
            trail.push(scene.pose(1).unwrap().position[0]);
        }
        assert!((trail[10] - 10.5).abs() < 0.01, "before any answer: {}", trail[10]);
        assert!(
            trail[..180].windows(2).all(|pair| (0.03..0.06).contains(&(pair[1] - pair[0]))),
            "{trail:?}"
        );
        assert!(trail.iter().all(|&x| x < 20.1) && (trail[299] - 20.0).abs() < 0.02, "{trail:?}");
    }

    #[test]
    fn a_transfer_between_two_updates_gives_nobody_the_pose_of_the_old_zone() {
        let ((mut mirror, timeline, start), mut scene) = (setting(), Scene::default());
        scene.update_at(&mirror, &timeline, start);
        let motion = Some(Motion { x: 3.0, y: 4.0, ..Motion::default() });
        let you = Some(Entity { entity_id: 2, motion, ..Entity::default() });
        let zone = SZoneEntered { tick_hz: 20, you, ..Default::default() };
        mirror.apply(&ServerMessage::ZoneEntered(zone)).unwrap();
        scene.follow_transfer(&mirror, &timeline, start);
        let positions: Vec<_> = scene.poses().map(|(id, pose)| (id, pose.position)).collect();
        assert_eq!(positions, [(2, [3.0, 4.0])]);
    }

    #[test]
    fn late_news_of_another_is_glided_into_and_a_teleport_is_not() {
        let ((mut mirror, timeline, start), mut scene) = (setting(), Scene::default());
        let mut x_at = |mirror: &Mirror, frame: u32| {
            scene.update_at(mirror, &timeline, start + FRAME * frame);
            scene.pose(2).unwrap().position[0]
        };
        assert_eq!(x_at(&mirror, 19), 10.0);
        // It set off 200 ms ago, and is a whole unit away.
        set_motion(
            &mut mirror,
            0,
            Motion { entity_id: 2, x: 10.0, y: 10.0, speed: 5.0, ..Motion::default() },
        );
        let trail: Vec<_> = (20..=100).map(|frame| x_at(&mirror, frame)).collect();
        assert!(
            trail[0] < 10.15 && trail.windows(2).all(|pair| pair[1] - pair[0] < 0.15),
            "{trail:?}"
        );
        assert!((trail[80] - 15.0).abs() < 0.01, "{trail:?}");

        set_motion(
            &mut mirror,
            20,
            Motion { entity_id: 2, start_tick: 20, x: 1.0, y: 1.0, ..Motion::default() },
        );
        assert_eq!(x_at(&mirror, 101), 1.0);
    }
}
