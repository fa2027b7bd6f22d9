//! The flags that make a recipe, and each preset's defaults.

use std::path::PathBuf;

use clap::builder::{RangedI64ValueParser, RangedU64ValueParser};
use serde::Serialize;

use super::{
    DcganRecipe, Family, GuidedRecipe, LatentRecipe, Norm, Preset, Recipe, StyleRecipe, Widths, as_flags,
};
use crate::train::TrainError;
use crate::types::{Modality, Ppi};

const MOST_IMAGES: usize = 100_000;
const SIZES: [usize; 6] = [16, 32, 64, 128, 256, 512];
const LATENT: &str = "Latent presets";
const DCGAN: &str = "eadc-gan and adc-gan";
const STYLE: &str = "StyleGAN presets";

/// What the user asks for. The preset fills in the rest.
#[derive(Debug, Clone, Serialize, clap::Args)]
#[serde(rename_all = "kebab-case")]
pub struct RecipeFlags {
    /// What to train
    preset: Preset,
    /// Training steps, of one batch each [default: 30000; eadc-gan and adc-gan: 20000]
    #[arg(long, value_parser = clap::value_parser!(u64).range(..=1_000_000_000))]
    steps: Option<u64>,
    /// Decides the starting weights, the choice of images and every batch [default: 0]
    #[arg(long)]
    seed: Option<u64>,
    /// Guided: the resolution of the images, which are rescaled to 500 ppi [default: 500]. Latent: their
    /// resolution at --size, for the model to state [default: unknown]
    #[arg(long, value_parser = resolution())]
    ppi: Option<u32>,
    /// The most images to hold in memory. A larger set is sampled by --seed [default: 1000; latent: 100000]
    #[arg(long, value_parser = up_to(MOST_IMAGES as u64))]
    max_images: Option<usize>,
    /// Patches or images in each step [default: 8; eadc-gan and adc-gan: 64; StyleGANs: 16]
    #[arg(long, value_parser = up_to(1024))]
    batch: Option<usize>,
    /// Channels in a renderer's hidden layers, or a DCGAN's outermost. Multiples of 16 run fastest
    /// [default: 32]
    #[arg(long, value_parser = up_to(256))]
    width: Option<usize>,
    /// The generator's learning rate. The critic's follows it [default: 0.0005; eadc-gan and adc-gan:
    /// 0.0002; StyleGANs: 0.0025]
    #[arg(long, value_parser = |text: &str| between(text, 1e-6, 0.1))]
    learning_rate: Option<f32>,

    /// Residual layers in the renderer [default: 3]
    #[arg(long, value_parser = up_to(8), help_heading = "Guided presets")]
    blocks: Option<usize>,
    /// The weight of the L1 loss. More keeps closer to the guide, and less leaves more to texture
    /// [default: 2]
    #[arg(long, value_parser = |text: &str| between(text, 0.0, 100.0), help_heading = "Guided presets")]
    fidelity: Option<f32>,

    /// The side that images are resized to: 16, 32, 64, 128, 256 or 512 [default: 128; adc-gan: 64]
    #[arg(long, value_parser = size, help_heading = LATENT)]
    size: Option<usize>,
    /// fingerprint (grey) or fingerphoto (colour) [default: fingerprint; StyleGANs: fingerphoto]
    #[arg(long, help_heading = LATENT)]
    modality: Option<Modality>,
    /// The half-life of the exported weights' running average, in thousands of images [default: 0, for
    /// none; StyleGANs: 10]
    #[arg(long, value_parser = |text: &str| between(text, 0.0, 1e4), help_heading = LATENT)]
    average_kimg: Option<f32>,

    /// Channels in the critic's outermost layer [default: --width]
    #[arg(long, value_parser = up_to(256), help_heading = DCGAN)]
    critic_width: Option<usize>,
    /// What the critic normalises over [default: instance; adc-gan: batch]
    #[arg(long, help_heading = DCGAN)]
    critic_norm: Option<Norm>,
    /// The critic's steps for each one of the generator's [default: 5; adc-gan: 1]
    #[arg(long, value_parser = up_to(100), help_heading = DCGAN)]
    critic_steps: Option<usize>,
    /// λ, the weight of the gradient penalty [default: 10; adc-gan: 0]
    #[arg(long, value_parser = |text: &str| between(text, 0.0, 1e3), help_heading = DCGAN)]
    gradient_penalty: Option<f32>,

    /// The size of the networks [default: slim]
    #[arg(long, conflicts_with = "start_from", help_heading = STYLE)]
    widths: Option<Widths>,
    /// Learn one class for each finger, if the images have labels [default: true]
    #[arg(long, help_heading = STYLE)]
    conditional: Option<bool>,
    /// γ, the weight of the R1 penalty [default: 0.0002 x size x size / batch]
    #[arg(long, value_parser = |text: &str| between(text, 0.0, 1e3), help_heading = STYLE)]
    r1: Option<f32>,
    /// Augmentation grows while the mean sign of real images' scores is above this. 1 turns it off
    /// [default: 0.6]
    #[arg(long, value_parser = |text: &str| between(text, 0.0, 1.0), help_heading = STYLE)]
    ada_target: Option<f32>,
    /// Start from this generator, in the format that `import` reads
    #[arg(long, value_name = "FILE.safetensors", value_parser = text_path, help_heading = STYLE)]
    start_from: Option<PathBuf>,
    /// Start from this discriminator, in the same format
    #[arg(long, value_name = "FILE.safetensors", value_parser = text_path, help_heading = STYLE)]
    critic_from: Option<PathBuf>,
}

