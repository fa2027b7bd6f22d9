//! Training generators with libtorch, and exporting them to ONNX.
//!
//! `fit` is the one training loop. It drives a `Trainer`, which knows one family of GANs, and keeps the
//! run's folder. A trainer's generator is a `Network`, defined once for both training and `export`.

mod calibration;
mod checkpoint;
mod cli;
mod dcgan;
mod error;
mod export;
mod fit;
mod guided;
mod import;
mod latent;
mod learner;
mod machine;
mod network;
mod plot;
mod progress;
mod provenance;
mod reading;
mod recipe;
mod run;
mod simulate;
mod simulator;
mod snapshots;
mod stylegan;
mod tensor_file;

pub use cli::Cli;
pub use error::TrainError;
