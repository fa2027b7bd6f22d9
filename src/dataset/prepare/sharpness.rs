//! The variance of the Laplacian, a measure of sharpness.

use image::{DynamicImage, GrayImage};

use crate::enhance::{self, Pipeline, Settings};
use crate::types::Modality;

/// OpenCV's `Laplacian(grey, CV_64F).var()`: four neighbours, and edges mirrored about the last pixel.
pub fn sharpness(image: &DynamicImage) -> f64 {
    let everywhere = GrayImage::from_pixel(image.width(), image.height(), [u8::MAX].into());
    let grey =
        enhance::apply(image, &everywhere, Modality::Fingerprint, Pipeline::Grayscale, &Settings::default());
    let (width, height) = grey.dimensions();
    let level = |x, y| i64::from(grey[(x, y)][0]);
    let neighbours = |at: u32, length: u32| {
        let last = length - 1;
        [at.abs_diff(1).min(last), last.saturating_sub((at + 1).abs_diff(last))]
    };
    let (mut sum, mut squares) = (0, 0);
    for (x, y, _) in grey.enumerate_pixels() {
        let ([left, right], [up, down]) = (neighbours(x, width), neighbours(y, height));
        let laplacian = level(left, y) + level(right, y) + level(x, up) + level(x, down) - 4 * level(x, y);
        sum += laplacian;
        squares += laplacian * laplacian;
    }
    let pixels = grey.len() as f64;
    squares as f64 / pixels - (sum as f64 / pixels).powi(2)
}
