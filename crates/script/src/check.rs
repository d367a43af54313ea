//! Finds a world's broken scripts before any layer gets them.

use std::collections::BTreeSet;
use std::sync::Arc;

use zoneline_content::{Content, Problems};
use zoneline_sim::{Diagnostic, Sandbox};

use crate::engine::Luau;
use crate::handlers::mistake_in;
use crate::machine::bytecode_of;

/// Compiles every script, and opens each zone and the node's state once, in a sandbox.
pub fn check(content: &Arc<Content>) -> Result<(), Problems> {
    let mut found = BTreeSet::new();
    for (name, script) in content.scripts.iter() {
        if let Err(error) = bytecode_of(script) {
            let (line, message) = error.split_once(": ").unwrap_or(("", error));
            found.insert((name.to_owned(), line.parse().ok(), message.to_owned()));
            continue;
        }
        let mistakes = script
            .calls()
            .filter_map(|(line, function, word)| Some((line, mistake_in(function, word)?)));
        found.extend(mistakes.map(|(line, message)| (name.to_owned(), Some(line), message)));
    }
    if found.is_empty() && !content.scripts.is_empty() {
        let errors = Sandbox::load_scripts(&Luau::alone(), content)
            .into_iter()
            .filter(|it| it.traceback.is_some());
        found.extend(errors.map(|Diagnostic { script, line, message, .. }| {
            (script, line.map(|line| line as usize), message)
        }));
    }
    Problems::gather(|problems| {
        for (name, line, message) in found {
            let path = content
                .scripts
                .get(&name)
                .map_or_else(|| content.folder.join(&name), |script| script.path.clone());
            problems.add(Problems::one(&path, line, message));
        }
        Some(())
    })
}
