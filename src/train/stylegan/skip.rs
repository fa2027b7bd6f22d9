//! StyleGAN2's synthesis network: blocks that double a learnt constant, and each add to the picture.

use tch::Tensor;

use super::lowpass::{Lowpass, Resizing};
use super::modulated::Modulated;
use super::{RECTIFIER_GAIN, StyleGan, activated, clamped, sides};
use crate::train::network::{Algebra, Kernel, Parameter, Start};

/// The layers.
#[derive(Debug)]
pub struct Skip {
    constant: Parameter,
    blocks: Vec<Block>,
    clamp: Option<f32>,
}

#[derive(Debug)]
struct Block {
    side: i64,
    layers: Vec<Layer>,
    colours: Modulated,
}

#[derive(Debug)]
struct Layer {
    conv: Modulated,
    doubles: bool,
    /// The noise of every exported picture, so that `z` alone decides one.
    noise: Parameter,
    noise_strength: Parameter,
}

impl Skip {
    pub fn new(generator: &StyleGan) -> Skip {
        let StyleGan { w, channels, clamp, .. } = *generator;
        let block = |side: usize| {
            let (name, outputs) = (format!("synthesis.b{side}"), channels.at(side));
            let layer = |part: &str, inputs, doubles| {
                let name = format!("{name}.{part}");
                Layer {
                    conv: Modulated::new(&name, w, [inputs, outputs], 3),
                    doubles,
                    noise: Parameter::new(&name, "noise_const", &[side, side], Start::Noise(1.0)),
                    noise_strength: Parameter::new(&name, "noise_strength", &[], Start::Constant(0.0)),
                }
            };
            let doubling = (side > 4).then(|| layer("conv0", channels.at(side / 2), true));
            Block {
                side: side as i64,
                layers: doubling.into_iter().chain([layer("conv1", outputs, false)]).collect(),
                colours: Modulated::new(
                    &format!("{name}.torgb"),
                    w,
                    [outputs, generator.signature.channels()],
                    1,
                ),
            }
        };
        Skip {
            constant: Parameter::new("synthesis.b4", "const", &[channels.at(4), 4, 4], Start::Noise(1.0)),
            blocks: sides(generator.signature.side).map(block).collect(),
            clamp,
        }
    }

    pub fn parameters(&self) -> Vec<Parameter> {
        let mut parameters = vec![self.constant.clone()];
        for block in &self.blocks {
            for layer in &block.layers {
                parameters.extend(layer.conv.parameters());
                parameters.extend([layer.noise.clone(), layer.noise_strength.clone()]);
            }
            parameters.extend(block.colours.parameters());
        }
        parameters
    }

    /// `styles` has one for each hidden layer, and one more. A block's colours share the next layer's.
    pub fn draw<O: Algebra>(&self, ops: &O, styles: &[&O::Value]) -> O::Value {
        let mut hidden = ops.constant(&ops.weight(&self.constant).unsqueeze(0));
        let (mut picture, mut depth) = (None, 0);
        for Block { side, layers, colours } in &self.blocks {
            for layer in layers {
                hidden = activated(ops, &layer.linear(ops, &hidden, styles[depth], *side), self.clamp);
                depth += 1;
            }
            let size = Resizing { channels: colours.outputs(), from: side / 2, to: *side };
            let added = clamped(
                ops,
                colours.colours(ops, &hidden, styles[depth], &Tensor::from(1.0_f32)),
                self.clamp,
            );
            picture = Some(match picture {
                Some(smaller) => ops.add(&Lowpass::binomial().up(ops, &smaller, 2, size), &added),
                None => added,
            });
        }
        picture.expect("there is a block")
    }
}

impl Layer {
    fn linear<O: Algebra>(&self, ops: &O, input: &O::Value, style: &O::Value, side: i64) -> O::Value {
        let output = self.conv.demodulated(ops, input, style, |input, weights| {
            if !self.doubles {
                return ops.convolve(input, &Kernel::new(weights * RECTIFIER_GAIN, 1, 1));
            }
            // Three of the four pixels that the blur sums were stuffed with zeros.
            let spread =
                ops.spread(input, &Kernel::new(weights.transpose(0, 1) * (4.0 * RECTIFIER_GAIN), 2, 0));
            let size = Resizing { channels: self.conv.outputs(), from: side + 1, to: side };
            Lowpass::binomial().down(ops, &spread, 1, size)
        });
        let fixed = ops.buffer(&self.noise);
        let noise = match ops.training(&output) {
            Some((batch, _)) => {
                Tensor::randn([batch.size()[0], 1, side, side], (fixed.kind(), fixed.device()))
            }
            None => fixed,
        };
        let noisy = ops.offset(&output, &(noise * (ops.weight(&self.noise_strength) * RECTIFIER_GAIN)));
        ops.offset(&noisy, &(self.conv.bias(ops) * RECTIFIER_GAIN))
    }
}
