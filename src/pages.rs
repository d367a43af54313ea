//! The web pages and the JavaScript SDK, which are part of the binary.

use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use include_dir::{Dir, File, include_dir};

static PLAY: Dir<'static> = include_dir!("$CARGO_MANIFEST_DIR/web/play");
static CONSOLE: Dir<'static> = include_dir!("$CARGO_MANIFEST_DIR/web/console");
static SDK: Dir<'static> = include_dir!("$CARGO_MANIFEST_DIR/clients/js/src");

/// In a cluster, the game's socket may lead to another node.
const POLICY: &str = "default-src 'self'; connect-src 'self' ws: wss:; \
    img-src 'self' data: blob:; frame-ancestors 'none'";

/// A file of the playable page.
pub(crate) fn play(path: &str) -> Response {
    let within = |prefix, folder: &'static Dir<'_>| folder.get_file(path.strip_prefix(prefix)?);
    serve(match path {
        "/" => PLAY.get_file("index.html"),
        _ => within("/play/", &PLAY).or_else(|| within("/sdk/", &SDK)),
    })
}

/// A file of the operators' console.
pub(crate) fn console(path: &str) -> Response {
    let name = if path == "/" { Some("index.html") } else { path.strip_prefix("/console/") };
    serve(name.and_then(|name| CONSOLE.get_file(name)))
}

fn serve(file: Option<&'static File<'static>>) -> Response {
    let Some(file) = file else { return (StatusCode::NOT_FOUND, "Not found.\n").into_response() };
    let kind = match file.path().extension().and_then(|extension| extension.to_str()) {
        Some("html") => "text/html; charset=utf-8",
        Some("js") => "text/javascript; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        Some("png") => "image/png",
        _ => "text/plain; charset=utf-8",
    };
    let headers = [
        (header::CONTENT_TYPE, kind),
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::CACHE_CONTROL, "no-cache"),
    ];
    (headers, file.contents()).into_response()
}
