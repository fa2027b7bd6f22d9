//! Choosing the ONNX Runtime library, and loading it once for the process.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use ort::environment::Environment;
use ort::logging::LogLevel;

use super::{Bundle, Device, RuntimeError};

/// A process can hold one ONNX Runtime, and ort allows it one environment ever, so this is never dropped.
static ENVIRONMENT: Mutex<Option<Environment>> = Mutex::new(None);

/// The process's environment. The first call that succeeds picks the library.
pub(super) fn environment(device: Device) -> Result<Environment, RuntimeError> {
    let mut loaded = ENVIRONMENT.lock().unwrap_or_else(PoisonError::into_inner);
    match &*loaded {
        Some(environment) => Ok(environment.clone()),
        None => Ok(loaded.insert(load(&find(device)?)?).clone()),
    }
}

/// Makes the NVIDIA libraries of the CUDA bundle visible to the provider, which asks for them by name.
/// A library from `ORT_DYLIB_PATH` finds its own, through the system's search path.
pub(super) fn preload_cuda() -> Result<(), RuntimeError> {
    if users_library().is_some() {
        return Ok(());
    }
    let nvidia = cuda_bundle()?.join("nvidia");
    Ok(ort::ep::cuda::preload_dylibs(Some(&nvidia.join("cu13/lib")), Some(&nvidia.join("cudnn/lib")))?)
}

fn users_library() -> Option<PathBuf> {
    std::env::var_os("ORT_DYLIB_PATH").filter(|path| !path.is_empty()).map(PathBuf::from)
}

/// The CUDA bundle's folder. It is gigabytes, so it is never fetched unasked.
fn cuda_bundle() -> Result<PathBuf, RuntimeError> {
    let folder = Bundle::Cuda.folder()?;
    let missing = || {
        RuntimeError::Cuda("its libraries are not installed; `ridgesmith setup --cuda` fetches them".into())
    };
    folder.exists().then_some(folder).ok_or_else(missing)
}

fn find(device: Device) -> Result<PathBuf, RuntimeError> {
    if let Some(path) = users_library() {
        return Ok(path);
    }
    match (device, cuda_bundle()) {
        (Device::Cpu, _) | (Device::Auto, Err(_)) => Bundle::Cpu.install(),
        (_, installed) => installed.and_then(|_| Bundle::Cuda.install()),
    }
}

fn load(path: &Path) -> Result<Environment, RuntimeError> {
    // SAFETY: Microsoft's builds read this variable as they load, and offer no other switch that acts in
    // time. Rust's own reads of the environment are locked against this write, and the binaries get here
    // before any thread of theirs runs C code that could read it.
    unsafe { std::env::set_var("ORT_DISABLE_TELEMETRY", "1") };
    let builder = ort::init_from(path).map_err(|error| {
        let cause = match &error {
            ort::LoadDynamicError::Dlopen { error, .. } => error.source().unwrap_or(error).to_string(),
            other => other.to_string(),
        };
        RuntimeError::Load(path.to_owned(), cause)
    })?;
    let environment = builder.with_telemetry(false).with_logger(Arc::new(log)).build()?;
    environment.set_log_level(LogLevel::Warning);
    Ok(environment)
}

/// Puts ONNX Runtime's messages in our log. Its errors also come back from the call that failed, and are
/// reported there.
fn log(level: LogLevel, _category: &str, _id: &str, _place: &str, message: &str) {
    match level {
        LogLevel::Warning | LogLevel::Fatal => tracing::warn!("ONNX Runtime: {message}"),
        _ => tracing::debug!("ONNX Runtime: {message}"),
    }
}
