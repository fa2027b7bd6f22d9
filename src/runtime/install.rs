//! Installing ONNX Runtime from pinned wheels into the user's cache.
//!
//! A bundle's folder appears by one rename, so if it exists it is complete. A file lock makes
//! concurrent first starts share one download.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::RuntimeError;

/// The release of ONNX Runtime that the files in `wheels/` pin.
const VERSION: &str = "1.30.0";
/// The wheels' Python version. Only their C library is used, so the local Python may be any.
const WHEEL_PYTHON: &str = "3.12";
/// The command that runs the user's Python.
pub const PYTHON: &str = if cfg!(windows) { "python" } else { "python3" };

/// A set of wheels that is installed as one.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Bundle {
    /// ONNX Runtime for the CPU.
    Cpu,
    /// ONNX Runtime with its CUDA provider, and the NVIDIA libraries that the provider needs.
    Cuda,
}

impl Bundle {
    /// Installs the bundle unless it is there already, and returns the path of its ONNX Runtime library.
    pub fn install(self) -> Result<PathBuf, RuntimeError> {
        let folder = install_wheels(self.package(), VERSION, self.requirements())?;
        Ok(folder.join("onnxruntime").join("capi").join(library_name()))
    }

    /// Where the bundle is, or would be.
    pub(super) fn folder(self) -> Result<PathBuf, RuntimeError> {
        cached(self.package(), VERSION)
    }

    fn package(self) -> &'static str {
        match self {
            Bundle::Cpu => "onnxruntime",
            Bundle::Cuda => "onnxruntime-gpu",
        }
    }

    fn requirements(self) -> &'static str {
        match self {
            Bundle::Cpu => include_str!("wheels/cpu.txt"),
            Bundle::Cuda => include_str!("wheels/cuda.txt"),
        }
    }
}

/// Installs pinned wheels into the user's cache unless they are there already, and returns their folder.
pub fn install_wheels(package: &str, version: &str, requirements: &str) -> Result<PathBuf, RuntimeError> {
    let folder = cached(package, version)?;
    if !folder.exists() {
        fetch_into(&folder, &format!("{package} {version}"), requirements)?;
    }
    Ok(folder)
}

fn cached(package: &str, version: &str) -> Result<PathBuf, RuntimeError> {
    // Machines of several kinds may share a home folder, as on a cluster.
    Ok(cache_folder()?.join(format!("{package}-{version}-{}", std::env::consts::ARCH)))
}

fn fetch_into(folder: &Path, what: &str, pins: &str) -> Result<(), RuntimeError> {
    let cache = folder.parent().expect("a bundle's folder is inside the cache");
    let unwritable = |error| RuntimeError::Cache(cache.to_owned(), error);
    fs::create_dir_all(cache).map_err(unwritable)?;
    let lock = File::create(cache.join("install.lock")).map_err(unwritable)?;
    lock.lock().map_err(unwritable)?;
    if folder.exists() {
        return Ok(());
    }
    tracing::info!("fetching {what} with pip into {}", folder.display());

    // Whatever is here was left by a killed install, whose pip may still be running: hence a fresh
    // folder inside, and no complaint if the old one will not go.
    let unfinished = cache.join("unfinished");
    fs::remove_dir_all(&unfinished).ok();
    fs::create_dir_all(&unfinished).map_err(unwritable)?;
    let staging = tempfile::tempdir_in(&unfinished).map_err(unwritable)?;
    let (requirements, target) = (staging.path().join("requirements.txt"), staging.path().join("target"));
    fs::write(&requirements, pins).map_err(unwritable)?;
    pip_install(&requirements, &target, staging.path())?;
    fs::rename(&target, folder).map_err(unwritable)
}

/// Where everything that is fetched is kept. It may not exist yet.
pub fn cache_folder() -> Result<PathBuf, RuntimeError> {
    let chosen = std::env::var_os("RIDGESMITH_CACHE_DIR").filter(|path| !path.is_empty());
    let folder = chosen.map(PathBuf::from).or_else(|| Some(dirs::cache_dir()?.join("ridgesmith")));
    folder.ok_or(RuntimeError::NoCache)
}

fn library_name() -> String {
    match std::env::consts::OS {
        "windows" => "onnxruntime.dll".to_owned(),
        "macos" => format!("libonnxruntime.{VERSION}.dylib"),
        _ => format!("libonnxruntime.so.{VERSION}"),
    }
}

fn pip_install(requirements: &Path, target: &Path, scratch: &Path) -> Result<(), RuntimeError> {
    let output = Command::new(PYTHON)
        // -I would also hide a pip that is installed for this user alone. This only keeps a `pip.py` in
        // the working folder from being run.
        .env("PYTHONSAFEPATH", "1")
        // The CUDA wheels unpack to more than a /tmp in memory may hold.
        .env("TMPDIR", scratch)
        .args(["-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--no-compile", "--no-user"])
        .args(["--no-deps", "--require-hashes", "--only-binary=:all:", "--python-version", WHEEL_PYTHON])
        .arg("--requirement")
        .arg(requirements)
        .arg("--target")
        .arg(target)
        .stdin(Stdio::null())
        .output()
        .map_err(|error| RuntimeError::Pip(format!("cannot run {PYTHON}: {error}")))?;
    if output.status.success() {
        Ok(())
    } else {
        Err(RuntimeError::Pip(String::from_utf8_lossy(&output.stderr).trim().to_owned()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_requirements_pin_the_version_that_names_the_library() {
        for bundle in [Bundle::Cpu, Bundle::Cuda] {
            assert!(bundle.requirements().contains(&format!("\n{}=={VERSION} ", bundle.package())));
        }
    }
}
