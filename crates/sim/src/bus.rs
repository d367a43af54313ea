//! How a feature speaks: signals to the other features, events to the game, outputs to the driver.

use alloc::collections::VecDeque;

use serde::Serialize;
use zoneline_model::prelude::*;
use zoneline_model::{EntityId, ErrorCode, Refusal, Vec2, Vec3};
use zoneline_proto::{Framed, SDone, frame};

use crate::door::Output;
use crate::event::Event;
use crate::scene::{Body, Scene};

const MAX_QUEUED_EVENTS: usize = 100_000;

/// What one feature tells the others. `wiring::signals` delivers each before any rule runs.
pub(crate) enum Signal {
    /// It has a body, and has yet to get its stats and its mind. One from another zone brings its
    /// health and its AI state.
    NpcSpawned {
        npc: EntityId,
        health: u32,
        ai_state: Option<String>,
    },
    NpcRemoved(EntityId),
    /// The NPC has reason to think, whoever is near.
    Alerted(EntityId),
    /// An NPC's way home has ended. One that is stranded has yet to be put there.
    CameHome {
        npc: EntityId,
        is_stranded: bool,
    },
    /// What this spawner made is gone, and is to be replaced after a while.
    Vacancy {
        spawner: usize,
        seconds: f64,
    },
    /// Also by a harmful spell that takes no health.
    Wounded {
        target: EntityId,
        attacker: EntityId,
        damage: u32,
    },
    /// Its health has reached 0.
    Fell(EntityId),
    /// A source of its stats has changed.
    StatsChanged(EntityId),
    /// What observers are shown of it has.
    StatusChanged(EntityId),
    SheetChanged(EntityId),
    /// A quest wants NPCs at an offset from its player, for that player alone.
    SquadWanted {
        owner: EntityId,
        quest: String,
        step: usize,
        npc: String,
        offset: Vec2,
        count: u32,
    },
    SquadDismissed {
        owner: EntityId,
        quest: String,
    },
}

/// Who asked, and under which request id.
#[derive(Clone, Copy, Serialize)]
pub(crate) struct Caller {
    pub(crate) player: EntityId,
    pub(crate) request_id: u32,
}

impl Caller {
    pub(crate) fn reply(self, result: Result<impl Framed, Refusal>) -> Output {
        let bytes = match result {
            Ok(reply) => frame::to_bytes(self.request_id, &reply),
            Err(refusal) => frame::to_bytes(self.request_id, &refusal.to_wire()),
        };
        Output::Frame(self.player, bytes)
    }

    pub(crate) fn done(self, result: Result<(), Refusal>) -> Output {
        self.reply(result.map(|()| SDone {}))
    }

    pub(crate) fn refuse(self, code: ErrorCode, message: &'static str) -> Output {
        self.done(Err(Refusal::fixed(code, message)))
    }
}

/// An event, and where it was heard, taken down while all who had a part in it still exist.
pub(crate) struct QueuedEvent {
    pub(crate) event: Event,
    pub(crate) place: Vec3,
    /// Only this player may know, since an NPC of theirs alone had a part in it.
    pub(crate) audience: Option<EntityId>,
    /// Of a hit that is no weapon's blow.
    pub(crate) spell: String,
}

#[derive(Default)]
pub(crate) struct Bus {
    signals: VecDeque<Signal>,
    events: VecDeque<QueuedEvent>,
    outputs: VecDeque<Output>,
}

impl Bus {
    pub(crate) fn signal(&mut self, signal: Signal) {
        self.signals.push_back(signal);
    }

    pub(crate) fn announce(&mut self, scene: &Scene, event: Event) {
        self.announce_with_spell(scene, event, "");
    }

    pub(crate) fn announce_with_spell(&mut self, scene: &Scene, event: Event, spell: &str) {
        let [actor, target] = [event.actor(), event.target()].map(|id| scene.get(id));
        let place = target.or(actor).map_or(Vec3::NAN, Body::position);
        let audience = [actor, target].into_iter().flatten().find_map(Body::audience);
        if self.events.len() < MAX_QUEUED_EVENTS {
            self.events.push_back(QueuedEvent { event, place, audience, spell: spell.to_owned() });
        }
    }

    /// Before those that are waiting, for an event that nobody has a part in.
    pub(crate) fn announce_first(&mut self, event: Event) {
        self.events.push_front(QueuedEvent {
            event,
            place: Vec3::NAN,
            audience: None,
            spell: String::new(),
        });
    }

    pub(crate) fn has_events(&self) -> bool {
        !self.events.is_empty()
    }

    pub(crate) fn output(&mut self, output: Output) {
        self.outputs.push_back(output);
    }

    pub(crate) fn push(&mut self, to: EntityId, message: &impl Framed) {
        self.output(Output::Frame(to, frame::to_bytes(0, message)));
    }

    pub(crate) fn broadcast(&mut self, to: Vec<EntityId>, message: &impl Framed) {
        if !to.is_empty() {
            self.output(Output::Broadcast(to, frame::to_bytes(0, message)));
        }
    }

    pub(crate) fn reply(&mut self, caller: Caller, result: Result<impl Framed, Refusal>) {
        self.output(caller.reply(result));
    }

    pub(crate) fn next_signal(&mut self) -> Option<Signal> {
        self.signals.pop_front()
    }

    pub(crate) fn next_event(&mut self) -> Option<QueuedEvent> {
        self.events.pop_front()
    }

    pub(crate) fn next_output(&mut self) -> Option<Output> {
        self.outputs.pop_front()
    }

    pub(crate) fn has_signals(&self) -> bool {
        !self.signals.is_empty()
    }
}
