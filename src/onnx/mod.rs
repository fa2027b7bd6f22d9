//! Writing ONNX graphs and their faster forms, and reading the cards inside them, without libtorch.

mod card;
mod edit;
pub mod fuse;
mod graph;
mod half;
mod inspect;
pub mod int8;
mod metadata;
mod proto;
#[cfg(test)]
mod tests;

pub use card::{CARD_KEY, Card, Generator, MODEL_FORMAT, model_name};
pub use graph::{Attribute, Axis, Graph, Storage, Value};
pub use half::halved;
pub use metadata::{CardError, ModelFile, read_card, with_card};
