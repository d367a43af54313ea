//! Reads gettext's PO format. The crates for it panic on a file with a slip in it.

use alloc::collections::BTreeMap;

use zoneline_model::prelude::*;

use crate::from_std::Path;
use crate::limits::MAX_TEXT_CHARS;
use crate::problem::Problems;

/// A greeting or a quest's text has no limit, and another language may need this many times as much.
const MAX_GROWTH: usize = 4;

pub(crate) struct Translation {
    pub(crate) text: String,
    pub(crate) line: usize,
}

#[derive(Default)]
struct Entry {
    line: usize,
    /// A tool has guessed it, and nobody has looked at it yet.
    is_fuzzy: bool,
    /// Each keyword, with its text.
    fields: Vec<(String, String)>,
}

pub(crate) fn read(
    path: &Path,
    text: &str,
    problems: &mut Problems,
) -> BTreeMap<String, Translation> {
    let mut translations = BTreeMap::<String, Translation>::new();
    for Entry { line, is_fuzzy, fields } in entries(path, text, problems) {
        let about = |message: String| Problems::one(path, Some(line), message);
        let keywords: Vec<_> = fields.iter().map(|(keyword, _)| keyword.as_str()).collect();
        match keywords[..] {
            ["msgid", "msgstr"] if is_fuzzy || fields.iter().any(|(_, text)| text.is_empty()) => {}
            ["msgid", "msgstr"] => {
                let [source, own] = [0, 1].map(|at| fields[at].1.chars().count());
                let most = MAX_TEXT_CHARS.max(source * MAX_GROWTH);
                if own > most {
                    problems
                        .add(about(format!("this `msgstr` may have at most {most} characters")));
                }
                let translation = Translation { text: fields[1].1.clone(), line };
                if let Some(other) = translations.insert(fields[0].1.clone(), translation) {
                    problems.add(about(format!("this `msgid` is also on line {}", other.line)));
                }
            }
            ["msgctxt", "msgid", ..] | ["msgid", "msgid_plural", ..] => problems
                .warn(about("the entry is ignored: no text has a context or a plural".into())),
            _ => problems.add(about("an entry is one `msgid`, and then one `msgstr`".into())),
        }
    }
    translations
}

fn entries(path: &Path, text: &str, problems: &mut Problems) -> Vec<Entry> {
    let (mut all, mut is_fuzzy) = (Vec::<Entry>::new(), false);
    for (number, line) in
        (1..).zip(text.lines().map(str::trim)).filter(|(_, line)| !line.is_empty())
    {
        if problems.is_full() {
            break;
        }
        if let Some(comment) = line.strip_prefix('#') {
            let flags = comment.strip_prefix(',').unwrap_or_default();
            // The flags of an obsolete entry are not the next one's.
            is_fuzzy = !comment.starts_with('~')
                && (is_fuzzy || flags.split(',').any(|it| it.trim() == "fuzzy"));
            continue;
        }
        let (keyword, quoted) = line.split_at(line.find(['"', ' ', '\t']).unwrap_or(line.len()));
        let mistake = |message| Problems::one(path, Some(number), message);
        let text =
            problems.keep(unquoted(quoted.trim_start()).map_err(mistake)).unwrap_or_default();
        let last = all.last_mut().and_then(|entry| entry.fields.last_mut());
        match (keyword, last) {
            ("", Some((_, earlier))) => earlier.push_str(&text),
            (_, last) => {
                let starts_entry = keyword == "msgctxt" || keyword == "msgid";
                if last.is_none_or(|(before, _)| starts_entry && before != "msgctxt") {
                    all.push(Entry {
                        line: number,
                        is_fuzzy: core::mem::take(&mut is_fuzzy),
                        fields: Vec::new(),
                    });
                }
                all.last_mut()
                    .into_iter()
                    .for_each(|it| it.fields.push((keyword.into(), text.clone())));
            }
        }
    }
    all
}

fn unquoted(quoted: &str) -> Result<String, &'static str> {
    let inner = quoted.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    let mut letters = inner.ok_or("a text stands between two plain quotes, on one line")?.chars();
    let mut text = String::new();
    while let Some(letter) = letters.next() {
        text.push(match (letter, (letter == '\\').then(|| letters.next()).flatten()) {
            ('"', _) => return Err("write a quote within a text as \\\""),
            ('\\', Some('n')) => '\n',
            ('\\', Some('r')) => '\r',
            ('\\', Some('t')) => '\t',
            ('\\', Some(escaped @ ('"' | '\\' | '\''))) => escaped,
            ('\\', _) => return Err("write a backslash as \\\\"),
            _ => letter,
        });
    }
    Ok(text)
}

pub(crate) fn quoted(text: &str) -> String {
    let escapes = [('\\', "\\\\"), ('"', "\\\""), ('\n', "\\n"), ('\r', "\\r"), ('\t', "\\t")];
    format!(
        "\"{}\"",
        escapes.iter().fold(text.to_owned(), |text, (from, to)| text.replace(*from, to))
    )
}

/// The text of a string in a script, whose common escapes are the same.
pub(crate) fn of_literal(literal: &str) -> String {
    let requoted = literal.replace("\\\"", "\"").replace('"', "\\\"");
    unquoted(&format!("\"{requoted}\"")).unwrap_or_else(|_| literal.to_owned())
}
