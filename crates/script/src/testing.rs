//! `zoneline test`: a world's own Luau tests, each on a new sandbox, in virtual time.

use std::sync::{Arc, LazyLock, Mutex, mpsc};

use mlua::{
    BString, Error, FromLua, FromLuaMulti, Function, IntoLuaMulti, Lua, MultiValue, Result, Table,
    Value,
};
use prost::encoding::{bytes, uint64};
use scoped_tls_hkt::scoped_thread_local;
use serde::Serialize;
use serde_json::{Value as Json, json};
use zoneline_content::{Content, Scripts};
use zoneline_model::{Refusal, ZoneId};
use zoneline_proto::frame::{self, Frame};
use zoneline_proto::{CCustomReq, ClientMessage, Kind, ServerMessage};
use zoneline_sim::{
    Diagnostic, Entrance, Exchange, Extensions, Player, Playthrough, Sandbox, Trouble,
};

use crate::budget::Budget;
use crate::faults::diagnose;
use crate::lent::{Access, IN_A_ZONE, lend};
use crate::machine::{Machine, Surroundings, compile, lock, open, own_bytecode};
use crate::society::entries;
use crate::values::{Entity, Place, Whole, code_of, require_keys};
use crate::{entities, json, zone_table};

/// Thursday, 1 January 2026, at 00:00 UTC.
const OPENING_UNIX_MS: i64 = 1_767_225_600_000;
/// Between two moves of the world. It ends a test that loops.
const MAX_STEPS: u32 = 20_000_000;
const MAX_MEMORY_BYTES: usize = 256 << 20;
/// Of virtual time, in one test.
const MAX_SECONDS: f64 = 31_536_000.0;

static HELPERS: LazyLock<Vec<u8>> = LazyLock::new(|| own_bytecode(include_str!("testing.luau")));

struct Stage {
    sandbox: Sandbox,
    players: Vec<Player>,
    seconds: f64,
}

scoped_thread_local!(static mut STAGE: Stage);

#[derive(Serialize)]
pub struct TestOutcome {
    pub file: String,
    pub name: String,
    /// The test's own error, and those of the world's scripts meanwhile.
    pub errors: Vec<String>,
    pub printed: Vec<String>,
}

/// Runs those tests of one file that `is_wanted` by their names. It can require the `modules` too.
pub fn run_tests(
    extensions: &Extensions,
    content: &Arc<Content>,
    (file, text): (&str, &str),
    modules: &[(String, String)],
    is_wanted: impl Fn(&str) -> bool,
) -> Vec<TestOutcome> {
    let outcome = |name: &str, diagnostics: Vec<Diagnostic>| {
        let (errors, printed): (Vec<_>, _) =
            diagnostics.into_iter().partition(|it| it.traceback.is_some());
        let lines = |all: Vec<Diagnostic>| all.iter().map(Diagnostic::to_string).collect();
        TestOutcome {
            file: file.into(),
            name: name.into(),
            errors: lines(errors),
            printed: lines(printed),
        }
    };
    let (machine, tests) = match load(content.scripts.with(modules), file, text) {
        Ok(loaded) => loaded,
        Err(error) => return vec![outcome("the file loads", vec![diagnose(&error, file)])],
    };
    let run = |(name, test): (String, Function)| {
        let sandbox = Sandbox::at(extensions, content.clone(), 1, OPENING_UNIX_MS);
        let mut stage = Stage { sandbox, players: Vec::new(), seconds: 0.0 };
        machine.budget.open(MAX_STEPS);
        let result = STAGE.set(&mut stage, || test.call::<()>(()));
        let mut diagnostics = stage.sandbox.diagnostics();
        diagnostics.extend(result.err().map(|error| diagnose(&error, file)));
        outcome(&name, diagnostics)
    };
    tests.into_iter().filter(|(name, _)| is_wanted(name)).map(run).collect()
}

