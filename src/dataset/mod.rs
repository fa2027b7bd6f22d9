//! Users' images as they keep them: a folder, a zip or a single file.
//!
//! An [`ImageSet`] lists and reads them, with their [`Label`]s. [`prepare`] makes a training set of them.

mod boxes;
mod labels;
mod listing;
mod paths;
mod prepare;
mod source;
mod table;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder};

pub use labels::Label;
pub use listing::{SkipReason, Skipped};
pub(crate) use paths::{folders, split, stem};
pub use prepare::{Crop, Preparation, PrepareError, Prepared, Squaring, prepare};
pub(crate) use table::{Headings, cell, table};

use crate::formats::{self, FormatError};
use crate::types::Finger;
use listing::Listing;
use source::Source;

/// The largest file that is read: a little over an uncompressed 108-megapixel photo.
pub const MAX_FILE_BYTES: u64 = 512 << 20;

/// Why a set could not be opened, or one of its images read. Each message holds its cause.
#[derive(Debug, thiserror::Error)]
pub enum DatasetError {
    /// The folder or file is missing, forbidden or not a sound zip.
    #[error("cannot open {}: {cause}", path.display())]
    Open {
        /// The path that was given.
        path: PathBuf,
        /// What went wrong.
        cause: std::io::Error,
    },
    /// Nothing in it is named like an image.
    #[error("{} holds no PNG, JPEG, BMP, TIFF, PGM, WSQ or JPEG 2000 image{}", path.display(), example(skipped))]
    Empty {
        /// The path that was given.
        path: PathBuf,
        /// What it holds instead.
        skipped: Vec<Skipped>,
    },
    /// One file's bytes could not be read.
    #[error("{name}: {cause}")]
    Read {
        /// The file's name in the set.
        name: String,
        /// What went wrong.
        cause: std::io::Error,
    },
    /// A file of labels cannot be understood.
    #[error("{name}: {cause}")]
    Labels {
        /// The file's name in the set.
        name: String,
        /// What is wrong with it.
        cause: String,
    },
    /// The labels are bare numbers, up to the one given, and too many to be fingers counted from 0.
    #[error("the labels are numbers up to {0}; {advice}", advice = labels::NAMING_CLASSES)]
    UnnamedClasses(usize),
    /// One file is not a readable image.
    #[error("{name}: {cause}")]
    Decode {
        /// The file's name in the set.
        name: String,
        /// What went wrong.
        cause: FormatError,
    },
}

fn example(skipped: &[Skipped]) -> String {
    skipped.first().map(|first| format!(" ({} left out, such as {first})", skipped.len())).unwrap_or_default()
}

/// The images in a folder and its subfolders, in a zip, or in one file. Only names are held in memory.
pub struct ImageSet {
    source: Source,
    listing: Listing,
}

impl ImageSet {
    /// Lists the images at `path`, of which there must be at least one. None is decoded yet.
    pub fn open(path: &Path) -> Result<ImageSet, DatasetError> {
        let (source, listing) =
            Source::open(path).map_err(|cause| DatasetError::Open { path: path.into(), cause })?;
        if listing.names.is_empty() {
            return Err(DatasetError::Empty { path: path.into(), skipped: listing.skipped });
        }
        Ok(ImageSet { source, listing })
    }

    /// Sorted, distinct, relative paths with `/` between their parts. Joined to a folder, they stay inside it.
    pub fn names(&self) -> &[String] {
        &self.listing.names
    }

    /// The files that were left out, but for hidden files and those that file browsers leave behind.
    pub fn skipped(&self) -> &[Skipped] {
        &self.listing.skipped
    }

    /// The finger that each image shows, where the set says so, in the order of [`names`](Self::names).
    pub fn fingers(&self) -> Result<Vec<Option<Finger>>, DatasetError> {
        Ok(self.labels()?.into_iter().map(|label| label.finger).collect())
    }

    /// Each image's finger and person, from `dataset.json`, CSV files, folder names and file names.
    pub fn labels(&self) -> Result<Vec<Label>, DatasetError> {
        Ok(labels::read(self, true)?.0)
    }

    /// What the set's CSV files say of each image under one of those headings, which are in lower case and
    /// without spaces or punctuation.
    pub fn column(&self, headings: &[&str]) -> Result<Vec<Option<String>>, DatasetError> {
        labels::column(self, headings)
    }

    /// The image whose name is at `index` in [`names`](Self::names), as [`formats::decode`] gives it.
    pub fn read(&self, index: usize) -> Result<DynamicImage, DatasetError> {
        let name = &self.listing.names[index];
        formats::decode(&self.bytes(name)?)
            .map_err(|cause| DatasetError::Decode { name: name.clone(), cause })
    }

    /// The turn that [`read`](Self::read) gives an image.
    fn orientation(&self, index: usize) -> Orientation {
        let stated =
            || formats::open(&self.bytes(&self.listing.names[index]).ok()?).ok()?.decoder.orientation().ok();
        stated().unwrap_or(Orientation::NoTransforms)
    }

    /// The names of the files that may hold labels or boxes.
    fn annotations(&self) -> impl Iterator<Item = &str> {
        self.listing.annotations.iter().map(String::as_str)
    }

    fn holds_out(&self) -> bool {
        self.skipped().iter().any(|skipped| skipped.reason == SkipReason::HeldOut)
    }

    /// An annotation's text, without the byte-order mark that Windows tools write.
    fn text(&self, name: &str) -> Result<String, DatasetError> {
        let bytes = self.bytes(name)?;
        if let [0xff, 0xfe, ..] | [0xfe, 0xff, ..] = bytes[..] {
            let cause = "it is saved as UTF-16, or \"Unicode text\"; save it as UTF-8".into();
            return Err(DatasetError::Labels { name: name.into(), cause });
        }
        Ok(String::from_utf8_lossy(crate::formats::unmarked(&bytes)).into())
    }

    /// The contents of a file that is among the [`names`](Self::names).
    pub(crate) fn bytes(&self, name: &str) -> Result<Vec<u8>, DatasetError> {
        self.source.read(name).map_err(|cause| DatasetError::Read { name: name.into(), cause })
    }
}
