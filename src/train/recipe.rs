//! The options that decide what a run learns. A run keeps them from its first step to its last.

use clap::builder::RangedU64ValueParser;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::types::{Modality, Ppi};

/// A family of generators, with its losses.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Preset {
    /// A renderer of grey contact prints, with dark ridges on light paper
    GuidedPrint,
    /// A renderer of colour fingerphotos
    GuidedPhoto,
}

impl Preset {
    /// The kind of picture that it learns.
    pub fn modality(self) -> Modality {
        match self {
            Preset::GuidedPrint => Modality::Fingerprint,
            Preset::GuidedPhoto => Modality::Fingerphoto,
        }
    }
}

/// Everything but the images that decides a run's weights. Each field is named like its flag.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, clap::Args)]
#[serde(rename_all = "kebab-case")]
pub struct Recipe {
    /// What to train
    pub preset: Preset,
    /// Training steps. The learning rate falls to zero over the last of them
    #[arg(long, default_value_t = 30_000, value_parser = clap::value_parser!(u64).range(..=1_000_000_000))]
    pub steps: u64,
    /// Decides the starting weights, the choice of images and every batch
    #[arg(long, default_value_t = 0)]
    pub seed: u64,
    /// The resolution of the images, which are rescaled to 500 ppi
    #[arg(long, default_value_t = Ppi::STANDARD.0, value_parser = clap::value_parser!(u32).range(100..=10_000))]
    pub ppi: u32,
    /// The most images to hold in memory. A larger set is sampled by --seed
    #[arg(long, default_value_t = 1000, value_parser = up_to(100_000))]
    pub max_images: usize,
    /// Patches in each step
    #[arg(long, default_value_t = 8, value_parser = up_to(1024))]
    pub batch: usize,
    /// Channels in the renderer's hidden layers. Multiples of 16 run fastest
    #[arg(long, default_value_t = 32, value_parser = up_to(256))]
    pub width: usize,
    /// Residual layers in the renderer
    #[arg(long, default_value_t = 3, value_parser = up_to(8))]
    pub blocks: usize,
    /// The renderer's learning rate. The critic's is a fixed multiple of it
    #[arg(long, default_value_t = 0.0005, value_parser = |text: &str| between(text, 1e-6, 0.1))]
    pub learning_rate: f32,
    /// The weight of the L1 loss. More keeps closer to the guide, and less leaves more to texture
    #[arg(long, default_value_t = 2.0, value_parser = |text: &str| between(text, 0.0, 100.0))]
    pub fidelity: f32,
}

impl Recipe {
    /// The command that repeats the run, with placeholders for its paths.
    pub fn command(&self) -> String {
        format!("ridgesmith-train fit {} --data DATA --out RUN", self.arguments().join(" "))
    }

    /// Those of its arguments that `other` does not share, if there are any.
    pub fn difference(&self, other: &Recipe) -> Option<String> {
        let (mut own, others) = (self.arguments(), other.arguments());
        own.retain(|argument| !others.contains(argument));
        (!own.is_empty()).then(|| own.join(" "))
    }

    fn arguments(&self) -> Vec<String> {
        // By way of text, because `to_value` would widen 0.001 to 0.0010000000474974513.
        let json = serde_json::to_string(self).expect("a recipe is plain data");
        let fields: Map<String, Value> = serde_json::from_str(&json).expect("a recipe is an object");
        let flags = fields.iter().filter(|(name, _)| *name != "preset");
        let flags = flags.map(|(name, value)| format!("--{name} {value}"));
        [self.preset.to_string()].into_iter().chain(flags).collect()
    }
}

/// Parses a count from 1 to `most`.
pub fn up_to(most: u64) -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..=most)
}

fn between(text: &str, least: f32, most: f32) -> Result<f32, String> {
    let number = text.parse().ok().filter(|number| (least..=most).contains(number));
    number.ok_or_else(|| format!("expected a number from {least} to {most}"))
}
