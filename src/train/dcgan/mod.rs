//! EADC-GAN and its baseline ADC-GAN: two DCGANs, with different critics and losses.

mod critic;
mod game;
mod generator;
#[cfg(test)]
mod tests;

pub use game::trainer;
pub use generator::Dcgan;

use super::network::{Parameter, Start};

/// The deviation of every first weight.
const DEVIATION: f32 = 0.02;
/// The side of the kernels that halve or double a picture.
const KERNEL: usize = 4;
/// Keeps a normalised layer finite where its input is flat.
const EPSILON: f64 = 1e-5;

fn kernel(layer: &str, channels: [usize; 2], side: usize) -> Parameter {
    Parameter::new(layer, "weight", &[channels[0], channels[1], side, side], Start::Noise(DEVIATION))
}

fn bias(layer: &str, channels: usize) -> Parameter {
    Parameter::new(layer, "bias", &[channels], Start::Constant(0.0))
}

/// A normalised layer's scale starts round 1, as in DCGAN. Round 0, it would silence the layer.
fn norm_scale(layer: &str, channels: usize) -> Parameter {
    Parameter::new(layer, "scale", &[channels], Start::Around(1.0, DEVIATION))
}
