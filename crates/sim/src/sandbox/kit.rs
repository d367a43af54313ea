//! What a test does with a world: it joins, asks, looks, and lets time pass.

use alloc::sync::Arc;
use core::mem;

use rand::{RngExt, SeedableRng};
use zoneline_content::Content;
use zoneline_model::prelude::*;
use zoneline_model::{
    BackendEvent, EntityId, ErrorCode, Inventory, Record, Refusal, Rng, SaveTracker, ZoneId,
};
use zoneline_proto::frame::{self, Frame};
use zoneline_proto::{ClientMessage, Operation, Request, SInventoryOperationResult, ServerMessage};

use super::driver::Driver;
use super::layers::{Instance, LayerId};
use super::memory_store::{MemoryStore, Trouble};
use super::node::SandboxAccess;
use super::sessions::{Player, Seat};
use crate::api::{Extensions, Zone};
use crate::door::{Diagnostic, Entrance, Input, Output};
use crate::simulation::{Opening, Simulation};
use crate::view::View;

/// How long a call waits for a reply that the rules have put off.
const PATIENCE_SECONDS: u32 = 600;

/// The real game, driven by hand. `zoneline::Sandbox` documents it.
///
/// What needs a player's place panics if the player is logged out.
pub struct Sandbox(Driver);

impl Sandbox {
    pub fn new(extensions: &Extensions, content: Arc<Content>, seed: u64) -> Self {
        Self(Driver::new(extensions, content, seed, None))
    }

    /// For a world's own tests. It opens at this Unix time, and gives out instances as a server does.
    pub fn at(extensions: &Extensions, content: Arc<Content>, seed: u64, unix_ms: i64) -> Self {
        Self(Driver::new(extensions, content, seed, Some(unix_ms)))
    }

