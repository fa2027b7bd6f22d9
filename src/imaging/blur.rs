//! Gaussian blur.

use super::{Plane, simd};

impl Plane {
    /// Gaussian blur with a standard deviation of `sigma` pixels. Edges extend outwards.
    pub fn blur(&self, sigma: f32) -> Plane {
        let radius = (3.0 * sigma).ceil().max(1.0) as i32;
        let bell = |offset: i32| libm::expf(-0.5 * (offset * offset) as f32 / (sigma * sigma).max(1e-6));
        let total: f32 = (-radius..=radius).map(bell).sum();
        let taps: Vec<f32> = (0..=radius).map(|offset| bell(offset) / total).collect();
        convolve(self, &taps)
    }
}

/// Sums are made this many at a time, which keeps them in registers from the first tap to the last.
const RUN: usize = 64;

simd! {
    /// Separable convolution with a symmetric kernel, given from its centre outwards.
    fn convolve(plane: &Plane, taps: &[f32]) -> Plane {
        let (width, height, radius) = (plane.width(), plane.height(), taps.len() - 1);
        let mut values = Vec::with_capacity(width * height + RUN);
        let mut padded = vec![0.0; width + 2 * radius + RUN];
        // A run may spill past the end of its row, and so past the end of the last one.
        let last_rows = height.saturating_sub(RUN.div_ceil(width));
        let spill = [&plane.values()[last_rows * width..], &[0.0; RUN]].concat();
        let row = |y: usize| if y < last_rows { &plane.values()[y * width..] } else { &spill[(y - last_rows) * width..] };
        let mut rows = Vec::with_capacity(taps.len());
        for y in 0..height {
            rows.clear();
            rows.extend((0..=radius).map(|offset| (row(y.saturating_sub(offset)), row((y + offset).min(height - 1)))));
            for x in (0..width).step_by(RUN) {
                let sums = weigh(taps, |offset| (&rows[offset].0[x..], &rows[offset].1[x..]));
                padded[radius + x..][..RUN].copy_from_slice(&sums);
            }
            let (first, last) = (padded[radius], padded[radius + width - 1]);
            padded[..radius].fill(first);
            padded[radius + width..][..radius].fill(last);
            for x in (radius..radius + width).step_by(RUN) {
                values.extend_from_slice(&weigh(taps, |offset| (&padded[x - offset..], &padded[x + offset..])));
            }
            values.truncate((y + 1) * width);
        }
        Plane::new(width, values)
    }
}

/// The weighted sum of the runs that lie each offset before and after one.
#[inline(always)]
fn weigh<'a>(taps: &[f32], pair: impl Fn(usize) -> (&'a [f32], &'a [f32])) -> [f32; RUN] {
    let centre = &pair(0).0[..RUN];
    let mut sums = [0.0; RUN];
    for x in 0..RUN {
        sums[x] = taps[0] * centre[x];
    }
    for (offset, tap) in taps.iter().enumerate().skip(1) {
        let (before, after) = pair(offset);
        let (before, after) = (&before[..RUN], &after[..RUN]);
        for x in 0..RUN {
            sums[x] += tap * (before[x] + after[x]);
        }
    }
    sums
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_point_keeps_its_mass_and_spreads_by_sigma() {
        let blurred = Plane::from_fn(41, 31, |x, y| f32::from((x, y) == (20, 15))).blur(2.5);
        let moment = Plane::from_fn(41, 31, |x, y| blurred[(x, y)] * (x as f32 - 20.0).powi(2));
        assert!((blurred.values().iter().sum::<f32>() - 1.0).abs() < 1e-5);
        assert!((moment.values().iter().sum::<f32>().sqrt() - 2.5).abs() < 0.03);
    }

    #[test]
    fn a_flat_plane_smaller_than_the_kernel_stays_flat() {
        assert!(Plane::filled(3, 2, 0.5).blur(9.0).values().iter().all(|value| (value - 0.5).abs() < 1e-5));
    }
}
