//! Smooth random fields.

use std::f32::consts::TAU;

use super::{Point, Random, mix};

/// Lattice points along each side. The field repeats after this many features.
const SIDE: usize = 32;

/// A smooth random field over the whole plane, with a mean of 0 and a deviation of about 1.
#[derive(Debug, Clone)]
pub struct Clouds {
    lattice: Box<[f32; SIDE * SIDE]>,
    /// Turns and scales a point onto the lattice, so that no two fields line up.
    onto_lattice: Point,
}

impl Clouds {
    /// A field whose features are about `size` across.
    pub fn new(random: &mut Random, size: f32) -> Clouds {
        let lattice = random.noise(SIDE * SIDE).try_into().expect("one value for each lattice point");
        Clouds { lattice, onto_lattice: Point::at_angle(random.between(0.0, TAU)) * (1.0 / size) }
    }

    /// The field's value.
    #[inline(always)]
    pub fn at(&self, point: Point) -> f32 {
        /// Restores the deviation that interpolation averages away.
        const GAIN: f32 = 1.35;
        /// Keeps coordinates positive, where truncation is the floor.
        const ORIGIN: f32 = 1024.37;
        let split = |at: f32| {
            let whole = (at + ORIGIN) as i32;
            let share = at + ORIGIN - whole as f32;
            (whole as usize, share * share * (3.0 - 2.0 * share))
        };
        let point = point.turned(self.onto_lattice);
        let ((column, across), (row, up)) = (split(point.x), split(point.y));
        let corner = |column: usize, row: usize| self.lattice[row % SIDE * SIDE + column % SIDE];
        let along = |row| mix(corner(column, row), corner(column.wrapping_add(1), row), across);
        GAIN * mix(along(row), along(row.wrapping_add(1)), up)
    }

    /// Two unrelated values, as a displacement.
    #[inline(always)]
    pub fn drift(&self, point: Point) -> Point {
        let half_way_round = Point::new(0.5, 0.5).unturned(self.onto_lattice)
            * ((SIDE + 1) as f32 / self.onto_lattice.dot(self.onto_lattice));
        Point::new(self.at(point), self.at(point + half_way_round))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::imaging::Plane;

    #[test]
    fn the_field_is_smooth_with_unit_deviation() {
        let clouds = Clouds::new(&mut Random::new("test", &[]), 10.0);
        let field = Plane::from_fn(300, 300, |x, y| clouds.at(Point::new(x as f32 - 150.0, y as f32)));
        assert!((field.map(|value| value * value).mean() - 1.0).abs() < 0.15);
        assert!(field.gradients().0.values().iter().all(|slope| slope.abs() < 1.0));
    }
}
