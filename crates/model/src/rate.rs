//! Rates with a burst. A meter is one number: the time until which its use so far is paid for.

use core::time::Duration;

#[derive(Clone, Copy)]
pub struct Rate {
    pub per_second: f64,
    /// How many units may come at once, after a rest.
    pub burst: u32,
}

impl Rate {
    pub fn per_minute(count: u32, burst: u32) -> Self {
        Self { per_second: f64::from(count) / 60.0, burst }
    }

    pub fn with_seconds_of_burst(per_second: u32, seconds: u32) -> Self {
        Self { per_second: per_second.into(), burst: per_second.saturating_mul(seconds) }
    }

    fn time_for(self, units: u32) -> Duration {
        Duration::from_secs_f64(f64::from(units) / self.per_second)
    }
}

/// Its `now` may count from any origin, as long as that stays the same.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Deserialize, serde::Serialize)]
#[serde(transparent)]
pub struct Meter {
    paid_until_us: u64,
}

impl Meter {
    /// Charges for `units` if they fit.
    pub fn admits(&mut self, units: u32, rate: Rate, now: Duration) -> bool {
        let fits = self.wait_for(units, rate, now).is_zero();
        if fits {
            self.charge(units, rate, now);
        }
        fits
    }

    /// Charges for what has already happened, even beyond the burst.
    pub fn charge(&mut self, units: u32, rate: Rate, now: Duration) {
        self.paid_until_us = (now + self.debt(now) + rate.time_for(units)).as_micros() as u64;
    }

    /// How long until `units` fit.
    pub fn wait_for(self, units: u32, rate: Rate, now: Duration) -> Duration {
        self.debt(now).saturating_sub(rate.time_for(rate.burst.saturating_sub(units)))
    }

    /// How long until the whole burst is back.
    pub fn debt(self, now: Duration) -> Duration {
        Duration::from_micros(self.paid_until_us).saturating_sub(now)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_burst_passes_then_the_rate_does_and_a_rest_saves_up_only_one_burst() {
        let (rate, mut meter) = (Rate { per_second: 3.0, burst: 100 }, Meter::default());
        let mut admitted_at = |seconds| {
            (0..1000).filter(|_| meter.admits(1, rate, Duration::from_secs(seconds))).count()
        };
        assert_eq!([5, 5, 7, 9000].map(&mut admitted_at), [100, 0, 6, 100]);
    }
}
