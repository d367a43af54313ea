//! A whole world in one thread and in virtual time, with no socket and no database.

mod autopilot;
mod books;
mod chores;
#[cfg(feature = "internals")]
pub(crate) mod raw;

use std::collections::VecDeque;
use std::path::Path;
use std::sync::Arc;

use rand::{RngExt, SeedableRng};
use zoneline_content::Content;
use zoneline_model::{EntityId, ErrorCode, Refusal, Rng, ZoneId};
use zoneline_proto::frame::{self, Frame};
use zoneline_proto::{ClientMessage, Operation, Request, SInventoryOperationResult, ServerMessage};
use zoneline_space::find_path;

use crate::game::{Entrance, Game, Opening, Output, Setup, Zone};
use crate::settings::Config;
use books::MemoryStore;

pub(crate) use autopilot::Playthrough;
pub use autopilot::Stuck;

/// Older pushes are dropped.
const MAX_PUSHES: usize = 100_000;

/// A character in a [`Sandbox`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Player(usize);

struct Session {
    zone: ZoneId,
    entity: EntityId,
    pushes: VecDeque<Vec<u8>>,
    reply: Option<Vec<u8>>,
}

/// The test kit: the real game, driven by hand. The same seed and calls give the same world.
///
/// Each zone has one layer, transactions commit at once, and there are no parties, chat between
/// zones, or `S_WorldUpdate`s: look at the world through [`Sandbox::with_zone`].
pub struct Sandbox {
    content: Arc<Content>,
    games: Vec<Game>,
    /// When each zone ticks next.
    due_us: Vec<u64>,
    sessions: Vec<Session>,
    store: MemoryStore,
    now_us: u64,
    rng: Rng,
    /// The quests whose forerunners the autopilot is playing.
    taking_up: Vec<String>,
}

impl Sandbox {
    /// Loads the world whose `world.toml` is at `world`. The error lists its mistakes.
    pub fn new(
        setup: Setup,
        world: impl AsRef<Path>,
        seed: u64,
    ) -> Result<Self, Box<dyn std::error::Error + Send + Sync>> {
        let content = Config::load(Some(world.as_ref()), &setup.vocabulary())?.content;
        Ok(Self::of(setup, content, seed))
    }

    pub(crate) fn of(setup: Setup, content: impl Into<Arc<Content>>, seed: u64) -> Self {
        let (content, setup, mut rng) = (content.into(), Arc::new(setup), Rng::seed_from_u64(seed));
        let open = |zone| {
            Game::new(Opening {
                content: content.clone(),
                setup: setup.clone(),
                zone: ZoneId(zone),
                layer: 0,
                ground: Vec::new(),
                seed: rng.random(),
            })
        };
        let games: Vec<_> = (0..content.zones.len()).map(open).collect();
        let store = MemoryStore::new(content.clone());
        Self {
            due_us: vec![0; games.len()],
            games,
            sessions: Vec::new(),
            store,
            now_us: 0,
            rng,
            content,
            taking_up: Vec::new(),
        }
    }

    /// Creates a character, and enters the game with it.
    pub fn join(&mut self, name: &str) -> Player {
        let player = Player(self.sessions.len());
        self.store.create(name, self.rng.random());
        self.sessions.push(Session {
            zone: ZoneId(0),
            entity: EntityId(0),
            pushes: VecDeque::new(),
            reply: None,
        });
        self.enter(player);
        player
    }

    /// Logs the player out and in again, so that only what is saved remains.
    pub fn relog(&mut self, player: Player) {
        let save = self.leave(player).and_then(|mut character| character.save());
        save.iter().for_each(|save| self.store.save(save));
        self.enter(player);
    }

    /// Sends a request as the player's client would, and returns its reply. No time passes.
    pub fn call<R: Request>(&mut self, player: Player, request: R) -> Result<R::Reply, Refusal> {
        let message = ClientMessage::decode(R::OPCODE, &request.encode_to_vec())
            .ok()
            .flatten()
            .ok_or(Refusal::INTERNAL)?;
        let (game, entity) = self.game_mut(player);
        game.handle(entity, 1, message);
        self.carry_out_outputs();
        let bytes = self.sessions[player.0].reply.take().ok_or(Refusal::INTERNAL)?;
        match decode(&bytes) {
            Some(ServerMessage::Error(error)) => Err(Refusal::new(error.code(), error.message)),
            _ => {
                prost::Message::decode(&bytes[frame::HEADER_BYTES..]).map_err(|_| Refusal::INTERNAL)
            }
        }
    }

    /// As [`call`](Self::call), with a new request id and the current revision. A refusal is an error.
    pub fn operate<R>(
        &mut self,
        player: Player,
        mut operation: R,
    ) -> Result<SInventoryOperationResult, Refusal>
    where
        R: Operation<Reply = SInventoryOperationResult>,
    {
        let (id, revision) = operation.stamp_mut();
        (*id, *revision) =
            (self.rng.random::<[u8; 16]>().into(), self.store.inventory(player).revision);
        let result = self.call(player, operation)?;
        if result.success { Ok(result) } else { Err(Refusal::new(result.code(), result.message)) }
    }

