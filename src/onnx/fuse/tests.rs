//! Fused graphs beside the same graphs in ONNX Runtime's own operators.

use std::sync::Arc;

use super::*;
use crate::imaging::Random;
use crate::kernels::levels;
use crate::onnx::Attribute::{Float, Ints, Text};
use crate::onnx::int8::Survey;
use crate::onnx::{Axis, Storage};
use crate::runtime::{Device, Input, Runtime};

/// A graph with random weights, and random values for its inputs.
struct Trial {
    graph: Graph,
    random: Random,
    inputs: Vec<(String, Vec<usize>, Vec<f32>)>,
}

impl Trial {
    fn new(seed: u64) -> Trial {
        Trial { graph: Graph::default(), random: Random::new("fusing test", &[seed]), inputs: vec![] }
    }

    fn input(&mut self, shape: &[usize]) -> Value {
        let name = format!("input {}", self.inputs.len());
        self.inputs.push((name.clone(), shape.into(), self.random.noise(shape.iter().product())));
        self.graph.input(&name, &Vec::from_iter(shape.iter().copied().map(Axis::Fixed)))
    }

    fn constant(&mut self, shape: &[usize], deviation: f32) -> Value {
        let values = Vec::from_iter((0..shape.iter().product()).map(|_| self.random.around(0.0, deviation)));
        self.graph.floats(&Vec::from_iter(shape.iter().map(|&length| length as i64)), &values, Storage::Half)
    }

    fn scaled(&mut self, pictures: &Value, channels: usize) -> Value {
        let factors = self.input(&[2, channels]);
        let factors = self.graph.reshaped(&factors, &[-1, channels as i64, 1, 1]);
        self.graph.node("Mul", &[pictures, &factors], &[])
    }

    /// A layer of StyleGAN2, which doubles its input if it is given a `blur`.
    fn styled(
        &mut self,
        pictures: &Value,
        [inputs, outputs]: [usize; 2],
        side: usize,
        blur: Option<[f32; 4]>,
    ) -> Value {
        let (modulated, same) = (self.scaled(pictures, inputs), ("pads", Ints(&[1; 4])));
        let sums = if let Some(blur) = blur {
            let weights = self.constant(&[inputs, outputs, 3, 3], 0.3);
            let spread =
                self.graph.node("ConvTranspose", &[&modulated, &weights], &[("strides", Ints(&[2; 2]))]);
            let taps =
                blur.map(|down| blur.map(|across| down * across / 64.0)).as_flattened().repeat(outputs);
            let taps = self.graph.floats(&[outputs as i64, 1, 4, 4], &taps, Storage::Full);
            self.graph.node("Conv", &[&spread, &taps], &[same, ("group", Int(outputs as i64))])
        } else {
            let weights = self.constant(&[outputs, inputs, 3, 3], 0.1);
            self.graph.node("Conv", &[&modulated, &weights], &[same])
        };
        let (demodulated, noise) = (self.scaled(&sums, outputs), self.constant(&[side, side], 0.3));
        let (noisy, biases) =
            (self.graph.node("Add", &[&demodulated, &noise], &[]), self.constant(&[outputs, 1, 1], 0.3));
        let biased = self.graph.node("Add", &[&noisy, &biases], &[]);
        self.graph.node("LeakyRelu", &[&biased], &[("alpha", Float(0.2))])
    }

    /// The file of the graph with that result, and its inputs.
    fn finish(mut self, result: &Value) -> (Vec<u8>, Inputs) {
        self.graph.output("image", &["batch", "channels", "height", "width"].map(Axis::Free), result);
        (self.graph.into_plain_model(), Inputs(self.inputs))
    }
}

struct Inputs(Vec<(String, Vec<usize>, Vec<f32>)>);

