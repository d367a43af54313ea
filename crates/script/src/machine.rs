//! A Luau state with nothing in it that reaches outside, or that differs between machines.

use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};

use mlua::chunk::{ChunkMode, Compiler};
use mlua::{
    Error, FromLuaMulti, Function, IntoLuaMulti, Lua, LuaOptions, LuaString, Result, StdLib, Table,
    Value,
};
use zoneline_content::{SCRIPTS, Script, Scripts, WorldLimits};
use zoneline_sim::Diagnostic;

use crate::budget::{BYTES_A_STEP, Budget};
use crate::faults::{Refused, as_text, caller, shortened};
use crate::json;

/// What a call into Rust costs, beside its work.
const STEPS_A_VERB: usize = 20;
const REMOVED: [&str; 6] =
    ["collectgarbage", "gcinfo", "getfenv", "loadstring", "require", "setfenv"];
const LIBRARIES: [&str; 9] =
    ["bit32", "buffer", "coroutine", "debug", "math", "os", "string", "table", "utf8"];

static PRELUDE: LazyLock<Vec<u8>> = LazyLock::new(|| own_bytecode(include_str!("prelude.luau")));

/// What a state gets from where it runs.
#[derive(Clone, Copy)]
pub(crate) struct Surroundings {
    pub(crate) utc: fn() -> Result<f64>,
    pub(crate) random: fn() -> Result<f64>,
    pub(crate) report: fn(Diagnostic) -> Result<()>,
}

pub(crate) struct Machine {
    pub(crate) lua: Lua,
    pub(crate) budget: Arc<Budget>,
    /// What the prelude returned.
    helpers: Table,
    /// Those that `require` finds.
    scripts: Arc<Mutex<Arc<Scripts>>>,
}

impl Machine {
    pub(crate) fn new(Surroundings { utc, random, report }: Surroundings) -> Result<Self> {
        let libraries =
            StdLib::BIT | StdLib::BUFFER | StdLib::COROUTINE | StdLib::DEBUG | StdLib::MATH;
        let libraries =
            libraries | StdLib::OS | StdLib::STRING | StdLib::TABLE | StdLib::UTF8 | StdLib::VECTOR;
        let lua = Lua::new_with(libraries, LuaOptions::default())?;
        let (budget, scripts) = (Budget::install(&lua), Arc::<Mutex<Arc<Scripts>>>::default());
        let mut machine = Self { helpers: lua.create_table()?, lua, budget, scripts };
        let (lua, globals) = (&machine.lua, machine.lua.globals());
        machine.budget.open(u32::MAX);

        let (budget, [to_resolve, to_open]) =
            (machine.budget.clone(), [(); 2].map(|()| machine.scripts.clone()));
        let tools = (
            lua.create_function(move |_, steps: f64| budget.charge(steps as usize))?,
            machine.function(move |lua, path: String| {
                resolve(&lock(&to_resolve), &caller(lua).0, &path)
            })?,
            machine.function(move |lua, (name, env): (String, Table)| {
                let scripts = lock(&to_open).clone();
                let script =
                    scripts.get(&name).ok_or_else(|| Error::runtime("the script is gone"))?;
                open(lua, &name, bytecode_of(script).map_err(Error::runtime)?, Some(env))
            })?,
            lua.create_function(move |_, ()| utc())?,
            lua.create_function(move |_, ()| random())?,
            machine.function(move |lua, line: LuaString| {
                let (script, number) = caller(lua);
                let message = shortened(&String::from_utf8_lossy(
                    &line.as_bytes()[..line.as_bytes().len().min(8000)],
                ));
                report(Diagnostic { script, line: number, traceback: None, message })
            })?,
            lua.create_function(as_text)?,
        );
        let helpers = open(lua, "", &PRELUDE, None)?.call(tools)?;

        machine.use_libm()?;
        let [encoding, decoding] = [(); 2].map(|()| machine.budget.clone());
        let json = machine.global_table("json")?;
        json.set(
            "encode",
            machine.function(move |lua, value: Value| json::encode(&value, lua, &encoding))?,
        )?;
        json.set(
            "decode",
            machine.function(move |lua, text: LuaString| {
                json::decode(&text.as_bytes(), lua, &decoding)
            })?,
        )?;
        let refuse = |_: &Lua, message: Option<String>| -> Result<()> {
            Err(Error::external(Refused(message.unwrap_or_else(|| "refused".into()))))
        };
        globals.set("refuse", machine.function(refuse)?)?;
        REMOVED.into_iter().try_for_each(|name| globals.raw_remove(name))?;
        for library in LIBRARIES {
            globals.get::<Table>(library)?.set_readonly(true);
        }
        machine.helpers = helpers;
        Ok(machine)
    }

