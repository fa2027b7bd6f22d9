//! The guide: what a renderer is told about the picture that it must draw.
//!
//! A capture makes a guide from an identity, and the trainer extracts one from a real image. A guide is
//! always at 500 ppi, and is too coarse in everything but its ridges to hold texture, which is the
//! renderer's to invent.

mod clutter;
mod extract;
mod marks;

pub use extract::{Extraction, extract};

use crate::imaging::Plane;
use crate::types::Modality;

/// The side of a coarse cell, in pixels. Renderers compute once for each cell.
pub const CELL: usize = 4;
/// The planes in [`Guide::fine`].
pub const FINE_CHANNELS: usize = 2;
/// The planes of white noise, at cell resolution, that a renderer draws texture from.
pub const NOISE_CHANNELS: usize = 6;

/// The planes in [`Guide::tone`], which are also the channels of the picture.
pub fn tone_channels(modality: Modality) -> usize {
    match modality {
        Modality::Fingerprint => 1,
        Modality::Fingerphoto => 3,
    }
}

/// The planes in [`Guide::coarse`].
pub fn coarse_channels(modality: Modality) -> usize {
    tone_channels(modality) + 2
}

/// A picture without its texture. Sides are multiples of [`CELL`].
#[derive(Debug, Clone, PartialEq)]
pub struct Guide {
    /// Per pixel: the ridge wave, positive on crests, with `contrast` as its amplitude.
    pub ridges: Plane,
    /// Per pixel: the depth of creases and scars, in the unit of `contrast`.
    pub marks: Plane,
    /// Per cell: ink for a print (0 is paper, 1 is typical), or sRGB in 0..=1 for a photo.
    pub tone: Vec<Plane>,
    /// Per cell: the strength of the ridges. 1 is typical of the renderer's clearer training images.
    pub contrast: Plane,
    /// Per cell: the strength of speckle, pores, glints and noise. 1 is typical, as for `contrast`.
    pub grain: Plane,
}

impl Guide {
    /// The planes of a renderer's `fine` input, in order.
    pub fn fine(&self) -> [&Plane; FINE_CHANNELS] {
        [&self.ridges, &self.marks]
    }

    /// The planes of a renderer's `coarse` input, in order.
    pub fn coarse(&self) -> impl Iterator<Item = &Plane> {
        self.tone.iter().chain([&self.contrast, &self.grain])
    }
}
