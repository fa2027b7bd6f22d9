//! The networks that a StyleGAN run starts with: a preset's, or those in the user's files.

use std::path::Path;

use super::alias_free::Variant;
use super::discriminator::{Discriminator, GROUP};
use super::game::StyleGame;
use super::official::{read_discriminator, read_generator};
use super::{Channels, StyleGan};
use crate::dataset::ImageSet;
use crate::imaging::Random;
use crate::train::TrainError;
use crate::train::fit::Trainer;
use crate::train::latent::{Latent, LatentTrainer, Pictures, Players, Signature};
use crate::train::machine::Machine;
use crate::train::network::{Named, Weights};
use crate::train::recipe::{LatentRecipe, Preset, Recipe, StyleRecipe, Widths};
use crate::types::Finger;

/// Reads the images, and starts both networks.
pub fn trainer(
    recipe: &Recipe,
    options: &StyleRecipe,
    images: &ImageSet,
    machine: Machine,
) -> Result<impl Trainer + use<>, TrainError> {
    let LatentRecipe { size: side, modality, .. } = options.latent;
    let pictures = Pictures::load(images, recipe, side, options.conditional)?;
    let signature = Signature { z: 0, classes: pictures.classes.clone(), truncation: true, modality, side };
    let shape = (side, signature.channels(), signature.classes.len());

    let (generator, generator_values) = match &options.start_from {
        None => (preset_generator(recipe.preset, options.widths == Some(Widths::Published), signature), None),
        Some(path) => {
            // The run's fingers replace these once their number is known to fit.
            let (mut generator, values) = read_generator(path, |count| Ok(Finger::ALL[..count].into()))?;
            let found = &mut generator.signature;
            require_shape(path, (found.side, found.channels(), found.classes.len()), shape)?;
            found.classes = signature.classes;
            if preset_of(&generator) != recipe.preset {
                let why = format!("it is a generator for {}", preset_of(&generator));
                return Err(TrainError::Weights(path.clone(), why));
            }
            (generator, Some(values))
        }
    };
    let (discriminator, discriminator_values) = match &options.critic_from {
        None => (discriminator_for(&generator), None),
        Some(path) => {
            let (discriminator, values) = read_discriminator(path)?;
            require_shape(path, (discriminator.side, discriminator.colours, discriminator.classes), shape)?;
            (discriminator, Some(values))
        }
    };

    let mut random = Random::new("starting weights", &[recipe.seed]);
    let mut weights = |parameters, values: Option<Named>| {
        let mut weights = Weights::new(parameters, &mut random, machine.device);
        if let Some(values) = values {
            weights.assign(&values);
        }
        weights
    };
    let starts = (
        weights(generator.learns(), generator_values),
        weights(discriminator.parameters(), discriminator_values),
    );
    let game = StyleGame::new(generator, discriminator, recipe, options, machine.device);
    let (generator, critic) = game.learners(starts.0, starts.1);
    Ok(LatentTrainer::new(game, Players { generator, critic, machine }, pictures, recipe))
}

/// A preset's generator. It sets the signature's `z`.
fn preset_generator(preset: Preset, published: bool, signature: Signature) -> StyleGan {
    let (side, is_alias_free) = (signature.side, preset != Preset::Stylegan2Ada);
    // A slim network ends in 16 channels. StyleGAN3's layers are never small, so it has fewer and narrower.
    let slim = Channels { base: 16 * side, most: if is_alias_free { side.clamp(32, 128) } else { 128 } };
    let (Channels { base, most }, w, layers) =
        if published { (Channels::PUBLISHED, 512, 14) } else { (slim, 128, 2 * side.ilog2() as usize - 4) };
    // R has 1x1 kernels, and twice the channels to make up for them.
    let radial = preset == Preset::Stylegan3R;
    let (kernel, factor) = if radial { (1, 2) } else { (3, 1) };
    StyleGan {
        signature: Signature { z: w, ..signature },
        w,
        mapping_layers: if published && !is_alias_free { 8 } else { 2 },
        channels: Channels { base: base * factor, most: most * factor },
        clamp: None,
        alias_free: is_alias_free.then_some(Variant { layers, kernel, radial }),
    }
}

fn preset_of(generator: &StyleGan) -> Preset {
    match generator.alias_free {
        None => Preset::Stylegan2Ada,
        Some(Variant { radial: false, .. }) => Preset::Stylegan3T,
        Some(Variant { radial: true, .. }) => Preset::Stylegan3R,
    }
}

/// A discriminator as wide as the generator, or as StyleGAN3-R's would be with 3x3 kernels.
fn discriminator_for(generator: &StyleGan) -> Discriminator {
    let StyleGan { signature, channels: Channels { base, most }, .. } = generator;
    let factor = if preset_of(generator) == Preset::Stylegan3R { 2 } else { 1 };
    Discriminator {
        side: signature.side,
        colours: signature.channels(),
        classes: signature.classes.len(),
        channels: Channels { base: signature.side.max(base / factor), most: most.div_ceil(factor) },
        clamp: None,
        group: GROUP,
    }
}

/// Refuses a file whose side, channels or classes are not the run's.
fn require_shape(
    path: &Path,
    found: (usize, usize, usize),
    wanted: (usize, usize, usize),
) -> Result<(), TrainError> {
    if found == wanted {
        return Ok(());
    }
    let [found, wanted] = [found, wanted].map(|(side, channels, classes)| {
        format!("{side}x{side} with {channels} channels and {classes} classes")
    });
    let why =
        format!("it is for {found}, and this run is {wanted} (see --size, --modality and --conditional)");
    Err(TrainError::Weights(path.into(), why))
}
