//! DepthToSpace as transpositions that each move one axis, which ONNX Runtime does three times as fast.

use crate::onnx::{Graph, Value};

/// For channels last, ordered by row in the block, column, then each of the `channels`.
pub fn pixels(graph: &mut Graph, cells: &Value, block: i64, channels: i64) -> Value {
    let rows = graph.reshaped(cells, &[0, 0, 0, block, -1]);
    let rows = graph.transposed(&rows, &[0, 1, 3, 2, 4]);
    let pixels = graph.reshaped(&rows, &[0, 0, 0, -1, channels]);
    merged(graph, &pixels, 1)
}

/// For channels first, ordered by channel, row in the block, then column.
pub fn planes(graph: &mut Graph, cells: &Value, block: i64) -> Value {
    let places = graph.integers(&[2, 3]);
    let cells = graph.node("Unsqueeze", &[cells, &places], &[]);
    let cells = graph.reshaped(&cells, &[0, -1, block, block, 0, 0]);
    let rows = graph.transposed(&cells, &[0, 1, 2, 4, 5, 3]);
    let rows = graph.reshaped(&rows, &[0, 0, 0, 0, -1]);
    let rows = graph.transposed(&rows, &[0, 1, 3, 2, 4]);
    merged(graph, &rows, 2)
}

/// Five axes as four, with that one and the next made one.
fn merged(graph: &mut Graph, input: &Value, axis: usize) -> Value {
    let mut shape = [0; 5];
    (shape[axis], shape[axis + 1]) = (-1, 1);
    let (merged, spare) = (graph.reshaped(input, &shape), graph.integers(&[axis as i64 + 1]));
    graph.node("Squeeze", &[&merged, &spare], &[])
}
