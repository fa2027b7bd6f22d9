//! One step of a DCGAN's training.

use tch::Tensor;

use super::Dcgan;
use super::critic::Critic;
use crate::dataset::ImageSet;
use crate::imaging::Random;
use crate::train::TrainError;
use crate::train::export::Blueprint;
use crate::train::fit::{Losses, Trainer};
use crate::train::latent::{Batch, Game, Latent, LatentTrainer, Pictures, Players, Signature};
use crate::train::learner::Learner;
use crate::train::machine::Machine;
use crate::train::network::Weights;
use crate::train::recipe::{DcganRecipe, LatentRecipe, Preset, Recipe};

/// The length of `z`, as in the paper.
const Z: usize = 100;
/// Adam's decay rates, as in the paper.
const BETAS: (f64, f64) = (0.5, 0.999);

#[derive(Debug, Clone, Copy)]
enum Loss {
    Wasserstein,
    CrossEntropy,
}

impl Loss {
    /// What it costs to give these scores to pictures that should pass as real.
    fn of_real(self, scores: &Tensor) -> Tensor {
        match self {
            Loss::Wasserstein => -scores.mean(None),
            Loss::CrossEntropy => (-scores).softplus().mean(None),
        }
    }
}

#[derive(Debug)]
struct DcganGame {
    generator: Dcgan,
    critic: Critic,
    loss: Loss,
    options: DcganRecipe,
    rate: f64,
}

/// Reads the images, and starts both networks.
pub fn trainer(
    recipe: &Recipe,
    options: DcganRecipe,
    images: &ImageSet,
    machine: Machine,
) -> Result<impl Trainer + use<>, TrainError> {
    let LatentRecipe { size: side, modality, .. } = options.latent;
    let pictures = Pictures::load(images, recipe, side, false)?;
    let (first_side, loss) =
        if recipe.preset == Preset::EadcGan { (8, Loss::Wasserstein) } else { (4, Loss::CrossEntropy) };
    let signature = Signature { z: Z, classes: Vec::new(), truncation: false, modality, side };
    let generator = Dcgan { signature, first_side, width: options.width };
    let mirrored = Dcgan { width: options.critic_width.unwrap_or(options.width), ..generator.clone() };
    let critic = Critic::new(&mirrored, options.critic_norm);

    let mut random = Random::new("starting weights", &[recipe.seed]);
    let mut learner = |parameters| Learner::new(Weights::new(parameters, &mut random, machine.device), BETAS);
    let players =
        Players { generator: learner(generator.learns()), critic: learner(critic.parameters()), machine };
    let game = DcganGame { generator, critic, loss, options, rate: recipe.learning_rate.into() };
    Ok(LatentTrainer::new(game, players, pictures, recipe))
}

impl DcganGame {
    fn move_critic(&self, players: &mut Players, real: &Tensor, fake: &Tensor, step: u64) -> Losses {
        let ops = players.critic_ops();
        let mut total = self.loss.of_real(&self.critic.score(&ops, real))
            + self.loss.of_real(&-self.critic.score(&ops, fake));
        let mut losses = vec![("critic", total.detach().copy())];
        if self.options.gradient_penalty > 0.0 {
            let shares = Tensor::rand([real.size()[0], 1, 1, 1], (real.kind(), real.device()));
            let penalty = self.critic.penalty(&ops, &real.lerp_tensor(fake, &shares));
            losses.push(("gradient_penalty", penalty.detach()));
            total += penalty * f64::from(self.options.gradient_penalty);
        }
        players.critic.descend(&total, self.rate, step);
        losses
    }
}

impl Game for DcganGame {
    fn generator(&self) -> &impl Latent {
        &self.generator
    }

    fn blueprint(&self) -> Blueprint {
        Blueprint::Dcgan(self.generator.clone())
    }

    fn play(
        &mut self,
        players: &mut Players,
        Batch { real, .. }: Batch,
        step: u64,
        _: &mut Random,
    ) -> Losses {
        let draw = |players: &Players| {
            let ops = players.generator_ops();
            (self.generator.generate(&ops, &[players.noise(real.size()[0], Z)]), ops)
        };
        let (fake, _) = tch::no_grad(|| draw(players));
        let mut losses = self.move_critic(players, &real, &fake, step);

        let critic_steps = self.options.critic_steps as u64;
        if step.is_multiple_of(critic_steps) {
            let (fake, ops) = draw(players);
            let loss = self.loss.of_real(&self.critic.score(&tch::no_grad(|| players.critic_ops()), &fake));
            players.generator.descend(&loss, self.rate, step / critic_steps);
            players.generator.track(&ops);
            losses.push(("generator", loss));
        }
        losses
    }
}
