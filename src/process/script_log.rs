//! Scripts' errors and printed lines: logged sparsely, and the latest errors kept for the console.

use std::collections::VecDeque;
use std::sync::Mutex;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use zoneline_model::{Meter, Rate};
use zoneline_sim::Diagnostic;

use crate::clock::{now_ms, steady_ms};
use crate::sync::lock;

const MAX_PLACES: usize = 100;
const REPEAT_MS: u64 = 10_000;
const LINES: Rate = Rate { per_second: 20.0, burst: 200 };

#[derive(Default)]
pub(crate) struct ScriptLog(Mutex<Kept>);

#[derive(Default)]
struct Kept {
    /// One for each script and line, the latest last, with when it was last logged.
    errors: VecDeque<(ScriptError, u64)>,
    printed: Meter,
    logged_errors: Meter,
}

#[derive(Clone, Deserialize, Serialize)]
pub(crate) struct ScriptError {
    script: String,
    line: Option<u32>,
    message: String,
    traceback: String,
    /// `None` for a script of the node's own.
    zone: Option<String>,
    count: u64,
    pub(crate) at: u64,
}

impl ScriptLog {
    pub(crate) fn note(
        &self,
        Diagnostic { script, line, traceback, message }: Diagnostic,
        zone: Option<&str>,
    ) {
        let (kept, now) = (&mut *lock(&self.0), steady_ms());
        let Some(traceback) = traceback else {
            if kept.printed.admits(1, LINES, Duration::from_millis(now)) {
                tracing::info!(script, line, text = ?message, "a script printed");
            }
            return;
        };
        let place =
            kept.errors.iter().rposition(|(error, _)| error.script == script && error.line == line);
        let earlier = place.and_then(|place| kept.errors.remove(place));
        let (count, mut logged) =
            earlier.map_or((1, None), |(error, logged)| (error.count + 1, Some(logged)));
        if logged.is_none_or(|then| now >= then + REPEAT_MS)
            && kept.logged_errors.admits(1, LINES, Duration::from_millis(now))
        {
            let place = line.map_or(script.clone(), |line| format!("{script}:{line}"));
            tracing::warn!(script = place, cause = ?message, ?traceback, count, "a script failed");
            logged = Some(now);
        }
        if kept.errors.len() == MAX_PLACES {
            kept.errors.pop_front();
        }
        let error = ScriptError {
            script,
            line,
            message,
            traceback,
            zone: zone.map(String::from),
            count,
            at: now_ms(),
        };
        kept.errors.push_back((error, logged.unwrap_or(now)));
    }

    pub(crate) fn errors(&self) -> Vec<ScriptError> {
        lock(&self.0).errors.iter().map(|(error, _)| error.clone()).collect()
    }
}
