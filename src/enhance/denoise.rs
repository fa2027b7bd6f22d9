//! Non-local means (Buades, Coll and Morel), with OpenCV's windows and fixed-point weights.
//!
//! A pixel becomes the mean of the pixels near it, each weighted by how alike their patches are. The work
//! goes one offset at a time over whole rows, which suits SIMD, and each weight serves both of its pixels.

use image::{GrayImage, imageops};

use super::pixels::{grey_image, pad};
use crate::imaging::simd;

/// The side of a patch: OpenCV's default `templateWindowSize`.
const PATCH: usize = 7;
/// How far away similar patches are looked for: OpenCV's default `searchWindowSize` is 21.
const REACH: usize = 10;
const BORDER: usize = REACH + PATCH / 2;
/// The weight of an identical patch: the largest that keeps a weighted sum within 31 bits.
const FULL_WEIGHT: u32 = i32::MAX as u32 / ((2 * REACH as u32 + 1).pow(2) * 255);
/// Weights under this share of the full one count as none.
const NEGLIGIBLE: f64 = 0.001;
/// Patch distances are looked up in steps of 64, the power of two above a patch's area.
const DISTANCE_SHIFT: u32 = 6;
/// Rows denoised together: few enough for their sums to stay in the processor's cache.
const BAND: usize = 128;

/// Gives the pixels under a mask the values that [`denoise`] would, and spends no time far from them.
pub fn denoise_under(image: &mut GrayImage, mask: &GrayImage, strength: f32) {
    let (width, height) = (image.width() as usize, image.height() as usize);
    let (mut left, mut top, mut right, mut bottom) = (width, height, 0, 0);
    for (y, row) in mask.chunks_exact(width).enumerate() {
        let inside = |level: &u8| *level != 0;
        if let (Some(first), Some(last)) = (row.iter().position(inside), row.iter().rposition(inside)) {
            (left, top) = (left.min(first.saturating_sub(BORDER)), top.min(y.saturating_sub(BORDER)));
            (right, bottom) = (right.max(last + 1 + BORDER), y + 1 + BORDER);
        }
    }
    if left < right {
        let part =
            imageops::crop_imm(image, left as u32, top as u32, (right - left) as u32, (bottom - top) as u32);
        let denoised = denoise(&part.to_image(), strength);
        imageops::replace(image, &denoised, left as i64, top as i64);
    }
}

/// What `cv2.fastNlMeansDenoising(image, h=strength)` gives, for a positive strength.
pub fn denoise(image: &GrayImage, strength: f32) -> GrayImage {
    let (width, height) = (image.width() as usize, image.height() as usize);
    let (padded, stride) = (pad(image, BORDER, (BORDER, BORDER)), width + 2 * BORDER);
    let weights = weights(strength);
    let mut result = Vec::with_capacity(width * height);
    for top in (0..height).step_by(BAND) {
        let rows = BAND.min(height - top);
        let mut band = Band::new(&padded[top * stride..][..(rows + 2 * BORDER) * stride], stride);
        for down in 0..=REACH {
            let leftmost = if down == 0 { 1 } else { -(REACH as isize) };
            (leftmost..=REACH as isize).for_each(|right| add_offset(&mut band, right, down, &weights));
        }
        for start in (BORDER..BORDER + rows).map(|y| y * stride + BORDER) {
            let sums = band.sums[start..start + width].iter().zip(&band.totals[start..]);
            result.extend(sums.map(|(sum, total)| ((sum + total / 2) / total) as u8));
        }
    }
    grey_image(image.width(), image.height(), result)
}

/// The weight for each step of patch distance. The last is zero, and stands for all beyond it.
fn weights(strength: f32) -> Vec<u32> {
    let step = f64::from(1 << DISTANCE_SHIFT) / (PATCH * PATCH) as f64;
    let likeness = |index: u32| libm::exp(-f64::from(index) * step / f64::from(strength * strength));
    let weights = (0..1 << 16).map(|index| (f64::from(FULL_WEIGHT) * likeness(index)).round_ties_even());
    let weights = weights.take_while(|&weight| weight >= NEGLIGIBLE * f64::from(FULL_WEIGHT));
    weights.map(|weight| weight as u32).chain([0]).collect()
}

/// Some rows with their border, and for each pixel the weighted sum and the total weight so far.
struct Band<'a> {
    pixels: &'a [u8],
    stride: usize,
    sums: Vec<u32>,
    totals: Vec<u32>,
}

impl<'a> Band<'a> {
    /// Starts each pixel with its own value at full weight.
    fn new(pixels: &'a [u8], stride: usize) -> Self {
        let sums = pixels.iter().map(|&pixel| FULL_WEIGHT * u32::from(pixel)).collect();
        Band { pixels, stride, sums, totals: vec![FULL_WEIGHT; pixels.len()] }
    }

    /// Adds the run of pixels at `from`, weighted, to the run at `to`.
    #[inline(always)]
    fn add(&mut self, to: usize, from: usize, weights: &[u32]) {
        let targets = self.sums[to..].iter_mut().zip(&mut self.totals[to..]);
        for ((sum, total), (weight, &pixel)) in targets.zip(weights.iter().zip(&self.pixels[from..])) {
            *sum += weight * u32::from(pixel);
            *total += weight;
        }
    }
}

simd! {
    /// Adds every pair of pixels that lie `right` and `down` apart, and of which one is inside the border.
    fn add_offset(band: &mut Band, right: isize, down: usize, weights: &[u32]) {
        let (pixels, stride) = (band.pixels, band.stride);
        let (offset, last) = ((down * stride).wrapping_add_signed(right), weights.len() - 1);
        let (left, length) = (BORDER - right.max(0) as usize, stride - 2 * BORDER + right.unsigned_abs());
        let squares = |y: usize| {
            let start = y * stride + left - PATCH / 2;
            let pairs = pixels[start..].iter().zip(&pixels[start + offset..]);
            pairs.map(|(a, b)| u32::from(u16::from(a.abs_diff(*b)).pow(2)))
        };

        // Each column holds the squared differences of the rows in the patch, as it slides down.
        let (mut columns, mut row_weights) = (vec![0u32; length + PATCH - 1], vec![0u32; length]);
        let top = BORDER - down;
        for y in top - PATCH / 2..top + PATCH / 2 {
            columns.iter_mut().zip(squares(y)).for_each(|(column, square)| *column += square);
        }
        for y in top..pixels.len() / stride - BORDER {
            columns.iter_mut().zip(squares(y + PATCH / 2)).for_each(|(column, square)| *column += square);
            for (step, patch) in row_weights.iter_mut().zip(columns.windows(PATCH)) {
                *step = patch.iter().sum::<u32>() >> DISTANCE_SHIFT;
            }
            row_weights.iter_mut().for_each(|step| *step = weights[last.min(*step as usize)]);
            columns.iter_mut().zip(squares(y - PATCH / 2)).for_each(|(column, square)| *column -= square);

            let start = y * stride + left;
            band.add(start, start + offset, &row_weights);
            band.add(start + offset, start, &row_weights);
        }
    }
}
