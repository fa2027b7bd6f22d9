//! What prints and photos have in common: the square of the picture, and looking the skin up in it.

use std::f32::consts::{PI, TAU};

use image::GrayImage;

use super::{Condition, Conditions};
use crate::guide::CELL;
use crate::identity::Fingertip;
use crate::imaging::{Enlarged, Plane, Point, RUN, Random, simd};
use crate::types::Ppi;

/// The centres of `count` x `count` samples over a picture `side` pixels wide, in reading order, in
/// millimetres from its middle.
pub fn grid(side: usize, count: usize) -> Vec<Point> {
    let pitch = Ppi::STANDARD.pixel_mm() * side as f32 / count as f32;
    let offsets = Vec::from_iter((0..count).map(|index| (index as f32 + 0.5 - count as f32 / 2.0) * pitch));
    let mut points = Vec::with_capacity(count * count);
    offsets.iter().for_each(|&y| points.extend(offsets.iter().map(|&x| Point::new(x, -y))));
    points
}

/// Where the finger lies in the picture.
pub struct Placement {
    turn: Point,
    shift: Point,
}

impl Placement {
    /// The capture's rotation, and its shift in a random direction.
    pub fn new(conditions: &Conditions, random: &mut Random) -> Placement {
        Placement {
            turn: Point::at_angle(conditions[&Condition::Rotation].to_radians()),
            shift: Point::at_angle(random.between(0.0, TAU)) * conditions[&Condition::Shift],
        }
    }

    /// Where a point of the picture would be if the finger stood upright in the middle.
    #[inline]
    pub fn upright(&self, point: Point) -> Point {
        (point - self.shift).unturned(self.turn)
    }

    /// The direction in the picture of a direction along the upright finger.
    #[inline]
    pub fn turned(&self, direction: Point) -> Point {
        direction.turned(self.turn)
    }

    /// The reverse of [`turned`](Self::turned).
    #[inline]
    pub fn unturned(&self, direction: Point) -> Point {
        direction.unturned(self.turn)
    }
}

/// The share of the ridges' amplitude that is left under a blur of `sigma` pixels.
#[inline]
pub fn sharpness(sigma: f32) -> f32 {
    const PERIOD: f32 = 9.5;
    // A Gaussian's response, with (1 + x/4)^-4 for exp(-x).
    let root = 1.0 / (1.0 + 0.5 * (PI * sigma / PERIOD) * (PI * sigma / PERIOD));
    (root * root) * (root * root)
}

/// What one cell of the picture shows of the skin.
#[derive(Debug, Clone, Copy, Default)]
pub struct Glimpse {
    /// The point of the skin.
    pub skin: Point,
    /// The ridges' amplitude.
    pub contrast: f32,
    /// The depth of a crease that just cuts through the ridges.
    pub crease_depth: f32,
}

simd! {
    /// A guide's ridges and marks, pixel by pixel, from a square of cells. `deepest` caps a crease's depth.
    pub fn look_up(fingertip: &Fingertip, cells: &[Glimpse], deepest: f32) -> (Plane, Plane) {
        let (width, side) = (cells.len().isqrt(), cells.len().isqrt() * CELL);
        let parts: [fn(&Glimpse) -> f32; 4] =
            [|cell| cell.skin.x, |cell| cell.skin.y, |cell| cell.contrast, |cell| cell.crease_depth];
        let fields = parts.map(|part| Enlarged::new(&Plane::new(width, cells.iter().map(part).collect()), side, side));
        let (mut ridges, mut marks) = (Plane::filled(side, side, 0.0), Plane::filled(side, side, 0.0));
        for y in 0..side {
            let runs = ridges.row_mut(y).as_chunks_mut::<RUN>().0.iter_mut().zip(marks.row_mut(y).as_chunks_mut::<RUN>().0);
            for (index, (ridges, marks)) in runs.enumerate() {
                fields[2].fill(y, index * RUN, ridges);
                fields[3].fill(y, index * RUN, marks);
                if ridges.iter().zip(&*marks).fold(true, |blank, (ridge, mark)| blank & (ridge + mark == 0.0)) {
                    continue;
                }
                let (mut xs, mut ys) = ([0.0; RUN], [0.0; RUN]);
                fields[0].fill(y, index * RUN, &mut xs);
                fields[1].fill(y, index * RUN, &mut ys);
                let (waves, creases) = (fingertip.ridges.at_run(&xs, &ys), fingertip.creases.at_run(&xs, &ys));
                for lane in 0..RUN {
                    ridges[lane] *= waves[lane] * (1.0 - creases[lane]).max(0.0);
                    marks[lane] *= creases[lane].min(deepest);
                }
            }
        }
        (ridges, marks)
    }
}

/// The mask, `side` pixels wide, of where a field of cells is positive.
pub fn mask(inside: &Plane, side: u32) -> GrayImage {
    let field = Enlarged::new(inside, side as usize, side as usize).whole();
    let bytes = field.values().iter().map(|&value| if value > 0.0 { 255 } else { 0 }).collect();
    GrayImage::from_raw(side, side, bytes).expect("a square of bytes")
}
