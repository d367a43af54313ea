//! How much a script may do before it is stopped. Steps are counted, so a replay stops it alike.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicI64, AtomicU32, AtomicUsize};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use mlua::{Error, Lua, MultiValue, Result, VmState};

use crate::faults::caller;
use crate::values::bytes_of;

/// What a step is worth in bytes that are allocated, copied or sent.
pub(crate) const BYTES_A_STEP: usize = 64;
const TOO_LONG: &str = "the script ran too long without waiting (`limits.script_call_steps`)";
const STEPS_AN_AUDIT: u32 = 32;
/// Some single steps are long and allocate nothing, such as comparing two huge strings. Only they
/// can make a budget last this long, and only for them can a replay differ.
const MAX_TIME: Duration = Duration::from_secs(2);
/// More is a pause of the whole process, and not the script's doing.
const MAX_TIME_AN_AUDIT: Duration = Duration::from_millis(200);

/// A step is a call, a return, or a turn of a loop. Atomics only because mlua wants `Send`.
#[derive(Default)]
pub(crate) struct Budget {
    left: AtomicI64,
    since_opening: AtomicU32,
    memory: AtomicUsize,
    /// When the last audit was, and the time that is used.
    watch: Mutex<Option<(Instant, Duration)>>,
}

impl Budget {
    pub(crate) fn install(lua: &Lua) -> Arc<Self> {
        let budget = Arc::<Self>::default();
        let own = budget.clone();
        // It fails again at each further step, so `pcall` is no way round it.
        lua.set_interrupt(move |lua| match own.step(lua) {
            Ok(()) => Ok(VmState::Continue),
            // An interrupt's error has no place of its own.
            Err(error) => Err(match caller(lua) {
                (script, Some(line)) => Error::runtime(format!("{script}:{line}: {TOO_LONG}")),
                _ => error,
            }),
        });
        budget
    }

    pub(crate) fn open(&self, steps: u32) {
        self.left.store(steps.into(), Relaxed);
        self.since_opening.store(0, Relaxed);
    }

    pub(crate) fn left(&self) -> i64 {
        self.left.load(Relaxed).max(0)
    }

    pub(crate) fn use_up(&self) {
        self.left.store(-1, Relaxed);
    }

    pub(crate) fn charge(&self, steps: usize) -> Result<()> {
        let left = self.left.load(Relaxed).saturating_sub_unsigned(steps as u64);
        self.left.store(left, Relaxed);
        if left >= 0 {
            return Ok(());
        }
        Err(Error::runtime(TOO_LONG))
    }

    /// For arguments that are about to be copied.
    pub(crate) fn charge_for_texts(&self, values: &MultiValue) -> Result<()> {
        self.charge(values.iter().map(bytes_of).sum::<usize>() / BYTES_A_STEP)
    }

    fn step(&self, lua: &Lua) -> Result<()> {
        let count = self.since_opening.load(Relaxed).wrapping_add(1);
        self.since_opening.store(count, Relaxed);
        if count.is_multiple_of(STEPS_AN_AUDIT) {
            self.audit(lua, count == STEPS_AN_AUDIT)?;
        }
        self.charge(1)
    }

    fn audit(&self, lua: &Lua, is_first: bool) -> Result<()> {
        let (memory, now) = (lua.used_memory(), Instant::now());
        let before = self.memory.swap(memory, Relaxed);
        let watch = &mut *self.watch.lock().unwrap_or_else(PoisonError::into_inner);
        let last = watch.filter(|_| !is_first);
        let used =
            last.map_or(Duration::ZERO, |(then, used)| used + MAX_TIME_AN_AUDIT.min(now - then));
        *watch = Some((now, used));
        if used > MAX_TIME {
            self.use_up();
        }
        self.charge(last.map_or(0, |_| steps_for_growth(before, memory)))
    }
}

/// Luau paces its collector by the clock, so a replay sees other sizes. Only large growth counts,
/// which keeps that from an ordinary script's steps.
pub(crate) fn steps_for_growth(before: usize, after: usize) -> usize {
    const LARGE_BYTES: usize = 64 << 10;
    Some(after.saturating_sub(before)).filter(|&bytes| bytes >= LARGE_BYTES).unwrap_or(0)
        / BYTES_A_STEP
}
