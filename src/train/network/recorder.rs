//! Operations that are written into an ONNX graph.

use std::cell::RefCell;
use std::ops::Range;

use super::{Conv, Filter, LEAK, Named, Network, Ops, Parameter, values};
use crate::onnx::Attribute::{self, Float, Int, Ints, Text};
use crate::onnx::{Graph, Storage, Value};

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
