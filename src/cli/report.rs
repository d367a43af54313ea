//! What a command prints.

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
    match error.downcast_ref::<Problems>() {
        Some(problems) => problems.to_string().lines().for_each(|line| eprintln!("error: {line}")),
        None => eprintln!("error: {error:#}"),
    }
    ExitCode::FAILURE
}
