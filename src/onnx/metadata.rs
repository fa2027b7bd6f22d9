//! Reading and replacing the card in a model file.

use prost::Message;
use serde::Deserialize;

use super::proto::{Entry, Model};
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

/// The card of an ONNX model.
pub fn read_card(model: &[u8]) -> Result<Card, CardError> {
    /// A later format may change every other field, so this one is read first.
    #[derive(Deserialize)]
    struct Versioned {
        format: u32,
    }

    let entries = decode(model)?.metadata_props;
    let json = &entries.iter().find(|entry| entry.key == CARD_KEY).ok_or(CardError::Missing)?.value;
    let Versioned { format } = serde_json::from_str(json).map_err(CardError::Malformed)?;
    if format > MODEL_FORMAT {
        return Err(CardError::Newer(format));
    }
    serde_json::from_str(json).map_err(CardError::Malformed)
}

/// A copy of any ONNX model with `card` as its card. The graph keeps its exact bytes.
pub fn with_card(model: &[u8], card: &Card) -> Result<Vec<u8>, CardError> {
    with_entry(model, CARD_KEY, card_entry(card).value)
}

pub(super) fn with_entry(model: &[u8], key: &str, value: String) -> Result<Vec<u8>, CardError> {
    let mut model = decode(model)?;
    model.metadata_props.retain(|entry| entry.key != key);
    model.metadata_props.push(Entry { key: key.into(), value });
    Ok(model.encode_to_vec())
}

pub(super) fn card_entry(card: &Card) -> Entry {
    Entry { key: CARD_KEY.into(), value: serde_json::to_string(card).expect("a card is plain data") }
}

pub(super) fn decode(bytes: &[u8]) -> Result<Model, CardError> {
    Model::decode(bytes).ok().filter(|model| !model.graph.is_empty()).ok_or(CardError::NotOnnx)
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
        Model { metadata_props, ..decode(&graph.into_model(&card("first"))).unwrap() }.encode_to_vec()
    }

    #[test]
    fn replacing_a_card_keeps_the_graph_and_other_metadata() {
        let before = model_with(&[(CARD_KEY, "old"), ("author", "someone")]);
        let after = with_card(&before, &card("second")).unwrap();
        assert_eq!(read_card(&after).unwrap(), card("second"));
        let (before, after) = (decode(&before).unwrap(), decode(&after).unwrap());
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
