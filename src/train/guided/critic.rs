//! The critic: it scores, place by place, whether a picture's texture is real for its guide.

use tch::{Kind, Tensor};

use crate::guide::{CELL, FINE_CHANNELS, coarse_channels, tone_channels};
use crate::imaging::Random;
use crate::train::learner::Learner;
use crate::train::machine::Machine;
use crate::train::network::{Conv, Named, Ops, Torch, Weights, channels_last};
use crate::types::Modality;

/// The channels of its first layer. Later ones have twice as many.
const WIDTH: usize = 32;
/// Texture is faint beside ridges, and normalised layers cannot amplify it, so it is amplified before them.
const TEXTURE_GAIN: f64 = 3.0;
/// Lets scores reach the hinge's margin, so that the critic moves on to what it cannot yet tell apart.
const SCORE_GAIN: f64 = 4.0;

/// A conditional patch critic (Isola et al., 2017) with spectral normalisation (Miyato et al., 2018).
#[derive(Debug)]
pub struct Critic {
    /// Its weights, before they are normalised.
    pub learner: Learner,
    layers: [Conv; 5],
    /// For each layer, the estimate of its weight's first left singular vector.
    directions: Named,
    kind: Kind,
}

/// What the critic is shown of a batch's guides: all but a rim of one cell, moved by part of a cell.
///
/// Real texture looks the same under any shift. With a fixed window, the critic's strides would line up
/// with the renderer's cells, and it could not tell which grid a pattern came from.
#[derive(Debug)]
pub struct Window {
    shift: [i64; 2],
    fine: Tensor,
    coarse: Tensor,
}

impl Window {
    /// A random window on a batch.
    pub fn new(fine: &Tensor, coarse: &Tensor, random: &mut Random) -> Window {
        let shift = [(); 2].map(|()| (CELL / 2 + random.below(CELL)) as i64);
        Window { shift, fine: inner(fine, shift, 2 * CELL as i64), coarse: inner(coarse, [1, 1], 2) }
    }
}

/// The part of square pictures that starts at `corner`, and is `less` shorter.
fn inner(pictures: &Tensor, corner: [i64; 2], less: i64) -> Tensor {
    let side = pictures.size()[2] - less;
    pictures.narrow(2, corner[1], side).narrow(3, corner[0], side)
}

impl Critic {
    pub fn new(modality: Modality, betas: (f64, f64), random: &mut Random, machine: Machine) -> Critic {
        let halving = |name, inputs, outputs| Conv { stride: 2, ..Conv::new(name, inputs, outputs, 4) };
        let layers = [
            halving("pixels", tone_channels(modality) + FINE_CHANNELS, WIDTH),
            halving("cells", WIDTH, 2 * WIDTH),
            Conv::new("coarse", coarse_channels(modality), 2 * WIDTH, 1),
            halving("ridges", 2 * WIDTH, 2 * WIDTH),
            Conv::new("score", 2 * WIDTH, 1, 1),
        ];
        let weights =
            Weights::new(layers.iter().flat_map(Conv::parameters).collect(), random, machine.device);
        let direction = |layer: &Conv| {
            let noise = Tensor::from_slice(&random.noise(layer.weight.shape[0] as usize));
            (layer.weight.name.clone(), unit(&noise).to_device(machine.device))
        };
        let directions = layers.iter().map(direction).collect();
        Critic { learner: Learner::new(weights, betas), layers, directions, kind: machine.kind }
    }

    /// Its weights, each divided by its spectral norm, which one more power iteration estimates.
    pub fn normalised(&mut self) -> Torch {
        let mut weights = self.learner.cast(Kind::Float);
        for (name, weight) in &mut weights {
            if let Some(left) = self.directions.get_mut(name) {
                let matrix = weight.flatten(1, -1);
                let image = matrix.mv(&unit(&matrix.detach().tr().mv(left)));
                left.copy_(&unit(&image.detach()));
                *weight = &*weight * image.norm().reciprocal();
            }
            *weight = weight.to_kind(self.kind);
        }
        Torch::new(weights)
    }

    /// Scores for `texture`, which is pictures less their plain versions, in units of typical contrast.
    pub fn score(&self, ops: &Torch, window: &Window, texture: &Tensor) -> Tensor {
        let [pixels, cells, coarse, ridges, score] = &self.layers;
        let texture = inner(texture, window.shift, 2 * CELL as i64) * TEXTURE_GAIN;
        let shown = [&texture, &window.fine].map(|part| part.to_kind(self.kind));
        let hidden = ops.leaky_relu(&ops.conv(&channels_last(&Tensor::cat(&shown, 1)), pixels));
        let hidden = ops.leaky_relu(&(ops.conv(&hidden, cells) + ops.conv(&window.coarse, coarse)));
        ops.conv(&ops.leaky_relu(&ops.conv(&hidden, ridges)), score).to_kind(Kind::Float) * SCORE_GAIN
    }

    /// Views of everything that a checkpoint must hold.
    pub fn state(&self) -> Named {
        let named =
            |(name, direction): (&String, &Tensor)| (format!("critic_direction.{name}"), direction.detach());
        self.directions.iter().map(named).chain(self.learner.state("critic")).collect()
    }
}

fn unit(vector: &Tensor) -> Tensor {
    vector / vector.norm()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn normalised_layers_have_a_largest_singular_value_of_one() {
        let machine = Machine { device: tch::Device::Cpu, kind: Kind::Float };
        let mut critic =
            Critic::new(Modality::Fingerphoto, (0.0, 0.9), &mut Random::new("test", &[]), machine);
        let Torch { weights, .. } = (0..200).map(|_| critic.normalised()).last().unwrap();
        for layer in &critic.layers {
            let largest = weights[&layer.weight.name].flatten(1, -1).svd(true, false).1.double_value(&[0]);
            assert!((largest - 1.0).abs() < 0.02, "{}: {largest}", layer.weight.name);
        }
    }
}
