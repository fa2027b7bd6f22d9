//! Masks for latent models, which do not know where they drew the finger.

use image::{DynamicImage, GrayImage};

use crate::enhance::find_mask;
use crate::imaging::Plane;
use crate::types::Modality;

/// A print is judged on a grid of this many cells a side. A cell is about one ridge wide at any size.
const CELLS: usize = 64;
/// The mean swing of brightness, in shares of full scale, below which there is only paper and noise.
const LEAST_SWING: f32 = 0.012;
/// Ridges count down to this share of the swing of the print's clear part, so light margins stay in.
const FAINTEST_RIDGES: f32 = 0.25;
/// Marks up to twice this many cells wide are not finger: rules and specks.
const SPECK_RADIUS: usize = 3;

/// The picture's mask, and whether a finger was found. If none was, the mask is the whole frame: a poor
/// picture is still the model's answer, and must not fail the samples around it.
pub(super) fn from_pixels(picture: &DynamicImage, modality: Modality) -> (GrayImage, bool) {
    let found = match modality {
        Modality::Fingerphoto => find_mask(picture).ok(),
        Modality::Fingerprint => of_print(&picture.to_luma8()),
    };
    let whole = || GrayImage::from_pixel(picture.width(), picture.height(), [u8::MAX].into());
    found.map_or_else(|| (whole(), false), |mask| (mask, true))
}

/// A print is where the brightness swings from ridge to valley, whatever the shade of its background.
fn of_print(print: &GrayImage) -> Option<GrayImage> {
    let (width, height) = print.dimensions();
    if (width.min(height) as usize) < CELLS / 4 {
        return None;
    }
    let grey = Plane::from_channel(print, 0);
    let cell = [width, height].map(|length| length as f32 / CELLS as f32);
    let sigma = cell[0].max(cell[1]).max(1.0);
    let swing = grey.zip(&grey.blur(sigma), |value, mean| (value - mean).abs()).blur(sigma);
    let centre = |index: usize, scale: f32| (index as f32 + 0.5) * scale - 0.5;
    let cells = Plane::from_fn(CELLS, CELLS, |x, y| swing.sample(centre(x, cell[0]), centre(y, cell[1])));

    let least = (FAINTEST_RIDGES * cells.quantile(0.9)).max(LEAST_SWING);
    let mut area = cells.map(|swing| f32::from(swing > least)).open(SPECK_RADIUS);
    // What lies between ridges is finger too: creases, scars and blots.
    for row in area.values_mut().chunks_exact_mut(CELLS) {
        let ridged = |&cell: &f32| cell > 0.0;
        if let Some((first, last)) = row.iter().position(ridged).zip(row.iter().rposition(ridged)) {
            row[first..last].fill(1.0);
        }
    }
    let area = area.blur(1.5);
    let inside =
        |x: u32, y: u32| area.sample(centre(x as _, 1.0 / cell[0]), centre(y as _, 1.0 / cell[1])) > 0.5;
    let mask = GrayImage::from_fn(width, height, |x, y| [if inside(x, y) { u8::MAX } else { 0 }].into());
    mask.contains(&u8::MAX).then_some(mask)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_blot_is_inside_a_prints_mask_and_grey_paper_outside() {
        let print = GrayImage::from_fn(128, 128, |x, y| match (x.abs_diff(64), y.abs_diff(64)) {
            (..16, ..16) => [0].into(),
            (..44, ..52) => [[30, 30, 180, 180][y as usize % 4]].into(),
            _ => [180].into(),
        });
        let mask = of_print(&print).unwrap();
        assert_eq!([(64, 64), (24, 64), (8, 64), (64, 2)].map(|place| mask[place][0]), [255, 255, 0, 0]);
    }
}
