//! Identity to guide: a fingertip is pressed on a platen, or held before a camera.
//!
//! Both kinds of capture work out, for each cell of the picture, which skin it shows and how strongly.
//! Only the ridges and creases are then looked up pixel by pixel.

mod card;
mod conditions;
mod frame;
pub mod photo;
mod print;
mod truth;

pub use conditions::{Condition, Conditions};
pub use photo::photo;
pub use print::print;

use crate::guide::{Guide, NOISE_CHANNELS};
use crate::identity::Fingertip;
use crate::imaging::Random;
use crate::types::{Quality, SkinTone, Truth};

/// Rises whenever identity, capture or kernel code changes what a seed gives. It is part of every guided
/// model's version.
pub const REVISION: u32 = 4;

/// The side of a fingerphoto, in pixels at 500 ppi.
pub const PHOTO_SIDE: usize = 512;

/// Which capture of a finger is wanted.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Shot {
    /// The capture's number. The fingers of one impression share the light and the camera.
    pub impression: u32,
    /// How widely conditions stray from the ideal.
    pub quality: Quality,
    /// Replaces the person's own skin tone. Photos only.
    pub skin_tone: Option<SkinTone>,
    /// Conditions to fix. The others stay as they would have been drawn.
    pub fixed: Conditions,
    /// Whether to work out [`Capture::truth`]. It changes nothing else.
    pub truth: bool,
}

/// One capture, ready for a renderer, with what is true of it.
pub struct Capture {
    /// What to draw.
    pub guide: Guide,
    /// The renderer's `noise` input: [`NOISE_CHANNELS`] planes of cells, one after another.
    pub noise: Vec<f32>,
    /// 255 on the finger and 0 elsewhere, at the size of the finished image.
    pub mask: image::GrayImage,
    /// Every condition that applies, as drawn or fixed.
    pub conditions: Conditions,
    /// The skin tone that a photo shows.
    pub skin_tone: Option<SkinTone>,
    /// The pattern and the landmarks inside the mask, in its pixels, if the shot asks for them.
    pub truth: Option<Truth>,
}

impl Shot {
    /// The random stream for one aspect of this capture of one finger.
    pub fn random(&self, purpose: &str, fingertip: &Fingertip) -> Random {
        Random::new(
            purpose,
            &[fingertip.person.seed.get(), fingertip.finger.code().into(), self.impression.into()],
        )
    }

    /// The random stream for an aspect that all of a person's fingers share in this impression.
    pub fn shared_random(&self, purpose: &str, fingertip: &Fingertip) -> Random {
        Random::new(purpose, &[fingertip.person.seed.get(), self.impression.into()])
    }

    /// One of three values, for high, typical and low quality.
    fn by_quality(&self, values: [f32; 3]) -> f32 {
        values[self.quality as usize]
    }

    fn noise(&self, fingertip: &Fingertip, guide: &Guide) -> Vec<f32> {
        self.random("texture", fingertip).noise(NOISE_CHANNELS * guide.contrast.values().len())
    }
}

#[cfg(test)]
mod tests;
