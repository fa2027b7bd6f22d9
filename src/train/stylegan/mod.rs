//! StyleGAN2 (Karras et al., 2020), its adaptive augmentation (2020) and StyleGAN3 (2021).
//!
//! A [`StyleGan`] maps noise to a style, from which a `Skip` or an `AliasFree` network draws. Parameters
//! have the names, shapes and units of the official weights, so that those load as they are.

mod alias_free;
mod augment;
mod dense;
mod discriminator;
mod fourier;
mod game;
mod generator;
mod lowpass;
mod mapping;
mod modulated;
mod official;
mod settings;
mod setup;
mod skip;
#[cfg(test)]
mod tests;
mod warp;

use std::f64::consts::SQRT_2;

use serde::{Deserialize, Serialize};

pub use generator::StyleGan;
pub use official::read_generator;
pub use setup::trainer;

use super::network::{Algebra, Function, LEAK};

/// Makes up for the power that the rectifier takes away. Layers fold it into their weights and biases.
const RECTIFIER_GAIN: f64 = SQRT_2;
/// Keeps a division by a magnitude finite.
const EPSILON: f32 = 1e-8;

/// The papers' rule for the channels of a layer: `base` over its resolution, up to `most`.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Channels {
    base: usize,
    most: usize,
}

impl Channels {
    /// Those of the papers' networks at 512x512.
    const PUBLISHED: Channels = Channels { base: 32_768, most: 512 };

    fn at(self, side: usize) -> usize {
        (self.base / side).min(self.most)
    }
}

/// The sides from 4 up to `side`, by doubling.
fn sides(side: usize) -> impl DoubleEndedIterator<Item = usize> {
    (2..=side.ilog2()).map(|power| 1 << power)
}

/// Limits a layer's output, in a network that was trained so for half precision.
fn clamped<O: Algebra>(ops: &O, value: O::Value, clamp: Option<f32>) -> O::Value {
    match clamp {
        Some(bound) => ops.apply(&value, Function::Limit(bound)),
        None => value,
    }
}

fn activated<O: Algebra>(ops: &O, value: &O::Value, clamp: Option<f32>) -> O::Value {
    clamped(ops, ops.apply(value, Function::Rectifier(LEAK)), clamp)
}
