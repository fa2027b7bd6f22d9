//! Rounding a convolution's weights to whole numbers.
//!
//! Inputs are alike from pixel to pixel and channel to channel, so the weights that are still to be rounded can
//! make up for much of each rounding error. This is Babai's nearest plane, as in GPTQ (Frantar et al., 2022).

use nalgebra::DMatrix;

/// The largest weight, and the largest sum of two neighbours. Without VNNI, an x86 CPU adds the products of each
/// such pair in 16 bits.
const LARGEST: f32 = 127.0;
/// The share of the mean power that is added to each input's, against weights that suit the survey alone.
const DAMPING: f64 = 0.01;

/// One output channel's weights in whole numbers.
pub struct Filter {
    /// By channel, row and column, as in ONNX.
    pub weights: Vec<i8>,
    /// In the unit of the weights.
    pub bias: i32,
    /// The worth of that unit.
    pub scale: f32,
}

/// Rounds the filters that read one input.
pub struct Rounder {
    /// The step of each value under the kernel, by row, column and channel.
    steps: Vec<f32>,
    channels: usize,
    /// The lower Cholesky factor of their moments in bytes, after those of the bias's constant input.
    factor: DMatrix<f32>,
}

impl Rounder {
    /// For an input with these [moments](super::Survey::moments), and this step in each channel.
    pub fn new(moments: &DMatrix<f32>, steps: &[f32]) -> Rounder {
        let (channels, steps) = (steps.len(), steps.repeat((moments.nrows() - 1) / steps.len()));
        let unit = |place: usize| place.checked_sub(1).map_or(1.0, |place| f64::from(steps[place]));
        let mut moments =
            moments.map_with_location(|row, column, sum| f64::from(sum) / unit(row) / unit(column));
        let damping = DAMPING * moments.diagonal().mean();
        (1..moments.nrows()).for_each(|place| moments[(place, place)] += damping);
        let factor = moments.cholesky().expect("damped moments are positive definite").unpack().cast();
        Rounder { steps, channels, factor }
    }

    /// Rounds one filter, whose weights are in ONNX's order.
    pub fn round(&self, weights: &[f32], bias: f32) -> Filter {
        let taps = weights.len() / self.channels;
        let source = |place: usize| place % self.channels * taps + place / self.channels;
        let wanted: Vec<f32> =
            self.steps.iter().enumerate().map(|(place, step)| weights[source(place)] * step).collect();
        let sums = wanted.chunks(2).map(|pair| pair.iter().sum());
        let largest =
            wanted.iter().copied().chain(sums).fold(f32::MIN_POSITIVE, |most, one: f32| one.abs().max(most));
        // A dead channel's tiny weights must not make its bias overflow.
        let scale = (largest / LARGEST).max(bias.abs() / (1 << 30) as f32);

        let (mut whole, mut errors) = (vec![0; wanted.len()], nalgebra::DVector::zeros(1 + wanted.len()));
        let owed = |place, errors: &_| self.factor.column(place).dot(errors) / self.factor[(place, place)];
        for place in (0..wanted.len()).rev() {
            let partner =
                if place % 2 == 0 && place + 1 < wanted.len() { whole[source(place + 1)] } else { 0 };
            let [low, high] =
                [-LARGEST, LARGEST].map(|limit| (limit - f32::from(partner)).clamp(-LARGEST, LARGEST));
            let rounded = (wanted[place] / scale - owed(1 + place, &errors)).round().clamp(low, high);
            (whole[source(place)], errors[1 + place]) = (rounded as i8, rounded - wanted[place] / scale);
        }
        Filter { weights: whole, bias: (bias / scale - owed(0, &errors)).round() as i32, scale }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::imaging::Random;

    #[test]
    fn rounding_beats_the_nearest_numbers_and_no_pair_can_overflow() {
        let (channels, taps, mut random) = (16, 4, Random::new("rounding test", &[]));
        // Each channel is nearly the same under every tap.
        let patch = |_| {
            let pixel = random.noise(channels).repeat(taps);
            [1.0]
                .into_iter()
                .chain(pixel.iter().map(|value| random.around(40.0 * value, 4.0)))
                .collect::<Vec<_>>()
        };
        let patches = DMatrix::from_vec(1 + channels * taps, 500, (0..500).flat_map(patch).collect());
        let rounder = Rounder::new(&(&patches * patches.transpose()), &vec![1.0; channels]);
        let by_tap = |weights: &[f32]| DMatrix::from_vec(taps, channels, weights.into()).transpose();

        let (mut ours, mut nearest) = (0.0, 0.0);
        for _ in 0..50 {
            let weights = random.noise(channels * taps);
            let filter = rounder.round(&weights, 0.0);
            let whole = by_tap(&Vec::from_iter(filter.weights.iter().map(|&weight| f32::from(weight))));
            assert!(
                whole.as_slice().chunks(2).all(|pair| (255.0 * (pair[0] + pair[1])).abs() <= i16::MAX.into())
            );
            let wanted = by_tap(&weights) / filter.scale;
            let power = |errors: DMatrix<f32>| {
                (DMatrix::from_row_slice(1, channels * taps, errors.as_slice())
                    * patches.rows(1, channels * taps))
                .norm_squared()
            };
            (ours, nearest) =
                (ours + power(whole - &wanted), nearest + power(wanted.map(f32::round) - &wanted));
        }
        assert!(ours < 0.5 * nearest, "{ours} against {nearest}");
    }
}
