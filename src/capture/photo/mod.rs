//! Holding a finger before a camera.
//!
//! A [`Scene`] gives the smooth picture: shapes, colours and light, without ridges. The guide samples it
//! once a cell. The trainer's simulator samples the same scene finely and adds the skin's relief.

mod backdrop;
mod complexion;
mod hand;
mod light;
mod scene;

pub use light::{Facing, Light};
pub use scene::{Scene, Spot};

use super::frame::{self, Glimpse};
use super::{Capture, PHOTO_SIDE, Shot, truth};
use crate::guide::{CELL, Guide};
use crate::identity::Fingertip;
use crate::imaging::{Colour, Plane, mix, smoothstep};

/// The deepest that a crease gets, in units of one that just cuts through the ridges.
const DEEPEST_CREASE: f32 = 2.5;
/// The mask leaves out this many millimetres of the outline, where the lens mixes the backdrop in. After
/// CLAHE that fringe would be a dark line, with a row of false minutiae along it.
const FRINGE: f32 = 0.16;
/// The share of their contrast that ridges gain when the lamp lies level across them, and lose when it
/// lies along them.
const RAKING: f32 = 0.55;
/// The most contrast and grain, which only the glint on wet, dark skin reaches. With more, the renderer is far
/// from all that it was trained on, and draws false colours.
const STRONGEST: f32 = 3.3;

/// Photographs a finger. The guide is [`PHOTO_SIDE`] pixels wide.
pub fn photo(fingertip: &Fingertip, shot: &Shot) -> Capture {
    let scene = Scene::new(fingertip, shot);
    let cells = PHOTO_SIDE / CELL;
    let spots = scene.spots(cells);
    let tone: Vec<Colour> = spots.iter().map(|spot| Light::develop(spot.diffuse + spot.gloss)).collect();
    let details = spots.iter().zip(&tone).map(|(spot, tone)| detail(&scene, fingertip, spot, tone.luma()));
    let (glimpses, grain): (Vec<Glimpse>, Vec<f32>) = details.unzip();

    let (ridges, marks) = frame::look_up(fingertip, &glimpses, DEEPEST_CREASE);
    let guide = Guide {
        ridges,
        marks,
        tone: Colour::planes(cells, &tone).into(),
        contrast: Plane::new(cells, glimpses.iter().map(|glimpse| glimpse.contrast).collect()),
        grain: Plane::new(cells, grain)
            .blur(1.5)
            .map(|skin| (skin * skin + scene.noise * scene.noise).sqrt()),
    };
    let inside = Plane::new(cells, spots.iter().map(|spot| spot.inside - FRINGE).collect());
    let mask = frame::mask(&inside, PHOTO_SIDE as u32);
    Capture {
        noise: shot.noise(fingertip, &guide),
        guide,
        truth: shot.truth.then(|| truth::locate(fingertip, &glimpses, &mask)),
        mask,
        conditions: scene.conditions,
        skin_tone: Some(scene.skin_tone),
    }
}

/// How strongly ridges, creases and grain show at a spot of that brightness. The form is fitted to the
/// guides that are extracted from simulated photos, and the weights are then raised by eye.
fn detail(scene: &Scene, fingertip: &Fingertip, spot: &Spot, brightness: f32) -> (Glimpse, f32) {
    if spot.relief == 0.0 {
        return (Glimpse { skin: spot.skin, ..Glimpse::default() }, 0.0);
    }
    // Light that falls across ridges shades their flanks, and light that falls along them does not.
    let slant = scene.raking(spot);
    let raked = 1.0 + RAKING * slant.length() * slant.doubled().dot(fingertip.normal(spot.skin));
    let sharpness = frame::sharpness(spot.blur);
    let shine = spot.gloss.luma() / (spot.diffuse.luma() + 0.02);
    let shown = spot.relief * brightness / 0.65;
    // Ridges that are seen at a slant crowd together, and the lens loses them sooner.
    let contrast = shown * raked * sharpness * smoothstep(0.0, 0.8, spot.normal.out) * (1.3 + 9.0 * shine);
    let crease_depth = shown * mix(0.35, 1.0, sharpness) * 2.1;
    let grain = shown * sharpness * sharpness * (0.62 + 14.0 * shine);
    (Glimpse { skin: spot.skin, contrast: contrast.min(STRONGEST), crease_depth }, grain.min(STRONGEST))
}
