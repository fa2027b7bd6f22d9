//! Growing ridges along a flow.
//!
//! A few random points are filtered along the flow and saturated, over and over. Patches of ridges spread
//! and meet out of step, and the faults that cannot heal are minutiae. The [`inserts`] add the others.

use super::{Field, Shape, Sheet, inserts};
use crate::imaging::{Clouds, Plane, Point, Random, RidgeFilter, smoothstep};

/// The ridge period on the grid that ridges grow on, in pixels: as coarse as the filter allows.
const GRID_PERIOD: f32 = 5.0;
/// Flow and period are smooth, so they are worked out on a grid this many times coarser.
const FIELD_FACTOR: usize = 4;
/// The rounds in which ridges spread, and those in which they settle once the faint ones have been brought
/// up to the strength of the rest and the inserts are in.
const ROUNDS: (usize, usize) = (7, 3);
/// The side of the plot that each starting point has, in pixels. Smaller plots leave more minutiae, and
/// larger ones need more rounds.
const PLOT: usize = 28;
/// How much wider ridges are at the crease than at the core, and at the tip. Set by eye: over whole
/// fifths of a print, MINEX has 0.55 mm at the crease, 0.48 mm at the core and 0.50 mm at the tip.
const WIDENING: (f32, f32) = (0.3, 0.05);
/// The deviation of the wanted period from place to place, as a share of it.
const PERIOD_UNEVENNESS: f32 = 0.08;

/// The coarse grid for a finger whose ridges are `period` millimetres apart.
pub fn grid(shape: &Shape, period: f32) -> Sheet {
    Sheet::blank(shape, period / GRID_PERIOD * FIELD_FACTOR as f32)
}

/// The ridge wave of a finger whose ridges are `period` millimetres apart.
pub fn grow(field: &Field, shape: &Shape, period: f32, random: &mut Random) -> Sheet {
    let fields = &field.cosine;
    let (width, height) = (fields.plane.width(), fields.plane.height());
    let points = fields.points();

    let unevenness = Clouds::new(random, 2.5).over(&points);
    let stretch_at = |(point, unevenness): (&Point, f32)| {
        let along = point.y / shape.length;
        let widening = WIDENING.0 * smoothstep(0.4, 0.08, along) + WIDENING.1 * smoothstep(0.65, 0.95, along);
        1.0 + widening + PERIOD_UNEVENNESS * unevenness
    };
    let stretch = Plane::new(width, points.iter().zip(unevenness).map(stretch_at).collect());
    let normal = (&field.cosine.plane, &field.sine.plane);
    let filter = RidgeFilter::new(normal, GRID_PERIOD, &stretch, FIELD_FACTOR);

    let spread = filter.grow(sow(width * FIELD_FACTOR, height * FIELD_FACTOR, random), ROUNDS.0);
    let mut spread = fields.with(spread);
    inserts::scatter(&mut spread, field, period, random);
    fields.with(filter.grow(spread.plane, ROUNDS.1).double())
}

/// The points that ridges spread from: one anywhere in each plot.
fn sow(width: usize, height: usize, random: &mut Random) -> Plane {
    let mut ground = Plane::filled(width, height, 0.0);
    let (columns, rows) = (width / PLOT, height / PLOT);
    for plot in 0..columns * rows {
        let x = (plot % columns * width + random.below(width)) / columns;
        let y = (plot / columns * height + random.below(height)) / rows;
        ground[(x, y)] = random.sign();
    }
    ground
}
