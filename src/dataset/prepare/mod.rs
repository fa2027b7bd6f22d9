//! A user's images as a training set, by the fingerphoto paper's steps.
//!
//! Each image is cut into square [`crop`]s, which wait on disk. Only then can the whole set be judged:
//! [`select`] drops duplicates and the blurriest and splits the rest by person, and [`layout`] gives them
//! their names. Pixels are in memory only while a thread works on them.

mod crop;
mod cutter;
mod layout;
mod select;
mod sharpness;
#[cfg(test)]
mod tests;

use std::io;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::Serialize;

pub use crop::Squaring;
pub(super) use layout::{REPORT, VALIDATION};

use super::{DatasetError, ImageSet, Skipped};
use crate::types::Finger;
use cutter::Cutter;

/// How a set is prepared.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Preparation {
    /// The side of every image that is written, in pixels.
    pub size: u32,
    /// What becomes of an image that has no boxes and is not square.
    pub square: Squaring,
    /// The share of the images that is dropped as the blurriest, from 0 up to 1.
    pub drop_blurry: f64,
    /// The share of the people that is held out for validation, from 0 up to 1.
    pub validation: f64,
    /// Whether images get finger classes.
    pub labels: bool,
    /// Whether XML files are read for fingertip boxes.
    pub boxes: bool,
}

/// A finished set. It is also written as `prepare.json`.
#[derive(Debug, Serialize)]
pub struct Prepared {
    /// How it was made.
    pub options: Preparation,
    /// The finger that each label stands for.
    pub classes: Vec<Finger>,
    /// The images that were written.
    pub images: Vec<Crop>,
    /// The files and boxes that were not used.
    pub left_out: Vec<Skipped>,
}

/// One square image.
#[derive(Debug, Serialize)]
pub struct Crop {
    /// Its path in the output folder.
    pub file: String,
    /// The image that it was cut from.
    pub source: String,
    /// Which of that image's boxes it shows, counted from 1.
    #[serde(rename = "box")]
    pub box_number: Option<usize>,
    /// The person, if the set names them.
    pub person: Option<String>,
    /// The finger, if the set names it.
    pub finger: Option<Finger>,
    /// The variance of its Laplacian.
    pub sharpness: f64,
    /// Whether it is held out for validation.
    pub held_out: bool,
    #[serde(skip)]
    coloured: bool,
    #[serde(skip)]
    digest: [u8; 32],
}

/// Why a set could not be prepared.
#[derive(Debug, thiserror::Error)]
pub enum PrepareError {
    /// The labels could not be read.
    #[error(transparent)]
    Dataset(#[from] DatasetError),
    /// The output folder holds something, or is a file.
    #[error("{} already exists; --out takes a new or empty folder", .0.display())]
    Occupied(PathBuf),
    /// The output could not be written.
    #[error("cannot write the set: {0}")]
    Write(#[from] io::Error),
    /// Every image was left out.
    #[error("no image is left{}", super::example(.0))]
    NothingLeft(Vec<Skipped>),
}

/// Writes the set to a new or empty folder. `advance` is called once for each of its images.
pub fn prepare(
    set: &ImageSet,
    out: &Path,
    options: Preparation,
    advance: impl Fn() + Sync,
) -> Result<Prepared, PrepareError> {
    if out.symlink_metadata().is_ok() && !out.read_dir().is_ok_and(|mut entries| entries.next().is_none()) {
        return Err(PrepareError::Occupied(out.into()));
    }
    let (cutter, mut left_out) = Cutter::new(set, options)?;
    std::fs::create_dir_all(out)?;
    // Hidden, so that the remains of a killed job are never read as a set.
    let waiting = tempfile::Builder::new().prefix(".partial-").tempdir_in(out)?;
    let cut = |index| cutter.cut(index, waiting.path()).inspect(|_| advance());
    let outcomes: Vec<_> = (0..set.names().len()).into_par_iter().map(cut).collect::<io::Result<_>>()?;

    let mut crops = Vec::new();
    for outcome in outcomes.into_iter().flatten() {
        outcome.map_or_else(|skipped| left_out.push(skipped), |crop| crops.push(crop));
    }
    select::drop_unlabelled(&mut crops, &mut left_out);
    select::drop_duplicates(&mut crops, &mut left_out);
    select::drop_blurriest(&mut crops, options.drop_blurry, &mut left_out);
    select::hold_out(&mut crops, options.validation);
    left_out.sort_by(|a, b| a.name.cmp(&b.name));
    if crops.is_empty() {
        return Err(PrepareError::NothingLeft(left_out));
    }
    let shown = |finger: &Finger| crops.iter().any(|crop| crop.finger == Some(*finger));
    let classes = Finger::ALL.iter().copied().filter(shown).collect();
    let mut prepared = Prepared { options, classes, images: crops, left_out };
    layout::write(&mut prepared, waiting.path(), out)?;
    Ok(prepared)
}

/// How messages name an image, or one of its boxes.
fn title(source: &str, box_number: Option<usize>) -> String {
    box_number.map_or_else(|| source.into(), |number| format!("{source}, box {number}"))
}
