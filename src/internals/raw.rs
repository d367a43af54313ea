//! Driving a sandbox with bytes, for the fuzz targets.

use std::io;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use prost::encoding;
use zoneline_content::Content;
use zoneline_model::ZoneId;
use zoneline_proto::{ClientMessage, Kind};
use zoneline_sim::{Entrance, Player};

use crate::sandbox::Sandbox;
use crate::settings::Config;

/// With money to spend and everything in reach, so that few requests fail early.
static DEMO: LazyLock<Arc<Content>> = LazyLock::new(|| {
    let demo = Config::load(None, &Default::default()).expect("the demo world loads");
    let mut demo = Arc::into_inner(demo.content).expect("nobody shares it yet");
    (demo.characters.money, demo.characters.reach) = (10_000, 1000.0);
    Arc::new(demo)
});

/// Reads `input` as a part of a journal of the demo world, by way of `file`.
pub fn read_journal(input: &[u8], file: &Path) -> io::Result<()> {
    crate::journal::fuzzing::read(input, file, DEMO.clone())
}

/// A sandbox of the demo world.
pub fn demo_sandbox() -> Sandbox {
    Sandbox(zoneline_sim::Sandbox::new(&Default::default(), DEMO.clone(), 1))
}

/// Moves the player to the spawn of some zone.
pub fn place(Sandbox(sandbox): &mut Sandbox, player: Player, zone: usize) {
    sandbox.transfer(player, ZoneId(zone % sandbox.content().zones.len()), Entrance::Spawn);
}

/// Stamps an operation, and sends what decodes. Panics if that gets no reply.
pub fn send_raw(Sandbox(sandbox): &mut Sandbox, player: Player, kind: Kind, body: &[u8]) {
    let mut stamped = Vec::new();
    if kind.is_operation {
        let (id, revision) = sandbox.stamp(player);
        encoding::bytes::encode(1, &id, &mut stamped);
        encoding::uint64::encode(2, &revision, &mut stamped);
    }
    stamped.extend(body);
    let Ok(Some(message)) = ClientMessage::decode(kind.opcode, &stamped) else { return };
    assert!(sandbox.send(player, message).is_some(), "{} got no reply", kind.name);
}
