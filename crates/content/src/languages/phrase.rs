//! The server's own words to players, such as a quest's goals, which translators get along with the world's.

use zoneline_model::prelude::*;

/// A translation may repeat a long name many times, and is cut off past this.
const MAX_FILLED_BYTES: usize = 8192;

#[derive(Clone, Copy)]
pub struct Phrase(pub(crate) &'static str);

macro_rules! phrases {
    ($($name:ident = $text:literal,)+) => {
        impl Phrase {
            $(pub const $name: Self = Self($text);)+
            pub(crate) const ALL: &[Self] = &[$(Self::$name),+];
        }
    };
}

phrases! {
    TALK_TO = "Talk to {name}",
    KILL = "Kill {name}",
    KILL_SOME = "Kill {name} ({count})",
    CRAFT = "Craft {name}",
    CRAFT_SOME = "Craft {name} ({count})",
    CAST = "Cast {name}",
    CAST_SOME = "Cast {name} ({count})",
    GATHER = "Gather {count} {name}",
    COLLECT = "Collect {count} {name}",
    USE = "Use {count} {name}",
    BUY = "Buy {count} {name}",
    EQUIP = "Equip {count} {name}",
    HAND_IN = "Hand in {count} {name}",
    REWARD = "Collect the reward",
    DEFEAT = "Defeat your attackers",
    WATCH = "Watch",
    LEVEL = "Reach level {count}",
    WAIT = "Wait",
    GO_TO = "Go to {name}",
    GO_TO_PLACE = "Go to {name} in {zone}",
    GO_BACK_FOR = "Go back for {name}",
    TIME_IS_UP = "The time is up",
    ESCORT_DIED = "{name} has died",
    LEFT_THE_PARTY = "You have left the party, and will leave {zone} in {count} seconds",
}

/// What is put in stays text, whatever it holds.
pub(super) fn filled(mut pattern: &str, blanks: [(&str, &str); 3]) -> String {
    let mut filled = String::new();
    while let Some(next) = pattern.chars().next().filter(|_| filled.len() < MAX_FILLED_BYTES) {
        let letter = &pattern[..next.len_utf8()];
        let blank = blanks.into_iter().find(|(mark, _)| pattern.starts_with(mark));
        let (taken, put) = blank.unwrap_or((letter, letter));
        filled.push_str(put);
        pattern = &pattern[taken.len()..];
    }
    filled
}
