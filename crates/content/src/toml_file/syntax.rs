//! Finds each statement that is not TOML, and blanks it out so that the rest can be read.
//!
//! The parser's own recovery reports one unclosed bracket again on every line after it.

use core::ops::Range;

use toml::de::DeTable;
use zoneline_model::prelude::*;

use super::explain;
use crate::problem::Problems;

/// Valid TOML, with every byte that is left still in its place. `None` once `passes` run out.
pub(super) fn mend(
    locate: &dyn Fn(Range<usize>, String) -> Problems,
    text: &str,
    passes: &mut Range<usize>,
    problems: &mut Problems,
) -> Option<String> {
    let mut text = text.to_owned();
    loop {
        passes.next()?;
        let offset = |error: &toml::de::Error| error.span().map_or(text.len(), |span| span.start);
        let errors = DeTable::parse_recoverable(&text).1;
        let Some(error) = errors.into_iter().min_by_key(offset) else { return Some(text) };
        let found_at = line_start(&text, offset(&error).min(text.trim_end().len()));
        let start = statement_start(&text, found_at, passes).unwrap_or(found_at);
        let end = statement_end(&text, start);
        // A bracket or a quote that is left open shows only on some later line.
        let is_open = found_at >= end || offset(&error) >= text.trim_end().len();
        let at = if is_open { start } else { found_at };
        // An escape is at most `\U` and eight digits, and the error lies where it stops making sense.
        let before = text.as_bytes()[..offset(&error)].iter().rev();
        let is_in_escape =
            before.take(10).find(|byte| !byte.is_ascii_alphanumeric()) == Some(&b'\\');
        let message =
            explain::syntax(error.message(), line_from(&text, at), found_at >= end, is_in_escape);
        problems.add(locate(at..at, message));

        problems.hide(&text[start..end]);
        problems.hide(text[..start].lines().rfind(|line| is_header(line)).unwrap_or_default());
        let blank = |byte| if byte == b'\n' { '\n' } else { ' ' };
        text.replace_range(start..end, &text[start..end].bytes().map(blank).collect::<String>());
    }
}

fn line_start(text: &str, offset: usize) -> usize {
    text.as_bytes()[..offset].iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1)
}

fn line_from(text: &str, start: usize) -> &str {
    text[start..].lines().next().unwrap_or_default()
}

/// The last line, up to the one at `found_at`, before which all is valid.
fn statement_start(text: &str, found_at: usize, passes: &mut Range<usize>) -> Option<usize> {
    let earlier = |&start: &usize| start.checked_sub(1).map(|end| line_start(text, end));
    let starts = core::iter::successors(Some(found_at), earlier)
        .filter(|&start| start == found_at || is_statement(line_from(text, start)));
    starts.zip(passes).map(|(start, _)| start).find(|&start| DeTable::parse(&text[..start]).is_ok())
}

/// A broken header takes its keys with it, which would otherwise land in the table above.
fn statement_end(text: &str, start: usize) -> usize {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let mut lines = text[start..].split_inclusive('\n');
    let first = lines.next().unwrap_or_default();
    let is_table = first.trim_start().starts_with('[')
        || (first.trim_end().ends_with(']') && !first.contains('='));
    let goes_on = |line: &&str| {
        !is_header(line) && (is_table || !is_statement(line) || indent(line) > indent(first))
    };
    start + first.len() + lines.take_while(goes_on).map(str::len).sum::<usize>()
}

fn is_header(line: &str) -> bool {
    let name = line.trim_start().strip_prefix('[').map(|rest| rest.trim_start_matches(['[', ' ']));
    name.is_some_and(|name| name.starts_with(char::is_alphabetic))
}

fn is_statement(line: &str) -> bool {
    is_header(line) || explain::key_of(line).is_some()
}
