//! A trained model's card: what the trainer knows, and what only its user can say.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Deserialize;

use super::TrainError;
use super::error::at;
use super::export::Blueprint;
use super::recipe::Recipe;
use crate::formats::unmarked;
use crate::onnx::{Card, Generator, MODEL_FORMAT, model_name};
use crate::types::Modality;

/// The flags that edit a card.
#[derive(Debug, Clone, clap::Args)]
#[command(next_help_heading = "Model card")]
pub struct CardOptions {
    /// The name that requests pick the model by [default: custom-print, custom-photo, or custom- and a
    /// latent preset; for import: imported]
    #[arg(long, value_parser = model_name)]
    name: Option<String>,
    /// A JSON file with any of: description, data, licence, figures, limits
    #[arg(long, value_name = "FILE.json")]
    card: Option<PathBuf>,
}

/// The parts of a card that a user supplies.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CardText {
    #[serde(skip)]
    name: Option<String>,
    description: Option<String>,
    data: Option<String>,
    licence: Option<String>,
    figures: BTreeMap<String, f64>,
    limits: Option<Vec<String>>,
}

impl CardOptions {
    /// Reads the file, if one is named.
    pub fn read(&self) -> Result<CardText, TrainError> {
        let mut text = CardText::default();
        if let Some(path) = &self.card {
            let json = std::fs::read_to_string(path).map_err(at(path))?;
            text = serde_json::from_slice(unmarked(json.as_bytes()))
                .map_err(|cause| TrainError::CardText(path.clone(), cause))?;
        }
        Ok(CardText { name: self.name.clone(), ..text })
    }
}

impl CardText {
    /// The card, with what the user supplied in place of its own. Figures are added to its own.
    pub fn edit(self, card: Card) -> Card {
        Card {
            name: self.name.unwrap_or(card.name),
            description: self.description.unwrap_or(card.description),
            data: self.data.unwrap_or(card.data),
            licence: self.licence.unwrap_or(card.licence),
            figures: card.figures.into_iter().chain(self.figures).collect(),
            limits: self.limits.unwrap_or(card.limits),
            ..card
        }
    }
}

/// The card of a run. It claims only what the trainer knows.
pub fn run_card(recipe: &Recipe, blueprint: &Blueprint, images: usize) -> Card {
    let name = match (recipe.latent(), recipe.modality()) {
        (Some(_), _) => format!("custom-{}", recipe.preset),
        (None, Modality::Fingerprint) => "custom-print".into(),
        (None, Modality::Fingerphoto) => "custom-photo".into(),
    };
    let generator = blueprint.on_card(recipe.latent().and_then(|latent| latent.ppi));
    Card {
        data: format!("{images} images, whose source was not stated."),
        figures: [("training_images".into(), images as f64)].into(),
        ..bare_card(name, recipe.modality(), generator, recipe.command())
    }
}

/// The card of a model of which nothing else is known.
pub fn bare_card(name: String, modality: Modality, generator: Generator, command: String) -> Card {
    let pictures = match modality {
        Modality::Fingerprint => "contact prints",
        Modality::Fingerphoto => "fingerphotos",
    };
    let mut limits = vec!["Its realism and matching accuracy have not been measured.".into()];
    if generator != Generator::Guided {
        limits.push("It learnt whole images, and has not been checked for copies of them.".into());
    }
    Card {
        format: MODEL_FORMAT,
        name,
        modality,
        generator,
        description: format!("Draws synthetic {pictures} in the look of its training images."),
        data: "Not stated.".into(),
        licence: "Not stated. The terms of the training images may apply.".into(),
        command,
        figures: BTreeMap::new(),
        limits,
    }
}
