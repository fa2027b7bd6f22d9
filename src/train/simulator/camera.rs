//! A phone's lens, sensor and processing.

use image::{Rgb, RgbImage};

use super::{OVERSAMPLING, SIDE};
use crate::capture::PHOTO_SIDE;
use crate::capture::photo::{Light, Scene, Spot};
use crate::imaging::{Colour, Plane, Random};

/// The blurs, in pixels, between which depth of field is interpolated.
const BLURS: [f32; 6] = [0.0, 0.7, 1.4, 2.1, 2.8, 3.5];
/// The deviation of the sensor's noise in sRGB, for a scene whose noise is 1.
const NOISE: f32 = 0.013;
/// The strength and the radius, in pixels, of the phone's sharpening.
const SHARPENING: (f32, f32) = (0.55, 1.3);

/// The finished photo of a scene and the detail on it.
pub fn record(scene: &Scene, spots: &[Spot], detail: &[Plane; 3], random: &mut Random) -> RgbImage {
    let smooth: Vec<Colour> = spots.iter().map(|spot| spot.diffuse + spot.gloss).collect();
    let smooth = Colour::planes(SIDE, &smooth).map(|plane| plane.shrink(OVERSAMPLING));
    let blur = Plane::new(SIDE, spots.iter().map(|spot| spot.blur).collect()).shrink(OVERSAMPLING);
    let detail = detail.each_ref().map(|plane| defocus(&plane.shrink(OVERSAMPLING), &blur));
    let light = |index: usize| {
        Colour([0, 1, 2].map(|channel| smooth[channel].values()[index] + detail[channel].values()[index]))
    };
    let developed: Vec<Colour> =
        (0..PHOTO_SIDE * PHOTO_SIDE).map(|index| Light::develop(light(index))).collect();

    // Demosaicing spreads the noise over a pixel or two, and denoising leaves colour noise in soft blots.
    let mut noise = |sigma: f32, gain: f32| {
        Plane::new(PHOTO_SIDE, random.noise(PHOTO_SIDE * PHOTO_SIDE))
            .blur(sigma)
            .map(|value| value * gain * NOISE * scene.noise)
    };
    let grain = noise(0.6, 1.6);
    let luma = Plane::new(PHOTO_SIDE, developed.iter().map(|colour| colour.luma()).collect())
        .zip(&grain, |a, b| a + b);
    let edges = luma.zip(&luma.blur(SHARPENING.1), |value, mean| SHARPENING.0 * (value - mean));
    let extra = edges.zip(&grain, |a, b| a + b);
    let planes = Colour::planes(PHOTO_SIDE, &developed)
        .map(|plane| plane.zip(&extra, |a, b| a + b).zip(&noise(1.8, 2.0), |a, b| a + b).to_grey());
    let side = PHOTO_SIDE as u32;
    RgbImage::from_fn(side, side, |x, y| Rgb([0, 1, 2].map(|channel| planes[channel][(x, y)].0[0])))
}

/// Blurs each pixel by its own amount.
fn defocus(plane: &Plane, blur: &Plane) -> Plane {
    let widest = BLURS[BLURS.len() - 1];
    BLURS.iter().fold(plane.map(|_| 0.0), |sum, &sigma| {
        let share = blur.map(|blur| (1.0 - (blur.min(widest) - sigma).abs() / BLURS[1]).max(0.0));
        sum.zip(&plane.blur(sigma).zip(&share, |value, share| value * share), |a, b| a + b)
    })
}
