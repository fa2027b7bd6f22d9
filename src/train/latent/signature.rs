//! The inputs and the output of a latent generator.

use tch::{Kind, Tensor};

use crate::guide::tone_channels;
use crate::imaging::Random;
use crate::onnx::Axis::{Fixed, Free};
use crate::onnx::Generator;
use crate::train::network::{Algebra, Network, Parameter, Port};
use crate::types::{Finger, Modality};

/// Pictures with a longer side are drawn one at a time, since each may take gigabytes on the way.
const LARGEST_BATCHED_SIDE: usize = 128;

/// What a latent generator takes and returns.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Signature {
    /// The length of `z`.
    pub z: usize,
    /// The finger of each place in `c`. Without any, there is no `c`.
    pub classes: Vec<Finger>,
    /// Whether it takes `psi`.
    pub truncation: bool,
    /// What it draws.
    pub modality: Modality,
    /// The pictures' width and height.
    pub side: usize,
}

impl Signature {
    /// The pictures' channels.
    pub fn channels(&self) -> usize {
        tone_channels(self.modality)
    }

    /// How a card describes it.
    pub fn on_card(&self, ppi: Option<u32>) -> Generator {
        let Signature { z, truncation, .. } = *self;
        Generator::Latent { z, side: self.side as u32, classes: self.classes.clone(), truncation, ppi }
    }

    /// How many of `wanted` pictures to draw at once, outside training.
    pub fn at_once(&self, wanted: usize) -> usize {
        if self.side > LARGEST_BATCHED_SIDE { 1 } else { wanted }
    }

    /// `z` for that many pictures, the same on every device.
    pub fn noise(&self, count: usize, random: &mut Random) -> Tensor {
        let values: Vec<f32> = (0..count * self.z).map(|_| random.around(0.0, 1.0)).collect();
        Tensor::from_slice(&values).view([count as i64, -1])
    }

    /// The graph's inputs for each row of `z`, whose classes count up from `first_class`.
    pub fn arguments(&self, z: Tensor, first_class: usize, psi: f32) -> Vec<Tensor> {
        let classes = self.classes.len() as i64;
        let c = (classes > 0).then(|| {
            let places = Tensor::arange(z.size()[0], (Kind::Int64, z.device())) + first_class as i64;
            places.remainder(classes).one_hot(classes).to_kind(Kind::Float)
        });
        let psi = self.truncation.then(|| Tensor::from_slice(&[psi]).to_device(z.device()));
        [z].into_iter().chain(c).chain(psi).collect()
    }
}

/// A generator that turns noise into pictures.
pub trait Latent {
    /// What it takes and returns.
    fn signature(&self) -> &Signature;
    /// What it learns.
    fn learns(&self) -> Vec<Parameter>;
    /// The pictures for `z`, then `c` and `psi` if its signature has them.
    fn generate<O: Algebra>(&self, ops: &O, inputs: &[O::Value]) -> O::Value;
}

impl<T: Latent> Network for T {
    fn parameters(&self) -> Vec<Parameter> {
        self.learns()
    }

    fn inputs(&self) -> Vec<Port> {
        let Signature { z, classes, truncation, .. } = self.signature();
        let rows = |name, length| Port { name, shape: vec![Free("batch"), Fixed(length)] };
        let c = (!classes.is_empty()).then(|| rows("c", classes.len()));
        let psi = truncation.then(|| Port { name: "psi", shape: vec![Fixed(1)] });
        [rows("z", *z)].into_iter().chain(c).chain(psi).collect()
    }

    fn output(&self) -> Port {
        let (channels, side) = (self.signature().channels(), self.signature().side);
        Port { name: "image", shape: vec![Free("batch"), Fixed(channels), Fixed(side), Fixed(side)] }
    }

    fn probe(&self, random: &mut Random) -> Vec<Tensor> {
        let signature = self.signature();
        signature.arguments(signature.noise(signature.at_once(2), random), 1, 0.8)
    }

    fn draw<O: Algebra>(&self, ops: &O, inputs: &[O::Value]) -> O::Value {
        self.generate(ops, inputs)
    }
}
