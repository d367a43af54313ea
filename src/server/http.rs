//! The HTTP address: the playable page, and `/ws`, which turns into a game connection.

use std::convert::Infallible;
use std::io;
use std::sync::Mutex;

use axum::body::Body;
use axum::http::{Method, Request, StatusCode, header};
use axum::response::{IntoResponse, Response};
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use percent_encoding::percent_decode_str;
use tokio_tungstenite::tungstenite::handshake::server::create_response_with_body;
use zoneline_content::Content;

use crate::net::{Stream, WebSocket, Wire};
use crate::pages;
use crate::process::Services;
use crate::sync::lock;

/// Room for the cookies of a studio's other sites.
const MAX_HEAD_BYTES: usize = 32_768;

/// Answers requests until the client leaves or upgrades.
pub(super) async fn serve(
    stream: Stream,
    services: &Services,
    is_allowed: bool,
) -> io::Result<Option<Wire>> {
    let upgrade = Mutex::new(None);
    let answer = |mut request: Request<Incoming>| {
        let response = if is_allowed {
            route(&request, &services.content())
        } else {
            (StatusCode::BAD_REQUEST, "This server takes only https:// and wss://.\n")
                .into_response()
        };
        if response.status() == StatusCode::SWITCHING_PROTOCOLS {
            *lock(&upgrade) = Some(hyper::upgrade::on(&mut request));
        }
        std::future::ready(Ok::<_, Infallible>(response))
    };
    let connection = http1::Builder::new()
        .max_buf_size(MAX_HEAD_BYTES)
        .serve_connection(TokioIo::new(stream), service_fn(answer));
    connection.with_upgrades().await.map_err(io::Error::other)?;

    let Some(upgrade) = lock(&upgrade).take() else {
        return Ok(None);
    };
    // Taken out of hyper's wrapper, since only the bare stream can change thread.
    let parts = upgrade.await.map_err(io::Error::other)?.downcast::<TokioIo<Stream>>();
    let parts = parts.map_err(|_| io::Error::other("the upgrade has another stream"))?;
    let limits = services.settings().limits;
    let websocket = WebSocket::new(parts.io.into_inner(), &parts.read_buf, &limits);
    Ok(Some(Wire::WebSocket(Box::new(websocket))))
}

fn route(request: &Request<Incoming>, content: &Content) -> Response {
    match request.uri().path() {
        _ if !matches!(*request.method(), Method::GET | Method::HEAD) => {
            StatusCode::METHOD_NOT_ALLOWED.into_response()
        }
        "/ws" => create_response_with_body(request, Body::empty).unwrap_or_else(|cause| {
            (StatusCode::BAD_REQUEST, format!("/ws takes WebSocket clients: {cause}\n"))
                .into_response()
        }),
        path => match path.strip_prefix("/scenery/") {
            Some(zone) => scenery(&percent_decode_str(zone).decode_utf8_lossy(), content),
            None => pages::play(path),
        },
    }
}

fn scenery(zone: &str, content: &Content) -> Response {
    let headers = [(header::CONTENT_TYPE, "application/json"), (header::CACHE_CONTROL, "no-cache")];
    match content.zone_named(zone).and_then(|id| content.zone(id).scenery.clone()) {
        Some(json) => (headers, json).into_response(),
        None => (StatusCode::NOT_FOUND, "No zone of that name has a map.\n").into_response(),
    }
}
