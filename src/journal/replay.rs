//! The third driver of a simulation: it feeds a recording's inputs, and compares the outcomes.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{BufReader, Read};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::de::DeserializeOwned;
use zoneline_content::Content;
use zoneline_model::EntityId;
use zoneline_sim::{Event, Extensions, Input, Output, Scene, Simulation, View};

use super::blocks::{BlockError, BlockReader};
use super::folder::world_name;
use super::outcomes::{Outcome, TickWitness};
use super::records::{Provenance, Record, Start};
use super::report::{EntityReport, EventLine, LayerReport, Stop, time_of_day};
use super::worlds::{self, WorldError};
use super::{describe, difference};

/// How many events a report keeps: of one entity, and of all before `until`.
const ENTITY_EVENTS: usize = 10_000;
const LAST_EVENTS: usize = 20;
const CACHED_WORLDS: usize = 4;

/// What a person wants to know besides whether a recording repeats.
#[derive(Default)]
pub(crate) struct Question {
    /// Stop after this tick, and report the state.
    pub(crate) until: Option<u64>,
    /// A name in any letter case, or `#` and a number.
    pub(crate) entity: Option<String>,
    /// Pass over the layers of other zones.
    pub(crate) zone: Option<String>,
}

impl Question {
    fn is_about(&self, id: EntityId, scene: &Scene) -> bool {
        self.entity.as_ref().is_none_or(|wanted| match wanted.strip_prefix('#') {
            Some(number) => number.parse() == Ok(id.number()),
            None => {
                scene.name_of(id).is_some_and(|name| name.to_lowercase() == wanted.to_lowercase())
            }
        })
    }

    fn events_to_keep(&self) -> usize {
        match (&self.entity, self.until) {
            (Some(_), _) => ENTITY_EVENTS,
            (None, Some(_)) => LAST_EVENTS,
            (None, None) => 0,
        }
    }
}

pub(crate) struct Replayer<'a> {
    extensions: &'a Extensions,
    question: Question,
    /// Stands in for every recorded world.
    other_world: Option<Arc<Content>>,
    /// The latest last.
    cached_worlds: VecDeque<(PathBuf, Arc<Content>)>,
}

impl<'a> Replayer<'a> {
    pub(crate) fn new(
        extensions: &'a Extensions,
        other_world: Option<Arc<Content>>,
        question: Question,
    ) -> Self {
        Self { extensions, question, other_world, cached_worlds: VecDeque::new() }
    }

    /// `progress` hears how many of the file's bytes are done. `None` for a layer of another zone.
    pub(crate) fn replay(
        &mut self,
        path: &Path,
        progress: &mut dyn FnMut(u64),
    ) -> Option<LayerReport> {
        let mut report = LayerReport { file: path.to_owned(), ..LayerReport::default() };
        let result = match File::open(path).and_then(|file| BlockReader::new(BufReader::new(file)))
        {
            Ok(blocks) => self.read(
                &mut Records { blocks, block: Vec::new(), taken: 0, is_foreign: false },
                &mut report,
                progress,
            ),
            Err(cause) => Err(Stop::Damaged { cause: BlockError::from(cause).to_string() }),
        };
        report.stop = result.err()?;
        Some(report)
    }

    /// Ends with why it stopped, unless the layer is passed over.
    fn read(
        &mut self,
        records: &mut Records<impl Read>,
        report: &mut LayerReport,
        progress: &mut dyn FnMut(u64),
    ) -> Result<(), Stop> {
        let (theirs, ours): (Provenance, _) =
            (records.next()?, Provenance::of_this_build(self.extensions));
        records.is_foreign = !theirs.has_the_simulation_of(&ours);
        report.other_build = if records.is_foreign {
            let [theirs, ours] =
                [&theirs, &ours].map(|build| format!("{} {}", build.version, build.simulation));
            Some(format!(
                "recorded by a build whose simulation differs ({theirs}, and this is {ours})"
            ))
        } else {
            (theirs.rules != ours.rules).then(|| {
                format!("recorded under {}, and replayed under {}", theirs.rules, ours.rules)
            })
        };
        let Start { opening, world } = records.next()?;
        (report.zone, report.layer) = (opening.zone.clone(), opening.layer);
        if self.question.zone.as_ref().is_some_and(|zone| *zone != opening.zone) {
            return Ok(());
        }
        let simulation = Simulation::open(opening, self.world(world, report)?, self.extensions);
        let simulation = simulation
            .ok_or_else(|| diverged("the zone", "it opens", "the world has no such zone"))?;
        let mut run =
            Run { simulation, witness: TickWitness::default(), unmatched: VecDeque::new() };
        run.unmatched.extend(run.witness.look(run.simulation.view()));
        let stop = loop {
            if let Err(stop) = self.step(&mut run, records, report) {
                break stop;
            }
            if records.taken == records.block.len() {
                progress(records.blocks.offset());
            }
        };
        // After a panic, the state may not hold together.
        let _ =
            catch_unwind(AssertUnwindSafe(|| self.conclude(&stop, run.simulation.view(), report)));
        Err(stop)
    }

