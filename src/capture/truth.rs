//! Where a finger's landmarks lie in one picture.
//!
//! A capture knows the skin that each cell shows. The truth needs the reverse, which is solved for each
//! landmark on the very field that the ridges were looked up through.

use image::GrayImage;

use super::frame::Glimpse;
use crate::identity::{Fingertip, SkinMinutia};
use crate::imaging::{Plane, Point};
use crate::types::{Minutia, SingularPoint, Truth};

/// The search starts from the best of the cells this far apart.
const STRIDE: usize = 3;
/// Newton's steps from there. The field is nearly linear over that distance.
const STEPS: usize = 4;
/// A landmark that is still this many millimetres from the skin found is not in the picture.
const TOLERANCE: f32 = 0.02;

/// The landmarks that lie inside the mask, in its pixels. `cells` cover the same square.
pub fn locate(fingertip: &Fingertip, cells: &[Glimpse], mask: &GrayImage) -> Truth {
    let (view, landmarks) = (View::new(cells, mask), fingertip.landmarks());
    let singular = |points: &[Point]| {
        let place = |(id, &skin)| view.find(skin).map(|cell| (id, view.pixel(cell)));
        (0..).zip(points).filter_map(place).map(|(id, Point { x, y })| SingularPoint { id, x, y }).collect()
    };
    let minutia = |(id, &SkinMinutia { point, direction, kind }): (u32, &SkinMinutia)| {
        let cell = view.find(point)?;
        let (Point { x, y }, heading) = (view.pixel(cell), view.step(cell, direction));
        let angle = hundredths(libm::atan2f(-heading.y, heading.x).to_degrees() + 360.0);
        Some(Minutia { id, x, y, angle: hundredths(angle % 360.0), kind })
    };
    Truth {
        pattern: fingertip.pattern,
        cores: singular(&landmarks.cores),
        deltas: singular(&landmarks.deltas),
        minutiae: (0..).zip(&landmarks.minutiae).filter_map(minutia).collect(),
    }
}

/// The skin that a picture shows. Places in it are columns and rows of cells, so y points down.
struct View<'a> {
    xs: Plane,
    ys: Plane,
    mask: &'a GrayImage,
    /// Some cells inside the mask, with their skin.
    starts: Vec<(Point, Point)>,
}

impl<'a> View<'a> {
    fn new(cells: &[Glimpse], mask: &'a GrayImage) -> View<'a> {
        let width = cells.len().isqrt();
        let plane = |part: fn(&Glimpse) -> f32| Plane::new(width, cells.iter().map(part).collect());
        let mut view =
            View { xs: plane(|cell| cell.skin.x), ys: plane(|cell| cell.skin.y), mask, starts: vec![] };
        let strides = || (1..width).step_by(STRIDE).map(|index| index as f32);
        let spaced = strides().flat_map(|y| strides().map(move |x| Point::new(x, y)));
        view.starts = spaced.filter(|&cell| view.covers(cell)).map(|cell| (cell, view.skin(cell))).collect();
        view
    }

    /// The place inside the mask that shows a point of the skin.
    fn find(&self, skin: Point) -> Option<Point> {
        let distance = |start: &&(Point, Point)| (start.1 - skin).dot(start.1 - skin).to_bits();
        let start = self.starts.iter().min_by_key(distance)?.0;
        let cell = (0..STEPS).fold(start, |cell, _| cell + self.step(cell, skin - self.skin(cell)));
        ((self.skin(cell) - skin).length() < TOLERANCE && self.covers(cell)).then_some(cell)
    }

    fn skin(&self, cell: Point) -> Point {
        Point::new(self.xs.sample(cell.x, cell.y), self.ys.sample(cell.x, cell.y))
    }

    /// The move in the picture, from `cell`, that makes a small move on the skin.
    fn step(&self, cell: Point, on_skin: Point) -> Point {
        let slope = |half: Point| self.skin(cell + half) - self.skin(cell - half);
        let (right, down) = (slope(Point::new(0.5, 0.0)), slope(Point::new(0.0, 0.5)));
        let cross = |a: Point, b: Point| a.x * b.y - a.y * b.x;
        Point::new(cross(on_skin, down), cross(right, on_skin)) * (1.0 / cross(right, down))
    }

    /// The same place in the finished image's pixels.
    fn pixel(&self, cell: Point) -> Point {
        let scale = self.mask.width() as f32 / self.xs.width() as f32;
        let [x, y] = [cell.x, cell.y].map(|at| hundredths((at + 0.5) * scale - 0.5));
        Point::new(x, y)
    }

    fn covers(&self, cell: Point) -> bool {
        let (Point { x, y }, within) = (self.pixel(cell), 0.0..=(self.mask.width() - 1) as f32);
        within.contains(&x) && within.contains(&y) && self.mask[(x.round() as u32, y.round() as u32)][0] > 0
    }
}

/// Rounds away digits that mean nothing, which keeps truth files short.
fn hundredths(value: f32) -> f32 {
    (value * 100.0).round() / 100.0 + 0.0
}
