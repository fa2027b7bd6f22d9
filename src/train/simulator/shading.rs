//! Light on the skin's relief.

use super::relief::Relief;
use super::{OVERSAMPLING, SIDE};
use crate::capture::Condition;
use crate::capture::photo::{Facing, Scene, Spot};
use crate::imaging::{Colour, Plane, Point, smoothstep};
use crate::types::Ppi;

/// Millimetres a sample.
const PITCH: f32 = Ppi::STANDARD.pixel_mm() / OVERSAMPLING as f32;
/// How far red, green and blue light spread under the skin, in millimetres...
const SPREAD: [f32; 3] = [0.3, 0.16, 0.12];
/// ...and the share of each that comes back from the outer layer without spreading.
const SHALLOW: [f32; 3] = [0.3, 0.4, 0.42];
/// What a valley takes from the light: it is shaded, and its thin skin shows the blood.
const VALLEY: Colour = Colour([0.17, 0.245, 0.25]);
/// The same for a crease.
const CREASE: Colour = Colour([0.13, 0.2, 0.21]);
/// The depth over which a finger's own average is taken, in millimetres.
const AVERAGE: f32 = 0.45;

/// The light that the relief adds to the smooth scene, or takes from it, at each sample.
pub fn detail(scene: &Scene, spots: &[Spot], relief: &Relief) -> [Plane; 3] {
    let moisture = scene.conditions[&Condition::Moisture];
    let (right, down) = relief.height.gradients();
    let normals: Vec<Facing> = (spots.iter().zip(right.values()).zip(down.values()))
        .map(|((spot, right), down)| {
            let slope = Point::new(-right, *down) * (spot.normal.out / PITCH);
            Facing::new(spot.normal.across + slope, spot.normal.out + 1e-3)
        })
        .collect();

    let entering = spots.iter().zip(&normals).map(|(spot, &normal)| {
        scene
            .light
            .diffuse(normal)
            .zip(scene.light.diffuse(spot.normal), |rough, smooth| (rough + 0.1) / (smooth + 0.1) - 1.0)
    });
    let entering = Colour::planes(SIDE, &entering.collect::<Vec<_>>());
    let mean_crest = relief.crest.blur(AVERAGE / PITCH);
    let leaving = [0, 1, 2].map(|channel| {
        let spread = entering[channel].blur(SPREAD[channel] / PITCH);
        entering[channel].zip(&spread, |shallow, deep| deep + SHALLOW[channel] * (shallow - deep))
    });

    let light = |(index, spot): (usize, &Spot)| {
        let at = (index % SIDE, index / SIDE);
        let (crest, fleck, pore) = (relief.crest[at], relief.flecks[at], relief.pore[at]);
        let shaded = Colour([0, 1, 2].map(|channel| leaving[channel][at]))
            + VALLEY * (crest - mean_crest[at] - 0.6 * pore)
            + CREASE * -relief.crease[at]
            + Colour::grey(0.012 * fleck);
        // Oil lies on the crests. Sweat makes it smoother, and stands in the pores.
        let oil = (0.35 + 1.5 * crest) * (1.0 + 0.35 * fleck).max(0.0);
        let sweat = pore * smoothstep(-0.3, 0.8, moisture + 0.3 * fleck);
        let glint = scene.light.highlight(normals[index], 30.0 + 14.0 * moisture) * (1.7 * oil)
            + scene.light.highlight(spot.normal, 12.0) * (5.0 * sweat);
        let flake = crest * smoothstep(1.2, 2.6, fleck - moisture) * 0.07;
        let added = spot.diffuse * shaded
            + glint * scene.sheen
            + spot.gloss * -1.0
            + Colour::grey(flake * spot.diffuse.luma().sqrt());
        added * spot.relief
    };
    Colour::planes(SIDE, &spots.iter().enumerate().map(light).collect::<Vec<_>>())
}
