//! The options that decide what a run learns. A run keeps them from its first step to its last.

mod flags;

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

pub use flags::{RecipeFlags, resolution, up_to};

use crate::types::Modality;

/// A family of generators, with its losses.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Preset {
    /// A renderer of grey contact prints, with dark ridges on light paper
    GuidedPrint,
    /// A renderer of colour fingerphotos
    GuidedPhoto,
    /// A DCGAN with an instance-norm critic and the WGAN-GP loss
    EadcGan,
    /// Its baseline: a DCGAN with batch norm and the cross-entropy loss
    AdcGan,
    /// StyleGAN2 with adaptive augmentation
    Stylegan2Ada,
    /// The alias-free StyleGAN whose detail follows translations
    Stylegan3T,
    /// The alias-free StyleGAN whose detail follows rotations too
    Stylegan3R,
}

/// Everything but the images that decides a run's weights. Each field, in the nested types too, is
/// named like its flag and described there.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Recipe {
    pub preset: Preset,
    pub steps: u64,
    pub seed: u64,
    pub max_images: usize,
    pub batch: usize,
    pub learning_rate: f32,
    #[serde(flatten)]
    pub family: Family,
}

/// The options that only some presets have.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Family {
    Guided(GuidedRecipe),
    Dcgan(DcganRecipe),
    Style(StyleRecipe),
}

/// The options of `guided-print` and `guided-photo`.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct GuidedRecipe {
    pub ppi: u32,
    pub width: usize,
    pub blocks: usize,
    pub fidelity: f32,
}

/// The options of every latent preset.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct LatentRecipe {
    pub size: usize,
    pub modality: Modality,
    pub ppi: Option<u32>,
    pub average_kimg: f32,
}

/// The options of `eadc-gan` and `adc-gan`.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct DcganRecipe {
    #[serde(flatten)]
    pub latent: LatentRecipe,
    pub width: usize,
    /// None if it is the generator's.
    pub critic_width: Option<usize>,
    pub critic_norm: Norm,
    pub critic_steps: usize,
    pub gradient_penalty: f32,
}

/// The options of the StyleGANs.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct StyleRecipe {
    #[serde(flatten)]
    pub latent: LatentRecipe,
    /// None if the file in `start_from` decides them.
    pub widths: Option<Widths>,
    pub conditional: bool,
    pub r1: f32,
    pub ada_target: f32,
    pub start_from: Option<PathBuf>,
    pub critic_from: Option<PathBuf>,
}

/// What a DCGAN's critic normalises its layers over.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Norm {
    /// Each picture
    Instance,
    /// The whole batch
    Batch,
    /// Nothing
    None,
}

/// The size of a StyleGAN's layers.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Widths {
    /// Small enough for a CPU
    Slim,
    /// As in the papers
    Published,
}

impl Recipe {
    /// The options that latent presets share, if this is one.
    pub fn latent(&self) -> Option<&LatentRecipe> {
        match &self.family {
            Family::Guided(_) => None,
            Family::Dcgan(DcganRecipe { latent, .. }) | Family::Style(StyleRecipe { latent, .. }) => {
                Some(latent)
            }
        }
    }

    /// The kind of picture that it learns.
    pub fn modality(&self) -> Modality {
        match self.latent() {
            Some(latent) => latent.modality,
            None if self.preset == Preset::GuidedPhoto => Modality::Fingerphoto,
            None => Modality::Fingerprint,
        }
    }

    /// The command that repeats the run, with placeholders for its paths.
    pub fn command(&self) -> String {
        let mut public = self.clone();
        if let Family::Style(style) = &mut public.family {
            style.start_from = style.start_from.take().map(|_| "GENERATOR".into());
            style.critic_from = style.critic_from.take().map(|_| "DISCRIMINATOR".into());
        }
        format!("ridgesmith-train fit {} --data DATA --out RUN", public.arguments().join(" "))
    }

    /// How it differs from `other`, if it does: its own arguments, or else those that it lacks.
    pub fn difference(&self, other: &Recipe) -> Option<String> {
        let only = |one: &Recipe, other: &Recipe| {
            let (mut own, others) = (one.arguments(), other.arguments());
            own.retain(|argument| !others.contains(argument));
            (!own.is_empty()).then(|| own.join(" "))
        };
        only(self, other).or_else(|| only(other, self).map(|added| format!("no {added}")))
    }

    fn arguments(&self) -> Vec<String> {
        [self.preset.to_string()].into_iter().chain(as_flags(self)).collect()
    }
}

/// `--name value` for each field that has a value, but the preset.
fn as_flags(options: &impl Serialize) -> Vec<String> {
    // By way of text, because `to_value` would widen 0.001 to 0.0010000000474974513.
    let json = serde_json::to_string(options).expect("options are plain data");
    let fields: Map<String, Value> = serde_json::from_str(&json).expect("options are an object");
    let flag = |(name, value): (String, Value)| match value {
        Value::Null => None,
        Value::String(word) => Some(format!("--{name} {word}")),
        number => Some(format!("--{name} {number}")),
    };
    fields.into_iter().filter(|(name, _)| name != "preset").filter_map(flag).collect()
}
