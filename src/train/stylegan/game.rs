//! One step of a StyleGAN's training.

use tch::{Device, Kind, Tensor};

use super::StyleGan;
use super::augment::Augmentation;
use super::discriminator::{Discriminator, r1};
use crate::imaging::Random;
use crate::train::export::Blueprint;
use crate::train::fit::Losses;
use crate::train::latent::{Batch, Game, Latent, Players};
use crate::train::learner::Learner;
use crate::train::network::{Named, Torch, Weights};
use crate::train::recipe::{Recipe, StyleRecipe};

/// Adam's decay rate for the mean square. It has no momentum.
const BETA: f64 = 0.99;
/// The steps from one R1 penalty to the next.
const R1_INTERVAL: u64 = 16;
/// The steps from one path-length penalty to the next, its weight, and the share of the mean length that
/// each replaces.
const PATH_INTERVAL: u64 = 4;
const PATH_WEIGHT: f64 = 2.0;
const PATH_SHARE: f64 = 0.01;
/// The share of StyleGAN2's batches that change to a second style at some depth.
const MIXING: f32 = 0.9;
/// The steps from one change in augmentation to the next, and the images in which it can go from 0 to 1.
const ADA_INTERVAL: u64 = 4;
const ADA_IMAGES: f64 = 500_000.0;

/// A penalty that gets an update of its own every so many steps (StyleGAN2, appendix B), or none at all.
#[derive(Debug, Clone, Copy)]
struct Lazy(Option<u64>);

impl Lazy {
    /// The share of a network's updates that follow its main loss. Adam's settings make up for it.
    fn share(self) -> f64 {
        self.0.map_or(1.0, |interval| interval as f64 / (interval + 1) as f64)
    }

    /// The number of a step's main update, among all of the network's.
    fn update(self, step: u64) -> u64 {
        step + self.0.map_or(0, |interval| (step - 1) / interval)
    }

    /// The steps that the penalty stands for, if it is due.
    fn due(self, step: u64) -> Option<f64> {
        self.0.filter(|&interval| step.is_multiple_of(interval)).map(|interval| interval as f64)
    }

    fn learner(self, weights: Weights) -> Learner {
        Learner::new(weights, (0.0, BETA.powf(self.share())))
    }
}

/// The non-saturating logistic game, with its penalties and adaptive augmentation.
#[derive(Debug)]
pub struct StyleGame {
    generator: StyleGan,
    discriminator: Discriminator,
    rate: f64,
    r1_weight: f64,
    ada_target: f64,
    lazy_r1: Lazy,
    lazy_path: Lazy,
    /// The chance of each augmentation.
    chance: Tensor,
    /// How far the signs of real scores have summed above their target, since the chance last changed.
    excess: Tensor,
    mean_path_length: Tensor,
}

impl StyleGame {
    /// StyleGAN3 does without the path-length penalty and without mixing.
    pub fn new(
        generator: StyleGan,
        discriminator: Discriminator,
        recipe: &Recipe,
        options: &StyleRecipe,
        device: Device,
    ) -> StyleGame {
        let zero = || Tensor::zeros([], (Kind::Float, device));
        StyleGame {
            rate: recipe.learning_rate.into(),
            r1_weight: options.r1.into(),
            ada_target: options.ada_target.into(),
            lazy_r1: Lazy((options.r1 > 0.0).then_some(R1_INTERVAL)),
            lazy_path: Lazy(generator.alias_free.is_none().then_some(PATH_INTERVAL)),
            chance: zero(),
            excess: zero(),
            mean_path_length: zero(),
            generator,
            discriminator,
        }
    }

    /// The optimisers of the generator's and the discriminator's weights.
    pub fn learners(&self, generator: Weights, discriminator: Weights) -> (Learner, Learner) {
        (self.lazy_path.learner(generator), self.lazy_r1.learner(discriminator))
    }

    /// Fresh styles for `count` pictures, as one tensor for each depth.
    fn styles(
        &self,
        players: &Players,
        ops: &Torch,
        count: i64,
        classes: Option<&Tensor>,
        random: &mut Random,
    ) -> Vec<Tensor> {
        let classes = classes.map(|classes| classes.narrow(0, 0, count).repeat([2, 1]));
        let z = players.noise(2 * count, self.generator.signature.z);
        let both = self.generator.map(ops, &z, classes.as_ref());
        let depth = self.generator.depth();
        let mixes = self.generator.alias_free.is_none() && random.chance(MIXING);
        let change = if mixes { 1 + random.below(depth - 1) } else { depth };
        (0..depth).map(|level| both.narrow(0, if level < change { 0 } else { count }, count)).collect()
    }

