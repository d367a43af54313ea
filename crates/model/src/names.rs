//! What players may call themselves, and write to each other.
//!
//! Names follow Unicode's security mechanisms, UTS 39.

use icu_properties::props::{
    BidiClass, DefaultIgnorableCodePoint, GeneralCategory, GeneralCategoryGroup, SoftDotted,
};
use icu_properties::{CodePointMapData, CodePointSetData};
use sha2::{Digest, Sha256};
use unicode_normalization::UnicodeNormalization;
use unicode_security::mixed_script::AugmentedScriptSet;
use unicode_security::{
    GeneralSecurityProfile, RestrictionLevel, RestrictionLevelDetection, skeleton,
};

use crate::prelude::*;
use crate::{ErrorCode, Refusal, require};

const MAX_NAME_CHARS: usize = 20;
/// The most characters that NFC makes into one.
const MAX_COMPOSED: usize = 4;
/// On one letter of a name, as UTS 39 has it.
const MAX_MARKS_IN_A_NAME: usize = 4;
/// Pointed Hebrew and Burmese need this many.
const MAX_MARKS_IN_A_TEXT: usize = 5;
/// Thai and Lao keyboards type these, though UTS 39 allows only their parts.
const LIGATURES: [char; 4] = ['\u{e33}', '\u{eb3}', '\u{edc}', '\u{edd}'];
const DOT_ABOVE: char = '\u{307}';

/// Stored looks are made anew when this changes. Raise its last digits with any edit of [`look`].
pub const LOOK_EDITION: u64 = {
    let (major, minor, _) = unicode_security::UNICODE_VERSION;
    major * 10_000 + minor * 100 + 1
};

/// The form in which a name is stored for lookups.
pub fn key(name: &str) -> String {
    // Release 1 stored such names as they were typed.
    if name.chars().all(char::is_alphanumeric) { name.to_lowercase() } else { composed_key(name) }
}

/// The keys of the characters that one who types `name` may mean, the most exact first.
pub fn keys(name: &str) -> impl Iterator<Item = String> + use<> {
    let (exact, composed) = (key(name), composed_key(name));
    let other = (composed != exact).then_some(composed);
    [exact].into_iter().chain(other)
}

fn composed_key(name: &str) -> String {
    name.nfc().collect::<String>().to_lowercase()
}

/// A number that is the same for names that could pass for each other.
pub fn look(name: &str) -> u64 {
    // The first skeleton sees that `I` is like `l`, and the second that `M` is like `rn`.
    let lowered = skeleton(name).collect::<String>().to_lowercase();
    let shapes: Vec<_> = skeleton(&lowered).collect();
    let mut hash = Sha256::new();
    for cluster in shapes.chunk_by(|_, &next| is_nonspacing(next)) {
        // Neither the order of marks shows, nor a dot where the letter has one.
        let mut cluster = cluster.to_vec();
        cluster[1..].sort_unstable();
        if CodePointSetData::new::<SoftDotted>().contains(cluster[0]) {
            cluster.retain(|&mark| mark != DOT_ABOVE);
        }
        hash.update(String::from_iter(cluster));
    }
    let digest = hash.finalize();
    u64::from_be_bytes(core::array::from_fn(|index| digest[index]))
}

/// Whether some name could have this character.
pub fn is_name_char(c: char) -> bool {
    c.is_alphanumeric() || is_mark(c)
}

/// Whether an account, or a stored character, could have this name.
pub fn require_possible(name: &str) -> Result<(), Refusal> {
    let length = name.chars().count();
    let has_length = (3..=MAX_NAME_CHARS).contains(&length)
        || (length <= MAX_NAME_CHARS * MAX_COMPOSED && fits(&name.nfc().collect::<String>()));
    require_name(has_length && name.chars().all(is_name_char), LENGTH_RULE)
}

const LENGTH_RULE: &str =
    "a name needs 3 to 20 letters and digits, or 2 in Chinese, Japanese or Korean";

/// The name as it is stored and shown, if a character may be given it.
pub fn for_character(name: &str) -> Result<String, Refusal> {
    require_possible(name)?;
    let name: String = name.nfc().collect();
    require_name(fits(&name), LENGTH_RULE)?;
    let is_allowed = |c: char| c.identifier_allowed() || LIGATURES.contains(&c);
    require_name(name.chars().all(is_allowed), "a name takes only letters in everyday use")?;
    let parts: String = name.nfkc().collect();
    let is_unmixed = parts.check_restriction_level(RestrictionLevel::HighlyRestrictive);
    require_name(is_unmixed, "a name cannot mix these scripts")?;
    require_name(has_one_kind_of_digit(&name), "a name cannot mix kinds of digits")?;
    require_name(has_orderly_marks(&name), "a name cannot have stray, repeated or piled marks")?;
    require_name(has_clear_order(&name), "a right-to-left name must start with a letter")?;
    Ok(name)
}

