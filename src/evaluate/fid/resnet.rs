//! ResNet-18 (He et al., 2016) as an ONNX graph, up to the average that its classifier reads.

use safetensors::SafeTensors;

use crate::onnx::Attribute::Ints;
use crate::onnx::{Axis, Graph, Storage, Value};

/// The side of the pictures that it was trained on.
pub const SIDE: usize = 224;
/// The shape of its input.
pub const INPUT: [usize; 4] = [1, 3, SIDE, SIDE];
const FEATURES: usize = 512;

/// The ONNX file for these weights, whose checksum has been checked.
pub fn graph(safetensors: &[u8]) -> Vec<u8> {
    let weights = SafeTensors::deserialize(safetensors).expect("the published file is whole");
    let mut builder = Builder { graph: Graph::default(), weights };
    let image = builder.graph.input("image", &INPUT.map(Axis::Fixed));

    let stem = builder.layer(&image, "conv1", "bn1", 2);
    let stem = builder.graph.node("Relu", &[&stem], &[]);
    let pool = [("kernel_shape", Ints(&[3, 3])), ("strides", Ints(&[2, 2])), ("pads", Ints(&[1; 4]))];
    let mut hidden = builder.graph.node("MaxPool", &[&stem], &pool);
    for stage in 1..=4 {
        hidden = builder.block(&hidden, &format!("layer{stage}.0"), if stage == 1 { 1 } else { 2 });
        hidden = builder.block(&hidden, &format!("layer{stage}.1"), 1);
    }
    let features = builder.graph.node("GlobalAveragePool", &[&hidden], &[]);
    builder.graph.output("features", &[1, FEATURES, 1, 1].map(Axis::Fixed), &features);
    builder.graph.into_plain_model()
}

struct Builder<'a> {
    graph: Graph,
    weights: SafeTensors<'a>,
}

impl Builder<'_> {
    fn block(&mut self, input: &Value, name: &str, stride: i64) -> Value {
        let part = |part| format!("{name}.{part}");
        let first = self.layer(input, &part("conv1"), &part("bn1"), stride);
        let first = self.graph.node("Relu", &[&first], &[]);
        let second = self.layer(&first, &part("conv2"), &part("bn2"), 1);
        let shortcut = match stride {
            1 => input.clone(),
            _ => self.layer(input, &part("downsample.0"), &part("downsample.1"), stride),
        };
        let sum = self.graph.node("Add", &[&second, &shortcut], &[]);
        self.graph.node("Relu", &[&sum], &[])
    }

    /// A convolution and its batch norm.
    fn layer(&mut self, input: &Value, convolution: &str, norm: &str, stride: i64) -> Value {
        let (kernel, shape) = self.constant(&format!("{convolution}.weight"));
        let settings = [("strides", Ints(&[stride; 2])), ("pads", Ints(&[shape[2] / 2; 4]))];
        let raw = self.graph.node("Conv", &[input, &kernel], &settings);
        let [scale, bias, mean, variance] = ["weight", "bias", "running_mean", "running_var"]
            .map(|part| self.constant(&format!("{norm}.{part}")).0);
        self.graph.node("BatchNormalization", &[&raw, &scale, &bias, &mean, &variance], &[])
    }

    fn constant(&mut self, name: &str) -> (Value, Vec<i64>) {
        let tensor = self.weights.tensor(name).expect("the published file has every layer");
        let shape: Vec<i64> = tensor.shape().iter().map(|&length| length as i64).collect();
        let values: Vec<f32> = tensor.data().as_chunks().0.iter().copied().map(f32::from_le_bytes).collect();
        (self.graph.floats(&shape, &values, Storage::Full), shape)
    }
}
