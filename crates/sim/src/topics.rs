//! What a layer says to the rest of the world, and the topics that it listens to.

use alloc::collections::BTreeSet;
use core::time::Duration;

use serde::Serialize;
use zoneline_model::prelude::*;
use zoneline_model::{ErrorCode, Meter, Rate, Refusal, require};

use crate::bus::Bus;
use crate::clock::Clock;
use crate::door::{Output, Publication};

const MAX_SUBSCRIPTIONS: usize = 256;
const OUTGOING: Rate = Rate { per_second: 100.0, burst: 500 };

#[derive(Default, Serialize)]
pub(crate) struct Topics {
    subscribed: BTreeSet<String>,
    outgoing: Meter,
}

impl Topics {
    pub(crate) fn subscribe(&mut self, topic: &str, bus: &mut Bus) -> Result<(), Refusal> {
        Publication::new(topic, "")?;
        if !self.has(topic) {
            let has_room = self.subscribed.len() < MAX_SUBSCRIPTIONS;
            require(has_room, ErrorCode::NoRoom, "a layer listens to at most 256 topics")?;
            self.subscribed.insert(topic.to_owned());
            bus.output(Output::Subscribe(topic.to_owned()));
        }
        Ok(())
    }

    pub(crate) fn has(&self, topic: &str) -> bool {
        self.subscribed.contains(topic)
    }

    /// Every node has to carry it out, so a layer may send only so many.
    pub(crate) fn send(
        &mut self,
        output: Output,
        clock: &Clock,
        bus: &mut Bus,
    ) -> Result<(), Refusal> {
        let fits = self.outgoing.admits(1, OUTGOING, Duration::from_millis(clock.steady_ms()));
        require(
            fits,
            ErrorCode::RateLimited,
            "a layer sends the world at most 100 messages a second",
        )?;
        bus.output(output);
        Ok(())
    }
}
