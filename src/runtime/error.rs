//! What can go wrong with the runtime.

use std::io;
use std::path::PathBuf;

/// A failure to find, load or run ONNX Runtime. Each message holds its cause.
#[derive(Debug, thiserror::Error)]
pub enum RuntimeError {
    /// The system names no cache folder for this user.
    #[error("this user has no cache folder: set RIDGESMITH_CACHE_DIR or ORT_DYLIB_PATH")]
    NoCache,
    /// The cache folder cannot be written.
    #[error("cannot write to {0}: {1}; RIDGESMITH_CACHE_DIR names another folder")]
    Cache(PathBuf, io::Error),
    /// pip is missing, or could not install the wheels.
    #[error(
        "cannot fetch ONNX Runtime with pip: {0}\n\
         Without pip or a network, set ORT_DYLIB_PATH to an ONNX Runtime library, version 1.24 or later"
    )]
    Pip(String),
    /// A library file is missing, too old or not a library.
    #[error("cannot load {0}: {1}")]
    Load(PathBuf, String),
    /// CUDA was asked for and does not work.
    #[error("CUDA is not available: {0}")]
    Cuda(String),
    /// ONNX Runtime refused a graph or its inputs.
    #[error("ONNX Runtime: {0}")]
    Ort(String),
    /// A graph's picture has holes in it.
    #[error("its `image` holds NaN")]
    NotANumber,
    /// A graph ran, but its output is not the picture that its card promises.
    #[error("its `image` has the shape {found:?} instead of {expected:?}")]
    Shape {
        /// What its inputs call for.
        expected: [usize; 4],
        /// What came out.
        found: Vec<usize>,
    },
}

impl<Recovered> From<ort::Error<Recovered>> for RuntimeError {
    fn from(error: ort::Error<Recovered>) -> RuntimeError {
        RuntimeError::Ort(error.to_string().trim_end().to_owned())
    }
}
