//! Request to samples: the one pipeline behind HTTP and the command line.
//!
//! ```text
//! Options --validate--> Request --Engine::samples--> Sample, Sample, ... --> JSON | image | Dataset
//! ```
//!
//! [`Options`] are what a user wrote, as JSON, a query or flags. A [`Request`] is the same after
//! validation: a [`Recipe`], and the samples to make with it. If [`Admission`] has room, the
//! [`Engine`] hands those to worker threads, which run `pipeline::Pipeline::make`, and streams the results
//! back in order.
//! [`Enhancer`] is the short path for a user's own photo.

mod admission;
mod artist;
mod cache;
mod dataset;
mod engine;
mod file_types;
mod fingertips;
mod list;
mod mask;
pub(crate) mod metrics;
mod options;
mod pipeline;
mod queue;
mod recipe;
mod record;
mod request;
mod sample;
mod samples;
mod shard;
mod upload;
mod validate;
mod variant;
mod worker;

pub use admission::{Admission, Busy, Lane, Pass};
pub use cache::SampleCache;
pub use dataset::{Dataset, Leftovers, METADATA, Sink};
pub use engine::Engine;
pub use list::{List, Listable};
pub use options::Options;
pub(crate) use options::word;
pub use recipe::{Frame, Recipe};
pub use record::{Record, RecordError};
pub use request::Request;
pub use sample::{Facts, Sample, SampleId};
pub use samples::Samples;
pub use shard::Shard;
pub use upload::{EnhanceOptions, Enhancer, UploadError};
pub use validate::OptionError;
pub use variant::Variant;

/// Why a valid request could not be answered.
#[derive(Debug, Clone, thiserror::Error)]
pub enum GenerateError {
    /// It was not admitted.
    #[error(transparent)]
    Busy(#[from] Busy),
    /// The model could not be opened or run, or its picture could not be encoded.
    #[error("{model} failed: {cause}")]
    Model {
        /// The model's name.
        model: String,
        /// What went wrong.
        cause: String,
    },
    /// A worker panicked. It lives on, and only the samples in its hands are lost.
    #[error("a worker failed while it made the sample")]
    Panicked,
    /// The system refused a thread.
    #[error("cannot start a worker: {0}")]
    Spawn(String),
}

impl GenerateError {
    fn of(model: &crate::runtime::Model, cause: impl ToString) -> GenerateError {
        GenerateError::Model { model: model.card.name.clone(), cause: cause.to_string() }
    }
}