/// Words of a character's letters, with spaces or apostrophes between them.
pub fn for_guild(name: &str) -> Result<String, Refusal> {
    let name = name.split_whitespace().collect::<Vec<_>>().join(" ").replace('’', "'");
    let letters = name.replace([' ', '\''], "");
    require_name(
        name.chars().count() <= 30 && !name.contains("''"),
        "a guild's name has up to 30 characters",
    )?;
    // A character's name has up to 20, so the two ends are each held to its rules.
    let all: Vec<_> = letters.chars().collect();
    for part in [&all[..all.len().min(20)], &all[all.len().saturating_sub(20)..]] {
        for_character(&String::from_iter(part))?;
    }
    Ok(name)
}

/// Text that may be empty.
pub fn require_line(text: &str, most_chars: usize) -> Result<(), Refusal> {
    require(!text.contains('\n'), ErrorCode::InvalidArgument, "that text has one line")?;
    require_prose(text, most_chars)
}

/// Text that may be empty, and may have several lines.
pub fn require_prose(text: &str, most_chars: usize) -> Result<(), Refusal> {
    if text.chars().count() > most_chars {
        return Err(Refusal::new(
            ErrorCode::InvalidArgument,
            format!("that text has up to {most_chars} characters"),
        ));
    }
    text.lines().filter(|line| !line.is_empty()).try_for_each(require_plain_line)
}

/// For all text that one person writes and others read.
pub fn require_plain_text(text: &str) -> Result<(), Refusal> {
    let is_plain = (1..=500).contains(&text.chars().count()) && !text.chars().any(is_control);
    require(
        is_plain,
        ErrorCode::InvalidArgument,
        "a message has 1 to 500 characters, and no control characters",
    )?;
    require_plain_line(text)
}

fn require_plain_line(text: &str) -> Result<(), Refusal> {
    let check = |holds, rule| require(holds, ErrorCode::InvalidArgument, rule);
    check(!text.chars().any(is_control), "a text has no control characters")?;

    // What is invisible does not end a pile.
    let invisible = CodePointSetData::new::<DefaultIgnorableCodePoint>();
    let shown: Vec<_> = text.chars().filter(|&c| !invisible.contains(c)).collect();
    let is_orderly = |cluster: &[char]| {
        let piled = cluster.iter().filter(|&&c| is_nonspacing(c)).count();
        !is_mark(cluster[0]) && piled <= MAX_MARKS_IN_A_TEXT
    };
    let are_orderly = shown.chunk_by(|_, &next| is_mark(next)).all(is_orderly);
    check(are_orderly, "a message cannot start with a mark, or pile marks up")
}

/// Whether it breaks the line, or changes how the text after it is shown.
fn is_control(c: char) -> bool {
    c.is_control()
        || matches!(c,
            // Line and paragraph separators, embeddings and overrides.
            '\u{2028}'..='\u{202e}'
            // Isolates, and the switches for mirroring, shaping and digits.
            | '\u{2066}'..='\u{206f}'
            // Annotations between the lines.
            | '\u{fff9}'..='\u{fffb}')
}

fn require_name(holds: bool, rule: &'static str) -> Result<(), Refusal> {
    require(holds, ErrorCode::InvalidName, rule)
}

fn fits(name: &str) -> bool {
    let is_syllable = |c| {
        let scripts = AugmentedScriptSet::for_char(c);
        !scripts.is_all() && (scripts.jpan || scripts.kore)
    };
    let least = if name.chars().all(is_syllable) { 2 } else { 3 };
    (least..=MAX_NAME_CHARS).contains(&name.chars().count())
}

fn has_one_kind_of_digit(name: &str) -> bool {
    // The ten digits of each system that UTS 39 allows lie in one row of 16 code points.
    let digits = name.chars().filter(|&c| category(c) == GeneralCategory::DecimalNumber);
    let mut rows = digits.map(|digit| u32::from(digit) / 16);
    rows.next().is_none_or(|first| rows.all(|row| row == first))
}

fn has_orderly_marks(name: &str) -> bool {
    let parts: Vec<_> = name.nfkd().collect();
    parts.chunk_by(|_, &next| is_mark(next)).all(|cluster| {
        let piled: Vec<_> = cluster.iter().filter(|&&c| is_nonspacing(c)).collect();
        let is_repeated = (1..piled.len()).any(|index| piled[..index].contains(&piled[index]));
        let is_letter = GeneralCategoryGroup::Letter.contains(category(cluster[0]));
        let is_bare = cluster.len() == 1 && !is_mark(cluster[0]);
        is_bare || (is_letter && !is_repeated && piled.len() <= MAX_MARKS_IN_A_NAME)
    })
}

