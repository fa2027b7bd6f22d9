//! Rewriting a graph, so that its heavy convolutions and what lies between them work on bytes.
//!
//! Each node that can is redone on bytes in channels-last order, and then stands for the conversion of
//! that result back to floats. Conversions that nothing reads are dropped at the end.

use std::collections::{HashMap, HashSet};

use super::weights::{Filters, integers};
use super::{DOMAIN, FEWEST_WEIGHTS, Ranges, sole_reader};
use crate::onnx::Attribute::{Int, Ints};
use crate::onnx::proto::{DataType, Node};
use crate::onnx::{Attribute, Graph, Storage, Value};

/// What a byte stands for: `scale * (byte - zero)`.
#[derive(Clone)]
struct Levels {
    step: f32,
    is_unsigned: bool,
    scale: Value,
    zero: Value,
}

/// A tensor of bytes, `[batch, height, width, channels]`.
#[derive(Clone)]
struct Bytes(Value, Levels);

struct Rewriter<'a> {
    graph: Graph,
    ranges: &'a Ranges,
    /// By the name of the float tensor that each stands for.
    bytes: HashMap<String, Bytes>,
}

/// The graph with all that the ranges allow done in int8. Whatever does not fit stays as it was.
pub fn rewritten(graph: Graph, ranges: &Ranges) -> Graph {
    let nodes = graph.0.node.clone();
    let mut rewriter = Rewriter { graph, ranges, bytes: HashMap::new() };
    for node in nodes.iter().filter(|node| !node.input.is_empty() && node.output.len() == 1) {
        if let Some((name, result)) = rewriter.redo(node) {
            rewriter.stand_in(&name, &result);
            rewriter.bytes.insert(name, result);
        }
    }
    pruned(rewriter.graph)
}

