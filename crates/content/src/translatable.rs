//! All that there is to translate in a world.

use alloc::collections::BTreeSet;

use zoneline_model::prelude::*;

use crate::from_std::Path;
use crate::languages::{Phrase, po};
use crate::problem::{Problems, Warnings};
use crate::quest::{Command, Goal};
use crate::world::Content;

/// Each text once, with where it is first used, in an order that keeps a story together.
fn all(content: &Content) -> Vec<(String, String)> {
    let (mut all, mut seen) = (Vec::new(), BTreeSet::new());
    let mut add = |text: &str, about: &str| {
        if !text.is_empty() && seen.insert(text.to_owned()) {
            all.push((text.to_owned(), about.to_owned()));
        }
    };
    let mut names = Vec::from_iter(content.things().names());
    names.sort_by_key(|&(_, what)| what);
    names.into_iter().for_each(|(name, what)| add(name, &format!("Name: {what}")));
    for (name, npc) in &content.bestiary.npc {
        add(&npc.greeting, &format!("Greeting of {name}"));
    }
    for (name, line) in content
        .bestiary
        .dialogue
        .iter()
        .flat_map(|(name, it)| it.lines.values().map(move |line| (name, line)))
    {
        add(line.text.get_ref(), &format!("Dialogue {name}"));
        line.answers
            .iter()
            .for_each(|it| add(it.text.get_ref(), &format!("Answer in the dialogue {name}")));
    }
    for (name, quest) in &content.quests {
        let about = &format!("Quest {name}");
        add(&quest.title, about);
        for step in &quest.steps {
            match &step.command {
                Command::Say { text, .. }
                | Command::Choose { text, .. }
                | Command::Option { text, .. }
                | Command::Goal(Goal::Visit { place: text, .. }) => add(text, about),
                Command::Custom => add(&step.source.text, about),
                _ => {}
            }
        }
    }
    Phrase::ALL
        .iter()
        .for_each(|phrase| add(phrase.0, "The server's own words. Keep what is in braces."));
    for (name, script) in content.scripts.iter() {
        let calls = script.calls().filter(|&(_, function, _)| function == "translate");
        calls.for_each(|(.., literal)| add(&po::of_literal(literal), &format!("Script {name}")));
    }
    all
}

/// A PO file with every text of the world. Its translations are those of the file that it is to
/// replace, or else those that `tag` has.
pub fn po_file(
    content: &Content,
    tag: &str,
    replaced: Option<(&Path, &str)>,
) -> Result<String, Problems> {
    let read =
        |(path, text)| Problems::gather_with_warnings(|found| Some(po::read(path, text, found)));
    let replaced = replaced.map(read).transpose()?;
    let header = format!(
        "Language: {tag}\nMIME-Version: 1.0\nContent-Type: text/plain; charset=UTF-8\nContent-Transfer-Encoding: 8bit\n"
    );
    let mut file = format!("msgid \"\"\nmsgstr {}\n", po::quoted(&header));
    let known = replaced
        .as_ref()
        .map_or(&content.languages.best_of(&[tag.to_owned()]).texts, |(texts, _)| texts);
    for (text, about) in all(content) {
        let translation = po::quoted(known.get(&text).map_or("", |own| &own.text));
        let about = about.replace(char::is_control, " ");
        file += &format!("\n#. {about}\nmsgid {}\nmsgstr {translation}\n", po::quoted(&text));
    }
    Ok(file)
}

pub(crate) fn review(content: &Content) -> Warnings {
    let mut found = Warnings::default();
    if content.languages.iter().count() == 1 {
        return found;
    }
    let texts: BTreeSet<_> = all(content).into_iter().map(|(text, _)| text).collect();
    let blanks = |text: &str| ["{name}", "{count}", "{zone}"].map(|blank| text.contains(blank));
    for language in content.languages.iter().skip(1) {
        let mut warn =
            |line, message: String| found.add(Problems::one(&language.path, Some(line), message));
        for (source, own) in &language.texts {
            if !texts.contains(source) {
                warn(own.line, format!("no file of the world has the text `{source}`"));
            } else if blanks(source) != blanks(&own.text) {
                warn(
                    own.line,
                    format!("the translation has not the same words in braces as `{source}`"),
                );
            }
        }
        let missing = texts.iter().filter(|text| !language.texts.contains_key(*text)).count();
        if missing > 0 {
            let (all, tag) = (texts.len(), &language.tag);
            warn(
                1,
                format!(
                    "{missing} of {all} texts have no translation; `zoneline texts --language {tag}` has them"
                ),
            );
        }
    }
    found
}
