//! Measuring the values that a graph's tensors take.

use std::collections::{BTreeMap, BTreeSet};

use prost::Message;

use super::weights::floats;
use super::{FEWEST_WEIGHTS, graph_of, sole_reader};
use crate::onnx::Attribute::Int;
use crate::onnx::metadata::decode;
use crate::onnx::{Axis, CardError, Value, proto};

/// Beyond this, tanh is within a third of a grey level of its limit.
const TANH_REACH: f32 = 3.3;

/// The least and the greatest value of tensors, by name. A convolution whose input is in floats, and
/// has no range, stays in full precision.
pub type Ranges = BTreeMap<String, [f32; 2]>;

/// A copy of a model that returns the extremes of its tensors, and those that it has returned so far.
#[derive(Debug)]
pub struct Gauge {
    /// The ONNX file to run. It takes the model's inputs.
    pub model: Vec<u8>,
    /// The input of each convolution that is worth doing in int8, in the order of the graph.
    pub convolved: Vec<String>,
    /// Each tensor, with the range outside which its values make no difference.
    tensors: Vec<(String, [f32; 2])>,
    seen: Vec<[f32; 2]>,
}

impl Gauge {
    /// The gauge of one of our own exports.
    pub fn new(model: &[u8]) -> Result<Gauge, CardError> {
        let mut model = decode(model)?;
        let mut graph = graph_of(&model)?;
        let of = |operators: &'static [&str]| {
            graph.0.node.iter().filter(|node| operators.contains(&&*node.op_type))
        };
        let weights = |node: &proto::Node| floats(&graph.0, &node.input[1]).map_or(0, |(_, all)| all.len());
        let heavy = of(&["Conv"]).filter(|node| weights(node) >= FEWEST_WEIGHTS);
        let convolved: Vec<String> = heavy.map(|node| node.input[0].clone()).collect();
        let results = of(&["Conv", "LeakyRelu", "Add"]).map(|node| &node.output[0]);
        let names: BTreeSet<&String> = results.chain(&convolved).collect();
        let tensors: Vec<_> = names.into_iter().map(|name| (name.clone(), reach(&graph.0, name))).collect();

        let (list, mut extremes) = (graph.integers(&[1]), Vec::new());
        for (name, _) in &tensors {
            for operator in ["ReduceMin", "ReduceMax"] {
                let extreme = graph.node(operator, &[&Value(name.clone())], &[("keepdims", Int(0))]);
                extremes.push(graph.node("Reshape", &[&extreme, &list], &[]));
            }
        }
        let all = graph.node("Concat", &Vec::from_iter(&extremes), &[("axis", Int(0))]);
        graph.0.output.clear();
        graph.output("extremes", &[Axis::Fixed(extremes.len())], &all);
        model.graph = graph.0.encode_to_vec();
        // Zero is in every range, because padding must be exact.
        Ok(Gauge { model: model.encode_to_vec(), convolved, seen: vec![[0.0; 2]; tensors.len()], tensors })
    }

    /// Widens the ranges by the output of one run of [`model`](Self::model).
    pub fn note(&mut self, extremes: &[f32]) {
        for ([low, high], [least, greatest]) in self.seen.iter_mut().zip(extremes.as_chunks().0) {
            (*low, *high) = (low.min(*least), high.max(*greatest));
        }
    }

    /// The ranges so far.
    pub fn ranges(&self) -> Ranges {
        let range = |((name, [floor, ceiling]), [low, high]): (&(String, [f32; 2]), &[f32; 2])| {
            (name.clone(), [low.max(*floor), high.min(*ceiling)])
        };
        self.tensors.iter().zip(&self.seen).map(range).collect()
    }
}

/// The values that matter to the function that a tensor is on its way to.
fn reach(graph: &proto::Graph, tensor: &String) -> [f32; 2] {
    match sole_reader(graph, tensor).map(|node| (&*node.op_type, &node.output[0])) {
        Some(("DepthToSpace" | "Slice", moved)) => reach(graph, moved),
        Some(("Relu", _)) => [0.0, f32::MAX],
        Some(("Tanh", _)) => [-TANH_REACH, TANH_REACH],
        _ => [f32::MIN, f32::MAX],
    }
}
