//! What the players of this process have lately said, kept in memory as evidence for reports.

use std::collections::VecDeque;
use std::sync::Mutex;

use zoneline_model::{AccountId, CharacterId};
use zoneline_proto::ChatChannel;

use super::parties::Member;
use crate::clock::now_ms;
use crate::store::support::reports::{Channel, ChatLine};
use crate::sync::lock;

const MAX_BYTES: usize = 8 << 20;
/// What a line takes besides its text.
const BYTES_AROUND_TEXT: usize = 256;
const MAX_AGE_MS: u64 = 3_600_000;
/// Of each kind, so that a flood of one cannot push another out of a report.
const LINES_OF_A_KIND: usize = 15;

#[derive(Default)]
pub(crate) struct ChatLog(Mutex<Lines>);

#[derive(Default)]
struct Lines {
    /// The oldest first.
    all: VecDeque<Said>,
    bytes: usize,
}

struct Said {
    account: AccountId,
    /// Empty in a channel that is open to all.
    listeners: Vec<CharacterId>,
    line: ChatLine,
}

impl Said {
    fn bytes(&self) -> usize {
        self.line.text.len() + BYTES_AROUND_TEXT
    }
}

impl ChatLine {
    pub(crate) fn new(speaker: &Member, channel: Channel, text: String) -> Self {
        let (from_id, from) = (speaker.id, speaker.name.clone());
        Self { at: now_ms(), channel, from_id, from, to: None, text }
    }
}

impl ChatLog {
    pub(crate) fn note(&self, account: AccountId, listeners: Vec<CharacterId>, line: ChatLine) {
        let (said, mut lines) = (Said { account, listeners, line }, lock(&self.0));
        lines.bytes += said.bytes();
        lines.all.push_back(said);
        while lines.bytes > MAX_BYTES {
            lines.bytes -= lines.all.pop_front().map_or(0, |oldest| oldest.bytes());
        }
    }

    /// What each of two said openly or to the other. What they told others in private stays so.
    pub(crate) fn between(&self, pair: [CharacterId; 2]) -> Vec<ChatLine> {
        let (since_ms, mut counts) = (now_ms().saturating_sub(MAX_AGE_MS), [[0; 2]; 2]);
        let lines = lock(&self.0);
        let found = lines.all.iter().rev().filter(|Said { listeners, line, .. }| {
            let Some(side) = pair.iter().position(|&id| id == line.from_id) else { return false };
            let is_open = listeners.is_empty();
            if line.at < since_ms || !(is_open || listeners.contains(&pair[1 - side])) {
                return false;
            }
            let count = &mut counts[side][usize::from(is_open)];
            *count += 1;
            *count <= LINES_OF_A_KIND
        });
        let mut found: Vec<_> = found.map(|said| said.line.clone()).collect();
        found.reverse();
        found
    }

    pub(crate) fn forget(&self, account: AccountId) {
        let mut lines = lock(&self.0);
        lines.all.retain(|said| said.account != account);
        lines.bytes = lines.all.iter().map(Said::bytes).sum();
    }
}

impl From<Channel> for ChatChannel {
    fn from(channel: Channel) -> Self {
        match channel {
            Channel::Nearby => Self::Nearby,
            Channel::Zone => Self::Zone,
            Channel::World => Self::World,
            Channel::Party => Self::Party,
            Channel::Guild => Self::Guild,
            Channel::Whisper => Self::Whisper,
        }
    }
}
