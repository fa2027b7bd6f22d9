//! Resizing finished images.

use fast_image_resize::{FilterType, ResizeAlg, ResizeOptions, Resizer};
use image::DynamicImage;

/// The image at a new width and height, through a Lanczos filter. The 8-bit resizer sums in integers, so
/// its result does not depend on the SIMD width.
pub fn resized(image: &DynamicImage, [width, height]: [u32; 2]) -> DynamicImage {
    let mut resized = DynamicImage::new(width, height, image.color());
    let lanczos = ResizeOptions::new().resize_alg(ResizeAlg::Convolution(FilterType::Lanczos3));
    Resizer::new().resize(image, &mut resized, &lanczos).expect("both images have one pixel type");
    resized
}
