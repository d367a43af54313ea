//! Stands in for the server around the sandbox's layers: it carries their outputs out at once.

use alloc::collections::VecDeque;
use alloc::sync::Arc;
use core::mem;

use rand::{RngExt, SeedableRng};
use zoneline_content::Content;
use zoneline_model::prelude::*;
use zoneline_model::{Character, EntityId, Notice, Notices, Refusal, Rng, SaveTracker, ZoneId};
use zoneline_proto::{ChatChannel, SChat, frame};
use zoneline_space::Effort;

use super::layers::{Instance, LayerId, Layers};
use super::memory_store::{MemoryStore, Trouble};
use super::node::SandboxAccess;
use super::sessions::{Player, Sessions};
use super::social;
use crate::api::{Extensions, NodeHooks, WorldAccess};
use crate::door::{Diagnostic, Entrance, Input, Output, Publication, Together};

const MAX_DIAGNOSTICS: usize = 1000;

/// It waits until all else is done, so that no layer gets an input within another's.
enum Later {
    Transfer(Player, String, Entrance, Option<Together>),
    LogOut(Player),
    Publication(Publication),
}

pub(super) struct Driver {
    pub(super) content: Arc<Content>,
    pub(super) layers: Layers,
    pub(super) sessions: Sessions,
    pub(super) store: MemoryStore,
    pub(super) rng: Rng,
    pub(super) diagnostics: Vec<Diagnostic>,
    /// Otherwise all who have no party share an instanced zone's first layer, and a request to log
    /// out has no effect.
    is_like_a_server: bool,
    node_hooks: NodeHooks,
    later: VecDeque<Later>,
    is_settling: bool,
    /// Who is on the way into a zone, and the character that has just left one.
    arriving: Option<Player>,
    departed: Option<Box<Character>>,
}

impl Driver {
    /// With a Unix time to open at, it is like a server.
    pub(super) fn new(
        extensions: &Extensions,
        content: Arc<Content>,
        seed: u64,
        unix_ms: Option<i64>,
    ) -> Self {
        let (sessions, diagnostics, later) = Default::default();
        let mut driver = Self {
            layers: Layers::new(extensions, unix_ms.unwrap_or(0)),
            sessions,
            store: MemoryStore::new(content.clone()),
            rng: Rng::seed_from_u64(seed),
            content,
            diagnostics,
            is_like_a_server: unix_ms.is_some(),
            node_hooks: extensions.node_hooks(),
            later,
            is_settling: false,
            arriving: None,
            departed: None,
        };
        driver.start_afresh();
        driver
    }

    /// With nothing but what is stored.
    pub(super) fn start_afresh(&mut self) {
        self.sessions.unseat_all();
        self.layers.close_all();
        self.later.clear();
        self.node_hooks = self.layers.extensions.node_hooks();
        for zone in &self.content.zones {
            let (ground, seed) = (self.store.ground_of(&zone.name), self.rng.random());
            let first =
                self.layers.open(&self.content, (zone.id, Instance::Layer(0)), ground, seed);
            self.layers[first].closes_us = (self.is_like_a_server && zone.instanced).then_some(0);
        }
        self.apply_to_all(|| Input::Start);
    }

    pub(super) fn advance(&mut self, seconds: f64) {
        let end_us = self.layers.now_us + (seconds * 1e6) as u64;
        while let Some(layer) =
            self.layers.go_to_next_tick(self.sessions.seats().map(|seat| seat.0), end_us)
        {
            self.apply(layer, Input::Tick);
        }
        self.layers.set_time(end_us);
        self.sweep();
    }

    pub(super) fn without_a_layer<T>(
        &mut self,
        hook: impl FnOnce(&mut NodeHooks, &mut dyn WorldAccess) -> T,
    ) -> T {
        let unix_ms = self.layers.unix_ms();
        let Self { content, rng, store, node_hooks, .. } = self;
        let (published, diagnostics) = Default::default();
        let mut access = SandboxAccess { content, unix_ms, rng, store, published, diagnostics };
        let result = hook(node_hooks, &mut access);
        self.later.extend(access.published.into_iter().map(Later::Publication));
        access.diagnostics.into_iter().for_each(|diagnostic| self.note(diagnostic));
        self.settle(LayerId(0));
        result
    }

    pub(super) fn note(&mut self, diagnostic: Diagnostic) {
        // What is printed must not crowd an error out.
        let room =
            if diagnostic.traceback.is_some() { 2 * MAX_DIAGNOSTICS } else { MAX_DIAGNOSTICS };
        self.diagnostics.extend(Some(diagnostic).filter(|_| self.diagnostics.len() < room));
    }

