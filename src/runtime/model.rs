//! One servable model: its graph, its card and its version.

use std::borrow::Cow;
use std::fmt;
use std::path::PathBuf;

use prost::Message;
use sha2::{Digest, Sha256};

use crate::capture::REVISION;
use crate::onnx::{Card, read_card};

/// The first of each modality is its default.
const SHIPPED: [&[u8]; 2] =
    [include_bytes!("../../models/guided-print.onnx"), include_bytes!("../../models/guided-photo.onnx")];
/// 48 bits of hash tell apart far more models than anyone will train.
const VERSION_BYTES: usize = 6;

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
    pub(super) onnx: Cow<'static, [u8]>,
}

/// The one field of ONNX's `ModelProto` that decides the pixels. Rewording a card keeps the version.
#[derive(Message)]
struct GraphAndWeights {
    #[prost(bytes = "vec", tag = "7")]
    graph: Vec<u8>,
}

impl Model {
    /// The models inside the binary.
    pub(super) fn shipped() -> impl Iterator<Item = Model> {
        SHIPPED.into_iter().map(|onnx| Model::parse(Cow::Borrowed(onnx)).expect("shipped models have cards"))
    }

    /// Reads the card, and works out the version.
    pub(super) fn parse(onnx: Cow<'static, [u8]>) -> Result<Model, Box<dyn std::error::Error>> {
        let card = read_card(&onnx)?;
        let hash = Sha256::digest(GraphAndWeights::decode(&*onnx)?.graph);
        Ok(Model { card, version: format!("{}-r{REVISION}", hex::encode(&hash[..VERSION_BYTES])), onnx })
    }
}

/// The name and the version, which together identify a model.
impl fmt::Debug for Model {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} {}", self.card.name, self.version)
    }
}
