//! Rewriting a graph, so that its heavy convolutions and what lies between them work on bytes.
//!
//! Each node that can is redone on bytes in channels-last order, and then stands for the conversion of
//! that result back to floats. Conversions that nothing reads are dropped at the end.

use std::collections::{BTreeMap, HashMap};

use super::filters::{Filter, Rounder};
use super::levels::Levels;
use super::{DOMAIN, HEADROOM, Survey, unfold};
use crate::onnx::Attribute::Int;
use crate::onnx::proto::{DataType, Node};
use crate::onnx::{Graph, Storage, Value};

/// A tensor of bytes, `[batch, height, width, channels]`.
#[derive(Clone)]
struct Bytes(Value, Levels);

struct Rewriter<'a> {
    graph: Graph,
    survey: &'a Survey,
    levels: BTreeMap<String, Levels>,
    /// By the name of the float tensor that each stands for.
    bytes: HashMap<String, Bytes>,
}

/// The survey's graph, with its convolutions and all between them that has an int8 form done on bytes.
pub fn rewritten(survey: &Survey, levels: BTreeMap<String, Levels>) -> Graph {
    let mut rewriter = Rewriter { graph: Graph(survey.graph.clone()), survey, levels, bytes: HashMap::new() };
    for node in &survey.graph.node {
        if let Some((name, result)) = rewriter.redo(node) {
            rewriter.stand_in(&name, &result);
            rewriter.bytes.insert(name, result);
        } else if let Some(block) = block_of(node).filter(|_| !rewriter.bytes.contains_key(&node.output[0])) {
            let planes = unfold::planes(&mut rewriter.graph, &Value(node.input[0].clone()), block);
            rewriter.graph.replace(&node.output[0], "Identity", [planes]);
        }
    }
    rewriter.watch_rectifiers();
    rewriter.graph.pruned()
}

