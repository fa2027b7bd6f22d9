//! What to evaluate, and how.

use std::path::PathBuf;

use crate::enhance::Pipeline;
use crate::generate::Shard;
use crate::types::{Modality, Ppi, word_enum};

/// A set of images, and what the user says about it.
#[derive(Debug, Clone)]
pub struct Input {
    /// A folder or a zip.
    pub path: PathBuf,
    /// Its resolution, in place of what its files or its ridges say.
    pub ppi: Option<Ppi>,
    /// What it holds, in place of what colour says.
    pub kind: Option<Modality>,
    /// The pipeline that its images go through. By default photos get CLAHE, and prints none.
    pub pipeline: Option<Pipeline>,
    /// Whether labels and names are read. If not, every image is a different person.
    pub labelled: bool,
}

word_enum! {
    /// A slow measure, which may be left out.
    pub enum Extra {
        /// NIST's quality score.
        Nfiq2,
        /// FID and KID.
        Fid,
        /// Matching after each of the three pipelines.
        Pipelines,
    }
}

/// What a run is for.
#[derive(Debug, Clone)]
pub enum Task {
    /// The report, with NBIS's scores.
    Report,
    /// One share of the scoring, for a later report.
    Shard(Shard),
    /// The pairs and the images, for another matcher.
    Export,
    /// The report, with that matcher's scores from this CSV file.
    Import(PathBuf),
}

/// One evaluation.
#[derive(Debug, Clone)]
pub struct Settings {
    /// The set under test.
    pub synthetic: Input,
    /// The set that it should resemble and must not copy.
    pub real: Option<Input>,
    /// The folder for the report and the cache.
    pub out: PathBuf,
    /// What the run is for.
    pub task: Task,
    /// About the most pairs of strangers that are scored within each set.
    pub pairs: u64,
    /// About the most pairs of a synthetic and a real image that are scored.
    pub privacy_pairs: u64,
    /// The most images of each set that get the slow measures.
    pub sample: usize,
    /// The slow measures that are left out.
    pub skip: Vec<Extra>,
    /// Whether the page shows the closest pairs, real images included.
    pub embed_images: bool,
}
