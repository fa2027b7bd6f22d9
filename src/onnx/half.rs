//! The half-precision form of one of our graphs, which a GPU runs faster.
//!
//! Each node that gains is redone in half precision, and then stands for the widening of that result. Widenings
//! that nothing reads are dropped at the end.

use std::collections::HashMap;

use super::Attribute::Int;
use super::proto::{DataType, Node};
use super::{CardError, Graph, ModelFile, Value};

/// The operators that follow their first input into half precision, and how many of their inputs are floats.
const FOLLOWERS: [(&str, usize); 6] =
    [("Add", 2), ("Conv", 3), ("DepthToSpace", 1), ("LeakyRelu", 1), ("Relu", 1), ("Slice", 1)];

/// The ONNX file of that form. It takes and returns single precision.
pub fn halved(model: &[u8]) -> Result<Vec<u8>, CardError> {
    let model = ModelFile::parse(model)?;
    let original = model.decoded()?;
    let (mut graph, mut halves) = (Graph(original.clone()), HashMap::<&String, Value>::new());
    for node in &original.node {
        let Some(&(_, floats)) = FOLLOWERS.iter().find(|(operator, _)| *operator == node.op_type) else {
            continue;
        };
        if !original.is_heavy(node) && !node.input.first().is_some_and(|input| halves.contains_key(input)) {
            continue;
        }
        let mut input = node.input.clone();
        for name in input.iter_mut().take(floats) {
            let narrowed =
                || graph.node("Cast", &[&Value(name.clone())], &[("to", Int(DataType::Float16 as i64))]);
            *name = halves.get(name).cloned().unwrap_or_else(narrowed).0;
        }
        let name = format!("{} in half", node.name);
        graph.0.node.push(Node { input, output: vec![name.clone()], name: name.clone(), ..node.clone() });
        let widening = graph.replace(&node.output[0], "Cast", [Value(name.clone())]);
        widening.attribute.push(Int(DataType::Float as i64).named("to"));
        halves.insert(&node.output[0], Value(name));
    }
    Ok(model.with_graph(&graph.pruned().0, None))
}
