//! `POST /v1/enhance`: a pipeline on the user's own photo, which is never stored, cached or logged.

use axum::body::{Body, Bytes, HttpBody};
use axum::extract::State;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use tokio::sync::OwnedSemaphorePermit;

use super::extract::{Query, read_body};
use super::spec::{Binary, EnhanceParameters, EnhancedResponse};
use super::{Problem, Service};
use crate::formats;
use crate::generate::{Enhancer, Lane, Pass};
use crate::runtime::allocator;

/// Room for a 12-megapixel PNG, or any phone's JPEG.
pub(super) const MAX_UPLOAD_BYTES: usize = 32 << 20;
/// A phone's JPEG.
const USUAL_UPLOAD_BYTES: u64 = 4 << 20;
/// The buffers for work above this size come on top of the heap, where earlier bodies have left holes.
const LARGE_WORK_BYTES: u64 = 64 << 20;

/// Enhance your own fingertip photo
///
/// The body is a PNG, JPEG, BMP, TIFF, PGM, WSQ or JPEG 2000 file of at most 32 MiB and 120 megapixels, or
/// fewer if the server is set so. The finger is found, processed, and returned as dark ridges on white. The
/// photo is not stored, and its metadata does not reach the result.
#[utoipa::path(post, path = "/v1/enhance", operation_id = "enhance_photo", tag = "enhance",
    params(EnhanceParameters), responses(EnhancedResponse),
    request_body(content = inline(Binary), content_type = "application/octet-stream"))]
pub(super) async fn enhance(service: State<Service>, query: Query, body: Body) -> Result<Response, Problem> {
    let (enhancer, uploads) = (Enhancer::new(&query.parse()?)?, &service.uploads);
    // A body that states too much needs no room: it is refused without being read.
    let stated =
        body.size_hint().upper().map(|bytes| if bytes > MAX_UPLOAD_BYTES as u64 { 0 } else { bytes });
    // Until its header has arrived, a photo is taken to have a pixel for each byte.
    let mut pass = service.engine.admission().admit(Lane::Upload, stated.unwrap_or(USUAL_UPLOAD_BYTES))?;
    // A body of unknown length may be the largest.
    let body_share = uploads.bodies.take(stated.unwrap_or(MAX_UPLOAD_BYTES as u64)).await?;
    let file = read_body(body, MAX_UPLOAD_BYTES, service.timeout).await?;

    let need = uploads.need(&file).await?;
    pass.grow_to(need.pixels);
    let work_share = uploads.work.take(need.bytes).await?;
    // The shares go with the work, which carries on even if the client leaves.
    let work = tokio::task::spawn_blocking(move || {
        if need.bytes > LARGE_WORK_BYTES {
            allocator::release_free_pages();
        }
        let photo = formats::decode(&file);
        drop((file, body_share));
        (photo.map_err(Into::into).and_then(|photo| enhancer.enhance(photo)), work_share, pass)
    });
    let (enhanced, _work_share, _pass) = work.await.map_err(Problem::internal)?;
    let file = enhanced?.into_boxed_slice();

    let result = Outgoing { _share: uploads.results.take(file.len() as u64).await?, _pass, file };
    let headers =
        [(header::CONTENT_TYPE, enhancer.format().media_type()), (header::CACHE_CONTROL, "no-store")];
    Ok((headers, Bytes::from_owner(result)).into_response())
}

/// A result, which counts against the allowance until its last byte has been sent.
struct Outgoing {
    file: Box<[u8]>,
    _share: OwnedSemaphorePermit,
    _pass: Pass,
}

impl AsRef<[u8]> for Outgoing {
    fn as_ref(&self) -> &[u8] {
        &self.file
    }
}
