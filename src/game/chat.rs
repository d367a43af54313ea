//! Chat within the zone. What reaches farther, and all about parties, goes to whoever runs the game.

use std::time::Duration;

use zoneline_content::WorldLimits;
use zoneline_model::{EntityId, ErrorCode, Meter, Refusal, require};
use zoneline_proto::{CChatReq, ChatChannel, SChat, SDone};

use super::requests::Caller;
use super::{Game, Output};

const MAX_CHARS: usize = 500;
/// Twenty letters of four bytes.
const MAX_NAME_BYTES: usize = 80;
/// What a message costs each listener besides its text.
const BYTES_AROUND_TEXT: usize = 32;

/// A request that needs other zones. Its runner sends the reply.
pub(crate) enum Social {
    Shout(SChat),
    Whisper {
        to: String,
        chat: SChat,
    },
    TellParty(SChat),
    Invite(String),
    Accept(String),
    /// Names the member to remove, or nobody for the player.
    Leave(String),
}

/// For all text that one person writes and others read.
pub(crate) fn require_plain_text(text: &str) -> Result<(), Refusal> {
    let is_plain =
        (1..=MAX_CHARS).contains(&text.chars().count()) && !text.chars().any(char::is_control);
    let rule = "a message has 1 to 500 characters, and no control characters";
    require(is_plain, ErrorCode::InvalidArgument, rule)
}

/// Every byte goes to many listeners, so all the speakers of a channel share one budget.
pub(crate) fn take_airtime(
    channel: &mut Meter,
    chat: &SChat,
    limits: &WorldLimits,
    now_ms: u64,
) -> Result<(), Refusal> {
    let bytes = (chat.text.len() + BYTES_AROUND_TEXT) as u32;
    let fits = channel.admits(bytes, limits.open_chat_bytes(), Duration::from_millis(now_ms));
    require(fits, ErrorCode::RateLimited, "this channel is too busy; try again in a moment")
}

fn require_name(name: &str) -> Result<(), Refusal> {
    if name.len() <= MAX_NAME_BYTES { Ok(()) } else { Err(Refusal::NOT_ONLINE) }
}

impl Game {
    pub(super) fn chat(&mut self, caller: Caller, request: CChatReq) {
        match self.speak(caller.player, request) {
            Ok(Some(social)) => {
                self.outputs.push_back(Output::Social(caller.player, caller.request_id, social))
            }
            spoken => self.reply(caller, |_| spoken.map(|_| SDone {})),
        }
    }

    pub(super) fn socialize(&mut self, caller: Caller, name: String, social: fn(String) -> Social) {
        match self.take_turn_to_speak(caller.player).and(require_name(&name)) {
            Ok(()) => self.outputs.push_back(Output::Social(
                caller.player,
                caller.request_id,
                social(name),
            )),
            Err(refusal) => self.reply::<SDone>(caller, |_| Err(refusal)),
        }
    }

    pub(crate) fn set_party(&mut self, player: EntityId, party: Option<u64>) {
        self.players[player].party = party;
    }

    fn speak(
        &mut self,
        player: EntityId,
        CChatReq { channel, text, to }: CChatReq,
    ) -> Result<Option<Social>, Refusal> {
        require_plain_text(&text)?;
        require_name(&to)?;
        let channel = ChatChannel::try_from(channel)
            .ok()
            .filter(|&channel| channel != ChatChannel::Announcement)
            .ok_or(Refusal::fixed(ErrorCode::InvalidArgument, "no such channel"))?;
        let channel =
            if channel == ChatChannel::Unspecified { ChatChannel::Nearby } else { channel };
        let may_speak = self.players[player].character.muted_until_ms <= self.now_ms;
        require(may_speak, ErrorCode::Muted, "an operator has muted this character")?;
        self.take_turn_to_speak(player)?;
        let chat = SChat {
            channel: channel.into(),
            from: self.players[player].character.name.clone(),
            text,
        };
        let listeners = match channel {
            ChatChannel::World => return Ok(Some(Social::Shout(chat))),
            ChatChannel::Whisper => return Ok(Some(Social::Whisper { to, chat })),
            ChatChannel::Party => return Ok(Some(Social::TellParty(chat))),
            ChatChannel::Zone => self.players.iter().map(|(id, _)| id).collect(),
            _ => {
                let near = self.within_earshot(self.position(player)).into_iter();
                near.filter(|&id| id != player && self.players.get(id).is_some())
                    .chain([player])
                    .collect()
            }
        };
        take_airtime(&mut self.open_chat, &chat, &self.content.limits, self.now_ms)?;
        self.broadcast(listeners, &chat);
        Ok(None)
    }

    fn take_turn_to_speak(&mut self, player: EntityId) -> Result<(), Refusal> {
        let (rate, now) = (self.content.limits.chats(), Duration::from_millis(self.now_ms));
        let fits = self.players[player].character.progress.chats.admits(1, rate, now);
        require(fits, ErrorCode::RateLimited, "too many messages; slow down")
    }
}
