//! Convolutions that a style modulates (StyleGAN2, section 2.2).
//!
//! The paper scales the weights, one copy for each picture. Scaling the input and the output is the same
//! sum, and leaves one plain convolution that serves a batch of any size.

use tch::Tensor;

use super::dense::{Dense, equaliser};
use super::mapping::inverse_norms;
use crate::train::network::{Algebra, Kernel, Parameter, Start};

/// A convolution, and the layer that turns a style into a factor for each of its inputs.
#[derive(Debug)]
pub struct Modulated {
    affine: Dense,
    weight: Parameter,
    bias: Parameter,
}

impl Modulated {
    /// `style` is the length of a style.
    pub fn new(name: &str, style: usize, [inputs, outputs]: [usize; 2], side: usize) -> Modulated {
        let mut affine = Dense::new(&format!("{name}.affine"), style, inputs);
        affine.bias.start = Start::Constant(1.0);
        Modulated {
            affine,
            weight: Parameter::new(name, "weight", &[outputs, inputs, side, side], Start::Noise(1.0)),
            bias: Parameter::new(name, "bias", &[outputs], Start::Constant(0.0)),
        }
    }

    pub fn parameters(&self) -> impl Iterator<Item = Parameter> + use<> {
        self.affine.parameters().into_iter().chain([self.weight.clone(), self.bias.clone()])
    }

    pub fn outputs(&self) -> i64 {
        self.weight.shape[0]
    }

    /// The bias, in the shape that adds to pictures.
    pub fn bias<O: Algebra>(&self, ops: &O) -> Tensor {
        ops.weight(&self.bias).view([-1, 1, 1])
    }

    /// A hidden layer without its bias. `convolve` applies the weights that it is given, and its result is
    /// divided by the deviation that the modulated weights would give to white noise.
    pub fn demodulated<O: Algebra>(
        &self,
        ops: &O,
        input: &O::Value,
        style: &O::Value,
        convolve: impl FnOnce(&O::Value, &Tensor) -> O::Value,
    ) -> O::Value {
        let (factors, weights) = (self.affine.linear(ops, style), ops.weight(&self.weight));
        let output = convolve(&self.modulated(ops, input, &factors), weights);
        let powers = (weights * weights).sum_dim_intlist([2, 3].as_slice(), false, None);
        ops.modulate(
            &output,
            &ops.reshape(&inverse_norms(ops, &factors, &powers), &[-1, self.outputs(), 1, 1]),
        )
    }

    /// The layer that writes colours, which keeps the style's magnitude. `gain` scales its input.
    pub fn colours<O: Algebra>(
        &self,
        ops: &O,
        input: &O::Value,
        style: &O::Value,
        gain: &Tensor,
    ) -> O::Value {
        let weights = ops.weight(&self.weight) * equaliser(&self.weight) * gain;
        let input = self.modulated(ops, input, &self.affine.linear(ops, style));
        ops.offset(&ops.widen(ops.convolve(&input, &Kernel::new(weights, 1, 0))), &self.bias(ops))
    }

    fn modulated<O: Algebra>(&self, ops: &O, input: &O::Value, factors: &O::Value) -> O::Value {
        ops.modulate(input, &ops.reshape(factors, &[-1, self.weight.shape[1], 1, 1]))
    }
}
