//! StyleGAN3's input: fixed plane waves, which the style turns and moves (appendix F).

use std::f64::consts::TAU;

use tch::{Kind, Tensor};

use super::dense::{Dense, equaliser};
use super::lowpass::places;
use super::mapping::inverse_norms;
use crate::imaging::Random;
use crate::train::network::{Algebra, Function, Kernel, Parameter, Start};

const NAME: &str = "synthesis.input";

/// Waves, and a learnt mix of them.
#[derive(Debug)]
pub struct Fourier {
    /// From a style to the cosine and sine of a turn, and a shift across and down, all times one factor.
    pose: Dense,
    /// `[waves, 2]`, across and down, in cycles over the picture.
    frequencies: Parameter,
    /// `[waves]`, in cycles.
    phases: Parameter,
    mix: Parameter,
    /// Where the waves are sampled, along either axis.
    places: Vec<f64>,
}

impl Fourier {
    /// Waves of up to `cutoff` cycles, sampled `side` times at `rate`. `style` is the length of a style.
    pub fn new(style: usize, waves: usize, cutoff: f64, side: i64, rate: f64) -> Fourier {
        let mut pose = Dense::new(&format!("{NAME}.affine"), style, 4);
        pose.weight.start = Start::Constant(0.0);
        pose.bias.start = Start::Values(vec![1.0, 0.0, 0.0, 0.0]);

        let mut random = Random::new("fourier features", &[]);
        let phases = (0..waves).map(|_| random.between(-0.5, 0.5)).collect();
        let within_cutoff = |_| {
            let (sine, cosine) = libm::sincosf(random.unit() * TAU as f32);
            let radius = cutoff as f32 * random.unit().sqrt();
            [radius * cosine, radius * sine]
        };
        let frequencies = (0..waves).flat_map(within_cutoff).collect();
        Fourier {
            pose,
            frequencies: Parameter::new(NAME, "freqs", &[waves, 2], Start::Values(frequencies)),
            phases: Parameter::new(NAME, "phases", &[waves], Start::Values(phases)),
            mix: Parameter::new(NAME, "weight", &[waves, waves], Start::Noise(1.0)),
            places: places(side, rate),
        }
    }

    pub fn parameters(&self) -> impl Iterator<Item = Parameter> {
        self.pose
            .parameters()
            .into_iter()
            .chain([&self.frequencies, &self.phases, &self.mix].map(Clone::clone))
    }

    pub fn draw<O: Algebra>(&self, ops: &O, style: &O::Value) -> O::Value {
        let pose = self.pose.linear(ops, style);
        let turn_only = Tensor::from_slice(&[1.0_f32, 1.0, 0.0, 0.0]).view([1, 4]);
        let pose = ops.multiply(&pose, &inverse_norms(ops, &pose, &turn_only));

        // A wave's angle is a sum of one term for the column and one for the row.
        let (turn, frequencies) = (ops.channels(&pose, 0..2), ops.buffer(&self.frequencies) * TAU);
        let perpendicular = Tensor::stack(&[frequencies.select(1, 1), -frequencies.select(1, 0)], 1);
        let places = Tensor::from_slice(&self.places).to_kind(Kind::Float);
        let term = |frequencies: &Tensor, shift: usize, axis: [i64; 2]| {
            let turned = ops.reshape(&ops.project(&turn, frequencies), &[-1, self.phases.size(), 1, 1]);
            let shift = ops.reshape(&ops.channels(&pose, shift..shift + 1), &[-1, 1, 1, 1]);
            ops.multiply(
                &turned,
                &ops.offset(&ops.scale(&shift, &Tensor::from(-1.0_f32)), &places.view(axis)),
            )
        };
        let phases = ops.buffer(&self.phases).view([-1, 1, 1]) * TAU;
        let angles =
            ops.add(&ops.offset(&term(&frequencies, 2, [1, -1]), &phases), &term(&perpendicular, 3, [-1, 1]));

        let mix = (ops.weight(&self.mix) * equaliser(&self.mix)).unsqueeze(2).unsqueeze(3);
        ops.convolve(&ops.apply(&angles, Function::Sine), &Kernel::new(mix, 1, 0))
    }
}
