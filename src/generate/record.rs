//! `request.json`: what a dataset was made from, which is enough to make it again.

use std::fmt;

use serde_json::{Map, Value};

use super::validate::use_clahe;
use super::{List, OptionError, Options, Recipe, Request, Variant};
use crate::formats::unmarked;
use crate::types::Modality;

/// The version of a dataset's layout. 2 added `pairs.csv` and `SHA256SUMS`.
const DATASET_FORMAT: u64 = 2;

// The fields that are not options.
const FORMAT: &str = "dataset_format";
const RELEASE: &str = "release";
const MODALITY: &str = "modality";

/// The contents of a `request.json`. It displays as JSON.
#[derive(Debug, Clone)]
pub struct Record(Map<String, Value>);

/// Why a `request.json` cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum RecordError {
    /// Windows PowerShell saves text that way.
    #[error("it is in UTF-16; save it as UTF-8")]
    Utf16,
    /// It is something else, or was broken in editing.
    #[error("not a JSON object: {0}")]
    Malformed(#[from] serde_json::Error),
    /// A later release wrote it.
    #[error("its {FORMAT} is {0}, and this release knows up to {DATASET_FORMAT}; use a newer ridgesmith")]
    Newer(Value),
}

impl Record {
    /// The file's name in a dataset.
    pub const FILE: &str = "request.json";

    /// Reads the file, with or without the byte-order mark that Windows tools write.
    pub fn parse(bytes: &[u8]) -> Result<Record, RecordError> {
        if matches!(bytes, [0xff, 0xfe, ..] | [0xfe, 0xff, ..]) {
            return Err(RecordError::Utf16);
        }
        let fields: Map<_, _> = serde_json::from_slice(unmarked(bytes))?;
        match fields.get(FORMAT) {
            Some(format) if format.as_u64().is_none_or(|format| format > DATASET_FORMAT) => {
                Err(RecordError::Newer(format.clone()))
            }
            _ => Ok(Record(fields)),
        }
    }

    /// The options that it records.
    pub fn options(&self) -> Result<Options, OptionError> {
        let mut options = self.0.clone();
        options.retain(|name, _| ![FORMAT, RELEASE, MODALITY].contains(&name.as_str()));
        Options::from_object(options)
    }

    /// The kind of picture. A file that holds only options does not say.
    pub fn modality(&self) -> Result<Option<Modality>, OptionError> {
        let modality = self.0.get(MODALITY).cloned().map(serde_json::from_value).transpose();
        modality.map_err(|reason| OptionError::new(MODALITY, reason))
    }

    /// The release of ridgesmith that wrote it.
    pub fn release(&self) -> Option<&str> {
        self.0.get(RELEASE)?.as_str()
    }

    /// How its data differs from the other record's, such as "`count` 5", or nothing if it does not.
    pub fn difference(&self, other: &Record) -> Option<String> {
        let names = self.0.keys().chain(other.0.keys()).filter(|&name| name != RELEASE);
        let differing = names.filter(|&name| self.0.get(name) != other.0.get(name));
        // A drawn seed differs by itself, so any other name says more.
        let name = differing.min_by_key(|&name| name == "seed")?;
        Some(self.0.get(name).map_or_else(|| format!("no `{name}`"), |value| format!("`{name}` {value}")))
    }
}

impl fmt::Display for Record {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        Value::from(self.0.clone()).fmt(formatter)
    }
}

impl Request {
    /// The release, the modality, and options that give the same samples again even if a default changes.
    pub fn record(&self) -> Record {
        let recipe = self.recipe();
        let Recipe { model, frame, settings, variants, truth, .. } = &**recipe;
        let pipelines = recipe.pipelines();
        let options = Options {
            model: Some(model.card.name.clone()),
            model_version: Some(model.version.clone()),
            seed: Some(self.seeds.start),
            count: Some(self.people() as u32),
            fingers: self.fingers.iter().copied().collect::<Option<_>>().map(List::Of),
            impressions: Some(self.impressions.len() as u32),
            first_impression: Some(self.impressions.start),
            size: (model.card.modality == Modality::Fingerprint).then_some(frame.side()),
            quality: recipe.is_guided().then_some(recipe.quality),
            truncation: recipe.truncation,
            clahe_clip: use_clahe(&pipelines).then_some(settings.clahe_clip),
            clahe_tiles: use_clahe(&pipelines).then_some(settings.clahe_tiles),
            mirror: (model.card.modality == Modality::Fingerphoto).then_some(settings.mirror),
            enhance: Some(List::Of(pipelines)),
            raw: (!variants.contains(&Variant::Raw)).then_some(false),
            format: Some(recipe.format),
            truth: truth.then_some(true),
            ..self.given.clone()
        };
        let mut fields = options.given();
        fields.insert(FORMAT.into(), DATASET_FORMAT.into());
        fields.insert(RELEASE.into(), env!("CARGO_PKG_VERSION").into());
        fields.insert(MODALITY.into(), model.card.modality.to_string().into());
        Record(fields)
    }
}
