//! Scoring a run's snapshots against its training images, to find the one to export.

use image::DynamicImage;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use tch::Device;

use super::{Latent, Pictures};
use crate::evaluate::fid::{FeatureNetwork, diversity, fid, kid};
use crate::imaging::Random;
use crate::train::TrainError;
use crate::train::checkpoint::Checkpoint;
use crate::train::export::Blueprint;
use crate::train::network::{Torch, picture};
use crate::train::progress::Progress;

/// The pictures that are held at once.
const CHUNK: usize = 64;

/// One line of `scores.jsonl`.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Score {
    /// The snapshot's step.
    pub step: u64,
    /// The number of samples. Scores from different numbers cannot be compared.
    pub images: usize,
    /// The Fréchet distance from the training images.
    pub fid: f64,
    /// The kernel distance from them.
    pub kid: f64,
    /// The spacing of the samples, as a share of that of the training images.
    pub diversity: f64,
}

/// The features of a run's training images, and the means to find those of its samples.
#[derive(Debug)]
pub struct Scorer {
    network: FeatureNetwork,
    real: Vec<Vec<f32>>,
    /// The number of samples that it draws from a snapshot.
    pub images: usize,
    device: Device,
}

impl Scorer {
    /// Reads up to `images` of the pictures, which are in a random order already.
    pub fn new(
        network: FeatureNetwork,
        pictures: &Pictures,
        images: usize,
        device: Device,
    ) -> Result<Scorer, TrainError> {
        if pictures.count() < 2 {
            return Err(TrainError::TooFewToScore);
        }
        let count = images.min(pictures.count());
        let real = features(&network, (0..count).map(|index| pictures.image(index)), count)?;
        Ok(Scorer { network, real, images, device })
    }

    /// Scores a snapshot. Every snapshot gets the same noise, so that scores differ by the weights alone.
    pub fn score(&self, snapshot: &Checkpoint) -> Result<Score, TrainError> {
        let samples = match &snapshot.header.blueprint {
            Blueprint::Dcgan(generator) => self.samples(generator, snapshot)?,
            Blueprint::StyleGan(generator) => self.samples(generator, snapshot)?,
            Blueprint::Guided(_) => return Err(TrainError::Checkpoint("it is of another run".into())),
        };
        let [fid, kid, diversity] = [fid, kid, diversity].map(|measure| measure(&samples, &self.real));
        Ok(Score { step: snapshot.header.step, images: self.images, fid, kid, diversity })
    }

    fn samples(&self, generator: &impl Latent, snapshot: &Checkpoint) -> Result<Vec<Vec<f32>>, TrainError> {
        let (signature, ops) = (generator.signature(), Torch::new(snapshot.average(generator, self.device)?));
        let (batch, mut random) = (signature.at_once(CHUNK.min(self.images)), Random::new("scoring", &[]));
        let draw = |first| {
            let z = signature.noise(batch, &mut random).to_device(self.device);
            generator.generate(&ops, &signature.arguments(z, first, 1.0)).unbind(0)
        };
        let drawn = (0..self.images).step_by(batch).flat_map(draw).take(self.images);
        features(&self.network, drawn.map(|sample| picture(&sample)), self.images)
    }
}

fn features(
    network: &FeatureNetwork,
    mut pictures: impl Iterator<Item = DynamicImage>,
    count: usize,
) -> Result<Vec<Vec<f32>>, TrainError> {
    let (mut features, mut progress) = (Vec::new(), Progress::new("FID image", 0, count as u64));
    for _ in 0..count.div_ceil(CHUNK) {
        let chunk = Vec::from_iter(pictures.by_ref().take(CHUNK));
        for found in chunk.par_iter().map(|picture| network.features(picture)).collect::<Vec<_>>() {
            features.push(found?);
            progress.advance();
        }
    }
    Ok(features)
}