    /// It must be out.
    pub(super) fn log_in(&mut self, player: Player) {
        let character = self.store.load(player.0);
        self.sessions[player].saves = SaveTracker::new(&character, 0, None);
        let zone =
            self.content.zone_named(&character.vitals.zone).unwrap_or(self.content.start_zone);
        self.enter(player, Box::new(character), (zone, None), Entrance::Resume);
    }

    pub(super) fn log_out(&mut self, player: Player, saves: bool) {
        let Some(character) = self.leave(player, Input::LogOut) else { return };
        let save = self.sessions[player].saves.save(&character.vitals, &character.progress);
        save.iter().filter(|_| saves).for_each(|save| self.store.save(save));
    }

    /// With no copy named, it gets the one that a server would give it.
    pub(super) fn cross(
        &mut self,
        player: Player,
        to: (ZoneId, Option<Instance>),
        entrance: Entrance,
    ) {
        if let Some(character) = self.leave(player, Input::Leave) {
            self.enter(player, character, to, entrance);
        }
    }

    pub(super) fn apply_to_all(&mut self, input: impl Fn() -> Input) {
        for layer in Vec::from_iter(self.layers.running()) {
            self.apply(layer, input());
        }
    }

    pub(super) fn apply(&mut self, layer: LayerId, input: Input) {
        self.layers[layer].simulation.apply(input);
        self.settle(layer);
    }

    /// Carries out its outputs, and then what they lead to, but only so much: rules may bounce for ever.
    pub(super) fn settle(&mut self, layer: LayerId) {
        const MAX_ROUNDS: usize = 10_000;
        self.drain(layer);
        if mem::replace(&mut self.is_settling, true) {
            return;
        }
        for _ in 0..MAX_ROUNDS {
            match self.later.pop_front() {
                Some(Later::Transfer(player, name, entrance, together)) => {
                    let instance = together.map(|together| match together {
                        Together::Once(number) => Instance::Owned(number),
                        Together::Key(key) => Instance::Keyed(key),
                    });
                    if let Some(zone) = self.content.zone_named(&name) {
                        self.cross(player, (zone, instance), entrance);
                    }
                }
                Some(Later::LogOut(player)) => self.log_out(player, true),
                Some(Later::Publication(publication)) => {
                    self.apply_to_all(|| Input::Published(publication.clone()))
                }
                None => break,
            }
        }
        self.sweep();
        self.is_settling = false;
    }

    fn enter(
        &mut self,
        player: Player,
        character: Box<Character>,
        (zone, instance): (ZoneId, Option<Instance>),
        entrance: Entrance,
    ) {
        let party = self.sessions[player].party;
        let owner = party.or(self.is_like_a_server.then_some(player.0 as u64));
        let own = owner.filter(|_| self.content.zone(zone).instanced).map(Instance::Owned);
        let instance = instance.or(own).unwrap_or(Instance::Layer(0));
        let layer = self.layers.find(zone, &instance).unwrap_or_else(|| {
            let seed = self.rng.random();
            let layer = self.layers.open(&self.content, (zone, instance), Vec::new(), seed);
            self.layers[layer].simulation.apply(Input::Start);
            self.drain(layer);
            layer
        });
        self.layers[layer].closes_us = None;
        self.arriving = Some(player);
        self.apply(layer, Input::Enter { character, entrance, party });
    }

    fn leave(&mut self, player: Player, how: fn(EntityId) -> Input) -> Option<Box<Character>> {
        let (layer, entity) = self.sessions[player].seat?;
        // Other transfers must not come between this player's leaving and its entering.
        self.layers[layer].simulation.apply(how(entity));
        self.drain(layer);
        self.sessions[player].seat = None;
        let is_empty = self.sessions.seats().all(|seat| seat.0 != layer);
        let linger = self.content.zone(self.layers[layer].zone).linger;
        let end_us = self.layers.now_us + linger.as_micros() as u64;
        let left = &mut self.layers[layer];
        left.closes_us = (is_empty && left.instance != Instance::Layer(0)).then_some(end_us);
        self.departed.take()
    }

    fn drain(&mut self, layer: LayerId) {
        while let Some(output) = self.layers[layer].simulation.poll_output() {
            self.carry_out(layer, output);
        }
    }

