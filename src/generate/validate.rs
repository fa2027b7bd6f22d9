//! The checks that options go through, and the error that names the one at fault.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::sync::Arc;

use super::list::unknown_word;
use super::{List, Options};
use crate::capture::Condition;
use crate::enhance::{Pipeline, Settings};
use crate::onnx::{Card, Generator};
use crate::runtime::{Catalog, Model};
use crate::types::{Finger, Modality};

/// The finger that a request gets if it names none, and the model knows it.
const DEFAULT_FINGER: Finger = Finger::RightIndex;
const NO_CLASSES: &str = "has no finger classes";
pub(super) const NO_TRUTH: &str = "is a latent model, and does not know the minutiae of what it draws";

/// An option that is out of range, or that cannot be honoured.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{field}: {reason}")]
pub struct OptionError {
    /// The option's name.
    pub field: String,
    /// What is wrong with it.
    pub reason: String,
    /// Whether the option is sound in itself, and only at odds with the models that are loaded.
    pub conflict: bool,
}

impl OptionError {
    /// A complaint about one option.
    pub fn new(field: impl ToString, reason: impl ToString) -> OptionError {
        OptionError { field: field.to_string(), reason: reason.to_string(), conflict: false }
    }
}

impl Options {
    /// The names of the options that a model honours.
    pub fn honoured_by(card: &Card) -> Vec<String> {
        // A latent model accepts these, but only at the one value that it has anyway.
        let is_fixed = |name: &str| {
            card.generator != Generator::Guided && ["impressions", "first_impression", "size"].contains(&name)
        };
        Options::names().into_iter().filter(|name| refusal(name, card).is_none() && !is_fixed(name)).collect()
    }

    /// The model that the options ask for, provided that it honours them all.
    pub(super) fn pick_model(
        &self,
        modality: Modality,
        catalog: &Catalog,
    ) -> Result<Arc<Model>, OptionError> {
        let fits = |model: &&Arc<Model>| model.card.modality == modality;
        let model = match &self.model {
            None => catalog.default_for(modality),
            Some(name) => catalog.named(name).filter(fits).ok_or_else(|| {
                let known: Vec<_> =
                    catalog.models().iter().filter(fits).map(|model| &*model.card.name).collect();
                OptionError::new("model", format!("{}, the {modality} models", unknown_word(name, &known)))
            })?,
        };
        let Model { card, version, .. } = &**model;
        if let Some(wanted) = self.model_version.as_ref().filter(|&wanted| wanted != version) {
            let reason = format!("`{wanted}` is not loaded; {} is at version {version}", card.name);
            return Err(OptionError { conflict: true, ..OptionError::new("model_version", reason) });
        }
        // Any model can leave the truth out.
        let asked = Options { truth: self.truth.filter(|&truth| truth), ..self.clone() };
        match asked.given().keys().find_map(|name| Some((name, refusal(name, card)?))) {
            Some((name, reason)) => Err(OptionError::new(name, format!("{} {reason}", card.name))),
            None => Ok(model.clone()),
        }
    }
}

/// The fingers that a request gets from a model: those in the list, or else the default. A model without
/// classes has one finger, which is unknown. `field` is the option that holds the list.
pub(super) fn fingers(
    field: &str,
    list: Option<&List<Finger>>,
    card: &Card,
) -> Result<Vec<Option<Finger>>, OptionError> {
    let mut known = card.generator.classes().to_vec();
    known.sort();
    let refuse = |reason: &str| Err(OptionError::new(field, format!("{} {reason}", card.name)));
    match list {
        None => Ok(vec![known.iter().find(|&&finger| finger == DEFAULT_FINGER).or(known.first()).copied()]),
        Some(_) if known.is_empty() => refuse(NO_CLASSES),
        Some(List::Keyword) => Ok(known.into_iter().map(Some).collect()),
        Some(List::Of(named)) if named.is_empty() => {
            Err(OptionError::new(field, "must name at least one finger"))
        }
        Some(List::Of(named)) if named.iter().all(|finger| known.contains(finger)) => {
            Ok(named.iter().copied().map(Some).collect())
        }
        Some(List::Of(_)) => refuse(&format!(
            "knows only {}",
            known.iter().map(Finger::to_string).collect::<Vec<_>>().join(", ")
        )),
    }
}

