//! Taking names out of text.

use serde_json::Value;
use zoneline_model::names;

pub(crate) const ERASED: &str = "[erased]";

#[derive(Default)]
pub(super) struct Scrubber {
    /// Each in lower case, with until when it meant the one to be erased. The longest come first.
    names: Vec<(String, i64)>,
}

impl Scrubber {
    pub(super) fn add(&mut self, name: &str, until_ms: i64) {
        let forms = [name.to_owned(), names::key(name)].map(|form| lower_case(&form).collect());
        self.names.extend(
            forms.into_iter().filter(|form: &String| !form.is_empty()).map(|form| (form, until_ms)),
        );
        self.names.sort_by(|a, b| b.0.len().cmp(&a.0.len()).then_with(|| a.cmp(b)));
        self.names.dedup();
    }

    /// In JSON, it leaves the keys as they are.
    pub(super) fn scrub(&self, stored: &str, written_ms: i64) -> String {
        let Ok(before @ (Value::Object(_) | Value::Array(_))) = serde_json::from_str(stored) else {
            return self.scrub_text(stored, written_ms);
        };
        let mut after = before.clone();
        self.scrub_json(&mut after, written_ms);
        if after == before { stored.into() } else { after.to_string() }
    }

    fn scrub_json(&self, value: &mut Value, written_ms: i64) {
        match value {
            Value::String(text) => *text = self.scrub_text(text, written_ms),
            Value::Array(all) => {
                all.iter_mut().for_each(|value| self.scrub_json(value, written_ms))
            }
            Value::Object(all) => {
                // The server's own words stay, since a player can be called `World` or `Admin`.
                let texts = all
                    .iter_mut()
                    .filter(|(key, _)| !["channel", "role", "zone"].contains(&key.as_str()));
                texts.for_each(|(_, value)| self.scrub_json(value, written_ms));
            }
            _ => {}
        }
    }

    /// Only whole words go, so that erasing Ann spares Anna. Scripts without spaces have no words.
    pub(super) fn scrub_text(&self, mut rest: &str, written_ms: i64) -> String {
        let is_in_word = |letter: char| letter.is_alphanumeric() && letter < '\u{0E00}';
        let (mut clean, mut is_after_letter) = (String::new(), false);
        while let Some(next) = rest.chars().next() {
            let names = self.names.iter().filter(|(_, until_ms)| written_ms <= *until_ms);
            let mut tails = names.filter_map(|(name, _)| {
                let tail = strip_name(rest, name)?;
                let goes_on = name.ends_with(is_in_word) && tail.starts_with(is_in_word);
                (!goes_on).then_some(tail)
            });
            let can_start = !(is_after_letter && is_in_word(next));
            if let Some(tail) =
                rest.strip_prefix(ERASED).or_else(|| can_start.then(|| tails.next())?)
            {
                (clean, rest, is_after_letter) = (clean + ERASED, tail, false);
            } else {
                clean.push(next);
                (rest, is_after_letter) = (&rest[next.len_utf8()..], is_in_word(next));
            }
        }
        clean
    }
}

fn lower_case(text: &str) -> impl Iterator<Item = char> {
    text.chars().flat_map(char::to_lowercase)
}

/// What follows `name`, if `text` starts with it in any letter case.
fn strip_name<'a>(text: &'a str, mut name: &str) -> Option<&'a str> {
    let mut letters = text.chars();
    while !name.is_empty() {
        name = letters.next()?.to_lowercase().try_fold(name, str::strip_prefix)?;
    }
    Some(letters.as_str())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_goes_in_any_case_and_script_and_other_words_stay() {
        let mut scrubber = Scrubber::default();
        for name in ["Ann", "李明", "Émile", "reason", "erased", "ann@example.com"] {
            scrubber.add(name, i64::MAX);
        }
        scrubber.add("Old", 100);
        for (text, at, clean) in [
            ("ANN met Anna, Joann and ann's cat", 0, "[erased] met Anna, Joann and [erased]'s cat"),
            ("我和李明去了, Annさん", 0, "我和[erased]去了, [erased]さん"),
            ("ÉMILE, Émilee, token:ann@example.com", 0, "[erased], Émilee, token:[erased]"),
            (
                r#"{"reason":"for\nAnn","zone":"ann"}"#,
                0,
                r#"{"reason":"for\n[erased]","zone":"ann"}"#,
            ),
            ("[erased] is Old", 100, "[erased] is [erased]"),
            ("another is Old now", 101, "another is Old now"),
        ] {
            assert_eq!(scrubber.scrub(text, at), clean);
        }
    }
}
