//! Responses that are sent as their samples are made.
//!
//! The connection pulls: nothing is made far ahead of a slow reader, and when the client leaves, the body
//! is dropped and its work with it. An error after the headers breaks the connection, so that a part never
//! passes for the whole.

use std::io;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};

use axum::body::Body;
use tokio_stream::{Stream, StreamExt};

use super::Problem;
use crate::generate::{OptionError, Request, Sample, Samples};

/// Turns samples into the pieces of one response.
pub(super) trait Encoder: Send + Unpin + 'static {
    /// The bytes up to the end of this sample.
    fn sample(&mut self, sample: &Sample) -> io::Result<Vec<u8>>;

    /// The bytes after the last sample.
    fn finish(self) -> io::Result<Vec<u8>>;
}

/// The body of a response. The first sample is awaited here, so that its failure still gets a status.
pub(super) async fn body(mut samples: Samples, mut encoder: impl Encoder) -> Result<Body, Problem> {
    let first = encoder.sample(&*first(&mut samples).await?)?;
    let rest = Pieces { samples, encoder: Some(encoder) };
    Ok(Body::from_stream(tokio_stream::once(Ok(first)).chain(rest)))
}

/// The first sample of a fresh stream.
pub(super) async fn first(samples: &mut Samples) -> Result<Arc<Sample>, Problem> {
    Ok(samples.next().await.expect("a request has at least one sample")?)
}

/// Refuses a request for more than `most` images. `instead` says where to get them.
pub(super) fn limit(request: &Request, most: u64, instead: &str) -> Result<(), OptionError> {
    let images = request.images();
    if images <= most {
        return Ok(());
    }
    let field = if images / request.people() > most { "impressions" } else { "count" };
    Err(OptionError::new(field, format!("asks for {images} images, and the limit here is {most}; {instead}")))
}

struct Pieces<E> {
    samples: Samples,
    /// Empty once the response has ended, well or badly.
    encoder: Option<E>,
}

impl<E: Encoder> Stream for Pieces<E> {
    type Item = Result<Vec<u8>, Problem>;

    fn poll_next(self: Pin<&mut Self>, context: &mut Context) -> Poll<Option<Self::Item>> {
        let pieces = self.get_mut();
        let Some(encoder) = &mut pieces.encoder else { return Poll::Ready(None) };
        let piece = match ready!(Pin::new(&mut pieces.samples).poll_next(context)) {
            Some(Ok(sample)) => encoder.sample(&sample).map_err(Problem::from),
            Some(Err(error)) => Err(error.into()),
            None => return Poll::Ready(pieces.encoder.take().map(|encoder| Ok(encoder.finish()?))),
        };
        if piece.is_err() {
            pieces.encoder = None;
        }
        Poll::Ready(Some(piece))
    }
}
