//! When a layer's thread does what: wait, read, tick, write, and rest.

use std::mem;
use std::pin::pin;
use std::time::Duration;

use futures_util::future::OptionFuture;
use tokio::time::{Instant, sleep, sleep_until};

use super::host::{Course, LayerHost};
use super::pace::{BUSY_TURNS, GATHER_FOR};
use crate::process::Mail;

/// A zone that falls further behind than this lets the time go, and does not race to catch up.
const MAX_TICKS_BEHIND: u32 = 4;
/// Then the players who are already here get their turn.
const MAIL_A_TURN: usize = 64;
/// How soon an empty layer looks again whether it can close.
const CLOSE_RETRY: Duration = Duration::from_millis(100);

pub(super) async fn run(mut host: LayerHost, mailbox: &flume::Receiver<Mail>) {
    let (ready, handle) = (host.ready_list(), host.handle());
    let mut stop = pin!(handle.stopped());
    let mut next_tick = pin!(sleep_until(Instant::now()));
    let mut closing_time = pin!(sleep(host.template().linger));
    let mut next_mail = mailbox.recv_async();
    let (mut turns, mut turns_this_tick, mut is_busy) = (Vec::new(), 0, false);

    while !(host.course() == Course::Stopping && host.is_empty() && host.tasks().is_empty()) {
        let (mut first_mail, mut finished) = (None, None);
        let (was_empty, course, is_writing) = (host.is_empty(), host.course(), host.is_writing());
        let may_tick = !host.is_in_a_tick();
        let may_close =
            was_empty && (handle.layer != 0 || matches!(course, Course::Closing { .. }));
        let alarm =
            OptionFuture::from(host.alarm().map(|due| sleep_until(due.max(next_tick.deadline()))));
        host.rest();
        tokio::select! {
            biased;
            () = &mut stop, if course != Course::Stopping => host.stop(),
            Some(done) = host.tasks().join_next() => finished = done.ok(),
            mail = &mut next_mail => {
                first_mail = mail.ok();
                next_mail = mailbox.recv_async();
            }
            () = std::future::ready(()), if is_writing => {}
            () = ready.changed() => {}
            () = &mut next_tick, if may_tick && !was_empty => {}
            () = &mut closing_time, if may_close => {
                if host.retire() {
                    return;
                }
                closing_time.as_mut().reset(Instant::now() + CLOSE_RETRY);
            }
            Some(()) = alarm, if may_tick => {}
        }
        let now = host.wake();

        while let Some(done) = finished.take().or_else(|| host.tasks().try_join_next()?.ok()) {
            host.finish(done);
        }
        let tasks_before = host.tasks().len();
        if let Some(first) = first_mail {
            std::iter::once(first)
                .chain(mailbox.try_iter())
                .take(MAIL_A_TURN)
                .for_each(|mail| host.read_mail(mail));
        }
        ready.take_into(&mut turns);
        turns_this_tick += turns.len();
        host.serve_all(&turns);
        turns.clear();
        if host.is_empty() && matches!(host.course(), Course::Closing { .. }) {
            let soon = closing_time.deadline().min(now + CLOSE_RETRY);
            closing_time.as_mut().reset(soon);
        } else if host.is_empty() && !was_empty {
            closing_time.as_mut().reset(now + host.template().linger);
        }

        let due = next_tick.deadline();
        let has_cause = !host.is_empty() || host.alarm().is_some_and(|due| due <= now);
        if due <= now && !host.is_in_a_tick() && has_cause {
            is_busy = mem::take(&mut turns_this_tick) >= BUSY_TURNS;
            host.tick();
            let period = Duration::from_secs(1) / host.template().tick_hz;
            let is_far_behind = was_empty || now > due + period * MAX_TICKS_BEHIND;
            next_tick.as_mut().reset(if is_far_behind { now } else { due } + period);
        }
        host.nudge_threads();
        let has_written = host.write_some_updates();
        // A new task, such as a handoff, starts only once this one yields.
        let has_new_task = host.tasks().len() != tasks_before;
        if is_busy && !has_new_task && !host.is_writing() && !host.is_empty() && mailbox.is_empty()
        {
            ready.rest_until(next_tick.deadline().min(Instant::now() + GATHER_FOR));
        }
        // Sockets and tasks get their turn only while this task is not running.
        if has_written || !ready.is_empty() {
            tokio::task::yield_now().await;
        }
    }
}
