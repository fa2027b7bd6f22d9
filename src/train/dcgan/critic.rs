//! The critic, which mirrors the generator, and its gradient penalty (Gulrajani et al., 2017).

use tch::Tensor;

use super::{Dcgan, EPSILON, KERNEL, bias, kernel, norm_scale};
use crate::train::network::{Algebra, Function, Kernel, LEAK, Parameter, Torch};
use crate::train::recipe::Norm;

/// Strided convolutions down to one score.
#[derive(Debug)]
pub struct Critic {
    layers: Vec<Layer>,
    head: [Parameter; 2],
    norm: Norm,
}

#[derive(Debug)]
struct Layer {
    weight: Parameter,
    bias: Parameter,
    /// Only a normalised layer has one.
    scale: Option<Parameter>,
}

/// What a layer's gradient needs from the way forward.
struct Trace {
    kernel: Kernel,
    output: Tensor,
    normalisation: Option<Normalisation>,
}

struct Normalisation {
    centred: Tensor,
    inverse_variance: Tensor,
    gain: Tensor,
}

impl Critic {
    /// The critic of that generator. Its first layer is not normalised, so it can see a picture's contrast.
    pub fn new(generator: &Dcgan, norm: Norm) -> Critic {
        let channels: Vec<usize> =
            [generator.signature.channels()].into_iter().chain(generator.widths()).collect();
        let layer = |(index, &[inputs, outputs]): (usize, &[usize; 2])| {
            let name = format!("layer{index}");
            let scale = (index > 0 && norm != Norm::None).then(|| norm_scale(&name, outputs));
            Layer { weight: kernel(&name, [outputs, inputs], KERNEL), bias: bias(&name, outputs), scale }
        };
        let head = [kernel("head", [1, channels[channels.len() - 1]], generator.first_side), bias("head", 1)];
        Critic { layers: channels.array_windows().enumerate().map(layer).collect(), head, norm }
    }

    /// What it learns.
    pub fn parameters(&self) -> Vec<Parameter> {
        let parts =
            self.layers.iter().flat_map(|layer| [&layer.weight, &layer.bias].into_iter().chain(&layer.scale));
        parts.chain(&self.head).cloned().collect()
    }

    /// One score for each picture. Real ones should get more.
    pub fn score(&self, ops: &Torch, pictures: &Tensor) -> Tensor {
        let features = self.trace(ops, pictures).pop().expect("a critic has layers").output;
        let [weight, bias] = self.head.each_ref().map(|part| ops.weight(part).shallow_clone());
        ops.widen(ops.convolve(&features, &Kernel::new(weight, 1, 0).biased(bias))).view(-1)
    }

    /// The mean of (‖∇ score‖ − 1)² over the pictures.
    pub fn penalty(&self, ops: &Torch, pictures: &Tensor) -> Tensor {
        (self.slope(ops, pictures).flatten(1, -1).norm_scalaropt_dim(2, 1, false) - 1.0).square().mean(None)
    }

    /// The gradient of the scores' sum at the pictures. It is written out, so that the penalty needs
    /// first derivatives only: libtorch's second derivative of a convolution avoids its fast kernels.
    pub fn slope(&self, ops: &Torch, pictures: &Tensor) -> Tensor {
        let mut slope = ops.weight(&self.head[0]).shallow_clone();
        for Trace { kernel, output, normalisation } in self.trace(ops, pictures).iter().rev() {
            slope = slope.to_kind(output.kind()).expand_as(output);
            slope = Torch::packed(&output.detach().leaky_relu_backward(&slope, f64::from(LEAK), true));
            if let Some(Normalisation { centred, inverse_variance, gain }) = normalisation {
                let along = -self.mean(&(&slope * centred)) * inverse_variance;
                slope = (&slope + -self.mean(&slope) + centred * along.to_kind(slope.kind())) * gain;
            }
            slope = ops.spread(&slope, &Kernel::new(kernel.weights.shallow_clone(), 2, 1));
        }
        ops.widen(slope)
    }

    fn trace(&self, ops: &Torch, pictures: &Tensor) -> Vec<Trace> {
        let mut traces: Vec<Trace> = Vec::new();
        for layer in &self.layers {
            let input = traces.last().map_or(pictures, |trace| &trace.output);
            let (weight, bias) = (ops.weight(&layer.weight).shallow_clone(), ops.weight(&layer.bias));
            let kernel = Kernel {
                bias: layer.scale.is_none().then(|| bias.shallow_clone()),
                ..Kernel::new(weight, 2, 1)
            };
            let mut hidden = ops.convolve(input, &kernel);
            let normalisation =
                layer.scale.as_ref().map(|scale| self.normalise(ops, &hidden, ops.weight(scale)));
            if let Some(Normalisation { centred, gain, .. }) = &normalisation {
                hidden = ops.offset(&(centred * gain), &bias.view([-1, 1, 1]));
            }
            traces.push(Trace {
                kernel,
                output: ops.apply(&hidden, Function::Rectifier(LEAK)),
                normalisation,
            });
        }
        traces
    }

    /// libtorch's instance norm would move the pictures out of channels-last order, and back.
    fn normalise(&self, ops: &Torch, hidden: &Tensor, scale: &Tensor) -> Normalisation {
        let centred = hidden + -self.mean(hidden);
        let inverse_variance = (ops.widen(self.mean(&(&centred * &centred))) + EPSILON).reciprocal();
        let gain = (inverse_variance.sqrt() * scale.view([-1, 1, 1])).to_kind(hidden.kind());
        Normalisation { centred, inverse_variance, gain }
    }

    /// The mean that the norm takes. It is a scaled sum, whose gradient stays in channels-last order.
    fn mean(&self, hidden: &Tensor) -> Tensor {
        let axes: &[i64] = if self.norm == Norm::Batch { &[0, 2, 3] } else { &[2, 3] };
        let sum = hidden.sum_dim_intlist(axes, true, None);
        &sum * (sum.numel() as f64 / hidden.numel() as f64)
    }
}
