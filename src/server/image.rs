//! `GET /v1/fingerprints/{seed}` and `GET /v1/fingerphotos/{seed}`: one image.

use axum::extract::rejection::PathRejection;
use axum::extract::{Path, State};
use axum::http::{HeaderName, header};
use axum::response::{IntoResponse, Response};

use super::extract::Query;
use super::spec::{ImageParameters, ImageResponse};
use super::{Problem, Service, stream};
use crate::generate::{OptionError, Request, SampleId, Variant};
use crate::types::{Finger, Modality, Seed};

/// The options that choose among many samples or images, where this route has its path and a [`Pick`].
pub(super) const BATCH_OPTIONS: &[&str] =
    &["seed", "count", "fingers", "impressions", "first_impression", "enhance"];
/// The response header that holds the sample's facts as JSON.
pub(super) const FACTS_HEADER: &str = "ridgesmith-sample";

/// Which of a person's images is wanted.
#[derive(serde::Deserialize, utoipa::ToSchema)]
pub(super) struct Pick {
    /// The finger. Default: `right_index`.
    finger: Option<Finger>,
    /// The capture's number. Default: 0.
    impression: Option<u32>,
    /// The raw image, its mask, or a processed version. Default: `raw`.
    #[schema(value_type = Option<String>)]
    variant: Option<Variant>,
}

type SeedInPath = Result<Path<Seed>, PathRejection>;

/// Get one contact print
#[utoipa::path(
    get,
    path = "/v1/fingerprints/{seed}",
    operation_id = "get_fingerprint",
    tag = "fingerprints",
    params(ImageParameters),
    responses(ImageResponse)
)]
pub(super) async fn fingerprint(
    service: State<Service>,
    seed: SeedInPath,
    query: Query,
) -> Result<Response, Problem> {
    image(Modality::Fingerprint, &service, seed, query).await
}

/// Get one fingerphoto
#[utoipa::path(
    get,
    path = "/v1/fingerphotos/{seed}",
    operation_id = "get_fingerphoto",
    tag = "fingerphotos",
    params(ImageParameters),
    responses(ImageResponse)
)]
pub(super) async fn fingerphoto(
    service: State<Service>,
    seed: SeedInPath,
    query: Query,
) -> Result<Response, Problem> {
    image(Modality::Fingerphoto, &service, seed, query).await
}

async fn image(
    modality: Modality,
    service: &Service,
    seed: SeedInPath,
    mut query: Query,
) -> Result<Response, Problem> {
    let not_a_seed = |_| OptionError::new("seed", format!("must be a whole number from 0 to {}", Seed::MAX));
    let Path(seed) = seed.map_err(not_a_seed)?;
    let pick: Pick = query.split_off(&["finger", "impression", "variant"]).parse()?;
    let for_batches = "is for batches; the path, `finger`, `impression` and `variant` pick one image";
    query.split_off(BATCH_OPTIONS).refuse(for_batches)?;
    let id = SampleId { seed, finger: pick.finger, impression: pick.impression.unwrap_or(0) };
    let wanted = (id, pick.variant.unwrap_or_default());
    let request = Request::single(modality, query.parse()?, wanted, &service.engine.catalog())?;

    let sample = stream::first(&mut service.engine.samples(&request, Some(&service.cache))).await?;
    let format = request.recipe().format;
    let headers = [
        (header::CONTENT_TYPE, format.media_type().to_owned()),
        (
            header::CONTENT_DISPOSITION,
            format!("inline; filename=\"{}.{}\"", sample.facts.id, format.extension()),
        ),
        (
            HeaderName::from_static(FACTS_HEADER),
            serde_json::to_string(&sample.facts).map_err(Problem::internal)?,
        ),
    ];
    Ok((headers, sample.images[0].1.clone()).into_response())
}
