//! `zoneline replay`: runs a journal's layers again, and says how that went.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use clap::Args;
use serde_json::json;

use super::report::Report;
use super::world::load_world;
use crate::journal::{LayerReport, Question, Replayer, Stop, find_recordings};
use crate::setup::Setup;

/// A replay that is over sooner shows no progress.
const PROGRESS_INTERVAL: Duration = Duration::from_secs(2);

#[derive(Args)]
pub(super) struct Arguments {
    /// What `--journal` wrote: the whole folder, one run's, or one layer's file
    dir: PathBuf,
    /// Give the recorded inputs to this world instead: a world.toml, or its folder
    #[arg(long, value_name = "WORLD")]
    config: Option<PathBuf>,
    /// Stop each layer after this tick, and print its state and its last events
    #[arg(long, value_name = "TICK")]
    until: Option<u64>,
    /// Print the events and the state of the characters or NPCs of this name, or of '#NUMBER'
    #[arg(long, value_name = "NAME")]
    entity: Option<String>,
    /// Replay only this zone's layers
    #[arg(long, value_name = "NAME")]
    zone: Option<String>,
    /// Print one JSON object
    #[arg(long)]
    pub(super) json: bool,
}

pub(super) fn run(arguments: &Arguments, setup: &Setup) -> anyhow::Result<Report> {
    let Arguments { dir, config, until, entity, zone, .. } = arguments;
    let files = find_recordings(dir).with_context(|| format!("cannot read {}", dir.display()))?;
    ensure!(
        !files.is_empty(),
        "{} holds no recording; `zoneline --journal DIR` writes them",
        dir.display()
    );
    let other_world =
        config.as_deref().map(|config| load_world(Some(config), setup)).transpose()?;
    let question = Question { until: *until, entity: entity.clone(), zone: zone.clone() };
    let mut replayer = Replayer::new(&setup.0, other_world.map(|world| world.content), question);

    let size = |file: &PathBuf| file.metadata().map_or(0, |found| found.len());
    let (mut progress, mut layers) = (Progress::new(files.iter().map(size).sum()), Vec::new());
    for file in &files {
        layers.extend(replayer.replay(file, &mut |bytes| progress.show(bytes)));
        progress.done_bytes += size(file);
    }
    progress.clear();
    if let Some(zone) = zone {
        ensure!(!layers.is_empty(), "no layer of a zone named `{zone}` was recorded");
    }
    report(arguments, &layers)
}

fn report(arguments: &Arguments, layers: &[LayerReport]) -> anyhow::Result<Report> {
    let count = |is_it: fn(&Stop) -> bool| layers.iter().filter(|layer| is_it(&layer.stop)).count();
    let diverged = count(|stop| matches!(stop, Stop::Diverged { .. }));
    let unreadable = count(|stop| matches!(stop, Stop::Damaged { .. } | Stop::OtherBuild { .. }));
    let ticks: u64 = layers.iter().map(|layer| layer.ticks).sum();
    let has_answer = |layer: &LayerReport| !layer.events.is_empty() || !layer.entities.is_empty();

    let mut text = String::new();
    for layer in layers {
        let has_failed = matches!(
            layer.stop,
            Stop::Diverged { .. } | Stop::Damaged { .. } | Stop::OtherBuild { .. }
        );
        if has_failed || has_answer(layer) || (arguments.entity.is_none() && layer.ticks > 0) {
            write_layer(&mut text, layer, &arguments.dir)?;
        }
    }
    for build in
        layers.iter().filter_map(|layer| layer.other_build.as_ref()).collect::<BTreeSet<_>>()
    {
        writeln!(text, "note: {build}")?;
    }
    match (&arguments.entity, arguments.until) {
        _ if layers.iter().any(has_answer) => {}
        (Some(name), _) => writeln!(text, "note: nobody named `{name}` was found")?,
        (None, Some(tick)) => writeln!(text, "note: no layer had anyone in it at tick {tick}")?,
        (None, None) => {}
    }
    write!(text, "Replayed {ticks} ticks of {} layers: ", layers.len())?;
    match diverged {
        0 => write!(text, "no divergence"),
        _ => write!(text, "{diverged} diverged"),
    }?;
    if unreadable > 0 {
        write!(text, ", and {unreadable} could not be read to the end")?;
    }
    let json = json!({ "ticks": ticks, "diverged": diverged > 0, "layers": layers });
    // A journal holds what players typed, and must not command the terminal.
    let text = text.replace(|letter: char| letter.is_control() && letter != '\n', "\u{fffd}");
    Ok(Report { ok: diverged + unreadable == 0, text, json })
}

