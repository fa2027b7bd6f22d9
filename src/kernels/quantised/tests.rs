//! Both methods beside the plain sums.

use super::*;
use crate::imaging::Random;
use crate::kernels::levels;

/// A layer, with the numbers that it was made of.
struct Trial {
    side: usize,
    zero: u8,
    weights: Vec<i8>,
    biases: Vec<i32>,
    rounding: Rounding,
}

impl Trial {
    /// Its scale maps sums as large as `reach` to the ends of a byte.
    fn new(side: usize, weights: Vec<i8>, outputs: usize, reach: f32, random: &mut Random) -> Trial {
        let biases = (0..outputs).map(|_| random.around(0.0, reach / 8.0) as i32).collect();
        let scales = (0..outputs).map(|_| random.between(100.0, 128.0) / reach).collect();
        let rounding = Rounding { scales, slope: 0.5, addend: 0.25, offset: 90.0 };
        Trial { side, zero: random.below(256) as u8, weights, biases, rounding }
    }

    fn layer(&self, method: Method) -> Option<Quantised> {
        Quantised::new(method, self.side, self.zero, &self.weights, &self.biases, self.rounding.clone())
    }

    /// One value of the result, before it is rounded.
    fn exact(&self, input: &[u8], width: usize, [x, y, output]: [usize; 3], addend: u8) -> f64 {
        let (taps, filter) = (self.side.pow(2), self.weights.len() / self.biases.len());
        let (inputs, mut sum) = (filter / taps, f64::from(self.biases[output]));
        for (place, &weight) in self.weights[output * filter..][..filter].iter().enumerate() {
            let [x, y] = [x + place % self.side, y + place % taps / self.side]
                .map(|place| place.wrapping_sub(self.side / 2));
            if x < width && y < input.len() / inputs / width {
                let byte = input[(y * width + x) * inputs + place / taps];
                sum += f64::from(weight) * (f64::from(byte) - f64::from(self.zero));
            }
        }
        let Rounding { ref scales, slope, addend: share, offset } = self.rounding;
        let rectified = sum.max(sum * f64::from(slope)) * f64::from(scales[output]);
        (rectified + f64::from(share * f32::from(addend) + offset)).clamp(0.0, 255.0)
    }

    fn check(&self, layer: &Quantised, input: &[u8], width: usize, random: &mut Random) {
        let [inputs, outputs] = layer.channels();
        let [wide, high] = [width, input.len() / inputs / width].map(|length| length + layer.growth());
        let addend = bytes(wide * high * outputs * random.below(2), random);
        let exact = Vec::from_iter((0..wide * high * outputs).map(|at| {
            let place = [at / outputs % wide, at / outputs / wide, at % outputs];
            self.exact(input, width, place, addend.get(at).copied().unwrap_or(0))
        }));
        for level in levels() {
            let mut output = vec![0; exact.len()];
            layer.apply(level, width, input, &addend, &mut output);
            let errors = output.iter().zip(&exact).map(|(&byte, exact)| (f64::from(byte) - exact).abs());
            let worst = errors.fold(0.0, f64::max);
            assert!(
                worst < 0.52,
                "side {}, {wide}x{high}, {inputs} to {outputs}, {level:?}: {worst}",
                self.side
            );
        }
    }
}

fn bytes(count: usize, random: &mut Random) -> Vec<u8> {
    (0..count).map(|_| random.below(256) as u8).collect()
}

#[test]
fn every_byte_is_the_nearest_to_the_plain_sum() {
    let mut random = Random::new("quantised test", &[]);
    for side in [1, 2, 3].repeat(8) {
        let [inputs, outputs] = [(); 2].map(|()| LANES * (1 + random.below(3)));
        let [width, height] = [(); 2].map(|()| 1 + random.below(24));
        let weights = bytemuck::cast_slice(&bytes(outputs * inputs * side * side, &mut random)).into();
        let trial = Trial::new(side, weights, outputs, 1e5 * side as f32, &mut random);
        let input = bytes(width * height * inputs, &mut random);
        trial.check(&trial.layer(Method::Tiled).unwrap(), &input, width, &mut random);
        if side != 2 {
            trial.check(&trial.layer(Method::Direct).unwrap(), &input, width, &mut random);
        }
    }
}

#[test]
fn a_tiled_layer_that_could_overflow_is_refused() {
    let mut random = Random::new("overflow test", &[]);
    for (inputs, is_safe) in [(32, true), (256, false)] {
        let trial = Trial::new(3, vec![127; LANES * inputs * 9], LANES, 3e5 * inputs as f32, &mut random);
        let layer = trial.layer(Method::Tiled);
        assert_eq!(layer.is_some(), is_safe);
        // Checks of two pixels raise the points that these weights are largest at.
        for (layer, pattern) in layer.iter().flat_map(|layer| (0..16).map(move |pattern| (layer, pattern))) {
            let is_lit = |pixel: usize| ((pixel % 12 + pattern % 4) / 2 + (pixel / 12 + pattern / 4) / 2) % 2;
            let input = Vec::from_iter((0..144 * inputs).map(|at| 255 * is_lit(at / inputs) as u8));
            trial.check(layer, &input, 12, &mut random);
        }
    }
}
