//! What each script has cost, over all the layers of a process.

use std::collections::BTreeMap;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, PoisonError};

use serde::{Deserialize, Serialize};

#[derive(Default)]
pub struct Costs(Mutex<BTreeMap<String, Arc<Tally>>>);

/// One script's, for as long as some state runs it.
pub(crate) struct Tally {
    pub(crate) script: String,
    calls: AtomicU64,
    steps: AtomicU64,
    errors: AtomicU64,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct ScriptCost {
    pub script: String,
    pub calls: u64,
    pub steps: u64,
    pub errors: u64,
}

impl Costs {
    pub(crate) fn tally_of(&self, script: &str) -> Arc<Tally> {
        let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let new = || {
            let (calls, steps, errors) = Default::default();
            Arc::new(Tally { script: script.to_owned(), calls, steps, errors })
        };
        all.entry(script.to_owned()).or_insert_with(new).clone()
    }

    /// Forgets the scripts that the world no longer has, once nothing runs them.
    pub fn read(&self, is_current: impl Fn(&str) -> bool) -> Vec<ScriptCost> {
        let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        all.retain(|script, tally| is_current(script) || Arc::strong_count(tally) > 1);
        let cost = |tally: &Arc<Tally>| ScriptCost {
            script: tally.script.clone(),
            calls: tally.calls.load(Relaxed),
            steps: tally.steps.load(Relaxed),
            errors: tally.errors.load(Relaxed),
        };
        all.values().map(cost).collect()
    }
}

impl Tally {
    pub(crate) fn count_call(&self, steps: u64) {
        self.calls.fetch_add(1, Relaxed);
        self.steps.fetch_add(steps, Relaxed);
    }

    pub(crate) fn count_error(&self) {
        self.errors.fetch_add(1, Relaxed);
    }
}
