//! The fingerphoto paper's three pipelines, which make a photo look like a contact print to a matcher.
//!
//! [`apply`] runs a pipeline on an image whose mask is known, [`find_mask`] finds a mask from the pixels,
//! and [`enhance_photo`] does both for a user's own photo. `docs/enhancement.md` has the method.

mod clahe;
mod denoise;
mod mask;
mod pixels;
mod ridges;
#[cfg(test)]
mod tests;
mod waves;

use std::ops::RangeInclusive;

use fast_image_resize::FilterType;
use image::{DynamicImage, GrayImage};

use crate::types::{Modality, Ppi, word_enum};
use mask::Outline;
pub use pixels::to_grey;
use ridges::Ridges;

// The paper gives no settings. These are ours, and `docs/enhancement.md` repeats them.
const DEFAULT_CLAHE_CLIP: f32 = 16.0;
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
    #[error("no finger was found: the photo has to show the pad of a fingertip, in focus")]
    NoFinger,
    /// Something has the outline of a finger, but no ridges show on it.
    #[error("no finger ridges are visible: the photo is blurred, taken from too far, or not of a finger")]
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
        denoise::denoise_under(&mut grey, mask, DENOISE_STRENGTH);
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
///
/// Of several fingers it takes the clearest and most central. Where no ridges show, the photo has to be a
/// close crop of one fingertip, as the generators' are.
pub fn find_mask(photo: &DynamicImage) -> Result<GrayImage, EnhanceError> {
    Ok(locate(photo, &pixels::to_grey(photo))?.0.mask((photo.width(), photo.height())))
}

/// Finds the finger in a user's photo, at any scale, and runs a pipeline on it. The whole frame is kept.
///
/// A frame as wide as several close crops gets that many times the CLAHE tiles, so that a tile covers about
/// as much skin. With `rescale`, the photo is first resized so that its ridges lie as far apart as an
/// average adult's do at 500 ppi.
pub fn enhance_photo(
    photo: DynamicImage,
    pipeline: Pipeline,
    settings: &Settings,
    rescale: bool,
) -> Result<Enhanced, EnhanceError> {
    let mut grey = pixels::to_grey(&photo);
    let (outline, ridges) = locate(&photo, &grey)?;
    // Its colours take as much memory as all that follows.
    drop(photo);
    if ridges.is_none() && (rescale || !outline.is_clear()) {
        return Err(EnhanceError::NoRidges);
    }
    let mut mask = outline.mask(grey.dimensions());
    let frame_mm = ridges.map_or(0.0, |ridges| (grey.len() as f32).sqrt() / ridges.pixels_per_mm);
    let close_crops = ((frame_mm / mask::CLOSE_CROP_MM) as u32).max(1);
    let settings = Settings { clahe_tiles: settings.clahe_tiles.saturating_mul(close_crops), ..*settings };
    if let Some(ridges) = ridges.filter(|_| rescale) {
        let factor = 1.0 / (ridges.scale_over(&grey, &mask) * Ppi::STANDARD.pixel_mm());
        let size = [grey.width(), grey.height()].map(|side| (side as f32 * factor).round() as u32).into();
        grey = pixels::resize(&grey, size, FilterType::Lanczos3);
        mask = pixels::resize(&mask, size, FilterType::Box);
    }
    let image = apply(&grey.into(), &mask, Modality::Fingerphoto, pipeline, &settings);
    Ok(Enhanced { image, ppi: rescale.then_some(Ppi::STANDARD) })
}

/// The pixels per inch of a print or a photo, if its ridges show and lie as far apart as an average adult's.
pub fn resolution_by_ridges(grey: &GrayImage) -> Option<f32> {
    let everywhere = GrayImage::from_pixel(grey.width(), grey.height(), [u8::MAX].into());
    Some(ridges::find_ridges(grey)?.scale_over(grey, &everywhere) * Ppi(1).pixel_mm())
}

/// The finger's outline, and its ridges if they show.
fn locate(photo: &DynamicImage, grey: &GrayImage) -> Result<(Outline, Option<Ridges>), EnhanceError> {
    let by_ridges =
        ridges::find_ridges(grey).and_then(|ridges| Some((Outline::around(photo, ridges)?, Some(ridges))));
    by_ridges.or_else(|| Some((Outline::of_close_crop(photo)?, None))).ok_or(EnhanceError::NoFinger)
}
