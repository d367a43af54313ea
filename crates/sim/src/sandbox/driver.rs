//! Drives a simulation for each layer: carries their outputs out at once, and keeps virtual time.

use alloc::collections::VecDeque;
use alloc::sync::Arc;
use core::mem;

use rand::{RngExt, SeedableRng};
use zoneline_content::Content;
use zoneline_model::prelude::*;
use zoneline_model::{
    BackendEvent, Character, EntityId, Inventory, Notice, Notices, Refusal, Rng, SaveTracker,
    ZoneId,
};
use zoneline_proto::frame::{self, Frame};
use zoneline_proto::{
    ChatChannel, ClientMessage, Operation, Request, SChat, SInventoryOperationResult, ServerMessage,
};
use zoneline_space::Effort;

use super::layers::{LayerId, Layers};
use super::memory_store::MemoryStore;
use super::node::SandboxAccess;
use super::social;
use crate::api::{Extensions, NodeHooks, WorldAccess, Zone};
use crate::door::{Answer, Diagnostic, Entrance, Input, Moment, Output, Publication, Question};
use crate::simulation::{Opening, Simulation};
use crate::view::View;

/// Older pushes are dropped.
const MAX_PUSHES: usize = 100_000;
const MAX_DIAGNOSTICS: usize = 1000;
/// How long a call waits for a reply that the rules have put off.
const PATIENCE_SECONDS: u32 = 600;

/// A character in a sandbox.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Player(usize);

struct Session {
    layer: LayerId,
    entity: EntityId,
    saves: SaveTracker,
    pushes: VecDeque<Vec<u8>>,
    reply: Option<Vec<u8>>,
    party: Option<u64>,
}

/// The real game, driven by hand. `zoneline::Sandbox` documents it.
pub struct Sandbox {
    content: Arc<Content>,
    layers: Layers,
    /// Otherwise all who have no party share an instanced zone's first layer.
    has_lone_instances: bool,
    sessions: Vec<Session>,
    store: MemoryStore,
    now_us: u64,
    /// How far the time of day is ahead of that.
    pub(super) clock_offset_ms: i64,
    rng: Rng,
    /// A transfer waits until all else is done, as it waits for transactions on a server.
    transfers: VecDeque<(Player, String, Entrance, Option<u64>)>,
    /// Who is on the way into a zone, and the character that has just left one.
    arriving: Option<Player>,
    departed: Option<Box<Character>>,
    /// `transfers` and `published` are being carried out.
    is_settling: bool,
    node_hooks: NodeHooks,
    /// They wait until all else is done, so that no layer gets an input within another's.
    published: VecDeque<Publication>,
    diagnostics: Vec<Diagnostic>,
}

impl Sandbox {
    pub fn new(extensions: &Extensions, content: Arc<Content>, seed: u64) -> Self {
        Self::open(extensions, content, seed, None)
    }

    /// For a world's own tests. It opens at this Unix time, and gives out instances as a server does.
    pub fn at(extensions: &Extensions, content: Arc<Content>, seed: u64, unix_ms: i64) -> Self {
        Self::open(extensions, content, seed, Some(unix_ms))
    }

    fn open(
        extensions: &Extensions,
        content: Arc<Content>,
        seed: u64,
        unix_ms: Option<i64>,
    ) -> Self {
        let (mut rng, mut layers) = (Rng::seed_from_u64(seed), Layers::new(extensions));
        let has_lone_instances = unix_ms.is_some();
        for zone in (0..content.zones.len()).map(ZoneId) {
            let first = layers.open(&content, zone, None, rng.random());
            layers[first].closes_us =
                (has_lone_instances && content.zone(zone).instanced).then_some(0);
        }
        let mut sandbox = Self {
            layers,
            has_lone_instances,
            sessions: Vec::new(),
            store: MemoryStore::new(content.clone()),
            now_us: 0,
            clock_offset_ms: unix_ms.unwrap_or(0),
            rng,
            content,
            transfers: VecDeque::new(),
            arriving: None,
            departed: None,
            is_settling: false,
            node_hooks: extensions.node_hooks(),
            published: VecDeque::new(),
            diagnostics: Vec::new(),
        };
        sandbox.set_time(0);
        sandbox.apply_to_all(|| Input::Start);
        sandbox
    }

