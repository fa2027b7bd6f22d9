//! `GET /metrics`, for Prometheus.

use std::time::Duration;

use axum::extract::State;
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use prometheus_client::encoding::prometheus_text;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::{ConstGauge, Gauge};
use prometheus_client::metrics::histogram::Histogram;
use prometheus_client::registry::Registry;
use strum::VariantArray;

use super::{Problem, Service};
use crate::generate::Lane;
use crate::generate::metrics::{self, By, durations};

/// What the server counts of requests. Routes are patterns, so no client can add a series.
#[derive(Clone)]
pub(super) struct Requests {
    counts: Family<[(&'static str, String); 2], Counter>,
    seconds: By<Histogram, String>,
}

impl Requests {
    pub fn new() -> Requests {
        Requests { counts: Family::default(), seconds: Family::new_with_constructor(durations) }
    }

    pub fn record(&self, route: &str, status: StatusCode, time: Duration) {
        self.counts.get_or_create(&[("route", route.into()), ("status", status.as_str().into())]).inc();
        self.seconds.get_or_create(&[("route", route.into())]).observe(time.as_secs_f64());
    }
}

/// Get the server's metrics
///
/// Requests, images, stage times, batch sizes, queue depth and cache, in Prometheus's text format.
#[utoipa::path(get, path = "/metrics", operation_id = "get_metrics", tag = "service",
    responses((status = OK, description = "The metrics.", body = String, content_type = "text/plain")))]
pub(super) async fn metrics(service: State<Service>) -> Result<impl IntoResponse, Problem> {
    let mut text = String::new();
    prometheus_text::encode(&mut text, &registry(&service)).map_err(Problem::internal)?;
    Ok(([(header::CONTENT_TYPE, prometheus_text::CONTENT_TYPE)], text))
}

/// The counts so far, and the levels as they are now.
fn registry(Service { engine, cache, requests, .. }: &Service) -> Registry {
    let mut registry = Registry::with_prefix("ridgesmith");
    registry.register("requests", "Requests answered", requests.counts.clone());
    registry.register("request_seconds", "The time until a response began", requests.seconds.clone());
    metrics::register(&mut registry);

    let (admitted, models) = (By::<Gauge>::default(), Family::<_, Gauge>::default());
    for &lane in Lane::VARIANTS {
        admitted.get_or_create(&[("lane", lane.into())]).set(engine.admission().held(lane) as i64);
    }
    for model in engine.catalog().models() {
        models
            .get_or_create(&[("model", model.card.name.clone()), ("version", model.version.clone())])
            .set(1);
    }
    registry.register("admitted_pixels", "The weight of the requests in a lane", admitted);
    registry.register("model_info", "The models that are loaded", models);
    for (name, help, level) in [
        ("lane_room_pixels", "The weight at which a lane is full", engine.admission().room()),
        ("queue_depth", "Samples that wait for a worker", engine.queue_depth() as u64),
        ("cache_bytes", "The size of the cached samples", cache.bytes()),
    ] {
        registry.register(name, help, ConstGauge::new(level));
    }
    registry
}
