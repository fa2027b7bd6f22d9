//! Writing ONNX graphs, without libtorch.

mod card;

pub use card::{CARD_KEY, Card, Generator, MODEL_FORMAT};
