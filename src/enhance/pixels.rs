//! Grey conversion and borders as OpenCV does them, and resizing.

use fast_image_resize::{FilterType, ResizeAlg, ResizeOptions, Resizer};
use image::{DynamicImage, GrayImage};

use crate::imaging::simd;

/// The BT.601 weights of red, green and blue, in OpenCV's 15-bit fixed point.
const LUMA_WEIGHTS: [u32; 3] = [9798, 19235, 3735];
const LUMA_SHIFT: u32 = 15;

/// The grey image that `cv2.cvtColor` gives, bit for bit.
pub fn to_grey(image: &DynamicImage) -> GrayImage {
    let bytes = match image {
        DynamicImage::ImageLuma8(grey) => return grey.clone(),
        DynamicImage::ImageRgb8(colour) => weigh(colour),
        other => weigh(&other.to_rgb8()),
    };
    grey_image(image.width(), image.height(), bytes)
}

simd! {
    fn weigh(colours: &[u8]) -> Vec<u8> {
        let mut greys = vec![0; colours.len() / 3];
        for (grey, colour) in greys.iter_mut().zip(colours.as_chunks::<3>().0) {
            let part = |channel: usize| u32::from(colour[channel]) * LUMA_WEIGHTS[channel];
            *grey = ((part(0) + part(1) + part(2) + (1 << (LUMA_SHIFT - 1))) >> LUMA_SHIFT) as u8;
        }
        greys
    }
}

/// An image over exactly `width` x `height` bytes.
pub fn grey_image(width: u32, height: u32, bytes: Vec<u8>) -> GrayImage {
    GrayImage::from_raw(width, height, bytes).expect("one byte for each pixel")
}

/// The rows of an image with `before` pixels added left and above, and `after` added right and below. The
/// border mirrors the image about its outermost pixels, as OpenCV's `BORDER_REFLECT_101` does.
pub fn pad(image: &GrayImage, before: usize, after: (usize, usize)) -> Vec<u8> {
    let (width, height) = (image.width() as usize, image.height() as usize);
    let reflect = |index: usize, length: usize| {
        let cycle = (2 * length - 2).max(1);
        let phase = index.abs_diff(before) % cycle;
        phase.min(cycle - phase)
    };
    let mut padded = Vec::with_capacity((before + width + after.0) * (before + height + after.1));
    for y in 0..before + height + after.1 {
        let row = &image.as_raw()[reflect(y, height) * width..][..width];
        padded.extend((0..before).map(|x| row[reflect(x, width)]));
        padded.extend_from_slice(row);
        padded.extend((0..after.0).map(|x| row[reflect(before + width + x, width)]));
    }
    padded
}

/// An image resampled to a new width and height.
pub fn resize(image: &GrayImage, (width, height): (u32, u32), filter: FilterType) -> GrayImage {
    let mut resized = GrayImage::new(width, height);
    let options = ResizeOptions::new().resize_alg(ResizeAlg::Convolution(filter));
    Resizer::new().resize(image, &mut resized, &options).expect("both images are grey");
    resized
}
