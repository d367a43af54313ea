//! The `zoneline` command.

mod admin;
mod allocator;
mod audit;
mod check;
mod completions;
mod log;
mod navmesh;
mod path;
mod playtest;
mod replay;
mod report;
mod schema;
mod serve;
mod signals;
mod test;
mod texts;
mod world;

use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, anyhow};
use clap::{CommandFactory, Parser, Subcommand};
use serde_json::json;
use zoneline_content::Problems;

use crate::settings::{Template, WORLD_FILE};
use crate::setup::Setup;
use crate::store;
use report::{Report, fail};
use world::WorldArguments;

const EXAMPLES: &str = "Examples:
  zoneline                              serve the demo world, and print a link to play it
  zoneline init my-world                write the demo world out to edit
  zoneline check my-world               validate it
  zoneline playtest --config my-world   play its quests through
  zoneline test my-world                run its scripts' tests
  zoneline --config my-world --watch    serve it, and apply each edit as it is saved
  zoneline --journal runs               record every layer
  zoneline replay runs --entity Wolf    run them again, and tell what befell the wolves
  zoneline admin status                 show a running server's zones and players
  zoneline audit --config my-world      check every item against the ledger";

/// A world server for online RPGs.
#[derive(Parser)]
#[command(name = "zoneline", version, args_conflicts_with_subcommands = true, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    serve: serve::Arguments,
}

#[derive(Subcommand)]
enum Command {
    /// Run the world (the default)
    Serve(serve::Arguments),
    /// Write a world into a folder, to edit
    Init {
        dir: PathBuf,
        /// Which world to start from
        #[arg(long, value_enum, ignore_case = true, default_value_t = Template::Demo)]
        template: Template,
    },
    /// Validate a world, a map, a level, a quest or an item table, and print what was understood
    Check(check::Arguments),
    /// Print the route that a body would walk on a map or a level
    Path(path::Arguments),
    /// Play quests through in virtual time, and show the step where one sticks
    Playtest(playtest::Arguments),
    /// Run a world's own Luau tests, in virtual time
    Test(test::Arguments),
    /// Print all that there is to translate in a world, as a PO file
    Texts(texts::Arguments),
    /// Run the layers that --journal recorded again, and compare the outcome
    Replay(replay::Arguments),
    /// Check stored items and money against the ledger
    Audit(audit::Arguments),
    /// Copy a SQLite database to a new file, also while the server runs
    Backup {
        file: PathBuf,
        #[command(flatten)]
        world: WorldArguments,
    },
    /// Talk to a running server, with the token in ZONELINE_ADMIN_TOKEN
    Admin(admin::Arguments),
    /// Print the JSON Schema of world.toml, which gives editors completion
    Schema(schema::Arguments),
    /// Print a script that completes commands and flags in a shell
    Completions(completions::Arguments),
}

impl Setup {
    /// Runs the `zoneline` command, with all its subcommands, for this game. Pass it `std::env::args_os()`.
    pub fn run(self, arguments: impl IntoIterator<Item = impl Into<OsString> + Clone>) -> ExitCode {
        run(Cli::parse_from(arguments), self)
    }
}

fn run(cli: Cli, setup: Setup) -> ExitCode {
    let (result, as_json) = match cli.command.unwrap_or(Command::Serve(cli.serve)) {
        Command::Serve(arguments) => return serve::run(&arguments, setup),
        Command::Init { dir, template } => (init(&dir, template), false),
        Command::Check(arguments) => (check::run(&arguments, &setup), arguments.json),
        Command::Path(arguments) => (path::run(&arguments), arguments.json),
        Command::Playtest(arguments) => (playtest::run(&arguments, &setup), arguments.json),
        Command::Test(arguments) => (test::run(&arguments, &setup), arguments.json),
        Command::Texts(arguments) => (texts::run(&arguments, &setup), false),
        Command::Replay(arguments) => (replay::run(&arguments, &setup), arguments.json),
        Command::Audit(arguments) => (audit::run(&arguments, &setup), arguments.json),
        Command::Backup { file, world } => (back_up(&file, &world, &setup), false),
        Command::Schema(arguments) => (Ok(schema::run(&arguments)), false),
        Command::Completions(arguments) => {
            (Ok(completions::run(&arguments, Cli::command())), false)
        }
        Command::Admin(arguments) => (admin::run(&arguments), arguments.json),
    };
    let mut report = match result {
        Ok(report) => report,
        Err(error) if as_json => {
            let problems = error.downcast_ref::<Problems>().map(|problems| json!(problems));
            let errors = problems.unwrap_or_else(|| json!([{ "message": format!("{error:#}") }]));
            Report { ok: false, text: String::new(), json: json!({ "errors": errors }) }
        }
        Err(error) => return fail(&error),
    };
    report.json["ok"] = report.ok.into();
    let output = if as_json { report.json.to_string() } else { report.text };
    // A reader such as `head` may have closed the pipe.
    let _ = writeln!(std::io::stdout(), "{}", output.trim_end());
    if report.ok { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn init(folder: &Path, template: Template) -> anyhow::Result<Report> {
    let written = template
        .write_to(folder)
        .with_context(|| format!("cannot write the world to {}", folder.display()))?;
    let (count, world) = (written.len(), folder.join(WORLD_FILE));
    Ok(Report::plain(format!(
        "Wrote {count} files. Serve them with: zoneline --config {}",
        world.display()
    )))
}

fn back_up(file: &Path, world: &WorldArguments, setup: &Setup) -> anyhow::Result<Report> {
    let database = world.database_alone(setup)?;
    anyhow::ensure!(!file.exists(), "{} already exists", file.display());
    store::back_up(&database, file)
        .map_err(|error| anyhow!("cannot back up {database}: {error}"))?;
    Ok(Report::plain(format!("Copied {database} to {}", file.display())))
}
