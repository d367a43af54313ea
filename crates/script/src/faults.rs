//! From a Luau error to what the player and the designer are told.

use mlua::{Error, Lua, Value};
use zoneline_model::{ErrorCode, Refusal};
use zoneline_sim::Diagnostic;

use crate::misuse::cause_of;

const EXTENSION: &str = ".luau:";
const TRACEBACK: &str = "\nstack traceback:";
const MAX_CHARS: usize = 2000;

/// What `refuse` throws.
#[derive(Debug)]
pub(crate) struct Refused(pub(crate) String);

impl std::fmt::Display for Refused {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Refused {}

/// A player is not shown the cause.
pub(crate) const FAILED: Refusal = Refusal::fixed(ErrorCode::Internal, "a script has failed");

pub(crate) fn by_the_rules(message: &str) -> Refusal {
    Refusal::new(ErrorCode::RefusedByRules, shortened(message))
}

/// A refusal is no fault.
pub(crate) fn refusal_in(error: &Error) -> Option<Refusal> {
    root_of(error).downcast_ref::<Refused>().map(|refused| by_the_rules(&refused.0))
}

/// `running` is the script to blame if the error names none.
pub(crate) fn diagnose(error: &Error, running: &str) -> Diagnostic {
    let text = match root_of(error) {
        Error::RuntimeError(text) | Error::SyntaxError { message: text, .. } => text.clone(),
        Error::MemoryError(_) => {
            "the scripts are out of memory (`limits.script_memory_bytes`)".into()
        }
        other => cause_of(other).unwrap_or_else(|| other.to_string()),
    };
    let (message, own_trace) = text.split_once(TRACEBACK).unwrap_or((&text, ""));
    let trace = innermost_trace(error)
        .map_or(own_trace, |trace| trace.trim_start_matches(TRACEBACK.trim_start()));
    let frames: Vec<_> =
        trace.lines().map(str::trim).filter(|frame| place_of(frame).is_some()).collect();
    let (place, message) = match place_of(message) {
        Some((script, line, rest)) => (Some((script, line)), rest.trim_start()),
        None => (
            frames
                .first()
                .and_then(|frame| place_of(frame))
                .map(|(script, line, _)| (script, line)),
            message,
        ),
    };
    Diagnostic {
        script: place.map_or(running, |(script, _)| script).to_owned(),
        line: place.map(|(_, line)| line),
        traceback: Some(shortened(&frames.join("\n"))),
        message: shortened(message),
    }
}

pub(crate) fn shortened(text: &str) -> String {
    text.chars().take(MAX_CHARS).collect()
}

fn root_of(error: &Error) -> &Error {
    match error {
        Error::CallbackError { cause, .. } | Error::WithContext { cause, .. } => root_of(cause),
        other => other,
    }
}

fn innermost_trace(error: &Error) -> Option<&str> {
    let Error::CallbackError { traceback, cause } = error else { return None };
    innermost_trace(cause).or(Some(traceback))
}

/// Of `scripts/boss.luau:12: the rest`.
fn place_of(text: &str) -> Option<(&str, u32, &str)> {
    let end = text.find(EXTENSION)? + EXTENSION.len();
    let (script, rest) = (&text[..end - 1], &text[end..]);
    let digits = rest.find(|letter: char| !letter.is_ascii_digit()).unwrap_or(rest.len());
    let is_a_path = ["scripts/", "tests/"].iter().any(|folder| script.starts_with(folder));
    Some((script, rest[..digits].parse().ok()?, rest[digits..].trim_start_matches(':')))
        .filter(|_| is_a_path)
}

/// What a veto's answer means. `nil` refuses only with a reason, so one that returns nothing lets all pass.
pub(crate) fn verdict_of(answer: Result<(Value, Value), Refusal>) -> Result<(), Refusal> {
    match answer {
        Ok((Value::Boolean(false), reason) | (Value::Nil, reason @ Value::String(_))) => {
            let reason = reason.as_string().map(|text| text.to_string_lossy());
            Err(by_the_rules(reason.as_deref().unwrap_or("the game's rules do not allow that")))
        }
        Ok(_) => Ok(()),
        Err(failure) if failure.code() == ErrorCode::Internal => {
            Err(by_the_rules("a script has failed"))
        }
        Err(refusal) => Err(refusal),
    }
}

/// The script and the line from which Rust was called.
pub(crate) fn caller(lua: &Lua) -> (String, Option<u32>) {
    let place = |frame: &mlua::debug::Debug<'_>| {
        let script = frame.source().source?.strip_prefix('@')?.to_owned();
        Some((script, frame.current_line().map(|line| line as u32)))
    };
    (0..8).find_map(|level| lua.inspect_stack(level, place)?).unwrap_or_default()
}

/// What `pcall` gives. A refusal stays as it is, so that it can be thrown on.
pub(crate) fn as_text(lua: &Lua, problem: Value) -> mlua::Result<Value> {
    match &problem {
        Value::Error(error) if refusal_in(error).is_none() => {
            let Diagnostic { script, line, message, .. } = diagnose(error, "");
            let text = line.map_or(message.clone(), |line| format!("{script}:{line}: {message}"));
            lua.create_string(text).map(Value::String)
        }
        _ => Ok(problem),
    }
}
