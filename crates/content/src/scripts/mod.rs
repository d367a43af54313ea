//! The world's Luau files, as text. `zoneline-script` compiles and runs them.

mod calls;

use alloc::collections::BTreeMap;
use alloc::sync::Arc;

use zoneline_model::prelude::*;

use crate::from_std::{OnceLock, PathBuf};
use crate::items::FIRST_CUSTOM_EFFECT;
use crate::problem::Problems;
use crate::reader::Reader;
use crate::vocabulary::Vocabulary;

/// The folder, and so the start of each script's name.
pub const SCRIPTS: &str = "scripts";
const EXTENSION: &str = ".luau";
/// Of folders within the folder.
const MAX_DEPTH: usize = 4;

/// By name, such as `scripts/lib/dice.luau`.
#[derive(Default)]
pub struct Scripts(BTreeMap<String, Script>);

pub struct Script {
    pub path: PathBuf,
    pub text: Arc<str>,
    /// Or why there is none. Made once, so that no layer's thread compiles.
    pub bytecode: OnceLock<Result<Vec<u8>, String>>,
}

impl Scripts {
    pub(crate) fn load(reader: &Reader, problems: &mut Problems) -> Self {
        let mut scripts = Self::default();
        scripts.load_folder(reader, SCRIPTS, problems);
        scripts
    }

    fn load_folder(&mut self, reader: &Reader, folder: &str, problems: &mut Problems) {
        let name_of =
            |path: &PathBuf| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        for path in reader.all_in(folder, EXTENSION, problems) {
            let file = name_of(&path);
            // Type definitions are for editors.
            if !file.ends_with(".d.luau")
                && let Some(text) = problems.keep(reader.read(&path))
            {
                let name = format!("{folder}/{}{EXTENSION}", &file[..file.len() - EXTENSION.len()]);
                self.0.insert(name, Script { path, text, bytecode: OnceLock::new() });
            }
        }
        for path in reader.list(&reader.locate(&reader.folder.join(folder))) {
            let name = name_of(&path);
            let lowered = name.to_lowercase();
            if lowered.ends_with(".lua") {
                problems.warn(Problems::one(
                    &path,
                    Some(1),
                    "it is not run; a script's name ends in `.luau`",
                ));
            } else if name.starts_with('.') || lowered.ends_with(EXTENSION) {
                continue;
            } else if folder.matches('/').count() < MAX_DEPTH {
                self.load_folder(reader, &format!("{folder}/{name}"), problems);
            } else if !reader.list(&path).is_empty() {
                let message = format!(
                    "it is not read; scripts lie at most {MAX_DEPTH} folders deep in `{SCRIPTS}`"
                );
                problems.warn(Problems::one(&path, None, message));
            }
        }
    }

    /// A copy with these further modules, each with its name and its text.
    pub fn with(&self, modules: &[(String, String)]) -> Self {
        let own = self.0.iter().map(|(name, script)| (name.clone(), script.text.clone()));
        let all =
            own.chain(modules.iter().map(|(name, text)| (name.clone(), text.as_str().into())));
        let script = |(name, text): (String, _)| {
            (name.clone(), Script { path: name.into(), text, bytecode: OnceLock::new() })
        };
        Self(all.map(script).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn get(&self, name: &str) -> Option<&Script> {
        self.0.get(name)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &Script)> {
        self.0.iter().map(|(name, script)| (name.as_str(), script))
    }

    /// The names of those directly in `folder`, in order.
    pub fn in_folder(&self, folder: &str) -> impl Iterator<Item = &str> {
        let is_in = move |name: &&str| {
            name.rsplit_once('/').is_some_and(|(own, _)| own.eq_ignore_ascii_case(folder))
        };
        self.0.keys().map(String::as_str).filter(is_in)
    }

    pub fn has_the_text_of(&self, other: &Self) -> bool {
        let texts = |(name, script): (&str, &Script)| (name.to_owned(), script.text.clone());
        self.iter().map(texts).eq(other.iter().map(texts))
    }

    /// The other files load before any script can run, so its words are read off the scripts' text.
    pub(crate) fn added_to(&self, vocabulary: &Vocabulary) -> Vocabulary {
        let mut all = vocabulary.clone();
        for (_, function, word) in self.0.values().flat_map(Script::calls) {
            match function {
                "behaviour" => all.behaviours.push(word.into()),
                "quest_command" if !crate::Form::custom(word).has_a_stock_name() => {
                    all.quest_commands.push(word.into())
                }
                "item_effect" => all
                    .item_effects
                    .extend(word.parse::<u32>().ok().filter(|&it| it >= FIRST_CUSTOM_EFFECT)),
                _ => {}
            }
        }
        all
    }
}

impl Script {
    /// The line, the function and the first argument of each `zone.FUNCTION(LITERAL`.
    pub fn calls(&self) -> impl Iterator<Item = (usize, &str, &str)> {
        calls::on_the_zone(&self.text).into_iter()
    }
}
