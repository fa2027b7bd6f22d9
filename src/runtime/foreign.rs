//! Cards for models from other tools: what the graph tells, under what a file beside it says.

use std::error::Error;
use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use serde_json::{Map, Value};

use super::contract::{PictureShape, Signature, longer_side};
use crate::formats::unmarked;
use crate::onnx::{Card, Generator, MODEL_FORMAT};
use crate::types::Modality;

/// Any of a card's fields, from the JSON file with the model's stem.
#[derive(Default)]
pub(super) struct CardFile {
    fields: Map<String, Value>,
    /// The file's name, whether it exists or not.
    name: String,
}

impl CardFile {
    /// A file that is missing has no fields.
    pub fn beside(model: &Path) -> Result<CardFile, Box<dyn Error>> {
        let path = model.with_extension("json");
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let fields = match fs::read_to_string(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Map::new()),
            Err(error) => Err(error.to_string()),
            Ok(text) => serde_json::from_slice(unmarked(text.as_bytes())).map_err(|cause| cause.to_string()),
        };
        Ok(CardFile { fields: fields.map_err(|cause| format!("{name}: {cause}"))?, name })
    }

    /// The lengths of `z` and `c`, as far as it states them.
    pub fn lengths(&self) -> [Option<usize>; 2] {
        let z = self.fields.get("z").and_then(Value::as_u64).map(|z| z as usize);
        [z, self.fields.get("classes").and_then(Value::as_array).map(Vec::len)]
    }

    /// The card of a model that has none inside it.
    pub fn complete(&self, signature: Signature, picture: PictureShape) -> Result<Card, String> {
        let Signature { z, classes, truncation, .. } = signature;
        if classes > 0 && !self.fields.contains_key("classes") {
            return Err(format!(
                r#"it takes `c` [N, {classes}], and nothing says which finger each class is; write {} beside it, with {{"classes": ["left_index", ...]}}"#,
                self.name
            ));
        }
        let side = longer_side(picture) as u32;
        self.amend(Card {
            format: MODEL_FORMAT,
            name: self.name.trim_end_matches(".json").into(),
            modality: if picture[0] == 1 { Modality::Fingerprint } else { Modality::Fingerphoto },
            generator: Generator::Latent { z, side, classes: vec![], truncation, ppi: None },
            description: "A latent generator from another tool.".into(),
            data: "Unknown.".into(),
            licence: "Unknown.".into(),
            command: "Unknown.".into(),
            figures: Default::default(),
            limits: vec![
                "Nothing is known of its quality, or of whether it repeats its training images.".into(),
            ],
        })
    }

    /// The card with the file's fields in place of its own.
    pub fn amend(&self, card: Card) -> Result<Card, String> {
        self.fields.iter().try_fold(card, |card, (field, value)| {
            let fault = |cause: &dyn ToString| format!("{}: `{field}`: {}", self.name, cause.to_string());
            let mut fields = serde_json::to_value(&card).expect("a card is plain data");
            let own = fields.get_mut(field).ok_or_else(|| fault(&"its card has no such field"))?;
            if ["format", "kind"].contains(&&**field) && own != value {
                return Err(fault(&format!("has to be {own}")));
            }
            *own = value.clone();
            serde_json::from_value(fields).map_err(|cause| fault(&cause))
        })
    }
}
