//! The model card, which travels inside a model's ONNX metadata.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::types::{Finger, Modality};

/// The key of the ONNX metadata entry that holds the card as JSON.
pub const CARD_KEY: &str = "ridgesmith.card";
/// The version of the exported-model format: the card's fields and the graph's inputs and outputs.
pub const MODEL_FORMAT: u32 = 1;

/// What a model is, where it came from, and how far it can be trusted.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Card {
    /// The version of the exported-model format.
    pub format: u32,
    /// The name that requests use.
    pub name: String,
    /// The kind of picture that it makes.
    pub modality: Modality,
    /// What its graph takes.
    #[serde(flatten)]
    pub generator: Generator,
    /// One sentence on what it draws.
    pub description: String,
    /// What it was trained on, with credit.
    pub data: String,
    /// The terms of the weights.
    pub licence: String,
    /// The command that made it.
    pub command: String,
    /// Measurements, by name.
    pub figures: BTreeMap<String, f64>,
    /// What it is not good for.
    pub limits: Vec<String>,
}

/// The kinds of generator.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Generator {
    /// Turns a guide into a picture. It takes `fine` `[N, 2, H, W]`, `coarse` `[N, C + 2, H/4, W/4]` and
    /// `noise` `[N, 6, H/4, W/4]`, and returns `image` `[N, C, H, W]`, nominally in -1..1.
    Guided,
    /// Turns noise into a picture. It takes `z` `[N, Z]`, `c` `[N, classes]` if it has classes and `psi` `[1]`
    /// if it has truncation, and returns `image` `[N, C, side, side]`, nominally in -1..1.
    Latent {
        /// The length of `z`.
        z: usize,
        /// The picture's width and height in pixels, or the longer of the two if they differ.
        side: u32,
        /// The finger that each place in the one-hot `c` stands for. Empty if the graph takes no `c`.
        classes: Vec<Finger>,
        /// Whether the graph takes `psi`.
        truncation: bool,
        /// The pictures' resolution in pixels per inch, where it is known.
        ppi: Option<u32>,
    },
}

impl Generator {
    /// The fingers that it can be asked for.
    pub fn classes(&self) -> &[Finger] {
        match self {
            Generator::Guided => Finger::ALL,
            Generator::Latent { classes, .. } => classes,
        }
    }
}

/// Refuses a model name that would need quoting in a URL, a header, a file name or a CSV file.
pub fn model_name(name: &str) -> Result<String, String> {
    const LONGEST: usize = 64;
    let plain = name.len() <= LONGEST
        && name.starts_with(|first: char| first.is_ascii_alphanumeric())
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_.".contains(letter));
    plain.then(|| name.into()).ok_or_else(|| {
        format!(
            "{name:?} cannot name a model: use up to {LONGEST} letters, digits, '-', '_' and '.', \
             starting with a letter or a digit"
        )
    })
}