impl Rewriter<'_> {
    /// The node's result in bytes, and the tensor that it equals.
    fn redo(&mut self, node: &Node) -> Option<(String, Bytes)> {
        if node.op_type == "Conv" {
            return self.convolution(node);
        }
        let input =
            self.bytes.get(&node.input[0]).filter(|_| self.levels.contains_key(&node.output[0]))?.clone();
        let result = match &*node.op_type {
            // Its input's range starts at zero, so rounding has rectified it already.
            "Relu" if input.1.zero == 0 => input,
            "LeakyRelu" => self.elementwise("QLinearLeakyRelu", node, &[input]),
            "Add" => self.elementwise("QLinearAdd", node, &[input, self.bytes.get(&node.input[1])?.clone()]),
            "Slice" => {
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
        let (original, moments) = (&self.survey.graph, self.survey.moments.get(&node.name)?);
        let unfolding = original.sole_reader(&node.output[0]).filter(|node| block_of(node).is_some());
        let block = unfolding.and_then(block_of).unwrap_or(1);
        let (shape, weights) = original.floats(&node.input[1])?;
        let biases = node.input.get(2).and_then(|name| original.floats(name));
        let (Bytes(input, from), to) = (self.round(&node.input[0]), self.levels[&node.output[0]].clone());

        // Channels that are about to be unfolded are reordered, so that each pixel's lie together.
        let (outputs, places) = (shape[0] as usize, (block * block) as usize);
        let (rounder, each) = (Rounder::new(moments, &from.steps()), weights.len() / outputs);
        let filter = |output: usize| {
            let bias = biases.as_ref().map_or(0.0, |(_, biases)| biases[output]);
            let filter = rounder.round(&weights[output * each..][..each], bias);
            Filter { scale: filter.scale / from.step / to.gains[output / places], ..filter }
        };
        let filters: Vec<_> =
            (0..places).flat_map(|place| (place..outputs).step_by(places)).map(filter).collect();

        let ([from_step, from_zero], [to_step, to_zero]) = (self.constants(&from), self.constants(&to));
        let [weights, scales, zeros, biases] = self.filter_constants(shape, &filters);
        let inputs = [&input, &from_step, &from_zero, &weights, &scales, &zeros, &to_step, &to_zero, &biases];
        let settings = [Int(1).named("channels_last")].into_iter().chain(node.attribute.clone());
        let result = self.graph.node_in(DOMAIN, "QLinearConv", &inputs, settings);
        Some(match unfolding {
            Some(next) => (
                next.output[0].clone(),
                Bytes(unfold::pixels(&mut self.graph, &result, block, shape[0] / (block * block)), to),
            ),
            None => (node.output[0].clone(), Bytes(result, to)),
        })
    }

    /// The weights, their scales and zeros, and the biases.
    fn filter_constants(&mut self, shape: &[i64], filters: &[Filter]) -> [Value; 4] {
        let weights: Vec<_> =
            filters.iter().flat_map(|filter| &filter.weights).map(|weight| weight.to_le_bytes()).collect();
        let scales: Vec<_> = filters.iter().map(|filter| filter.scale).collect();
        [
            self.graph.constant(shape, DataType::Int8, weights.into_iter()),
            self.graph.floats(&shape[..1], &scales, Storage::Full),
            self.graph.constant(&shape[..1], DataType::Int8, filters.iter().map(|_| [0])),
            self.graph.constant(
                &shape[..1],
                DataType::Int32,
                filters.iter().map(|filter| filter.bias.to_le_bytes()),
            ),
        ]
    }

    fn elementwise(&mut self, operator: &str, node: &Node, operands: &[Bytes]) -> Bytes {
        let (to, mut inputs) = (self.levels[&node.output[0]].clone(), Vec::new());
        for Bytes(input, from) in operands {
            inputs.extend([input.clone()].into_iter().chain(self.constants(from)));
        }
        inputs.extend(self.constants(&to));
        Bytes(self.graph.node_in(DOMAIN, operator, &Vec::from_iter(&inputs), node.attribute.clone()), to)
    }

    /// The step and the zero, for an operator that knows nothing of gains.
    fn constants(&mut self, levels: &Levels) -> [Value; 2] {
        let zero = self.graph.constant(&[], DataType::Uint8, [[levels.zero]].into_iter());
        [self.graph.floats(&[], &[levels.step], Storage::Full), zero]
    }

    /// The step and the zero of each channel, for a conversion.
    fn channel_constants(&mut self, levels: &Levels) -> [Value; 2] {
        let shape = [levels.gains.len() as i64];
        let zeros = self.graph.constant(&shape, DataType::Uint8, levels.gains.iter().map(|_| [levels.zero]));
        [self.graph.floats(&shape, &levels.steps(), Storage::Full), zeros]
    }

    /// A tensor in bytes, converted now if it is not held yet.
    fn round(&mut self, tensor: &String) -> Bytes {
        if !self.bytes.contains_key(tensor) {
            let to = self.levels[tensor].clone();
            let [steps, zeros] = self.channel_constants(&to);
            let planes = self.graph.node("QuantizeLinear", &[&Value(tensor.clone()), &steps, &zeros], &[]);
            let pixels = self.graph.channels_last(&planes);
            self.bytes.insert(tensor.clone(), Bytes(pixels, to));
        }
        self.bytes[tensor].clone()
    }

    /// Adds the output [`HEADROOM`], if any rectifier's result is in bytes. Such results have long tails, and one
    /// value of a small picture shapes a large part of the final one.
    fn watch_rectifiers(&mut self) {
        let (graph, rectifiers) =
            (&mut self.graph, self.survey.graph.node.iter().filter(|node| node.op_type == "Relu"));
        let highest = |Bytes(bytes, _): &Bytes| {
            let highest = graph.node("ReduceMax", &[bytes], &[("keepdims", Int(0))]);
            graph.node("Cast", &[&highest], &[("to", Int(DataType::Float as i64))])
        };
        let highest: Vec<_> =
            rectifiers.filter_map(|node| self.bytes.get(&node.output[0])).map(highest).collect();
        if !highest.is_empty() {
            let (limit, highest) = (
                graph.floats(&[], &[u8::MAX.into()], Storage::Full),
                graph.node("Max", &Vec::from_iter(&highest), &[]),
            );
            let headroom = graph.node("Sub", &[&limit, &highest], &[]);
            graph.output(HEADROOM, &[], &headroom);
        }
    }

    /// Makes the float tensor of that name come from these bytes.
    fn stand_in(&mut self, tensor: &String, Bytes(pixels, from): &Bytes) {
        let planes = self.graph.channels_first(pixels);
        let [steps, zeros] = self.channel_constants(from);
        self.graph.replace(tensor, "DequantizeLinear", [planes, steps, zeros]);
    }
}

/// The block of a DepthToSpace.
fn block_of(node: &Node) -> Option<i64> {
    node.setting("blocksize").filter(|_| node.op_type == "DepthToSpace")?.int
}
