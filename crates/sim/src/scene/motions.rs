//! The plain motions.

use zoneline_model::{Vec2, Vec3};
use zoneline_proto::Motion;

pub(super) fn standing(Vec3 { x, y, z }: Vec3, heading: f32, start_tick: u64) -> Motion {
    Motion { start_tick, x, y, z, heading, ..Motion::default() }
}

/// At the speed of `like`. With nowhere to go, it stands with the heading of that.
pub(super) fn walk_to(from: Vec3, to: Vec2, like: &Motion, tick: u64) -> Motion {
    let path = to - from.truncate();
    let duration = path.length() / like.speed;
    if duration > 1e-4 && duration.is_finite() {
        Motion { speed: like.speed, duration, ..standing(from, path.to_angle(), tick) }
    } else {
        standing(from, like.heading, tick)
    }
}

pub(super) fn place_at(motion: &Motion, tick: f64, tick_hz: u32) -> Vec3 {
    Vec2::from(motion.position_at(tick, tick_hz)).extend(motion.height_at(tick, tick_hz))
}

pub(super) fn as_numbers<S: serde::Serializer>(
    motion: &Motion,
    output: S,
) -> Result<S::Ok, S::Error> {
    let Motion { start_tick, x, y, z, heading, speed, climb, turn_rate, duration, .. } = *motion;
    serde::Serialize::serialize(
        &(start_tick, [x, y, z, heading, speed, climb, turn_rate, duration]),
        output,
    )
}