fn load(scripts: Scripts, file: &str, text: &str) -> Result<(Machine, Vec<(String, Function)>)> {
    let (machine, tests) = (new_machine()?, Arc::<Mutex<Vec<_>>>::default());
    let (lua, found) = (&machine.lua, tests.clone());
    let register = move |_: &Lua, test: (String, Function)| {
        lock(&found).push(test);
        Ok(())
    };
    lua.globals().set("test", machine.function(register)?)?;
    machine.set_scripts(scripts.into());
    let (_, env): (Function, Table) = machine.helper("begin", lua.globals())?;
    let bytecode = compile(text).map_err(|error| Error::runtime(format!("{file}:{error}")))?;
    lua.set_memory_limit(MAX_MEMORY_BYTES)?;
    machine.budget.open(MAX_STEPS);
    open(lua, file, &bytecode, Some(env))?.call::<()>(())?;
    let tests = std::mem::take(&mut *lock(&tests));
    Ok((machine, tests))
}

pub(crate) fn new_machine() -> Result<Machine> {
    let machine = Machine::new(Surroundings {
        utc,
        random: || on_stage(|stage| Ok(stage.sandbox.random())).or_else(|_| (IN_A_ZONE.random)()),
        report: |line| match STAGE.is_set() {
            true => on_stage(|stage| {
                stage.sandbox.note(line);
                Ok(())
            }),
            false => (IN_A_ZONE.report)(line).or(Ok(())),
        },
    })?;
    zone_table::install(&machine)?.raw_remove("state")?;
    entities::install(&machine)?;
    let core = Core { machine: &machine, table: machine.lua.create_table()? };
    core.bind_world()?;
    core.bind_player()?;
    let (world, player): (Table, Table) =
        open(&machine.lua, "", &HELPERS, None)?.call(&core.table)?;
    let fields = machine.lua.create_table_from([("utc", machine.function(|_, ()| utc())?)])?;
    world.set_metatable(Some(zone_table::with_fields(&machine, fields)?))?;
    machine.lua.globals().set("world", world)?;
    machine.lua.set_named_registry_value("player", player)?;
    Ok(machine)
}

fn utc() -> Result<f64> {
    on_stage(|stage| Ok(stage.sandbox.unix_ms() as f64 / 1000.0)).or_else(|_| (IN_A_ZONE.utc)())
}

fn on_stage<T>(work: impl FnOnce(&mut Stage) -> Result<T>) -> Result<T> {
    match STAGE.is_set() {
        true => STAGE.with(work),
        false => {
            Err(Error::runtime("the world moves only within a `test`, and not within a `look`"))
        }
    }
}

/// A table with the player's `number`.
struct Driven(usize);

impl FromLua for Driven {
    fn from_lua(value: Value, lua: &Lua) -> Result<Self> {
        Table::from_lua(value, lua)?.raw_get("number").map(Self)
    }
}

impl Stage {
    fn player(&self, driven: Driven) -> Result<Player> {
        let player = Some(self.character(driven)?).filter(|&it| self.sandbox.is_logged_in(it));
        player.ok_or_else(|| Error::runtime("that player is logged out"))
    }

    fn zone(&self, name: &str) -> Result<ZoneId> {
        let zone = self.sandbox.content().zone_named(name);
        zone.ok_or_else(|| Error::runtime("the world has no such zone"))
    }

    fn spend(&mut self, seconds: f64) -> Result<f64> {
        if !(0.0..=MAX_SECONDS - self.seconds).contains(&seconds) {
            return Err(Error::runtime("a test's time goes forwards, and by a year at most"));
        }
        self.seconds += seconds;
        Ok(seconds)
    }

    /// Logged in or not.
    fn character(&self, Driven(number): Driven) -> Result<Player> {
        self.players
            .get(number)
            .copied()
            .ok_or_else(|| Error::runtime("that player is of another test"))
    }
}

/// The answer, or else `nil`, a message and a code.
fn answer<T>(
    result: std::result::Result<T, Refusal>,
) -> (Option<T>, Option<String>, Option<&'static str>) {
    match result {
        Ok(answer) => (Some(answer), None, None),
        Err(refusal) => (None, Some(refusal.to_string()), Some(code_of(&refusal))),
    }
}

struct Core<'a> {
    machine: &'a Machine,
    table: Table,
}

