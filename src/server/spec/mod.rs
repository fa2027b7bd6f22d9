//! The OpenAPI spec, built from the handlers' annotations and the options' one definition.

mod parameters;
mod responses;

use axum::http::header;
use axum::response::IntoResponse;
use serde_json::{Value, json};
use utoipa::OpenApi;
use utoipa::openapi::Object;

pub(super) use parameters::{DatasetParameters, EnhanceParameters, ImageParameters};
pub(super) use responses::{Binary, EnhancedResponse, ImageResponse};

use super::{Problem, batch, datasets, enhance, image, metrics, status};
use crate::enhance::Pipeline;
use crate::generate::Options;

#[derive(OpenApi)]
#[openapi(
    info(title = "ridgesmith"),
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
        (name = "service", description = "Models and health."),
    )
)]
struct Api;

/// The spec, as the text of `openapi/openapi.json`.
pub fn spec() -> String {
    let mut api = Api::openapi();
    let options = parameters::refined::<Options>();
    let schemas = &mut api.components.get_or_insert_default().schemas;
    schemas.insert("Options".into(), options.into());
    schemas.insert("Sample".into(), flattened(&json!(schemas["Sample"])).into());
    api.paths.paths.iter_mut().for_each(|(path, item)| responses::add_problems(path, item));
    api.to_pretty_json().expect("a spec is plain data") + "\n"
}

/// utoipa writes `#[serde(flatten)]` as nested `allOf` and `oneOf`, which client generators turn into
/// nested wrappers. This is the one object that they amount to.
fn flattened(schema: &Value) -> Object {
    let Some(parts) = schema["allOf"].as_array().or(schema["oneOf"].as_array()) else {
        return serde_json::from_value(schema.clone()).expect("each part is an inline object");
    };
    let mut whole = Object::new();
    whole.description = schema["description"].as_str().map(str::to_owned);
    for part in parts.iter().map(flattened) {
        whole.properties.extend(part.properties);
        whole.required.extend(part.required);
    }
    whole
}

pub(super) async fn openapi() -> impl IntoResponse {
    ([(header::CONTENT_TYPE, "application/json")], spec())
}
