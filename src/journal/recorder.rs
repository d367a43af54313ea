//! A simulation whose inputs and outcomes are written down as they pass through its door.

use std::mem;
use std::sync::Arc;

use serde::Serialize;
use zoneline_content::Content;
use zoneline_proto::ClientMessage;
use zoneline_sim::{Extensions, Input, Opening, Output, Simulation, View};

use super::handle::Journal;
use super::outcomes::{Outcome, TickWitness};
use super::queue::{Chunk, Recording};
use super::records::{self, Provenance, Record, Start};

/// A kill loses what has not been handed to the writer: at most this share of a second's ticks.
const CHUNKS_A_SECOND: u32 = 4;
const CHUNK_BYTES: usize = 256 << 10;

pub(crate) struct RecordedSimulation {
    simulation: Simulation,
    /// `None` without a journal, and once the recording has ended.
    recorder: Option<Recorder>,
    /// Keeps a recording that has ended from being deleted while its layer is open.
    _open: Option<Arc<Recording>>,
}

impl RecordedSimulation {
    /// `None` if the world has no such zone.
    pub(crate) fn open(
        opening: Opening,
        content: Arc<Content>,
        extensions: &Extensions,
        journal: Option<&Journal>,
    ) -> Option<Self> {
        let simulation = Simulation::open(opening.clone(), content.clone(), extensions)?;
        let mut recorder =
            journal.map(|journal| Recorder::new(journal.clone(), opening, &content, extensions));
        recorder.iter_mut().for_each(|recorder| recorder.look(simulation.view()));
        Some(Self {
            simulation,
            _open: recorder.as_ref().map(|recorder| recorder.recording.clone()),
            recorder,
        })
    }

    /// Take all of its outputs before the next input.
    pub(crate) fn apply(&mut self, input: Input) {
        self.simulation.apply(match &mut self.recorder {
            Some(recorder) => recorder.input(input),
            None => input,
        });
    }

    pub(crate) fn poll_output(&mut self) -> Option<Output> {
        let (output, view) = (self.simulation.poll_output(), self.simulation.view());
        let Some(recorder) = &mut self.recorder else { return output };
        if let Some(output) = &output {
            recorder.append(&Record::Outcome(Outcome::of_output(output, view)));
        }
        let has_ticked = output.is_none() && mem::take(&mut recorder.has_ticked);
        if has_ticked {
            recorder.look(view);
        }
        let ticks_a_chunk = || view.scene().zone().tick_hz.div_ceil(CHUNKS_A_SECOND).into();
        if recorder.bytes.len() >= CHUNK_BYTES
            || (has_ticked && view.scene().tick().is_multiple_of(ticks_a_chunk()))
        {
            self.flush();
        }
        output
    }

    pub(crate) fn view(&self) -> View<'_> {
        self.simulation.view()
    }

    /// Hands what has been recorded to the writer.
    pub(crate) fn flush(&mut self) {
        self.recorder.take_if(|recorder| !recorder.flush());
    }
}

struct Recorder {
    journal: Journal,
    recording: Arc<Recording>,
    witness: TickWitness,
    has_ticked: bool,
    /// The next chunk.
    worlds: Vec<(u32, Arc<Content>)>,
    bytes: Vec<u8>,
}

impl Recorder {
    fn new(
        journal: Journal,
        opening: Opening,
        content: &Arc<Content>,
        extensions: &Extensions,
    ) -> Self {
        let recording = journal.new_recording(&opening.zone, opening.layer);
        let (witness, worlds, bytes) = Default::default();
        let mut recorder = Self { journal, recording, witness, has_ticked: false, worlds, bytes };
        let world = recorder.name_world(content);
        recorder.append(&(Provenance::of_this_build(extensions), Start { opening, world }));
        recorder
    }

    /// Returns the input as a replay will get it.
    fn input(&mut self, mut input: Input) -> Input {
        match &mut input {
            Input::Reload(content) => {
                let world = self.name_world(content);
                self.append(&Record::Reload(world));
                return input;
            }
            Input::Message { message, .. } => make_recordable(message),
            Input::Tick => self.has_ticked = true,
            _ => {}
        }
        let record = Record::Input(input);
        self.append(&record);
        let Record::Input(input) = record else { unreachable!("it was made just now") };
        input
    }

    fn look(&mut self, view: View<'_>) {
        self.witness.look(view).for_each(|outcome| self.append(&Record::Outcome(outcome)));
    }

    fn name_world(&mut self, content: &Arc<Content>) -> u32 {
        let number = self.journal.world_number(content);
        self.worlds.push((number, content.clone()));
        number
    }

    fn append(&mut self, value: &impl Serialize) {
        records::append(&mut self.bytes, value);
    }

    /// Returns whether the recording goes on.
    fn flush(&mut self) -> bool {
        if self.bytes.is_empty() {
            return true;
        }
        let (worlds, bytes) = (mem::take(&mut self.worlds), mem::take(&mut self.bytes));
        self.journal.hand_over(Chunk { recording: self.recording.clone(), worlds, bytes })
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        self.append(&if std::thread::panicking() { Record::Panicked } else { Record::Closed });
        self.flush();
    }
}

/// Takes out a password or a token, which the game refuses unread, and what encoding would lose,
/// such as the sign of a zero.
fn make_recordable(message: &mut ClientMessage) {
    let is_secret = matches!(message, ClientMessage::LoginReq(_) | ClientMessage::ResumeReq(_));
    let body = if is_secret { Vec::new() } else { message.encode_to_vec() };
    if let Ok(Some(decoded)) = ClientMessage::decode(message.opcode(), &body) {
        *message = decoded;
    }
}
