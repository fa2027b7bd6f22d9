//! StyleGAN2's residual discriminator, which StyleGAN3 keeps, and its R1 penalty (Mescheder et al., 2018).

use std::f64::consts::FRAC_1_SQRT_2;

use tch::Tensor;

use super::dense::{Dense, equaliser};
use super::lowpass::{Lowpass, Resizing};
use super::mapping::Mapping;
use super::{Channels, EPSILON, RECTIFIER_GAIN, activated, sides};
use crate::train::network::{Algebra, Kernel, Parameter, Start, Torch};

/// The layers of the mapping from a class to the direction that scores it.
pub const MAPPING_LAYERS: usize = 8;
/// The pictures whose spread it is shown, unless its file says otherwise.
pub const GROUP: usize = 4;

/// Everything about a discriminator but its weights.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Discriminator {
    /// The pictures' side.
    pub side: usize,
    /// The pictures' channels.
    pub colours: usize,
    /// The classes, or 0.
    pub classes: usize,
    /// The widths of its layers.
    pub channels: Channels,
    /// The limit on its layers' outputs.
    pub clamp: Option<f32>,
    /// The most pictures that one measure of variety spans.
    pub group: usize,
}

struct Layer {
    weight: Parameter,
    bias: Option<Parameter>,
}

struct Block {
    size: Resizing,
    same: Layer,
    halving: Layer,
    skip: Layer,
}

struct Layers {
    colours: Layer,
    blocks: Vec<Block>,
    last: Layer,
    hidden: Dense,
    output: Dense,
    mapping: Option<Mapping>,
}

impl Layer {
    fn new(name: &str, inputs: usize, outputs: usize, side: usize) -> Layer {
        Layer {
            weight: Parameter::new(name, "weight", &[outputs, inputs, side, side], Start::Noise(1.0)),
            bias: Some(Parameter::new(name, "bias", &[outputs], Start::Constant(0.0))),
        }
    }

    fn linear(&self, ops: &Torch, input: &Tensor, stride: i64, gain: f64) -> Tensor {
        let padding = if stride == 1 { self.weight.shape[2] / 2 } else { 0 };
        let kernel =
            Kernel::new(ops.weight(&self.weight) * (gain * equaliser(&self.weight)), stride, padding);
        ops.convolve(
            input,
            &Kernel { bias: self.bias.as_ref().map(|bias| ops.weight(bias) * gain), ..kernel },
        )
    }
}

impl Discriminator {
    fn layers(&self) -> Layers {
        let Discriminator { side, classes, channels, .. } = *self;
        let block = |side: usize| {
            let (inputs, outputs) = (channels.at(side), channels.at(side / 2));
            Block {
                size: Resizing { channels: inputs as i64, from: side as i64, to: side as i64 / 2 },
                same: Layer::new(&format!("b{side}.conv0"), inputs, inputs, 3),
                halving: Layer::new(&format!("b{side}.conv1"), inputs, outputs, 3),
                skip: Layer { bias: None, ..Layer::new(&format!("b{side}.skip"), inputs, outputs, 1) },
            }
        };
        let width = channels.at(4);
        Layers {
            colours: Layer::new(&format!("b{side}.fromrgb"), self.colours, channels.at(side), 1),
            blocks: sides(side).rev().filter(|&side| side > 4).map(block).collect(),
            last: Layer::new("b4.conv", width + 1, width, 3),
            hidden: Dense::new("b4.fc", width * 4 * 4, width),
            output: Dense::new("b4.out", width, if classes > 0 { width } else { 1 }),
            mapping: (classes > 0).then(|| Mapping::new(0, classes, width, MAPPING_LAYERS)),
        }
    }

    /// What it learns.
    pub fn parameters(&self) -> Vec<Parameter> {
        let Layers { colours, blocks, last, hidden, output, mapping } = self.layers();
        let within = blocks.into_iter().flat_map(|block| [block.same, block.halving, block.skip]);
        let layers =
            within.chain([colours, last]).flat_map(|layer| [layer.weight].into_iter().chain(layer.bias));
        let dense = hidden.parameters().into_iter().chain(output.parameters());
        layers.chain(dense).chain(mapping.iter().flat_map(Mapping::parameters)).collect()
    }

    /// The logit that each picture is a real one of its class.
    pub fn score(&self, ops: &Torch, pictures: &Tensor, classes: Option<&Tensor>) -> Tensor {
        let (layers, blur) = (self.layers(), Lowpass::binomial());
        let rectified = |layer: &Layer, input: &Tensor, stride, gain: f64| {
            let clamp = self.clamp.map(|bound| bound * gain as f32);
            activated(ops, &layer.linear(ops, input, stride, gain * RECTIFIER_GAIN), clamp)
        };
        let mut features = rectified(&layers.colours, pictures, 1, 1.0);
        for Block { size, same, halving, skip } in &layers.blocks {
            // Each of the two paths brings half of the variance. The layers take the strides, because a
            // CPU is very slow at the gradient of a strided blur.
            let blurred = blur.down(ops, &features, 1, Resizing { to: size.from - 1, ..*size });
            let shortcut = skip.linear(ops, &blurred, 2, FRAC_1_SQRT_2);
            let blurred = blur.down(
                ops,
                &rectified(same, &features, 1, 1.0),
                1,
                Resizing { to: size.from + 1, ..*size },
            );
            features = rectified(halving, &blurred, 2, FRAC_1_SQRT_2) + shortcut;
        }
        let features = rectified(&layers.last, &self.with_variety(&ops.widen(features)), 1, 1.0);
        let output =
            layers.output.linear(ops, &layers.hidden.rectified(ops, &ops.widen(features).flatten(1, -1)));
        match &layers.mapping {
            Some(mapping) => {
                let along = (output * mapping.map(ops, None, classes)).sum_dim_intlist(1, false, None);
                along / (self.channels.at(4) as f64).sqrt()
            }
            None => output.squeeze_dim(1),
        }
    }

    /// Appends a channel with the mean deviation within each picture's group, which gives away a collapse.
    fn with_variety(&self, features: &Tensor) -> Tensor {
        let count = features.size()[0];
        let group = (1..=self.group as i64).rev().find(|size| count % size == 0).expect("1 divides it");
        let variances = features.reshape([group, count / group, -1]).var_dim(0, false, false);
        let variety = (variances + f64::from(EPSILON)).sqrt().mean_dim(1, false, None).repeat([group]);
        Tensor::cat(&[features, &variety.view([-1, 1, 1, 1]).expand([-1, 1, 4, 4], false)], 1)
    }
}

/// For each picture, the squared norm of the gradient of the summed scores. It can be descended.
pub fn r1(pictures: &Tensor, score: impl FnOnce(&Tensor) -> Tensor) -> Tensor {
    let pictures = pictures.detach().set_requires_grad(true);
    let slope = Tensor::run_backward(&[score(&pictures).sum(None)], &[&pictures], true, true).remove(0);
    slope.square().flatten(1, -1).sum_dim_intlist(1, false, None)
}
