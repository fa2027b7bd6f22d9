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

/// Sums are made in whole runs of this many, so that no row ends in a slow remainder.
const RUN: usize = 16;

simd! {
    /// Separable convolution with a symmetric kernel, given from its centre outwards.
    fn convolve(plane: &Plane, taps: &[f32]) -> Plane {
        match taps.len() - 1 {
            ..=4 | 7..=8 => convolve_in_groups::<4>(plane, taps),
            _ => convolve_in_groups::<6>(plane, taps),
        }
    }
}

/// Each pass along a row takes `GROUP` offsets, whose weights and rows the compiler can keep in registers.
#[inline(always)]
fn convolve_in_groups<const GROUP: usize>(plane: &Plane, taps: &[f32]) -> Plane {
    let (width, height, radius) = (plane.width(), plane.height(), (taps.len() - 1).next_multiple_of(GROUP));
    let (taps, length) = ([taps, &[0.0; GROUP]].concat(), width.next_multiple_of(RUN));
    let (mut values, mut padded) = (vec![0.0; width * height + RUN], vec![0.0; length + 2 * radius]);
    // A run may spill past the end of its row, and so past the end of the last one.
    let last_rows = height.saturating_sub(RUN.div_ceil(width));
    let spill = [&plane.values()[last_rows * width..], &[0.0; RUN]].concat();
    let row = |y: usize| {
        if y < last_rows { &plane.values()[y * width..] } else { &spill[(y - last_rows) * width..] }
    };
    for y in 0..height {
        let rows = |offset| (row(y.saturating_sub(offset)), row((y + offset).min(height - 1)));
        weigh::<GROUP>(&taps[..=radius], rows, &mut padded[radius..][..length]);
        let (first, last) = (padded[radius], padded[radius + width - 1]);
        padded[..radius].fill(first);
        padded[radius + width..][..radius].fill(last);
        let shifts = |offset: usize| (&padded[radius - offset..], &padded[radius + offset..]);
        weigh::<GROUP>(&taps[..=radius], shifts, &mut values[y * width..][..length]);
    }
    values.truncate(width * height);
    Plane::new(width, values)
}

/// The weighted sums of the rows that lie each offset before and after one.
#[inline(always)]
fn weigh<'a, const GROUP: usize>(
    taps: &[f32],
    pair: impl Fn(usize) -> (&'a [f32], &'a [f32]),
    sums: &mut [f32],
) {
    for (group, &weights) in taps[1..].as_chunks::<GROUP>().0.iter().enumerate() {
        let mut pairs = [pair(0); GROUP];
        for (place, rows) in pairs.iter_mut().enumerate() {
            *rows = pair(1 + group * GROUP + place);
        }
        match group {
            0 => add_group(Some((taps[0], pair(0).0)), weights, pairs, sums),
            _ => add_group(None, weights, pairs, sums),
        }
    }
}

/// Adds weighted pairs of rows to a weighted `centre` row if there is one, and otherwise to the sums so far.
#[inline(always)]
fn add_group<const GROUP: usize>(
    centre: Option<(f32, &[f32])>,
    weights: [f32; GROUP],
    mut pairs: [(&[f32], &[f32]); GROUP],
    sums: &mut [f32],
) {
    let length = sums.len();
    let centre = centre.map(|(weight, row)| (weight, &row[..length]));
    for pair in &mut pairs {
        *pair = (&pair.0[..length], &pair.1[..length]);
    }
    for x in 0..length {
        let mut sum = match centre {
            Some((weight, row)) => weight * row[x],
            None => sums[x],
        };
        for place in 0..GROUP {
            sum += weights[place] * (pairs[place].0[x] + pairs[place].1[x]);
        }
        sums[x] = sum;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_plane_and_kernel_give_the_plain_sums() {
        let mut random = crate::imaging::Random::new("test", &[]);
        for _ in 0..60 {
            let (width, height, radius) = (1 + random.below(40), 1 + random.below(20), 1 + random.below(14));
            let (plane, taps) = (Plane::new(width, random.noise(width * height)), random.noise(radius + 1));
            let sum = |at: usize, length: usize, value: &dyn Fn(usize) -> f32| {
                let pair = |offset| value(at.saturating_sub(offset)) + value((at + offset).min(length - 1));
                (1..=radius).fold(taps[0] * value(at), |sum, offset| sum + taps[offset] * pair(offset))
            };
            let down = Plane::from_fn(width, height, |x, y| sum(y, height, &|y| plane[(x, y)]));
            assert_eq!(
                convolve(&plane, &taps),
                Plane::from_fn(width, height, |x, y| sum(x, width, &|x| down[(x, y)]))
            );
        }
    }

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