impl Rewriter<'_> {
    /// The node's result in bytes, and the tensor that it equals.
    fn redo(&mut self, node: &Node) -> Option<(String, Bytes)> {
        if node.op_type == "Conv" {
            return self.convolution(node);
        }
        let input = self.bytes.get(&node.input[0])?.clone();
        let result = match &*node.op_type {
            // Its input's range starts at zero, so rounding has rectified it already.
            "Relu" if input.1.is_unsigned => input,
            "LeakyRelu" => self.elementwise("QLinearLeakyRelu", node, &[input])?,
            "Add" => {
                self.elementwise("QLinearAdd", node, &[input, self.bytes.get(node.input.get(1)?)?.clone()])?
            }
            "Slice" if node.input.len() == 4 && integers(&self.graph.0, &node.input[3])? == [2, 3] => {
                let [starts, ends] = [1, 2].map(|place| Value(node.input[place].clone()));
                let axes = self.graph.integers(&[1, 2]);
                Bytes(self.graph.node("Slice", &[&input.0, &starts, &ends, &axes], &[]), input.1)
            }
            _ => return None,
        };
        Some((node.output[0].clone(), result))
    }

    /// A convolution, together with the DepthToSpace after it if there is one.
    fn convolution(&mut self, node: &Node) -> Option<(String, Bytes)> {
        let unfolding = sole_reader(&self.graph.0, &node.output[0]).and_then(unfolding);
        let block = unfolding.as_ref().map_or(1, |&(_, block)| block);
        let held = self.bytes.get(&node.input[0]).cloned();
        let is_held = held.is_some();
        let Bytes(input, from) = held.or_else(|| self.round(&node.input[0]))?;
        let filters = Filters::of(&self.graph.0, node, from.step, usize::from(block).pow(2))?;
        if !is_held && filters.weights.len() < FEWEST_WEIGHTS {
            return None;
        }
        let (to, graph, outputs) = (self.levels(&node.output[0])?, &mut self.graph, filters.shape[0]);

        let weights = filters.weights.iter().map(|weight| weight.to_le_bytes());
        let weights = graph.constant(&filters.shape, DataType::Int8, weights);
        let scales = graph.floats(&[outputs], &filters.scales, Storage::Full);
        let zeros = graph.constant(&[outputs], DataType::Int8, filters.scales.iter().map(|_| [0]));
        let biases = filters.biases.iter().map(|bias| bias.to_le_bytes());
        let biases = graph.constant(&[outputs], DataType::Int32, biases);
        let inputs =
            [&input, &from.scale, &from.zero, &weights, &scales, &zeros, &to.scale, &to.zero, &biases];
        let result = self.quantised_node("QLinearConv", node, &inputs, &[("channels_last", Int(1))]);
        Some(match unfolding {
            Some((name, _)) => (name, Bytes(self.unfold(&result, block.into(), outputs), to)),
            None => (node.output[0].clone(), Bytes(result, to)),
        })
    }

    /// DepthToSpace, as moves of whole runs of channels. In a shape, 0 keeps the axis at that place.
    fn unfold(&mut self, cells: &Value, block: i64, depth: i64) -> Value {
        let graph = &mut self.graph;
        let reshape = |graph: &mut Graph, input: &Value, shape: &[i64]| {
            let shape = graph.integers(shape);
            graph.node("Reshape", &[input, &shape], &[])
        };
        let rows = reshape(graph, cells, &[0, 0, 0, block, -1]);
        let rows = graph.node("Transpose", &[&rows], &[("perm", Ints(&[0, 1, 3, 2, 4]))]);
        let pixels = reshape(graph, &rows, &[0, 0, 0, -1, depth / (block * block)]);
        let (pixels, spare) = (reshape(graph, &pixels, &[0, -1, 1, 0, 0]), graph.integers(&[2]));
        graph.node("Squeeze", &[&pixels, &spare], &[])
    }

    fn elementwise(&mut self, operator: &str, node: &Node, operands: &[Bytes]) -> Option<Bytes> {
        let to = self.levels(&node.output[0])?;
        let inputs = operands.iter().flat_map(|Bytes(input, from)| [input, &from.scale, &from.zero]);
        let result =
            self.quantised_node(operator, node, &Vec::from_iter(inputs.chain([&to.scale, &to.zero])), &[]);
        Some(Bytes(result, to))
    }

    /// One of ONNX Runtime's operators, with the settings of the `original` node and some more.
    fn quantised_node(
        &mut self,
        operator: &str,
        original: &Node,
        inputs: &[&Value],
        more: &[(&str, Attribute)],
    ) -> Value {
        let result = self.graph.node(operator, inputs, more);
        let node = self.graph.0.node.last_mut().expect("it was just added");
        node.domain = DOMAIN.into();
        node.attribute.extend_from_slice(&original.attribute);
        result
    }

    fn levels(&mut self, tensor: &str) -> Option<Levels> {
        let [low, high] = *self.ranges.get(tensor).filter(|[low, high]| *low <= 0.0 && low < high)?;
        let step = (high - low) / 255.0;
        let zero = (-low / step).round() as u8;
        Some(Levels {
            step,
            is_unsigned: zero == 0,
            scale: self.graph.floats(&[], &[step], Storage::Full),
            zero: self.graph.constant(&[], DataType::Uint8, [[zero]].into_iter()),
        })
    }

    fn round(&mut self, tensor: &str) -> Option<Bytes> {
        let to = self.levels(tensor)?;
        let planes = self.graph.node("QuantizeLinear", &[&Value(tensor.into()), &to.scale, &to.zero], &[]);
        Some(Bytes(self.graph.node("Transpose", &[&planes], &[("perm", Ints(&[0, 2, 3, 1]))]), to))
    }

    /// Makes the float tensor of that name come from these bytes.
    fn stand_in(&mut self, tensor: &String, Bytes(pixels, from): &Bytes) {
        let planes = self.graph.node("Transpose", &[pixels], &[("perm", Ints(&[0, 3, 1, 2]))]);
        let node = self.graph.0.node.iter_mut().find(|node| node.output.contains(tensor));
        let node = node.expect("a node of this graph made it");
        node.input = [&planes, &from.scale, &from.zero].map(|input| input.0.clone()).into();
        (node.op_type, node.attribute) = ("DequantizeLinear".into(), Vec::new());
    }
}

/// The output and the block of a DepthToSpace of the kind that our exports have.
fn unfolding(node: &Node) -> Option<(String, u8)> {
    let setting = |name| node.attribute.iter().find(|attribute| attribute.name == name);
    let block = u8::try_from(setting("blocksize")?.int?).ok().filter(|&block| block > 0)?;
    let fits = node.op_type == "DepthToSpace" && setting("mode")?.text.as_deref() == Some("CRD");
    Some((node.output.first().filter(|_| fits)?.clone(), block))
}

/// The graph without the nodes and constants that its outputs do not need.
fn pruned(Graph(mut graph): Graph) -> Graph {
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
