//! `POST /v1/enhance`: a pipeline on the user's own photo, which is never stored, cached or logged.

use axum::body::Body;
use axum::extract::State;
use axum::http::header;
use axum::response::{IntoResponse, Response};

use super::extract::{Query, read_body};
use super::spec::{Binary, EnhanceParameters, EnhancedResponse};
use super::{Problem, Service};
use crate::formats;
use crate::generate::Enhancer;

/// Room for a 12-megapixel PNG, or any phone's JPEG.
pub(super) const MAX_UPLOAD_BYTES: usize = 32 << 20;

/// Enhance your own fingertip photo
///
/// The body is a PNG, JPEG, BMP, TIFF or PGM file of at most 32 MiB. The finger is found, processed, and
/// returned as dark ridges on white. The photo is not stored, and its metadata does not reach the result.
#[utoipa::path(post, path = "/v1/enhance", operation_id = "enhance_photo", tag = "enhance",
    params(EnhanceParameters), responses(EnhancedResponse),
    request_body(content = inline(Binary), content_type = "application/octet-stream"))]
pub(super) async fn enhance(service: State<Service>, query: Query, body: Body) -> Result<Response, Problem> {
    // The body is read before anything is refused: a client that is still sending would miss the answer.
    let file = read_body(body, MAX_UPLOAD_BYTES).await?;
    let enhancer = Enhancer::new(&query.parse()?)?;
    let permit = service.uploads.clone().acquire_owned().await.map_err(Problem::internal)?;
    let work = tokio::task::spawn_blocking(move || {
        let _held_until_done = permit;
        enhancer.enhance(&formats::decode(&file)?)
    });
    let enhanced = work.await.map_err(Problem::internal)??;
    let headers =
        [(header::CONTENT_TYPE, enhancer.format().media_type()), (header::CACHE_CONTROL, "no-store")];
    Ok((headers, enhanced).into_response())
}
