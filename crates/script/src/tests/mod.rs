//! Scripts on the real simulation, in virtual time.

mod bounds;
mod checks;
mod fights;
mod kit;
mod reference;
mod reloads;
mod society;
mod verbs;
mod vetoes;

use std::fs;
use std::path::Path;
use std::sync::Arc;

use zoneline_content::{Content, MemoryFiles, Sources};
use zoneline_model::{ErrorCode, Refusal};
use zoneline_proto::{CCustomReq, ServerMessage};
use zoneline_sim::{Player, Sandbox};

use crate::Luau;

const MAIN: &str = "scripts/main.luau";
/// All start at the origin of `field`. The gate cuts it in two.
const YARD: &str = "
    characters.start_zone = 'field'
    legend.object = ['lever']
    custom.public = ['colour']
    [[zone]]
    name = 'field'
    size = [40, 40]
    object = [
        { class = 'spawn', at = [0, 0] },
        { class = 'door', name = 'gate', at = [5.5, 0], size = [1, 40] },
        { class = 'region', name = 'pond', at = [-5, 0], size = [2, 2] },
        { class = 'lever', name = 'Handle', at = [0, 1], opens = 'gate' },
        { class = 'npc', name = 'kennel', npc = 'Dog', at = [0, -15] },
    ]";

/// The test world with these files added, or put in place of its own.
fn content(patch: &str, files: &[(&str, &str)]) -> Arc<Content> {
    let folder = zoneline_test_world::write_world(patch);
    let read = |entry: fs::DirEntry| {
        (entry.file_name().into(), fs::read_to_string(entry.path()).unwrap().into())
    };
    let mut sources: Sources = fs::read_dir(folder.path()).unwrap().flatten().map(read).collect();
    sources.extend(files.iter().map(|&(name, text)| (name.into(), text.into())));
    let loaded =
        Content::load(Arc::new(MemoryFiles(sources)), Path::new("world.toml"), &Default::default());
    Arc::new(loaded.unwrap())
}

/// A world with Ann in it.
struct Game {
    world: Sandbox,
    ann: Player,
}

impl Game {
    fn new(script: &str) -> Self {
        Self::with(YARD, &[(MAIN, script)])
    }

    fn with(patch: &str, files: &[(&str, &str)]) -> Self {
        let mut world = Sandbox::new(&Luau::alone(), content(patch, files), 1);
        let ann = world.join("Ann");
        world.advance(0.1);
        Self { world, ann }
    }

    fn reload(&mut self, script: &str) {
        self.world.reload(content(YARD, &[(MAIN, script)]));
    }

    fn ask(&mut self, kind: &str) -> Result<String, Refusal> {
        let reply =
            self.world.call(self.ann, CCustomReq { kind: kind.into(), body: Vec::new() })?;
        Ok(String::from_utf8(reply.body).unwrap())
    }

    #[track_caller]
    fn answer(&mut self, kind: &str) -> String {
        let answer = self.ask(kind);
        assert_eq!(self.errors(), [""; 0]);
        answer.unwrap()
    }

    /// Returns what the designer is told.
    #[track_caller]
    fn failure(&mut self, kind: &str) -> String {
        assert_eq!(self.ask(kind).unwrap_err().code(), ErrorCode::Internal, "{kind}");
        self.errors().join("\n")
    }

    fn errors(&mut self) -> Vec<String> {
        let errors = self.world.diagnostics().into_iter().filter(|it| it.traceback.is_some());
        errors.map(|error| error.to_string()).collect()
    }

    /// The kinds of what scripts have sent to Ann.
    fn heard(&mut self) -> Vec<String> {
        let kind =
            |push| if let ServerMessage::Custom(custom) = push { Some(custom.kind) } else { None };
        self.world.pushes(self.ann).into_iter().filter_map(kind).collect()
    }
}

/// Runs `body` for Ann, who is `me`, and returns its answer.
#[track_caller]
fn run(body: &str) -> String {
    Game::new(&handler(body)).answer("run")
}

fn handler(body: &str) -> String {
    format!("zone.on_message('run', function(me) {body}\nend)")
}
