//! The HTTP address: the playable page, and `/ws`, which turns into a game connection.

use std::convert::Infallible;
use std::io;
use std::net::IpAddr;
use std::sync::Mutex;

use axum::body::Body;
use axum::http::{HeaderValue, Method, Request, StatusCode, header};
use axum::response::{IntoResponse, Response};
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use percent_encoding::percent_decode_str;
use tokio::time::Instant;
use tokio_tungstenite::tungstenite::Error;
use tokio_tungstenite::tungstenite::error::ProtocolError;
use tokio_tungstenite::tungstenite::handshake::server::create_response_with_body;
use zoneline_content::Content;

use super::deadline::Deadline;
use super::warnings::Warnings;
use crate::net::{Permit, Stream, WebSocket, Wire, forwarded_client};
use crate::pages;
use crate::process::Services;
use crate::settings::Settings;
use crate::sync::lock;

/// Room for the cookies of a studio's other sites.
pub(super) const MAX_HEAD_BYTES: usize = 32_768;
const WEBSOCKET_PATH: &str = "/ws";
const SUBPROTOCOL: &str = "zoneline";
const FORWARDED_FOR: &str = "x-forwarded-for";

/// A connection that has yet to reach the lobby.
pub(super) struct Visitor {
    pub(super) permit: Permit,
    /// By when it must have logged in.
    pub(super) deadline: Instant,
    /// The listed proxy that it comes from, which is to say who the client is.
    pub(super) proxy: Option<IpAddr>,
    pub(super) warnings: Warnings,
}

impl Visitor {
    /// A proxy may send many clients' requests down one connection, so each starts it anew.
    fn identify(
        &mut self,
        request: &Request<Incoming>,
        settings: &Settings,
    ) -> Result<(), (StatusCode, String)> {
        let Some(proxy) = self.proxy else { return Ok(()) };
        self.deadline = Instant::now() + settings.limits.time_to_log_in();
        let headers = request.headers();
        // A health check has no client.
        let is_own = !headers.contains_key(FORWARDED_FOR) && request.uri().path() != WEBSOCKET_PATH;
        let lines = headers.get_all(FORWARDED_FOR).into_iter().map(HeaderValue::as_bytes);
        let client = forwarded_client(lines, |address| settings.server.is_proxy(address));
        let Some(client) = client.or(is_own.then_some(proxy)) else {
            let why = "X-Forwarded-For is missing or malformed";
            self.warnings.turned_away(format_args!("{proxy} is in server.proxies, but {why}"));
            return Err((StatusCode::BAD_REQUEST, format!("{why}\n")));
        };
        self.permit.count_for(client, settings).map_err(|why| {
            self.warnings.turned_away(format_args!("{why} ({client})"));
            (StatusCode::SERVICE_UNAVAILABLE, format!("{why}\n"))
        })
    }
}

/// Answers requests until the client leaves or upgrades, or its time is up.
pub(super) async fn serve(
    stream: Stream,
    services: &Services,
    is_allowed: bool,
    visitor: &mut Visitor,
) -> io::Result<Option<Wire>> {
    let deadline = Deadline::at(visitor.deadline);
    let (upgrade, visitor) = (Mutex::new(None), Mutex::new(visitor));
    let answer = |mut request: Request<Incoming>| {
        let visitor = &mut *lock(&visitor);
        let response = match visitor.identify(&request, &services.settings()) {
            Err((status, why)) => (status, [(header::CONNECTION, "close")], why).into_response(),
            Ok(()) if is_allowed => route(&request, &services.content()),
            Ok(()) => (StatusCode::BAD_REQUEST, "This server takes only https:// and wss://.\n")
                .into_response(),
        };
        deadline.set(visitor.deadline);
        if response.status() == StatusCode::SWITCHING_PROTOCOLS {
            *lock(&upgrade) = Some(hyper::upgrade::on(&mut request));
        }
        std::future::ready(Ok::<_, Infallible>(response))
    };
    let connection = http1::Builder::new()
        .max_buf_size(MAX_HEAD_BYTES)
        .serve_connection(TokioIo::new(stream), service_fn(answer));
    let served = deadline.bound(connection.with_upgrades()).await;
    served.ok_or(io::ErrorKind::TimedOut)?.map_err(io::Error::other)?;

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
        WEBSOCKET_PATH => accept_websocket(request),
        path => match path.strip_prefix("/scenery/") {
            Some(zone) => scenery(&percent_decode_str(zone).decode_utf8_lossy(), content),
            None => pages::play(path),
        },
    }
}

fn accept_websocket(request: &Request<Incoming>) -> Response {
    let mut response = match create_response_with_body(request, Body::empty) {
        Ok(response) => response,
        Err(Error::Protocol(ProtocolError::MissingSecWebSocketVersionHeader)) => {
            let headers = [(header::SEC_WEBSOCKET_VERSION, "13"), (header::UPGRADE, "websocket")];
            let why = "/ws speaks version 13 of WebSocket.\n";
            return (StatusCode::UPGRADE_REQUIRED, headers, why).into_response();
        }
        Err(cause) => {
            let why = format!("/ws takes WebSocket clients: {cause}\n");
            return (StatusCode::BAD_REQUEST, why).into_response();
        }
    };
    let lines = request.headers().get_all(header::SEC_WEBSOCKET_PROTOCOL).into_iter();
    let mut offered = lines.filter_map(|line| line.to_str().ok()).flat_map(|line| line.split(','));
    if offered.any(|name| name.trim() == SUBPROTOCOL) {
        let chosen = HeaderValue::from_static(SUBPROTOCOL);
        response.headers_mut().insert(header::SEC_WEBSOCKET_PROTOCOL, chosen);
    }
    response
}

fn scenery(zone: &str, content: &Content) -> Response {
    let headers = [(header::CONTENT_TYPE, "application/json"), (header::CACHE_CONTROL, "no-cache")];
    match content.zone_named(zone).and_then(|id| content.zone(id).scenery.clone()) {
        Some(json) => (headers, json).into_response(),
        None => (StatusCode::NOT_FOUND, "No zone of that name has a map.\n").into_response(),
    }
}
