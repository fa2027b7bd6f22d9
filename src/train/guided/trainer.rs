//! One step of a renderer's training, and its losses.

use image::DynamicImage;
use tch::{Kind, Tensor};

use super::corpus::Corpus;
use super::critic::{Critic, Window};
use super::patches::{Batch, Patches};
use super::renderer::Renderer;
use crate::dataset::ImageSet;
use crate::guide::CELL;
use crate::imaging::Random;
use crate::train::TrainError;
use crate::train::checkpoint::AVERAGE;
use crate::train::export::Blueprint;
use crate::train::fit::{Losses, Trainer};
use crate::train::learner::Learner;
use crate::train::machine::Machine;
use crate::train::network::{Named, Network, Torch, Weights, picture};
use crate::train::recipe::{GuidedRecipe, Recipe};
use crate::types::Ppi;

/// Adam without momentum, which suits a target that keeps moving.
const BETAS: (f64, f64) = (0.0, 0.99);
/// The critic learns this much faster than the renderer, in place of taking more steps.
const CRITIC_RATE: f64 = 4.0;
/// The learning rates rise from zero over these steps, while Adam learns the size of the gradients.
const WARM_UP_STEPS: f64 = 100.0;
/// The share of a run, at its end, over which the learning rates fall to zero.
const DECAY_SHARE: f64 = 0.4;
/// The exported weights are an average over about this share of the steps so far.
const AVERAGE_SHARE: f64 = 0.03;
/// The weight of [`grid_loss`].
const GRID_WEIGHT: f64 = 1.0;
/// Texture fainter than this, in units of typical contrast, counts as smooth.
const SMOOTH: f64 = 0.05;

/// A renderer and its critic, learning from patches.
#[derive(Debug)]
pub struct GuidedTrainer {
    recipe: Recipe,
    fidelity: f64,
    kind: Kind,
    patches: Patches,
    renderer: Renderer,
    learner: Learner,
    average: Tensor,
    critic: Critic,
}

impl GuidedTrainer {
    /// Reads the images, and starts both networks.
    pub fn new(
        recipe: &Recipe,
        options: GuidedRecipe,
        images: &ImageSet,
        machine: Machine,
    ) -> Result<GuidedTrainer, TrainError> {
        let corpus = Corpus::load(images, recipe, Ppi(options.ppi))?;
        let Corpus { modality, look, .. } = corpus;
        let renderer = Renderer { modality, width: options.width, blocks: options.blocks, look };
        let mut random = Random::new("starting weights", &[recipe.seed]);
        let weights = Weights::new(renderer.parameters(), &mut random, machine.device);
        Ok(GuidedTrainer {
            recipe: recipe.clone(),
            fidelity: options.fidelity.into(),
            kind: machine.kind,
            patches: Patches::new(corpus, machine.device),
            renderer,
            average: weights.flat.copy(),
            learner: Learner::new(weights, BETAS),
            critic: Critic::new(modality, BETAS, &mut random, machine),
        })
    }

    fn learning_rate(&self, step: u64) -> f64 {
        let remaining = 1.0 - (step - 1) as f64 / self.recipe.steps as f64;
        f64::from(self.recipe.learning_rate)
            * (remaining / DECAY_SHARE).min(step as f64 / WARM_UP_STEPS).min(1.0)
    }
}

