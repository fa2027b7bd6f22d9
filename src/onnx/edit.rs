//! Changing a finished graph. ONNX Runtime sorts the nodes itself, so their order is not kept up.

use std::collections::{HashMap, HashSet};

use super::proto::Node;
use super::{Graph, Value};

impl Graph {
    /// Makes the tensor of that name the result of another operator of the standard, which has no settings yet.
    pub(super) fn replace(
        &mut self,
        tensor: &String,
        operator: &str,
        inputs: impl IntoIterator<Item = Value>,
    ) -> &mut Node {
        let node = self.0.node.iter_mut().find(|node| node.output.contains(tensor));
        let node = node.expect("a node of this graph made it");
        node.input = inputs.into_iter().map(|input| input.0).collect();
        (node.op_type, node.domain, node.attribute) = (operator.into(), String::new(), Vec::new());
        node
    }

    /// The graph without the nodes and constants that its outputs do not need.
    pub(super) fn pruned(self) -> Graph {
        let Graph(mut graph) = self;
        let makers: HashMap<&String, &Node> =
            graph.node.iter().flat_map(|node| node.output.iter().map(move |name| (name, node))).collect();
        let (mut needed, mut waiting) =
            (HashSet::new(), Vec::from_iter(graph.output.iter().map(|port| &port.name)));
        while let Some(name) = waiting.pop() {
            if needed.insert(name.clone()) {
                waiting.extend(makers.get(name).into_iter().flat_map(|node| &node.input));
            }
        }
        graph.node.retain(|node| node.output.iter().any(|name| needed.contains(name)));
        graph.initializer.retain(|tensor| needed.contains(&tensor.name));
        Graph(graph)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_added_after_pruning_gets_names_of_its_own() {
        let add = |graph: &mut Graph| {
            let constant = graph.integers(&[1]);
            [graph.node("Neg", &[&constant], &[]), constant]
        };
        let mut graph = Graph::default();
        let kept = [(); 3].map(|()| add(&mut graph))[2].clone();
        graph.output("result", &[], &kept[0]);
        let mut graph = graph.pruned();
        assert!((0..3).flat_map(|_| add(&mut graph)).all(|value| !kept.contains(&value)));
    }
}
