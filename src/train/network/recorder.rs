//! Operations that are written into an ONNX graph.

use std::cell::RefCell;
use std::ops::Range;

use tch::Tensor;

use super::{
    Algebra, Conv, Filter, Function, Kernel, LEAK, Named, Network, Ops, Parameter, Statistics, values,
};
use crate::onnx::Attribute::{self, Float, Int, Ints, Text};
use crate::onnx::{Graph, Storage, Value};

/// Smaller tensors keep single precision in any file: they weigh nothing, and some are phases.
const LARGEST_ALWAYS_FULL: usize = 2048;

/// Records what a network does, with given weights.
#[derive(Debug)]
pub struct Recorder<'a> {
    graph: RefCell<Graph>,
    weights: &'a Named,
    storage: Storage,
}

impl Recorder<'_> {
    /// The graph of a whole network.
    pub fn record(network: &impl Network, weights: &Named, storage: Storage) -> Graph {
        let mut graph = Graph::default();
        let inputs: Vec<_> =
            network.inputs().iter().map(|port| graph.input(port.name, &port.shape)).collect();
        let recorder = Recorder { graph: graph.into(), weights, storage };
        let (image, port) = (network.draw(&recorder, &inputs), network.output());
        let mut graph = recorder.graph.into_inner();
        graph.output(port.name, &port.shape, &image);
        graph
    }

    fn node(&self, operator: &str, inputs: &[&Value], attributes: &[(&str, Attribute)]) -> Value {
        self.graph.borrow_mut().node(operator, inputs, attributes)
    }

    fn learnt(&self, parameter: &Parameter, gain: f32) -> Value {
        let scaled = values(&(&self.weights[&parameter.name] * f64::from(gain)));
        self.graph.borrow_mut().floats(&parameter.shape, &scaled, self.storage)
    }

    fn fixed(&self, shape: &[i64], values: &[f32]) -> Value {
        self.graph.borrow_mut().floats(shape, values, Storage::Full)
    }

    fn stored(&self, tensor: &Tensor) -> Value {
        let storage = if tensor.numel() > LARGEST_ALWAYS_FULL { self.storage } else { Storage::Full };
        self.graph.borrow_mut().floats(&tensor.size(), &values(tensor), storage)
    }

    fn convolution(&self, operator: &str, input: &Value, kernel: &Kernel) -> Value {
        let weights = self.stored(&kernel.weights);
        let bias = kernel.bias.as_ref().map(|bias| self.constant(bias));
        let inputs: Vec<_> = [input, &weights].into_iter().chain(&bias).collect();
        let (strides, pads) = (Ints(&kernel.stride), kernel.padding.repeat(2));
        self.node(
            operator,
            &inputs,
            &[("strides", strides), ("pads", Ints(&pads)), ("group", Int(kernel.groups))],
        )
    }

    fn integers(&self, values: &[i64]) -> Value {
        self.graph.borrow_mut().integers(values)
    }
}

impl Ops for Recorder<'_> {
    type Value = Value;

    fn conv(&self, input: &Value, layer: &Conv) -> Value {
        let weight = self.learnt(&layer.weight, layer.gain);
        let bias = layer.bias.as_ref().map(|bias| self.learnt(bias, 1.0));
        let inputs: Vec<_> = [input, &weight].into_iter().chain(&bias).collect();
        let (strides, pads) = ([layer.stride; 2], [layer.padding(); 4]);
        self.node("Conv", &inputs, &[("strides", Ints(&strides)), ("pads", Ints(&pads))])
    }

    fn filter(&self, input: &Value, filter: &Filter) -> Value {
        let padded = (filter.radius() > 0).then(|| {
            let pads = self.integers(&[0, 0, filter.radius(), filter.radius()].repeat(2));
            self.node("Pad", &[input, &pads], &[("mode", Text("edge"))])
        });
        let weights = self.fixed(&filter.shape, &filter.weights);
        self.node(
            "Conv",
            &[padded.as_ref().unwrap_or(input), &weights, &self.fixed(&filter.shape[..1], &filter.bias)],
            &[],
        )
    }

    fn leaky_relu(&self, input: &Value) -> Value {
        self.node("LeakyRelu", &[input], &[("alpha", Float(LEAK))])
    }

    fn add(&self, left: &Value, right: &Value) -> Value {
        self.node("Add", &[left, right], &[])
    }

    fn multiply(&self, left: &Value, right: &Value) -> Value {
        self.node("Mul", &[left, right], &[])
    }

    fn clip(&self, input: &Value, low: f32, high: f32) -> Value {
        self.node("Clip", &[input, &self.fixed(&[], &[low]), &self.fixed(&[], &[high])], &[])
    }

    fn channels(&self, input: &Value, range: Range<usize>) -> Value {
        let [start, end, axis] = [range.start, range.end, 1].map(|number| self.integers(&[number as i64]));
        self.node("Slice", &[input, &start, &end, &axis], &[])
    }

    fn concat(&self, parts: &[&Value]) -> Value {
        self.node("Concat", parts, &[("axis", Int(1))])
    }

    fn pad_channels(&self, input: &Value, count: usize) -> Value {
        self.node("Pad", &[input, &self.integers(&[0, 0, 0, 0, 0, count as i64, 0, 0])], &[])
    }

    fn space_to_depth(&self, input: &Value, block: usize) -> Value {
        self.node("SpaceToDepth", &[input], &[("blocksize", Int(block as i64))])
    }

    fn depth_to_space(&self, input: &Value, block: usize) -> Value {
        self.node("DepthToSpace", &[input], &[("blocksize", Int(block as i64)), ("mode", Text("CRD"))])
    }
}

