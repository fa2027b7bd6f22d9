//! Responses that are sent as their samples are made.
//!
//! The connection pulls: nothing is made far ahead of a slow reader, and when the client leaves, the body
//! is dropped and its work with it. An error after the headers breaks the connection, so that a part never
//! passes for the whole.

use std::io::{self, Read};
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};

use axum::body::Body;
use tokio_stream::{Stream, StreamExt};
use tracing::Span;

use super::Problem;
use crate::generate::{OptionError, Request, Sample, Samples};

/// An ending can be long, so it is sent in pieces of this size.
const PIECE_BYTES: u64 = 64 << 10;

/// The last bytes of a response.
pub(super) type Ending = Box<dyn Read + Send>;

/// Turns samples into the pieces of one response.
pub(super) trait Encoder: Send + Unpin + 'static {
    /// The bytes up to the end of this sample.
    fn sample(&mut self, sample: &Sample) -> io::Result<Vec<u8>>;

    /// The bytes after the last sample.
    fn finish(self) -> io::Result<Ending>;
}

/// The body of a response. The first sample is awaited here, so that its failure still gets a status.
pub(super) async fn body(mut samples: Samples, mut encoder: impl Encoder) -> Result<Body, Problem> {
    let first = encoder.sample(&*first(&mut samples).await?)?;
    let rest = Pieces { samples, stage: Stage::Samples(encoder), request: Span::current() };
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
    stage: Stage<E>,
    /// So that a late failure is logged with the request's id.
    request: Span,
}

enum Stage<E> {
    Samples(E),
    Ending(Ending),
    /// Well or badly.
    Ended,
}

impl<E: Encoder> Pieces<E> {
    /// Any error leaves the stage at `Ended`.
    fn poll_piece(&mut self, context: &mut Context) -> Poll<Result<Option<Vec<u8>>, Problem>> {
        let sample = match self.stage {
            Stage::Samples(_) => ready!(Pin::new(&mut self.samples).poll_next(context)),
            _ => None,
        };
        let mut ending = match (std::mem::replace(&mut self.stage, Stage::Ended), sample) {
            (Stage::Samples(mut encoder), Some(sample)) => {
                let piece = encoder.sample(&*sample?)?;
                self.stage = Stage::Samples(encoder);
                return Poll::Ready(Ok(Some(piece)));
            }
            (Stage::Samples(encoder), None) => encoder.finish()?,
            (Stage::Ending(ending), _) => ending,
            (Stage::Ended, _) => return Poll::Ready(Ok(None)),
        };
        let mut piece = Vec::new();
        if ending.by_ref().take(PIECE_BYTES).read_to_end(&mut piece)? == 0 {
            return Poll::Ready(Ok(None));
        }
        self.stage = Stage::Ending(ending);
        Poll::Ready(Ok(Some(piece)))
    }
}

impl<E: Encoder> Stream for Pieces<E> {
    type Item = Result<Vec<u8>, Problem>;

    fn poll_next(self: Pin<&mut Self>, context: &mut Context) -> Poll<Option<Self::Item>> {
        let _request = self.request.clone().entered();
        self.get_mut().poll_piece(context).map(Result::transpose)
    }
}
