//! What can go wrong in training.

use std::path::{Path, PathBuf};

use crate::dataset::DatasetError;
use crate::evaluate::fid::FidError;
use crate::runtime::RuntimeError;

/// Why training or an export stopped. Each message holds its cause.
#[derive(Debug, thiserror::Error)]
pub enum TrainError {
    /// A file or folder could not be read or written.
    #[error("{}: {}", .0.display(), .1)]
    File(PathBuf, std::io::Error),
    /// The images could not be listed.
    #[error(transparent)]
    Dataset(#[from] DatasetError),
    /// Every image was left out.
    #[error("no image is usable: each needs a patch of ridges, 3.3 mm across, at the stated --ppi")]
    NoUsableImages,
    /// Every image was unreadable or lacked its label.
    #[error("no image is usable: see why each was left out above")]
    NoReadableImages,
    /// The images would not fit in memory.
    #[error("at this --size the images would take over {gibibytes} GiB: add --max-images {most}, or fewer")]
    TooManyImages {
        /// The limit.
        gibibytes: usize,
        /// The images that fit in it.
        most: usize,
    },
    /// A flag belongs to other presets.
    #[error("{0} does not apply to {1}")]
    ForeignFlag(String, String),
    /// A file of StyleGAN weights is damaged, or is not the network that it should be.
    #[error("cannot use {}: {}", .0.display(), .1)]
    Weights(PathBuf, String),
    /// The output folder holds something else.
    #[error("{} is neither empty nor a training run: choose another --out", .0.display())]
    NotARun(PathBuf),
    /// Another process is training into the folder.
    #[error("another process is training in {}", .0.display())]
    Busy(PathBuf),
    /// A run was resumed with options other than its own.
    #[error("this run was started with {0}: repeat its options to resume it, or choose another --out")]
    OtherOptions(String),
    /// A run was resumed on images other than its own.
    #[error("this run was started on other images: give it the same --data, or choose another --out")]
    OtherData,
    /// A checkpoint is damaged, foreign or from a later release.
    #[error("cannot use the checkpoint: {0}")]
    Checkpoint(String),
    /// The file that `--card` names is not a card's text.
    #[error("{}: {}", .0.display(), .1)]
    CardText(PathBuf, serde_json::Error),
    /// CUDA was asked for and does not work.
    #[error("cannot train on CUDA: {0}")]
    Cuda(String),
    /// A loss stopped being a number.
    #[error("training diverged by step {0}: start another run with a lower --learning-rate")]
    Diverged(u64),
    /// The network that FID needs is not to be had.
    #[error("{0}\n--fid-images 0 trains without it, and exports the last step")]
    Fid(#[from] FidError),
    /// One image has no covariance.
    #[error("FID needs two images or more: add --fid-images 0")]
    TooFewToScore,
    /// ONNX Runtime could not run the export.
    #[error(transparent)]
    Runtime(#[from] RuntimeError),
    /// The exported graph does not draw what the network does.
    #[error("the exported graph differs from the trained network by up to {0}, so it was not written")]
    Unfaithful(f64),
}

/// Names the path in an I/O error.
pub(super) fn at(path: &Path) -> impl Fn(std::io::Error) -> TrainError {
    move |cause| TrainError::File(path.into(), cause)
}
