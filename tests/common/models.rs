//! Tiny models whose behaviour is known, for `--models`.

use ridgesmith::guide::{FINE_CHANNELS, NOISE_CHANNELS, coarse_channels};
use ridgesmith::onnx::{Attribute, Axis, Card, Generator, Graph, MODEL_FORMAT, Storage, Value};
use ridgesmith::types::Modality;
use tempfile::TempDir;

/// A print model whose picture is `draw(graph, fine, noise)`.
fn print_model(name: &str, draw: impl Fn(&mut Graph, &Value, &Value) -> Value) -> Vec<u8> {
    let mut graph = Graph::default();
    let shape = |channels: usize, [height, width]: [&'static str; 2]| {
        [Axis::Free("batch"), Axis::Fixed(channels), Axis::Free(height), Axis::Free(width)]
    };
    let fine = graph.input("fine", &shape(FINE_CHANNELS, ["height", "width"]));
    graph.input("coarse", &shape(coarse_channels(Modality::Fingerprint), ["rows", "columns"]));
    let noise = graph.input("noise", &shape(NOISE_CHANNELS, ["rows", "columns"]));
    let image = draw(&mut graph, &fine, &noise);
    graph.output("image", &["batch", "channels", "height", "width"].map(Axis::Free), &image);
    graph.into_model(&card(name))
}

/// The card of a guided print model.
pub fn card(name: &str) -> Card {
    Card {
        format: MODEL_FORMAT,
        name: name.into(),
        modality: Modality::Fingerprint,
        generator: Generator::Guided,
        description: "A test model.".into(),
        data: "None.".into(),
        licence: "MIT".into(),
        command: "None.".into(),
        figures: Default::default(),
        limits: vec![],
    }
}

fn gather(graph: &mut Graph, from: &Value, indices: &Value, axis: i64) -> Value {
    graph.node("Gather", &[from, indices], &[("axis", Attribute::Int(axis))])
}

fn ridges(graph: &mut Graph, fine: &Value) -> Value {
    let first = graph.integers(&[0]);
    gather(graph, fine, &first, 1)
}

/// Draws `value` everywhere, on the scale of -1 to 1.
pub fn flat(name: &str, value: f32) -> Vec<u8> {
    print_model(name, |graph, fine, _| {
        let (ridges, value) = (ridges(graph, fine), graph.floats(&[], &[value], Storage::Full));
        graph.node("Clip", &[&ridges, &value, &value], &[])
    })
}

/// Returns two channels, where a print has one.
pub fn misshapen(name: &str) -> Vec<u8> {
    print_model(name, |graph, fine, _| graph.node("Relu", &[fine], &[]))
}

/// Fails on about one sample in twelve: those whose first noise value, as an index, is out of bounds.
pub fn unreliable(name: &str) -> Vec<u8> {
    const INT64: i64 = 7;
    print_model(name, |graph, fine, noise| {
        let (flat_shape, first) = (graph.integers(&[-1]), graph.integers(&[0]));
        let values = graph.node("Reshape", &[noise, &flat_shape], &[]);
        let (value, scale) = (gather(graph, &values, &first, 0), graph.floats(&[], &[0.7], Storage::Full));
        let scaled = graph.node("Mul", &[&value, &scale], &[]);
        let index = graph.node("Cast", &[&scaled], &[("to", Attribute::Int(INT64))]);
        let ridges = ridges(graph, fine);
        gather(graph, &ridges, &index, 1)
    })
}

/// A folder that holds those files.
pub fn folder(files: &[(&str, Vec<u8>)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    files.iter().for_each(|(name, bytes)| std::fs::write(folder.path().join(name), bytes).unwrap());
    folder
}