    /// A function that costs steps.
    pub(crate) fn function<A: FromLuaMulti, R: IntoLuaMulti>(
        &self,
        body: impl Fn(&Lua, A) -> Result<R> + Send + 'static,
    ) -> Result<Function> {
        let budget = self.budget.clone();
        self.lua.create_function(move |lua, arguments| {
            budget.charge(STEPS_A_VERB).and_then(|()| body(lua, arguments))
        })
    }

    pub(crate) fn global_table(&self, name: &str) -> Result<Table> {
        self.lua
            .create_table()
            .and_then(|table| self.lua.globals().set(name, &table).map(|()| table))
    }

    /// Calls a function of `prelude.luau`.
    pub(crate) fn helper<R: FromLuaMulti>(
        &self,
        name: &str,
        arguments: impl IntoLuaMulti,
    ) -> Result<R> {
        self.helpers.get::<Function>(name)?.call(arguments)
    }

    /// Returns those that it had.
    pub(crate) fn set_scripts(&self, scripts: Arc<Scripts>) -> Arc<Scripts> {
        std::mem::replace(&mut lock(&self.scripts), scripts)
    }

    /// New globals, and no module loaded. Returns the function that runs a file by its name.
    pub(crate) fn begin_load(&self) -> Result<Function> {
        self.budget.open(u32::MAX);
        self.helper("begin", self.lua.globals())
    }

    /// The C library's results differ between machines in their last digits.
    fn use_libm(&self) -> Result<()> {
        use libm::{
            acos, asin, atan, atan2, cos, cosh, exp, log, log2, log10, pow, sin, sinh, tan, tanh,
        };
        let (lua, math): (_, Table) = (&self.lua, self.lua.globals().get("math")?);
        let names =
            ["acos", "asin", "atan", "cos", "cosh", "exp", "log10", "sin", "sinh", "tan", "tanh"];
        for (name, exact) in
            names.into_iter().zip([acos, asin, atan, cos, cosh, exp, log10, sin, sinh, tan, tanh])
        {
            math.set(name, lua.create_function(move |_, x| Ok(exact(x)))?)?;
        }
        for (name, exact) in ["atan2", "pow"].into_iter().zip([atan2, pow]) {
            math.set(name, lua.create_function(move |_, (x, y)| Ok(exact(x, y)))?)?;
        }
        let logarithm = |_: &Lua, (x, base): (f64, Option<f64>)| {
            Ok(match base {
                None => log(x),
                Some(2.0) => log2(x),
                Some(10.0) => log10(x),
                Some(base) => log(x) / log(base),
            })
        };
        math.set("log", lua.create_function(logarithm)?)
    }
}

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The error starts with the line's number and a colon.
pub(crate) fn compile(text: &str) -> std::result::Result<Vec<u8>, String> {
    Compiler::new().compile(text).map_err(|error| match error {
        Error::SyntaxError { message, .. } => message.trim_start_matches(':').to_owned(),
        other => other.to_string(),
    })
}

pub(crate) fn own_bytecode(text: &str) -> Vec<u8> {
    compile(text).expect("the crate's own Luau compiles")
}

pub(crate) fn bytecode_of(script: &Script) -> std::result::Result<&[u8], &str> {
    script.bytecode.get_or_init(|| compile(&script.text)).as_deref().map_err(String::as_str)
}

/// A chunk with no name is the crate's own.
pub(crate) fn open(lua: &Lua, name: &str, bytecode: &[u8], env: Option<Table>) -> Result<Function> {
    let name = if name.is_empty() { "=zoneline".into() } else { format!("@{name}") };
    let chunk = lua.load(bytecode).set_name(name).set_mode(ChunkMode::Binary);
    match env {
        Some(env) => chunk.set_environment(env).into_function(),
        None => chunk.into_function(),
    }
}

/// `./` and `../` start beside the script that asks, and any other path in `scripts`.
fn resolve(scripts: &Scripts, from: &str, path: &str) -> Result<String> {
    let mut parts: Vec<_> =
        if path.starts_with('.') { from.split('/').collect() } else { vec![SCRIPTS, ""] };
    parts.pop();
    for part in path.trim_end_matches(".luau").split('/') {
        match part {
            "." => {}
            ".." => drop(parts.pop()),
            name => parts.push(name),
        }
    }
    let stem = parts.join("/");
    let found = [format!("{stem}.luau"), format!("{stem}/init.luau")]
        .into_iter()
        .find(|name| scripts.get(name).is_some());
    found.ok_or_else(|| {
        Error::runtime(zoneline_content::unknown(
            "module",
            &format!("{stem}.luau"),
            scripts.iter().map(|(name, _)| name),
        ))
    })
}

/// Luau does not collect when it runs out, so what a failed script has left would stay in the way.
/// Returns the steps that this has cost.
pub(crate) fn relieve(lua: &Lua, limits: &WorldLimits) -> i64 {
    let used = lua.used_memory();
    let is_tight = used > limits.script_memory_bytes as usize / 2;
    if is_tight && lua.gc_collect().is_ok() { (used / BYTES_A_STEP) as i64 } else { 0 }
}
