//! ONNX Runtime: finding it, choosing a device, and running graphs.
//!
//! The library is loaded when the program runs, from `ORT_DYLIB_PATH` or from a pinned wheel that pip
//! installs into the user's cache. [`Runtime::load`] does that and settles the [`Device`]; each worker
//! thread then opens a [`Session`] of its own for each model.

mod device;
mod error;
mod install;
mod library;
mod session;

pub use device::Device;
pub use error::RuntimeError;
pub use install::Bundle;
pub use session::{Input, Output, Runtime, Session};
