//! Where a motion has its entity at a given time. Server and clients share this arithmetic.
//!
//! Sines come from `libm`, so that every machine gets the same bits.

use crate::Motion;

impl Motion {
    /// The position at `tick`, which may lie between two ticks.
    pub fn position_at(&self, tick: f64, tick_hz: u32) -> [f32; 2] {
        let seconds = self.seconds_at(tick, tick_hz);
        // The chord form stays exact as the turn rate nears 0, where the arc's radius explodes.
        let half_turn = f64::from(self.turn_rate) * seconds / 2.0;
        let shortening = if half_turn == 0.0 { 1.0 } else { libm::sin(half_turn) / half_turn };
        let chord = f64::from(self.speed) * seconds * shortening;
        let (sin, cos) = libm::sincos(f64::from(self.heading) + half_turn);
        [(f64::from(self.x) + chord * cos) as f32, (f64::from(self.y) + chord * sin) as f32]
    }

    /// The height at `tick`. It is 0 unless the zone is a level.
    pub fn height_at(&self, tick: f64, tick_hz: u32) -> f32 {
        if self.climb == 0.0 {
            return self.z;
        }
        (f64::from(self.z) + f64::from(self.climb) * self.seconds_at(tick, tick_hz)) as f32
    }

    /// The heading at `tick`, from 0 to 2π.
    pub fn heading_at(&self, tick: f64, tick_hz: u32) -> f32 {
        let turned = f64::from(self.turn_rate) * self.seconds_at(tick, tick_hz);
        (f64::from(self.heading) + turned).rem_euclid(std::f64::consts::TAU) as f32
    }

    /// Whether the entity is still under way at `tick`.
    pub fn is_moving_at(&self, tick: f64, tick_hz: u32) -> bool {
        let has_time_left = || self.seconds_at(tick, tick_hz) < f64::from(self.duration);
        (self.speed > 0.0 || self.climb != 0.0) && (self.duration == 0.0 || has_time_left())
    }

    /// The motion that an entry of `S_WorldUpdate.turned_ids` stands for.
    pub fn turned(&self, tick: u64, tick_hz: u32, heading: f32) -> Self {
        let [x, y] = self.position_at(tick as f64, tick_hz);
        let z = self.height_at(tick as f64, tick_hz);
        Self { start_tick: tick, x, y, z, heading, turn_rate: 0.0, duration: 0.0, ..*self }
    }

    fn seconds_at(&self, tick: f64, tick_hz: u32) -> f64 {
        let seconds = ((tick - self.start_tick as f64) / f64::from(tick_hz)).max(0.0);
        if self.duration > 0.0 { seconds.min(f64::from(self.duration)) } else { seconds }
    }
}

#[cfg(test)]
mod tests {
    use std::f32::consts::FRAC_PI_2;

    use super::*;

    #[test]
    fn a_line_stops_when_its_duration_ends() {
        let line =
            Motion { start_tick: 20, x: 1.0, speed: 5.0, duration: 2.0, ..Motion::default() };
        assert_eq!(line.position_at(0.0, 20), [1.0, 0.0]);
        assert_eq!(line.position_at(30.0, 20), [3.5, 0.0]);
        assert_eq!(line.position_at(999.0, 20), [11.0, 0.0]);
        assert!(line.is_moving_at(59.0, 20) && !line.is_moving_at(60.0, 20));
    }

    #[test]
    fn an_arc_follows_its_circle() {
        let arc = Motion { speed: 2.0 * FRAC_PI_2, turn_rate: FRAC_PI_2, ..Motion::default() };
        for (tick, [x, y]) in [(20.0, [2.0, 2.0]), (40.0, [0.0, 4.0]), (80.0, [0.0, 0.0])] {
            let at = arc.position_at(tick, 20);
            assert!((at[0] - x).hypot(at[1] - y) < 1e-5, "{at:?} at tick {tick}");
        }
        assert!((arc.heading_at(20.0, 20) - FRAC_PI_2).abs() < 1e-6);
    }
}
