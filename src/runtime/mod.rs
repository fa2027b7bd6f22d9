//! ONNX Runtime and the models that it runs.
//!
//! The library is loaded when the program runs, from `ORT_DYLIB_PATH` or from a pinned wheel that pip
//! installs into the user's cache. [`Runtime::load`] does that and settles the [`Device`]; each worker
//! thread then opens a [`Session`] of its own for each [`Model`] in the [`Catalog`].

pub(crate) mod allocator;
mod catalog;
mod contract;
mod device;
mod error;
mod files;
mod foreign;
mod install;
mod latent;
mod library;
mod model;
mod opening;
mod operators;
mod outline;
mod pixels;
mod renderer;
mod session;

pub use catalog::Catalog;
pub use device::Device;
pub use error::RuntimeError;
pub use install::{Bundle, cache_folder};
pub(crate) use install::{PYTHON, install_wheels};
pub use latent::{LatentRenderer, latent_vector};
pub use model::{Model, ModelError};
pub use opening::Runtime;
pub use renderer::Renderer;
pub use session::{Input, Output, Session};
