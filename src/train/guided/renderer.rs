//! The renderer: the network that turns a guide into a picture.
//!
//! It computes once for each cell, and unfolds each cell's channels into pixels at the end. The picture
//! is the guide's tone, enlarged exactly, less its marks, plus detail that starts as the guide's ridges.
//!
//! Marks bypass the learnt layers. Deep creases are rare in training images, and a network that is shown
//! one that it has not met answers with a chequerboard.

use serde::{Deserialize, Serialize};
use tch::Tensor;

use super::look::Look;
use crate::guide::{CELL, FINE_CHANNELS, NOISE_CHANNELS, coarse_channels, tone_channels};
use crate::imaging::Random;
use crate::onnx::Axis::{Fixed, Free};
use crate::train::network::{Conv, Filter, Network, Ops, Parameter, Port, Start};
use crate::types::Modality;

/// The pixels in a cell.
const PHASES: usize = CELL * CELL;
/// The channels that the first layer reads, padded with zeros: ONNX Runtime's fast convolutions work on
/// 16 at a time, and leave a layer with an odd number to a slower one.
const INPUTS: usize = 32;
/// The deviation of the head's first weights: near enough to zero that training starts from a plain picture.
const HEAD_START: f32 = 0.002;
/// A cell less the binomial mean of its 3x3 neighbourhood, in sixteenths.
const HIGH_PASS: [f32; 9] = [-1.0, -2.0, -1.0, -2.0, 12.0, -2.0, -1.0, -2.0, -1.0];
/// How much a mark darkens red, green and blue. The thin skin in a crease shows the blood.
const MARK_TINT: [f32; 3] = [0.82, 1.08, 1.06];

/// Everything about a renderer but its weights.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Renderer {
    /// What it draws.
    pub modality: Modality,
    /// The channels of its hidden layers.
    pub width: usize,
    /// Its residual layers.
    pub blocks: usize,
    /// The typical levels of its training images.
    pub look: Look,
}

struct Layers {
    stem: Conv,
    blocks: Vec<Conv>,
    head: Conv,
    skip: Conv,
}

impl Renderer {
    /// The picture with no texture, which is what an untrained renderer draws.
    pub fn plain(&self, fine: &Tensor, coarse: &Tensor) -> Tensor {
        let tone = coarse.narrow(1, 0, self.channels() as i64);
        let tone = tone.upsample_bilinear2d(&fine.size()[2..], false, None, None);
        let tint = Tensor::from_slice(self.mark_tint()).view([-1, 1, 1]).to_device(fine.device());
        let detail = fine.narrow(1, 0, 1) - fine.narrow(1, 1, 1) * tint;
        let levels = self.look.levels(self.modality);
        let picture =
            tone * f64::from(levels.tone) + detail * f64::from(levels.detail) + f64::from(levels.zero);
        picture.clamp(-1.0, f64::from(levels.brightest))
    }

    fn channels(&self) -> usize {
        tone_channels(self.modality)
    }

    fn mark_tint(&self) -> &'static [f32] {
        if self.modality == Modality::Fingerphoto { &MARK_TINT } else { &[1.0] }
    }

    /// What the marks of a cell's pixels add to those pixels.
    fn marking(&self) -> Filter {
        let (outputs, detail) = (self.channels() * PHASES, self.look.levels(self.modality).detail);
        let mut weights = vec![[0.0; PHASES]; outputs];
        for (output, row) in weights.iter_mut().enumerate() {
            row[output % PHASES] = -detail * self.mark_tint()[output / PHASES];
        }
        Filter {
            shape: [outputs as i64, PHASES as i64, 1, 1],
            weights: weights.into_flattened(),
            bias: vec![0.0; outputs],
        }
    }

    fn layers(&self) -> Layers {
        let outputs = self.channels() * PHASES;
        // A bias here would repeat in every cell, as a grid.
        let detail = |layer| Conv { bias: None, gain: self.look.levels(self.modality).detail, ..layer };
        // With three colours to write, a wide head would cost a fifth of the whole network.
        let head_side = if self.modality == Modality::Fingerprint { 3 } else { 1 };
        let block = |index| Conv::new(&format!("block{index}"), self.width, self.width, 3);
        Layers {
            stem: Conv::new("stem", INPUTS, self.width, 3),
            blocks: (0..self.blocks).map(block).collect(),
            head: detail(
                Conv::new("head", self.width, outputs, head_side).starting_at(Start::Noise(HEAD_START)),
            ),
            skip: detail(Conv::new("skip", INPUTS, outputs, 1).starting_at(plain_detail(outputs))),
        }
    }

    /// The tone less its local mean, in the unit of the detail. A photo's outline is a step of many
    /// contrasts but a small share of the tone's range, so in the tone alone it is slow to learn.
    fn edges(&self) -> Filter {
        let (channels, levels) = (self.channels(), self.look.levels(self.modality));
        let kernel = HIGH_PASS.map(|tap| tap / 16.0 * levels.tone / levels.detail);
        let weights = (0..channels * channels)
            .map(|pair| if pair / channels == pair % channels { kernel } else { [0.0; 9] });
        Filter {
            shape: [channels as i64, channels as i64, 3, 3],
            weights: weights.flatten().collect(),
            bias: vec![0.0; channels],
        }
    }

    /// Bilinear enlargement of the tone, as a filter from 3x3 cells to the pixels of the middle one.
    fn enlargement(&self) -> Filter {
        let (channels, levels) = (self.channels(), self.look.levels(self.modality));
        let share = |pixel: usize, cell: usize| {
            let distance = (pixel as f32 + 0.5) / CELL as f32 + 0.5 - cell as f32;
            (1.0 - distance.abs()).max(0.0)
        };
        let mut weights = vec![[0.0; 9]; channels * PHASES * channels];
        for output in 0..channels * PHASES {
            let (channel, row, column) = (output / PHASES, output % PHASES / CELL, output % CELL);
            weights[output * channels + channel] =
                std::array::from_fn(|tap| levels.tone * share(row, tap / 3) * share(column, tap % 3));
        }
        Filter {
            shape: [(channels * PHASES) as i64, channels as i64, 3, 3],
            weights: weights.into_flattened(),
            bias: vec![levels.zero; channels * PHASES],
        }
    }
}

