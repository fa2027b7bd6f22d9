//! `POST /v1/fingerprints` and `POST /v1/fingerphotos`: samples as JSON.

use std::collections::BTreeMap;
use std::io;

use axum::extract::State;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::Serialize;
use utoipa::ToSchema;

use super::extract::JsonOptions;
use super::stream::{self, Encoder, Ending};
use super::{Problem, Service};
use crate::generate::{Facts, Options, Request, Sample};
use crate::types::{Modality, Seed};

/// Clients hold a whole batch in memory. This is 1,000 images at 512x512, or 16,000 at 128x128.
const MAX_PIXELS: u64 = 1_000 * 512 * 512;

/// Samples, in order of person, then finger, then impression.
#[derive(Serialize, ToSchema)]
struct Batch {
    /// The generator's name.
    model: String,
    /// Its version, which `model_version` can pin.
    model_version: String,
    /// The first person, as given or drawn.
    #[schema(value_type = u64)]
    seed: Seed,
    /// One for each capture.
    samples: Vec<JsonSample>,
}

/// One capture of one finger.
#[derive(Serialize, ToSchema)]
#[schema(as = Sample)]
struct JsonSample {
    #[serde(flatten)]
    #[schema(inline)]
    facts: Facts,
    /// Base64 image files: `raw`, one for each pipeline in `enhance`, and with `truth` a `mask` in PNG.
    images: BTreeMap<String, String>,
    /// With `truth`, base64 files of the true minutiae: `iso19794_2` and `xyt`.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    templates: BTreeMap<String, String>,
}

/// Generate a batch of contact prints
///
/// A batch holds at most 16,000 images at 128x128, or 1,000 at 512x512.
#[utoipa::path(post, path = "/v1/fingerprints", operation_id = "create_fingerprints", tag = "fingerprints",
    request_body = Options, responses((status = OK, description = "The samples.", body = Batch)))]
pub(super) async fn fingerprints(service: State<Service>, options: JsonOptions) -> Result<Response, Problem> {
    batch(Modality::Fingerprint, &service, options.0).await
}

/// Generate a batch of fingerphotos
///
/// A batch holds at most 1,000 images, the processed versions included.
#[utoipa::path(post, path = "/v1/fingerphotos", operation_id = "create_fingerphotos", tag = "fingerphotos",
    request_body = Options, responses((status = OK, description = "The samples.", body = Batch)))]
pub(super) async fn fingerphotos(service: State<Service>, options: JsonOptions) -> Result<Response, Problem> {
    batch(Modality::Fingerphoto, &service, options.0).await
}

async fn batch(modality: Modality, service: &Service, options: Options) -> Result<Response, Problem> {
    let request = Request::new(modality, options, &service.engine.catalog())?;
    let most = MAX_PIXELS / u64::from(request.recipe().frame.side().pow(2));
    stream::limit(&request, most, "a zip from /v1/datasets holds more")?;
    let samples = service.engine.samples(&request, Some(&service.cache));
    let body = stream::body(samples, JsonEncoder::new(&request)?).await?;
    Ok(([(header::CONTENT_TYPE, "application/json")], body).into_response())
}

/// Writes a [`Batch`] one sample at a time.
struct JsonEncoder {
    /// What goes before the next sample.
    before: Vec<u8>,
}

impl JsonEncoder {
    /// What follows the last sample, given that `samples` is a batch's last field.
    const END: &[u8] = b"]}";

    fn new(request: &Request) -> io::Result<JsonEncoder> {
        let model = &request.recipe().model;
        let (model, model_version) = (model.card.name.clone(), model.version.clone());
        let mut before =
            serde_json::to_vec(&Batch { model, model_version, seed: request.seed(), samples: vec![] })?;
        before.truncate(before.len() - JsonEncoder::END.len());
        Ok(JsonEncoder { before })
    }
}

impl Encoder for JsonEncoder {
    fn sample(&mut self, sample: &Sample) -> io::Result<Vec<u8>> {
        let files = |images: bool| {
            let wanted = sample.files.iter().filter(|(variant, _)| variant.is_image() == images);
            wanted.map(|(variant, file)| (variant.to_string(), BASE64_STANDARD.encode(file))).collect()
        };
        let sample = JsonSample { facts: sample.facts.clone(), images: files(true), templates: files(false) };
        let mut piece = std::mem::replace(&mut self.before, b",".into());
        serde_json::to_writer(&mut piece, &sample)?;
        Ok(piece)
    }

    fn finish(self) -> io::Result<Ending> {
        Ok(Box::new(JsonEncoder::END))
    }
}
