//! Fuzz targets for the parsers that the project wrote. Each panics on a finding.

use std::sync::LazyLock;
use std::{fs, panic};

use tempfile::{NamedTempFile, TempDir};
use zoneline::internals::{demo_sandbox, place, read_frames, read_journal, send_raw};
use zoneline::proto::Kind;
use zoneline::{Sandbox, Setup};

/// Takes any bytes.
pub type Target = fn(&[u8]);

/// By the name of its folder in `inputs/`.
pub const TARGETS: [(&str, Target); 11] = [
    ("frames", frames),
    ("messages", messages),
    ("quests", quests),
    ("tables", tables),
    ("maps", maps),
    ("json_maps", json_maps),
    ("worlds", worlds),
    ("ldtk", ldtk),
    ("levels", levels),
    ("translations", translations),
    ("journals", journals),
];

/// The first byte chooses TCP or WebSocket, and a chunk size. How bytes are split must not matter.
fn frames(input: &[u8]) {
    let [choice, bytes @ ..] = input else { return };
    let read = |chunk_bytes| read_frames(bytes, choice % 2 == 1, chunk_bytes);
    assert_eq!(read(usize::from(choice / 2) + 1), read(usize::MAX));
}

/// Two players in the demo world. Each step is a byte for who and when, one for what, and a body
/// behind its length.
fn messages(mut input: &[u8]) {
    static KINDS: LazyLock<Vec<Kind>> = LazyLock::new(|| {
        (0..=u16::MAX).filter_map(Kind::of).filter(|kind| kind.name.starts_with("C_")).collect()
    });
    let mut sandbox = demo_sandbox();
    let players = ["Ann", "Bob"].map(|name| sandbox.join(name));
    while let [who, what, length, rest @ ..] = input {
        let (player, body);
        (player, (body, input)) =
            (players[usize::from(who % 2)], rest.split_at(rest.len().min((*length).into())));
        match (KINDS.get(usize::from(*what)), *what) {
            (Some(&kind), _) => send_raw(&mut sandbox, player, kind, body),
            (None, u8::MAX) => sandbox.relog(player),
            (None, _) => place(&mut sandbox, player, (*what).into()),
        }
        sandbox.advance(f64::from(who >> 4) / 20.0);
    }
}

fn quests(input: &[u8]) {
    play_with("quests/fuzzed.xmq", input);
}

fn tables(input: &[u8]) {
    play_with("items.csv", input);
}

fn maps(input: &[u8]) {
    play_with("town.tmx", input);
}

fn json_maps(input: &[u8]) {
    play_with("fuzzed.tmj", input);
}

fn worlds(input: &[u8]) {
    play_with("fuzzed.world", input);
}

fn ldtk(input: &[u8]) {
    play_with("fuzzed.ldtk", input);
}

fn levels(input: &[u8]) {
    play_with(if input.starts_with(b"glTF") { "fuzzed.glb" } else { "fuzzed.gltf" }, input);
}

fn translations(input: &[u8]) {
    play_with("languages/de.po", input);
}

/// Replay catches the panics of a simulation that is fed nonsense, so only others are findings.
fn journals(input: &[u8]) {
    let file = NamedTempFile::new().expect("a temporary file");
    let (path, usual_hook) = (file.path(), panic::take_hook());
    let result = panic::catch_unwind(|| read_journal(input, path));
    panic::set_hook(usual_hook);
    result.expect("reading it does not panic").expect("a writable file");
}

/// Loads a small world of which one file is `contents`, and plays in it if it is taken.
fn play_with(file: &str, contents: &[u8]) {
    const LIMITS: &str = "limits = { map_tiles = 65536, map_file_bytes = 65536, level_cells = 150000, level_triangles = 2000 }";
    const WORLD: [(&str, &str); 4] = [
        ("items.csv", include_str!("../../config/items.csv")),
        ("town.tmx", include_str!("../world/town.tmx")),
        ("languages/de.po", ""),
        ("npcs.toml", "npc.Wolf.hostile = true\nnpc.Elder = {}"),
    ];
    thread_local!(static FOLDER: TempDir = {
        let folder = TempDir::new().expect("a temporary folder");
        ["quests", "languages"].iter().for_each(|name| fs::create_dir(folder.path().join(name)).expect("a writable folder"));
        WORLD.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).expect("a writable folder"));
        folder
    });
    let folder = FOLDER.with(|folder| folder.path().to_owned());
    fs::write(folder.join(file), contents).expect("a writable folder");
    let map = if file.starts_with("fuzzed") { file } else { "town.tmx" };
    let world =
        format!("{LIMITS}\ntext.translations = ['de']\n[[zone]]\nname = 'town'\nmap = '{map}'");
    fs::write(folder.join("world.toml"), world).expect("a writable folder");
    let loaded = Sandbox::new(Setup::default(), folder.join("world.toml"), 1);
    match WORLD.iter().find(|(name, _)| *name == file) {
        Some((_, text)) => fs::write(folder.join(file), text),
        None => fs::remove_file(folder.join(file)),
    }
    .expect("a writable folder");
    match loaded {
        Ok(mut sandbox) => {
            let player = sandbox.join("Ann");
            let _ =
                sandbox.call(player, zoneline::proto::CQuestStartReq { quest: "fuzzed".into() });
            let goal = zoneline::proto::Point { x: 3.0, y: 3.0, z: Some(4.0) };
            let action = Some(zoneline::proto::c_act_req::Action::MoveTo(goal));
            let _ = sandbox.call(player, zoneline::proto::CActReq { action });
            sandbox.advance(0.5);
            sandbox.relog(player);
        }
        Err(mistakes) => assert!(!mistakes.to_string().is_empty()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_seed_and_finding_passes_its_target() {
        for (name, target) in TARGETS {
            let folder = format!("{}/inputs/{name}", env!("CARGO_MANIFEST_DIR"));
            let inputs: Vec<_> =
                fs::read_dir(folder).unwrap().map(|file| file.unwrap().path()).collect();
            assert!(!inputs.is_empty(), "{name} has no inputs");
            for path in inputs {
                println!("{}", path.display());
                target(&fs::read(path).unwrap());
            }
        }
    }
}
