//! The test kit, which reads its world from the disk and leaves the rest to `zoneline-sim`.

use std::path::Path;

use zoneline_model::{BackendEvent, EntityId, Refusal};
use zoneline_proto::{Operation, Request, SInventoryOperationResult, ServerMessage};
use zoneline_sim::{Player, Playthrough, Stuck, Zone};

use crate::settings::Config;
use crate::setup::Setup;

/// The test kit: the real game, driven by hand. The same seed and calls give the same world.
///
/// Each zone has one layer, transactions commit at once, and there are no party invitations,
/// whispers, world chat or `S_WorldUpdate`s: look at the world through [`Sandbox::with_zone`].
pub struct Sandbox(pub(crate) zoneline_sim::Sandbox);

impl Sandbox {
    /// Loads the world whose `world.toml` is at `world`. The error lists its mistakes.
    pub fn new(
        setup: Setup,
        world: impl AsRef<Path>,
        seed: u64,
    ) -> Result<Self, Box<dyn std::error::Error + Send + Sync>> {
        let content = Config::load(Some(world.as_ref()), &setup.0.vocabulary())?.content;
        Ok(Self(zoneline_sim::Sandbox::new(&setup.0, content, seed)))
    }

    /// Creates a character, and enters the game with it.
    pub fn join(&mut self, name: &str) -> Player {
        self.0.join(name)
    }

    /// The same, with the payload of a `C_CharacterDesignReq`. The rules may refuse.
    pub fn join_with(&mut self, name: &str, payload: &[u8]) -> Result<Player, Refusal> {
        self.0.join_with(name, payload)
    }

    /// Makes these one party.
    pub fn form_party(&mut self, players: &[Player]) {
        self.0.form_party(players);
    }

    /// As an operator's `zoneline admin call`.
    pub fn admin_call(&mut self, name: &str, argument: &str) -> Result<String, Refusal> {
        self.0.admin_call(name, argument)
    }

    /// Takes the errors of the world's scripts since the last call, each with its file and line.
    pub fn script_errors(&mut self) -> Vec<String> {
        let errors = self.0.diagnostics().into_iter().filter(|it| it.traceback.is_some());
        errors.map(|error| error.to_string()).collect()
    }

    /// Takes what commits have had for the webhook since the last call.
    pub fn backend_events(&mut self) -> Vec<BackendEvent> {
        self.0.backend_events()
    }

    /// Logs the player out and in again, so that only what is saved remains.
    pub fn relog(&mut self, player: Player) {
        self.0.relog(player);
    }

    /// Sends a request as the player's client would, and returns its reply. Time passes only while
    /// the rules put a reply off.
    pub fn call<R: Request>(&mut self, player: Player, request: R) -> Result<R::Reply, Refusal> {
        self.0.call(player, request)
    }

    /// As [`call`](Self::call), with a new request id and the current revision. A refusal is an error.
    pub fn operate<R>(
        &mut self,
        player: Player,
        operation: R,
    ) -> Result<SInventoryOperationResult, Refusal>
    where
        R: Operation<Reply = SInventoryOperationResult>,
    {
        self.0.operate(player, operation)
    }

    /// Lets time pass. As on a server, a zone with no players ticks only for its timers.
    pub fn advance(&mut self, seconds: f64) {
        self.0.advance(seconds);
    }

    /// Takes what the server has pushed to the player since the last call.
    pub fn pushes(&mut self, player: Player) -> Vec<ServerMessage> {
        self.0.pushes(player)
    }

    /// Runs `action` on the player's zone and entity, as a method of the rules would run.
    pub fn with_zone<T>(
        &mut self,
        player: Player,
        action: impl FnOnce(&mut Zone<'_>, EntityId) -> T,
    ) -> T {
        self.0.with_zone(player, action)
    }

    /// Plays a quest to its end, after the quests that it needs. It travels, talks, fights, loots,
    /// gathers, buys and crafts as the steps require. It goes on from wherever the player is.
    pub fn play_quest(&mut self, player: Player, quest: &str) -> Result<(), Stuck> {
        Playthrough::new(&mut self.0, player).play(quest)
    }
}