    /// What the top level of the world's scripts reports, in each zone and on a node. No handler
    /// runs, since what that does depends on what is stored.
    pub fn load_scripts(extensions: &Extensions, content: &Arc<Content>) -> Vec<Diagnostic> {
        let (rng, store) = (&mut Rng::seed_from_u64(1), &mut MemoryStore::new(content.clone()));
        let (published, diagnostics) = Default::default();
        let mut access = SandboxAccess { content, unix_ms: 0, rng, store, published, diagnostics };
        extensions.node_hooks().load(&mut access);
        for zone in &content.zones {
            let opening =
                Opening { zone: zone.name.clone(), layer: 0, ground: Vec::new(), seed: 1 };
            let Some(mut layer) = Simulation::open(opening, content.clone(), extensions) else {
                continue;
            };
            layer.start_without_events();
            let outputs = core::iter::from_fn(|| layer.poll_output());
            access.diagnostics.extend(outputs.filter_map(|output| match output {
                Output::Diagnostic(diagnostic) => Some(diagnostic),
                _ => None,
            }));
        }
        access.diagnostics
    }

    /// # Panics
    /// If the rules refuse the character.
    pub fn join(&mut self, name: &str) -> Player {
        self.join_with(name, &[]).unwrap_or_else(|why| panic!("{name} cannot be created: {why}"))
    }

    pub fn join_with(&mut self, name: &str, payload: &[u8]) -> Result<Player, Refusal> {
        let start =
            self.without_a_layer(|hooks, access| hooks.create_character(access, name, payload))?;
        let player = Player(self.sessions.len());
        self.store.create(name, start, self.rng.random())?;
        let (layer, entity) = (LayerId(self.content.start_zone.0), EntityId::from(0));
        let saves = SaveTracker::new(&self.store.load(player.0), 0, None);
        self.sessions.push(Session {
            layer,
            entity,
            saves,
            pushes: VecDeque::new(),
            reply: None,
            party: None,
        });
        self.log_in(player);
        Ok(player)
    }

    /// Makes these one party, in place of any that they were in.
    pub fn form_party(&mut self, players: &[Player]) {
        let party = Some(self.rng.random());
        for player in players {
            self.sessions[player.0].party = party;
            let Session { layer, entity, .. } = self.sessions[player.0];
            self.apply(layer, Input::Party(entity, party));
        }
    }

    pub fn admin_call(&mut self, name: &str, argument: &str) -> Result<String, Refusal> {
        self.without_a_layer(|hooks, access| hooks.call(access, name, argument))
    }

    /// What scripts have printed, and their errors, since the last call.
    pub fn diagnostics(&mut self) -> Vec<Diagnostic> {
        mem::take(&mut self.diagnostics)
    }

    /// What commits have had for the webhook since the last call.
    pub fn backend_events(&mut self) -> Vec<BackendEvent> {
        self.store.books.take_events()
    }

    /// Takes an edited world that has the same zones.
    pub fn reload(&mut self, content: Arc<Content>) {
        self.content = content.clone();
        self.store.follow(content.clone());
        self.apply_to_all(|| Input::Reload(content.clone()));
    }

    pub fn relog(&mut self, player: Player) {
        let character = self.leave(player, Input::LogOut);
        if let Some(save) =
            self.sessions[player.0].saves.save(&character.vitals, &character.progress)
        {
            self.store.save(&save);
        }
        self.log_in(player);
    }

    /// Logs the player in again without its last save.
    pub fn crash(&mut self, player: Player) {
        self.leave(player, Input::LogOut);
        self.log_in(player);
    }

    /// Moves the player to a zone, as a portal would.
    pub fn transfer(&mut self, player: Player, zone: ZoneId, entrance: Entrance) {
        self.cross(player, zone, entrance, None);
    }

