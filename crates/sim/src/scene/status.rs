//! A body's status, and whether observers have yet to hear of it.

use core::mem;

use zoneline_proto::Status;

#[derive(Default)]
pub(super) struct ShownStatus {
    status: Status,
    has_changed: bool,
    /// The last step found it changed.
    is_news: bool,
}

impl ShownStatus {
    pub(super) fn status(&self) -> &Status {
        &self.status
    }

    pub(super) fn is_news(&self) -> bool {
        self.is_news
    }

    pub(super) fn set(&mut self, status: Status) {
        self.has_changed |= status != self.status;
        self.status = status;
    }

    pub(super) fn is_restless(&self) -> bool {
        self.has_changed || self.is_news
    }

    pub(super) fn step(&mut self) {
        self.is_news = mem::take(&mut self.has_changed);
    }
}
