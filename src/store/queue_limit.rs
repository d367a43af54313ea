//! Past saturation, a longer queue only makes every reply late. So players' operations are turned
//! away once the queue is as long as the database has lately been able to clear in time.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use crate::sync::lock;

/// So many always get in. A stall with fewer jobs in it says nothing about the load.
const SHORTEST_QUEUE: usize = 48;
/// On a slow or distant database, a job may take this many times what a small commit does.
const COMMITS_A_WAIT: u32 = 3;

pub(super) struct QueueLimit {
    /// Zero turns nobody away.
    target: Duration,
    limit: AtomicUsize,
    /// A running mean over the commits of few jobs.
    small_commit: Mutex<Duration>,
}

impl QueueLimit {
    pub(super) fn new(target: Duration) -> Self {
        Self { target, limit: AtomicUsize::new(usize::MAX), small_commit: Mutex::default() }
    }

    pub(super) fn admits(&self, queued: usize) -> bool {
        queued < self.limit.load(Ordering::Relaxed)
    }

    /// A commit of `jobs` has taken `took`. It left `behind` in the queue as it began, and the first
    /// of them was queued `oldest` ago.
    pub(super) fn note_commit(&self, [jobs, behind]: [usize; 2], took: Duration, oldest: Duration) {
        let mut small_commit = lock(&self.small_commit);
        let limit = self.limit.load(Ordering::Relaxed);
        if jobs <= SHORTEST_QUEUE {
            // With the queue at its shortest, nothing but the database itself explains the time.
            let is_the_floor = limit == SHORTEST_QUEUE;
            *small_commit = if is_the_floor { took } else { (*small_commit * 15 + took) / 16 };
        }
        let is_late = oldest > self.target.max(*small_commit * COMMITS_A_WAIT);
        let limit = match is_late {
            false => limit.saturating_add(limit / 32 + 1),
            true if self.target.is_zero() || jobs + behind < SHORTEST_QUEUE => limit,
            true => (limit.min(jobs + behind) * 3 / 4).max(SHORTEST_QUEUE),
        };
        self.limit.store(limit, Ordering::Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TARGET: Duration = Duration::from_millis(30);

    /// With more on offer than it can take: the longest wait, and the jobs a second, once settled.
    fn saturate(limit: &QueueLimit, commit: Duration, a_job: Duration) -> (Duration, f64) {
        let ([mut last, mut longest, mut time], mut jobs_done) = ([Duration::ZERO; 3], 0);
        for round in 0..400 {
            let jobs = (0..256).take_while(|&queued| limit.admits(queued)).count();
            let took = commit + a_job * jobs as u32;
            let oldest = took + std::mem::replace(&mut last, took);
            limit.note_commit([jobs, 0], took, oldest);
            if round >= 200 {
                longest = oldest.max(longest);
                (jobs_done, time) = (jobs + jobs_done, took + time);
            }
        }
        (longest, jobs_done as f64 / time.as_secs_f64())
    }

    #[test]
    fn those_let_in_stay_quick_and_most_of_the_throughput_remains() {
        let costs = (Duration::from_millis(2), Duration::from_micros(150));
        let (slow, most) = saturate(&QueueLimit::new(Duration::ZERO), costs.0, costs.1);
        let (quick, reached) = saturate(&QueueLimit::new(TARGET), costs.0, costs.1);
        assert!(slow > TARGET * 2 && quick < TARGET * 5 / 4, "{slow:?}, {quick:?}");
        assert!(reached > most * 0.85, "{reached} of {most}");
    }

    #[test]
    fn a_distant_database_keeps_its_large_batches() {
        let costs = (Duration::from_millis(60), Duration::from_micros(100));
        let (_, most) = saturate(&QueueLimit::new(Duration::ZERO), costs.0, costs.1);
        let (_, reached) = saturate(&QueueLimit::new(TARGET), costs.0, costs.1);
        assert!(reached > most * 0.9, "{reached} of {most}");
    }

    #[test]
    fn a_stall_under_light_load_turns_nobody_away_and_a_rush_is_forgotten() {
        let (limit, second) = (QueueLimit::new(TARGET), Duration::from_secs(1));
        limit.note_commit([3, 0], second, second);
        assert!(limit.admits(100_000));
        limit.note_commit([8, 192], second, second * 2);
        assert!(!limit.admits(200));
        (0..200).for_each(|_| limit.note_commit([1, 0], TARGET / 30, TARGET / 30));
        assert!(limit.admits(4096));
    }
}
