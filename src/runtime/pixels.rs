//! A graph's output as 8-bit pictures.

use image::{DynamicImage, GrayImage, RgbImage};

use super::RuntimeError;
use crate::imaging::{ROUNDER, simd};

/// The first `wanted` pictures of an output, which must have the `expected` shape: `[N, 1 or 3, H, W]`.
pub(super) fn pictures(
    shape: &[usize],
    values: &[f32],
    expected: [usize; 4],
    wanted: usize,
) -> Result<Vec<DynamicImage>, RuntimeError> {
    if shape != expected {
        return Err(RuntimeError::Shape { expected, found: shape.to_vec() });
    }
    let [_, channels, height, width] = expected.map(|length| length as u32);
    let picture = |planes| {
        let picture = match channels {
            1 => GrayImage::from_raw(width, height, levels(planes)).map(DynamicImage::from),
            _ => RgbImage::from_raw(width, height, interleave(&levels(planes))).map(DynamicImage::from),
        };
        picture.expect("the output's shape was checked")
    };
    Ok(values.chunks_exact(values.len() / expected[0]).take(wanted).map(picture).collect())
}

simd! {
    /// Maps -1..1 to the nearest of 0..=255.
    fn levels(values: &[f32]) -> Vec<u8> {
        let mut levels = vec![0; values.len()];
        for (level, value) in levels.iter_mut().zip(values) {
            *level = ((value * 127.5 + 127.5).clamp(0.0, 255.0) + ROUNDER).to_bits() as u8;
        }
        levels
    }
}

simd! {
    /// Three planes, one after another, as RGB pixels.
    fn interleave(planes: &[u8]) -> Vec<u8> {
        let (red, rest) = planes.split_at(planes.len() / 3);
        let (green, blue) = rest.split_at(red.len());
        let mut pixels = vec![[0; 3]; red.len()];
        for (((pixel, &red), &green), &blue) in pixels.iter_mut().zip(red).zip(green).zip(blue) {
            *pixel = [red, green, blue];
        }
        pixels.into_flattened()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::imaging::Random;

    #[test]
    fn levels_are_rounded_and_clipped() {
        let mut random = Random::new("levels", &[]);
        let values: Vec<f32> =
            (0..5_000).map(|_| random.between(-1.5, 1.5)).chain([-1.0, 1.0, 1e30]).collect();
        let expected: Vec<u8> =
            values.iter().map(|value| (value * 127.5 + 127.5).round_ties_even() as u8).collect();
        assert_eq!(levels(&values), expected);
    }

    #[test]
    fn planes_become_pixels() {
        assert_eq!(interleave(&[1, 2, 10, 20, 100, 200]), [1, 10, 100, 2, 20, 200]);
    }
}
