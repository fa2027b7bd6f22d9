//! Identity to guide.

mod conditions;

pub use conditions::{Condition, Conditions};

use crate::guide::{CELL, Guide, NOISE_CHANNELS, tone_channels};
use crate::identity::Fingertip;
use crate::imaging::Plane;
use crate::types::{Modality, PrintSize, Quality, SkinTone};

/// Rises whenever identity or capture code changes what a seed gives. It is part of every guided
/// model's version.
pub const REVISION: u32 = 1;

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
}

/// Presses a finger on a platen. The guide is `size.rendered_side()` pixels wide.
pub fn print(_fingertip: &Fingertip, shot: &Shot, size: PrintSize) -> Capture {
    placeholder(Modality::Fingerprint, size.rendered_side(), size.side(), shot)
}

/// Photographs a finger. The guide is [`PHOTO_SIDE`] pixels wide.
pub fn photo(_fingertip: &Fingertip, shot: &Shot) -> Capture {
    placeholder(Modality::Fingerphoto, PHOTO_SIDE, PHOTO_SIDE as u32, shot)
}

fn placeholder(modality: Modality, side: usize, finished: u32, shot: &Shot) -> Capture {
    let cells = |value| Plane::filled(side / CELL, side / CELL, value);
    let guide = Guide {
        ridges: Plane::from_fn(side, side, |x, _| libm::sinf(x as f32 * 0.66)),
        marks: Plane::filled(side, side, 0.0),
        tone: vec![cells(0.6); tone_channels(modality)],
        contrast: cells(1.0),
        grain: cells(1.0),
    };
    let noise = vec![0.0; NOISE_CHANNELS * (side / CELL).pow(2)];
    let mask = image::GrayImage::from_pixel(finished, finished, [255].into());
    Capture { guide, noise, mask, conditions: shot.fixed.clone(), skin_tone: shot.skin_tone }
}
