//! Resizing finished images.

use std::f32::consts::PI;

use fast_image_resize::{Filter, FilterType, ResizeAlg, ResizeOptions, Resizer};
use image::DynamicImage;

use super::Point;

/// The image at a new width and height, through a Lanczos filter. The 8-bit resizer sums in integers, so
/// its result does not depend on the SIMD width.
pub fn resized(image: &DynamicImage, [width, height]: [u32; 2]) -> DynamicImage {
    let mut resized = DynamicImage::new(width, height, image.color());
    let filter = Filter::new("Lanczos", lanczos, 3.0).expect("its reach is positive");
    let options = ResizeOptions::new().resize_alg(ResizeAlg::Convolution(FilterType::Custom(filter)));
    Resizer::new().resize(image, &mut resized, &options).expect("both images have one pixel type");
    resized
}

/// Lanczos's kernel of three lobes. The resizer's own spends longer on sines than a 128 print's pixels take.
fn lanczos(offset: f64) -> f64 {
    let angle = PI * (offset.abs() as f32).clamp(1e-4, 3.0);
    let sixth = Point::at_small_angle(angle / 6.0);
    let third = 2.0 * sixth.x * sixth.y;
    (3.0 * third * third * (3.0 - 4.0 * third * third) / (angle * angle)).into()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::imaging::{Plane, Random};

    #[test]
    fn it_agrees_with_the_resizers_own_lanczos_filter() {
        let noise = Plane::new(80, Random::new("test", &[]).noise(6400)).map(|value| 0.5 + 0.25 * value);
        let (image, options) = (
            noise.to_grey().into(),
            ResizeOptions::new().resize_alg(ResizeAlg::Convolution(FilterType::Lanczos3)),
        );
        for [width, height] in [[32, 32], [200, 81], [7, 160]] {
            let mut own = DynamicImage::new_luma8(width, height);
            Resizer::new().resize(&image, &mut own, &options).unwrap();
            let ours = resized(&image, [width, height]);
            assert!(ours.as_bytes().iter().zip(own.as_bytes()).all(|(ours, own)| ours.abs_diff(*own) <= 1));
        }
    }
}