impl Core<'_> {
    fn bind<A: FromLuaMulti, R: IntoLuaMulti>(
        &self,
        name: &str,
        body: impl Fn(&Lua, &Budget, &mut Stage, A) -> Result<R> + Send + 'static,
    ) -> Result<()> {
        let budget = self.machine.budget.clone();
        let function = move |lua: &Lua, arguments| {
            let (left, result) =
                (budget.left(), on_stage(|stage| body(lua, &budget, stage, arguments)));
            // The world's time is not the test's.
            budget.open(left as u32);
            result
        };
        self.table.set(name, self.machine.function(function)?)
    }

    fn bind_world(&self) -> Result<()> {
        self.bind("join", |lua, budget, stage, (name, payload): (String, Value)| {
            let joined = stage.sandbox.join_with(&name, &json::body_of(&payload, lua, budget)?);
            Ok(answer(joined.map(|player| {
                stage.players.push(player);
                stage.players.len() - 1
            })))
        })?;
        self.bind("advance", |_, _, stage, seconds: f64| {
            stage.spend(seconds).map(|seconds| stage.sandbox.advance(seconds))
        })?;
        self.bind("restart", |_, _, stage, down: Option<f64>| {
            stage
                .spend(down.unwrap_or(0.0))
                .map(|down| stage.sandbox.restart((down * 1000.0) as i64))
        })?;
        self.bind("record", |_, _, stage, key: String| {
            let record = stage.sandbox.record(&key);
            Ok((record.value, record.revision as f64))
        })?;
        self.bind("fail_commits", |_, _, stage, (Whole(count), code): (_, String)| {
            let trouble = match &*code {
                "BUSY" => Trouble::Busy,
                "OUTCOME_UNKNOWN" => Trouble::Late,
                _ => return Err(Error::runtime("commits fail with BUSY or OUTCOME_UNKNOWN")),
            };
            stage.sandbox.trouble_commits(count, trouble);
            Ok(())
        })?;
        self.bind("party", |_, _, stage, members: mlua::Variadic<Driven>| {
            let members: Vec<_> =
                members.into_iter().map(|member| stage.player(member)).collect::<Result<_>>()?;
            stage.sandbox.form_party(&members);
            Ok(())
        })?;
        self.bind("backend_events", |lua, budget, stage, ()| {
            let events = stage.sandbox.backend_events().into_iter().map(|event| {
                let table = lua.create_table_from([("type", event.kind)])?;
                table
                    .raw_set("data", json::decode(event.data.as_bytes(), lua, budget)?)
                    .map(|()| table)
            });
            events.collect::<Result<Vec<_>>>()
        })?;
        self.bind("call", |lua, budget, stage, (name, argument): (String, Value)| {
            Ok(answer(
                stage.sandbox.admin_call(&name, &zone_table::text_of(&argument, lua, budget)?),
            ))
        })
    }

    fn bind_player(&self) -> Result<()> {
        self.bind("send", |lua, budget, stage, (player, kind, body): (_, String, Value)| {
            let request = CCustomReq { kind, body: json::body_of(&body, lua, budget)? };
            Ok(answer(
                stage
                    .sandbox
                    .call(stage.player(player)?, request)
                    .map(|reply| BString::from(reply.body)),
            ))
        })?;
        self.bind("request", |lua, budget, stage, (player, kind, body): (_, String, Value)| {
            let body = Some(json::encode(&body, lua, budget)?).filter(|body| body.starts_with('{'));
            let reply = request(stage, stage.player(player)?, &kind, &body.unwrap_or("{}".into()))?;
            Ok(answer(
                reply
                    .map(|reply| json::from_json(reply, lua, budget))
                    .map_or_else(|why| Ok(Err(why)), |it| it.map(Ok))?,
            ))
        })?;
        self.bind("pushes", |lua, budget, stage, player| {
            let pushes = stage.sandbox.pushes(stage.character(player)?);
            json::from_json(pushes.iter().map(to_json).collect(), lua, budget)
        })?;
        self.bind("relog", |_, _, stage, player| {
            stage.character(player).map(|player| stage.sandbox.relog(player))
        })?;
        self.bind("log_out", |_, _, stage, player| {
            stage.player(player).map(|player| stage.sandbox.log_out(player))
        })?;
        self.bind("go", |_, _, stage, (player, zone, Place(at)): (_, String, _)| {
            let (zone, entrance) = (stage.zone(&zone)?, at.map_or(Entrance::Spawn, Entrance::At));
            stage.player(player).map(|player| stage.sandbox.transfer(player, zone, entrance))
        })?;
        self.bind(
            "go_to_layer",
            |_, _, stage, (player, zone, Whole(layer), Place(at)): (_, String, _, _)| {
                let (zone, entrance) =
                    (stage.zone(&zone)?, at.map_or(Entrance::Spawn, Entrance::At));
                if stage.sandbox.content().zone(zone).instanced {
                    return Err(Error::runtime("that zone has instances, and no layers"));
                }
                stage
                    .player(player)
                    .map(|it| stage.sandbox.transfer_to_layer(it, (zone, layer), entrance))
            },
        )?;
        self.bind("grant", |_, _, stage, (player, goods): (_, Table)| {
            grant(stage, stage.player(player)?, &goods).map(answer)
        })?;
        self.bind("play_quest", |_, _, stage, (player, quest): (_, String)| {
            let player = stage.player(player)?;
            Playthrough::new(&mut stage.sandbox, player).play(&quest).map_err(Error::runtime)
        })?;
        let look = |_: &Lua, (player, look): (Driven, Function)| {
            on_stage(|stage| {
                let player = stage.player(player)?;
                stage.sandbox.with_zone(player, |zone, me| {
                    lend(zone, Access::Change, || look.call::<MultiValue>(Entity(me)))
                })
            })
        };
        self.table.set("look", self.machine.function(look)?)
    }
}

