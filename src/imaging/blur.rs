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

simd! {
    /// Separable convolution with a symmetric kernel, given from its centre outwards.
    fn convolve(plane: &Plane, taps: &[f32]) -> Plane {
        let (width, height, radius) = (plane.width(), plane.height(), taps.len() - 1);
        let mut result = Plane::filled(width, height, 0.0);
        let mut padded = vec![0.0; width + 2 * radius];
        for y in 0..height {
            let pair = |offset| (plane.row(y.saturating_sub(offset)), plane.row((y + offset).min(height - 1)));
            weigh(&mut padded[radius..radius + width], taps, pair);
            let (first, last) = (padded[radius], padded[radius + width - 1]);
            padded[..radius].fill(first);
            padded[radius + width..].fill(last);
            weigh(result.row_mut(y), taps, |offset| (&padded[radius - offset..], &padded[radius + offset..]));
        }
        result
    }
}

/// Sets `sums` to the weighted sum of the rows that lie each offset before and after it.
#[inline(always)]
fn weigh<'a>(sums: &mut [f32], taps: &[f32], pair: impl Fn(usize) -> (&'a [f32], &'a [f32])) {
    for (sum, centre) in sums.iter_mut().zip(pair(0).0) {
        *sum = taps[0] * centre;
    }
    for (offset, tap) in taps.iter().enumerate().skip(1) {
        let (before, after) = pair(offset);
        for ((sum, a), b) in sums.iter_mut().zip(before).zip(after) {
            *sum += tap * (a + b);
        }
    }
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
