//! The int8 form of a graph, which a CPU runs faster.
//!
//! An export takes a [`Survey`] of the values in its graph, and derives the int8 form from it. If that proves
//! faithful, it goes into the file's metadata. So a model stays one file, which any ONNX tool runs in full
//! precision.

mod filters;
mod levels;
mod rewrite;
mod survey;
mod unfold;

use base64::prelude::{BASE64_STANDARD, Engine};
use sha2::{Digest, Sha256};

pub use survey::Survey;

use super::CardError;
use super::metadata::{decode, with_entry};
use super::proto::Model;

/// A further output that a form may have. If it is 0, a value was too large for its byte, and the picture has to
/// be drawn in full precision.
pub const HEADROOM: &str = "headroom";
/// The domain of ONNX Runtime's own operators. The standard has no int8 sum, and no channels-last order.
const DOMAIN: &str = "com.microsoft";

/// A copy of the model that carries this int8 form.
pub fn with_form(model: &[u8], form: &[u8]) -> Result<Vec<u8>, CardError> {
    with_entry(model, &key(&decode(model)?), BASE64_STANDARD.encode(form))
}

/// The int8 form that a model carries, as an ONNX file of its own.
pub fn form(model: &[u8]) -> Result<Option<Vec<u8>>, CardError> {
    let model = decode(model)?;
    let key = key(&model);
    let entry = model.metadata_props.iter().find(|entry| entry.key == key);
    entry.map(|entry| BASE64_STANDARD.decode(&entry.value).map_err(|_| CardError::NotOnnx)).transpose()
}

/// The key names the graph, so that one which a user has edited is not passed over for its old int8 form.
fn key(model: &Model) -> String {
    format!("ridgesmith.int8.{}", hex::encode(Sha256::digest(&model.graph)))
}
