//! The OpenAPI spec, built from the handlers' annotations and the options' one definition.
//!
//! utoipa derives the routes and the types. The modules here add what its attributes could only repeat as
//! literals, such as limits and errors, and reshape the schemas that client generators handle badly.

mod options;
mod parameters;
mod problems;
mod responses;
mod schemas;

use std::sync::LazyLock;

use axum::http::header;
use axum::response::IntoResponse;
use serde_json::{Value, json};
use utoipa::OpenApi;

pub(super) use parameters::{DatasetParameters, EnhanceParameters, ImageParameters};
pub(super) use responses::{Binary, EnhancedResponse, ImageResponse};

use super::{Problem, batch, datasets, enhance, image, metrics, status};
use crate::enhance::Pipeline;

#[derive(OpenApi)]
#[openapi(
    info(title = "ridgesmith", description = include_str!("overview.md")),
    paths(
        batch::fingerprints,
        batch::fingerphotos,
        image::fingerprint,
        image::fingerphoto,
        datasets::fingerprints,
        datasets::fingerphotos,
        enhance::enhance,
        status::models,
        status::live,
        status::ready,
        metrics::metrics,
    ),
    components(schemas(Problem, Pipeline)),
    tags(
        (name = "fingerprints", description = "Grey contact prints."),
        (name = "fingerphotos", description = "Colour photos of fingertips, and their processed versions."),
        (name = "enhance", description = "The same processing for your own photos."),
        (name = "service", description = "Models, health and metrics."),
    )
)]
struct Api;

/// Examples of `parameters` and `schemas`, by name. `/docs` fills its forms with those of the parameters, so
/// they must make a good request together.
static EXAMPLES: LazyLock<Value> =
    LazyLock::new(|| serde_json::from_str(include_str!("examples.json")).expect("the file is JSON"));

/// The kinds of route, which differ in what they take and in how they can fail.
#[derive(Clone, Copy, PartialEq)]
enum Route {
    Batch,
    Image,
    Zip,
    Upload,
    /// What the server tells only those who have its key.
    Report,
    Live,
    Ready,
}

impl Route {
    fn at(path: &str) -> Route {
        match path {
            "/v1/fingerprints" | "/v1/fingerphotos" => Route::Batch,
            "/v1/fingerprints/{seed}" | "/v1/fingerphotos/{seed}" => Route::Image,
            "/v1/datasets/fingerprints.zip" | "/v1/datasets/fingerphotos.zip" => Route::Zip,
            "/v1/enhance" => Route::Upload,
            "/v1/models" | "/metrics" => Route::Report,
            "/health/live" => Route::Live,
            "/health/ready" => Route::Ready,
            _ => unreachable!("{path} needs a kind"),
        }
    }

    fn is_guarded(self) -> bool {
        !matches!(self, Route::Live | Route::Ready)
    }
}

/// The spec, as the text of `openapi/openapi.json`.
pub fn spec() -> String {
    let mut api = json!(Api::openapi());
    schemas::refine(&mut api["components"]["schemas"]);
    api["components"]["headers"] = responses::headers();
    api["components"]["securitySchemes"]["api_key"] = json!({"type": "http", "scheme": "bearer",
        "description": "Needed only if the server was started with `--api-key`."});
    for (path, item) in entries(&mut api["paths"]) {
        let route = Route::at(path);
        for (_, operation) in entries(item) {
            if route.is_guarded() {
                operation["security"] = json!([{"api_key": []}, {}]);
            }
            if route == Route::Batch {
                operation["requestBody"]["required"] = json!(false);
            }
            parameters::fit(route, operation);
            problems::add(route, &mut operation["responses"]);
            responses::add_headers(route, &mut operation["responses"]);
        }
    }
    format!("{api:#}\n")
}

/// The members of an object, and none of anything else.
fn entries(object: &mut Value) -> impl Iterator<Item = (&String, &mut Value)> {
    object.as_object_mut().into_iter().flatten()
}

pub(super) async fn openapi() -> impl IntoResponse {
    static TEXT: LazyLock<String> = LazyLock::new(spec);
    ([(header::CONTENT_TYPE, "application/json")], TEXT.as_str())
}
