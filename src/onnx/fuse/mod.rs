//! The form of a graph in which our own [`kernels`](crate::kernels) stand for runs of its nodes.
//!
//! It is made as a model is opened, since it suits one CPU, and no other tool could run it. Whatever is not
//! recognised is left as it is.

mod quantised;
mod styled;
#[cfg(test)]
mod tests;

use fearless_simd::Level;
use prost::Message;

use super::Attribute::Int;
use super::proto::{self, OperatorSet};
use super::{Graph, ModelFile, Value};
use crate::kernels::{Quantised, Styled};

/// The domain of the operators `Styled` and `Quantised`. Their attribute `layer` is a place in a [`Fused`]'s list.
pub const DOMAIN: &str = "ridgesmith";

/// A graph, and the layers that it calls for.
#[derive(Debug)]
pub struct Fused {
    /// Its ONNX file.
    pub onnx: Vec<u8>,
    /// The instructions that its layers use.
    pub level: Level,
    /// Each takes pictures, and the factors of their channels before and after.
    pub styled: Vec<Styled>,
    /// Each takes pictures, and perhaps others to add.
    pub quantised: Vec<Quantised>,
}

impl Fused {
    /// That form of a model for a CPU of this `level`, if any layer gains.
    pub fn of(model: &ModelFile, level: Level) -> Option<Fused> {
        Fused::with(model, level, Quantised::suits(level))
    }

    fn with(ModelFile(model): &ModelFile, level: Level, takes_bytes: bool) -> Option<Fused> {
        let original = proto::Graph::decode(model.graph.clone()).ok()?;
        // Another tool's graph may hold fields that would be lost.
        if original.encoded_len() != model.graph.len() {
            return None;
        }
        let mut graph = Graph(original.clone());
        let styled = styled::fuse(&original, &mut graph);
        let quantised = if takes_bytes { quantised::fuse(&original, &mut graph) } else { vec![] };
        if styled.is_empty() && quantised.is_empty() {
            return None;
        }
        let mut model = model.with_graph(&graph.pruned().0);
        model.opset_import.push(OperatorSet { domain: DOMAIN.into(), version: 1 });
        Some(Fused { onnx: model.encode_to_vec(), level, styled, quantised })
    }
}

/// Adds a call of the layer at that place in its list.
fn call(graph: &mut Graph, operator: &str, layer: usize, inputs: &[Value]) -> Value {
    graph.node_in(DOMAIN, operator, &Vec::from_iter(inputs), &[("layer", Int(layer as i64))])
}