    fn step(
        &mut self,
        run: &mut Run,
        records: &mut Records<impl Read>,
        report: &mut LayerReport,
    ) -> Result<(), Stop> {
        let input = match records.next()? {
            Record::Outcome(recorded) => return run.compare(Some(&recorded)),
            Record::Panicked => return Err(Stop::Panicked { message: None }),
            Record::Closed => return run.compare(None).and(Err(Stop::Closed)),
            Record::Reload(world) => Input::Reload(self.world(world, report)?),
            Record::Input(input) => input,
        };
        run.compare(None)?;
        match input {
            Input::Tick if self.question.until == Some(run.simulation.view().scene().tick()) => {
                return Err(Stop::Until);
            }
            Input::Time(now) if report.from.is_none() => {
                report.from = Some(time_of_day(now.unix_ms))
            }
            _ => {}
        }
        let applied = catch_unwind(AssertUnwindSafe(|| {
            run.apply(input, |event, view| self.note(event, view, report))
        }));
        applied.map_err(|panic| {
            let text = panic
                .downcast_ref::<String>()
                .map(String::as_str)
                .or(panic.downcast_ref().copied());
            let message = text.unwrap_or("no message").to_owned();
            match records.next() {
                Ok(Record::Panicked) => Stop::Panicked { message: Some(message) },
                _ => diverged(
                    "what happens next",
                    "the game goes on",
                    &format!("it panics: {message}"),
                ),
            }
        })
    }

    fn note(&self, event: &Event, view: View<'_>, report: &mut LayerReport) {
        let (scene, kept) = (view.scene(), self.question.events_to_keep());
        if kept == 0
            || ![event.actor(), event.target()].iter().any(|&id| self.question.is_about(id, scene))
        {
            return;
        }
        if report.events.len() == kept {
            report.events.pop_front();
            report.earlier_events += 1;
        }
        report.events.push_back(EventLine {
            tick: scene.tick(),
            time: time_of_day(view.unix_ms()),
            text: describe::event(event, view),
        });
    }

    fn conclude(&self, stop: &Stop, view: View<'_>, report: &mut LayerReport) {
        let (scene, is_about_one) = (view.scene(), self.question.entity.is_some());
        report.ticks = scene.tick();
        report.to = report.from.as_ref().map(|_| time_of_day(view.unix_ms()));
        if is_about_one || *stop == Stop::Until || self.question.until == Some(scene.tick()) {
            let asked =
                scene.bodies().ids().into_iter().filter(|&id| self.question.is_about(id, scene));
            report.entities = asked.map(|id| EntityReport::of(id, is_about_one, view)).collect();
        } else {
            (report.events, report.earlier_events) = Default::default();
        }
    }

    fn world(&mut self, number: u32, report: &LayerReport) -> Result<Arc<Content>, Stop> {
        let path = report.file.with_file_name(world_name(number));
        let cached =
            self.cached_worlds.iter().find(|(file, _)| *file == path).map(|(_, content)| content);
        if let Some(content) = self.other_world.as_ref().or(cached) {
            return Ok(content.clone());
        }
        let content =
            Arc::new(worlds::load(&path, &self.extensions.vocabulary()).map_err(|why| {
                let cause = format!("its world {} {why}", world_name(number));
                if matches!(why, WorldError::Refused(_)) {
                    Stop::OtherBuild { cause }
                } else {
                    Stop::Damaged { cause }
                }
            })?);
        if self.cached_worlds.len() == CACHED_WORLDS {
            self.cached_worlds.pop_front();
        }
        self.cached_worlds.push_back((path, content.clone()));
        Ok(content)
    }
}

fn diverged(what: &str, recorded: &str, replayed: &str) -> Stop {
    Stop::Diverged { what: what.into(), recorded: recorded.into(), replayed: replayed.into() }
}

/// A simulation, and what it has done that the recording has yet to confirm.
struct Run {
    simulation: Simulation,
    witness: TickWitness,
    unmatched: VecDeque<Outcome>,
}

impl Run {
    fn apply(&mut self, input: Input, mut hear: impl FnMut(&Event, View<'_>)) {
        let is_tick = matches!(input, Input::Tick);
        self.simulation.apply(input);
        while let Some(output) = self.simulation.poll_output() {
            self.unmatched.push_back(Outcome::of_output(&output, self.simulation.view()));
            if let Output::Happened(event) = &output {
                hear(event, self.simulation.view());
            }
        }
        if is_tick {
            self.unmatched.extend(self.witness.look(self.simulation.view()));
        }
    }

    /// With `None`, the recording has no more outcomes of the last input.
    fn compare(&mut self, recorded: Option<&Outcome>) -> Result<(), Stop> {
        match self.unmatched.pop_front() {
            replayed if replayed.as_ref() == recorded => Ok(()),
            replayed => {
                Err(difference::explain(recorded, replayed.as_ref(), self.simulation.view()))
            }
        }
    }
}

struct Records<R> {
    blocks: BlockReader<R>,
    block: Vec<u8>,
    taken: usize,
    /// Another simulation wrote it, so what cannot be decoded is no sign of damage.
    is_foreign: bool,
}

impl<R: Read> Records<R> {
    fn next<T: DeserializeOwned>(&mut self) -> Result<T, Stop> {
        while self.taken == self.block.len() {
            (self.block, self.taken) = match self.blocks.next_block() {
                Ok(Some(block)) => (block, 0),
                Ok(None) | Err(BlockError::CutOff) => return Err(Stop::CutOff),
                Err(cause) => return Err(Stop::Damaged { cause: cause.to_string() }),
            };
        }
        match postcard::take_from_bytes(&self.block[self.taken..]) {
            Ok((value, rest)) => {
                self.taken = self.block.len() - rest.len();
                Ok(value)
            }
            Err(_) if self.is_foreign => {
                Err(Stop::OtherBuild { cause: "its records have another form".into() })
            }
            Err(_) => {
                Err(Stop::Damaged { cause: BlockError::Damaged(self.blocks.offset()).to_string() })
            }
        }
    }
}
