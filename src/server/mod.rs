//! The HTTP API.
//!
//! Handlers only parse, validate and stream: the [`Engine`]'s workers make the pixels, off the async
//! threads. Every failure becomes a problem document, and the OpenAPI spec comes from the same types.

mod batch;
mod datasets;
mod enhance;
mod extract;
mod image;
mod problem;
mod spec;
mod status;
mod stream;
mod uploads;

use std::io;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::http::StatusCode;
use axum::response::IntoResponse;
use axum::routing::{get, post};
use axum::serve::ListenerExt;
use tokio::net::TcpListener;
use tokio::sync::Notify;
use tower_http::catch_panic::CatchPanicLayer;
use tower_http::trace::TraceLayer;

pub use spec::spec;
pub use status::Models;

use crate::generate::{Engine, SampleCache};
use problem::Problem;
use uploads::Uploads;

/// How long running responses may take to finish once the server has been told to stop.
const DRAIN: Duration = Duration::from_secs(10);

/// What handlers share.
#[derive(Clone)]
struct Service {
    engine: Arc<Engine>,
    cache: SampleCache,
    uploads: Uploads,
}

/// Answers requests until `stop` completes, and then lets running responses finish, up to a deadline.
pub async fn serve(
    listener: TcpListener,
    engine: Arc<Engine>,
    cache: SampleCache,
    stop: impl Future<Output = ()>,
) -> io::Result<()> {
    let uploads = Uploads::new(engine.workers());
    // Nagle's algorithm would hold the end of a streamed response back for tens of milliseconds.
    let listener = listener.tap_io(|connection| _ = connection.set_nodelay(true));
    let stopping = Arc::new(Notify::new());
    let server = axum::serve(listener, router(Service { engine, cache, uploads }))
        .with_graceful_shutdown(stopping.clone().notified_owned());
    let deadline = async {
        stop.await;
        tracing::info!("stopping; running responses have {} s to finish", DRAIN.as_secs());
        stopping.notify_one();
        tokio::time::sleep(DRAIN).await;
    };
    tokio::select! {
        outcome = server => outcome,
        () = deadline => Ok(()),
    }
}

fn router(service: Service) -> Router {
    Router::new()
        .route("/v1/fingerprints", post(batch::fingerprints))
        .route("/v1/fingerphotos", post(batch::fingerphotos))
        .route("/v1/fingerprints/{seed}", get(image::fingerprint))
        .route("/v1/fingerphotos/{seed}", get(image::fingerphoto))
        .route("/v1/datasets/fingerprints.zip", get(datasets::fingerprints))
        .route("/v1/datasets/fingerphotos.zip", get(datasets::fingerphotos))
        .route("/v1/enhance", post(enhance::enhance))
        .route("/v1/models", get(status::models))
        .route("/health/live", get(status::live))
        .route("/health/ready", get(status::ready))
        .route("/openapi.json", get(spec::openapi))
        .fallback(async || Problem::new(StatusCode::NOT_FOUND, "no such route; /openapi.json lists them"))
        .method_not_allowed_fallback(async || {
            Problem::new(StatusCode::METHOD_NOT_ALLOWED, "the Allow header names this route's methods")
        })
        .layer(CatchPanicLayer::custom(|_| Problem::internal("the handler panicked").into_response()))
        .layer(TraceLayer::new_for_http())
        .with_state(service)
}
