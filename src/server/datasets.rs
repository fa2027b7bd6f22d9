//! `GET /v1/datasets/*.zip`: a dataset, streamed as it is made.

use std::io::{self, BufWriter, Read, Seek, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use axum::extract::State;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use tempfile::SpooledTempFile;

use super::extract::Query;
use super::spec::{Binary, DatasetParameters};
use super::stream::{self, Encoder, Ending};
use super::{Problem, Service};
use crate::formats::{ZipStream, spool};
use crate::generate::{Dataset, Request, Sample};
use crate::types::Modality;

/// A zip's directory stays in memory until its end, so its number of entries needs a bound.
pub(super) const MAX_IMAGES: u64 = 250_000;
/// The truth adds three files to each sample, which makes this the same number of entries at most.
const MAX_IMAGES_WITH_TRUTH: u64 = 100_000;

/// Download a dataset of contact prints
///
/// The zip holds at most 250,000 images, or 100,000 with `truth`, masks included. With them come
/// `metadata.csv`, `pairs.csv`, `SHA256SUMS` and `request.json`.
#[utoipa::path(get, path = "/v1/datasets/fingerprints.zip", operation_id = "download_fingerprints",
    tag = "fingerprints", params(DatasetParameters),
    responses((status = OK, description = "The dataset.", body = inline(Binary), content_type = "application/zip")))]
pub(super) async fn fingerprints(service: State<Service>, query: Query) -> Result<Response, Problem> {
    zip(Modality::Fingerprint, &service, query).await
}

/// Download a dataset of fingerphotos
///
/// The zip holds at most 250,000 images, or 100,000 with `truth`, masks and processed versions included.
/// With them come `metadata.csv`, `pairs.csv`, `SHA256SUMS` and `request.json`.
#[utoipa::path(get, path = "/v1/datasets/fingerphotos.zip", operation_id = "download_fingerphotos",
    tag = "fingerphotos", params(DatasetParameters),
    responses((status = OK, description = "The dataset.", body = inline(Binary), content_type = "application/zip")))]
pub(super) async fn fingerphotos(service: State<Service>, query: Query) -> Result<Response, Problem> {
    zip(Modality::Fingerphoto, &service, query).await
}

async fn zip(modality: Modality, service: &Service, query: Query) -> Result<Response, Problem> {
    let request = Request::new(modality, query.parse()?, &service.engine.catalog())?;
    let most = if request.recipe().truth { MAX_IMAGES_WITH_TRUTH } else { MAX_IMAGES };
    stream::limit(&request, most, "`ridgesmith generate` makes more")?;
    let written = Written(Arc::new(Mutex::new(BufWriter::new(spool()))));
    let dataset = Dataset::new(ZipStream::new(written.clone()), &request)?;
    // Without the cache: one download would push everything else out of it.
    let samples = service.engine.samples(&dataset.remaining(), None);
    let body = stream::body(samples, ZipEncoder { dataset, written }).await?;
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
        let mut piece = Vec::new();
        self.written.take()?.read_to_end(&mut piece)?;
        Ok(piece)
    }

    fn finish(self) -> io::Result<Ending> {
        // A large directory takes long enough to hold up the other connections on this thread.
        tokio::task::block_in_place(|| self.dataset.finish()?.finish())?;
        Ok(Box::new(self.written.take()?))
    }
}

/// The bytes that the zip has written and the response has not yet taken. The closing tables and the
/// directory are written in one go, and wait on disk if they are long.
#[derive(Clone)]
struct Written(Arc<Mutex<BufWriter<SpooledTempFile>>>);

impl Written {
    fn take(&self) -> io::Result<SpooledTempFile> {
        let mut writer = self.writer();
        writer.rewind()?;
        Ok(std::mem::replace(writer.get_mut(), spool()))
    }

    fn writer(&self) -> MutexGuard<'_, BufWriter<SpooledTempFile>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Write for Written {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer().flush()
    }
}