    /// Moves the chance of augmentation, so that the discriminator stays about as sure of real pictures.
    fn adapt(&mut self, real_scores: &Tensor, step: u64) -> Losses {
        let signs = real_scores.detach().sign().mean(None);
        self.excess += &signs - self.ada_target;
        if step.is_multiple_of(ADA_INTERVAL) {
            let images = ADA_INTERVAL as f64 * real_scores.numel() as f64;
            self.chance = (&self.chance + self.excess.sign() * (images / ADA_IMAGES)).clamp(0.0, 1.0);
            let _ = self.excess.zero_();
        }
        vec![("real_sign", signs), ("augmentation", self.chance.copy())]
    }

    /// How unevenly half a batch of pictures responds to its styles.
    fn path_penalty(
        &mut self,
        players: &Players,
        Batch { real, classes }: &Batch,
        random: &mut Random,
    ) -> Tensor {
        let ops = players.generator_ops();
        let styles = self.styles(players, &ops, (real.size()[0] + 1) / 2, classes.as_ref(), random);
        let lengths = path_lengths(&self.generator, &ops, &styles, Tensor::randn_like);
        let _ = self.mean_path_length.lerp_(&lengths.detach().mean(None), PATH_SHARE);
        (lengths - &self.mean_path_length).square().mean(None)
    }
}

/// For each picture, how fast it moves along a direction of `noise` as its styles do (StyleGAN2, equation 4).
pub fn path_lengths(
    generator: &StyleGan,
    ops: &Torch,
    styles: &[Tensor],
    noise: impl Fn(&Tensor) -> Tensor,
) -> Tensor {
    let pictures = generator.synthesise(ops, &styles.iter().collect::<Vec<_>>());
    let along = (&pictures * noise(&pictures)).sum(None) / generator.signature.side as f64;
    let slopes = Tensor::stack(&Tensor::run_backward(&[along], styles, true, true), 1);
    slopes.square().sum_dim_intlist(2, false, None).mean_dim(1, false, None).sqrt()
}

impl Game for StyleGame {
    fn generator(&self) -> &impl Latent {
        &self.generator
    }

    fn blueprint(&self) -> Blueprint {
        Blueprint::StyleGan(self.generator.clone())
    }

    fn play(&mut self, players: &mut Players, batch: Batch, step: u64, random: &mut Random) -> Losses {
        let (real, classes, discriminator) = (&batch.real, batch.classes.as_ref(), self.discriminator);
        let augmentation =
            Augmentation { chance: self.chance.double_value(&[]) as f32, mirrors: classes.is_none() };
        let score = |ops: &Torch, pictures: &Tensor| discriminator.score(ops, pictures, classes);

        // One batch of fakes serves both networks.
        let drawing = players.generator_ops();
        let styles = self.styles(players, &drawing, real.size()[0], classes, random);
        let fake = augmentation
            .apply(&self.generator.synthesise(&drawing, &styles.iter().collect::<Vec<_>>()), random);

        let (ops, rate, update) =
            (players.critic_ops(), self.rate * self.lazy_r1.share(), self.lazy_r1.update(step));
        let real_scores = score(&ops, &augmentation.apply(real, random));
        let loss = ((-&real_scores).softplus() + score(&ops, &fake.detach()).softplus()).mean(None);
        players.critic.descend(&loss, rate, update);
        let mut losses = self.adapt(&real_scores, step);
        losses.push(("critic", loss));
        if let Some(steps) = self.lazy_r1.due(step) {
            let ops = players.critic_ops();
            let penalty = r1(real, |real| score(&ops, &augmentation.apply(real, random))).mean(None);
            players.critic.descend(&(&penalty * (steps * self.r1_weight / 2.0)), rate, update + 1);
            losses.push(("r1", penalty));
        }

        let (rate, update) = (self.rate * self.lazy_path.share(), self.lazy_path.update(step));
        let loss = (-score(&tch::no_grad(|| players.critic_ops()), &fake)).softplus().mean(None);
        players.generator.descend(&loss, rate, update);
        players.generator.track(&drawing);
        losses.push(("generator", loss));
        if let Some(steps) = self.lazy_path.due(step) {
            let penalty = self.path_penalty(players, &batch, random);
            players.generator.descend(&(&penalty * (steps * PATH_WEIGHT)), rate, update + 1);
            losses.push(("path_penalty", penalty));
        }
        losses
    }

    fn state(&self) -> Named {
        let parts = [
            ("ada.chance", &self.chance),
            ("ada.excess", &self.excess),
            ("path.mean", &self.mean_path_length),
        ];
        parts.into_iter().map(|(name, tensor)| (name.into(), tensor.shallow_clone())).collect()
    }
}
