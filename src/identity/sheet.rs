//! A map over the flattened skin.

use super::Shape;
use crate::imaging::{Plane, Point, bell};

/// How far the skin reaches to each side, in half widths: it wraps round the flanks.
const FLANKS: f32 = 1.4;
/// How far it reaches past the tip, and below the crease, in millimetres.
const MARGINS: (f32, f32) = (2.0, 4.5);

/// A value at every point of a fingertip's skin.
#[derive(Debug, Clone, PartialEq)]
pub struct Sheet {
    /// The values, tip uppermost.
    pub plane: Plane,
    /// The skin point at the centre of the top left pixel.
    corner: Point,
    /// Pixels in a millimetre.
    density: f32,
}

impl Sheet {
    /// Zeros over a whole fingertip, at `pitch` millimetres a pixel.
    pub(super) fn blank(shape: &Shape, pitch: f32) -> Sheet {
        let corner = Point::new(-FLANKS * shape.half_width, shape.length + MARGINS.0);
        let pixels = |millimetres: f32| (millimetres / pitch) as usize + 2;
        let plane = Plane::filled(pixels(-2.0 * corner.x), pixels(corner.y + MARGINS.1), 0.0);
        Sheet { plane, corner, density: 1.0 / pitch }
    }

    /// Other values over the same skin, at whatever resolution they have.
    pub fn with(&self, plane: Plane) -> Sheet {
        let density = self.density * plane.width() as f32 / self.plane.width() as f32;
        let inset = 0.5 / density - 0.5 / self.density;
        Sheet { plane, corner: self.corner + Point::new(inset, -inset), density }
    }

    /// The skin point at the centre of a pixel.
    pub fn point(&self, x: usize, y: usize) -> Point {
        self.corner + Point::new(x as f32, -(y as f32)) * (1.0 / self.density)
    }

    /// The skin points of all pixels, in reading order.
    pub fn points(&self) -> impl Iterator<Item = Point> + Clone {
        (0..self.plane.height()).flat_map(move |y| (0..self.plane.width()).map(move |x| self.point(x, y)))
    }

    /// The column and row at which a skin point lies.
    #[inline(always)]
    fn pixel(&self, point: Point) -> (f32, f32) {
        ((point.x - self.corner.x) * self.density, (self.corner.y - point.y) * self.density)
    }

    /// Raises the values to at least a bell of that `height`, and a deviation of `width` millimetres.
    pub fn dent(&mut self, centre: Point, width: f32, height: f32) {
        let ((column, row), sigma) = (self.pixel(centre), width * self.density);
        let span = |at: f32, length: usize| {
            (at - 2.5 * sigma + 1.0) as usize..((at + 2.5 * sigma + 1.0) as usize).min(length)
        };
        for y in span(row, self.plane.height()) {
            let row_height = height * bell((y as f32 - row) / sigma);
            for x in span(column, self.plane.width()) {
                let value = &mut self.plane[(x, y)];
                *value = value.max(row_height * bell((x as f32 - column) / sigma));
            }
        }
    }

    /// The value at a skin point.
    #[inline(always)]
    pub fn at(&self, point: Point) -> f32 {
        let (x, y) = self.pixel(point);
        self.plane.sample(x, y)
    }
}
