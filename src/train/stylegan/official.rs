//! Official weights: a network's `state_dict()` as safetensors, with `architecture` and `init_kwargs` in
//! the metadata.

use std::path::Path;

use super::alias_free::{AliasFree, CRITICAL_LAYERS, Variant};
use super::discriminator::{Discriminator, GROUP};
use super::lowpass::Lowpass;
use super::settings::Settings;
use super::{Channels, StyleGan};
use crate::train::TrainError;
use crate::train::error::at;
use crate::train::latent::{Latent, Signature};
use crate::train::network::{Named, Parameter};
use crate::train::tensor_file::TensorFile;
use crate::types::{Finger, Modality};

/// Limits on a file's settings, well above those of any published network.
const WIDEST: usize = 4096;
const DEEPEST: usize = 32;
const LARGEST_SIDE: usize = 1024;
/// How far a file's filter may be from ours: what half precision rounds away.
const FILTER_TOLERANCE: f64 = 2e-3;

/// The settings that generators and discriminators share.
struct Common {
    side: usize,
    colours: usize,
    classes: usize,
    channels: Channels,
    clamp: Option<f32>,
}

/// Reads a generator. `name_classes` gives a finger for each of that many classes, or says why it cannot.
pub fn read_generator(
    path: &Path,
    name_classes: impl FnOnce(usize) -> Result<Vec<Finger>, String>,
) -> Result<(StyleGan, Named), TrainError> {
    read(path, &["stylegan2", "stylegan3"], |architecture, mut settings, tensors| {
        let common = Common::take(&mut settings)?;
        let classes = name_classes(common.classes)?;
        let modality = match common.colours {
            1 => Modality::Fingerprint,
            3 => Modality::Fingerphoto,
            other => return Err(format!("it draws {other} channels, and not 1 or 3")),
        };
        let alias_free = (architecture == "stylegan3").then(|| variant(&mut settings)).transpose()?;
        let z = settings.count("z_dim", None, 1..=WIDEST)?;
        let mapping_layers = if alias_free.is_some() { 2 } else { 8 };
        let generator = StyleGan {
            signature: Signature { z, classes, truncation: true, modality, side: common.side },
            w: settings.count("w_dim", None, 1..=WIDEST)?,
            mapping_layers: settings.count("mapping_kwargs.num_layers", Some(mapping_layers), 1..=DEEPEST)?,
            channels: common.channels,
            clamp: common.clamp,
            alias_free,
        };
        settings.finish(false)?;
        let constants = alias_free.map(|variant| AliasFree::new(&generator, variant).constants());
        let weights = fitted(tensors, generator.learns(), &constants.unwrap_or_default())?;
        Ok((generator, weights))
    })
}

/// Reads a discriminator.
pub fn read_discriminator(path: &Path) -> Result<(Discriminator, Named), TrainError> {
    read(path, &["stylegan2-discriminator"], |_, mut settings, tensors| {
        let Common { side, colours, classes, channels, clamp } = Common::take(&mut settings)?;
        let group = settings.count("epilogue_kwargs.mbstd_group_size", Some(GROUP), 1..=WIDEST)?;
        settings.finish(true)?;
        let discriminator = Discriminator { side, colours, classes, channels, clamp, group };
        Ok((discriminator, fitted(tensors, discriminator.parameters(), &Named::new())?))
    })
}

fn read<T>(
    path: &Path,
    architectures: &[&str],
    interpret: impl FnOnce(&str, Settings, Named) -> Result<T, String>,
) -> Result<T, TrainError> {
    let bytes = std::fs::read(path).map_err(at(path))?;
    let network = TensorFile::parse(&bytes).and_then(|TensorFile { metadata, tensors }| {
        let entry = |key: &str| metadata.get(key).ok_or_else(|| format!("its metadata has no {key}"));
        let architecture = entry("architecture")?.as_str();
        if !architectures.contains(&architecture) {
            return Err(format!(
                "its architecture is {architecture:?}, and not {}",
                architectures.join(" or ")
            ));
        }
        interpret(architecture, Settings::parse(entry("init_kwargs")?)?, tensors)
    });
    network.map_err(|why| TrainError::Weights(path.into(), why))
}

impl Common {
    fn take(settings: &mut Settings) -> Result<Common, String> {
        let side = settings.count("img_resolution", None, 16..=LARGEST_SIDE)?;
        if !side.is_power_of_two() {
            return Err(format!("its img_resolution is {side}, and not a power of two"));
        }
        let Channels { base, most } = Channels::PUBLISHED;
        Ok(Common {
            side,
            colours: settings.count("img_channels", None, 1..=WIDEST)?,
            classes: settings.count("c_dim", None, 0..=Finger::ALL.len())?,
            channels: Channels {
                base: settings.count("channel_base", Some(base), side..=WIDEST * LARGEST_SIDE)?,
                most: settings.count("channel_max", Some(most), 1..=WIDEST)?,
            },
            clamp: settings.take("conv_clamp", Some(Some(256.0)))?,
        })
    }
}

fn variant(settings: &mut Settings) -> Result<Variant, String> {
    Ok(Variant {
        layers: settings.count("num_layers", Some(14), CRITICAL_LAYERS + 2..=DEEPEST)?,
        kernel: settings.count("conv_kernel", Some(3), 1..=3)?,
        radial: settings.take("use_radial_filters", Some(false))?,
    })
}

/// The tensors for `parameters`. Any other must be one of the network's constants.
fn fitted(mut tensors: Named, parameters: Vec<Parameter>, constants: &Named) -> Result<Named, String> {
    let mut weights = Named::new();
    for Parameter { name, shape, .. } in parameters {
        let tensor =
            tensors.remove(&name).ok_or_else(|| format!("it lacks the tensor {name}, of shape {shape:?}"))?;
        if tensor.size() != shape {
            return Err(format!("{name} has shape {:?}, and its settings call for {shape:?}", tensor.size()));
        }
        if tensor.isfinite().all().int64_value(&[]) == 0 {
            return Err(format!("{name} holds a value that is not finite"));
        }
        weights.insert(name, tensor);
    }
    let binomial = Lowpass::binomial().square();
    for (name, tensor) in tensors {
        let shape = tensor.size();
        let constant =
            if name.ends_with(".resample_filter") { Some(&binomial) } else { constants.get(&name) };
        let constant =
            constant.ok_or_else(|| format!("{name}, of shape {shape:?}, has no place in the network"))?;
        if shape != constant.size() || !tensor.allclose(constant, 0.0, FILTER_TOLERANCE, false) {
            return Err(format!(
                "{name}, of shape {shape:?}, is not the constant that its settings call for"
            ));
        }
    }
    Ok(weights)
}
