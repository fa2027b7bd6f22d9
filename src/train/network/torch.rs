//! Operations on libtorch's tensors.

use std::ops::Range;

use tch::{Kind, Tensor};

use super::{Conv, Filter, LEAK, Named, Ops};

/// The gradient that passes through a clipped value.
const CLIP_SLOPE: f64 = 0.1;

/// Runs a network with given weights. Learnt convolutions compute in the precision of those weights.
#[derive(Debug)]
pub struct Torch(pub Named);

impl Ops for Torch {
    type Value = Tensor;

    fn conv(&self, input: &Tensor, layer: &Conv) -> Tensor {
        let weight = &self.0[&layer.weight.name];
        let weight = if layer.gain == 1.0 { weight.shallow_clone() } else { weight * f64::from(layer.gain) };
        let bias = layer.bias.as_ref().map(|bias| &self.0[&bias.name]);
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_clipped_value_is_exact_and_still_has_a_gradient() {
        let input = Tensor::from_slice(&[-3.0_f32, 0.25, 7.0]).set_requires_grad(true);
        let clipped = Torch(Named::new()).clip(&input, -1.0, 0.5);
        assert_eq!(values(&clipped), [-1.0, 0.25, 0.5]);
        clipped.sum(None).backward();
        assert!(values(&input.grad()).iter().all(|&slope| slope > 0.0));
    }
}