/// An option about impressions, within its range. A latent model allows only the range's start.
pub(super) fn impression_option(
    field: &str,
    value: Option<u32>,
    range: RangeInclusive<u32>,
    card: &Card,
) -> Result<u32, OptionError> {
    let default = *range.start();
    let value = within(field, value.unwrap_or(default), range)?;
    if value != default && card.generator != Generator::Guided {
        let reason =
            format!("must be {default}: {} is a latent model, and cannot draw a finger twice", card.name);
        return Err(OptionError::new(field, reason));
    }
    Ok(value)
}

/// Why a model cannot honour an option, if it cannot.
fn refusal(option: &str, card: &Card) -> Option<&'static str> {
    if let Generator::Latent { classes, truncation, .. } = &card.generator {
        match option {
            "truncation" => return (!truncation).then_some("has no truncation: its graph takes no `psi`"),
            "truth" => return Some(NO_TRUTH),
            "fingers" if classes.is_empty() => return Some(NO_CLASSES),
            _ if ["pattern", "quality", "skin_tone"].contains(&option)
                || option.parse::<Condition>().is_ok() =>
            {
                return Some("is a latent model, and this option is for guided ones");
            }
            _ => {}
        }
    }
    let applies = match option {
        "truncation" => return Some("is a guided model, and this option is for latent ones"),
        "size" => card.modality == Modality::Fingerprint,
        "skin_tone" | "mirror" => card.modality == Modality::Fingerphoto,
        other => other.parse().ok().is_none_or(|condition: Condition| condition.applies_to(card.modality)),
    };
    (!applies).then_some(match card.modality {
        Modality::Fingerprint => "makes prints, and this option is for photos",
        Modality::Fingerphoto => "makes photos, and this option is for prints",
    })
}

/// The value, if it is in the range. NaN never is.
pub(super) fn within<T>(field: impl ToString, value: T, range: RangeInclusive<T>) -> Result<T, OptionError>
where
    T: PartialOrd + Display,
{
    let outside = || OptionError::new(field, format!("must be from {} to {}", range.start(), range.end()));
    range.contains(&value).then_some(value).ok_or_else(outside)
}

/// The enhancement options, as a user gave them.
pub(super) struct Tuning {
    pub clahe_clip: Option<f32>,
    pub clahe_tiles: Option<u32>,
    pub mirror: Option<bool>,
}

impl Tuning {
    /// The settings, with defaults for what was left out.
    pub fn settings(&self) -> Result<Settings, OptionError> {
        let default = Settings::default();
        let clip = self.clahe_clip.unwrap_or(default.clahe_clip);
        let tiles = self.clahe_tiles.unwrap_or(default.clahe_tiles);
        Ok(Settings {
            clahe_clip: within("clahe_clip", clip, Settings::CLIP_RANGE)?,
            clahe_tiles: within("clahe_tiles", tiles, Settings::TILES_RANGE)?,
            mirror: self.mirror.unwrap_or(default.mirror),
        })
    }

    /// Refuses a setting that none of the pipelines would use.
    pub fn check_used_by(&self, pipelines: &[Pipeline]) -> Result<(), OptionError> {
        let clahe = [self.clahe_clip.and(Some("clahe_clip")), self.clahe_tiles.and(Some("clahe_tiles"))];
        if let Some(field) = clahe.into_iter().flatten().next().filter(|_| !use_clahe(pipelines)) {
            return Err(OptionError::new(field, "has no effect without `clahe` or `clahe_denoise`"));
        }
        if self.mirror == Some(true) && pipelines.is_empty() {
            return Err(OptionError::new(
                "mirror",
                "flips only processed photos, and `enhance` asks for none",
            ));
        }
        Ok(())
    }
}

/// Whether any of the pipelines has a CLAHE step.
pub(super) fn use_clahe(pipelines: &[Pipeline]) -> bool {
    pipelines.iter().any(|&pipeline| pipeline != Pipeline::Grayscale)
}
