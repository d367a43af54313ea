//! Counts a file's tables before it is parsed, since each takes a kilobyte, however short its text.

use core::ops::Range;

use toml_parser::Source;
use toml_parser::lexer::TokenKind;
use zoneline_model::prelude::*;

use crate::limits::WorldLimits;
use crate::problem::Problems;

const VALUES_PER_TABLE: u64 = 8;

pub(super) fn check(
    locate: &dyn Fn(Range<usize>, String) -> Problems,
    text: &str,
    limits: &WorldLimits,
) -> Result<(), Problems> {
    let most = u64::from(limits.world_file_tables);
    let (mut tables, mut values) = (0, 0);
    // A dot makes a table, but for the one in `1.5` and the first in `[npc.Wolf]`.
    let mut is_dot_free = false;
    for token in Source::new(text).lex() {
        let kind = token.kind();
        match kind {
            TokenKind::LeftSquareBracket | TokenKind::LeftCurlyBracket => tables += 1,
            TokenKind::Dot => tables += u64::from(!is_dot_free),
            TokenKind::Equals | TokenKind::Comma => values += 1,
            TokenKind::Newline => {}
            _ => continue,
        }
        is_dot_free = matches!(kind, TokenKind::Equals | TokenKind::LeftSquareBracket);
        let excess = match () {
            () if tables > most => format!("{most} tables and lists"),
            () if values > most * VALUES_PER_TABLE => format!("{} values", most * VALUES_PER_TABLE),
            () => continue,
        };
        let message = format!("the file has over {excess} (`limits.world_file_tables`)");
        return Err(locate(token.span().start()..token.span().end(), message));
    }
    Ok(())
}
