//! Reading and replacing the card in a model file.

use bytes::Buf;
use prost::Message;
use serde::Deserialize;

use super::proto::{Entry, Graph, Model, OperatorSet};
use super::{CARD_KEY, Card, MODEL_FORMAT};

/// Why a file has no usable card.
#[derive(Debug, thiserror::Error)]
pub enum CardError {
    /// The bytes are not an ONNX model.
    #[error("not an ONNX model, or a truncated one")]
    NotOnnx,
    /// The model was not exported by the trainer.
    #[error("the model has no card (a `{CARD_KEY}` entry in its metadata)")]
    Missing,
    /// The model comes from a later release.
    #[error(
        "the model has format {0}, and this release reads up to format {MODEL_FORMAT}: upgrade ridgesmith"
    )]
    Newer(u32),
    /// The card's JSON is not a card.
    #[error("the model's card is malformed: {0}")]
    Malformed(serde_json::Error),
}

/// An ONNX file, read as far as its metadata.
#[derive(Debug)]
pub struct ModelFile(pub(super) Model);

impl ModelFile {
    /// Reads a file. From [`Bytes`](bytes::Bytes), its graph is not copied.
    pub fn parse(bytes: impl Buf) -> Result<ModelFile, CardError> {
        Model::decode(bytes)
            .ok()
            .filter(|model| !model.graph.is_empty())
            .map(ModelFile)
            .ok_or(CardError::NotOnnx)
    }

    /// Its graph and weights, still encoded.
    pub fn graph(&self) -> &[u8] {
        &self.0.graph
    }

    /// Its graph and weights, with only the fields that this crate writes.
    pub(super) fn decoded(&self) -> Result<Graph, CardError> {
        Graph::decode(self.0.graph.clone()).map_err(|_| CardError::NotOnnx)
    }

    /// A file like this one without metadata, for another graph that may call the operators of one more `domain`.
    pub(super) fn with_graph(&self, graph: &Graph, domain: Option<&str>) -> Vec<u8> {
        let mut model =
            Model { graph: graph.encode_to_vec().into(), metadata_props: vec![], ..self.0.clone() };
        model.opset_import.extend(domain.map(|domain| OperatorSet { domain: domain.into(), version: 1 }));
        model.encode_to_vec()
    }

    /// Its card.
    pub fn card(&self) -> Result<Card, CardError> {
        /// A later format may change every other field, so this one is read first.
        #[derive(Deserialize)]
        struct Versioned {
            format: u32,
        }

        let entry = self.0.metadata_props.iter().find(|entry| entry.key == CARD_KEY);
        let json = &entry.ok_or(CardError::Missing)?.value;
        let Versioned { format } = serde_json::from_str(json).map_err(CardError::Malformed)?;
        if format > MODEL_FORMAT {
            return Err(CardError::Newer(format));
        }
        serde_json::from_str(json).map_err(CardError::Malformed)
    }

    /// The bytes of the file with an entry added or replaced.
    pub(super) fn with_entry(mut self, key: String, value: String) -> Vec<u8> {
        self.0.metadata_props.retain(|entry| entry.key != key);
        self.0.metadata_props.push(Entry { key, value });
        self.0.encode_to_vec()
    }
}

/// The card of an ONNX model.
pub fn read_card(model: &[u8]) -> Result<Card, CardError> {
    ModelFile::parse(model)?.card()
}

/// A copy of any ONNX model with `card` as its card. The graph keeps its exact bytes.
pub fn with_card(model: &[u8], card: &Card) -> Result<Vec<u8>, CardError> {
    let Entry { key, value } = card_entry(card);
    Ok(ModelFile::parse(model)?.with_entry(key, value))
}

pub(super) fn card_entry(card: &Card) -> Entry {
    Entry { key: CARD_KEY.into(), value: serde_json::to_string(card).expect("a card is plain data") }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::onnx::{Axis, Generator, Graph};
    use crate::types::Modality;

    fn card(name: &str) -> Card {
        Card {
            format: MODEL_FORMAT,
            name: name.into(),
            modality: Modality::Fingerprint,
            generator: Generator::Guided,
            description: "Échos \"quoted\"".into(),
            data: String::new(),
            licence: String::new(),
            command: String::new(),
            figures: [("steps".into(), 3.0)].into(),
            limits: vec![],
        }
    }

    fn model_with(entries: &[(&str, &str)]) -> Vec<u8> {
        let mut graph = Graph::default();
        let input = graph.input("z", &[Axis::Free("batch")]);
        graph.output("image", &[Axis::Free("batch")], &input);
        let metadata_props =
            entries.iter().map(|&(key, value)| Entry { key: key.into(), value: value.into() }).collect();
        Model { metadata_props, ..Model::decode(&*graph.into_model(&card("first"))).unwrap() }.encode_to_vec()
    }

    #[test]
    fn replacing_a_card_keeps_the_graph_and_other_metadata() {
        let before = model_with(&[(CARD_KEY, "old"), ("author", "someone")]);
        let after = with_card(&before, &card("second")).unwrap();
        assert_eq!(read_card(&after).unwrap(), card("second"));
        let (before, after) = (Model::decode(&*before).unwrap(), Model::decode(&*after).unwrap());
        assert_eq!(after.graph, before.graph);
        assert_eq!(after.metadata_props, [before.metadata_props[1].clone(), card_entry(&card("second"))]);
    }

    #[test]
    fn each_fault_has_its_own_error() {
        let read = |json| read_card(&model_with(&[(CARD_KEY, json)]));
        assert!(matches!(read(r#"{"format": 99, "kind": "unheard_of"}"#), Err(CardError::Newer(99))));
        assert!(matches!(read(r#"{"format": 1}"#), Err(CardError::Malformed(_))));
        assert!(matches!(read_card(&model_with(&[])), Err(CardError::Missing)));
        assert!(matches!(read_card(b""), Err(CardError::NotOnnx)));
        assert!(matches!(read_card(b"\x89PNG\r\n"), Err(CardError::NotOnnx)));
    }

    #[test]
    fn no_truncated_file_gives_a_card() {
        let whole = with_card(&model_with(&[]), &card("whole")).unwrap();
        assert!((0..whole.len()).all(|length| read_card(&whole[..length]).is_err()));
    }
}
