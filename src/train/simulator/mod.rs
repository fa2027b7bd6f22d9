//! A slow, detailed fingerphoto simulator. It makes the training images of the shipped photo model, since
//! no real fingerphotos may be shared.
//!
//! It stages the same [`Scene`] as a capture does, then adds what a guide leaves to the renderer: the
//! relief of the skin, the light that plays in it, the lens, and the phone's processing.

mod camera;
mod relief;
mod shading;

use image::RgbImage;

use crate::capture::photo::Scene;
use crate::capture::{PHOTO_SIDE, Shot};
use crate::identity::Fingertip;

/// Samples along the side of a pixel. Pores and glints are smaller than one.
const OVERSAMPLING: usize = 2;
/// Samples along the side of the photo.
const SIDE: usize = PHOTO_SIDE * OVERSAMPLING;

/// Simulates one photo.
pub fn simulate(fingertip: &Fingertip, shot: &Shot) -> RgbImage {
    let scene = Scene::new(fingertip, shot);
    let spots = scene.spots(SIDE);
    let relief = relief::Relief::new(fingertip, &spots);
    let detail = shading::detail(&scene, &spots, &relief);
    camera::record(&scene, &spots, &detail, &mut shot.random("sensor", fingertip))
}
