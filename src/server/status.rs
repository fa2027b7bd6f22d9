//! What the server has and how it is: `/v1/models` and the health probes.

use axum::Json;
use axum::extract::State;
use serde::Serialize;
use utoipa::ToSchema;

use super::{Problem, Service};
use crate::formats::Format;
use crate::generate::Options;
use crate::onnx::Card;
use crate::runtime::Catalog;

/// The models that are loaded.
#[derive(Debug, Serialize, ToSchema)]
pub struct Models {
    models: Vec<ModelEntry>,
}

/// A model's card, and how to ask for it.
#[derive(Debug, Serialize, ToSchema)]
#[schema(as = Model)]
struct ModelEntry {
    #[serde(flatten)]
    card: Card,
    /// Changes whenever the weights or the code change what a seed gives.
    version: String,
    /// Whether it answers requests of its modality that name no model.
    default: bool,
    /// The options that it honours.
    options: Vec<String>,
    /// The formats that can hold its raw images.
    formats: Vec<Format>,
}

impl From<&Catalog> for Models {
    fn from(catalog: &Catalog) -> Models {
        let entries = catalog.models().iter().map(|model| ModelEntry {
            card: model.card.clone(),
            version: model.version.clone(),
            default: catalog.is_default(model),
            options: Options::honoured_by(&model.card),
            formats: Options::formats_for(model),
        });
        Models { models: entries.collect() }
    }
}

/// A probe's answer.
#[derive(Serialize, ToSchema)]
pub(super) struct Health {
    /// Always `ok`.
    status: &'static str,
    /// Where the networks run: `cpu` or `cuda:N`.
    device: String,
}

/// List the models and their cards
#[utoipa::path(get, path = "/v1/models", operation_id = "list_models", tag = "service",
    responses((status = OK, description = "The models.", body = Models)))]
pub(super) async fn models(service: State<Service>) -> Json<Models> {
    Json(Models::from(&*service.engine.catalog()))
}

/// Check that the process is running
#[utoipa::path(get, path = "/health/live", operation_id = "check_live", tag = "service",
    responses((status = OK, description = "It is.", body = Health)))]
pub(super) async fn live(service: State<Service>) -> Json<Health> {
    Json(Health { status: "ok", device: service.engine.device().to_string() })
}

/// Check that the server can generate
///
/// The server answers only once every model has run on the device, and with 503 while it is stopping.
#[utoipa::path(get, path = "/health/ready", operation_id = "check_ready", tag = "service",
    responses((status = OK, description = "It can.", body = Health)))]
pub(super) async fn ready(service: State<Service>) -> Result<Json<Health>, Problem> {
    service.check_running()?;
    Ok(live(service).await)
}
