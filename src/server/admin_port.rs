//! The connections of the admin address: only so many, and none that keeps the server waiting.

use std::convert::Infallible;
use std::net::SocketAddr;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use axum::body::{Body, HttpBody};
use axum::extract::ConnectInfo;
use axum::http::Request;
use axum::{BoxError, Router};
use futures_util::{StreamExt, stream};
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::TokioIo;
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio::time::{Instant, timeout_at};
use zoneline_model::{ErrorCode, Refusal};

use super::acceptor::{Speaks, accept, say_no};
use super::deadline::Deadline;
use super::http::MAX_HEAD_BYTES;
use super::warnings::Warnings;
use crate::process::Services;

const MAX_CONNECTIONS: usize = 256;
/// For a request to come, and again for its body.
const PATIENCE: Duration = Duration::from_secs(10);
/// A large answer gets the time that it takes at this rate, too.
const SLOWEST_BYTES_A_SECOND: u64 = 32_768;
const FULL: Refusal = Refusal::fixed(ErrorCode::Busy, "the admin address has too many requests");

pub(super) async fn serve(
    listener: TcpListener,
    router: Router,
    services: Arc<Services>,
    mut stopping: watch::Receiver<bool>,
) {
    let (mut tasks, mut deadlines) = (JoinSet::new(), Vec::<Deadline>::new());
    let warnings = Warnings::default();
    loop {
        let (socket, from) = tokio::select! {
            accepted = accept(&listener, &warnings) => accepted,
            _ = stopping.wait_for(|&stopping| stopping) => break,
        };
        while tasks.try_join_next().is_some() {}
        deadlines.retain(Deadline::is_shared);
        if deadlines.len() >= MAX_CONNECTIONS && !close_the_idlest(&mut deadlines) {
            warnings.turned_away(FULL);
            say_no(socket, Speaks::Http, &FULL);
            continue;
        }
        let patience = PATIENCE.min(services.settings().limits.time_to_log_in());
        let deadline = Deadline::at(Instant::now() + patience);
        deadlines.push(deadline.clone());
        tasks.spawn(attend(socket, from, router.clone(), deadline, patience, stopping.clone()));
        // So that a request is seen before a crowd behind it makes its connection the idlest.
        tokio::task::yield_now().await;
    }
    drop((listener, router, services));
    while tasks.join_next().await.is_some() {}
}

/// Silent connections must not keep a health check out. Fails if all have a request at work.
fn close_the_idlest(deadlines: &mut Vec<Deadline>) -> bool {
    let due = deadlines.iter().enumerate().filter_map(|(index, one)| Some((one.due()?, index)));
    due.min().map(|(_, index)| deadlines.swap_remove(index).set(Instant::now())).is_some()
}

async fn attend(
    socket: TcpStream,
    from: SocketAddr,
    router: Router,
    deadline: Deadline,
    patience: Duration,
    mut stopping: watch::Receiver<bool>,
) {
    let (router, deadline) = (&TowerToHyperService::new(router), &deadline);
    let answer = |request: Request<Incoming>| async move {
        let mut request = request.map(|body| due_by(Instant::now() + patience, body));
        request.extensions_mut().insert(ConnectInfo(from));
        deadline.lift();
        let response = router.call(request).await?;
        let seconds = response.body().size_hint().lower() / SLOWEST_BYTES_A_SECOND;
        deadline.set(Instant::now() + patience + Duration::from_secs(seconds));
        Ok::<_, Infallible>(response)
    };
    let connection = http1::Builder::new()
        .max_buf_size(MAX_HEAD_BYTES)
        .serve_connection(TokioIo::new(socket), service_fn(answer));
    let mut connection = pin!(connection);
    let serve = async {
        tokio::select! {
            _ = connection.as_mut() => return,
            _ = stopping.wait_for(|&stopping| stopping) => {}
        }
        // Idle connections must close too, since each holds the store open.
        connection.as_mut().graceful_shutdown();
        let _ = connection.await;
    };
    deadline.bound(serve).await;
}

/// A body that fails if it has not all come by then.
fn due_by(due: Instant, body: Incoming) -> Body {
    Body::from_stream(stream::try_unfold(
        Body::new(body).into_data_stream(),
        move |mut rest| async move {
            let chunk = timeout_at(due, rest.next()).await?.transpose()?;
            Ok::<_, BoxError>(chunk.map(|chunk| (chunk, rest)))
        },
    ))
}