    fn carry_out(&mut self, layer: LayerId, output: Output) {
        let (unix_ms, sessions) = (self.layers.unix_ms(), &mut self.sessions);
        let simulation = &mut self.layers[layer].simulation;
        match output {
            Output::Frame(entity, bytes) => sessions.deliver((layer, entity), bytes),
            Output::Broadcast(entities, bytes) => {
                entities.into_iter().for_each(|id| sessions.deliver((layer, id), bytes.clone()))
            }
            Output::Notice(place, notice) => {
                let near = simulation.view().scene().within_earshot(place.extend(0.0));
                for id in near.filter(|id| ![notice.source, notice.target].contains(&id.number())) {
                    sessions.deliver((layer, id), frame::to_bytes(0, &notice));
                }
            }
            Output::Entered(entity) => self
                .arriving
                .take()
                .into_iter()
                .for_each(|it| sessions[it].seat = Some((layer, entity))),
            Output::Left(_, character) => self.departed = Some(character),
            Output::Kick(entity, why) => {
                let is_heeded = self.is_like_a_server && why == Refusal::LOGGED_OUT;
                let player = sessions.player_at((layer, entity)).filter(|_| is_heeded);
                self.later.extend(player.map(Later::LogOut));
            }
            Output::Transact(entities, mut transaction) => {
                for &entity in &entities {
                    let player = sessions.player_at((layer, entity));
                    player.into_iter().for_each(|it| sessions[it].saves.sign(&mut transaction));
                }
                let trouble = self.store.next_trouble();
                if trouble == Some(Trouble::Late) {
                    simulation.apply(Input::Overdue(entities[0]));
                }
                let mut receipt = match trouble {
                    Some(Trouble::Busy) => Refusal::BUSY.into(),
                    _ => self.store.transact(&transaction, unix_ms),
                };
                self.notify(receipt.take_notices(), layer);
                self.layers[layer].simulation.apply(Input::Receipt(entities[0], receipt));
            }
            Output::FindPath(search) => {
                let terrain = &simulation.view().scene().zone().terrain;
                let waypoints = terrain.find_path(search.from, search.to, Effort::Full);
                simulation.apply(Input::Path(search, waypoints.ok().flatten()));
            }
            Output::Portal { player, zone, entrance, together } => {
                let player = sessions.player_at((layer, player));
                self.later.extend(player.map(|it| Later::Transfer(it, zone, entrance, together)));
            }
            Output::NpcLeaves { migrant, zone: name, entrance } => {
                let target = self.content.zone_named(&name).map_or(layer, |zone| LayerId(zone.0));
                self.layers[target].simulation.apply(Input::NpcArrives(migrant, entrance));
                self.drain(target);
            }
            Output::Social { player, request_id, request } => {
                let Some(asker) = sessions.player_at((layer, player)) else { return };
                let asker = (asker.0, request_id);
                for (to, bytes) in
                    social::answer(&self.store, &self.content, asker, request, unix_ms)
                {
                    let seat = sessions[Player(to)].seat;
                    seat.into_iter().for_each(|seat| sessions.deliver(seat, bytes.clone()));
                }
            }
            Output::Ask(number, question) => {
                simulation.apply(Input::Answer(number, self.store.answer(question, unix_ms)))
            }
            Output::Publish(publication) => self.later.push_back(Later::Publication(publication)),
            Output::Announce(text) => {
                let channel = ChatChannel::Announcement.into();
                let chat = frame::to_bytes(0, &SChat { channel, from: String::new(), text });
                for seat in Vec::from_iter(sessions.seats()) {
                    sessions.deliver(seat, chat.clone());
                }
            }
            Output::Diagnostic(diagnostic) => self.note(diagnostic),
            Output::ViewReset(_)
            | Output::Subscribe(_)
            | Output::Unblocked(_)
            | Output::Said { .. }
            | Output::Happened(_) => {}
        }
    }

    /// The layer `at_work` carries out its own outputs.
    fn notify(&mut self, notices: Notices, at_work: LayerId) {
        for (character, notice) in notices {
            let player = Player(MemoryStore::place_of(character));
            let Some((layer, entity)) = self.sessions[player].seat else { continue };
            self.sessions.deliver((layer, entity), notice.frame());
            if matches!(notice, Notice::Guild(_) | Notice::OwnTie(..)) {
                let circle = self.store.circle(character);
                self.layers[layer].simulation.apply(Input::Circle(entity, circle));
                if layer != at_work {
                    self.drain(layer);
                }
            }
        }
    }

    fn sweep(&mut self) {
        let notices = social::sweep(&mut self.store, &self.content, self.layers.unix_ms());
        self.notify(notices, LayerId(0));
    }
}
