//! The flow as ridges take it: as nearly parallel as its cores and deltas allow.
//!
//! Where ridges converge, some have to end. A flow that is blended from simple shapes converges along its
//! seams, and above all along the three arms of a delta. That puts the same chains of minutiae in every
//! finger of a class, and a matcher takes them for a likeness. Real ridges keep their distance, and bend.

use super::flow::Flow;
use super::{Person, Shape, Sheet, ridges};
use crate::imaging::{Clouds, Plane, Point, comb};
use crate::types::{Finger, Pattern};

/// Rounds of combing. They spread a seam over about four ridges to each side.
const COMBING: usize = 23;
/// The fine irregularity that is left after it, in radians of the doubled angle...
const RIPPLE: f32 = 0.07;
/// ...and its size in millimetres.
const RIPPLE_SIZE: f32 = 2.2;

/// The direction across the ridges, [doubled](Point::doubled), on a coarse grid.
pub struct Field {
    /// Its x part.
    pub cosine: Sheet,
    /// Its y part.
    pub sine: Sheet,
}

impl Field {
    /// Draws a flow of that class for the finger, and combs it.
    pub fn new(person: &Person, finger: Finger, pattern: Pattern, shape: &Shape) -> Field {
        let random = &mut person.random("flow", finger);
        let flow = Flow::new(pattern, finger.hand(), shape, random);
        let grid = ridges::grid(shape, person.ridge_period(finger));
        let plane = |values| Plane::new(grid.plane.width(), values);
        let points = grid.points();
        let (cosine, sine) = flow.normals(&points).iter().map(|normal| (normal.x, normal.y)).unzip();
        let freedom = plane(points.iter().map(|&point| flow.freedom(point)).collect());
        let (mut cosine, mut sine) = comb((plane(cosine), plane(sine)), &freedom, COMBING);
        let ripples = Clouds::new(random, RIPPLE_SIZE).over(&points);
        for ((x, y), ripple) in cosine.values_mut().iter_mut().zip(sine.values_mut()).zip(ripples) {
            Point { x: *x, y: *y } = Point::new(*x, *y).turned(Point::new(1.0, RIPPLE * ripple));
        }
        Field { cosine: grid.with(cosine), sine: grid.with(sine) }
    }

    /// The doubled direction across the ridges at a skin point.
    pub fn normal(&self, point: Point) -> Point {
        Point::new(self.cosine.at(point), self.sine.at(point))
    }
}
