//! Fully connected layers with an equalised learning rate.

use super::{RECTIFIER_GAIN, activated};
use crate::train::network::{Algebra, Parameter, Start};

/// Weights are held with a deviation of `1 / rate` and scaled as they are used, so that Adam moves
/// every layer by the same share of its size.
#[derive(Debug)]
pub struct Dense {
    /// `[outputs, inputs]`.
    pub weight: Parameter,
    /// `[outputs]`.
    pub bias: Parameter,
    rate: f64,
}

impl Dense {
    pub fn new(name: &str, inputs: usize, outputs: usize) -> Dense {
        Dense::slowed(name, inputs, outputs, 1.0)
    }

    /// A layer that learns at this multiple of the network's rate.
    pub fn slowed(name: &str, inputs: usize, outputs: usize, rate: f64) -> Dense {
        Dense {
            weight: Parameter::new(name, "weight", &[outputs, inputs], Start::Noise(rate.recip() as f32)),
            bias: Parameter::new(name, "bias", &[outputs], Start::Constant(0.0)),
            rate,
        }
    }

    pub fn parameters(&self) -> [Parameter; 2] {
        [self.weight.clone(), self.bias.clone()]
    }

    pub fn linear<O: Algebra>(&self, ops: &O, input: &O::Value) -> O::Value {
        self.scaled(ops, input, 1.0)
    }

    pub fn rectified<O: Algebra>(&self, ops: &O, input: &O::Value) -> O::Value {
        activated(ops, &self.scaled(ops, input, RECTIFIER_GAIN), None)
    }

    fn scaled<O: Algebra>(&self, ops: &O, input: &O::Value, gain: f64) -> O::Value {
        let matrix = ops.weight(&self.weight) * (gain * self.rate * equaliser(&self.weight));
        ops.offset(&ops.project(input, &matrix), &(ops.weight(&self.bias) * (gain * self.rate)))
    }
}

/// The factor that makes weights of deviation 1 keep their input's variance.
pub fn equaliser(weight: &Parameter) -> f64 {
    (weight.shape[1..].iter().product::<i64>() as f64).sqrt().recip()
}
