//! Operations on libtorch's tensors.

use std::ops::Range;

use image::{DynamicImage, RgbImage};
use tch::{Kind, Tensor};

use super::{Algebra, Conv, Filter, Function, Kernel, LEAK, Named, Ops, Parameter, Statistics};

/// The gradient that passes through a clipped value.
const CLIP_SLOPE: f64 = 0.1;

/// Longer filters that keep channels apart run in single precision. In bf16, a CPU takes ten times as long.
const LONGEST_BF16_FILTER: i64 = 4;

/// Runs a network with given weights.
#[derive(Debug)]
pub struct Torch {
    /// The weights. [`Ops::conv`] computes in their precision.
    pub weights: Named,
    /// What the pass has seen, if it is one of training.
    pub statistics: Option<Statistics>,
    /// The precision of the convolutions of [`Algebra`].
    kind: Kind,
}

impl Torch {
    /// Runs a network as its export would run.
    pub fn new(weights: Named) -> Torch {
        Torch { weights, statistics: None, kind: Kind::Float }
    }

    /// Runs a network as it is trained: with fresh noise, and the statistics of the batch.
    pub fn for_training(weights: Named, kind: Kind) -> Torch {
        Torch { statistics: Some(Statistics::default()), ..Torch::new(weights).computing_in(kind) }
    }

    /// The same with convolutions in another precision.
    pub fn computing_in(self, kind: Kind) -> Torch {
        Torch { kind, ..self }
    }

    /// Like [`channels_last`], but with strides that say so even for one channel or one pixel. libtorch
    /// reads the order from them, and sums of tensors in different orders are several times slower.
    pub fn packed(tensor: &Tensor) -> Tensor {
        let pixels = tensor.permute([0, 2, 3, 1]);
        pixels.contiguous().view(-1).view(&pixels.size()[..]).permute([0, 3, 1, 2])
    }

    /// The input, weights and bias of a convolution, in its precision and order.
    fn operands(&self, input: &Tensor, kernel: &Kernel) -> (Tensor, Tensor, Option<Tensor>) {
        let is_long = kernel.weights.size()[2..].iter().any(|&side| side > LONGEST_BF16_FILTER);
        let kind = match kernel.groups {
            1 => self.kind,
            _ if is_long => at_least_single(input.kind()),
            _ => input.kind(),
        };
        let cast = |tensor: &Tensor| tensor.to_device(input.device()).to_kind(kind);
        (Torch::packed(&cast(input)), Torch::packed(&cast(&kernel.weights)), kernel.bias.as_ref().map(cast))
    }
}

fn at_least_single(kind: Kind) -> Kind {
    if kind == Kind::BFloat16 { Kind::Float } else { kind }
}

impl Ops for Torch {
    type Value = Tensor;

    fn conv(&self, input: &Tensor, layer: &Conv) -> Tensor {
        let weight = &self.weights[&layer.weight.name];
        let weight = if layer.gain == 1.0 { weight.shallow_clone() } else { weight * f64::from(layer.gain) };
        let bias = layer.bias.as_ref().map(|bias| &self.weights[&bias.name]);
        let input = channels_last(&input.to_kind(weight.kind()));
        input.conv2d(&weight, bias, layer.stride, layer.padding(), 1, 1)
    }

    fn filter(&self, input: &Tensor, filter: &Filter) -> Tensor {
        let constant = |values: &[f32]| Tensor::from_slice(values).to_device(input.device());
        let padded = channels_last(&input.replication_pad2d([filter.radius(); 4]));
        padded.conv2d(&constant(&filter.weights).view(filter.shape), Some(constant(&filter.bias)), 1, 0, 1, 1)
    }

    fn leaky_relu(&self, input: &Tensor) -> Tensor {
        // tch's `leaky_relu` takes no slope.
        input.lerp(&input.relu(), f64::from(1.0 - LEAK))
    }

    fn add(&self, left: &Tensor, right: &Tensor) -> Tensor {
        left + right
    }

    fn multiply(&self, left: &Tensor, right: &Tensor) -> Tensor {
        left * right
    }

    fn clip(&self, input: &Tensor, low: f32, high: f32) -> Tensor {
        // The second term is zero, but has a slope. Without one, a generator that once overshoots to a
        // blank picture never comes back.
        input.clamp(f64::from(low), f64::from(high)) + (input - input.detach()) * CLIP_SLOPE
    }

    fn channels(&self, input: &Tensor, range: Range<usize>) -> Tensor {
        input.narrow(1, range.start as i64, range.len() as i64)
    }

    fn concat(&self, parts: &[&Tensor]) -> Tensor {
        Tensor::cat(parts, 1)
    }

