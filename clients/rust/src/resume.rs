//! Finding the way back to a session: after a drop, or to the node that a redirect names.

use std::future::poll_fn;
use std::time::Duration;

use tokio::time::{Instant, sleep, timeout};
use zoneline_proto::{CResumeReq, ErrorCode, Kind, PROTOCOL_VERSION, SResumeRes, frame};

use crate::calls::{check_reply, decode};
use crate::endpoint::Endpoint;
use crate::link::Link;
use crate::state::{Line, Session, parse};
use crate::wire::Wire;
use crate::{Error, Event};

/// A node that is frozen still accepts connections, so there must be time left to try the others.
const ATTEMPT_TIMEOUT: Duration = Duration::from_secs(2);
const MAX_ATTEMPT_TIMEOUT: Duration = Duration::from_secs(16);
const FIRST_PAUSE: Duration = Duration::from_millis(50);
const MAX_PAUSE: Duration = Duration::from_secs(1);

/// Gives the link a new connection, and returns where to. `known` are the endpoints that have worked.
pub(crate) async fn find_way_back(
    link: &Link,
    mut session: Session,
    known: [&Endpoint; 2],
    mut failure: Error,
) -> Result<Endpoint, Error> {
    let started = Instant::now();
    if let Some(redirect) = session.redirect.take() {
        let target = known[0].sibling(&redirect.url);
        let target = target.ok_or(Error::Protocol(format!("a redirect to {}", redirect.url)))?;
        match attempt(link, &target, &redirect.ticket, rand::random(), ATTEMPT_TIMEOUT * 2).await {
            Ok((line, _)) => {
                adopt(link, line, session, false);
                return Ok(target);
            }
            Err(error) if session.token.is_empty() => return Err(error),
            Err(error) => link.state().tell(|| Event::Disconnected(error)),
        }
    }

    let mut endpoints = Vec::new();
    let others = session.endpoints.iter().filter_map(|url| known[0].sibling(url));
    for endpoint in known.into_iter().cloned().chain(others) {
        if !endpoints.contains(&endpoint) {
            endpoints.push(endpoint);
        }
    }
    if matches!(failure, Error::Timeout) {
        // The one that fell silent is the least likely to answer.
        endpoints.rotate_left(1);
    }
    let (attempt_id, mut pause) = (rand::random(), FIRST_PAUSE);
    let mut patience = vec![ATTEMPT_TIMEOUT; endpoints.len()];
    for index in (0..endpoints.len()).cycle() {
        match attempt(link, &endpoints[index], &session.token, attempt_id, patience[index]).await {
            Ok((line, reply)) => {
                adopt(link, line, Session { token: reply.resume_token, ..session }, true);
                return Ok(endpoints.swap_remove(index));
            }
            Err(error) if !is_worth_another_try(&error) => return Err(error),
            Err(error) => failure = error,
        }
        if matches!(failure, Error::Timeout) {
            patience[index] = MAX_ATTEMPT_TIMEOUT.min(patience[index] * 2);
        }
        if started.elapsed() >= link.options.resume_for {
            break;
        }
        // Spread out, so that a restarted server does not meet all its players at one instant.
        sleep(pause.mul_f32(rand::random_range(0.5..1.0))).await;
        pause = MAX_PAUSE.min(pause * 2);
    }
    Err(failure)
}

fn is_worth_another_try(error: &Error) -> bool {
    use ErrorCode as C;
    match error {
        Error::Refused { code, .. } => matches!(
            code,
            C::Busy
                | C::RateLimited
                | C::OutcomeUnknown
                | C::ZoneFull
                | C::ZoneUnavailable
                | C::ShuttingDown
                | C::Idle
        ),
        Error::Protocol(_) | Error::Invalid(_) => false,
        _ => true,
    }
}

async fn attempt(
    link: &Link,
    endpoint: &Endpoint,
    token: &str,
    attempt_id: [u8; 16],
    patience: Duration,
) -> Result<(Line, SResumeRes), Error> {
    let exchange = async {
        let mut line = Line::new(Wire::open(endpoint, link.options.roots_pem.as_deref()).await?);
        let (token, attempt_id) = (token.into(), attempt_id.into());
        let crate::Options { client_build, packed_blows, .. } = link.options;
        let request = CResumeReq {
            protocol_version: PROTOCOL_VERSION,
            token,
            attempt_id,
            client_build,
            packed_blows,
        };
        frame::encode(&mut line.unsent, 1, &request);
        poll_fn(|context| line.wire.poll_flush(&mut line.unsent, context)).await?;
        loop {
            let Some(frame) = parse(&line.inbox)? else {
                poll_fn(|context| line.wire.poll_read(&mut line.inbox, context)).await?;
                continue;
            };
            // A later server may push a message of its own first.
            let is_known = frame.request_id != 0 || Kind::of(frame.opcode).is_some();
            let reply = is_known.then(|| check_reply(frame).and_then(decode)).transpose()?;
            let length = frame.wire_bytes();
            line.inbox.drain(..length);
            if let Some(reply) = reply {
                return Ok((line, reply));
            }
        }
    };
    timeout(patience, exchange).await.unwrap_or(Err(Error::Timeout))
}

fn adopt(link: &Link, mut line: Line, session: Session, was_dropped: bool) {
    let state = &mut *link.state();
    state.calls.resend(&mut line.unsent);
    (state.line, state.session) = (Some(line), session);
    state.timeline.unconfirmed.clear();
    state.mirror.forget_session();
    if was_dropped {
        state.resumes += 1;
        state.tell(|| Event::Resumed);
    }
}