/// Weights that give each pixel its own ridge.
fn plain_detail(outputs: usize) -> Start {
    let mut weights = vec![[0.0; INPUTS]; outputs];
    for (output, row) in weights.iter_mut().enumerate() {
        row[output % PHASES] = 1.0;
    }
    Start::Values(weights.into_flattened())
}

fn per_pixel(name: &'static str, channels: usize) -> Port {
    Port { name, shape: vec![Free("batch"), Fixed(channels), Free("height"), Free("width")] }
}

fn per_cell(name: &'static str, channels: usize) -> Port {
    Port { name, shape: vec![Free("batch"), Fixed(channels), Free("rows"), Free("columns")] }
}

impl Network for Renderer {
    fn parameters(&self) -> Vec<Parameter> {
        let Layers { stem, blocks, head, skip } = self.layers();
        [stem, head, skip].iter().chain(&blocks).flat_map(Conv::parameters).collect()
    }

    fn inputs(&self) -> Vec<Port> {
        let coarse = per_cell("coarse", coarse_channels(self.modality));
        vec![per_pixel("fine", FINE_CHANNELS), coarse, per_cell("noise", NOISE_CHANNELS)]
    }

    fn output(&self) -> Port {
        per_pixel("image", self.channels())
    }

    fn probe(&self, random: &mut Random) -> Vec<Tensor> {
        // No two axes are of one length, so that a mix-up cannot pass.
        let mut noise = |channels: usize, scale: usize| {
            let shape = [7, channels, 9 * scale, 13 * scale];
            Tensor::from_slice(&random.noise(shape.iter().product())).view(shape.map(|length| length as i64))
        };
        let coarse = noise(coarse_channels(self.modality), 1) * 0.2 + 0.5;
        vec![noise(FINE_CHANNELS, CELL) * 0.5, coarse, noise(NOISE_CHANNELS, 1)]
    }

    fn draw<O: Ops>(&self, ops: &O, inputs: &[O::Value]) -> O::Value {
        let [fine, coarse, noise] = inputs else { panic!("a renderer has three inputs") };
        let (layers, coarse_channels) = (self.layers(), coarse_channels(self.modality));

        // Noise enters in proportion to the grain, so that blank paper and blurred backgrounds stay smooth.
        let noise = ops.multiply(noise, &ops.channels(coarse, coarse_channels - 1..coarse_channels));
        let tone = ops.channels(coarse, 0..self.channels());
        let edges = ops.filter(&tone, &self.edges());
        let spare = INPUTS - PHASES - coarse_channels - NOISE_CHANNELS - self.channels();
        let [ridges, marks] =
            [0, 1].map(|plane| ops.space_to_depth(&ops.channels(fine, plane..plane + 1), CELL));
        let cells = ops.concat(&[&ridges, coarse, &noise, &ops.pad_channels(&edges, spare)]);

        let mut hidden = ops.leaky_relu(&ops.conv(&cells, &layers.stem));
        for block in &layers.blocks {
            hidden = ops.add(&hidden, &ops.leaky_relu(&ops.conv(&hidden, block)));
        }
        let detail = ops.add(&ops.conv(&hidden, &layers.head), &ops.conv(&cells, &layers.skip));
        let given = ops.add(&ops.filter(&tone, &self.enlargement()), &ops.filter(&marks, &self.marking()));
        let picture = ops.depth_to_space(&ops.add(&given, &detail), CELL);
        ops.clip(&picture, -1.0, self.look.levels(self.modality).brightest)
    }
}
