//! Growing ridges along a flow.
//!
//! A few random points are filtered along the flow and saturated, over and over. Patches of ridges spread
//! and meet out of step, and the faults that cannot heal are the minutiae.

use super::{Flow, Shape, Sheet};
use crate::imaging::{Clouds, Plane, Point, Random, RidgeFilter, smoothstep};

/// The ridge period on the grid that ridges grow on, in pixels: as coarse as the filter allows.
const GRID_PERIOD: f32 = 5.0;
/// Flow and period are smooth, so they are worked out on a grid this many times coarser.
const FIELD_FACTOR: usize = 4;
/// The rounds in which ridges spread, and those in which they settle once the faint ones have been brought
/// up to the strength of the rest.
const ROUNDS: (usize, usize) = (11, 3);
/// The area for each starting point. This leaves the 21 or so minutiae a square centimetre of real prints,
/// in clusters. Growth from everywhere at once spreads them evenly, and strangers' prints then match.
const PIXELS_PER_GERM: usize = 4600;
/// The strength of the noise between the starting points.
const FAINT: f32 = 1e-6;
/// How much wider ridges are at the crease than at the core, and at the tip (MINEX: 0.55, 0.48, 0.50 mm).
const WIDENING: (f32, f32) = (0.2, 0.04);
/// The deviation of the wanted period from place to place, as a share of it.
const PERIOD_UNEVENNESS: f32 = 0.12;

/// The ridge wave of a finger whose ridges are `period` millimetres apart.
pub fn grow(flow: &Flow, shape: &Shape, period: f32, random: &mut Random) -> Sheet {
    let fields = Sheet::blank(shape, period / GRID_PERIOD * FIELD_FACTOR as f32);
    let (width, height) = (fields.plane.width(), fields.plane.height());
    let points = fields.points();

    let unevenness = Clouds::new(random, 2.5);
    let stretch_at = |point: Point| {
        let along = point.y / shape.length;
        let widening =
            WIDENING.0 * smoothstep(0.35, 0.05, along) + WIDENING.1 * smoothstep(0.65, 0.95, along);
        1.0 + widening + PERIOD_UNEVENNESS * unevenness.at(point)
    };
    let stretch = Plane::new(width, points.clone().map(stretch_at).collect());
    let (cosine, sine) = points.map(|point| flow.normal(point)).map(|normal| (normal.x, normal.y)).unzip();
    let normal = (&Plane::new(width, cosine), &Plane::new(width, sine));
    let filter = RidgeFilter::new(normal, GRID_PERIOD, &stretch, FIELD_FACTOR);

    let spread = filter.grow(sow(width * FIELD_FACTOR, height * FIELD_FACTOR, random), ROUNDS.0);
    fields.with(filter.grow(spread, ROUNDS.1).double())
}

/// The few points that ridges spread from, over noise that takes root only where none reaches in time.
fn sow(width: usize, height: usize, random: &mut Random) -> Plane {
    let mut ground = Plane::new(width, random.noise(width * height)).map(|noise| noise * FAINT);
    for _ in 0..width * height / PIXELS_PER_GERM {
        let site = (random.below(width), random.below(height));
        ground[site] = random.sign();
    }
    ground
}