impl Trainer for GuidedTrainer {
    fn step(&mut self, step: u64, random: &mut Random) -> Losses {
        let Batch { inputs, real } = self.patches.batch(self.recipe.batch, random);
        let [fine, coarse, _] = &inputs;
        let (rate, window) = (self.learning_rate(step), Window::new(fine, coarse, random));

        // Every loss looks at texture: what a picture adds to the plain one, in units of typical contrast.
        let (plain, levels) =
            (self.renderer.plain(fine, coarse), self.renderer.look.levels(self.renderer.modality));
        let texture = |picture: Tensor| (picture - &plain) * f64::from(levels.detail.recip());
        let real = texture(real);
        let fake = texture(self.renderer.draw(&Torch::new(self.learner.cast(self.kind)), &inputs));

        let ops = self.critic.normalised();
        let hinge = |texture: &Tensor, sign: f64| {
            (self.critic.score(&ops, &window, texture) * sign + 1.0).relu().mean(None)
        };
        let critic = hinge(&real, -1.0) + hinge(&fake.detach(), 1.0);
        self.critic.learner.descend(&critic, CRITIC_RATE * rate, step);

        let ops = tch::no_grad(|| self.critic.normalised());
        let adversarial = -self.critic.score(&ops, &window, &fake).mean(None);
        let (l1, grid) = (pooled_l1(&(&fake - &real)), grid_loss(&fake, &real));
        let total = &adversarial + &l1 * self.fidelity + &grid * GRID_WEIGHT;
        self.learner.descend(&total, rate, step);

        let _ = self
            .average
            .lerp_(&self.learner.weights.flat.detach(), 1.0 / (1.0 + AVERAGE_SHARE * step as f64));
        vec![("critic", critic), ("adversarial", adversarial), ("l1", l1), ("grid", grid)]
    }

    fn state(&self) -> Named {
        let average = self.learner.weights.split(AVERAGE, &self.average);
        [average, self.learner.state("renderer"), self.critic.state()].into_iter().flatten().collect()
    }

    fn samples(&self) -> DynamicImage {
        let Batch { inputs, real } = self.patches.preview(&mut Random::new("samples", &[self.recipe.seed]));
        let fake = self.renderer.draw(&Torch::new(self.learner.weights.split("", &self.average)), &inputs);
        picture(&Tensor::cat(&Tensor::cat(&[real, fake], 2).unbind(0), 2))
    }

    fn blueprint(&self) -> Blueprint {
        Blueprint::Guided(self.renderer)
    }

    fn images(&self) -> usize {
        self.patches.corpus.examples.len()
    }

    fn data_digest(&self) -> String {
        self.patches.corpus.digest()
    }
}

/// The mean error of 2x2 blocks. It pins ridges and creases, and leaves single pixels to the critic.
fn pooled_l1(error: &Tensor) -> Tensor {
    error.avg_pool2d(2, 2, 0, false, true, None).abs().mean(None)
}

/// The strength of whatever repeats in every cell of a patch. Each pixel of a cell has its own weights,
/// so a renderer drifts into such a grid, and a critic is slow to object to a faint one. It counts most
/// where the real picture is smooth, because that is where it shows.
fn grid_loss(fake: &Tensor, real: &Tensor) -> Tensor {
    let cell = CELL as i64;
    let by_channel = |texture: &Tensor| texture.flatten(0, 1).unsqueeze(1);
    let busy = by_channel(real).abs().avg_pool2d(cell, cell, 0, false, true, None) + SMOOTH;
    let by_place = (by_channel(fake).pixel_unshuffle(cell) / busy).mean_dim([2, 3].as_slice(), false, None);
    (&by_place - by_place.mean_dim(1, true, None)).abs().mean(None)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_grid_loss_sees_a_faint_grid_but_not_ridges_or_an_offset() {
        let loss = |level: fn(usize, usize) -> f32| {
            let texture = Tensor::from_slice(crate::imaging::Plane::from_fn(64, 64, level).values());
            grid_loss(&texture.view([1, 1, 64, 64]), &texture.zeros_like().view([1, 1, 64, 64]))
                .double_value(&[])
        };
        let grid = loss(|x, _| if x % CELL == 0 { 0.02 } else { 0.0 });
        assert!(grid > 0.1);
        assert!(loss(|x, y| (0.5 * x as f32 + 0.4 * y as f32).sin()) < grid / 2.0);
        assert!(loss(|_, _| 0.5) < 1e-5);
    }
}
