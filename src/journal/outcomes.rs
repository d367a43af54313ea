//! What is kept of a simulation's doings, so that a replay can be compared with it.

use std::mem;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;
use zoneline_model::EntityId;
use zoneline_proto::Motion;
use zoneline_sim::{Body, MotionNews, Output, Scene, View};

use super::describe;

/// Of a longer output, only a digest is kept.
const MAX_OUTPUT_BYTES: usize = 512;

#[derive(PartialEq, Eq, Deserialize, Serialize)]
pub(super) enum Outcome {
    /// An `Output`, encoded.
    Output(Vec<u8>),
    LongOutput {
        gist: String,
        digest: [u8; 4],
    },
    /// The bodies that came, went or changed in a tick, in the order of their numbers.
    Bodies(Vec<BodyChange>),
    /// One part of the state. Each has its turn once a second, so that no tick bears them all.
    State {
        digest: [u8; 4],
    },
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize, Serialize)]
pub(super) struct BodyChange {
    pub(super) number: u32,
    /// `None` for one that is gone.
    pub(super) now: Option<BodyState>,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize, Serialize)]
pub(super) struct BodyState {
    pub(super) health: u32,
    pub(super) max_health: u32,
    /// A digest. It only has to name the entity: the state's digest catches what it misses.
    pub(super) motion: [u8; 2],
}

impl Outcome {
    pub(super) fn of_output(output: &Output, view: View<'_>) -> Self {
        let long = |bytes: &[u8]| Self::LongOutput {
            gist: describe::gist(output, view.scene()),
            digest: digest(bytes),
        };
        // The gist names its player. Encoding a catalog would take far longer than its digest.
        if let Output::Frame(_, frame) = output
            && frame.len() > MAX_OUTPUT_BYTES
        {
            return long(frame);
        }
        let bytes = postcard::to_allocvec(output).expect("every list knows its length");
        if bytes.len() <= MAX_OUTPUT_BYTES { Self::Output(bytes) } else { long(&bytes) }
    }
}

/// Takes down how a layer stands at its opening, and after each tick.
#[derive(Default)]
pub(super) struct TickWitness {
    /// By number: who had it at the last look.
    known: Vec<Option<EntityId>>,
}

impl TickWitness {
    pub(super) fn look(&mut self, view: View<'_>) -> impl Iterator<Item = Outcome> + use<> {
        let state = state_part(view.scene())
            .map(|part| Outcome::State { digest: digest(&view.state(part).1) });
        std::iter::once(Outcome::Bodies(self.changes(view.scene()))).chain(state)
    }

    fn changes(&mut self, scene: &Scene) -> Vec<BodyChange> {
        if scene.is_quiet() {
            return Vec::new();
        }
        self.known.resize(scene.bodies().id_limit(), None);
        let change = |(number, known): (u32, &mut Option<EntityId>)| {
            let (holder, body) = scene.bodies().entry(number.into()).unzip();
            let has_news = body
                .is_some_and(|body| body.health_news() || body.motion_news() != MotionNews::None);
            (mem::replace(known, holder) != holder || has_news)
                .then(|| BodyChange { number, now: body.map(state_of) })
        };
        (0..).zip(&mut self.known).filter_map(change).collect()
    }
}

/// The part of the state whose turn it is, if any's.
pub(super) fn state_part(scene: &Scene) -> Option<usize> {
    let round = u64::from(scene.zone().tick_hz).max(View::STATE_PARTS as u64);
    Some((scene.tick() % round) as usize).filter(|&part| part < View::STATE_PARTS)
}

fn state_of(body: &Body) -> BodyState {
    let Motion { x, y, heading, speed, turn_rate, duration, .. } = *body.motion();
    let motion = [x, y, heading, speed, turn_rate, duration].map(f32::to_le_bytes);
    BodyState {
        health: body.health(),
        max_health: body.max_health(),
        motion: digest(motion.as_flattened()),
    }
}

fn digest<const BYTES: usize>(bytes: &[u8]) -> [u8; BYTES] {
    let whole = xxh3_64(bytes).to_le_bytes();
    std::array::from_fn(|index| whole[index])
}