    /// What the top level of the world's scripts reports, in each zone and on a node. No handler
    /// runs, since what that does depends on what is stored.
    pub fn load_scripts(extensions: &Extensions, content: &Arc<Content>) -> Vec<Diagnostic> {
        let (rng, store) = (&mut Rng::seed_from_u64(1), &mut MemoryStore::new(content.clone()));
        let (published, diagnostics) = Default::default();
        let mut access = SandboxAccess { content, unix_ms: 0, rng, store, published, diagnostics };
        extensions.node_hooks().load(&mut access);
        for zone in content.zones.iter().map(|zone| zone.name.clone()) {
            let opening = Opening { zone, layer: 0, key: None, ground: Vec::new(), seed: 1 };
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
        let driver = &mut self.0;
        let start = driver
            .without_a_layer(|hooks, access| hooks.create_character(access, name, payload))?;
        let player = driver.sessions.next_player();
        driver.store.create(name, start, driver.rng.random())?;
        driver.sessions.add(SaveTracker::new(&driver.store.load(player.0), 0, None));
        driver.log_in(player);
        Ok(player)
    }

    /// Makes these one party, in place of any that they were in.
    pub fn form_party(&mut self, players: &[Player]) {
        let party = Some(self.0.rng.random());
        for &player in players {
            self.0.sessions[player].party = party;
            let (layer, entity) = self.seat(player);
            self.0.apply(layer, Input::Party(entity, party));
        }
    }

    pub fn admin_call(&mut self, name: &str, argument: &str) -> Result<String, Refusal> {
        self.0.without_a_layer(|hooks, access| hooks.call(access, name, argument))
    }

    /// What scripts have printed, and their errors, since the last call.
    pub fn diagnostics(&mut self) -> Vec<Diagnostic> {
        mem::take(&mut self.0.diagnostics)
    }

    pub fn note(&mut self, diagnostic: Diagnostic) {
        self.0.note(diagnostic);
    }

    /// What commits have had for the webhook since the last call.
    pub fn backend_events(&mut self) -> Vec<BackendEvent> {
        self.0.store.books.take_events()
    }

    /// Takes an edited world that has the same zones.
    pub fn reload(&mut self, content: Arc<Content>) {
        self.0.content = content.clone();
        self.0.store.follow(content.clone());
        self.0.apply_to_all(|| Input::Reload(content.clone()));
    }

    /// As after a crash, and so long a time with no server. All are logged out.
    pub fn restart(&mut self, down_ms: i64) {
        self.set_clock_ahead(down_ms);
        self.0.start_afresh();
    }

    /// The next `count` commits meet this.
    pub fn trouble_commits(&mut self, count: u32, trouble: Trouble) {
        self.0.store.troubles = Some((count, trouble));
    }

    pub fn is_logged_in(&self, player: Player) -> bool {
        self.0.sessions[player].seat.is_some()
    }

    pub fn log_out(&mut self, player: Player) {
        self.0.log_out(player, true);
        self.0.settle(LayerId(0));
    }

    /// Logs it in, after logging it out if it is in.
    pub fn relog(&mut self, player: Player) {
        self.0.log_out(player, true);
        self.0.log_in(player);
    }

    /// The same without its last save.
    pub fn crash(&mut self, player: Player) {
        self.0.log_out(player, false);
        self.0.log_in(player);
    }

    /// Moves the player to a zone, as a portal would.
    pub fn transfer(&mut self, player: Player, zone: ZoneId, entrance: Entrance) {
        self.0.cross(player, (zone, None), entrance);
    }

    /// Likewise into the layer of this number, which opens if need be.
    pub fn transfer_to_layer(&mut self, player: Player, to: (ZoneId, u32), entrance: Entrance) {
        self.0.cross(player, (to.0, Some(Instance::Layer(to.1))), entrance);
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
        let driver = &mut self.0;
        let Some((layer, entity)) = driver.sessions[player].seat else {
            let refusal = Refusal::fixed(ErrorCode::WrongState, "log in first");
            return Some(frame::to_bytes(1, &refusal.to_wire()));
        };
        let may_wait = matches!(message, ClientMessage::CustomReq(_));
        driver.sessions[player].reply = None;
        driver.apply(layer, Input::Message { player: entity, request_id: 1, message });
        driver.layers[layer].simulation.hurry_reply(entity);
        driver.settle(layer);
        let tick_hz = driver.layers.tick_hz(layer);
        for _ in 0..PATIENCE_SECONDS * tick_hz {
            if !may_wait || driver.sessions[player].reply.is_some() {
                break;
            }
            driver.advance(1.0 / f64::from(tick_hz));
        }
        driver.sessions[player].reply.take()
    }

    /// A new request id, and the player's present revision.
    pub fn stamp(&mut self, player: Player) -> (Vec<u8>, u64) {
        (self.0.rng.random::<[u8; 16]>().into(), self.inventory(player).revision)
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
        self.0.advance(seconds);
    }

    /// Sets the time of day on, and no length of time.
    pub fn set_clock_ahead(&mut self, ms: i64) {
        self.0.layers.clock_offset_ms += ms;
    }

    pub fn unix_ms(&self) -> u64 {
        self.0.layers.unix_ms()
    }

    pub(super) fn seconds(&self) -> f64 {
        self.0.layers.now_us as f64 / 1e6
    }

    pub fn random(&mut self) -> f64 {
        self.0.rng.random()
    }

    pub fn pushes(&mut self, player: Player) -> Vec<ServerMessage> {
        self.0.sessions[player].pushes.drain(..).filter_map(|bytes| decode(&bytes)).collect()
    }

    /// Without taking them, the latest first.
    pub(super) fn last_pushes(&self, player: Player) -> impl Iterator<Item = ServerMessage> {
        self.0.sessions[player].pushes.iter().rev().filter_map(|bytes| decode(bytes))
    }

    pub fn with_zone<T>(
        &mut self,
        player: Player,
        action: impl FnOnce(&mut Zone<'_>, EntityId) -> T,
    ) -> T {
        let (layer, entity) = self.seat(player);
        let result = self.0.layers[layer].simulation.with_zone(|zone| action(zone, entity));
        self.0.settle(layer);
        result
    }

    pub fn content(&self) -> &Arc<Content> {
        &self.0.content
    }

    /// Its first layer.
    pub fn zone(&self, zone: ZoneId) -> View<'_> {
        self.0.layers[LayerId(zone.0)].simulation.view()
    }

    /// The player's zone, and its entity there.
    pub fn view(&self, player: Player) -> (View<'_>, EntityId) {
        let (layer, entity) = self.seat(player);
        (self.0.layers[layer].simulation.view(), entity)
    }

    /// As it is stored.
    pub fn inventory(&self, player: Player) -> &Inventory {
        self.0.store.inventory(player.0)
    }

    pub fn record(&self, key: &str) -> Record {
        self.0.store.record(key)
    }

    fn seat(&self, player: Player) -> Seat {
        self.0.sessions[player].seat.expect("the player is logged in")
    }
}

fn decode(bytes: &[u8]) -> Option<ServerMessage> {
    let frame = Frame::parse(bytes, usize::MAX).ok()??;
    ServerMessage::decode(frame.opcode, frame.body).ok()?
}
