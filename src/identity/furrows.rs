//! The depth of creases and scars over the skin, most of which has none.

use super::{Shape, Sheet};
use crate::imaging::{Point, RUN, Run};

/// Millimetres a pixel.
const PITCH: f32 = 0.08;
/// The side of a tile, in pixels. The widest thumb is fewer than 64 tiles across.
const TILE: usize = 8;

/// 0 on whole skin, about 1 where a line cuts through the ridges, and more in the flexion crease.
pub struct Furrows {
    /// The depths.
    pub sheet: Sheet,
    /// For each row of tiles, a bit for each one that a dent reaches.
    dented: Vec<u64>,
}

impl Furrows {
    /// Whole skin.
    pub(super) fn none(shape: &Shape) -> Furrows {
        let sheet = Sheet::blank(shape, PITCH);
        Furrows { dented: vec![0; sheet.plane.height().div_ceil(TILE)], sheet }
    }

    /// Deepens the skin to at least a bell of that `depth`, and a deviation of `width` millimetres.
    pub(super) fn dent(&mut self, centre: Point, width: f32, depth: f32) {
        let [columns, rows] = self.sheet.dent(centre, width, depth);
        if !columns.is_empty() {
            rows.for_each(|y| {
                self.dented[y / TILE] |= bits([columns.start / TILE, (columns.end - 1) / TILE])
            });
        }
    }

    /// The depths at a run of skin points.
    #[inline(always)]
    pub fn at_run(&self, xs: &Run, ys: &Run) -> Run {
        let ([left, right], [bottom, top]) = (extremes(xs), extremes(ys));
        let (first, last) =
            (self.sheet.pixel(Point::new(left, top)), self.sheet.pixel(Point::new(right, bottom)));
        // A point lies between pixels, and one off the sheet takes those at its edge.
        let tiles = |first: f32, last: f32, length: usize| {
            [first - 1.0, last + 1.0].map(|at| (at as i32).clamp(0, length as i32 - 1) as usize / TILE)
        };
        let plane = &self.sheet.plane;
        let (columns, rows) = (tiles(first.0, last.0, plane.width()), tiles(first.1, last.1, plane.height()));
        match self.dented[rows[0]..=rows[1]].iter().any(|row| row & bits(columns) != 0) {
            true => self.sheet.at_run(xs, ys),
            false => [0.0; RUN],
        }
    }
}

/// A bit for each tile from the first to the last.
#[inline(always)]
fn bits([first, last]: [usize; 2]) -> u64 {
    (u64::MAX << first) & (u64::MAX >> (63 - last))
}

/// The least and the greatest value. Halving, unlike a fold, vectorises.
#[inline(always)]
fn extremes(values: &Run) -> [f32; 2] {
    let (mut least, mut greatest) = (*values, *values);
    for half in [16, 8, 4, 2, 1] {
        for lane in 0..half {
            least[lane] = if least[lane] < least[lane + half] { least[lane] } else { least[lane + half] };
            greatest[lane] =
                if greatest[lane] > greatest[lane + half] { greatest[lane] } else { greatest[lane + half] };
        }
    }
    [least[0], greatest[0]]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::identity::Fingertip;
    use crate::imaging::Random;
    use crate::types::Finger;

    #[test]
    fn no_run_with_a_furrow_is_passed_over() {
        let (mut random, mut dented) = (Random::new("test", &[]), 0);
        for seed in 0..10 {
            let furrows = Fingertip::grow(seed.into(), Finger::RightThumb, None).creases;
            for _ in 0..3000 {
                let mut along = |from: f32, to: f32| {
                    let (start, step) = (random.between(from, to), random.around(0.0, 0.02));
                    std::array::from_fn(|lane| start + step * lane as f32)
                };
                let (xs, ys) = (along(-18.0, 18.0), along(-7.0, 33.0));
                assert_eq!(furrows.at_run(&xs, &ys), furrows.sheet.at_run(&xs, &ys));
                dented += usize::from(furrows.at_run(&xs, &ys) != [0.0; RUN]);
            }
        }
        assert!(dented > 1000, "{dented}");
    }
}
