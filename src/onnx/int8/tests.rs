use super::*;
use crate::imaging::Random;
use crate::onnx::Attribute::{Float, Int, Ints, Text};
use crate::onnx::{Axis, Storage, Value};
use crate::runtime::{Device, Input, Runtime};

const SHAPE: [usize; 4] = [2, 24, 5, 7];

/// A graph with every operator that has an int8 form.
fn model(seed: u64, storage: Storage) -> Vec<u8> {
    let (mut graph, mut random) = (Graph::default(), Random::new("int8 test", &[seed]));
    let mut convolve = |graph: &mut Graph, input: &Value, [inputs, outputs]: [i64; 2]| {
        let mut constant = |shape: &[i64], deviation: f32| {
            let values: Vec<f32> =
                (0..shape.iter().product()).map(|_| random.around(0.0, deviation)).collect();
            graph.floats(shape, &values, storage)
        };
        let (weights, bias) = (constant(&[outputs, inputs, 3, 3], 0.06), constant(&[outputs], 0.2));
        graph.node("Conv", &[input, &weights, &bias], &[("pads", Ints(&[1; 4]))])
    };
    let input = graph.input("input", &SHAPE.map(Axis::Fixed));
    let stem = convolve(&mut graph, &input, [24, 32]);
    let block = convolve(&mut graph, &stem, [32, 32]);
    let block = graph.node("LeakyRelu", &[&block], &[("alpha", Float(0.2))]);
    let sum = graph.node("Add", &[&stem, &block], &[]);
    let cells = convolve(&mut graph, &sum, [32, 36]);
    let pixels = graph.node("DepthToSpace", &[&cells], &[("blocksize", Int(2)), ("mode", Text("CRD"))]);
    let [starts, ends, axes] = [[1, 1], [-1, -1], [2, 3]].map(|pair| graph.integers(&pair));
    let cropped = graph.node("Slice", &[&pixels, &starts, &ends, &axes], &[]);
    let rectified = graph.node("Relu", &[&cropped], &[]);
    let head = convolve(&mut graph, &rectified, [9, 3]);
    let image = graph.node("Tanh", &[&head], &[]);
    graph.output("image", &[2, 3, 8, 12].map(Axis::Fixed), &image);
    graph.into_plain_model()
}

fn run(model: &[u8]) -> Vec<f32> {
    let values = Random::new("input", &[]).noise(SHAPE.iter().product());
    let mut session = Runtime::load(Device::Cpu).unwrap().session(model).unwrap();
    session.run(&[Input { name: "input", shape: &SHAPE, values: &values }]).unwrap().values
}

fn ranges_of(model: &[u8]) -> Ranges {
    let mut gauge = Gauge::new(model).unwrap();
    gauge.note(&run(&gauge.model));
    gauge.ranges()
}

/// The int8 form's root mean square error, and how many of its convolutions are in int8.
fn trial(model: &[u8], ranges: &Ranges) -> (f32, usize) {
    let fast = quantised(&with_ranges(model, ranges).unwrap()).unwrap().unwrap();
    let errors =
        Vec::from_iter(run(model).iter().zip(run(&fast)).map(|(exact, fast)| (exact - fast).powi(2)));
    let nodes = graph_of(&decode(&fast).unwrap()).unwrap().0.node;
    let rounded = nodes.iter().filter(|node| node.op_type == "QLinearConv").count();
    ((errors.iter().sum::<f32>() / errors.len() as f32).sqrt(), rounded)
}

#[test]
fn the_int8_form_computes_what_the_graph_does() {
    for (seed, storage) in (0..6).zip([Storage::Full, Storage::Half].into_iter().cycle()) {
        let model = model(seed, storage);
        assert!(quantised(&model).unwrap().is_none());
        let (error, rounded) = trial(&model, &ranges_of(&model));
        assert!(error < 0.03 && rounded == 4, "{seed}: {error}, {rounded}");
    }
}

#[test]
fn whatever_lacks_a_sound_range_stays_in_floats() {
    let model = model(0, Storage::Full);
    let whole = ranges_of(&model);
    for name in whole.keys() {
        for spoilt in [None, Some([0.0, 0.0]), Some([3.0, 1.0])] {
            let mut ranges = whole.clone();
            ranges.remove(name);
            ranges.extend(spoilt.map(|range| (name.clone(), range)));
            assert!(trial(&model, &ranges).0 < 0.03, "{name}: {spoilt:?}");
        }
    }
    assert_eq!(trial(&model, &Ranges::new()), (0.0, 0));
}