    pub fn call<R: Request>(&mut self, player: Player, request: R) -> Result<R::Reply, Refusal> {
        let message = ClientMessage::decode(R::OPCODE, &request.encode_to_vec()).ok().flatten();
        let bytes =
            message.and_then(|message| self.send(player, message)).ok_or(Refusal::INTERNAL)?;
        match decode(&bytes) {
            Some(ServerMessage::Error(error)) => Err(Refusal::new(error.code(), error.message)),
            _ => {
                prost::Message::decode(&bytes[frame::HEADER_BYTES..]).map_err(|_| Refusal::INTERNAL)
            }
        }
    }

    /// Returns the frame that answers it.
    pub fn send(&mut self, player: Player, message: ClientMessage) -> Option<Vec<u8>> {
        let Session { layer, entity, .. } = self.sessions[player.0];
        let may_wait = matches!(message, ClientMessage::CustomReq(_));
        self.sessions[player.0].reply = None;
        self.apply(layer, Input::Message { player: entity, request_id: 1, message });
        self.layers[layer].simulation.hurry_reply(entity);
        self.carry_out_outputs(layer);
        let tick_hz = self.tick_hz(layer);
        for _ in 0..PATIENCE_SECONDS * tick_hz {
            if !may_wait || self.sessions[player.0].reply.is_some() {
                break;
            }
            self.advance(1.0 / f64::from(tick_hz));
        }
        self.sessions[player.0].reply.take()
    }

    /// A new request id, and the player's present revision.
    pub fn stamp(&mut self, player: Player) -> (Vec<u8>, u64) {
        (self.rng.random::<[u8; 16]>().into(), self.inventory(player).revision)
    }

    pub fn operate<R>(
        &mut self,
        player: Player,
        mut operation: R,
    ) -> Result<SInventoryOperationResult, Refusal>
    where
        R: Operation<Reply = SInventoryOperationResult>,
    {
        let (id, revision) = operation.stamp_mut();
        (*id, *revision) = self.stamp(player);
        let result = self.call(player, operation)?;
        if result.success { Ok(result) } else { Err(Refusal::new(result.code(), result.message)) }
    }

    pub fn advance(&mut self, seconds: f64) {
        let end_us = self.now_us + (seconds * 1e6) as u64;
        while let Some((due_us, layer)) = self.next_tick()
            && due_us < end_us
        {
            self.set_time(self.now_us.max(due_us));
            self.layers[layer].due_us = self.now_us + 1_000_000 / u64::from(self.tick_hz(layer));
            self.apply(layer, Input::Tick);
        }
        self.set_time(end_us);
        self.sweep();
    }

    /// Sets the time of day on, as if the server had been down for so long.
    pub fn set_clock_ahead(&mut self, ms: i64) {
        self.clock_offset_ms += ms;
    }

    pub fn pushes(&mut self, player: Player) -> Vec<ServerMessage> {
        self.sessions[player.0].pushes.drain(..).filter_map(|bytes| decode(&bytes)).collect()
    }

    /// Without taking them, the latest first.
    pub(super) fn last_pushes(&self, player: Player) -> impl Iterator<Item = ServerMessage> {
        self.sessions[player.0].pushes.iter().rev().filter_map(|bytes| decode(bytes))
    }

    pub fn with_zone<T>(
        &mut self,
        player: Player,
        action: impl FnOnce(&mut Zone<'_>, EntityId) -> T,
    ) -> T {
        let Session { layer, entity, .. } = self.sessions[player.0];
        let result = self.layers[layer].simulation.with_zone(|zone| action(zone, entity));
        self.carry_out_outputs(layer);
        result
    }

    pub fn content(&self) -> &Arc<Content> {
        &self.content
    }

    /// Its first layer.
    pub fn zone(&self, zone: ZoneId) -> View<'_> {
        self.layers[LayerId(zone.0)].simulation.view()
    }

    /// The player's zone, and its entity there.
    pub fn view(&self, player: Player) -> (View<'_>, EntityId) {
        let Session { layer, entity, .. } = self.sessions[player.0];
        (self.layers[layer].simulation.view(), entity)
    }

    /// As it is stored.
    pub fn inventory(&self, player: Player) -> &Inventory {
        self.store.inventory(player.0)
    }

