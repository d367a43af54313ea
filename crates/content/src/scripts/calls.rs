//! Finds calls such as `zone.on("hit", …)` in Luau's text, passing over comments and strings.

use zoneline_model::prelude::*;

#[derive(Clone, Copy, PartialEq)]
enum Token<'a> {
    Word(&'a str),
    /// A string without its quotes, or a number.
    Literal(&'a str),
    Mark(char),
}

/// The line, the function and the first argument of each.
pub(super) fn on_the_zone(mut text: &str) -> Vec<(usize, &str, &str)> {
    use Token::{Literal, Mark, Word};
    let (mut calls, mut latest, mut line) = (Vec::new(), [Mark(' '); 7], 1);
    while let Some((token, length)) = next_token(text) {
        line += text[..length].matches('\n').count();
        text = &text[length..];
        let Some(token) = token else { continue };
        latest.rotate_left(1);
        latest[6] = token;
        if let [
            before,
            Word("zone"),
            Mark('.'),
            Word(function),
            Mark('('),
            Literal(word),
            Mark(','),
        ] = latest
            && before != Mark('.')
        {
            calls.push((line, function, word));
        }
    }
    calls
}

/// With the bytes that it takes. Space and comments are no token.
fn next_token(text: &str) -> Option<(Option<Token<'_>>, usize)> {
    let first = text.chars().next()?;
    let is_in_word = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
    let run =
        |is_in: &dyn Fn(char) -> bool| text.find(|letter| !is_in(letter)).unwrap_or(text.len());
    Some(if let Some(comment) = text.strip_prefix("--") {
        (
            None,
            long_bracket(comment)
                .map_or_else(|| run(&|letter| letter != '\n'), |length| length + 2),
        )
    } else if let Some(length) = long_bracket(text) {
        (Some(Token::Mark('[')), length)
    } else if matches!(first, '"' | '\'' | '`') {
        let mut is_escaped = false;
        let end = text[1..].find(|letter| {
            let was_escaped = core::mem::replace(&mut is_escaped, false);
            is_escaped = !was_escaped && letter == '\\';
            !was_escaped && letter == first
        });
        end.map_or((None, text.len()), |end| (Some(Token::Literal(&text[1..=end])), end + 2))
    } else if is_in_word(first) {
        let word = &text[..run(&is_in_word)];
        (
            Some(if first.is_ascii_digit() { Token::Literal(word) } else { Token::Word(word) }),
            word.len(),
        )
    } else {
        ((!first.is_whitespace()).then_some(Token::Mark(first)), first.len_utf8())
    })
}

/// The length of a `[[…]]` or a `[==[…]==]` at the start.
fn long_bracket(text: &str) -> Option<usize> {
    let rest = text.strip_prefix('[')?.trim_start_matches('=');
    let close = format!("]{}]", "=".repeat(text.len() - rest.len() - 1));
    rest.starts_with('[').then(|| text.find(&close).map_or(text.len(), |at| at + close.len()))
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_real_calls_with_a_literal_are_found() {
        let text = r#"zone.on("hit", f) -- zone.on("a", f)
            --[==[ ]] zone.on("b", f)
            ]==] print("\" zone.on('c', f)", [[zone.on("d", f)]], `é zone.on("e", f)`)
            zone . item_effect (
                100, f) my.zone.on("f", f) zone.on(name, f) zone.on("g" .. x, f) zone.allow('', f) ""#;
        assert_eq!(
            super::on_the_zone(text),
            [(1, "on", "hit"), (5, "item_effect", "100"), (5, "allow", "")]
        );
    }
}
