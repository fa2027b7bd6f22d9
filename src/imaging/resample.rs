//! Changing a plane's resolution, and reading it between pixels.

use super::{Plane, ROUNDER, mix, simd};

impl Plane {
    /// The means of `factor` x `factor` blocks. A remainder at the right or the bottom is dropped.
    pub fn shrink(&self, factor: usize) -> Plane {
        Plane::from_fn(self.width() / factor, self.height() / factor, |x, y| {
            let rows = (0..factor).map(|row| &self.row(y * factor + row)[x * factor..][..factor]);
            rows.flatten().sum::<f32>() / (factor * factor) as f32
        })
    }

    /// Bilinear enlargement by a whole factor, which keeps the outer edges in place.
    pub fn enlarge(&self, factor: usize) -> Plane {
        Enlarged::new(self, self.width() * factor, self.height() * factor).whole()
    }

    /// Bicubic enlargement by two, which keeps a wave of a few pixels' period round and even.
    pub fn double(&self) -> Plane {
        double(self)
    }

    /// The bilinear value at a point, where whole coordinates are pixel centres. Edges extend outwards.
    #[inline(always)]
    pub fn sample(&self, x: f32, y: f32) -> f32 {
        let split = |at: f32, length: usize| {
            let at = at.max(0.0).min(length as f32 - 1.001);
            (at as i32 as usize, at - at as i32 as f32)
        };
        let ((left, across), (top, down)) = (split(x, self.width()), split(y, self.height()));
        let along = |y: usize| mix(self[(left, y)], self[(left + 1, y)], across);
        mix(along(top), along(top + 1), down)
    }

    /// What [`sample`](Self::sample) gives at many points, several times as fast.
    #[inline(always)]
    pub fn sample_run(&self, xs: &Run, ys: &Run) -> Run {
        let split = |at: f32, length: usize| {
            let at = at.max(0.0).min(length as f32 - 1.001);
            let rounded = (at - 0.5) + ROUNDER;
            (rounded.to_bits() & 0xffff, at - (rounded - ROUNDER))
        };
        let (mut starts, mut across, mut down) = ([0; RUN], [0.0; RUN], [0.0; RUN]);
        for lane in 0..RUN {
            let (column, row) = (split(xs[lane], self.width()), split(ys[lane], self.height()));
            (starts[lane], across[lane], down[lane]) =
                (row.0 * self.width() as u32 + column.0, column.1, row.1);
        }
        let (mut above, mut below) = ([[0.0; 2]; RUN], [[0.0; 2]; RUN]);
        for lane in 0..RUN {
            let corners = &self.values()[starts[lane] as usize..starts[lane] as usize + self.width() + 2];
            above[lane].copy_from_slice(&corners[..2]);
            below[lane].copy_from_slice(&corners[self.width()..]);
        }
        let mut values = [0.0; RUN];
        for lane in 0..RUN {
            let along = |[left, right]: [f32; 2]| mix(left, right, across[lane]);
            values[lane] = mix(along(above[lane]), along(below[lane]), down[lane]);
        }
        values
    }
}

/// The values that are looked up together.
pub const RUN: usize = 32;
/// That many values.
pub type Run = [f32; RUN];

/// A plane's bilinear enlargement, whose pixels are worked out only where they are wanted.
pub struct Enlarged {
    /// The plane's rows, at their new width.
    wide: Plane,
    rows: Vec<Taps>,
}

/// The two source pixels that an enlarged one lies between, and the second one's share of it.
type Taps = (usize, usize, f32);

impl Enlarged {
    /// Prepares to enlarge to that size, which keeps the outer edges in place.
    pub fn new(plane: &Plane, width: usize, height: usize) -> Enlarged {
        Enlarged { wide: widen(plane, width), rows: taps(plane.height(), height) }
    }

    /// Fills `values` with the pixels of row `y`, from column `x` on.
    #[inline(always)]
    pub fn fill(&self, y: usize, x: usize, values: &mut [f32]) {
        let (above, below, share) = self.rows[y];
        let (above, below) =
            (&self.wide.row(above)[x..][..values.len()], &self.wide.row(below)[x..][..values.len()]);
        for (index, value) in values.iter_mut().enumerate() {
            *value = mix(above[index], below[index], share);
        }
    }