impl RecipeFlags {
    /// The recipe. Each flag is taken as it is used, and one that is left over is refused.
    pub fn recipe(mut self) -> Result<Recipe, TrainError> {
        let (steps, max_images, batch, learning_rate) = match self.preset {
            Preset::GuidedPrint | Preset::GuidedPhoto => (30_000, 1000, 8, 0.0005),
            Preset::EadcGan | Preset::AdcGan => (20_000, MOST_IMAGES, 64, 0.0002),
            Preset::Stylegan2Ada | Preset::Stylegan3T | Preset::Stylegan3R => {
                (30_000, MOST_IMAGES, 16, 0.0025)
            }
        };
        let batch = self.batch.take().unwrap_or(batch);
        let recipe = Recipe {
            preset: self.preset,
            steps: self.steps.take().unwrap_or(steps),
            seed: self.seed.take().unwrap_or(0),
            max_images: self.max_images.take().unwrap_or(max_images),
            batch,
            learning_rate: self.learning_rate.take().unwrap_or(learning_rate),
            family: match self.preset {
                Preset::GuidedPrint | Preset::GuidedPhoto => self.guided(),
                Preset::EadcGan => self.dcgan(128, Norm::Instance, 5, 10.0),
                Preset::AdcGan => self.dcgan(64, Norm::Batch, 1, 0.0),
                Preset::Stylegan2Ada | Preset::Stylegan3T | Preset::Stylegan3R => self.style(batch),
            },
        };
        match as_flags(&self).pop() {
            Some(flag) => Err(TrainError::ForeignFlag(flag, self.preset.to_string())),
            None => Ok(recipe),
        }
    }

    fn guided(&mut self) -> Family {
        Family::Guided(GuidedRecipe {
            ppi: self.ppi.take().unwrap_or(Ppi::STANDARD.0),
            width: self.width.take().unwrap_or(32),
            blocks: self.blocks.take().unwrap_or(3),
            fidelity: self.fidelity.take().unwrap_or(2.0),
        })
    }

    fn latent(&mut self, size: usize, modality: Modality, average_kimg: f32) -> LatentRecipe {
        LatentRecipe {
            size: self.size.take().unwrap_or(size),
            modality: self.modality.take().unwrap_or(modality),
            ppi: self.ppi.take(),
            average_kimg: self.average_kimg.take().unwrap_or(average_kimg),
        }
    }

    fn dcgan(&mut self, size: usize, norm: Norm, critic_steps: usize, penalty: f32) -> Family {
        Family::Dcgan(DcganRecipe {
            latent: self.latent(size, Modality::Fingerprint, 0.0),
            width: self.width.take().unwrap_or(32),
            critic_width: self.critic_width.take(),
            critic_norm: self.critic_norm.take().unwrap_or(norm),
            critic_steps: self.critic_steps.take().unwrap_or(critic_steps),
            gradient_penalty: self.gradient_penalty.take().unwrap_or(penalty),
        })
    }

    fn style(&mut self, batch: usize) -> Family {
        let latent = self.latent(128, Modality::Fingerphoto, 10.0);
        Family::Style(StyleRecipe {
            latent,
            widths: self.widths.take().or(self.start_from.is_none().then_some(Widths::Slim)),
            conditional: self.conditional.take().unwrap_or(true),
            // The ADA paper's rule of thumb.
            r1: self.r1.take().unwrap_or(0.0002 * latent.size.pow(2) as f32 / batch as f32),
            ada_target: self.ada_target.take().unwrap_or(0.6),
            start_from: self.start_from.take(),
            critic_from: self.critic_from.take(),
        })
    }
}

/// Parses a count from 1 to `most`.
pub fn up_to(most: u64) -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..=most)
}

/// Parses a resolution in pixels per inch.
pub fn resolution() -> RangedI64ValueParser<u32> {
    RangedI64ValueParser::new().range(100..=10_000)
}

fn between(text: &str, least: f32, most: f32) -> Result<f32, String> {
    let number = text.parse().ok().filter(|number| (least..=most).contains(number));
    number.ok_or_else(|| format!("expected a number from {least} to {most}"))
}

fn size(text: &str) -> Result<usize, String> {
    text.parse().ok().filter(|size| SIZES.contains(size)).ok_or_else(|| format!("expected one of {SIZES:?}"))
}

/// A recipe is saved as JSON, so its paths must be Unicode, which clap checks for a parser of text.
fn text_path(text: &str) -> Result<PathBuf, String> {
    Ok(text.into())
}
