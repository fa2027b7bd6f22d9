//! An id, a log line and a count for each request.
//!
//! Of what a client sends, only the method, the path and a plain id are logged: never a query, another
//! header or a body, which may hold a key or a real finger.

use std::time::Instant;

use axum::extract::{MatchedPath, Request, State};
use axum::http::{HeaderValue, header};
use axum::middleware::Next;
use axum::response::Response;
use rand::Rng;
use rand_xoshiro::Xoshiro256PlusPlus;
use tracing::Instrument;

use super::metrics::Requests;

/// The header in which a client may name its request, and in which every response does.
pub(super) const REQUEST_ID: &str = "x-request-id";
/// Room for a UUID or a W3C `traceparent`.
const LONGEST_ID: usize = 64;

/// The outermost middleware.
pub(super) async fn observe(requests: State<Requests>, request: Request, next: Next) -> Response {
    let (start, id) = (Instant::now(), id_of(&request));
    let matched = request.extensions().get::<MatchedPath>().cloned();
    let route = matched.as_ref().map_or("other", MatchedPath::as_str);
    // At the highest level, so that a log of errors alone still has the id.
    let span = tracing::error_span!("request", %id, method = %request.method(), path = request.uri().path());
    let mut response = next.run(request).instrument(span.clone()).await;

    let time = start.elapsed();
    requests.record(route, response.status(), time);
    let (status, ms) = (response.status().as_u16(), time.as_millis() as u64);
    if route.starts_with("/v1/") {
        tracing::info!(parent: &span, status, ms, "answered");
    } else {
        tracing::debug!(parent: &span, status, ms, "answered");
    }
    let headers = response.headers_mut();
    headers.insert(REQUEST_ID, id.parse().expect("an id is plain ASCII"));
    // A problem document repeats what a client wrote, so no browser may take it for a page.
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    response
}

/// The client's own id if that is safe to log, and otherwise a random one.
fn id_of(request: &Request) -> String {
    let is_plain = |id: &&str| {
        (1..=LONGEST_ID).contains(&id.len())
            && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte))
    };
    let given = request.headers().get(REQUEST_ID).and_then(|id| id.to_str().ok()).filter(is_plain);
    given.map_or_else(|| format!("{:016x}", rand::make_rng::<Xoshiro256PlusPlus>().next_u64()), str::to_owned)
}
