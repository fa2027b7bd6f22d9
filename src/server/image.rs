//! `GET /v1/fingerprints/{seed}` and `GET /v1/fingerphotos/{seed}`: one image.

use axum::extract::rejection::PathRejection;
use axum::extract::{Path, State};
use axum::http::{HeaderMap, HeaderName, StatusCode, header};
use axum::response::{IntoResponse, Response};
use sha2::{Digest, Sha256};

use super::extract::Query;
use super::spec::{ImageParameters, ImageResponse};
use super::{Problem, Service, stream};
use crate::generate::{OptionError, Request, SampleId, Variant};
use crate::types::{Finger, Modality, Seed};

/// The options that choose among many samples or images, where this route has its path and a [`Pick`].
pub(super) const BATCH_OPTIONS: &[&str] =
    &["seed", "count", "fingers", "impressions", "first_impression", "enhance", "raw"];
/// The response header that holds the sample's facts as JSON.
pub(super) const FACTS_HEADER: &str = "ridgesmith-sample";

/// Which of a person's images is wanted.
#[derive(serde::Deserialize, utoipa::ToSchema)]
pub(super) struct Pick {
    /// The finger. Default: `right_index`.
    finger: Option<Finger>,
    /// The capture's number. Default: 0.
    impression: Option<u32>,
    /// The raw image, its mask, a processed version, or a file of its true minutiae. Default: `raw`.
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
    headers: HeaderMap,
) -> Result<Response, Problem> {
    image(Modality::Fingerprint, &service, seed, query, &headers).await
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
    headers: HeaderMap,
) -> Result<Response, Problem> {
    image(Modality::Fingerphoto, &service, seed, query, &headers).await
}

async fn image(
    modality: Modality,
    service: &Service,
    seed: SeedInPath,
    mut query: Query,
    headers: &HeaderMap,
) -> Result<Response, Problem> {
    let not_a_seed = |_| OptionError::new("seed", format!("must be a whole number from 0 to {}", Seed::MAX));
    let Path(seed) = seed.map_err(not_a_seed)?;
    let pick: Pick = query.split_off(&["finger", "impression", "variant"]).parse()?;
    let for_batches = "is for batches; the path, `finger`, `impression` and `variant` pick one image";
    query.split_off(BATCH_OPTIONS).refuse(for_batches)?;
    let id = SampleId { seed, finger: pick.finger, impression: pick.impression.unwrap_or(0) };
    let variant = pick.variant.unwrap_or_default();
    let request = Request::single(modality, query.parse()?, (id, variant), &service.engine.catalog())?;

    let tag = entity_tag(&request, variant);
    let validators = [(header::ETAG, format!("W/{tag}")), (header::CACHE_CONTROL, "no-cache".into())];
    if has_tag(headers, &tag) {
        return Ok((StatusCode::NOT_MODIFIED, validators).into_response());
    }
    let sample = stream::first(&mut service.engine.samples(&request, Some(&service.cache))).await?;
    let (recipe, facts) = (request.recipe(), &sample.facts);
    let name = format!("{}.{}", facts.id, recipe.extension(variant));
    let description = [
        (header::CONTENT_TYPE, recipe.media_type(variant).to_owned()),
        (header::CONTENT_DISPOSITION, format!("inline; filename=\"{name}\"")),
        (HeaderName::from_static(FACTS_HEADER), serde_json::to_string(facts).map_err(Problem::internal)?),
    ];
    Ok((validators, description, sample.files[0].1.clone()).into_response())
}

/// A quoted hash of all that decides the answer, so that a 304 needs no image. It is sent as a weak tag,
/// because other hardware gives the same picture in other bytes.
fn entity_tag(request: &Request, variant: Variant) -> String {
    let hash = Sha256::digest(format!("{variant} {}", request.record()));
    format!("\"{}\"", hex::encode(&hash[..16]))
}

/// Whether `If-None-Match` names the tag, by RFC 9110's weak comparison.
fn has_tag(headers: &HeaderMap, tag: &str) -> bool {
    let lists = headers.get_all(header::IF_NONE_MATCH).iter().filter_map(|list| list.to_str().ok());
    let mut known = lists.flat_map(|list| list.split(',')).map(str::trim);
    known.any(|known| known == "*" || known.strip_prefix("W/").unwrap_or(known) == tag)
}