fn grant(
    stage: &mut Stage,
    player: Player,
    goods: &Table,
) -> Result<std::result::Result<bool, Refusal>> {
    require_keys(goods, "key of a grant", &["give", "pay"])?;
    let money = goods.raw_get::<Option<Whole<u64>>>("pay")?.unwrap_or_default().0;
    let exchange = entries(goods, "give")?
        .into_iter()
        .fold(Exchange::new("grant").pay(money), |all, (Whole(template), Whole(count))| {
            all.give(template, count)
        });
    let (tell, verdict) = mpsc::sync_channel(1);
    let begun = stage.sandbox.with_zone(player, |zone, me| {
        zone.exchange(me, exchange, move |_, result| drop(tell.send(result)))
    });
    Ok(begun.and_then(|()| verdict.try_recv().unwrap_or(Err(Refusal::BUSY))).map(|()| true))
}

/// An operation gets its id and its revision here.
fn request(
    stage: &mut Stage,
    player: Player,
    kind: &str,
    body: &str,
) -> Result<std::result::Result<Json, Refusal>> {
    let (text, mut encoded) =
        (format!(r#"{{"type": {}, "id": 1, "body": {body}}}"#, json!(kind)), Vec::new());
    zoneline_proto::json::to_frame(&text, &mut encoded)
        .map_err(|bad| Error::runtime(bad.message))?;
    let (kind, mut body) = (Kind::named(kind), encoded.split_off(frame::HEADER_BYTES));
    if kind.is_some_and(|kind| kind.is_operation) {
        let (id, revision) = stage.sandbox.stamp(player);
        bytes::encode(1, &id, &mut body);
        uint64::encode(2, &revision, &mut body);
    }
    let message = kind.and_then(|kind| ClientMessage::decode(kind.opcode, &body).ok()?);
    let reply =
        stage.sandbox.send(player, message.ok_or_else(|| Error::runtime("no client sends that"))?);
    let reply = reply.as_deref().and_then(|bytes| Frame::parse(bytes, usize::MAX).ok()?);
    Ok(match reply.and_then(|frame| ServerMessage::decode(frame.opcode, frame.body).ok()?) {
        None => Err(Refusal::OUTCOME_UNKNOWN),
        Some(ServerMessage::Error(error)) => Err(Refusal::new(error.code(), error.message)),
        Some(ServerMessage::InventoryOperationResult(result)) if !result.success => {
            Err(Refusal::new(result.code(), result.message))
        }
        Some(reply) => Ok(to_json(&reply)["body"].take()),
    })
}

/// With its `type` and its `body`. A custom message's bytes are text.
fn to_json(message: &ServerMessage) -> Json {
    if let ServerMessage::Custom(custom) = message {
        return json!({ "type": "S_Custom", "body": { "kind": custom.kind, "body": String::from_utf8_lossy(&custom.body) } });
    }
    let mut bytes = Vec::new();
    frame::encode_with(&mut bytes, message.opcode(), 0, |out| out.extend(message.encode_to_vec()));
    let text =
        Frame::parse(&bytes, usize::MAX).ok().flatten().and_then(zoneline_proto::json::from_frame);
    serde_json::from_str(&text.unwrap_or_default()).unwrap_or_default()
}
