//! Training a renderer: a small GAN that turns guides into pictures in the look of a set of images.
//!
//! Each image becomes an `Example` by extracting its guide, and a `Corpus` holds them. `Patches` cuts
//! batches from it, on which `GuidedTrainer` sets the `Renderer` against the `Critic`.

mod corpus;
mod critic;
mod example;
mod look;
mod patches;
mod renderer;
#[cfg(test)]
pub mod tests;
mod trainer;

pub use renderer::Renderer;
pub use trainer::GuidedTrainer;
