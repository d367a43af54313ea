//! Requests about friends, blocks and leaderboards, which every world has.

use zoneline_model::prelude::*;
use zoneline_model::{Business, ErrorCode, Inquiry, Refusal};
use zoneline_proto::{CContactReq, CLeaderboardReq, Standing};

use super::proposal::{Proposal, Proposed, Visitor, require_name};
use crate::attempt::Attempt;
use crate::chat;
use crate::event::Event;

/// No rule can keep a player from blocking another.
pub(crate) fn set_contact(
    Visitor { player, facts, .. }: Visitor<'_>,
    request: CContactReq,
) -> Proposed {
    let CContactReq { character_name: name, standing } = request;
    require_name(&name)?;
    let (word, attempts) = match Standing::try_from(standing) {
        Ok(Standing::Friend) => {
            chat::require_voice(facts, player)?;
            ("friend", vec![Attempt::Befriend { name: name.clone() }])
        }
        Ok(Standing::Blocked) => ("blocked", Vec::new()),
        Ok(Standing::Unspecified) => ("none", Vec::new()),
        _ => return Err(Refusal::fixed(ErrorCode::InvalidArgument, "no such standing")),
    };
    let event =
        Some(Event::ContactChanged { player, name: name.clone(), standing: word.to_owned() });
    Ok(Proposal { business: Business::Contact { name, standing }, attempts, event })
}

pub(crate) fn leaderboard(
    Visitor { facts, .. }: Visitor<'_>,
    request: &CLeaderboardReq,
) -> Result<Inquiry, Refusal> {
    let (board, _) =
        facts.content.board(&request.board, facts.clock.unix_ms(), request.periods_ago)?;
    Ok(Inquiry::Leaderboard { board, is_around_me: request.around_me })
}
