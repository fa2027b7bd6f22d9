//! Finding the convolutions of an int8 form that a kernel can take over.

use std::collections::HashSet;

use super::call;
use crate::kernels::{LANES, Method, Quantised, Rounding};
use crate::onnx::proto::{self, Node};
use crate::onnx::{Graph, Value};

/// Replaces each of them, with the rectifier and the sum after it, and returns their layers.
pub fn fuse(original: &proto::Graph, graph: &mut Graph, method: Method) -> Vec<Quantised> {
    let (mut layers, mut replaced) = (Vec::new(), HashSet::new());
    for convolution in original.node.iter().filter(|node| node.op_type == "QLinearConv") {
        let rectifier = original.after(convolution, "QLinearLeakyRelu");
        let own = rectifier.unwrap_or(convolution);
        // Of two convolutions that are added, the first takes the sum.
        let sum = original.after(own, "QLinearAdd").filter(|sum| !replaced.contains(&sum.output[0]));
        let addend = sum.map(|sum| &sum.input[if sum.input[0] == own.output[0] { 3 } else { 0 }..]);
        let last = sum.unwrap_or(own);
        if let Some(layer) = layer(original, method, convolution, rectifier, addend, last) {
            let inputs =
                [&convolution.input[..]].into_iter().chain(addend).map(|names| Value(names[0].clone()));
            let result = call(graph, "Quantised", layers.len(), &Vec::from_iter(inputs));
            graph.replace(&last.output[0], "Identity", [result]);
            replaced.insert(&last.output[0]);
            layers.push(layer);
        }
    }
    layers
}

/// The `addend` is given by the names of its bytes, their step and their zero.
fn layer(
    graph: &proto::Graph,
    method: Method,
    convolution: &Node,
    rectifier: Option<&Node>,
    addend: Option<&[String]>,
    last: &Node,
) -> Option<Quantised> {
    let [_, _, _, weights, scales, _, _, _, biases] = &convolution.input[..] else { return None };
    let (weights, biases) = (graph.constant(weights)?, graph.constant(biases)?);
    let &[outputs, inputs, side, width] = &weights.dims[..] else { return None };
    let has_blocks = [inputs, outputs].iter().all(|channels| channels % LANES as i64 == 0);
    if !has_blocks || width != side || !convolution.moves_by(1, side / 2, 1) {
        return None;
    }

    let levels =
        |names: &[String]| Some((graph.number(&names[0])?, *graph.constant(&names[1])?.raw_data.first()?));
    let (step, zero) = levels(&convolution.input[1..])?;
    let (to_step, to_zero) = levels(&last.input[if last.op_type == "QLinearLeakyRelu" { 3 } else { 6 }..])?;
    let (added_step, added_zero) = addend.map_or(Some((0.0, 0)), |names| levels(&names[1..]))?;
    let rounding = Rounding {
        scales: graph.floats(scales)?.1.iter().map(|scale| scale * step / to_step).collect(),
        slope: rectifier.map_or(Some(1.0), |node| node.setting("alpha")?.float)?,
        addend: added_step / to_step,
        offset: f32::from(to_zero) - f32::from(added_zero) * added_step / to_step,
    };
    let biases = biases.elements(i32::from_le_bytes);
    Quantised::new(method, side as usize, zero, bytemuck::cast_slice(&weights.raw_data), &biases, rounding)
}
