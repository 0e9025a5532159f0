//! The routes, and the guard that keeps other web sites out.

use std::sync::Arc;

use anyhow::Result;
use axum::Router;
use axum::body::{Body, to_bytes};
use axum::extract::{Path, Request, State};
use axum::http::{HeaderMap, HeaderValue, StatusCode, Uri, header};
use axum::middleware::{Next, from_fn};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use bayesopt::Error;
use serde_json::{Value, json};

use super::actions::{AtRow, Dashboard};
use super::assets;

/// The largest upload. The page states it too.
const UPLOAD_MEGABYTES: usize = 64;

/// Only the page's own scripts run, and no other site can embed any answer.
const HEADERS: [(&str, &str); 4] = [
    (
        "content-security-policy",
        "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src data:; frame-ancestors 'none'",
    ),
    ("cross-origin-resource-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
    ("cache-control", "no-store"),
];

type Shared = State<Arc<Dashboard>>;

pub fn router(dashboard: Arc<Dashboard>) -> Router {
    Router::new()
        .route("/api/{action}", post(act))
        .route("/download/{name}", get(download))
        .fallback(get(asset))
        .layer(from_fn(guard))
        .with_state(dashboard)
}

async fn guard(request: Request, next: Next) -> Response {
    if !is_own(request.headers()) {
        let reason = "the dashboard answers only its own page, at 127.0.0.1 or localhost";
        return answer(StatusCode::FORBIDDEN, &json!({"error": reason}));
    }
    let mut response = next.run(request).await;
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

async fn asset(uri: Uri) -> Response {
    match assets::find(uri.path()) {
        Some((kind, contents)) => ([(header::CONTENT_TYPE, kind)], contents).into_response(),
        None => StatusCode::NOT_FOUND.into_response(),
    }
}

async fn act(State(dashboard): Shared, Path(action): Path<String>, body: Body) -> Response {
    let Ok(body) = to_bytes(body, UPLOAD_MEGABYTES << 20).await else {
        let reason = format!("an upload may have at most {UPLOAD_MEGABYTES} MB");
        return answer(StatusCode::PAYLOAD_TOO_LARGE, &json!({"error": reason}));
    };
    work(move || Ok(answer(StatusCode::OK, &dashboard.act(&action, body.into())?))).await
}

async fn download(State(dashboard): Shared, Path(name): Path<String>) -> Response {
    work(move || {
        let headers = [(header::CONTENT_DISPOSITION, "attachment")];
        Ok((headers, dashboard.download(&name)?).into_response())
    })
    .await
}

/// Fitting a model takes a while, so it is kept off the thread that serves requests.
async fn work(task: impl FnOnce() -> Result<Response> + Send + 'static) -> Response {
    let done = tokio::task::spawn_blocking(task).await.unwrap_or_else(|panic| Err(panic.into()));
    done.unwrap_or_else(|error| answer(StatusCode::BAD_REQUEST, &mistake(&error)))
}

/// An error, with the field and the row beside which the page should show it.
fn mistake(error: &anyhow::Error) -> Value {
    let row = error.downcast_ref().map(|AtRow(row)| row);
    // The store wraps a faulty setting in its file's name, so the innermost cause has the field.
    match error.chain().rev().find_map(|cause| cause.downcast_ref()) {
        Some(cause @ (Error::Parameter { name, .. } | Error::Outcome { name, .. })) => {
            json!({"error": cause.to_string(), "field": name, "row": row})
        }
        Some(Error::NoResults) => json!({"error": "This appears with the first results."}),
        _ => json!({"error": crate::console::explain(error)}),
    }
}

fn answer(status: StatusCode, body: &Value) -> Response {
    (status, [(header::CONTENT_TYPE, "application/json")], body.to_string()).into_response()
}
