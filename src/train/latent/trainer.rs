//! The part of training that every latent preset shares.

use image::DynamicImage;
use tch::{Kind, Tensor};

use super::{Batch, Latent, Pictures};
use crate::imaging::Random;
use crate::train::checkpoint::AVERAGE;
use crate::train::export::Blueprint;
use crate::train::fit::{Losses, Trainer};
use crate::train::learner::Learner;
use crate::train::machine::Machine;
use crate::train::network::{Named, Torch, picture};
use crate::train::recipe::Recipe;

/// The rows of a sample grid, and its columns if there are no classes to give one each.
const GRID: (usize, usize) = (4, 8);
/// The average's half-life is at most this share of the run so far, so that it forgets the random start.
const AVERAGE_RAMP: f64 = 0.05;

/// The weights of a generator and its critic, in training.
#[derive(Debug)]
pub struct Players {
    /// The generator's.
    pub generator: Learner,
    /// The critic's.
    pub critic: Learner,
    /// Where they compute.
    pub machine: Machine,
}

impl Players {
    /// Runs the generator as it is trained.
    pub fn generator_ops(&self) -> Torch {
        Torch::for_training(self.generator.cast(Kind::Float), self.machine.kind)
    }

    /// Runs the critic.
    pub fn critic_ops(&self) -> Torch {
        Torch::for_training(self.critic.cast(Kind::Float), self.machine.kind)
    }

    /// Normal noise, `[rows, columns]`.
    pub fn noise(&self, rows: i64, columns: usize) -> Tensor {
        Tensor::randn([rows, columns as i64], (Kind::Float, self.machine.device))
    }
}

/// The losses that one family sets its two networks, and the order of their moves.
pub trait Game {
    /// The generator's architecture.
    fn generator(&self) -> &impl Latent;
    /// The same, as a checkpoint holds it.
    fn blueprint(&self) -> Blueprint;
    /// Takes the step of that number, counted from 1. libtorch's own random numbers are seeded for it.
    fn play(&mut self, players: &mut Players, batch: Batch, step: u64, random: &mut Random) -> Losses;
    /// Views of whatever a step changes beside the players.
    fn state(&self) -> Named {
        Named::new()
    }
}

/// A game in progress on a set of pictures.
#[derive(Debug)]
pub struct LatentTrainer<G> {
    game: G,
    players: Players,
    pictures: Pictures,
    average: Tensor,
    recipe: Recipe,
}

impl<G: Game> LatentTrainer<G> {
    /// A run before its first step.
    pub fn new(game: G, players: Players, pictures: Pictures, recipe: &Recipe) -> LatentTrainer<G> {
        let average = players.generator.weights.flat.detach().copy();
        LatentTrainer { game, players, pictures, average, recipe: recipe.clone() }
    }

    /// The share of the average that the weights after this step replace.
    fn average_share(&self, step: u64) -> f64 {
        let kimg = self.recipe.latent().expect("a latent preset").average_kimg;
        let half_life_steps = f64::from(kimg) * 1000.0 / self.recipe.batch as f64;
        1.0 - (-half_life_steps.min(AVERAGE_RAMP * step as f64).recip()).exp2()
    }
}

impl<G: Game> Trainer for LatentTrainer<G> {
    fn step(&mut self, step: u64, random: &mut Random) -> Losses {
        tch::manual_seed(random.bits() as i64);
        let batch = self.pictures.batch(step, self.recipe.batch, self.players.machine.device);
        let losses = self.game.play(&mut self.players, batch, step, random);
        let share = self.average_share(step);
        let _ = self.average.lerp_(&self.players.generator.weights.flat.detach(), share);
        losses
    }

    fn state(&self) -> Named {
        let Players { generator, critic, .. } = &self.players;
        let average = generator.weights.split(AVERAGE, &self.average);
        [average, generator.state("generator"), critic.state("critic"), self.game.state()]
            .into_iter()
            .flatten()
            .collect()
    }

    /// With classes, a row shares its `z` and a column its class.
    fn samples(&self) -> DynamicImage {
        let (generator, device) = (self.game.generator(), self.players.machine.device);
        let (signature, mut random) = (generator.signature(), Random::new("samples", &[self.recipe.seed]));
        let ops = Torch::new(self.players.generator.weights.split("", &self.average));
        let row = |_| {
            let z = match signature.classes.len() {
                0 => signature.noise(GRID.1, &mut random),
                classes => signature.noise(1, &mut random).repeat([classes as i64, 1]),
            };
            let parts = z.to_device(device).split(signature.at_once(z.size()[0] as usize) as i64, 0);
            let draw = |(column, z)| generator.generate(&ops, &signature.arguments(z, column, 1.0)).unbind(0);
            Tensor::cat(&parts.into_iter().enumerate().flat_map(draw).collect::<Vec<_>>(), 2)
        };
        picture(&Tensor::cat(&(0..GRID.0).map(row).collect::<Vec<_>>(), 1))
    }

    fn blueprint(&self) -> Blueprint {
        self.game.blueprint()
    }

    fn images(&self) -> usize {
        self.pictures.count()
    }

    fn pictures(&self) -> Option<&Pictures> {
        Some(&self.pictures)
    }

    fn data_digest(&self) -> String {
        self.pictures.digest()
    }
}