    pub(super) fn seconds(&self) -> f64 {
        self.now_us as f64 / 1e6
    }

    /// A zone ticks while it has players, and otherwise when its rules need it to.
    fn next_tick(&self) -> Option<(u64, LayerId)> {
        let played =
            self.sessions.iter().map(|session| (self.layers[session.layer].due_us, session.layer));
        let alarms = self.layers.running(self.now_us).filter_map(|id| {
            let layer = &self.layers[id];
            let alarm_us = (self.now_us / 1000 + layer.simulation.view().alarm()?) * 1000;
            Some((alarm_us.max(layer.due_us), id))
                .filter(|_| layer.closes_us.is_none_or(|end| alarm_us < end))
        });
        played.chain(alarms).min()
    }

    fn tick_hz(&self, layer: LayerId) -> u32 {
        self.content.zone(self.layers[layer].zone).tick_hz
    }

    fn without_a_layer<T>(
        &mut self,
        hook: impl FnOnce(&mut NodeHooks, &mut dyn WorldAccess) -> T,
    ) -> T {
        let unix_ms = self.unix_ms();
        let Self { content, rng, store, node_hooks, .. } = self;
        let (published, diagnostics) = Default::default();
        let mut access = SandboxAccess { content, unix_ms, rng, store, published, diagnostics };
        let result = hook(node_hooks, &mut access);
        self.published.extend(access.published);
        access.diagnostics.into_iter().for_each(|diagnostic| self.note(diagnostic));
        self.carry_out_outputs(LayerId(0));
        result
    }

    pub fn random(&mut self) -> f64 {
        self.rng.random()
    }

    pub fn note(&mut self, diagnostic: Diagnostic) {
        // What is printed must not crowd an error out.
        let room =
            if diagnostic.traceback.is_some() { 2 * MAX_DIAGNOSTICS } else { MAX_DIAGNOSTICS };
        self.diagnostics.extend(Some(diagnostic).filter(|_| self.diagnostics.len() < room));
    }

    fn set_time(&mut self, now_us: u64) {
        self.now_us = now_us;
        let now = Moment { unix_ms: self.unix_ms(), steady_ms: now_us / 1000 };
        for layer in Vec::from_iter(self.layers.running(now_us)) {
            self.layers[layer].simulation.apply(Input::Time(now));
        }
    }

    fn log_in(&mut self, player: Player) {
        let character = self.store.load(player.0);
        self.sessions[player.0].saves = SaveTracker::new(&character, 0, None);
        let zone =
            self.content.zone_named(&character.vitals.zone).unwrap_or(self.content.start_zone);
        // Back into the instance that it has just left, however it came there.
        let last = &self.layers[self.sessions[player.0].layer];
        let owner = last.owner.filter(|_| last.zone == zone);
        self.enter(player, Box::new(character), (zone, owner), Entrance::Resume);
    }

    fn cross(&mut self, player: Player, zone: ZoneId, entrance: Entrance, together: Option<u64>) {
        let character = self.leave(player, Input::Leave);
        self.enter(player, character, (zone, together), entrance);
    }

    fn enter(
        &mut self,
        player: Player,
        character: Box<Character>,
        (zone, together): (ZoneId, Option<u64>),
        entrance: Entrance,
    ) {
        let party = self.sessions[player.0].party;
        let owner = together.or(party).or(self.has_lone_instances.then_some(player.0 as u64));
        let layer = owner
            .filter(|_| self.content.zone(zone).instanced)
            .map_or(LayerId(zone.0), |owner| self.instance(zone, owner));
        self.layers[layer].closes_us = None;
        self.arriving = Some(player);
        self.apply(layer, Input::Enter { character, entrance, party });
    }

    fn instance(&mut self, zone: ZoneId, owner: u64) -> LayerId {
        let is_it =
            |&id: &LayerId| (self.layers[id].zone, self.layers[id].owner) == (zone, Some(owner));
        let running = self.layers.running(self.now_us).find(is_it);
        running.unwrap_or_else(|| {
            let layer = self.layers.open(&self.content, zone, Some(owner), self.rng.random());
            self.set_time(self.now_us);
            self.layers[layer].simulation.apply(Input::Start);
            self.drain(layer);
            layer
        })
    }