impl Algebra for Recorder<'_> {
    fn weight(&self, parameter: &Parameter) -> &Tensor {
        &self.weights[&parameter.name]
    }

    fn training<'a>(&'a self, _: &'a Value) -> Option<(&'a Tensor, &'a Statistics)> {
        None
    }

    fn constant(&self, tensor: &Tensor) -> Value {
        self.fixed(&tensor.size(), &values(tensor))
    }

    fn reshape(&self, input: &Value, shape: &[i64]) -> Value {
        self.graph.borrow_mut().reshaped(input, shape)
    }

    fn project(&self, input: &Value, matrix: &Tensor) -> Value {
        self.node("MatMul", &[input, &self.stored(&matrix.tr())], &[])
    }

    fn offset(&self, input: &Value, term: &Tensor) -> Value {
        self.add(input, &self.stored(term))
    }

    fn modulate(&self, input: &Value, factors: &Value) -> Value {
        self.multiply(input, factors)
    }

    fn apply(&self, input: &Value, function: Function) -> Value {
        match function {
            Function::Rectifier(0.0) => self.node("Relu", &[input], &[]),
            Function::Rectifier(slope) => self.node("LeakyRelu", &[input], &[("alpha", Float(slope))]),
            Function::Limit(bound) => self.clip(input, -bound, bound),
            Function::InverseRoot => self.node("Reciprocal", &[&self.node("Sqrt", &[input], &[])], &[]),
            Function::Sine => self.node("Sin", &[input], &[]),
            Function::Tanh => self.node("Tanh", &[input], &[]),
        }
    }

    fn convolve(&self, input: &Value, kernel: &Kernel) -> Value {
        self.convolution("Conv", input, kernel)
    }

    /// Each place in a block of the output meets its own few taps. So this is a small convolution with a
    /// channel for each place, then DepthToSpace, which runs faster than ConvTranspose and can be quantised.
    /// Where places have different numbers of taps, that would waste more than it gains.
    fn spread(&self, input: &Value, kernel: &Kernel) -> Value {
        let Kernel { stride: [block, _], padding: [crop, _], groups, .. } = *kernel;
        let (inputs, outputs, side, _) = kernel.weights.size4().expect("a kernel has four axes");
        let taps = (side + block - 1) / block;
        let (spare, places) = (taps * block - side, block * block);
        if spare > 0 && groups == 1 {
            return self.convolution("ConvTranspose", input, kernel);
        }
        let whole = kernel.weights.constant_pad_nd([0, spare, 0, spare]);
        let by_place =
            whole.reshape([groups, inputs / groups, outputs, taps, block, taps, block]).flip([3, 5]);
        let weights = by_place.permute([0, 2, 4, 6, 1, 3, 5]).reshape([-1, inputs / groups, taps, taps]);
        let bias = kernel.bias.as_ref().map(|bias| bias.unsqueeze(1).repeat([1, places]).view(-1));

        // Whole blocks that would be cropped are not computed.
        let skipped = (crop / block).min(taps - 1);
        let blocks =
            self.convolve(input, &Kernel { bias, groups, ..Kernel::new(weights, 1, taps - 1 - skipped) });
        let picture = self.depth_to_space(&blocks, block as usize);
        let start = crop - skipped * block;
        if start + spare == 0 {
            return picture;
        }
        let [starts, ends, axes] = [[start; 2], [-start - spare; 2], [2, 3]].map(|pair| self.integers(&pair));
        self.node("Slice", &[&picture, &starts, &ends, &axes], &[])
    }

    fn widen(&self, input: Value) -> Value {
        input
    }
}
