//! Splits a quest into words and clauses, and matches each clause to a form.

use zoneline_model::prelude::*;

use super::commands::{Argument, Form, Parsed, is_placeholder};
use super::item_names::ItemNames;
use super::mistake::Mistake;
use crate::hints::unknown;

const MAX_COUNT: f64 = 1e9;
const MAX_COORDINATE: f64 = 1e6;

pub(super) struct Word {
    text: String,
    quoted: bool,
    line: usize,
    column: usize,
}

impl Word {
    fn is(&self, keyword: &str) -> bool {
        !self.quoted && self.text.eq_ignore_ascii_case(keyword)
    }

    fn mistake(&self, message: impl Into<String>) -> Mistake {
        Mistake { line: self.line, column: self.column, message: message.into() }
    }

    fn as_written(&self) -> String {
        if self.quoted { format!("\"{}\"", self.text) } else { self.text.clone() }
    }
}

/// The words between one `then` and the next. A mistake spoils only its own clause.
pub(super) fn clauses(text: &str) -> Vec<Result<Vec<Word>, Mistake>> {
    let mut clauses = vec![Ok(Vec::new())];
    let mut last_then = None;
    for word in text.lines().enumerate().flat_map(|(index, line)| words_of(line, index + 1)) {
        let Some(clause) = clauses.last_mut() else { break };
        match (word, &mut *clause) {
            (Ok(word), Ok(words)) if word.is("then") && words.is_empty() => {
                clauses.insert(
                    clauses.len() - 1,
                    Err(word.mistake("`then` needs a command before it")),
                );
            }
            (Ok(word), _) if word.is("then") => {
                clauses.push(Ok(Vec::new()));
                last_then = Some(word);
            }
            (Ok(word), Ok(words)) => words.push(word),
            (Err(mistake), Ok(_)) => *clause = Err(mistake),
            (_, Err(_)) => {}
        }
    }
    if clauses.pop_if(|last| last.as_ref().is_ok_and(Vec::is_empty)).is_some() {
        clauses.extend(last_then.map(|then| Err(then.mistake("`then` needs a command after it"))));
    }
    clauses
}

/// Word processors write curly quotes, so those count too. `#` starts a comment.
fn words_of(line: &str, number: usize) -> Vec<Result<Word, Mistake>> {
    let is_quote = |letter| matches!(letter, '"' | '“' | '”' | '„');
    let mut letters = line.chars().enumerate().peekable();
    let mut words = Vec::new();
    while let Some((index, first)) =
        letters.find(|(_, letter)| !letter.is_whitespace()).filter(|(_, first)| *first != '#')
    {
        let quoted = is_quote(first);
        let mut word = Word {
            text: if quoted { String::new() } else { first.into() },
            quoted,
            line: number,
            column: index + 1,
        };
        let goes_on = |&(_, letter): &(usize, char)| {
            if quoted { !is_quote(letter) } else { !letter.is_whitespace() }
        };
        word.text
            .extend(core::iter::from_fn(|| letters.next_if(goes_on)).map(|(_, letter)| letter));
        let is_closed = !quoted || letters.next().is_some();
        words.push(if is_closed {
            Ok(word)
        } else {
            Err(word.mistake("the quote is not closed on its line"))
        });
    }
    words
}

/// `words` is not empty.
pub(super) fn parse(
    words: &[Word],
    forms: &[Form<'_>],
    items: Option<&ItemNames>,
) -> Result<(Parsed, QuestStepSource), Mistake> {
    let form = choose_form(words, forms)?;
    let mut rest = words.iter();
    let mut arguments = Vec::new();
    let usage = format!("the form is `{}`", form.pattern);
    for expected in form.pattern.split_whitespace() {
        let word = rest.next().ok_or_else(|| {
            words[words.len() - 1].mistake(format!("{expected} is missing after this; {usage}"))
        })?;
        if is_placeholder(expected) {
            let number =
                value(expected, &word.text, items).map_err(|message| word.mistake(message))?;
            arguments.push(Argument {
                kind: expected.into(),
                text: word.text.clone(),
                number,
                line: word.line,
                column: word.column,
            });
        } else if !word.is(expected) {
            return Err(word
                .mistake(format!("found `{}`; did you mean `{expected}`? ({usage})", word.text)));
        }
    }
    if let Some(surplus) = rest.next() {
        return Err(surplus.mistake(format!(
            "found `{}` where `then` or the end should be; {usage}",
            surplus.text
        )));
    }
    let text = words.iter().map(Word::as_written).collect::<Vec<_>>().join(" ");
    Ok((
        (form.build)(&arguments),
        QuestStepSource {
            name: form.name(),
            text,
            line: words[0].line,
            column: words[0].column,
            arguments,
        },
    ))
}

fn choose_form<'a>(words: &[Word], forms: &[Form<'a>]) -> Result<Form<'a>, Mistake> {
    let keyword =
        |form: &Form<'a>, index| form.pattern.split_whitespace().nth(index).unwrap_or_default();
    let family: Vec<_> = forms.iter().filter(|form| words[0].is(keyword(form, 0))).collect();
    match (family.as_slice(), words.get(1)) {
        ([], _) => Err(words[0].mistake(unknown(
            "command",
            &words[0].text,
            forms.iter().map(|form| keyword(form, 0)),
        ))),
        ([only], _) | ([only, ..], None) => Ok(**only),
        (_, Some(second)) => {
            let found = family.iter().find(|form| second.is(keyword(form, 1)));
            let names = family.iter().map(|form| keyword(form, 1)).filter(|word| !word.is_empty());
            found
                .map(|form| **form)
                .ok_or_else(|| second.mistake(unknown("word", &second.text, names)))
        }
    }
}

/// The number that `text` stands for as a `kind`, or 0 for a name.
fn value(kind: &str, text: &str, items: Option<&ItemNames>) -> Result<f64, String> {
    let (range, whole) = match kind {
        "COUNT" => (1.0..=MAX_COUNT, true),
        "N" => (0.0..=MAX_COUNT, true),
        "SECONDS" => (0.0..=MAX_COORDINATE, false),
        "X" | "Y" | "DX" | "DY" | "NUMBER" => (-MAX_COORDINATE..=MAX_COORDINATE, false),
        "ITEM" => return items.map_or(Ok(0.0), |items| items.find(text).map(|id| id.0.into())),
        _ => return Ok(0.0),
    };
    let number = text.replace('−', "-").parse::<f64>().ok();
    number.filter(|number| range.contains(number) && (!whole || number.fract() == 0.0)).ok_or_else(
        || {
            let sort = if whole { "a whole number" } else { "a number" };
            format!(
                "found `{text}` where {kind} should be, {sort} from {} to {}",
                range.start(),
                range.end()
            )
        },
    )
}

/// A command as it was written.
pub struct QuestStepSource {
    /// The words that start its form, such as `show reel`.
    pub name: String,
    pub text: String,
    pub line: usize,
    column: usize,
    pub arguments: Vec<Argument>,
}

impl QuestStepSource {
    pub(super) fn mistake(&self, why: &str) -> Mistake {
        Mistake { line: self.line, column: self.column, message: format!("`{}`: {why}", self.name) }
    }
}