    fn leave(&mut self, player: Player, how: fn(EntityId) -> Input) -> Box<Character> {
        let Session { layer, entity, .. } = self.sessions[player.0];
        // Other transfers must not come between this player's leaving and its entering.
        self.layers[layer].simulation.apply(how(entity));
        self.drain(layer);
        let is_empty = self.sessions.iter().filter(|session| session.layer == layer).count() == 1;
        let left = &mut self.layers[layer];
        let linger_us = self.content.zone(left.zone).linger.as_micros() as u64;
        left.closes_us = (is_empty && left.owner.is_some()).then_some(self.now_us + linger_us);
        self.departed.take().expect("a player is always in its session's layer")
    }

    fn apply_to_all(&mut self, input: impl Fn() -> Input) {
        Vec::from_iter(self.layers.running(self.now_us))
            .into_iter()
            .for_each(|layer| self.apply(layer, input()));
    }

    fn apply(&mut self, layer: LayerId, input: Input) {
        self.layers[layer].simulation.apply(input);
        self.carry_out_outputs(layer);
    }

    /// And then what they lead to in other zones, but only so much: rules may bounce for ever.
    fn carry_out_outputs(&mut self, layer: LayerId) {
        const MAX_ROUNDS: usize = 10_000;
        self.drain(layer);
        if mem::replace(&mut self.is_settling, true) {
            return;
        }
        for _ in 0..MAX_ROUNDS {
            if let Some((player, name, entrance, together)) = self.transfers.pop_front() {
                self.content
                    .zone_named(&name)
                    .into_iter()
                    .for_each(|to| self.cross(player, to, entrance, together));
            } else if let Some(publication) = self.published.pop_front() {
                self.apply_to_all(|| Input::Published(publication.clone()));
            } else {
                break;
            }
        }
        self.sweep();
        self.is_settling = false;
    }

    fn drain(&mut self, layer: LayerId) {
        while let Some(output) = self.layers[layer].simulation.poll_output() {
            self.carry_out(layer, output);
        }
    }