    fn pad_channels(&self, input: &Tensor, count: usize) -> Tensor {
        input.constant_pad_nd([0, 0, 0, 0, 0, count as i64])
    }

    fn space_to_depth(&self, input: &Tensor, block: usize) -> Tensor {
        // Not `pixel_unshuffle`, whose order of channels ONNX lacks.
        let (batch, _, height, width) = input.size4().expect("a batch of pictures");
        let block = block as i64;
        let (rows, columns) = (height / block, width / block);
        let blocks = input.reshape([batch, -1, rows, block, columns, block]);
        blocks.permute([0, 3, 5, 1, 2, 4]).reshape([batch, -1, rows, columns])
    }

    fn depth_to_space(&self, input: &Tensor, block: usize) -> Tensor {
        input.pixel_shuffle(block as i64)
    }
}

impl Algebra for Torch {
    fn weight(&self, parameter: &Parameter) -> &Tensor {
        &self.weights[&parameter.name]
    }

    fn training<'a>(&'a self, value: &'a Tensor) -> Option<(&'a Tensor, &'a Statistics)> {
        self.statistics.as_ref().map(|statistics| (value, statistics))
    }

    fn constant(&self, tensor: &Tensor) -> Tensor {
        tensor.to_device(self.weights.values().next().expect("a network has weights").device())
    }

    fn reshape(&self, input: &Tensor, shape: &[i64]) -> Tensor {
        input.reshape(shape)
    }

    fn project(&self, input: &Tensor, matrix: &Tensor) -> Tensor {
        input.matmul(&self.constant(matrix).to_kind(input.kind()).tr())
    }

    fn offset(&self, input: &Tensor, term: &Tensor) -> Tensor {
        input + self.constant(term).to_kind(input.kind())
    }

    fn modulate(&self, input: &Tensor, factors: &Tensor) -> Tensor {
        input * factors.to_kind(input.kind())
    }

    fn apply(&self, input: &Tensor, function: Function) -> Tensor {
        match function {
            // The rectifier is its own slope times its input, and only this call takes a slope.
            Function::Rectifier(slope) => input.detach().leaky_relu_backward(input, f64::from(slope), false),
            Function::Limit(bound) => input.clamp(f64::from(-bound), f64::from(bound)),
            Function::InverseRoot => input.rsqrt(),
            Function::Sine => input.sin(),
            Function::Tanh => input.tanh(),
        }
    }

    fn convolve(&self, input: &Tensor, kernel: &Kernel) -> Tensor {
        let (input, weights, bias) = self.operands(input, kernel);
        input.conv2d(&weights, bias, kernel.stride, kernel.padding, 1, kernel.groups)
    }

    fn spread(&self, input: &Tensor, kernel: &Kernel) -> Tensor {
        let (input, weights, bias) = self.operands(input, kernel);
        input.conv_transpose2d(&weights, bias, kernel.stride, kernel.padding, 0, kernel.groups, 1)
    }

    fn widen(&self, input: Tensor) -> Tensor {
        input.to_kind(at_least_single(input.kind()))
    }
}

/// The same tensor with each pixel's channels adjacent in memory, as the fast convolutions want.
pub fn channels_last(input: &Tensor) -> Tensor {
    if input.stride()[1] == 1 {
        return input.shallow_clone();
    }
    input.permute([0, 2, 3, 1]).contiguous().permute([0, 3, 1, 2])
}

/// The elements of a tensor on any device, in reading order.
pub fn values(tensor: &Tensor) -> Vec<f32> {
    let flat = tensor.detach().to_kind(Kind::Float).to_device(tch::Device::Cpu).reshape(-1);
    Vec::try_from(flat).expect("a flat tensor of floats")
}

/// The image of `[channels, height, width]` in -1..1, with one channel or three.
pub fn picture(tensor: &Tensor) -> DynamicImage {
    let (_, height, width) = tensor.size3().expect("one picture");
    let levels = values(&tensor.expand([3, -1, -1], false).permute([1, 2, 0]));
    let bytes = levels.iter().map(|level| (level * 127.5 + 128.0) as u8).collect();
    RgbImage::from_raw(width as u32, height as u32, bytes).expect("whole rows").into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_clipped_value_is_exact_and_still_has_a_gradient() {
        let input = Tensor::from_slice(&[-3.0_f32, 0.25, 7.0]).set_requires_grad(true);
        let clipped = Torch::new(Named::new()).clip(&input, -1.0, 0.5);
        assert_eq!(values(&clipped), [-1.0, 0.25, 0.5]);
        clipped.sum(None).backward();
        assert!(values(&input.grad()).iter().all(|&slope| slope > 0.0));
    }
}