fn write_layer(text: &mut String, report: &LayerReport, dir: &Path) -> std::fmt::Result {
    let LayerReport { file, zone, layer, ticks, .. } = report;
    let file =
        file.strip_prefix(dir).ok().filter(|within| !within.as_os_str().is_empty()).unwrap_or(file);
    match zone.is_empty() {
        true => write!(text, "{}: ", file.display()),
        false => write!(text, "{zone}, layer {layer} ({}): ", file.display()),
    }?;
    let time = report.to.as_ref().map(|time| format!(" ({time})")).unwrap_or_default();
    match &report.stop {
        Stop::Closed => writeln!(text, "the same until it closed at tick {ticks}{time}"),
        Stop::CutOff => {
            writeln!(text, "the same until its recording is cut off at tick {ticks}{time}")
        }
        Stop::Until => writeln!(text, "the same until tick {ticks}{time}"),
        Stop::Panicked { message: None } => writeln!(
            text,
            "the same until its thread panicked at tick {ticks}{time}; the replay does not"
        ),
        Stop::Panicked { message: Some(message) } => {
            writeln!(text, "it panics at tick {ticks}{time}, as it did then: {message}")
        }
        Stop::Diverged { what, recorded, replayed } => {
            writeln!(
                text,
                "diverges at tick {ticks}{time}, in {what}\n  recorded: {recorded}\n  replayed: {replayed}"
            )
        }
        Stop::Damaged { cause } => writeln!(text, "stopped at tick {ticks}: {cause}"),
        Stop::OtherBuild { cause } => writeln!(
            text,
            "stopped at tick {ticks}: {cause}; replay it with the build that recorded it"
        ),
    }?;
    if report.earlier_events > 0 {
        writeln!(text, "  ({} earlier events)", report.earlier_events)?;
    }
    for event in &report.events {
        writeln!(text, "  tick {:<6} {}  {}", event.tick, event.time, event.text)?;
    }
    for entity in &report.entities {
        write!(
            text,
            "  {} #{}, {}, at {:.2}, {:.2}",
            entity.name, entity.id, entity.kind, entity.x, entity.y
        )?;
        if entity.max_health > 0 {
            write!(text, ", health {} of {}", entity.health, entity.max_health)?;
        }
        entity
            .details
            .iter()
            .try_for_each(|(topic, words)| write!(text, "\n      {topic}: {words}"))?;
        text.push('\n');
    }
    Ok(())
}

/// On standard error: one line that is rewritten on a terminal, and otherwise a line now and then.
struct Progress {
    total_bytes: u64,
    /// Of the files that are finished.
    done_bytes: u64,
    shown_at: Instant,
    is_terminal: bool,
}

impl Progress {
    fn new(total_bytes: u64) -> Self {
        Self {
            total_bytes,
            done_bytes: 0,
            shown_at: Instant::now(),
            is_terminal: std::io::stderr().is_terminal(),
        }
    }

    fn show(&mut self, bytes_of_this_file: u64) {
        if self.shown_at.elapsed() >= PROGRESS_INTERVAL {
            self.shown_at = Instant::now();
            let percent =
                ((self.done_bytes + bytes_of_this_file) * 100 / self.total_bytes.max(1)).min(100);
            Self::print(&format!(
                "replaying: {percent:>3}%{}",
                if self.is_terminal { '\r' } else { '\n' }
            ));
        }
    }

    fn clear(&self) {
        if self.is_terminal {
            Self::print(&format!("{:15}\r", ""));
        }
    }

    /// Nobody may be reading.
    fn print(text: &str) {
        let _ = std::io::Write::write_all(&mut std::io::stderr(), text.as_bytes());
    }
}
