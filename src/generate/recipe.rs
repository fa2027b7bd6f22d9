//! Everything but the seed, the finger and the impression that decides a sample's bytes.

use std::sync::Arc;

use strum::VariantArray;

use super::validate::{Tuning, within};
use super::{OptionError, Options, Variant};
use crate::capture::{Condition, Conditions, PHOTO_SIDE};
use crate::enhance::{Pipeline, Settings};
use crate::formats::Format;
use crate::onnx::{Card, Generator};
use crate::runtime::{Catalog, Model};
use crate::types::{Modality, Pattern, Ppi, PrintSize, Quality, SkinTone};

/// The kind and the size of a picture.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Frame {
    /// A contact print.
    Print(PrintSize),
    /// A fingerphoto.
    Photo,
    /// Whatever a latent model draws.
    Latent {
        /// The longer side, in pixels.
        side: u32,
        /// The resolution, if the model knows it.
        ppi: Option<Ppi>,
    },
}

impl Frame {
    /// The sizes that `size` can name, the default first.
    pub const PRINT_SIZES: [PrintSize; 2] = [PrintSize::Small, PrintSize::Full];

    pub(super) fn new(card: &Card, size: Option<u32>) -> Result<Frame, OptionError> {
        if let Generator::Latent { side, ppi, .. } = card.generator {
            if size.is_some_and(|size| size != side) {
                return Err(OptionError::new("size", format!("{} draws only at {side}", card.name)));
            }
            return Ok(Frame::Latent { side, ppi: ppi.map(Ppi) });
        }
        if card.modality == Modality::Fingerphoto {
            return Ok(Frame::Photo);
        }
        let [small, full] = Frame::PRINT_SIZES.map(PrintSize::side);
        let named = Frame::PRINT_SIZES.into_iter().find(|known| known.side() == size.unwrap_or(small));
        named.map(Frame::Print).ok_or_else(|| OptionError::new("size", format!("must be {small} or {full}")))
    }

    /// The side of the finished image, in pixels.
    pub fn side(self) -> u32 {
        match self {
            Frame::Print(size) => size.side(),
            Frame::Photo => PHOTO_SIDE as u32,
            Frame::Latent { side, .. } => side,
        }
    }

    /// The side of the picture that the network draws.
    pub fn rendered_side(self) -> usize {
        match self {
            Frame::Print(size) => size.rendered_side(),
            _ => self.side() as usize,
        }
    }

    /// The resolution of the finished image, if it is known.
    pub fn ppi(self) -> Option<Ppi> {
        match self {
            Frame::Print(size) => Some(size.ppi()),
            Frame::Photo => Some(Ppi::STANDARD),
            Frame::Latent { ppi, .. } => ppi,
        }
    }
}

/// How samples are made. It exists only inside a [`Request`](super::Request), so it is always valid.
#[derive(Debug)]
#[non_exhaustive]
pub struct Recipe {
    /// The generator.
    pub model: Arc<Model>,
    /// The kind and size of picture.
    pub frame: Frame,
    /// The class that every finger is given, if any.
    pub pattern: Option<Pattern>,
    /// How well fingers are captured.
    pub quality: Quality,
    /// The tone that replaces each person's own, if any.
    pub skin_tone: Option<SkinTone>,
    /// The capture conditions that are not drawn.
    pub fixed: Conditions,
    /// The psi, if the model has truncation.
    pub truncation: Option<f32>,
    /// The files of each sample, in order.
    pub variants: Vec<Variant>,
    /// Whether each sample's facts include its ground truth.
    pub truth: bool,
    /// The settings of the enhanced variants.
    pub settings: Settings,
    /// The images' file format.
    pub format: Format,
}

impl Recipe {
    /// The psi that leaves a model's whole variety.
    pub(super) const NO_TRUNCATION: f32 = 1.0;

    pub(super) fn new(
        modality: Modality,
        options: &Options,
        variants: Vec<Variant>,
        catalog: &Catalog,
    ) -> Result<Recipe, OptionError> {
        // First, because JSON has no word for NaN or infinity, so `pick_model` would take them for left out.
        let psi =
            within("truncation", options.truncation.unwrap_or(Recipe::NO_TRUNCATION), Options::TRUNCATIONS)?;
        let model = options.pick_model(modality, catalog)?;
        let skin_tone = options.skin_tone.map(SkinTone::try_from).transpose();
        let recipe = Recipe {
            frame: Frame::new(&model.card, options.size)?,
            truncation: matches!(model.card.generator, Generator::Latent { truncation: true, .. })
                .then_some(psi),
            model,
            pattern: options.pattern,
            quality: options.quality.unwrap_or_default(),
            skin_tone: skin_tone.map_err(|reason| OptionError::new("skin_tone", reason))?,
            fixed: fixed_conditions(options)?,
            variants,
            truth: options.truth == Some(true),
            settings: options.tuning().settings()?,
            format: options.format.unwrap_or_default(),
        };
        recipe.check_format()?;
        Ok(recipe)
    }

    /// The number of images in each sample.
    pub(super) fn images(&self) -> u64 {
        self.variants.iter().filter(|variant| variant.is_image()).count() as u64
    }

    /// The pipelines of its enhanced variants.
    pub(super) fn pipelines(&self) -> Vec<Pipeline> {
        let pipeline = |variant: &Variant| match *variant {
            Variant::Enhanced(pipeline) => Some(pipeline),
            _ => None,
        };
        self.variants.iter().filter_map(pipeline).collect()
    }

    /// Whether a capture has to work out its ground truth.
    pub(super) fn needs_truth(&self) -> bool {
        self.truth || !self.variants.iter().all(|variant| variant.is_image())
    }

    /// Whether the model is a guided one, and so knows identities and capture conditions.
    pub(super) fn is_guided(&self) -> bool {
        self.model.card.generator == Generator::Guided
    }

    /// Whether samples of both recipes can go through the network together.
    pub(super) fn batches_with(&self, other: &Recipe) -> bool {
        Arc::ptr_eq(&self.model, &other.model)
            && self.frame == other.frame
            && self.truncation == other.truncation
    }
}

impl Options {
    pub(super) fn tuning(&self) -> Tuning {
        Tuning { clahe_clip: self.clahe_clip, clahe_tiles: self.clahe_tiles, mirror: self.mirror }
    }
}

fn fixed_conditions(options: &Options) -> Result<Conditions, OptionError> {
    let all = <Condition as VariantArray>::VARIANTS.iter();
    all.filter_map(|&condition| Some((condition, options.fixed(condition)?)))
        .map(|(condition, value)| Ok((condition, within(condition, value, condition.range())?)))
        .collect()
}
