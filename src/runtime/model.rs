//! One servable model: its graph, its card and its version.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{fmt, fs};

use bytes::Bytes;
use sha2::{Digest, Sha256};

use super::contract::{PictureShape, Signature, picture_shape};
use super::files::Files;
use super::foreign::CardFile;
use super::outline::Outline;
use super::{Runtime, latent};
use crate::capture::REVISION;
use crate::onnx::{Card, CardError, Generator, ModelFile, int8};

/// The first of each modality is its default.
const SHIPPED: &[&[u8]] = &[
    include_bytes!("../../models/guided-print.onnx"),
    include_bytes!("../../models/guided-photo.onnx"),
    include_bytes!("../../models/eadc-gan.onnx"),
];
/// 48 bits of hash tell apart far more models than anyone will train.
const VERSION_BYTES: usize = 6;
/// Goes up whenever a change to `z`, the kernels or the masks from pixels changes what a latent model's seed gives.
const LATENT_REVISION: u32 = 2;

/// A model file, or a folder of them, that cannot be served.
#[derive(Debug, thiserror::Error)]
#[error("cannot load {}: {cause}", path.display())]
pub struct ModelError {
    /// The file or folder at fault.
    pub path: PathBuf,
    /// What is wrong with it.
    pub cause: String,
}

/// A generator's ONNX file, with what is known of it.
pub struct Model {
    /// What it is, and where it came from.
    pub card: Card,
    /// Changes whenever the weights or the code change what a seed gives.
    pub version: String,
    pub(super) files: Files,
    /// What a latent model's graph takes and returns.
    pub(super) latent: Option<(Signature, PictureShape)>,
}

impl Model {
    /// The channels, height and width of a latent model's pictures.
    pub fn latent_shape(&self) -> Option<[usize; 3]> {
        self.latent.as_ref().map(|&(_, shape)| shape)
    }

    /// The models inside the binary.
    pub(super) fn shipped() -> impl Iterator<Item = Model> {
        let parse = |&onnx| Model::parse(Bytes::from_static(onnx), Path::new(""), &CardFile::default());
        SHIPPED.iter().map(move |onnx| parse(onnx).expect("shipped models are sound"))
    }

    /// Reads a model's file, and those beside it that belong to it.
    pub(super) fn read(path: &Path) -> Result<Model, Box<dyn Error>> {
        Model::parse(fs::read(path)?.into(), path.parent().unwrap_or(path), &CardFile::beside(path)?)
    }

    /// Settles the card, checks a latent graph against it, and works out the version.
    fn parse(onnx: Bytes, folder: &Path, beside: &CardFile) -> Result<Model, Box<dyn Error>> {
        let file = ModelFile::parse(onnx.clone())?;
        let own_card = match file.card() {
            Err(CardError::Missing) => None,
            card => Some(beside.amend(card?)?),
        };
        let outline = Outline::read(file.graph())?;
        let files = Files::new(onnx, int8::form(&file)?, folder, &outline.weight_files)?;
        // Rewording a card keeps the version.
        let mut hash = Sha256::new_with_prefix(file.graph());
        hash.update(files.int8.as_deref().unwrap_or_default());
        files.weights.iter().for_each(|(_, bytes)| hash.update(bytes));

        let (card, latent, revision) = match own_card {
            Some(card) if card.generator == Generator::Guided => (card, None, REVISION),
            card => {
                let (card, signature, picture) = fit_latent(card, beside, &outline, &files)?;
                // The order of the classes, the modality and the resolution all change a seed's files.
                hash.update(serde_json::to_vec(&(card.modality, &card.generator))?);
                (card, Some((signature, picture)), LATENT_REVISION)
            }
        };
        let version = format!("{}-r{revision}", hex::encode(&hash.finalize()[..VERSION_BYTES]));
        Ok(Model { card, version, files, latent })
    }
}

/// A latent model's card and shapes, provided that they agree with each other and with the contract.
fn fit_latent(
    card: Option<Card>,
    beside: &CardFile,
    graph: &Outline,
    files: &Files,
) -> Result<(Card, Signature, PictureShape), String> {
    let stated = match card.as_ref().map(|card| &card.generator) {
        Some(Generator::Latent { z, classes, .. }) => [Some(*z), Some(classes.len())],
        _ => beside.lengths(),
    };
    let signature = Signature::of(graph, stated)?;
    let measure = || latent::output_shape(Runtime::for_inspection()?.open(files)?, signature);
    let picture = picture_shape(graph, || measure().map_err(|cause| cause.to_string()))?;
    let card = card.map_or_else(|| beside.complete(signature, picture), Ok)?;
    signature.check_card(&card.generator, graph, picture)?;
    Ok((card, signature, picture))
}

/// The name and the version, which together identify a model.
impl fmt::Debug for Model {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} {}", self.card.name, self.version)
    }
}
