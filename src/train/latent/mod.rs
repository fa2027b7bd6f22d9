//! What the generators that start from noise have in common: their inputs, their images, and the frame
//! of their training. A family adds a [`Latent`] network, and the [`Game`] that it plays with its critic.

mod pictures;
mod scoring;
mod signature;
#[cfg(test)]
pub mod testing;
mod trainer;

pub use pictures::{Batch, Pictures};
pub use scoring::{Score, Scorer};
pub use signature::{Latent, Signature};
pub use trainer::{Game, LatentTrainer, Players};
