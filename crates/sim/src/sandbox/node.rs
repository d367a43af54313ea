//! The sandbox's side of the hooks that have no layer.

use alloc::sync::Arc;

use rand::RngExt;
use zoneline_content::Content;
use zoneline_model::prelude::*;
use zoneline_model::{Record, RecordWrite, Refusal, Rng, Transaction};

use super::memory_store::MemoryStore;
use crate::api::WorldAccess;
use crate::door::{Diagnostic, Publication};

pub(super) struct SandboxAccess<'a> {
    pub(super) content: &'a Arc<Content>,
    pub(super) unix_ms: u64,
    pub(super) rng: &'a mut Rng,
    pub(super) store: &'a mut MemoryStore,
    /// For the driver to carry out afterwards.
    pub(super) published: Vec<Publication>,
    pub(super) diagnostics: Vec<Diagnostic>,
}

impl WorldAccess for SandboxAccess<'_> {
    fn content(&self) -> &Arc<Content> {
        self.content
    }

    fn unix_ms(&self) -> u64 {
        self.unix_ms
    }

    fn random(&mut self) -> f64 {
        self.rng.random()
    }

    fn publish(&mut self, publication: Publication) -> Result<(), Refusal> {
        self.published.push(publication);
        Ok(())
    }

    fn read_record(&mut self, key: &str) -> Result<Record, Refusal> {
        Ok(self.store.record(key))
    }

    fn write_record(&mut self, write: RecordWrite) -> Result<(), Refusal> {
        self.store.write_record(write)
    }

    fn commit(&mut self, transaction: Transaction) -> Result<bool, Refusal> {
        self.store.commit(&transaction, self.unix_ms)
    }

    fn report(&mut self, diagnostic: Diagnostic) {
        self.diagnostics.push(diagnostic);
    }
}
