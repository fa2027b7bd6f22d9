//! Measuring the values that a graph's tensors take.

use std::collections::{BTreeMap, BTreeSet};

use nalgebra::DMatrix;

use super::{DOMAIN, levels, rewrite};
use crate::imaging::Random;
use crate::onnx::proto;
use crate::onnx::{Axis, CardError, Graph, ModelFile, Value};

/// The patches that are drawn from each picture for each convolution, if it has as many pixels.
const PATCHES: usize = 1024;
/// Moments settle after this many pictures. Ranges go on widening with rare ones.
const PICTURES_FOR_MOMENTS: usize = 256;
/// Rounding takes the cube of a filter's length, and many minutes beyond this.
const LONGEST_FILTER: i64 = 4096;
/// ONNX Runtime's fast int8 convolution needs this many output channels.
const FEWEST_OUTPUTS: i64 = 16;

/// What has been seen of the tensors in one of our own exports.
pub struct Survey {
    model: ModelFile,
    pub(super) graph: proto::Graph,
    /// The least and the greatest value in each channel of a tensor.
    pub(super) ranges: BTreeMap<String, Vec<[f32; 2]>>,
    /// By a convolution's name: the sums of products of the values under its kernel, after a leading 1.
    /// The values are in the order of row, column and channel.
    pub(super) moments: BTreeMap<String, DMatrix<f32>>,
    /// The convolutions that go on bytes, by name.
    convolutions: BTreeMap<String, Window>,
    pictures: usize,
    random: Random,
}

/// What a convolution reads.
struct Window {
    input: String,
    side: usize,
}

impl Survey {
    /// A survey that has seen nothing yet.
    pub fn new(model: &[u8]) -> Result<Survey, CardError> {
        let model = ModelFile::parse(model)?;
        let graph = model.decoded()?;
        let (mut convolutions, mut held) = (BTreeMap::new(), BTreeSet::new());
        for node in &graph.node {
            let is_held = |input: &String| held.contains(input);
            let goes_on_bytes = match &*node.op_type {
                "Conv" => {
                    let shape = graph.kernel(node).ok_or(CardError::NotOnnx)?;
                    let window = Window { input: node.input[0].clone(), side: shape[2] as usize };
                    let gains = graph.is_heavy(node) || is_held(&window.input) && shape[0] >= FEWEST_OUTPUTS;
                    let wanted = gains && shape[1..].iter().product::<i64>() <= LONGEST_FILTER;
                    convolutions.extend(wanted.then(|| (node.name.clone(), window)));
                    wanted
                }
                "Add" => node.input.iter().all(is_held),
                "Slice" => {
                    is_held(&node.input[0])
                        && graph.integers(&node.input[3]).is_some_and(|axes| axes == [2, 3])
                }
                "DepthToSpace" | "LeakyRelu" | "Relu" => is_held(&node.input[0]),
                _ => false,
            };
            if goes_on_bytes {
                held.extend([node.input[0].clone(), node.output[0].clone()]);
            }
        }
        let ranges = held.into_iter().map(|name| (name, Vec::new())).collect();
        Ok(Survey {
            model,
            graph,
            ranges,
            moments: BTreeMap::new(),
            convolutions,
            pictures: 0,
            random: Random::new("survey", &[]),
        })
    }

    /// Whether the graph has no convolution that would gain.
    pub fn is_empty(&self) -> bool {
        self.convolutions.is_empty()
    }

    /// A copy of the model whose outputs are the tensors to [`note`](Self::note).
    pub fn gauge(&self) -> Vec<u8> {
        let mut graph = Graph(proto::Graph { output: Vec::new(), ..self.graph.clone() });
        for name in self.ranges.keys() {
            graph.output(&format!("{name} seen"), &[Axis::Free(""); 4], &Value(name.clone()));
        }
        self.model.with_graph(&graph.0, None)
    }

    /// Takes in the shape and values of each output of one run of the [`gauge`](Self::gauge), on one picture.
    pub fn note<'a>(&mut self, outputs: impl IntoIterator<Item = (&'a [usize], &'a [f32])>) {
        self.pictures += 1;
        for ((name, ranges), (shape, values)) in self.ranges.iter_mut().zip(outputs) {
            // Zero is in every range, because padding must be exact.
            ranges.resize(shape[1], [0.0; 2]);
            for (range, plane) in ranges.iter_mut().zip(values.chunks_exact(shape[2] * shape[3])) {
                *range = plane.iter().fold(*range, |[low, high], &value| [low.min(value), high.max(value)]);
            }
            if self.pictures > PICTURES_FOR_MOMENTS {
                continue;
            }
            for (convolution, window) in self.convolutions.iter().filter(|(_, window)| window.input == *name)
            {
                let patches = patches(shape, values, window.side, &mut self.random);
                let zeros = || DMatrix::zeros(patches.nrows(), patches.nrows());
                let moments = self.moments.entry(convolution.clone()).or_insert_with(zeros);
                moments.gemm(1.0, &patches, &patches.transpose(), 1.0);
            }
        }
    }

    /// The ONNX file of the int8 form, which suits inputs like those that were seen.
    ///
    /// With a `slack` above 1 it is coarser, but runs out of [`HEADROOM`](super::HEADROOM) more seldom.
    pub fn quantised(&self, slack: f32) -> Vec<u8> {
        self.model.with_graph(&rewrite::rewritten(self, levels::choose(self, slack)).0, Some(DOMAIN))
    }
}

/// A column for each of some random squares of a picture. Those that stick out are padded with zeros.
fn patches(shape: &[usize], values: &[f32], side: usize, random: &mut Random) -> DMatrix<f32> {
    let &[_, channels, height, width] = shape else { panic!("a convolution's input has four axes") };
    let mut patches = DMatrix::zeros(1 + side * side * channels, PATCHES.min(height * width));
    for mut patch in patches.column_iter_mut() {
        patch[0] = 1.0;
        let (row, column) = (random.below(height), random.below(width));
        for tap in 0..side * side {
            let (y, x) =
                ((row + tap / side).wrapping_sub(side / 2), (column + tap % side).wrapping_sub(side / 2));
            for channel in (0..channels).filter(|_| y < height && x < width) {
                patch[1 + tap * channels + channel] = values[(channel * height + y) * width + x];
            }
        }
    }
    patches
}
