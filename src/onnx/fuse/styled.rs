//! Finding the layers of StyleGAN2, as the trainer exports them.

use std::collections::HashMap;

use super::call;
use crate::kernels::{Activation, LANES, Styled};
use crate::onnx::proto::{self, Node};
use crate::onnx::{Graph, Storage, Value};

/// In a smaller picture, the fourfold weights take longer to fetch than the products that they save.
const SMALLEST_SIDE: i64 = 32;
/// The taps of the blur after a transposed convolution, each way, in eighths.
const BLUR: [f32; 4] = [1.0, 3.0, 3.0, 1.0];

/// A convolution whose input's channels are scaled first.
struct Modulated<'a> {
    node: &'a Node,
    pictures: &'a String,
    factors: &'a String,
    shape: [i64; 4],
}

/// Replaces the hidden layers, and returns them. The pictures between them stay channels last.
pub fn fuse(original: &proto::Graph, graph: &mut Graph) -> Vec<Styled> {
    let (mut layers, mut channels_last) = (Vec::new(), HashMap::<&String, Value>::new());
    for convolution in original.node.iter().filter_map(|node| modulated(original, node)) {
        let pixels = channels_last.get(convolution.pictures).cloned();
        let (tensor, result) = if let Some((layer, demodulation, tensor)) = hidden(original, &convolution) {
            let pixels = pixels.unwrap_or_else(|| graph.channels_last(&Value(convolution.pictures.clone())));
            let inputs = [pixels, Value(convolution.factors.clone()), Value(demodulation.clone())];
            let result = call(graph, "Styled", layers.len(), &inputs);
            layers.push(layer);
            (tensor, result)
        } else if let Some(result) = pixels.and_then(|pixels| colours(original, &convolution, &pixels, graph))
        {
            (&convolution.node.output[0], result)
        } else {
            continue;
        };
        let planes = graph.channels_first(&result);
        graph.replace(tensor, "Identity", [planes]);
        channels_last.insert(tensor, result);
    }
    layers
}

fn modulated<'a>(graph: &'a proto::Graph, node: &'a Node) -> Option<Modulated<'a>> {
    let ("Conv" | "ConvTranspose", [input, weights]) = (&*node.op_type, &node.input[..]) else { return None };
    let shape: [i64; 4] = graph.stored(weights)?.dims[..].try_into().ok()?;
    let inputs = shape[usize::from(node.op_type == "Conv")];
    let (pictures, factors) = scaling(graph, graph.maker(input)?, inputs)?;
    Some(Modulated { node, pictures, factors, shape })
}

/// The pictures and the factors, if a node scales each of that many channels.
fn scaling<'a>(graph: &proto::Graph, node: &'a Node, channels: i64) -> Option<(&'a String, &'a String)> {
    let ("Mul", [pictures, factors]) = (&*node.op_type, &node.input[..]) else { return None };
    let reshaping = graph.maker(factors).filter(|node| node.op_type == "Reshape")?;
    (graph.integers(reshaping.input.get(1)?)? == [-1, channels, 1, 1]).then_some((pictures, factors))
}

/// The layer that starts with a convolution, the name of its demodulation's factors, and that of its result.
fn hidden<'a>(
    graph: &'a proto::Graph,
    convolution: &Modulated<'a>,
) -> Option<(Styled, &'a String, &'a String)> {
    let &Modulated { node, shape: [first, second, 3, 3], .. } = convolution else { return None };
    let doubles = node.op_type == "ConvTranspose";
    let (inputs, outputs, summed) = match doubles {
        true => (first, second, blur_after(graph, node, second).filter(|_| node.moves_by(2, 0, 1))?),
        false => (second, first, Some(node).filter(|_| node.moves_by(1, 1, 1))?),
    };
    if inputs % LANES as i64 != 0 || outputs % LANES as i64 != 0 {
        return None;
    }
    let demodulation = graph.after(summed, "Mul")?;
    let (_, factors) = scaling(graph, demodulation, outputs)?;
    let (activation, last) = activation_after(graph, demodulation, outputs)?;

    let (weights, inputs, outputs) = (graph.floats(&node.input[1])?.1, inputs as usize, outputs as usize);
    let weight = |output, input, tap| match doubles {
        // The blur can come first. A transposed convolution is then a plain one by the flipped kernel.
        true => weights[(input * outputs + output) * 9 + 8 - tap] / 64.0,
        false => weights[(output * inputs + input) * 9 + tap],
    };
    Some((Styled::new(inputs, doubles, weight, activation), factors, &last.output[0]))
}

fn blur_after<'a>(graph: &'a proto::Graph, node: &Node, channels: i64) -> Option<&'a Node> {
    let blur =
        graph.after(node, "Conv").filter(|blur| blur.input.len() == 2 && blur.moves_by(1, 1, channels))?;
    let taps =
        BLUR.map(|down| BLUR.map(|across| down * across / 64.0)).as_flattened().repeat(channels as usize);
    (graph.floats(&blur.input[1])? == (&[channels, 1, 4, 4], taps)).then_some(blur)
}

/// The noise, the biases, the rectifier and perhaps a clamp, and the last of their nodes.
fn activation_after<'a>(
    graph: &'a proto::Graph,
    node: &Node,
    channels: i64,
) -> Option<(Activation, &'a Node)> {
    let noisy = graph.after(node, "Add")?;
    let biased = graph.after(noisy, "Add")?;
    let rectifier = graph.after(biased, "LeakyRelu")?;
    let (&[side, width], noise) = graph.floats(noisy.input.get(1)?)? else { return None };
    let (shape, biases) = graph.floats(biased.input.get(1)?)?;
    if side != width || side % SMALLEST_SIDE != 0 || shape != [channels, 1, 1] {
        return None;
    }
    let (limits, last) = match graph.after(rectifier, "Clip") {
        Some(clip) => ([graph.number(clip.input.get(1)?)?, graph.number(clip.input.get(2)?)?], clip),
        None => ([f32::NEG_INFINITY, f32::INFINITY], rectifier),
    };
    Some((Activation { noise, biases, slope: rectifier.setting("alpha")?.float?, limits }, last))
}

/// A 1x1 convolution of `pixels` that are channels last, as a product with its modulated weights.
fn colours(
    original: &proto::Graph,
    convolution: &Modulated,
    pixels: &Value,
    graph: &mut Graph,
) -> Option<Value> {
    let &Modulated { node, factors, shape: [outputs, inputs, 1, 1], .. } = convolution else { return None };
    if node.op_type != "Conv" || !node.moves_by(1, 0, 1) {
        return None;
    }
    let weights = graph.floats(&[outputs, inputs], &original.floats(&node.input[1])?.1, Storage::Full);
    let (weights, factors) =
        (graph.transposed(&weights, &[1, 0]), graph.reshaped(&Value(factors.clone()), &[-1, 1, inputs, 1]));
    let modulated = graph.node("Mul", &[&factors, &weights], &[]);
    Some(graph.node("MatMul", &[pixels, &modulated], &[]))
}
