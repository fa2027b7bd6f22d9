//! Synthetic fingerprints and contactless fingerphotos.
//!
//! A seed becomes a person ([`identity`]), one of their fingers is pressed or photographed ([`capture`]),
//! and a trained network turns the resulting [`guide`] into pixels. [`generate`] runs that pipeline for
//! the HTTP [`server`] and the command line alike. `docs/architecture.md` has the map.

pub mod capture;
pub mod cli;
pub mod dataset;
pub mod enhance;
pub mod evaluate;
pub mod formats;
pub mod generate;
pub mod guide;
pub mod identity;
pub mod imaging;
pub mod kernels;
pub mod onnx;
pub mod runtime;
pub mod server;
#[cfg(feature = "train")]
pub mod train;
pub mod types;
