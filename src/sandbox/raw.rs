//! Driving a sandbox with bytes, for the fuzz targets.

use std::sync::{Arc, LazyLock};

use prost::encoding;
use rand::RngExt;
use zoneline_content::Content;
use zoneline_model::ZoneId;
use zoneline_proto::{ClientMessage, Kind};

use super::{Player, Sandbox};
use crate::game::{Entrance, Setup};
use crate::settings::Config;

/// The demo world, with money to spend and everything in reach, so that few requests fail early.
pub fn demo_sandbox() -> Sandbox {
    static DEMO: LazyLock<Arc<Content>> = LazyLock::new(|| {
        let demo = Config::load(None, &Default::default()).expect("the demo world loads");
        let mut demo = Arc::into_inner(demo.content).expect("nobody shares it yet");
        (demo.characters.money, demo.characters.reach) = (10_000, 1000.0);
        Arc::new(demo)
    });
    Sandbox::of(Setup::default(), DEMO.clone(), 1)
}

/// Moves the player to the spawn of some zone.
pub fn place(sandbox: &mut Sandbox, player: Player, zone: usize) {
    let character = sandbox.leave(player).expect("a sandbox's players are always settled");
    sandbox.arrive(player, character, ZoneId(zone % sandbox.games.len()), Entrance::Spawn);
}

/// Stamps an operation, and sends what decodes. Panics if that gets no reply.
pub fn send_raw(sandbox: &mut Sandbox, player: Player, kind: Kind, body: &[u8]) {
    let mut stamped = Vec::new();
    if kind.is_operation {
        encoding::bytes::encode(1, &sandbox.rng.random::<[u8; 16]>().to_vec(), &mut stamped);
        encoding::uint64::encode(2, &sandbox.store.inventory(player).revision, &mut stamped);
    }
    stamped.extend(body);
    let Ok(Some(message)) = ClientMessage::decode(kind.opcode, &stamped) else { return };
    let (game, entity) = sandbox.game_mut(player);
    game.handle(entity, 1, message);
    sandbox.carry_out_outputs();
    assert!(sandbox.sessions[player.0].reply.take().is_some(), "{} got no reply", kind.name);
}
