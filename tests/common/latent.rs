//! Tiny latent graphs, as another tool would write them: without a card.

use image::DynamicImage;
use prost::Message;
use ridgesmith::onnx::{Attribute, Axis, CARD_KEY, Graph, Storage};
use ridgesmith::types::Finger;

/// Not in the order of their codes, and without the default finger.
pub const CLASSES: [Finger; 3] = [Finger::LeftRing, Finger::RightMiddle, Finger::LeftIndex];

/// A graph whose picture is `operator(z)`, or with conditions `operator(z * psi + class / 4)`.
pub struct Graphic {
    /// Of `z` and of the output.
    pub names: [&'static str; 2],
    pub batch: Option<usize>,
    pub z: Vec<usize>,
    pub conditions: bool,
    pub operator: &'static str,
    pub picture: Vec<usize>,
    /// Whether the file states the picture's shape.
    pub stated: bool,
}

/// Shows its inputs as a grey picture of 8 by 8.
pub fn mirror(conditions: bool) -> Graphic {
    let (z, picture) = (vec![64], vec![1, 8, 8]);
    Graphic { names: ["z", "image"], batch: None, z, conditions, operator: "Identity", picture, stated: true }
}

impl Graphic {
    pub fn foreign(&self) -> Vec<u8> {
        let mut graph = Graph::default();
        let batch = self.batch.map_or(Axis::Free("batch"), Axis::Fixed);
        let axes =
            |lengths: &[usize]| [vec![batch], lengths.iter().copied().map(Axis::Fixed).collect()].concat();
        let mut values = graph.input(self.names[0], &axes(&self.z));
        if self.conditions {
            let (class, psi) = (graph.input("c", &axes(&[3])), graph.input("psi", &[Axis::Fixed(1)]));
            let shifts = graph.floats(&[3, 1], &[0.0, 0.25, 0.5], Storage::Full);
            let (shift, scaled) =
                (graph.node("MatMul", &[&class, &shifts], &[]), graph.node("Mul", &[&values, &psi], &[]));
            values = graph.node("Add", &[&scaled, &shift], &[]);
        }
        let values = graph.node(self.operator, &[&values], &[]);
        let shape: Vec<i64> =
            [-1].into_iter().chain(self.picture.iter().map(|&length| length as i64)).collect();
        let shape = graph.integers(&shape);
        let image = graph.node("Reshape", &[&values, &shape], &[]);
        let unstated = ["batch", "a", "b", "c"].map(Axis::Free)[..=self.picture.len()].to_vec();
        graph.output(self.names[1], &if self.stated { axes(&self.picture) } else { unstated }, &image);
        without_card(graph)
    }
}

/// Draws that picture for every seed.
pub fn constant(picture: &DynamicImage) -> Vec<u8> {
    let mut graph = Graph::default();
    graph.input("z", &[Axis::Fixed(1), Axis::Fixed(2)]);
    let [channels, side] = [picture.color().channel_count().into(), picture.width() as usize];
    let values: Vec<f32> = picture.as_bytes().iter().map(|&level| f32::from(level) / 127.5 - 1.0).collect();
    let pixels = graph.floats(&[1, side, side, channels].map(|length| length as i64), &values, Storage::Full);
    let image = graph.node("Transpose", &[&pixels], &[("perm", Attribute::Ints(&[0, 3, 1, 2]))]);
    graph.output("image", &[1, channels, side, side].map(Axis::Fixed), &image);
    without_card(graph)
}

/// The writer always adds a card, so its key is spoilt.
fn without_card(graph: Graph) -> Vec<u8> {
    let mut model = graph.into_model(&super::models::card("unseen"));
    let key = model.windows(CARD_KEY.len()).rposition(|bytes| bytes == CARD_KEY.as_bytes()).unwrap();
    model[key] = b'_';
    model
}

/// The model with its input `psi` turned into a weight, whose value is in the file at `location`.
pub fn with_outside_psi(model: &[u8], location: &str) -> Vec<u8> {
    /// `ModelProto`, as far as a runtime needs it.
    #[derive(Message)]
    struct Model {
        #[prost(int64, tag = "1")]
        ir_version: i64,
        #[prost(bytes, tag = "7")]
        graph: Vec<u8>,
        #[prost(bytes, repeated, tag = "8")]
        operator_sets: Vec<Vec<u8>>,
    }
    let field = |tag: u8, bytes: &[u8]| [&[tag << 3 | 2, bytes.len() as u8], bytes].concat();
    let entry = [field(1, b"location"), field(2, location.as_bytes())].concat();
    // A `TensorProto`: the shape [1], floats, and data that lies outside.
    let weight = [vec![1 << 3, 1, 2 << 3, 1, 14 << 3, 1], field(8, b"psi"), field(13, &entry)].concat();
    let mut model = Model::decode(model).unwrap();
    model.graph.extend(field(5, &weight));
    model.encode_to_vec()
}