    fn carry_out(&mut self, layer: LayerId, output: Output) {
        match output {
            Output::Frame(entity, bytes) => self.deliver(layer, entity, bytes),
            Output::Broadcast(entities, bytes) => {
                entities.into_iter().for_each(|entity| self.deliver(layer, entity, bytes.clone()))
            }
            Output::Notice(place, notice) => {
                let scene = self.layers[layer].simulation.view().scene();
                let mut near: Vec<_> = scene.within_earshot(place.extend(0.0)).collect();
                near.retain(|id| ![notice.source, notice.target].contains(&id.number()));
                self.carry_out(
                    layer,
                    Output::Broadcast(near, zoneline_proto::frame::to_bytes(0, &notice)),
                );
            }
            Output::Entered(entity) => {
                if let Some(session) =
                    self.arriving.take().map(|player| &mut self.sessions[player.0])
                {
                    (session.layer, session.entity) = (layer, entity);
                }
            }
            Output::Left(_, character) => self.departed = Some(character),
            Output::Transact(entities, mut transaction) => {
                for &entity in &entities {
                    self.player_at(layer, entity)
                        .into_iter()
                        .for_each(|player| self.sessions[player.0].saves.sign(&mut transaction));
                }
                let mut receipt = self.store.transact(&transaction, self.unix_ms());
                self.notify(receipt.take_notices(), layer);
                self.layers[layer].simulation.apply(Input::Receipt(entities[0], receipt));
            }
            Output::FindPath(search) => {
                let terrain = &self.layers[layer].simulation.view().scene().zone().terrain;
                let waypoints =
                    terrain.find_path(search.from, search.to, Effort::Full).ok().flatten();
                self.layers[layer].simulation.apply(Input::Path(search, waypoints));
            }
            Output::Portal { player, zone: name, entrance, together } => {
                self.transfers.extend(
                    self.player_at(layer, player).map(|player| (player, name, entrance, together)),
                );
            }
            Output::NpcLeaves { migrant, zone: name, entrance } => {
                let target = self.content.zone_named(&name).map_or(layer, |zone| LayerId(zone.0));
                self.layers[target].simulation.apply(Input::NpcArrives(migrant, entrance));
                self.drain(target);
            }
            Output::Social { player, request_id, request } => {
                let Some(asker) = self.player_at(layer, player) else { return };
                for (to, bytes) in social::answer(
                    &self.store,
                    &self.content,
                    (asker.0, request_id),
                    request,
                    self.unix_ms(),
                ) {
                    self.deliver(self.sessions[to].layer, self.sessions[to].entity, bytes);
                }
            }
            Output::Ask(number, question) => {
                let answer = match question {
                    Question::ReadRecord(key) => Answer::Record(self.store.record(&key)),
                    Question::WriteRecord(write) => {
                        Answer::Done(self.store.write_records(&[write]).map(|()| false))
                    }
                    Question::Post(letter) => {
                        Answer::Done(self.store.post(*letter, self.rng.random(), self.unix_ms()))
                    }
                    Question::LookUp(lookup) => lookup
                        .answer(&self.store.books)
                        .unwrap_or_else(|why| Answer::Done(Err(why))),
                };
                self.layers[layer].simulation.apply(Input::Answer(number, answer));
            }
            Output::Publish(publication) => self.published.push_back(publication),
            Output::Announce(text) => {
                let chat =
                    SChat { channel: ChatChannel::Announcement.into(), from: String::new(), text };
                let everyone: Vec<_> =
                    self.sessions.iter().map(|it| (it.layer, it.entity)).collect();
                everyone.into_iter().for_each(|(layer, entity)| {
                    self.deliver(layer, entity, frame::to_bytes(0, &chat))
                });
            }
            Output::Diagnostic(diagnostic) => self.note(diagnostic),
            Output::ViewReset(_)
            | Output::Subscribe(_)
            | Output::Unblocked(_)
            | Output::Kick(..)
            | Output::Said { .. }
            | Output::Happened(_) => {}
        }
    }

    /// The layer `at_work` carries out its own outputs.
    fn notify(&mut self, notices: Notices, at_work: LayerId) {
        for (character, notice) in notices {
            let Some(&Session { layer, entity, .. }) =
                self.sessions.get(MemoryStore::place_of(character))
            else {
                continue;
            };
            self.deliver(layer, entity, notice.frame());
            if matches!(notice, Notice::Guild(_) | Notice::OwnTie(..)) {
                self.layers[layer]
                    .simulation
                    .apply(Input::Circle(entity, self.store.circle(character)));
                if layer != at_work {
                    self.drain(layer);
                }
            }
        }
    }

    fn sweep(&mut self) {
        let now_ms = self.unix_ms();
        let notices = social::sweep(&mut self.store, &self.content, now_ms);
        self.notify(notices, LayerId(0));
    }

    fn unix_ms(&self) -> u64 {
        (self.now_us / 1000).saturating_add_signed(self.clock_offset_ms)
    }

    fn player_at(&self, layer: LayerId, entity: EntityId) -> Option<Player> {
        self.sessions
            .iter()
            .position(|session| (session.layer, session.entity) == (layer, entity))
            .map(Player)
    }

    fn deliver(&mut self, layer: LayerId, entity: EntityId, bytes: Vec<u8>) {
        let Some(session) =
            self.player_at(layer, entity).map(|player| &mut self.sessions[player.0])
        else {
            return;
        };
        if Frame::parse(&bytes, usize::MAX)
            .is_ok_and(|frame| frame.is_some_and(|frame| frame.request_id != 0))
        {
            session.reply = Some(bytes);
            return;
        }
        if session.pushes.len() == MAX_PUSHES {
            session.pushes.pop_front();
        }
        session.pushes.push_back(bytes);
    }
}

fn decode(bytes: &[u8]) -> Option<ServerMessage> {
    let frame = Frame::parse(bytes, usize::MAX).ok()??;
    ServerMessage::decode(frame.opcode, frame.body).ok()?
}
