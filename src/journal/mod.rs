//! Recording each layer's inputs and outcomes, and running them again.
//!
//! A journal's folder has a folder for each run of a server, with a recording for each layer and a
//! file for each version of the world.

mod blocks;
mod describe;
mod difference;
mod folder;
#[cfg(feature = "internals")]
pub(crate) mod fuzzing;
mod handle;
mod outcomes;
mod queue;
mod recorder;
mod records;
mod replay;
mod report;
mod shelf;
mod worlds;
mod writer;

pub(crate) use folder::find_recordings;
pub(crate) use handle::Journal;
pub(crate) use recorder::RecordedSimulation;
pub(crate) use replay::{Question, Replayer};
pub(crate) use report::{LayerReport, Stop};

#[cfg(test)]
mod tests;
