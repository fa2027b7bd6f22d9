//! The size and outline of a fingertip.

use super::Person;
use crate::imaging::{Point, bell, mix, smoothstep};
use crate::types::Finger;

/// The width, and the length from crease to tip, of the average adult's digits, thumb first, in
/// millimetres. These are round figures, set so that prints come out the size of MINEX's.
const SIZES: [(f32, f32); 5] = [(20.0, 27.5), (16.4, 23.8), (16.8, 24.6), (15.8, 24.2), (14.2, 21.8)];

/// A fingertip seen from its pad, in skin coordinates.
#[derive(Debug, Clone, PartialEq)]
pub struct Shape {
    /// Half the width across the pad, in millimetres.
    pub half_width: f32,
    /// From the flexion crease to the tip, in millimetres.
    pub length: f32,
    /// The length of the rounded end.
    dome: f32,
    /// The share of the width that is lost from crease to tip, apart from the rounding.
    narrowing: f32,
    /// From 0 (an elliptical end) to 1 (a squarer one).
    bluntness: f32,
    /// How far the tip bends to the right, in millimetres.
    bend: f32,
}

impl Shape {
    /// The shape of one of a person's fingers.
    pub fn new(person: &Person, finger: Finger) -> Shape {
        let mut random = person.random("shape", finger);
        let (width, length) = SIZES[finger.digit() as usize];
        let half_width = width / 2.0 * person.size * person.stoutness * random.around(1.0, 0.018);
        let taper = (person.taper + random.around(0.0, 0.15)).clamp(0.0, 1.0);
        Shape {
            half_width,
            length: length * person.size * random.around(1.0, 0.02),
            dome: half_width * mix(1.12, 1.45, taper),
            narrowing: mix(0.04, 0.16, taper),
            bluntness: mix(0.44, 0.15, taper),
            bend: random.around(0.0, 0.45),
        }
    }

    /// Where the rounded end starts.
    pub fn shoulder(&self) -> f32 {
        self.length - self.dome
    }

    /// The x of the finger's axis at a height.
    #[inline(always)]
    pub fn axis(&self, y: f32) -> f32 {
        let along = y.max(0.0) / self.length;
        self.bend * along * along
    }

    /// Half the width at a height, before the end is rounded off.
    #[inline(always)]
    pub fn girth(&self, y: f32) -> f32 {
        let waist = 0.03 * bell(y / 1.3) + 0.03 * bell(y / 4.0);
        self.half_width * (1.04 - waist - self.narrowing * smoothstep(0.2, 1.1, y / self.length))
    }

    /// A point in units of the outline: x across, y into the rounded end, and 0 below it.
    #[inline(always)]
    pub fn relative(&self, point: Point) -> Point {
        let across = (point.x - self.axis(point.y)) / self.girth(point.y);
        Point::new(across, (point.y - self.shoulder()).max(0.0) / self.dome)
    }

    /// How far out a [relative](Self::relative) point is: 0 on the axis, 1 on the outline.
    #[inline(always)]
    pub fn reach(&self, relative: Point) -> f32 {
        let (across, along) = (relative.x * relative.x, relative.y * relative.y);
        let corner = across * along / (across + along + 1e-6);
        (across + along - self.bluntness * corner).sqrt()
    }
}
