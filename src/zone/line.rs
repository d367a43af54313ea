//! A player's connection with its view, on whichever thread serves its socket.

use std::task::{Context, Poll};

use zoneline_sim::{ByteBudget, Entry, Observer, Relief, Replicator, Snapshot};

use crate::net::{Connection, End, Incoming};
use crate::process::UpdateCounts;

/// What holds for every update of one tick.
#[derive(Clone, Copy)]
pub(super) struct Allowance {
    /// The zone is past its time.
    pub(super) is_overloaded: bool,
    pub(super) bytes_a_second: u32,
}

pub(super) struct Line {
    pub(super) connection: Connection,
    observer: Observer,
    budget: ByteBudget,
}

impl Line {
    pub(super) fn new(connection: Connection, entry: Entry) -> Self {
        Self {
            observer: observer_for(&connection, entry),
            connection,
            budget: ByteBudget::default(),
        }
    }

    pub(super) fn reset_view(&mut self, entry: Entry) {
        self.observer = observer_for(&self.connection, entry);
    }

    /// Reads what a turn or an update will. Between two visits the kernel's socket work has
    /// pushed a line out of the cache, and done for several in a row, those misses overlap.
    pub(super) fn warm(&self) {
        self.connection.warm();
        std::hint::black_box(self.budget.is_spent());
    }

    pub(super) fn warm_view(&self) {
        std::hint::black_box(self.observer.warm());
    }

    /// `None` is a sign of life that the game need not see.
    pub(super) fn poll_hear(
        &mut self,
        context: &mut Context<'_>,
    ) -> Poll<Result<Option<Incoming>, End>> {
        self.connection.poll_hear(context).map_ok(|heard| {
            heard.filter(|it| !matches!(it, (0, Ok(message)) if self.observer.absorbs(message)))
        })
    }

    pub(super) fn flush(&mut self, context: &mut Context<'_>) -> Result<(), End> {
        match self.connection.poll_flush(context) {
            Poll::Ready(result) => result,
            Poll::Pending => Ok(()),
        }
    }

    /// Encodes the player's update of this tick, and returns whether there is anything to write.
    pub(super) fn take_update(
        &mut self,
        replicator: &mut Replicator,
        snapshot: &Snapshot,
        Allowance { is_overloaded, bytes_a_second }: Allowance,
        counts: &mut UpdateCounts,
    ) -> bool {
        let relief = self.budget.relief(is_overloaded, bytes_a_second, snapshot.tick_hz());
        let connection = &mut self.connection;
        let mut bytes = match connection.is_dropped() {
            true => 0,
            false => connection
                .add_pushes(|out| replicator.update(snapshot, &mut self.observer, relief, out)),
        };
        if let Some(max_bytes) = connection.datagram_bytes() {
            replicator.send_datagrams(snapshot, &mut self.observer, max_bytes, |frame| {
                bytes += frame.len();
                connection.send_datagram(frame);
            });
        }
        self.budget.spend(bytes, bytes_a_second, snapshot.tick_hz());
        connection.count_traffic(&mut counts.traffic);
        counts.byte_relief += u64::from(matches!(relief, Relief::Bytes { .. }));
        counts.time_relief += u64::from(relief == Relief::Time);
        connection.has_unsent()
    }
}

fn observer_for(connection: &Connection, entry: Entry) -> Observer {
    Observer::new(entry, connection.datagram_bytes().is_some(), connection.takes_packed_blows)
}
