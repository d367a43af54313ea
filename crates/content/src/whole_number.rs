//! Whole numbers, as spreadsheets write them in any country.

use zoneline_model::prelude::*;

const GROUP_MARKS: [char; 7] = [',', '.', ' ', '\u{a0}', '\u{202f}', '\'', '’'];
/// Below this, an `f64` holds every whole number.
const MAX_EXACT: f64 = 1e15;

#[derive(Debug, PartialEq)]
pub(crate) enum NotANumber {
    NotWhole,
    /// Such as `1.400`: the number with that mark for decimals, and for thousands.
    Ambiguous(f64, f64),
}

pub(crate) fn parse(text: &str) -> Result<i64, NotANumber> {
    let text: String = text.chars().map(plain).collect();
    let readings = ['.', ','].map(|decimal_mark| read(&text, decimal_mark));
    match readings {
        [Some(a), Some(b)] if a.abs() < b.abs() => Err(NotANumber::Ambiguous(a, b)),
        [Some(a), Some(b)] if b.abs() < a.abs() => Err(NotANumber::Ambiguous(b, a)),
        [Some(only), _] | [_, Some(only)] if only.fract() == 0.0 && only.abs() < MAX_EXACT => {
            Ok(only as i64)
        }
        _ => Err(NotANumber::NotWhole),
    }
}

fn plain(letter: char) -> char {
    match letter {
        '−' => '-',
        // As a Japanese or Chinese keyboard types them.
        '０'..='９' => char::from_digit(letter as u32 - '０' as u32, 10).unwrap_or(letter),
        _ => letter,
    }
}

fn read(text: &str, decimal_mark: char) -> Option<f64> {
    let (whole, decimals) = text.split_once(decimal_mark).unwrap_or((text, ""));
    let groups: Vec<_> = whole.trim_start_matches(['-', '+']).split(GROUP_MARKS).collect();
    let is_grouped_well = match groups.as_slice() {
        [first, rest @ ..] if !rest.is_empty() => {
            let is_three_digits =
                |it: &&str| it.len() == 3 && it.bytes().all(|it| it.is_ascii_digit());
            (1..=3).contains(&first.len())
                && !first.starts_with('0')
                && rest.iter().all(is_three_digits)
        }
        _ => true,
    };
    let point = if decimals.is_empty() { "" } else { "." };
    let number = format!("{}{point}{decimals}", whole.replace(GROUP_MARKS, "")).parse();
    number.ok().filter(|_| is_grouped_well)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_is_taken_only_where_it_has_one_reading() {
        for text in [
            "1400",
            "+1400",
            "1400,0",
            "1400.000",
            "1.4E+03",
            "1,40e3",
            "14e2",
            "1 400",
            "1\u{a0}400",
            "1'400",
            "1,400.00",
            "1.400,00",
            "１４００",
        ] {
            assert_eq!(parse(text), Ok(1400), "{text}");
        }
        assert_eq!(
            ["1,000,000", "−1.000.000", "0.000"].map(parse),
            [Ok(1_000_000), Ok(-1_000_000), Ok(0)]
        );
        assert_eq!(parse("1,400"), Err(NotANumber::Ambiguous(1.4, 1400.0)));
        assert_eq!(parse("-1.000"), Err(NotANumber::Ambiguous(-1.0, -1000.0)));
        for text in
            ["1.5", "1,40", "0.400", "1 4", "1,4,0", "NaN", "inf", "1e99", "900 ms", "-", "."]
        {
            assert_eq!(parse(text), Err(NotANumber::NotWhole), "{text}");
        }
    }
}