impl Inputs {
    fn lent(&self) -> Vec<Input<'_>> {
        self.0.iter().map(|(name, shape, values)| Input { name, shape, values }).collect()
    }

    /// The `model`'s int8 form, from a survey of these inputs.
    fn int8_form(&self, model: &[u8]) -> Vec<u8> {
        let (mut survey, runtime) = (Survey::new(model).unwrap(), Runtime::load(Device::Cpu).unwrap());
        let seen = runtime.session(&survey.gauge()).unwrap().run_all(&self.lent()).unwrap();
        for picture in 0..2 {
            survey.note(
                seen.iter()
                    .map(|output| (&*output.shape, &output.values[picture * output.values.len() / 2..])),
            );
        }
        survey.quantised(1.0)
    }

    /// The root mean square of what the `fused` form gets wrong, as a share of the `model`'s.
    fn error(&self, model: &[u8], fused: Fused) -> f32 {
        let runtime = Runtime::load(Device::Cpu).unwrap();
        let [exact, fast] = [runtime.session(model), runtime.fused_session(&Arc::new(fused))]
            .map(|session| session.unwrap().run(&self.lent()).unwrap());
        assert_eq!(exact.shape, fast.shape);
        let errors = exact.values.iter().zip(fast.values).map(|(exact, fast)| (exact - fast).powi(2));
        (errors.sum::<f32>() / exact.values.iter().map(|value| value * value).sum::<f32>()).sqrt()
    }
}

/// Two hidden layers, of which the first is clamped, and one that writes colours.
fn stylegan(seed: u64, channels: [usize; 3], blur: [f32; 4]) -> (Vec<u8>, Inputs) {
    let (mut trial, side) = (Trial::new(seed), 32 << (seed % 2));
    let small = trial.input(&[2, channels[0], side / 2, side / 2]);
    let large = trial.styled(&small, [channels[0], channels[1]], side, Some(blur));
    let [low, high] = [-0.2, 1.0].map(|limit| trial.graph.floats(&[], &[limit], Storage::Full));
    let clamped = trial.graph.node("Clip", &[&large, &low, &high], &[]);
    let hidden = trial.styled(&clamped, [channels[1], channels[2]], side, None);
    let (modulated, weights) =
        (trial.scaled(&hidden, channels[2]), trial.constant(&[3, channels[2], 1, 1], 0.3));
    let colours = trial.graph.node("Conv", &[&modulated, &weights], &[]);
    trial.finish(&colours)
}

fn unfused(model: &[u8]) -> Fused {
    Fused { onnx: model.into(), level: Level::new(), styled: vec![], quantised: vec![], dense: vec![] }
}

fn fused(model: &[u8], level: Level) -> Option<Fused> {
    Fused::of(&ModelFile::parse(model).unwrap(), level)
}

#[test]
fn styled_layers_compute_what_their_nodes_do() {
    for (seed, channels, layers) in [(0, [32, 64, 16], 2), (1, [16, 48, 32], 2), (2, [8, 16, 128], 1)] {
        let (model, inputs) = stylegan(seed, channels, [1.0, 3.0, 3.0, 1.0]);
        for level in levels() {
            let fused = fused(&model, level).unwrap();
            assert_eq!(fused.styled.len(), layers);
            let error = inputs.error(&model, fused);
            assert!(error < 1e-5, "{channels:?}, {level:?}: {error}");
        }
    }
}

#[test]
fn what_is_not_recognised_is_left_alone() {
    let (model, inputs) = stylegan(0, [16; 3], [2.0; 4]);
    let other_blur = fused(&model, Level::new()).unwrap();
    assert_eq!(other_blur.styled.len(), 1);
    assert!(inputs.error(&model, other_blur) < 1e-5);

    // A graph's `doc_string`, which stands for any field that is not known here.
    let mut annotated = proto::Model::decode(&*model).unwrap();
    annotated.graph = [&annotated.graph[..], b"\x52\x02hi"].concat().into();
    assert!(fused(&annotated.encode_to_vec(), Level::new()).is_none());
}

