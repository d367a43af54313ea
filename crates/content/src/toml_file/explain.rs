//! The parser's errors in a designer's words. They never quote text, which may be a secret.

use zoneline_model::prelude::*;

use crate::hints::unknown;

const BACKSLASH: &str = "in double quotes a `\\` starts an escape; write `/` in a path";

/// The key of a `key = value` line.
pub(super) fn key_of(line: &str) -> Option<&str> {
    let key = line.split_once('=')?.0.trim();
    let is_key_letter = |letter: char| letter.is_alphanumeric() || "_-.\"' ".contains(letter);
    (!key.is_empty() && key.chars().all(is_key_letter)).then_some(key)
}

pub(super) fn syntax(
    message: &str,
    line: &str,
    is_left_open: bool,
    is_after_backslash: bool,
) -> String {
    let is_odd_space =
        |letter: char| (letter.is_whitespace() && !letter.is_ascii()) || letter == '\u{200b}';
    let outside_quotes = || line.split('"').step_by(2).flat_map(str::chars);
    let cause = match () {
        () if outside_quotes().any(is_odd_space) => {
            "the line has a no-break space or an invisible character; type it again"
        }
        () if outside_quotes().any(|letter| "“”„‘’".contains(letter)) => {
            "the line has curly quotes; write straight ones"
        }
        () if is_after_backslash => BACKSLASH,
        () if is_left_open => "a bracket or a quote that opens here is not closed",
        () => message,
    };
    key_of(line).map_or_else(|| cause.to_owned(), |key| format!("`{key}`: {cause}"))
}

pub(super) fn value(message: &str, key: Option<&str>) -> String {
    let stranger = |(prefix, kind)| Some((message.strip_prefix(prefix)?, kind));
    if let Some((rest, kind)) =
        [("unknown field ", "key"), ("unknown variant ", "word")].into_iter().find_map(stranger)
    {
        let mut quoted = rest.split('`').skip(1).step_by(2);
        return unknown(kind, quoted.next().unwrap_or_default(), quoted);
    }
    let mismatch = ["invalid type: ", "invalid value: "]
        .into_iter()
        .find_map(|prefix| message.strip_prefix(prefix)?.rsplit_once(", expected "));
    let cause = match (mismatch, message.strip_prefix("missing field ")) {
        (Some((found, wanted)), _) => {
            format!("found {} where {} should be", kind(found), kind(wanted))
        }
        (_, Some(missing)) => format!("the key {missing} is missing"),
        _ => message.to_owned(),
    };
    key.map_or_else(|| cause.clone(), |key| format!("`{key}`: {cause}"))
}

fn kind(serde_words: &str) -> &str {
    match serde_words {
        "u32" | "u64" => "a whole number from 0",
        "i32" | "i64" => "a whole number",
        "f32" | "f64" => "a number",
        "a boolean" => "true or false",
        "sequence" | "a sequence" => "a list",
        "map" | "a map" => "a table",
        "a string" | "path string" => "text in quotes",
        words if words.starts_with("string ") => "text in quotes",
        words if words.starts_with("struct ") => "a table",
        words => words,
    }
}