    /// All of its pixels.
    pub fn whole(&self) -> Plane {
        let mut plane = Plane::filled(self.wide.width(), self.rows.len(), 0.0);
        (0..plane.height()).for_each(|y| self.fill(y, 0, plane.row_mut(y)));
        plane
    }
}

simd! {
    fn widen(plane: &Plane, width: usize) -> Plane {
        let (columns, mut wide) = (taps(plane.width(), width), Plane::filled(width, plane.height(), 0.0));
        // At the usual factor, every four pixels but the outermost two on each side lie alike between a pair.
        let regular = if width == 4 * plane.width() { 2..width - 2 } else { 0..0 };
        for y in 0..plane.height() {
            let (row, values) = (plane.row(y), wide.row_mut(y));
            for x in (0..regular.start).chain(regular.end..width) {
                let (left, right, share) = columns[x];
                values[x] = mix(row[left], row[right], share);
            }
            for ((four, &left), &right) in values[regular.clone()].as_chunks_mut().0.iter_mut().zip(row).zip(&row[1..]) {
                *four = [mix(left, right, 0.125), mix(left, right, 0.375), mix(left, right, 0.625), mix(left, right, 0.875)];
            }
        }
        wide
    }
}

fn taps(from: usize, to: usize) -> Vec<Taps> {
    let factor = to as f32 / from as f32;
    let places = (0..to).map(|index| ((index as f32 + 0.5) / factor - 0.5).max(0.0));
    places.map(|at| (at as usize, (at as usize + 1).min(from - 1), at - at as usize as f32)).collect()
}

/// The Catmull-Rom value a quarter of the way from `near` to `far`.
#[inline(always)]
fn quarter_way(behind: f32, near: f32, far: f32, beyond: f32) -> f32 {
    (-9.0 * behind + 111.0 * near + 29.0 * far - 3.0 * beyond) / 128.0
}

simd! {
    fn double(plane: &Plane) -> Plane {
        let (width, height) = (plane.width(), plane.height());
        let mut result = Plane::filled(2 * width, 2 * height, 0.0);
        let mut padded = vec![0.0; width + 4];
        for y in 0..2 * height {
            let toward = if y % 2 == 0 { -1 } else { 1 };
            let row = |steps: isize| plane.row((y / 2).saturating_add_signed(steps * toward).min(height - 1));
            let rows = row(-1).iter().zip(row(0)).zip(row(1)).zip(row(2));
            for (value, (((&behind, &near), &far), &beyond)) in padded[2..].iter_mut().zip(rows) {
                *value = quarter_way(behind, near, far, beyond);
            }
            let (first, last) = (padded[2], padded[width + 1]);
            padded[..2].fill(first);
            padded[width + 2..].fill(last);
            for (pair, near) in result.row_mut(y).as_chunks_mut().0.iter_mut().zip(padded.windows(5)) {
                *pair = [quarter_way(near[3], near[2], near[1], near[0]), quarter_way(near[1], near[2], near[3], near[4])];
            }
        }
        result
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ramp() -> Plane {
        Plane::from_fn(8, 6, |x, y| x as f32 + 10.0 * y as f32)
    }

    #[test]
    fn sampling_is_exact_on_a_ramp_and_extends_the_edges() {
        assert_eq!(ramp().sample(2.5, 1.25), 15.0);
        assert_eq!(ramp().sample(-4.0, -9.0), 0.0);
        assert!((ramp().sample(99.0, 99.0) - 57.0).abs() < 0.02);
    }

    #[test]
    fn a_run_of_samples_equals_single_ones() {
        let mut random = crate::imaging::Random::new("test", &[]);
        let plane = Plane::new(8, random.noise(48));
        for step in [0.5, 0.37] {
            let mut along = || std::array::from_fn(|_| step * random.below(30) as f32 - 3.0);
            let (xs, ys) = (along(), along());
            for (lane, value) in plane.sample_run(&xs, &ys).into_iter().enumerate() {
                assert!((value - plane.sample(xs[lane], ys[lane])).abs() < 1e-5);
            }
        }
    }

    #[test]
    fn shrinking_undoes_enlarging_away_from_the_edges() {
        assert_eq!(ramp().enlarge(4).shrink(4).crop(1, 1, 6, 4), ramp().crop(1, 1, 6, 4));
    }

    #[test]
    fn doubling_agrees_with_enlarging_on_a_ramp() {
        assert_eq!(ramp().double().crop(4, 4, 8, 4), ramp().enlarge(2).crop(4, 4, 8, 4));
    }
}
