//! Drives a simulation for each zone: carries their outputs out at once, and keeps virtual time.

use alloc::collections::VecDeque;
use alloc::sync::Arc;
use core::mem;

use rand::{RngExt, SeedableRng};
use zoneline_content::{Content, ZoneTemplate};
use zoneline_model::prelude::*;
use zoneline_model::{
    Character, EntityId, ErrorCode, Inventory, Refusal, Rng, SaveTracker, ZoneId,
};
use zoneline_proto::frame::{self, Frame};
use zoneline_proto::{ClientMessage, Operation, Request, SInventoryOperationResult, ServerMessage};
use zoneline_space::find_path;

use super::memory_store::MemoryStore;
use crate::api::{Extensions, Zone};
use crate::door::{Entrance, Input, Moment, Output};
use crate::simulation::{Opening, Simulation};
use crate::view::View;

/// Older pushes are dropped.
const MAX_PUSHES: usize = 100_000;

/// A character in a sandbox.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Player(usize);

struct Session {
    zone: ZoneId,
    entity: EntityId,
    saves: SaveTracker,
    pushes: VecDeque<Vec<u8>>,
    reply: Option<Vec<u8>>,
}

/// The real game, driven by hand. `zoneline::Sandbox` documents it.
pub struct Sandbox {
    content: Arc<Content>,
    zones: Vec<Simulation>,
    /// When each zone ticks next.
    due_us: Vec<u64>,
    sessions: Vec<Session>,
    store: MemoryStore,
    now_us: u64,
    /// How far the time of day is ahead of that.
    pub(super) clock_offset_ms: i64,
    rng: Rng,
    /// A transfer waits until all else is done, as it waits for transactions on a server.
    transfers: VecDeque<(Player, String, Entrance)>,
    /// Who is on the way into a zone, and the character that has just left one.
    arriving: Option<Player>,
    departed: Option<Box<Character>>,
}

impl Sandbox {
    pub fn new(extensions: &Extensions, content: Arc<Content>, seed: u64) -> Self {
        let mut rng = Rng::seed_from_u64(seed);
        let open = |zone: &Arc<ZoneTemplate>| {
            let opening = Opening {
                zone: zone.name.clone(),
                layer: 0,
                ground: Vec::new(),
                seed: rng.random(),
            };
            Simulation::open(opening, content.clone(), extensions)
        };
        let zones: Vec<_> = content.zones.iter().filter_map(open).collect();
        Self {
            due_us: vec![0; zones.len()],
            zones,
            sessions: Vec::new(),
            store: MemoryStore::new(content.clone()),
            now_us: 0,
            clock_offset_ms: 0,
            rng,
            content,
            transfers: VecDeque::new(),
            arriving: None,
            departed: None,
        }
    }

    pub fn join(&mut self, name: &str) -> Player {
        let player = Player(self.sessions.len());
        self.store.create(name, self.rng.random());
        let (zone, entity) = (self.content.start_zone, EntityId::from(0));
        let saves = SaveTracker::new(&self.store.load(player.0), 0, None);
        self.sessions.push(Session { zone, entity, saves, pushes: VecDeque::new(), reply: None });
        self.log_in(player);
        player
    }

    pub fn relog(&mut self, player: Player) {
        let character = self.leave(player);
        if let Some(save) =
            self.sessions[player.0].saves.save(&character.vitals, &character.progress)
        {
            self.store.save(&save);
        }
        self.log_in(player);
    }

    /// Logs the player in again without its last save.
    pub fn crash(&mut self, player: Player) {
        self.leave(player);
        self.log_in(player);
    }

    /// Moves the player to a zone, as a portal would.
    pub fn transfer(&mut self, player: Player, zone: ZoneId, entrance: Entrance) {
        let character = self.leave(player);
        self.enter(player, character, zone, entrance);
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
        let Session { zone, entity, .. } = self.sessions[player.0];
        self.apply(zone, Input::Message { player: entity, request_id: 1, message });
        self.zones[zone.0].hurry_reply(entity);
        self.carry_out_outputs(zone);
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
        while let Some((due_us, zone)) =
            self.sessions.iter().map(|session| (self.due_us[session.zone.0], session.zone)).min()
            && due_us < end_us
        {
            self.set_time(self.now_us.max(due_us));
            self.due_us[zone.0] =
                self.now_us + 1_000_000 / u64::from(self.content.zone(zone).tick_hz);
            self.apply(zone, Input::Tick);
        }
        self.set_time(end_us);
    }

    pub fn pushes(&mut self, player: Player) -> Vec<ServerMessage> {
        self.sessions[player.0].pushes.drain(..).filter_map(|bytes| decode(&bytes)).collect()
    }

    pub fn with_zone<T>(
        &mut self,
        player: Player,
        action: impl FnOnce(&mut Zone<'_>, EntityId) -> T,
    ) -> T {
        let Session { zone, entity, .. } = self.sessions[player.0];
        let result = self.zones[zone.0].with_zone(|zone| action(zone, entity));
        self.carry_out_outputs(zone);
        result
    }

    pub fn content(&self) -> &Arc<Content> {
        &self.content
    }

    pub fn zone(&self, zone: ZoneId) -> View<'_> {
        self.zones[zone.0].view()
    }

