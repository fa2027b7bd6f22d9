//! The generator: a linear layer to a small picture, then transposed convolutions that double it.

use serde::{Deserialize, Serialize};
use tch::Tensor;

use super::{EPSILON, KERNEL, bias, kernel, norm_scale};
use crate::train::latent::{Latent, Signature};
use crate::train::network::{Algebra, Function, Kernel, Parameter, Start};

/// Channels double as pictures halve, up to this multiple of the outermost layer's.
const WIDEST: usize = 8;
/// The share of batch norm's running statistics that each batch replaces.
const MOMENTUM: f64 = 0.1;

/// Everything about a DCGAN's generator but its weights.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Dcgan {
    /// What it takes and returns.
    pub signature: Signature,
    /// The side of its first picture.
    pub first_side: usize,
    /// The channels of its last hidden layer.
    pub width: usize,
}

/// A transposed convolution with batch norm and a rectifier.
struct Hidden {
    weight: Parameter,
    scale: Parameter,
    bias: Parameter,
    mean: Parameter,
    /// The running variance, plus [`EPSILON`].
    variance: Parameter,
    stride: i64,
    padding: i64,
}

impl Dcgan {
    /// The channels of the hidden layers, from the largest picture to the smallest.
    pub fn widths(&self) -> Vec<usize> {
        let levels = (self.signature.side / self.first_side).ilog2();
        (0..levels).map(|level| self.width * WIDEST.min(1 << level)).collect()
    }

    fn hidden(&self) -> Vec<Hidden> {
        let channels: Vec<usize> =
            [self.signature.z].into_iter().chain(self.widths().into_iter().rev()).collect();
        let layer = |(index, &[inputs, outputs]): (usize, &[usize; 2])| {
            // On a single pixel, a transposed convolution is the linear layer.
            let (side, stride, padding) =
                if index == 0 { (self.first_side, self.first_side as i64, 0) } else { (KERNEL, 2, 1) };
            let name = format!("layer{index}");
            Hidden {
                weight: kernel(&name, [inputs, outputs], side),
                scale: norm_scale(&name, outputs),
                bias: bias(&name, outputs),
                mean: Parameter::new(&name, "mean", &[outputs], Start::Constant(0.0)),
                variance: Parameter::new(&name, "variance", &[outputs], Start::Constant(1.0)),
                stride,
                padding,
            }
        };
        channels.array_windows().enumerate().map(layer).collect()
    }

    fn head(&self) -> [Parameter; 2] {
        let channels = self.signature.channels();
        [kernel("head", [self.width, channels], KERNEL), bias("head", channels)]
    }
}

impl Hidden {
    fn normalised<O: Algebra>(&self, ops: &O, input: &O::Value) -> O::Value {
        let [weight, scale, bias] = [&self.weight, &self.scale, &self.bias].map(|part| ops.weight(part));
        let kernel = |weights| Kernel::new(weights, self.stride, self.padding);
        if ops.training(input).is_none() {
            let gain = scale * ops.buffer(&self.variance).rsqrt();
            let folded = kernel(weight * gain.view([-1, 1, 1])).biased(bias - ops.buffer(&self.mean) * gain);
            return ops.spread(input, &folded);
        }
        let raw = ops.spread(input, &kernel(weight.shallow_clone()));
        let (batch, statistics) = ops.training(&raw).expect("still training");
        let (normalised, mean, inverse_deviation): (Tensor, _, _) =
            batch.native_batch_norm(Some(scale), Some(bias), None, None, true, 0.0, EPSILON);
        statistics.note(&self.mean, mean, MOMENTUM);
        statistics.note(&self.variance, inverse_deviation.detach().pow_tensor_scalar(-2), MOMENTUM);
        ops.constant(&normalised)
    }
}

impl Latent for Dcgan {
    fn signature(&self) -> &Signature {
        &self.signature
    }

    fn learns(&self) -> Vec<Parameter> {
        let parts = |layer: Hidden| [layer.weight, layer.scale, layer.bias, layer.mean, layer.variance];
        self.hidden().into_iter().flat_map(parts).chain(self.head()).collect()
    }

    fn generate<O: Algebra>(&self, ops: &O, inputs: &[O::Value]) -> O::Value {
        let mut hidden = ops.reshape(&inputs[0], &[-1, self.signature.z as i64, 1, 1]);
        for layer in self.hidden() {
            hidden = ops.apply(&layer.normalised(ops, &hidden), Function::Rectifier(0.0));
        }
        let [weight, bias] = self.head().map(|part| ops.weight(&part).shallow_clone());
        let levels = ops.spread(&hidden, &Kernel::new(weight, 2, 1).biased(bias));
        ops.apply(&ops.widen(levels), Function::Tanh)
    }
}
