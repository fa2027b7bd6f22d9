//! The typical levels of a set of images.
//!
//! A guide that is extracted from an image is in absolute units, and one from a capture is relative: 1
//! means typical of a clear image. A renderer is trained on relative guides and has its set's look built
//! in, so one capture serves a faint sensor and a bold one.

use serde::{Deserialize, Serialize};

use crate::guide::Extraction;
use crate::imaging::quantile;
use crate::types::Modality;

/// A cell has clear ridges when its contrast is above this share of its image's strong contrast.
const CLEAR_SHARE: f32 = 0.5;
/// The quantile of an image's contrast that counts as strong.
const STRONG_QUANTILE: f32 = 0.9;
/// A set's look is that of its images above this quantile of contrast, because a capture starts from a
/// well-made picture and wears it down.
const CLEARER_QUANTILE: f32 = 0.75;
/// No level is taken as less than a quarter of an 8-bit step, so that each can be divided by.
const FLOOR: f32 = 0.001;

/// Medians over the cells with clear ridges, as shares of full scale.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Look {
    /// The brightness of blank paper. Photos do not use it.
    pub paper: f32,
    /// How far below the paper a print's tone lies. Photos do not use it.
    pub ink: f32,
    /// The amplitude of the ridges.
    pub contrast: f32,
    /// The strength of the texture.
    pub grain: f32,
}

/// How a relative guide maps to a picture in -1..1: `zero + tone * tone + detail * (ridges - marks)`.
#[derive(Debug, Clone, Copy)]
pub struct Levels {
    /// The picture where the guide is all zeros.
    pub zero: f32,
    /// The change for one unit of tone.
    pub tone: f32,
    /// The change for one unit of ridge.
    pub detail: f32,
    /// The picture's upper limit.
    pub brightest: f32,
}

impl Look {
    /// The look of one image, unless it has no ridges.
    pub fn of_image(extraction: &Extraction) -> Option<Look> {
        let Extraction { guide, usable, paper, .. } = extraction;
        let contrast = guide.contrast.values();
        let mut cells: Vec<usize> = (0..contrast.len()).filter(|&cell| usable.values()[cell] > 0.0).collect();
        let strong = quantile(cells.iter().map(|&cell| contrast[cell]), STRONG_QUANTILE)?;
        cells.retain(|&cell| contrast[cell] > (CLEAR_SHARE * strong).max(FLOOR));
        let typical = |values: &[f32]| median(cells.iter().map(|&cell| values[cell]));
        Some(Look {
            paper: *paper,
            ink: typical(guide.tone[0].values())?,
            contrast: typical(contrast)?,
            grain: typical(guide.grain.values())?,
        })
    }

    /// The median of the clearer looks among many, unless there are none.
    pub fn of_set(looks: &[Look]) -> Option<Look> {
        let least = quantile(looks.iter().map(|look| look.contrast), CLEARER_QUANTILE)?;
        let clearer = looks.iter().filter(|look| look.contrast >= least);
        let typical = |level: fn(&Look) -> f32| median(clearer.clone().map(level));
        Some(Look {
            paper: typical(|look| look.paper)?,
            ink: typical(|look| look.ink)?,
            contrast: typical(|look| look.contrast)?,
            grain: typical(|look| look.grain)?,
        })
    }

    /// The absolute tone that is 1 in a relative guide. A photo's tone is sRGB in both.
    pub fn tone_unit(&self, modality: Modality) -> f32 {
        match modality {
            Modality::Fingerprint => self.ink,
            Modality::Fingerphoto => 1.0,
        }
    }

    /// The levels of a picture with this look. Ink darkens paper, and light brightens black.
    pub fn levels(&self, modality: Modality) -> Levels {
        let paper = 2.0 * self.paper - 1.0;
        let (zero, full_scale, brightest) = match modality {
            Modality::Fingerprint => (paper, -2.0, paper),
            Modality::Fingerphoto => (-1.0, 2.0, 1.0),
        };
        Levels {
            zero,
            tone: full_scale * self.tone_unit(modality),
            detail: full_scale * self.contrast,
            brightest,
        }
    }
}

fn median(values: impl Iterator<Item = f32>) -> Option<f32> {
    quantile(values, 0.5).map(|median| median.max(FLOOR))
}
