//! The mapping network, from noise and a class to a style.

use tch::{Device, Kind, Tensor};

use super::EPSILON;
use super::dense::Dense;
use crate::train::network::{Algebra, Function, Parameter};

/// The mapping learns a hundred times slower than the rest, or it is unstable.
const RATE: f64 = 0.01;

/// A stack of dense layers. The discriminator has one too, which takes only the class.
#[derive(Debug)]
pub struct Mapping {
    z: usize,
    width: usize,
    embedding: Option<Dense>,
    layers: Vec<Dense>,
}

impl Mapping {
    /// Either `z` or `classes` may be 0.
    pub fn new(z: usize, classes: usize, width: usize, layers: usize) -> Mapping {
        let embedding = (classes > 0).then(|| Dense::new("mapping.embed", classes, width));
        let inputs = z + embedding.as_ref().map_or(0, |_| width);
        let layer = |index| {
            Dense::slowed(&format!("mapping.fc{index}"), if index == 0 { inputs } else { width }, width, RATE)
        };
        Mapping { z, width, embedding, layers: (0..layers).map(layer).collect() }
    }

    pub fn parameters(&self) -> Vec<Parameter> {
        self.embedding.iter().chain(&self.layers).flat_map(Dense::parameters).collect()
    }

    pub fn map<O: Algebra>(&self, ops: &O, z: Option<&O::Value>, classes: Option<&O::Value>) -> O::Value {
        let embedded =
            self.embedding.as_ref().zip(classes).map(|(layer, classes)| layer.linear(ops, classes));
        let z = z.map(|z| normalised(ops, z, self.z));
        let embedded = embedded.map(|embedded| normalised(ops, &embedded, self.width));
        let input = ops.concat(&z.iter().chain(&embedded).collect::<Vec<_>>());
        self.layers.iter().fold(input, |hidden, layer| layer.rectified(ops, &hidden))
    }
}

/// One over the root of each row's squares, summed with each row of `weights`.
pub fn inverse_norms<O: Algebra>(ops: &O, rows: &O::Value, weights: &Tensor) -> O::Value {
    let sums = ops.project(&ops.multiply(rows, rows), weights);
    ops.apply(&ops.offset(&sums, &Tensor::from(EPSILON)), Function::InverseRoot)
}

/// Rows of that length, scaled to a mean square of 1.
fn normalised<O: Algebra>(ops: &O, rows: &O::Value, length: usize) -> O::Value {
    let mean = Tensor::full([1, length as i64], (length as f64).recip(), (Kind::Float, Device::Cpu));
    ops.multiply(rows, &inverse_norms(ops, rows, &mean))
}
