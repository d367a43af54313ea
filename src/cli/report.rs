//! What a command prints.

use std::io::Write;
use std::process::ExitCode;

use serde_json::{Value, json};
use zoneline_content::Problems;

/// What a command has to say, in both of its forms.
pub(super) struct Report {
    /// False for a finding.
    pub(super) ok: bool,
    pub(super) text: String,
    pub(super) json: Value,
}

impl Report {
    pub(super) fn plain(text: String) -> Self {
        Self { ok: true, text, json: json!({}) }
    }
}

pub(super) fn fail(error: &anyhow::Error) -> ExitCode {
    // Nobody may be reading.
    let _ = std::io::stderr().write_all(describe(error).as_bytes());
    ExitCode::FAILURE
}

/// A line for each problem.
pub(super) fn describe(error: &anyhow::Error) -> String {
    match error.downcast_ref::<Problems>() {
        Some(all) => all.to_string().lines().map(|line| format!("error: {line}\n")).collect(),
        None => format!("error: {error:#}\n"),
    }
}

/// So that one place, drawn in two ways, prints the same.
pub(super) fn rounded(number: f32) -> f64 {
    (f64::from(number) * 1e4).round() / 1e4 + 0.0
}
