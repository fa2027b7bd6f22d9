//! A network's weights, held in one tensor.

use std::collections::BTreeMap;

use tch::{Device, Tensor};

use super::{Parameter, Start};
use crate::imaging::Random;

/// Tensors by name.
pub type Named = BTreeMap<String, Tensor>;

/// A value for each parameter of a network, end to end in one tensor.
///
/// A small network's step is mostly per-tensor overhead. This way a cast, an optimiser's update or a
/// running average takes one call for the whole network.
#[derive(Debug)]
pub struct Weights {
    parameters: Vec<Parameter>,
    /// All the values.
    pub flat: Tensor,
}

impl Weights {
    /// The starting values, which are the same on every device.
    pub fn new(parameters: Vec<Parameter>, random: &mut Random, device: Device) -> Weights {
        let mut values: Vec<f32> = Vec::new();
        for parameter in &parameters {
            let each = 0..parameter.size();
            match parameter.start {
                Start::Noise(deviation) => values.extend(each.map(|_| random.around(0.0, deviation))),
                Start::Around(mean, deviation) => values.extend(each.map(|_| random.around(mean, deviation))),
                Start::Constant(value) => values.extend(each.map(|_| value)),
                Start::Values(ref given) => values.extend(given),
            }
        }
        Weights { parameters, flat: Tensor::from_slice(&values).to_device(device) }
    }

    /// Replaces every value with the one of the same name, which must be there and fit.
    pub fn assign(&mut self, values: &Named) {
        for (name, mut view) in self.split("", &self.flat) {
            view.copy_(&values[&name]);
        }
    }

    /// Views of `flat`, which is laid out like these weights, with `prefix` before each name.
    pub fn split(&self, prefix: &str, flat: &Tensor) -> Named {
        let sizes: Vec<i64> = self.parameters.iter().map(Parameter::size).collect();
        let parts = self.parameters.iter().zip(flat.split_with_sizes(sizes, 0));
        parts
            .map(|(Parameter { name, shape, .. }, part)| (format!("{prefix}{name}"), part.view(&shape[..])))
            .collect()
    }
}
