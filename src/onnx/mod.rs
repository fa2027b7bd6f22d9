//! Writing ONNX graphs, and reading the cards inside them, without libtorch.

mod card;
mod graph;
mod inspect;
pub mod int8;
mod metadata;
mod proto;

pub use card::{CARD_KEY, Card, Generator, MODEL_FORMAT, model_name};
pub use graph::{Attribute, Axis, Graph, Storage, Value};
pub use metadata::{CardError, read_card, with_card};
