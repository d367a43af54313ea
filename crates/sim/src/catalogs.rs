//! Handing out the catalog, and the news that it has changed, at a pace that a zone can bear.

use alloc::collections::{BTreeMap, BTreeSet, VecDeque};

use serde::Serialize;
use zoneline_model::EntityId;
use zoneline_model::prelude::*;
use zoneline_proto::{Framed, SCatalog, SCatalogChanged, frame};

use crate::bus::{Bus, Caller};
use crate::door::Output;
use crate::facts::Facts;

const REPLY_BYTES_A_SECOND: usize = 64 << 20;
/// Each announcement counts as the reply that it brings on. At half the replies' pace, those
/// seldom have to wait, and so hold up no other request.
const ANNOUNCED_BYTES_A_SECOND: usize = REPLY_BYTES_A_SECOND / 2;
/// So that the requests for a small catalog are spread out too.
const MIN_ANNOUNCED_BYTES: usize = 32 << 10;

#[derive(Default, Serialize)]
pub(crate) struct Catalogs {
    /// Who has yet to hear of a change, the longest first.
    unaware: VecDeque<EntityId>,
    /// Who waits for a reply, the longest first, and under which request id.
    queue: VecDeque<EntityId>,
    owed: BTreeMap<EntityId, u32>,
    /// The bytes that ticks have yet to pay off. They follow from the world's files.
    #[serde(skip)]
    replied: usize,
    #[serde(skip)]
    announced: usize,
}

impl Catalogs {
    /// Whether the player's later requests must wait, to be answered in order.
    pub(crate) fn owes(&self, player: EntityId) -> bool {
        self.owed.contains_key(&player)
    }

    pub(crate) fn request(&mut self, caller: Caller, facts: &Facts, bus: &mut Bus) {
        if self.queue.is_empty() && self.replied < per_tick(REPLY_BYTES_A_SECOND, facts) {
            self.reply(caller, facts, bus);
        } else if self.owed.insert(caller.player, caller.request_id).is_none() {
            self.queue.push_back(caller.player);
        }
    }

    /// Those who still wait for earlier news keep their turn, and hear of both at once.
    pub(crate) fn announce_change(&mut self, facts: &Facts, bus: &mut Bus) {
        let listed: BTreeSet<_> = self.unaware.iter().copied().collect();
        self.unaware.extend(facts.players.ids().filter(|player| !listed.contains(player)));
        self.announce_to_some(facts, bus);
    }

    pub(crate) fn tick(&mut self, facts: &Facts, bus: &mut Bus) {
        // Nobody waits unless bytes are left to pay off.
        if self.replied == 0 && self.announced == 0 {
            return;
        }
        let share = per_tick(REPLY_BYTES_A_SECOND, facts);
        self.replied = self.replied.saturating_sub(share);
        while self.replied < share
            && let Some(&player) = self.queue.front()
        {
            self.answer_now(player, facts, bus);
        }
        self.announced = self.announced.saturating_sub(per_tick(ANNOUNCED_BYTES_A_SECOND, facts));
        self.announce_to_some(facts, bus);
    }

    /// Sends the reply that the player waits for, if any, whatever the pace.
    pub(crate) fn answer_now(&mut self, player: EntityId, facts: &Facts, bus: &mut Bus) {
        if let Some(request_id) = self.withdraw(player, bus) {
            self.reply(Caller { player, request_id }, facts, bus);
        }
    }

    /// Takes the player out of the queue, and returns the id of its request.
    pub(crate) fn withdraw(&mut self, player: EntityId, bus: &mut Bus) -> Option<u32> {
        let request_id = self.owed.remove(&player)?;
        take_out(&mut self.queue, player);
        bus.output(Output::Unblocked(player));
        Some(request_id)
    }

    /// The next zone does not know what this one still had to say.
    pub(crate) fn see_off(&mut self, player: EntityId, bus: &mut Bus) {
        if take_out(&mut self.unaware, player) {
            bus.push(player, &SCatalogChanged {});
        }
    }

    fn reply(&mut self, Caller { player, request_id }: Caller, facts: &Facts, bus: &mut Bus) {
        // Two encoded messages, end to end, are one with the fields of both.
        let parts = [&facts.content.encoded_catalog, &facts.language(player).encoded_names];
        let mut bytes = Vec::with_capacity(frame::HEADER_BYTES + parts[0].len() + parts[1].len());
        frame::encode_with(&mut bytes, SCatalog::OPCODE, request_id, |out| {
            parts.iter().for_each(|part| out.extend_from_slice(part))
        });
        self.replied += bytes.len();
        bus.output(Output::Frame(player, bytes));
    }

    fn announce_to_some(&mut self, facts: &Facts, bus: &mut Bus) {
        let mut listeners = Vec::new();
        while self.announced < per_tick(ANNOUNCED_BYTES_A_SECOND, facts)
            && let Some(player) = self.unaware.pop_front()
        {
            self.announced += facts.content.encoded_catalog.len().max(MIN_ANNOUNCED_BYTES);
            listeners.push(player);
        }
        bus.broadcast(listeners, &SCatalogChanged {});
    }
}

fn per_tick(bytes_a_second: usize, facts: &Facts) -> usize {
    bytes_a_second / facts.scene.zone().tick_hz as usize
}

/// Returns whether the player was in the line.
fn take_out(line: &mut VecDeque<EntityId>, player: EntityId) -> bool {
    line.iter().position(|&other| other == player).and_then(|index| line.remove(index)).is_some()
}
