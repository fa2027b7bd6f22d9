//! Smooth random fields.

use std::f32::consts::TAU;

use super::{Point, ROUNDER, Random, mix, simd};

/// Lattice points along each side. The field repeats after this many features.
const SIDE: usize = 32;
const SQUARES: usize = SIDE * SIDE;
/// The points that are looked up together.
const BATCH: usize = 128;

/// A smooth random field over the whole plane, with a mean of 0 and a deviation of about 1.
#[derive(Debug, Clone)]
pub struct Clouds {
    /// The values at the corners of each square of the lattice, row by row.
    squares: Box<[[f32; 4]; SQUARES]>,
    /// Turns and scales a point onto the lattice, so that no two fields line up.
    onto_lattice: Point,
}

impl Clouds {
    /// A field whose features are about `size` across.
    pub fn new(random: &mut Random, size: f32) -> Clouds {
        let lattice = random.noise(SQUARES);
        let corners = |square: usize| {
            let right = square / SIDE * SIDE + (square + 1) % SIDE;
            [
                lattice[square],
                lattice[right],
                lattice[(square + SIDE) % SQUARES],
                lattice[(right + SIDE) % SQUARES],
            ]
        };
        let squares = Vec::from_iter((0..SQUARES).map(corners)).try_into().expect("one for each square");
        Clouds { squares, onto_lattice: Point::at_angle(random.between(0.0, TAU)) * (1.0 / size) }
    }

    /// The field's value.
    #[inline(always)]
    pub fn at(&self, point: Point) -> f32 {
        let (square, shares) = self.locate(point);
        blend(self.squares[square as usize % SQUARES], shares)
    }

    /// Its values at many points, several times as fast.
    pub fn over(&self, points: &[Point]) -> Vec<f32> {
        over(self, points)
    }

    /// Two unrelated values, as a displacement.
    #[inline(always)]
    pub fn drift(&self, point: Point) -> Point {
        Point::new(self.at(point), self.at(point + self.half_way_round()))
    }

    /// The x and the y parts of the [`drift`](Self::drift) at many points.
    pub fn drift_over(&self, points: &[Point]) -> [Vec<f32>; 2] {
        let step = self.half_way_round();
        [self.over(points), self.over(&Vec::from_iter(points.iter().map(|&point| point + step)))]
    }

    #[inline(always)]
    fn half_way_round(&self) -> Point {
        Point::new(0.5, 0.5).unturned(self.onto_lattice)
            * ((SIDE + 1) as f32 / self.onto_lattice.dot(self.onto_lattice))
    }

    /// The number of the square that a point is in, and the eased shares of the way across it.
    #[inline(always)]
    fn locate(&self, point: Point) -> (u32, Point) {
        let point = point.turned(self.onto_lattice);
        let ((column, across), (row, up)) = (split(point.x), split(point.y));
        (row * SIDE as u32 + column, Point::new(across, up))
    }
}

#[inline(always)]
fn split(at: f32) -> (u32, f32) {
    /// Keeps the lattice's lines off the origin.
    const ORIGIN: f32 = 1024.37;
    let at = at + ORIGIN;
    let nearest = (at + ROUNDER) - ROUNDER;
    let whole = if nearest > at { nearest - 1.0 } else { nearest };
    let share = at - whole;
    ((whole + ROUNDER).to_bits() % SIDE as u32, share * share * (3.0 - 2.0 * share))
}

#[inline(always)]
fn blend(corners: [f32; 4], shares: Point) -> f32 {
    /// Restores the deviation that interpolation averages away.
    const GAIN: f32 = 1.35;
    GAIN * mix(mix(corners[0], corners[1], shares.x), mix(corners[2], corners[3], shares.x), shares.y)
}

simd! {
    /// Each step is taken for a whole run, so that all but the fetching of corners is done in vectors.
    fn over(clouds: &Clouds, points: &[Point]) -> Vec<f32> {
        let mut values = vec![0.0; points.len()];
        let (mut squares, mut across, mut up, mut corners) = ([0; BATCH], [0.0; BATCH], [0.0; BATCH], [[0.0; 4]; BATCH]);
        for (points, values) in points.chunks(BATCH).zip(values.chunks_mut(BATCH)) {
            for (lane, &point) in points.iter().enumerate() {
                (squares[lane], Point { x: across[lane], y: up[lane] }) = clouds.locate(point);
            }
            for lane in 0..BATCH {
                corners[lane] = clouds.squares[squares[lane] as usize % SQUARES];
            }
            for (lane, value) in values.iter_mut().enumerate() {
                *value = blend(corners[lane], Point::new(across[lane], up[lane]));
            }
        }
        values
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::imaging::Plane;

    #[test]
    fn many_points_at_once_equal_single_ones() {
        let mut random = Random::new("test", &[]);
        let clouds = Clouds::new(&mut random, 0.7);
        let points =
            Vec::from_iter((0..300).map(|_| Point::new(random.around(0.0, 20.0), random.around(0.0, 20.0))));
        let (xs, ys): (Vec<_>, Vec<_>) =
            points.iter().map(|&point| clouds.drift(point)).map(|drift| (drift.x, drift.y)).unzip();
        assert_eq!(clouds.drift_over(&points), [xs, ys]);
    }

    #[test]
    fn the_field_is_smooth_with_unit_deviation() {
        let clouds = Clouds::new(&mut Random::new("test", &[]), 10.0);
        let field = Plane::from_fn(300, 300, |x, y| clouds.at(Point::new(x as f32 - 150.0, y as f32)));
        assert!((field.map(|value| value * value).mean() - 1.0).abs() < 0.15);
        assert!(field.gradients().0.values().iter().all(|slope| slope.abs() < 1.0));
    }
}
