//! The faster forms of a graph, in ONNX Runtime.

use prost::Message;

use super::int8::{Survey, form, with_form};
use super::proto::Model;
use super::*;
use crate::imaging::Random;
use crate::onnx::Attribute::{Float, Int, Ints, Text};
use crate::runtime::{Device, Input, Output, Runtime};

const SHAPE: [usize; 4] = [1, 24, 15, 17];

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
    let head = convolve(&mut graph, &rectified, [9, 16]);
    let image = graph.node("Tanh", &[&head], &[]);
    let image = graph.node("DepthToSpace", &[&image], &[("blocksize", Int(2)), ("mode", Text("CRD"))]);
    graph.output("image", &[1, 4, 56, 64].map(Axis::Fixed), &image);
    graph.into_plain_model()
}

fn run(model: &[u8], picture: u64) -> Vec<Output> {
    let mut values = Random::new("input", &[picture]).noise(SHAPE.iter().product());
    // As with a renderer's input, one channel is far stronger than the others.
    values[..SHAPE[2] * SHAPE[3]].iter_mut().for_each(|value| *value *= 8.0);
    let mut session = Runtime::load(Device::Cpu).unwrap().session(model).unwrap();
    session.run_all(&[Input { name: "input", shape: &SHAPE, values: &values }]).unwrap()
}

fn quantised(model: &[u8]) -> Vec<u8> {
    let mut survey = Survey::new(model).unwrap();
    for picture in 0..8 {
        survey.note(run(&survey.gauge(), picture).iter().map(|output| (&*output.shape, &*output.values)));
    }
    survey.quantised(1.0)
}

/// A form's root mean square error on a picture that no survey has seen, and the names of its convolutions.
fn trial(model: &[u8], form: &[u8]) -> (f32, Vec<String>) {
    let (exact, fast) = (run(model, 9).remove(0), run(form, 9).remove(0));
    assert_eq!(exact.shape, fast.shape);
    let squares: f32 = exact.values.iter().zip(fast.values).map(|(exact, fast)| (exact - fast).powi(2)).sum();
    let nodes = proto::Graph::decode(Model::decode(form).unwrap().graph).unwrap().node;
    let convolutions = nodes.into_iter().filter(|node| node.op_type.ends_with("Conv"));
    ((squares / exact.values.len() as f32).sqrt(), convolutions.map(|node| node.name).collect())
}

#[test]
fn the_faster_forms_compute_what_the_graph_does() {
    for (seed, storage) in (0..6).zip([Storage::Full, Storage::Half].into_iter().cycle()) {
        let model = model(seed, storage);
        for (form, mark, tolerance) in
            [(quantised(&model), "QLinear", 0.03), (halved(&model).unwrap(), "half", 0.002)]
        {
            let (error, convolutions) = trial(&model, &form);
            assert!(error < tolerance, "{seed}, {mark}: {error}");
            assert!(
                convolutions.len() == 4 && convolutions.iter().all(|name| name.contains(mark)),
                "{convolutions:?}"
            );
        }
    }
}

#[test]
fn values_beyond_the_survey_leave_no_headroom() {
    let mut session =
        Runtime::load(Device::Cpu).unwrap().session(&quantised(&model(0, Storage::Full))).unwrap();
    let mut headroom = |strength: f32| {
        let values = Vec::from_iter(
            Random::new("input", &[]).noise(SHAPE.iter().product()).iter().map(|value| value * strength),
        );
        session.run_all(&[Input { name: "input", shape: &SHAPE, values: &values }]).unwrap()[1].values[0]
    };
    assert!(headroom(0.3) > 0.0);
    assert_eq!(headroom(50.0), 0.0);
}

#[test]
fn a_form_is_carried_only_for_the_graph_that_it_was_made_from() {
    let (plain, form) = (model(0, Storage::Full), |bytes: &[u8]| form(&ModelFile::parse(bytes).unwrap()));
    assert_eq!(form(&plain).unwrap(), None);
    let carrying = with_form(&plain, b"any bytes").unwrap();
    assert_eq!(form(&carrying).unwrap().unwrap(), b"any bytes");
    let edited = Model {
        graph: Model::decode(&*model(1, Storage::Full)).unwrap().graph,
        ..Model::decode(&*carrying).unwrap()
    };
    assert_eq!(form(&edited.encode_to_vec()).unwrap(), None);
}
