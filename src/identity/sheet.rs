//! A map over the flattened skin.

use std::ops::Range;

use super::Shape;
use crate::imaging::{Plane, Point, RUN, Run, bell, simd};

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
    pub fn points(&self) -> Vec<Point> {
        let mut points = Vec::with_capacity(self.plane.values().len());
        for y in 0..self.plane.height() {
            points.extend((0..self.plane.width()).map(|x| self.point(x, y)));
        }
        points
    }

    /// The column and row at which a skin point lies.
    #[inline(always)]
    pub(super) fn pixel(&self, point: Point) -> (f32, f32) {
        ((point.x - self.corner.x) * self.density, (self.corner.y - point.y) * self.density)
    }

    /// The millimetres from one pixel to the next.
    pub fn pitch(&self) -> f32 {
        1.0 / self.density
    }

    /// The pixels within `reach` millimetres of a skin point.
    pub fn pixels_within(&self, centre: Point, reach: f32) -> Vec<(usize, usize)> {
        let ((column, row), radius) = (self.pixel(centre), reach * self.density);
        let mut pixels = Vec::with_capacity((4.0 * radius * radius) as usize);
        for y in span(row, radius, self.plane.height()) {
            let half_chord = (radius * radius - (y as f32 - row) * (y as f32 - row)).max(0.0).sqrt();
            pixels.extend(span(column, half_chord, self.plane.width()).map(|x| (x, y)));
        }
        pixels
    }

    /// Raises the values to at least a bell of that `height`, and a deviation of `width` millimetres. Returns the
    /// columns and the rows that it reaches.
    pub fn dent(&mut self, centre: Point, width: f32, height: f32) -> [Range<usize>; 2] {
        dent(self, centre, width, height)
    }

    /// The value at a skin point.
    #[inline(always)]
    pub fn at(&self, point: Point) -> f32 {
        let (x, y) = self.pixel(point);
        self.plane.sample(x, y)
    }

    /// The values at a run of skin points.
    #[inline(always)]
    pub fn at_run(&self, xs: &Run, ys: &Run) -> Run {
        let (mut columns, mut rows) = ([0.0; RUN], [0.0; RUN]);
        for lane in 0..RUN {
            (columns[lane], rows[lane]) = self.pixel(Point::new(xs[lane], ys[lane]));
        }
        self.plane.sample_run(&columns, &rows)
    }
}

simd! {
    fn dent(sheet: &mut Sheet, centre: Point, width: f32, height: f32) -> [Range<usize>; 2] {
        /// The pixels of a row that are raised at once.
        const STROKE: usize = 16;
        let ((column, row), sigma) = (sheet.pixel(centre), width * sheet.density);
        let plane = &mut sheet.plane;
        let (columns, rows) = (span(column, 2.5 * sigma, plane.width()), span(row, 2.5 * sigma, plane.height()));
        for start in columns.clone().step_by(STROKE) {
            let (start, mut section) = (start.min(plane.width() - STROKE), [0.0; STROKE]);
            for (lane, share) in section.iter_mut().enumerate() {
                let x = start as i32 + lane as i32;
                let is_inside = (x >= columns.start as i32) & (x < columns.end as i32);
                *share = if is_inside { bell((x as f32 - column) / sigma) } else { 0.0 };
            }
            for y in rows.clone() {
                let row_height = height * bell((y as i32 as f32 - row) / sigma);
                for (value, share) in plane.row_mut(y)[start..][..STROKE].iter_mut().zip(section) {
                    *value = value.max(row_height * share);
                }
            }
        }
        [columns, rows]
    }
}

/// The columns or rows within `reach` of a place, out of `length`.
#[inline(always)]
fn span(at: f32, reach: f32, length: usize) -> Range<usize> {
    (at - reach + 1.0) as usize..((at + reach + 1.0) as usize).min(length)
}
