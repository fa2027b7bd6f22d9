//! Finding the layers of a DCGAN's int8 form, and sparing each some work.

use super::call;
use crate::kernels::Dense;
use crate::onnx::Attribute::{Int, Ints};
use crate::onnx::proto::{self, DataType, Node};
use crate::onnx::{Graph, Storage, Value};

/// The taps of a 2x2 kernel.
const TAPS: usize = 4;
/// The pixels that each of its results is unfolded into.
const PLACES: usize = 4;

/// Redoes each that is still in the `graph`, and returns the dense ones.
pub fn fuse(original: &proto::Graph, graph: &mut Graph) -> Vec<Dense> {
    let mut layers = Vec::new();
    for node in &original.node {
        let result = match &*node.op_type {
            "Conv" if let Some(layer) = first(original, node) => {
                layers.push(layer);
                Some(call(graph, "Dense", layers.len() - 1, &[Value(node.input[0].clone())]))
            }
            "Conv" => last(original, node, graph),
            "QLinearConv" if graph.0.node.contains(node) => hidden(original, node, graph),
            _ => None,
        };
        if let Some(result) = result {
            graph.replace(&node.output[0], "Identity", [result]);
        }
    }
    layers
}

/// The layer, if a convolution reads a picture of one pixel.
fn first(graph: &proto::Graph, node: &Node) -> Option<Dense> {
    let [input, weights, biases] = &node.input[..] else { return None };
    let reshaping = graph.maker(input).filter(|node| node.op_type == "Reshape")?;
    let [_, _, 1, 1] = graph.integers(reshaping.input.get(1)?)?[..] else { return None };
    let ([_, _, 1, 1], weights) = graph.floats(weights)? else { return None };
    Dense::new(&weights, graph.floats(biases)?.1).filter(|_| node.moves_by(1, 0, 1))
}

/// A 2x2 convolution whose results are unfolded and then lose their rim, as one for each place in a cell.
///
/// Each is padded on two sides only, so no rim is worked out. At 8x8 that is a fifth of the products.
fn hidden(original: &proto::Graph, node: &Node, graph: &mut Graph) -> Option<Value> {
    let unfolding = ["Reshape", "Transpose", "Reshape", "Reshape", "Squeeze", "Slice"];
    let trimming = unfolding.iter().try_fold(node, |node, operator| original.after(node, operator))?;
    let [unfolded, starts, ends, _] = &trimming.input[..] else { return None };
    let is_rim = original.integers(starts)? == [1; 2] && original.integers(ends)? == [-1; 2];
    let [_, _, 2, 2] = original.constant(node.input.get(3)?)?.dims[..] else { return None };
    if !is_rim || !node.moves_by(1, 1, 1) {
        return None;
    }
    // The weights, their scales and zeros, and the biases.
    let by_output = [3, 4, 5, 8].map(|slot| Some((slot, original.constant(node.input.get(slot)?)?)));
    let by_output: Vec<_> = by_output.into_iter().collect::<Option<_>>()?;
    let convolve = |[top, left]: [i64; 2]| {
        let mut inputs = Vec::from_iter(node.input.iter().cloned().map(Value));
        for &(slot, constant) in &by_output {
            inputs[slot] = graph.part(constant, (2 * top + left) as usize, PLACES);
        }
        let pads = Ints(&[top, left, 1 - top, 1 - left]).named("pads");
        let settings = [pads, Int(1).named("channels_last")];
        graph.node_in(&node.domain, &node.op_type, &Vec::from_iter(&inputs), settings)
    };
    // Without the rim, the last place in a cell comes first.
    let places = [[1, 1], [1, 0], [0, 1], [0, 0]].map(convolve);
    graph.replace(&trimming.output[0], "Identity", [Value(unfolded.clone())]);
    Some(graph.node("Concat", &places.each_ref(), &[("axis", Int(3))]))
}

/// A 2x2 convolution of rectified bytes, as each tap's product with them, and then the sum of those.
///
/// Its few outputs would leave most of each vector idle, and the bytes need not be moved.
fn last(original: &proto::Graph, node: &Node, graph: &mut Graph) -> Option<Value> {
    let [input, weights, biases] = &node.input[..] else { return None };
    let conversion = original.maker(input).filter(|node| node.op_type == "DequantizeLinear")?;
    let [planes, steps, zeros] = &conversion.input[..] else { return None };
    let pixels = original.maker(planes).filter(|node| node.op_type == "Transpose")?.input.first()?;
    let (&[outputs, inputs, 2, 2], weights) = original.floats(weights)? else { return None };
    if !node.moves_by(1, 1, 1) || original.constant(zeros)?.raw_data.iter().any(|&zero| zero != 0) {
        return None;
    }
    let (steps, columns) = (original.floats(steps)?.1, outputs as usize * TAPS);
    let weight = |place: usize| {
        let (input, column) = (place / columns, place % columns);
        steps[input] * weights[(column / TAPS * steps.len() + input) * TAPS + column % TAPS]
    };
    let matrix = Vec::from_iter((0..weights.len()).map(weight));
    let matrix = graph.floats(&[inputs, columns as i64], &matrix, Storage::Full);
    let own_tap = |place: usize| f32::from(place / TAPS % TAPS == place % TAPS);
    let picks = Vec::from_iter((0..columns * TAPS).map(own_tap));
    let picks = graph.floats(&[outputs, TAPS as i64, 2, 2], &picks, Storage::Full);

    let floats = graph.node("Cast", &[&Value(pixels.clone())], &[("to", Int(DataType::Float as i64))]);
    let products = graph.node("MatMul", &[&floats, &matrix], &[]);
    let (products, biases) = (graph.channels_first(&products), Value(biases.clone()));
    Some(graph.node(
        "Conv",
        &[&products, &picks, &biases],
        &[("pads", Ints(&[1; 4])), ("group", Int(outputs))],
    ))
}
