//! What a person's ten fingers have in common.

use crate::imaging::Random;
use crate::types::{Finger, Seed, SkinTone};

/// The mean ridge period of each digit, thumb first, in millimetres. The four fingers' are measured on
/// MINEX, less what the wider ridges near the crease add. All are then 4% coarser, which 200 ppi resolves better.
const RIDGE_PERIODS: [f32; 5] = [0.53, 0.51, 0.505, 0.48, 0.475];

/// The traits that a seed gives to both hands.
#[derive(Debug, Clone, PartialEq)]
pub struct Person {
    /// The seed.
    pub seed: Seed,
    /// The size of the hands, relative to the average adult's.
    pub size: f32,
    /// The fingers' width for their length, relative to the average.
    pub stoutness: f32,
    /// From 0 (square fingertips) to 1 (tapered ones).
    pub taper: f32,
    /// From 0 (young, smooth skin) to 1 (old or hard-worked skin, full of creases).
    pub wear: f32,
    /// The skin's usual moisture, on the scale of a capture's.
    pub moisture: f32,
    /// How much blood shows in the skin, relative to the average.
    pub flush: f32,
    /// How far the nails reach past the fingertips, in millimetres. Short ones are negative.
    pub nail: f32,
    /// The skin tone, unless a request names another.
    pub skin_tone: SkinTone,
    /// The ridge period, relative to the average.
    coarseness: f32,
}

impl Person {
    /// The person that a seed stands for.
    pub fn new(seed: Seed) -> Person {
        let mut random = Random::new("person", &[seed.get()]);
        let size = random.around(1.0, 0.05);
        Person {
            seed,
            size,
            stoutness: random.around(1.0, 0.04),
            taper: random.unit(),
            wear: random.unit() * random.unit(),
            moisture: random.around(0.0, 0.2),
            flush: random.around(1.0, 0.14),
            nail: random.between(-1.3, 1.1),
            skin_tone: SkinTone::all()[random.below(10)],
            // Ridges are laid down before birth and spread as the hand grows.
            coarseness: size * random.around(1.0, 0.045),
        }
    }

    /// The random stream for one trait of one finger.
    pub fn random(&self, purpose: &str, finger: Finger) -> Random {
        Random::new(purpose, &[self.seed.get(), finger.code().into()])
    }

    /// A finger's ridge period around its core, in millimetres.
    pub fn ridge_period(&self, finger: Finger) -> f32 {
        RIDGE_PERIODS[finger.digit() as usize]
            * self.coarseness
            * self.random("period", finger).around(1.0, 0.025)
    }
}
