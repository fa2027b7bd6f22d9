//! The fingerphoto paper's evaluation of a synthetic set: its realism, privacy and variety, and how well
//! its mated images match.
//!
//! [`evaluate`] opens each `collection`, has `measure` extract templates, has `pairs` score them with
//! `bozorth`, and turns the tallies into a `report` and its `html`. Finished work waits in the `store`, which
//! is all that resuming and sharding need. `docs/evaluation.md` has the method.

mod bozorth;
mod collection;
pub mod fid;
mod html;
mod measure;
mod pairs;
mod report;
mod settings;
mod statistics;
mod store;
mod study;

use std::path::PathBuf;
use std::sync::atomic::AtomicU64;

use indicatif::ProgressBar;

pub use report::{Finding, Status, Verdict};
pub use settings::{Extra, Input, Settings, Task};

use crate::dataset::DatasetError;
use crate::generate::Shard;
use crate::imaging::Random;
use store::Store;
use study::Study;

/// Why an evaluation could not be finished. Each message holds its cause.
#[derive(Debug, thiserror::Error)]
pub enum EvaluateError {
    /// A set cannot be opened.
    #[error(transparent)]
    Dataset(#[from] DatasetError),
    /// A set's labels cannot be understood.
    #[error("{0}; --no-labels takes every image for a different person")]
    Labels(DatasetError),
    /// The output folder holds something else.
    #[error("{} holds other files: name a new or empty folder, or an earlier evaluation's", .0.display())]
    Occupied(PathBuf),
    /// The output folder would become part of a set.
    #[error("{} is inside a set that is being evaluated: name a folder outside it", .0.display())]
    InsideSet(PathBuf),
    /// The output cannot be written.
    #[error("cannot write {}: {cause}", path.display())]
    Write {
        /// The file or folder.
        path: PathBuf,
        /// What went wrong.
        cause: std::io::Error,
    },
    /// Another matcher's scores cannot be read.
    #[error("{}: {cause}", path.display())]
    Scores {
        /// The CSV file.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
    /// An optional measure lacks its helper. The report says so in the measure's place.
    #[error("{0}")]
    Unavailable(String),
}

/// Makes a progress bar for a total and its unit.
pub type Progress<'a> = &'a (dyn Fn(u64, &'static str) -> ProgressBar + Sync);

/// What a run has left in the output folder.
#[derive(Debug)]
pub enum Outcome {
    /// `report.html`, `report.json` and `closest.csv`.
    Report(Box<Verdict>),
    /// A shard's scores, of which that many are new.
    Shard(u64),
    /// `pairs.csv` with that many pairs, and `images`.
    Export(u64),
}

/// What every step of a run uses.
struct Job<'a> {
    settings: &'a Settings,
    store: Store,
    progress: Progress<'a>,
    /// The part of the scoring that is this run's.
    shard: Shard,
    pairs_scored: AtomicU64,
}

/// Does the task, or whatever part of it the output folder does not hold yet.
pub fn evaluate(settings: &Settings, progress: Progress) -> Result<Outcome, EvaluateError> {
    let (synthetic, real) = study::open(settings, progress)?;
    let shard = if let Task::Shard(shard) = settings.task { shard } else { Shard::WHOLE };
    let job = Job { settings, store: Store::open(&settings.out)?, progress, shard, pairs_scored: 0.into() };
    if let Task::Export = settings.task {
        return job.export(&synthetic, real.as_ref()).map(Outcome::Export);
    }
    let study = Study::score(&job, synthetic, real)?;
    if let Task::Shard(_) = settings.task {
        return Ok(Outcome::Shard(job.pairs_scored.into_inner()));
    }
    let report = report::Report::of(&job, &study)?;
    let pictures = settings.embed_images.then(|| html::Pictures::of(&study, &report));
    job.store.write("closest.csv", |file| report::write_closest(file, &study))?;
    job.store.write("report.json", |file| Ok(serde_json::to_writer(file, &report)?))?;
    job.store
        .write("report.html", |file| file.write_all(html::page(&report, pictures.as_ref()).0.as_bytes()))?;
    Ok(Outcome::Report(Box::new(report.verdict)))
}

/// Sorting by this puts numbers in a random order, which is the same on every run with that `order`.
fn shuffle_key(order: u64, number: u32) -> u64 {
    Random::new("evaluate", &[order, number.into()]).bits()
}
