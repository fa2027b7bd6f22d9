//! `GET /v1/datasets/*.zip`: a dataset, streamed as it is made.

use std::io::{self, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use axum::extract::State;
use axum::http::header;
use axum::response::{IntoResponse, Response};

use super::extract::Query;
use super::spec::{Binary, DatasetParameters};
use super::stream::{self, Encoder};
use super::{Problem, Service};
use crate::formats::ZipStream;
use crate::generate::{Dataset, Request, Sample};
use crate::types::Modality;

/// A zip's directory stays in memory until its end, so its number of entries needs a bound.
const MAX_IMAGES: u64 = 250_000;

/// Download a dataset of contact prints
///
/// The zip holds at most 250,000 images, with `metadata.csv` and `request.json`.
#[utoipa::path(get, path = "/v1/datasets/fingerprints.zip", operation_id = "download_fingerprints",
    tag = "fingerprints", params(DatasetParameters),
    responses((status = OK, description = "The dataset.", body = inline(Binary), content_type = "application/zip")))]
pub(super) async fn fingerprints(service: State<Service>, query: Query) -> Result<Response, Problem> {
    zip(Modality::Fingerprint, &service, query).await
}

/// Download a dataset of fingerphotos
///
/// The zip holds at most 250,000 images, the processed versions included, with `metadata.csv` and
/// `request.json`.
#[utoipa::path(get, path = "/v1/datasets/fingerphotos.zip", operation_id = "download_fingerphotos",
    tag = "fingerphotos", params(DatasetParameters),
    responses((status = OK, description = "The dataset.", body = inline(Binary), content_type = "application/zip")))]
pub(super) async fn fingerphotos(service: State<Service>, query: Query) -> Result<Response, Problem> {
    zip(Modality::Fingerphoto, &service, query).await
}

async fn zip(modality: Modality, service: &Service, query: Query) -> Result<Response, Problem> {
    let request = Request::new(modality, query.parse()?, service.engine.catalog())?;
    stream::limit(&request, MAX_IMAGES, "`ridgesmith generate` makes more")?;
    let written = Written::default();
    let dataset = Dataset::new(ZipStream::new(written.clone()), &request)?;
    // Without the cache: one download would push everything else out of it.
    let body = stream::body(service.engine.samples(&request, None), ZipEncoder { dataset, written }).await?;
    let disposition = format!("attachment; filename=\"{modality}s-{}.zip\"", request.seed());
    let headers = [(header::CONTENT_TYPE, "application/zip"), (header::CONTENT_DISPOSITION, &disposition)];
    Ok((headers, body).into_response())
}

struct ZipEncoder {
    dataset: Dataset<ZipStream<Written>>,
    written: Written,
}

impl Encoder for ZipEncoder {
    fn sample(&mut self, sample: &Sample) -> io::Result<Vec<u8>> {
        self.dataset.add(sample)?;
        Ok(self.written.take())
    }

    fn finish(self) -> io::Result<Vec<u8>> {
        // A large directory takes long enough to hold up the other connections on this thread.
        tokio::task::block_in_place(|| self.dataset.finish()?.finish())?;
        Ok(self.written.take())
    }
}

/// The bytes that the zip has written and the response has not yet taken.
#[derive(Clone, Default)]
struct Written(Arc<Mutex<Vec<u8>>>);

impl Written {
    fn take(&self) -> Vec<u8> {
        std::mem::take(&mut self.bytes())
    }

    fn bytes(&self) -> MutexGuard<'_, Vec<u8>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Write for Written {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.bytes().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