    /// The player's zone, and its entity there.
    pub fn view(&self, player: Player) -> (View<'_>, EntityId) {
        let Session { zone, entity, .. } = self.sessions[player.0];
        (self.zone(zone), entity)
    }

    /// As it is stored.
    pub fn inventory(&self, player: Player) -> &Inventory {
        self.store.inventory(player.0)
    }

    pub(super) fn seconds(&self) -> f64 {
        self.now_us as f64 / 1e6
    }

    fn set_time(&mut self, now_us: u64) {
        self.now_us = now_us;
        let steady_ms = now_us / 1000;
        let now =
            Moment { unix_ms: steady_ms.saturating_add_signed(self.clock_offset_ms), steady_ms };
        self.zones.iter_mut().for_each(|zone| zone.apply(Input::Time(now)));
    }

    fn log_in(&mut self, player: Player) {
        let character = self.store.load(player.0);
        self.sessions[player.0].saves = SaveTracker::new(&character, 0, None);
        let zone =
            self.content.zone_named(&character.vitals.zone).unwrap_or(self.content.start_zone);
        self.enter(player, Box::new(character), zone, Entrance::Resume);
    }

    fn enter(
        &mut self,
        player: Player,
        character: Box<Character>,
        zone: ZoneId,
        entrance: Entrance,
    ) {
        self.arriving = Some(player);
        self.apply(zone, Input::Enter { character, entrance, party: None });
    }

    fn leave(&mut self, player: Player) -> Box<Character> {
        let Session { zone, entity, .. } = self.sessions[player.0];
        // Other transfers must not come between this player's leaving and its entering.
        let waiting = mem::take(&mut self.transfers);
        self.apply(zone, Input::Leave(entity));
        self.transfers = waiting;
        self.departed.take().expect("a player is always in its session's zone")
    }

    fn apply(&mut self, zone: ZoneId, input: Input) {
        self.zones[zone.0].apply(input);
        self.carry_out_outputs(zone);
    }

    fn carry_out_outputs(&mut self, zone: ZoneId) {
        while let Some(output) = self.zones[zone.0].poll_output() {
            self.carry_out(zone, output);
        }
        if let Some((player, name, entrance)) = self.transfers.pop_front()
            && let Some(target) = self.content.zone_named(&name)
        {
            self.transfer(player, target, entrance);
        }
    }

    fn carry_out(&mut self, zone: ZoneId, output: Output) {
        match output {
            Output::Frame(entity, bytes) => self.deliver(zone, entity, bytes),
            Output::Broadcast(entities, bytes) => {
                entities.into_iter().for_each(|entity| self.deliver(zone, entity, bytes.clone()))
            }
            Output::Entered(entity) => {
                if let Some(session) =
                    self.arriving.take().map(|player| &mut self.sessions[player.0])
                {
                    (session.zone, session.entity) = (zone, entity);
                }
            }
            Output::Left(_, character) => self.departed = Some(character),
            Output::Transact(entities, mut transaction) => {
                for &entity in &entities {
                    self.player_at(zone, entity)
                        .into_iter()
                        .for_each(|player| self.sessions[player.0].saves.sign(&mut transaction));
                }
                let receipt = self.store.transact(&transaction, self.now_us / 1000);
                self.zones[zone.0].apply(Input::Receipt(entities[0], receipt));
            }
            Output::FindPath(search) => {
                let waypoints = find_path(&self.content.zone(zone).terrain, search.from, search.to);
                self.zones[zone.0].apply(Input::Path(search, waypoints));
            }
            Output::Portal { player, zone: name, entrance } => {
                self.transfers
                    .extend(self.player_at(zone, player).map(|player| (player, name, entrance)));
            }
            Output::NpcLeaves { migrant, zone: name, entrance } => {
                let target = self.content.zone_named(&name).unwrap_or(zone);
                self.zones[target.0].apply(Input::NpcArrives(migrant, entrance));
            }
            Output::Social { player, request_id, .. } => {
                let refusal = Refusal::fixed(
                    ErrorCode::WrongState,
                    "the sandbox has no parties, and no chat between zones",
                );
                self.deliver(zone, player, frame::to_bytes(request_id, &refusal.to_wire()));
            }
            Output::ViewReset(_)
            | Output::Unblocked(_)
            | Output::Kick(..)
            | Output::Said { .. }
            | Output::Happened(_) => {}
        }
    }

    fn player_at(&self, zone: ZoneId, entity: EntityId) -> Option<Player> {
        self.sessions
            .iter()
            .position(|session| (session.zone, session.entity) == (zone, entity))
            .map(Player)
    }

    fn deliver(&mut self, zone: ZoneId, entity: EntityId, bytes: Vec<u8>) {
        let Some(session) = self.player_at(zone, entity).map(|player| &mut self.sessions[player.0])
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
