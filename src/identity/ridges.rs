//! Growing ridges along a flow, from coarse to fine.
//!
//! Patches of ridges spread from a few random points, as [`Phases`]. Where they meet out of step, the faults that
//! cannot heal are minutiae, and the [`inserts`] add the others. A filter then settles the wave pixel by pixel.

use super::phases::{CELL, Phases};
use super::{Field, Shape, Sheet, inserts};
use crate::imaging::{Clouds, Point, Random, RidgeFilter, smoothstep};

/// The ridge period on the grid that ridges settle on, in pixels: as coarse as the filter allows.
const GRID_PERIOD: f32 = 5.0;
/// The side of the plot that each starting point has, in cells. Smaller plots leave more minutiae, but ones that
/// the flow dictates, so that strangers match more often.
const PLOT: usize = 7;
/// The rounds in which ridges spread, by a cell each time.
const SPREADING: usize = 7;
/// The rounds in which they settle. With fewer, they kink round their minutiae.
const SETTLING: usize = 3;
/// How much wider ridges are at the crease than at the core, and at the tip. Set by eye: over whole
/// fifths of a print, MINEX has 0.55 mm at the crease, 0.48 mm at the core and 0.50 mm at the tip.
const WIDENING: (f32, f32) = (0.3, 0.05);
/// The deviation of the wanted period from place to place, as a share of it.
const PERIOD_UNEVENNESS: f32 = 0.08;

/// The coarse grid for a finger whose ridges are `period` millimetres apart.
pub fn grid(shape: &Shape, period: f32) -> Sheet {
    Sheet::blank(shape, period / GRID_PERIOD * CELL as f32)
}

/// The ridge wave of a finger whose flow lies on such a [`grid`].
pub fn grow(field: &Field, shape: &Shape, random: &mut Random) -> Sheet {
    let points = field.cosine.points();
    let period_at = |(point, unevenness): (&Point, f32)| {
        let along = point.y / shape.length;
        let widening = WIDENING.0 * smoothstep(0.4, 0.08, along) + WIDENING.1 * smoothstep(0.65, 0.95, along);
        GRID_PERIOD * (1.0 + widening + PERIOD_UNEVENNESS * unevenness)
    };
    let periods = Vec::from_iter(points.iter().zip(Clouds::new(random, 2.5).over(&points)).map(period_at));

    let mut phases = Phases::sown(field, &periods, PLOT, random);
    phases.spread(SPREADING);
    inserts::scatter(&mut phases, field, random);
    let filter = RidgeFilter::even((&field.cosine.plane, &field.sine.plane), GRID_PERIOD, CELL);
    field.cosine.with(filter.grow(phases.wave(), SETTLING).double())
}
