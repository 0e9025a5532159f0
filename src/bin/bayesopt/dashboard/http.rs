//! The routes, and the guard that keeps out other users and other web sites.

use std::sync::Arc;

use axum::Router;
use axum::body::{Body, to_bytes};
use axum::extract::{Path, Request, State};
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use serde::Serialize;

use super::actions::Dashboard;
use super::assets;
use super::mistake::{Mistake, Result};

const UPLOAD_MEGABYTES: usize = 64;

/// Only the page's own scripts run, no other site can embed any answer, and none learns the token.
const HEADERS: [(&str, &str); 5] = [
    (
        "content-security-policy",
        "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src data:; frame-ancestors 'none'",
    ),
    ("cross-origin-resource-policy", "same-origin"),
    ("referrer-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
    ("cache-control", "no-store"),
];

type Shared = State<Arc<Dashboard>>;

/// Serves everything under `root`, which holds the token. A cookie would go to every port of the host.
pub fn router(dashboard: Arc<Dashboard>, root: String) -> Router {
    let (bare, whole) = (root.trim_end_matches('/').to_owned(), Redirect::temporary(&root));
    let router =
        if bare.is_empty() { Router::new() } else { Router::new().route(&bare, get(whole)) };
    router
        .route(&root, get(|| asset(Path("page/index.html".into()))))
        .route(&format!("{root}api/{{action}}"), post(act))
        .route(&format!("{root}upload/{{name}}"), post(upload))
        .route(&format!("{root}download/{{name}}"), get(download))
        .route(&format!("{root}web/{{*path}}"), get(asset))
        .layer(from_fn_with_state(bare, guard))
        .with_state(dashboard)
}

async fn guard(State(root): State<String>, request: Request, next: Next) -> Response {
    let mut response = if !is_own(request.headers()) {
        let reason = "The dashboard answers only its own page, at 127.0.0.1 or localhost.";
        (StatusCode::FORBIDDEN, reason).into_response()
    } else if !starts_with_secret(request.uri().path(), &root) {
        let reason =
            "Open the whole address that “bayesopt serve” printed. It is new at each start.";
        (StatusCode::FORBIDDEN, reason).into_response()
    } else {
        next.run(request).await
    };
    for (name, value) in HEADERS {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

/// The host's name defeats DNS rebinding. Its port is free, since an SSH tunnel may change it.
fn is_own(headers: &HeaderMap) -> bool {
    let host = headers.get(header::HOST).and_then(|host| host.to_str().ok()).unwrap_or_default();
    let name = host.rsplit_once(':').map_or(host, |(name, _)| name);
    matches!(name, "127.0.0.1" | "localhost")
        && headers.get(header::ORIGIN).is_none_or(|origin| *origin == format!("http://{host}"))
}

/// This takes as long wherever the two differ.
fn starts_with_secret(path: &str, secret: &str) -> bool {
    let differences = path.bytes().zip(secret.bytes()).fold(0, |all, (a, b)| all | (a ^ b));
    path.len() >= secret.len() && differences == 0
}

async fn asset(Path(path): Path<String>) -> Response {
    match assets::find(&path) {
        Some((kind, contents)) => ([(header::CONTENT_TYPE, kind)], contents).into_response(),
        None => StatusCode::NOT_FOUND.into_response(),
    }
}

async fn act(State(dashboard): Shared, Path(action): Path<String>, body: Body) -> Response {
    with_body(body, move |bytes| dashboard.act(&action, &bytes)).await
}

async fn upload(State(dashboard): Shared, Path(name): Path<String>, body: Body) -> Response {
    with_body(body, move |bytes| Ok(dashboard.uploads.keep(name, bytes))).await
}

async fn download(State(dashboard): Shared, Path(name): Path<String>) -> Response {
    let headers = [(header::CONTENT_DISPOSITION, "attachment")];
    work(move || Ok((headers, dashboard.download(&name)?).into_response())).await
}

async fn with_body<T: Serialize>(
    body: Body,
    task: impl FnOnce(Vec<u8>) -> Result<T> + Send + 'static,
) -> Response {
    let Ok(bytes) = to_bytes(body, UPLOAD_MEGABYTES << 20).await else {
        let reason = format!("a file may have at most {UPLOAD_MEGABYTES} MB");
        return answer(StatusCode::PAYLOAD_TOO_LARGE, &Mistake::new(reason));
    };
    work(move || Ok(answer(StatusCode::OK, &task(bytes.into())?))).await
}

/// Fitting a model takes a while, so it is kept off the thread that serves requests.
async fn work(task: impl FnOnce() -> Result<Response> + Send + 'static) -> Response {
    let broken = |_| Err(Mistake::new("bayesopt itself has a fault here; the terminal says more"));
    let done = tokio::task::spawn_blocking(task).await.unwrap_or_else(broken);
    done.unwrap_or_else(|mistake| answer(StatusCode::BAD_REQUEST, &mistake))
}

fn answer(status: StatusCode, body: &impl Serialize) -> Response {
    let text = serde_json::to_string(body).unwrap_or_default();
    (status, [(header::CONTENT_TYPE, "application/json")], text).into_response()
}
