//! Reading a graph's constants, and rounding a convolution's to whole numbers.

use half::f16;

use crate::onnx::proto::{self, DataType};

/// Weights take 7 bits. Without VNNI, an x86 CPU adds two products in 16 bits, which 8 would overflow.
const LARGEST_WEIGHT: f32 = 64.0;

/// A convolution in whole numbers, with a scale for each output channel.
pub struct Filters {
    pub shape: [i64; 4],
    pub weights: Vec<i8>,
    pub scales: Vec<f32>,
    /// In units of the input's scale times the channel's.
    pub biases: Vec<i32>,
}

impl Filters {
    /// Rounds the node's weights, if they are constants. Channels that are about to be unfolded into
    /// `places` pixels are reordered, so that each pixel's lie together.
    pub fn of(graph: &proto::Graph, node: &proto::Node, input_scale: f32, places: usize) -> Option<Filters> {
        let (shape, weights) = floats(graph, node.input.get(1)?)?;
        let shape: [i64; 4] = shape.try_into().ok()?;
        let outputs = usize::try_from(shape[0]).ok().filter(|&count| count.is_multiple_of(places))?;
        let each = weights.len().checked_div(outputs).filter(|&each| each > 0)?;
        let biases = match node.input.get(2) {
            Some(name) => floats(graph, name)?.1,
            None => vec![0.0; outputs],
        };

        let mut filters = Filters { shape, weights: Vec::new(), scales: Vec::new(), biases: Vec::new() };
        for output in (0..places).flat_map(|place| (place..outputs).step_by(places)) {
            let (filter, bias) = (&weights[output * each..][..each], *biases.get(output)?);
            let largest = filter.iter().fold(f32::MIN_POSITIVE, |largest, weight| weight.abs().max(largest));
            // A dead channel's tiny weights must not make its bias overflow.
            let scale = (largest / LARGEST_WEIGHT).max(bias.abs() / input_scale / (1 << 30) as f32);
            filters.weights.extend(filter.iter().map(|weight| (weight / scale).round() as i8));
            filters.biases.push((bias / scale / input_scale).round() as i32);
            filters.scales.push(scale);
        }
        Some(filters)
    }
}

/// The shape and values of a constant, in either [`Storage`](crate::onnx::Storage).
pub fn floats<'a>(graph: &'a proto::Graph, name: &String) -> Option<(&'a [i64], Vec<f32>)> {
    let cast = graph.node.iter().find(|node| node.op_type == "Cast" && node.output.contains(name));
    let tensor = constant(graph, cast.and_then(|node| node.input.first()).unwrap_or(name))?;
    let values = match tensor.data_type {
        kind if kind == DataType::Float as i32 => elements(tensor, f32::from_le_bytes),
        kind if kind == DataType::Float16 as i32 => {
            elements(tensor, |bytes| f16::from_le_bytes(bytes).into())
        }
        _ => return None,
    };
    Some((&tensor.dims, values))
}

/// The values of a constant list of whole numbers.
pub fn integers(graph: &proto::Graph, name: &String) -> Option<Vec<i64>> {
    constant(graph, name).map(|tensor| elements(tensor, i64::from_le_bytes))
}

fn constant<'a>(graph: &'a proto::Graph, name: &String) -> Option<&'a proto::Tensor> {
    graph.initializer.iter().find(|tensor| tensor.name == *name)
}

fn elements<const WIDTH: usize, T>(tensor: &proto::Tensor, read: impl Fn([u8; WIDTH]) -> T) -> Vec<T> {
    tensor.raw_data.as_chunks().0.iter().copied().map(read).collect()
}
