//! Growing ridges along a flow.
//!
//! Noise is filtered along the flow and saturated, over and over. Patches of ridges form, spread and meet
//! out of step, and the faults that cannot heal are the minutiae.

use super::{Flow, Shape, Sheet};
use crate::imaging::{Clouds, Plane, Point, Random, RidgeFilter, smoothstep};

/// The ridge period on the grid that ridges grow on, in pixels: as coarse as the filter allows.
const GRID_PERIOD: f32 = 5.0;
/// Flow and period are smooth, so they are worked out on a grid this many times coarser.
const FIELD_FACTOR: usize = 4;
/// More rounds heal more faults. This many leaves the 21 or so minutiae a square centimetre of real prints.
const ROUNDS: usize = 14;
/// How much wider ridges are at the crease than at the core, and at the tip (MINEX: 0.55, 0.48, 0.50 mm).
const WIDENING: (f32, f32) = (0.2, 0.04);
/// The deviation of the period from place to place, as a share of it.
const PERIOD_UNEVENNESS: f32 = 0.06;

/// The ridge wave of a finger whose ridges are `period` millimetres apart.
pub fn grow(flow: &Flow, shape: &Shape, period: f32, random: &mut Random) -> Sheet {
    let fields = Sheet::blank(shape, period / GRID_PERIOD * FIELD_FACTOR as f32);
    let (width, height) = (fields.plane.width(), fields.plane.height());
    let points = (0..width * height).map(|index| fields.point(index % width, index / width));

    let unevenness = Clouds::new(random, 4.5);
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

    let noise = Plane::new(width * FIELD_FACTOR, random.noise(width * height * FIELD_FACTOR * FIELD_FACTOR));
    fields.with(filter.grow(noise, ROUNDS).double())
}
