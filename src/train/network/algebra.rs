//! The finer operations that latent generators are made of.
//!
//! Whatever depends on the weights alone is worked out on plain tensors. In training that carries
//! gradients, and in an export it ends as one constant, which is how gains and batch norm get folded.

use std::cell::RefCell;

use tch::Tensor;

use super::{Named, Ops, Parameter};

/// [`Ops`], with operations that take their constants as tensors.
pub trait Algebra: Ops {
    /// A parameter's values.
    fn weight(&self, parameter: &Parameter) -> &Tensor;
    /// In training, the batch that `value` holds, and the place to note its statistics.
    fn training<'a>(&'a self, value: &'a Self::Value) -> Option<(&'a Tensor, &'a Statistics)>;
    /// A tensor that does not depend on the inputs of an exported graph.
    fn constant(&self, tensor: &Tensor) -> Self::Value;
    /// The same elements under other axes, of which one may be -1.
    fn reshape(&self, input: &Self::Value, shape: &[i64]) -> Self::Value;
    /// Each row of `[batch, inputs]` times a matrix of `[outputs, inputs]`.
    fn project(&self, input: &Self::Value, matrix: &Tensor) -> Self::Value;
    /// Adds a tensor, and keeps the input's precision.
    fn offset(&self, input: &Self::Value, term: &Tensor) -> Self::Value;
    /// Multiplies pictures by `[batch, channels, 1, 1]`, and keeps their precision.
    fn modulate(&self, input: &Self::Value, factors: &Self::Value) -> Self::Value;
    /// A function of each element.
    fn apply(&self, input: &Self::Value, function: Function) -> Self::Value;
    /// A convolution by `[outputs, inputs / groups, height, width]`.
    fn convolve(&self, input: &Self::Value, kernel: &Kernel) -> Self::Value;
    /// A transposed convolution by `[inputs, outputs / groups, side, side]`, whose padding is cropped.
    fn spread(&self, input: &Self::Value, kernel: &Kernel) -> Self::Value;
    /// The same value in at least single precision.
    fn widen(&self, input: Self::Value) -> Self::Value;

    /// The values of a parameter that gradients leave alone.
    fn buffer(&self, parameter: &Parameter) -> Tensor {
        self.weight(parameter).detach()
    }

    /// Multiplies by a tensor.
    fn scale(&self, input: &Self::Value, factor: &Tensor) -> Self::Value {
        self.multiply(input, &self.constant(factor))
    }
}

/// A function of one number.
#[derive(Debug, Clone, Copy)]
pub enum Function {
    /// The rectifier, with this slope below zero.
    Rectifier(f32),
    /// Limits the magnitude to this.
    Limit(f32),
    /// One over the square root.
    InverseRoot,
    /// The sine.
    Sine,
    /// The hyperbolic tangent.
    Tanh,
}

/// The weights of a convolution, and how they move over a picture.
#[derive(Debug)]
pub struct Kernel {
    /// Four axes, in the order that the operation names.
    pub weights: Tensor,
    /// One constant for each output.
    pub bias: Option<Tensor>,
    /// The step down and across, in pixels.
    pub stride: [i64; 2],
    /// The zeros above and below, and left and right.
    pub padding: [i64; 2],
    /// 1, or the number of channels for a filter that keeps them apart.
    pub groups: i64,
}

impl Kernel {
    /// A kernel without a bias, which mixes all channels.
    pub fn new(weights: Tensor, stride: i64, padding: i64) -> Kernel {
        Kernel { weights, bias: None, stride: [stride; 2], padding: [padding; 2], groups: 1 }
    }

    /// The same kernel with a bias.
    pub fn biased(self, bias: Tensor) -> Kernel {
        Kernel { bias: Some(bias), ..self }
    }
}

/// What a training pass saw, for the parameters that are running means. They are moved after the step,
/// because its gradients need the weights as they were.
#[derive(Debug, Default)]
pub struct Statistics(RefCell<Vec<(String, Tensor, f64)>>);

impl Statistics {
    /// Notes that `parameter` should go this share of the way to `seen`.
    pub fn note(&self, parameter: &Parameter, seen: Tensor, share: f64) {
        self.0.borrow_mut().push((parameter.name.clone(), seen.detach(), share));
    }

    /// Moves the running means among `weights`.
    pub fn apply(&self, mut weights: Named) {
        for (name, seen, share) in self.0.take() {
            let mean = weights.get_mut(&name).expect("a parameter of this network");
            let _ = mean.lerp_(&seen.to_kind(mean.kind()), share);
        }
    }
}
