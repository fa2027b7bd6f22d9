//! One set of images as the evaluation sees it: which files are captures, whose fingers they show, and how
//! each becomes dark ridges on white at 500 ppi.

mod captures;
mod identities;
mod picture;
mod survey;
#[cfg(test)]
mod tests;

use image::DynamicImage;
use rayon::prelude::*;

pub use identities::Identity;
pub use survey::{Resolution, ResolutionSource};

use super::store::Key;
use super::{EvaluateError, Input, Progress};
use crate::dataset::{ImageSet, Skipped};
use crate::enhance::Pipeline;
use crate::types::Modality;
use captures::Capture;

/// A set's captures, numbered from 0.
pub struct Collection {
    /// `synthetic` or `real`.
    pub role: &'static str,
    /// Whose finger each shows.
    pub identities: Vec<Identity>,
    /// A digest of each one's files.
    pub digests: Vec<Key>,
    /// How they are read.
    pub reading: Reading,
    files: ImageSet,
    captures: Vec<Capture>,
}

/// Everything but the files that decides what the matcher sees.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize)]
pub struct Reading {
    /// What most of the images are.
    pub kind: Modality,
    /// Whether the user said so, and colour is not to decide for each image.
    #[serde(skip)]
    pub kind_is_given: bool,
    /// Their scale.
    pub resolution: Resolution,
    /// The pipeline that they go through. Photos always go through one.
    pub pipeline: Option<Pipeline>,
    /// Whether photos are flipped, so that they can be compared with prints.
    pub mirrored: bool,
}

impl Collection {
    /// Lists a set, reads its labels, and looks at a few of its images.
    pub fn open(role: &'static str, input: &Input, progress: Progress) -> Result<Collection, EvaluateError> {
        let files = ImageSet::open(&input.path)?;
        let captures = captures::list(&files)?;
        let identities = identities::read(&files, &captures, input.labelled)?;
        let reading = survey::reading(&files, &captures, input);
        let digest = |capture: &Capture| {
            let contents = |file: usize| files.bytes(&files.names()[file]).unwrap_or_default();
            capture.files().fold(Key::new(&capture.stated_ppi), |key, file| key.and_bytes(&contents(file)))
        };
        let bar = progress(captures.len() as u64, "files");
        let digests = captures.par_iter().map(digest).inspect(|_| bar.inc(1)).collect();
        Ok(Collection { role, identities, digests, reading, files, captures })
    }

    /// The number of captures, which is never 0.
    pub fn len(&self) -> usize {
        self.captures.len()
    }

    /// A capture's path in its set, after the set's role. No spreadsheet takes such a name for a formula.
    pub fn name(&self, image: usize) -> String {
        format!("{}/{}", self.role, self.files.names()[self.captures[image].raw])
    }

    /// The paths in the set of a capture and of its variants.
    pub fn paths(&self, image: usize) -> impl Iterator<Item = &str> {
        self.captures[image].files().map(|file| self.files.names()[file].as_str())
    }

    /// The files that are not images.
    pub fn skipped(&self) -> &[Skipped] {
        self.files.skipped()
    }

    /// A capture as it is stored, if it can be read.
    pub fn raw(&self, image: usize) -> Option<DynamicImage> {
        self.files.read(self.captures[image].raw).ok()
    }

    /// At most that many captures, in order. Fingers are drawn whole, so that mated pairs stay together.
    pub fn sample(&self, most: usize) -> Vec<usize> {
        let mut images: Vec<usize> = (0..self.len()).collect();
        // A finger is drawn by its first image's contents, so that adding a file changes little else.
        let enrolled = self.identities.iter().zip(&self.digests).filter(|(identity, _)| identity.enrolled);
        let lots: Vec<u64> = enrolled.map(|(_, digest)| digest.number()).collect();
        images.sort_by_key(|&image| lots[self.identities[image].finger as usize]);
        images.truncate(most);
        images.sort_unstable();
        images
    }
}