/// Digits before right-to-left letters would show just as digits after them do.
fn has_clear_order(name: &str) -> bool {
    let is_right_to_left = |c| {
        let class = CodePointMapData::<BidiClass>::new().get(c);
        class == BidiClass::RightToLeft || class == BidiClass::ArabicLetter
    };
    name.starts_with(is_right_to_left) || !name.contains(is_right_to_left)
}

fn category(c: char) -> GeneralCategory {
    CodePointMapData::<GeneralCategory>::new().get(c)
}

fn is_mark(c: char) -> bool {
    GeneralCategoryGroup::Mark.contains(category(c))
}

/// Whether it is drawn on the character before it.
fn is_nonspacing(c: char) -> bool {
    matches!(category(c), GeneralCategory::NonspacingMark | GeneralCategory::EnclosingMark)
}

#[cfg(test)]
mod tests {
    use alloc::collections::{BTreeMap, BTreeSet};

    use super::*;

    #[test]
    fn n2_names_from_around_the_world_are_allowed_and_distinct() {
        let names =
            "李明 김민 ゆき ケン 佐々木 ルーク 田中たろう Ken太 민수99 लक्ष्मी ज़ोया น้ำฝน ຄຳໜ້າ ສົມໃຈ
            தமிழ் শ্রেয়া ಶ್ರೀದೇವಿ សុភ័ក្ត្រ မြို့ བསྒྲུབས محمد علي٢ علي7 پریسا דוד Νίκος Мария Արամ ნინო አበበ
            Nguyễn Zoë Zoe İpek Işık Łukasz Straße Strasse Ọlá Ann Anna Ian Ali All 123";
        let mut looks = BTreeSet::new();
        for name in names.split_whitespace() {
            let stored = for_character(name).unwrap_or_else(|why| panic!("{name}: {why}"));
            assert!(looks.insert(look(&stored)), "{name}");
            assert!(keys(name).any(|typed| typed == key(&stored)), "{name}");
        }
        let bots = (0..2000).flat_map(|n| [format!("Bot{n}"), format!("Bot0{n}")]);
        assert_eq!(bots.map(|name| look(&name)).collect::<BTreeSet<_>>().len(), 4000);
    }

    #[test]
    fn n1_each_rule_refuses_with_its_own_words() {
        for (words, names) in [
            ("3 to 20", "An 李 李a Jo\u{301} \u{1100}\u{1161} Mar\u{200d}co \u{202e}ocraM O'Neil"),
            ("everyday", "Ｍarco 𝐌arco ﬁona Marco\u{3164} Marco\u{fe0f} Mar\u{34f}co Bot² ǀan"),
            ("scripts", "M\u{430}rco Marc\u{3bf} Annदेव 김민ゆき"),
            ("digits", "علي1٢ علي٢۲ राम1१"),
            ("marks", "\u{301}Ann Bot1\u{301} José\u{301} น\u{e4d}\u{e33}ฝน"),
            ("marks", "Ann\u{300}\u{301}\u{302}\u{303}\u{304}"),
            ("right-to-left", "1דוד ٢علي"),
        ] {
            for name in names.split(' ') {
                let refusal = for_character(name).expect_err(name);
                assert!(refusal.to_string().contains(words), "{name}: {refusal}");
            }
        }
    }

    #[test]
    fn n1_lookalikes_share_a_look() {
        for (one, other) in [
            ("Marco", "MARC0"),
            ("Marco", "rnarco"),
            ("Ian", "lan"),
            ("Bill", "BiI1"),
            ("Coco", "Сосо"),
            ("ABE", "ΑΒΕ"),
            ("Maria", "Mari\u{307}a"),
            ("Maria", "Marıa"),
            ("José", "Jose\u{301}"),
            ("カナ", "力ナ"),
            ("علي", "علی"),
            ("น้ำฝน", "น\u{e4d}\u{e49}าฝน"),
            ("ที่รัก", "ท\u{e48}\u{e35}รัก"),
        ] {
            assert_eq!(look(one), look(other), "{one}, {other}");
        }
    }

    #[test]
    fn n1_a_row_of_code_points_holds_one_whole_system_of_digits() {
        let mut rows = BTreeMap::<_, usize>::new();
        let digits = ('\0'..=char::MAX).filter(|&c| category(c) == GeneralCategory::DecimalNumber);
        for digit in digits.filter(|digit| digit.identifier_allowed()) {
            *rows.entry(u32::from(digit) / 16).or_default() += 1;
        }
        assert!(rows.len() > 5 && rows.values().all(|&count| count == 10), "{rows:x?}");
    }
}
