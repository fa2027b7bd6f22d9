//! The fingerphoto paper's three pipelines, which make a photo look like a contact print to a matcher.
//!
//! [`apply`] runs a pipeline on an image whose mask is known, [`find_mask`] finds a mask from the pixels,
//! and [`enhance_photo`] does both for a user's own photo. `docs/enhancement.md` has the method.

mod clahe;
mod denoise;
mod pixels;
#[cfg(test)]
mod tests;

use std::ops::RangeInclusive;

use image::{DynamicImage, GrayImage};

use crate::types::{Modality, Ppi, word_enum};

// The paper gives no settings. `docs/enhancement.md` says how these were chosen.
const DEFAULT_CLAHE_CLIP: f32 = 8.0;
const DEFAULT_CLAHE_TILES: u32 = 8;
/// OpenCV's `h`, in grey levels after CLAHE.
const DENOISE_STRENGTH: f32 = 10.0;

word_enum! {
    /// A way to process an image. Each ends with dark ridges on white.
    pub enum Pipeline {
        /// Grey conversion alone.
        Grayscale,
        /// Grey conversion, then contrast-limited adaptive histogram equalisation.
        Clahe,
        /// As `clahe`, then non-local means denoising.
        ClaheDenoise,
    }
}

/// What a user may change in a pipeline. Callers refuse values outside the ranges; [`apply`] clamps them.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Settings {
    /// CLAHE's limit on contrast gain: OpenCV's `clipLimit`.
    pub clahe_clip: f32,
    /// The number of CLAHE tiles along each side.
    pub clahe_tiles: u32,
    /// Flips the result left to right, so that a photo matches a contact print.
    pub mirror: bool,
}

impl Settings {
    /// The values of [`clahe_clip`](Self::clahe_clip). At the top, nothing is clipped.
    pub const CLIP_RANGE: RangeInclusive<f32> = 0.1..=256.0;
    /// The values of [`clahe_tiles`](Self::clahe_tiles).
    pub const TILES_RANGE: RangeInclusive<u32> = 1..=64;
}

impl Default for Settings {
    fn default() -> Self {
        Settings { clahe_clip: DEFAULT_CLAHE_CLIP, clahe_tiles: DEFAULT_CLAHE_TILES, mirror: false }
    }
}

/// Why a photo could not be enhanced.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum EnhanceError {
    /// Nothing in the picture looks like a fingertip.
    #[error("no finger was found in the photo")]
    NoFinger,
    /// The finger is too blurred or too small for its ridges to show.
    #[error("no ridges are visible on the finger: the photo is out of focus, or taken from too far away")]
    NoRidges,
}

/// A processed photo.
#[derive(Debug, Clone, PartialEq)]
pub struct Enhanced {
    /// Dark ridges on white.
    pub image: GrayImage,
    /// The resolution, which is known only after rescaling.
    pub ppi: Option<Ppi>,
}

/// Runs a pipeline in the paper's order: grey, CLAHE, denoising, inversion (photos only), white where
/// `mask` is 0, and last the mirror.
///
/// # Panics
/// If the image is empty, or the mask is of another size.
pub fn apply(
    image: &DynamicImage,
    mask: &GrayImage,
    modality: Modality,
    pipeline: Pipeline,
    settings: &Settings,
) -> GrayImage {
    assert_eq!((image.width(), image.height()), mask.dimensions(), "a mask has its image's size");
    let mut grey = pixels::to_grey(image);
    if pipeline != Pipeline::Grayscale {
        let (clips, tiles) = (Settings::CLIP_RANGE, Settings::TILES_RANGE);
        let clip = settings.clahe_clip.clamp(*clips.start(), *clips.end());
        grey = clahe::clahe(&grey, clip, settings.clahe_tiles.clamp(*tiles.start(), *tiles.end()));
    }
    if pipeline == Pipeline::ClaheDenoise {
        grey = denoise::denoise(&grey, DENOISE_STRENGTH);
    }
    // Crests catch the light in a photo, and the ink in a print.
    let inversion = if modality == Modality::Fingerphoto { u8::MAX } else { 0 };
    for (pixel, &inside) in grey.iter_mut().zip(mask.iter()) {
        *pixel = if inside == 0 { u8::MAX } else { *pixel ^ inversion };
    }
    if settings.mirror {
        grey.chunks_exact_mut(image.width() as usize).for_each(<[u8]>::reverse);
    }
    grey
}

/// Finds the finger in a photo: 255 on it and 0 elsewhere, at the photo's size.
pub fn find_mask(photo: &DynamicImage) -> Result<GrayImage, EnhanceError> {
    let mut mask = pixels::to_grey(photo);
    let mean = mask.iter().map(|&level| u64::from(level)).sum::<u64>() / mask.len().max(1) as u64;
    mask.iter_mut().for_each(|level| *level = if u64::from(*level) > mean { u8::MAX } else { 0 });
    if mask.contains(&u8::MAX) { Ok(mask) } else { Err(EnhanceError::NoFinger) }
}

/// Finds the finger in a user's photo and runs a pipeline on it.
pub fn enhance_photo(
    photo: &DynamicImage,
    pipeline: Pipeline,
    settings: &Settings,
    _rescale: bool,
) -> Result<Enhanced, EnhanceError> {
    Ok(Enhanced {
        image: apply(photo, &find_mask(photo)?, Modality::Fingerphoto, pipeline, settings),
        ppi: None,
    })
}
