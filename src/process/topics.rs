//! What is published for one layer, until its thread takes it.

use std::collections::BTreeSet;

use zoneline_sim::Publication;

const MAX_WAITING: usize = 1024;

#[derive(Default)]
pub(super) struct TopicInbox {
    subscribed: BTreeSet<String>,
    waiting: Vec<Publication>,
}

pub(super) enum Delivery {
    Unwanted,
    /// The layer has yet to be told that something waits.
    First,
    Further,
    Lost,
}

impl TopicInbox {
    pub(super) fn subscribe(&mut self, topic: String) {
        self.subscribed.insert(topic);
    }

    pub(super) fn deliver(&mut self, publication: &Publication) -> Delivery {
        match self.waiting.len() {
            _ if !self.subscribed.contains(&publication.topic) => Delivery::Unwanted,
            MAX_WAITING.. => Delivery::Lost,
            before => {
                self.waiting.push(publication.clone());
                if before == 0 { Delivery::First } else { Delivery::Further }
            }
        }
    }

    pub(super) fn take(&mut self) -> Vec<Publication> {
        std::mem::take(&mut self.waiting)
    }
}
