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

use super::{CardError, ModelFile};

/// A further output that a form may have. If it is 0, a value was too large for its byte, and the picture has to
/// be drawn in full precision.
pub const HEADROOM: &str = "headroom";
/// The domain of ONNX Runtime's own operators. The standard has no int8 sum, and no channels-last order.
const DOMAIN: &str = "com.microsoft";
const KEY_PREFIX: &str = "ridgesmith.int8.";

/// A copy of the model that carries this int8 form.
pub fn with_form(model: &[u8], form: &[u8]) -> Result<Vec<u8>, CardError> {
    let model = ModelFile::parse(model)?;
    let key = key(&model);
    Ok(model.with_entry(key, BASE64_STANDARD.encode(form)))
}

/// The int8 form that a model carries, as an ONNX file of its own.
pub fn form(model: &ModelFile) -> Result<Option<Vec<u8>>, CardError> {
    // Most graphs are never hashed, for want of such an entry.
    let mut entries = model.0.metadata_props.iter().filter(|entry| entry.key.starts_with(KEY_PREFIX));
    let entry = entries.find(|entry| entry.key == key(model));
    entry.map(|entry| BASE64_STANDARD.decode(&entry.value).map_err(|_| CardError::NotOnnx)).transpose()
}

/// The key names the graph, so that one which a user has edited is not passed over for its old int8 form.
fn key(model: &ModelFile) -> String {
    format!("{KEY_PREFIX}{}", hex::encode(Sha256::digest(model.graph())))
}
