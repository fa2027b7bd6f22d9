//! The form of a graph in which our own [`kernels`](crate::kernels) stand for runs of its nodes.
//!
//! It is made as a model is opened, since it suits one CPU, and no other tool could run it. Whatever is not
//! recognised is left as it is.

mod dcgan;
mod quantised;
mod styled;
#[cfg(test)]
mod tests;

use fearless_simd::Level;
use prost::Message;

use super::Attribute::Int;
use super::{Graph, ModelFile, Value, proto};
use crate::kernels::{Dense, Method, Quantised, Styled};

/// The domain of the operators that are named after the kernels. Their `layer` is a place in a [`Fused`]'s list.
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
    /// Each takes pictures of one pixel.
    pub dense: Vec<Dense>,
}

impl Fused {
    /// That form of a model in full precision, for a CPU of this `level`, if any layer gains.
    pub fn of(model: &ModelFile, level: Level) -> Option<Fused> {
        Fused::by(model, level, |original, graph, fused| fused.styled = styled::fuse(original, graph))
    }

    /// The same for an [`int8`](super::int8) form. Another tool's int8 graph may lay its bytes out otherwise.
    pub fn of_int8(form: &ModelFile, level: Level, method: Option<Method>) -> Option<Fused> {
        Fused::by(form, level, |original, graph, fused| {
            fused.quantised = method.map_or(vec![], |method| quantised::fuse(original, graph, method));
            fused.dense = dcgan::fuse(original, graph);
        })
    }

    fn by(
        model: &ModelFile,
        level: Level,
        fuse: impl Fn(&proto::Graph, &mut Graph, &mut Fused),
    ) -> Option<Fused> {
        // Another tool's graph may hold fields that would be lost.
        let original = model.decoded().ok().filter(|graph| graph.encoded_len() == model.graph().len())?;
        let mut graph = Graph(original.clone());
        let mut fused = Fused { onnx: vec![], level, styled: vec![], quantised: vec![], dense: vec![] };
        fuse(&original, &mut graph, &mut fused);
        let has_changed = graph.0.node.len() > original.node.len();
        has_changed.then(|| Fused { onnx: model.with_graph(&graph.pruned().0, Some(DOMAIN)), ..fused })
    }
}

/// Adds a call of the layer at that place in its list.
fn call(graph: &mut Graph, operator: &str, layer: usize, inputs: &[Value]) -> Value {
    graph.node_in(DOMAIN, operator, &Vec::from_iter(inputs), [Int(layer as i64).named("layer")])
}
