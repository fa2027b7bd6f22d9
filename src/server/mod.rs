//! The HTTP API.
//!
//! Handlers only parse, validate and stream: the [`Engine`]'s workers make the pixels, off the async
//! threads. Every failure becomes a problem document, and the OpenAPI spec comes from the same types.
//!
//! ```text
//! connection -> observe -> access -> handler -> admission -> workers
//! ```

mod access;
mod batch;
mod connection;
mod datasets;
mod docs;
mod enhance;
mod extract;
mod image;
mod metrics;
mod observe;
mod playground;
mod problem;
mod spec;
mod status;
mod stream;
mod uploads;

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::middleware::{from_fn_with_state, map_request_with_state};
use axum::response::IntoResponse;
use axum::routing::{get, post};
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;
use tower_http::catch_panic::CatchPanicLayer;

pub use access::{Access, ApiKey, Guard, Origin};
pub use connection::MAX_CONNECTIONS;
pub use extract::BODY_TIMEOUT;
pub use spec::spec;
pub use status::Models;

use crate::generate::{Engine, GenerateError, SampleCache};
use connection::Connections;
use metrics::Requests;
use problem::Problem;
use uploads::Uploads;

/// How a server is run.
pub struct Settings {
    /// Who may use it.
    pub access: Access,
    /// Where it keeps finished samples.
    pub cache: SampleCache,
    /// The most pixels that an upload may have.
    pub upload_pixels: u64,
    /// How long a client may take to send a head or a body, or to read more of a response.
    pub timeout: Duration,
    /// How long running responses may take to finish once it has been told to stop.
    pub drain: Duration,
}

/// What handlers share.
#[derive(Clone)]
struct Service {
    engine: Arc<Engine>,
    cache: SampleCache,
    uploads: Uploads,
    requests: Requests,
    timeout: Duration,
    stopping: CancellationToken,
}

impl Service {
    fn check_running(&self) -> Result<(), Problem> {
        if self.stopping.is_cancelled() {
            return Err(Problem::new(StatusCode::SERVICE_UNAVAILABLE, "the server is stopping"));
        }
        Ok(())
    }
}

/// Answers requests until `stop` completes or the device dies, which is the error. Either way it then lets
/// running responses finish, up to a deadline.
pub async fn serve(
    listener: TcpListener,
    engine: Arc<Engine>,
    Settings { access, cache, upload_pixels, timeout, drain }: Settings,
    stop: impl Future<Output = ()>,
) -> Result<(), GenerateError> {
    let (uploads, requests) = (Uploads::new(engine.workers(), upload_pixels), Requests::new());
    let stopping = CancellationToken::new();
    let service =
        Service { engine: engine.clone(), cache, uploads, requests, timeout, stopping: stopping.clone() };
    let connections = Connections { router: router(service, access), timeout, stopping: stopping.clone() };
    let end = async {
        let outcome = tokio::select! {
            () = stop => Ok(()),
            fault = engine.device_fault() => Err(fault),
        };
        stopping.cancel();
        tracing::info!("stopping; running responses have {} s to finish", drain.as_secs());
        outcome
    };
    tokio::join!(end, connections.serve(listener, drain)).0
}

fn router(service: Service, access: Access) -> Router {
    let while_running =
        async |service: State<Service>, request: Request| service.check_running().map(|()| request);
    let guarded = Router::new()
        .route("/v1/fingerprints", post(batch::fingerprints))
        .route("/v1/fingerphotos", post(batch::fingerphotos))
        .route("/v1/fingerprints/{seed}", get(image::fingerprint))
        .route("/v1/fingerphotos/{seed}", get(image::fingerphoto))
        .route("/v1/datasets/fingerprints.zip", get(datasets::fingerprints))
        .route("/v1/datasets/fingerphotos.zip", get(datasets::fingerphotos))
        .route("/v1/enhance", post(enhance::enhance))
        .route_layer(map_request_with_state(service.clone(), while_running))
        .route("/v1/models", get(status::models))
        .route("/metrics", get(metrics::metrics))
        .route_layer(from_fn_with_state(access.clone(), access::guard));
    let router = guarded
        .route("/health/live", get(status::live))
        .route("/health/ready", get(status::ready))
        .route("/openapi.json", get(spec::openapi))
        .merge(playground::router())
        .merge(docs::router())
        .fallback(async || Problem::new(StatusCode::NOT_FOUND, "no such route; /openapi.json lists them"))
        .method_not_allowed_fallback(async || {
            Problem::new(StatusCode::METHOD_NOT_ALLOWED, "the Allow header names this route's methods")
        })
        .layer(CatchPanicLayer::custom(|_| Problem::internal("the handler panicked").into_response()));
    let router = access.cors().into_iter().fold(router, Router::layer);
    router.layer(from_fn_with_state(service.requests.clone(), observe::observe)).with_state(service)
}