    /// Lets time pass. As on a server, only the zones that have players tick.
    pub fn advance(&mut self, seconds: f64) {
        let end_us = self.now_us + (seconds * 1e6) as u64;
        while let Some((due_us, zone)) =
            self.sessions.iter().map(|session| (self.due_us[session.zone.0], session.zone)).min()
            && due_us < end_us
        {
            self.set_time(self.now_us.max(due_us));
            self.due_us[zone.0] =
                self.now_us + 1_000_000 / u64::from(self.content.zone(zone).tick_hz);
            self.games[zone.0].step();
            self.carry_out_outputs();
        }
        self.set_time(end_us);
    }

    /// Takes what the server has pushed to the player since the last call.
    pub fn pushes(&mut self, player: Player) -> Vec<ServerMessage> {
        self.sessions[player.0].pushes.drain(..).filter_map(|bytes| decode(&bytes)).collect()
    }

    /// Runs `action` on the player's zone and entity, as a method of the rules would run.
    pub fn with_zone<T>(
        &mut self,
        player: Player,
        action: impl FnOnce(&mut Zone<'_>, EntityId) -> T,
    ) -> T {
        let (game, entity) = self.game_mut(player);
        let result = action(&mut Zone(game), entity);
        game.dispatch_events();
        self.carry_out_outputs();
        result
    }

    fn game(&self, player: Player) -> (&Game, EntityId) {
        let session = &self.sessions[player.0];
        (&self.games[session.zone.0], session.entity)
    }

    fn game_mut(&mut self, player: Player) -> (&mut Game, EntityId) {
        let session = &self.sessions[player.0];
        (&mut self.games[session.zone.0], session.entity)
    }

    fn set_time(&mut self, now_us: u64) {
        self.now_us = now_us;
        self.games.iter_mut().for_each(|game| game.set_time(now_us / 1000));
    }

    fn enter(&mut self, player: Player) {
        let character = self.store.load(player);
        let zone =
            self.content.zone_named(&character.vitals.zone).unwrap_or(self.content.start_zone);
        self.arrive(player, character, zone, Entrance::Resume);
    }

    fn arrive(
        &mut self,
        player: Player,
        character: crate::game::Character,
        zone: ZoneId,
        entrance: Entrance,
    ) {
        let entity = self.games[zone.0].join(character, entrance);
        (self.sessions[player.0].zone, self.sessions[player.0].entity) = (zone, entity);
        self.carry_out_outputs();
    }

    fn leave(&mut self, player: Player) -> Option<crate::game::Character> {
        let (game, entity) = self.game_mut(player);
        let character = game.leave(entity);
        self.carry_out_outputs();
        character
    }

    fn carry_out_outputs(&mut self) {
        // A transfer waits until all else is done, as it waits for transactions on a server.
        let mut transfers = Vec::new();
        for zone in (0..self.games.len()).map(ZoneId) {
            while let Some(output) = self.games[zone.0].next_output() {
                match output {
                    Output::Portal(entity, portal) => transfers
                        .extend(self.player_at(zone, entity).map(|player| (player, zone, portal))),
                    other => self.carry_out(zone, other),
                }
            }
        }
        for (player, from, portal) in transfers {
            let Some(character) = self.leave(player) else { continue };
            let (target, entrance) = self.games[from.0].beyond(portal);
            self.arrive(player, character, target, entrance);
        }
    }

    fn carry_out(&mut self, zone: ZoneId, output: Output) {
        let game = &mut self.games[zone.0];
        match output {
            Output::Frame(entity, bytes) => self.deliver(zone, entity, bytes),
            Output::Broadcast(entities, bytes) => {
                entities.into_iter().for_each(|entity| self.deliver(zone, entity, bytes.clone()))
            }
            Output::Transact(entity, transaction) => {
                game.settle(entity, self.store.transact(&transaction, self.now_us / 1000))
            }
            Output::FindPath(search) => game.path_found(
                &search,
                find_path(&self.content.zone(zone).terrain, search.from, search.to),
            ),
            Output::Emigrate(migrant, portal) => {
                let (target, entrance) = game.beyond(portal);
                self.games[target.0].immigrate(migrant, entrance);
            }
            Output::Social(entity, request_id, _) => {
                let refusal = Refusal::fixed(
                    ErrorCode::WrongState,
                    "the sandbox has no parties, and no chat between zones",
                );
                self.deliver(zone, entity, frame::to_bytes(request_id, &refusal.to_wire()));
            }
            Output::Portal(..) | Output::Resume(_) | Output::Kick(..) => {}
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

#[cfg(test)]
mod tests;