#[test]
fn quantised_layers_are_as_near_to_full_precision_as_their_nodes() {
    for (seed, [height, width]) in (0..).zip([[9, 16], [5, 37], [1, 1], [20, 3]]) {
        let mut trial = Trial::new(seed);
        let input = trial.input(&[2, 32, height, width]);
        let mut convolve = |input: &Value, inputs, outputs, side: usize, is_rectified| {
            let weights = trial.constant(&[outputs, inputs, side, side], 0.06);
            let (biases, pads) = (trial.constant(&[outputs], 0.2), [side as i64 / 2; 4]);
            let sums = trial.graph.node("Conv", &[input, &weights, &biases], &[("pads", Ints(&pads))]);
            if is_rectified {
                trial.graph.node("LeakyRelu", &[&sums], &[("alpha", Float(0.2))])
            } else {
                sums
            }
        };
        let stem = convolve(&input, 32, 48, 3, true);
        let [block, head, skip] = [(&stem, 48, 3, true), (&stem, 48, 3, false), (&input, 32, 1, false)]
            .map(|(input, inputs, side, is_rectified)| convolve(input, inputs, 48, side, is_rectified));
        let [residual, detail] =
            [[&stem, &block], [&head, &skip]].map(|pair| trial.graph.node("Add", &pair, &[]));
        let sum = trial.graph.node("Add", &[&residual, &detail], &[]);
        let weights = trial.constant(&[32, 48, 2, 2], 0.06);
        let grown = trial.graph.node("Conv", &[&sum, &weights], &[("pads", Ints(&[1; 4]))]);
        let (model, inputs) = trial.finish(&grown);

        let form = inputs.int8_form(&model);
        let allowed = 1.1 * inputs.error(&model, unfused(&form));
        let methods = |level| [(level, Method::Direct, 4), (level, Method::Tiled, 5)];
        for (level, method, layers) in levels().into_iter().flat_map(methods) {
            let fused = Fused::of_int8(&ModelFile::parse(&*form).unwrap(), level, Some(method)).unwrap();
            assert_eq!(fused.quantised.len(), layers);
            let error = inputs.error(&model, fused);
            assert!(
                error < allowed.min(0.03),
                "{height}x{width}, {level:?}, {method:?}: {error} for {allowed}"
            );
        }
    }
}

#[test]
fn the_layers_of_a_dcgan_compute_what_their_nodes_do() {
    for (seed, [length, colours]) in (0..).zip([[100, 1], [7, 3]]) {
        let mut trial = Trial::new(seed);
        let z = trial.input(&[2, length]);
        let mut picture = trial.graph.reshaped(&z, &[-1, length as i64, 1, 1]);
        for (shape, block) in
            [([32 * 16, length, 1, 1], 4), ([32 * 4, 32, 2, 2], 2), ([colours * 4, 32, 2, 2], 2)]
        {
            let (weights, biases) = (trial.constant(&shape, 0.1), trial.constant(&shape[..1], 0.1));
            let pads = [shape[2] as i64 / 2; 4];
            let cells = trial.graph.node("Conv", &[&picture, &weights, &biases], &[("pads", Ints(&pads))]);
            let settings = [("blocksize", Int(block)), ("mode", Text("CRD"))];
            picture = trial.graph.node("DepthToSpace", &[&cells], &settings);
            if block == 2 {
                let [starts, ends, axes] = [[1, 1], [-1, -1], [2, 3]].map(|list| trial.graph.integers(&list));
                picture = trial.graph.node("Slice", &[&picture, &starts, &ends, &axes], &[]);
            }
            if shape[0] > colours * 4 {
                picture = trial.graph.node("Relu", &[&picture], &[]);
            }
        }
        let (model, inputs) = trial.finish(&picture);
        let form = inputs.int8_form(&model);
        // Neither full precision nor a user's own int8 file is touched.
        assert!([&model, &form].iter().all(|file| fused(file, Level::new()).is_none()));
        let methods = |level| [(level, None, 4), (level, Some(Method::Tiled), 0)];
        for (level, method, convolutions) in levels().into_iter().flat_map(methods) {
            let fused = Fused::of_int8(&ModelFile::parse(&*form).unwrap(), level, method).unwrap();
            let nodes = ModelFile::parse(&*fused.onnx).unwrap().decoded().unwrap().node;
            let count = |operator| nodes.iter().filter(|node| node.op_type == operator).count();
            assert_eq!(["Dense", "QLinearConv", "MatMul"].map(count), [1, convolutions, 1]);
            let error = inputs.error(&form, fused);
            assert!(error < 0.003, "{length} to {colours}, {level:?}, {method:?}: {error}");
        }
    }
}
