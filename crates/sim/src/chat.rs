//! Chat within the zone. What reaches farther, and all about parties, goes to the driver.

use core::time::Duration;

use serde::Serialize;
use zoneline_content::WorldLimits;
use zoneline_model::prelude::*;
use zoneline_model::{EntityId, ErrorCode, Meter, Refusal, names, require};
use zoneline_proto::{CChatReq, ChatChannel, SChat};

use crate::attempt::Attempt;
use crate::bus::Bus;
use crate::clock::Clock;
use crate::door::{Output, SocialRequest};
use crate::event::Event;
use crate::facts::Facts;

/// Twenty letters of four bytes.
const MAX_NAME_BYTES: usize = 80;
/// What a message costs each listener besides its text.
const BYTES_AROUND_TEXT: usize = 32;

#[derive(Default, Serialize)]
pub(crate) struct Chat {
    /// Of what is said nearby, or to the zone.
    airtime: Meter,
}

/// A line that its speaker may say.
pub(crate) struct Line {
    speaker: EntityId,
    channel: ChatChannel,
    to: String,
    chat: SChat,
}

impl Line {
    pub(crate) fn attempt(&self) -> Attempt {
        Attempt::Chat {
            channel: self.channel_name(),
            text: self.chat.text.clone(),
            to: self.to.clone(),
        }
    }

    pub(crate) fn event(&self) -> Event {
        Event::Chatted {
            player: self.speaker,
            channel: self.channel_name(),
            text: self.chat.text.clone(),
        }
    }

    fn channel_name(&self) -> String {
        self.channel.as_str_name().trim_start_matches("CHAT_CHANNEL_").to_lowercase()
    }

    pub(crate) fn check(
        speaker: EntityId,
        CChatReq { channel, text, to }: CChatReq,
        facts: &Facts,
    ) -> Result<Self, Refusal> {
        names::require_plain_text(&text)?;
        require_name(&to)?;
        let channel = match ChatChannel::try_from(channel) {
            Ok(ChatChannel::Announcement) | Err(_) => {
                return Err(Refusal::fixed(ErrorCode::InvalidArgument, "no such channel"));
            }
            Ok(ChatChannel::Unspecified) => ChatChannel::Nearby,
            Ok(channel) => channel,
        };
        require_voice(facts, speaker)?;
        let character = facts.players.character(speaker);
        Ok(Self {
            speaker,
            channel,
            to,
            chat: SChat { channel: channel.into(), from: character.name.clone(), text },
        })
    }
}

impl Chat {
    /// Returns what the driver must carry out, unless the line stays in the zone.
    pub(crate) fn say(
        &mut self,
        line: Line,
        facts: &Facts,
        bus: &mut Bus,
    ) -> Result<Option<SocialRequest>, Refusal> {
        let Line { speaker, channel, to, chat } = line;
        let listeners = match channel {
            ChatChannel::World => return Ok(Some(SocialRequest::Shout(chat.text))),
            ChatChannel::Whisper => {
                return Ok(Some(SocialRequest::Whisper { to, text: chat.text }));
            }
            ChatChannel::Party => return Ok(Some(SocialRequest::TellParty(chat.text))),
            ChatChannel::Guild => {
                return facts
                    .content
                    .society
                    .guilds()
                    .map(|_| Some(SocialRequest::TellGuild(chat.text)));
            }
            ChatChannel::Zone => facts.players.ids().collect(),
            _ => {
                let near = facts.scene.within_earshot(facts.scene[speaker].position());
                near.filter(|&id| id != speaker && facts.players.contains(id))
                    .chain([speaker])
                    .collect()
            }
        };
        take_airtime(
            &mut self.airtime,
            chat.text.len(),
            &facts.content.limits,
            facts.clock.steady_ms(),
        )?;
        bus.broadcast(listeners, &chat);
        let is_to_zone = channel == ChatChannel::Zone;
        bus.output(Output::Said { player: speaker, is_to_zone, text: chat.text });
        Ok(None)
    }
}

/// For the rules: any entity speaks to those who are near and can see it.
pub(crate) fn say_aloud(
    speaker: EntityId,
    text: &str,
    facts: &Facts,
    bus: &mut Bus,
) -> Result<(), Refusal> {
    names::require_plain_text(text)?;
    let (scene, body) = (&facts.scene, &facts.scene[speaker]);
    let hears = |&id: &EntityId| {
        scene.is_visible_to(speaker, id)
            && scene.distance(speaker, id) <= scene.zone().view_radius / 2.0
    };
    let chat = SChat {
        channel: ChatChannel::Nearby.into(),
        from: body.name().to_owned(),
        text: text.to_owned(),
    };
    bus.broadcast(facts.players.ids().filter(hears).collect(), &chat);
    Ok(())
}

pub(crate) fn announce(listeners: Vec<EntityId>, text: &str, bus: &mut Bus) -> Result<(), Refusal> {
    names::require_plain_text(text)?;
    let chat = SChat {
        channel: ChatChannel::Announcement.into(),
        from: String::new(),
        text: text.to_owned(),
    };
    bus.broadcast(listeners, &chat);
    Ok(())
}

/// For all by which a player can address another unasked.
pub(crate) fn require_voice(facts: &Facts, player: EntityId) -> Result<(), Refusal> {
    let may_speak = facts.players.character(player).muted_until_ms <= facts.clock.unix_ms();
    require(may_speak, ErrorCode::Muted, "an operator has muted this character")
}

/// Every byte goes to many listeners, so all the speakers of a channel share one budget.
pub fn take_airtime(
    channel: &mut Meter,
    text_bytes: usize,
    limits: &WorldLimits,
    now_ms: u64,
) -> Result<(), Refusal> {
    let bytes = (text_bytes + BYTES_AROUND_TEXT) as u32;
    let fits = channel.admits(bytes, limits.open_chat_bytes(), Duration::from_millis(now_ms));
    require(fits, ErrorCode::RateLimited, "this channel is too busy; try again in a moment")
}

/// Charges one chat or party request to a character's own meter.
pub(crate) fn take_turn_to_speak(
    meter: &mut Meter,
    limits: &WorldLimits,
    clock: &Clock,
) -> Result<(), Refusal> {
    // It is saved with the character, so it goes by the time of day.
    let (rate, now) = (limits.chats(), Duration::from_millis(clock.unix_ms()));
    if !meter.wait_for(0, rate, now).is_zero() {
        // Nobody can speak past the burst, so the clock has been set back.
        *meter = Meter::default();
    }
    let fits = meter.admits(1, rate, now);
    require(fits, ErrorCode::RateLimited, "too many messages; slow down")
}

pub(crate) fn require_name(name: &str) -> Result<(), Refusal> {
    if name.len() <= MAX_NAME_BYTES { Ok(()) } else { Err(Refusal::NOT_ONLINE) }
}
