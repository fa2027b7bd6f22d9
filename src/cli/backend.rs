//! The flags that say which models run where, shared by the commands that need them.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;

use crate::generate::Engine;
use crate::runtime::{Catalog, Device, Runtime};

#[derive(clap::Args)]
pub(super) struct ModelFolder {
    /// A folder of further .onnx models
    #[arg(long, env = "RIDGESMITH_MODELS", value_name = "DIR")]
    models: Option<PathBuf>,
}

impl ModelFolder {
    pub fn catalog(&self) -> Result<Catalog> {
        Ok(Catalog::load(self.models.as_deref())?)
    }
}

#[derive(clap::Args)]
pub(super) struct Backend {
    /// Where the networks run: auto, cpu, cuda or cuda:N. `cuda` never falls back to the CPU
    #[arg(long, env = "RIDGESMITH_DEVICE", default_value = "auto")]
    device: Device,
    #[command(flatten)]
    pub folder: ModelFolder,
    /// Worker threads. Default: one for each core
    #[arg(long, env = "RIDGESMITH_WORKERS", value_name = "N")]
    workers: Option<NonZeroUsize>,
}

impl Backend {
    /// Loads ONNX Runtime, fetching it if need be, and starts the workers. Call it before any other
    /// thread starts, because loading sets an environment variable.
    pub fn start(&self, catalog: Catalog) -> Result<Arc<Engine>> {
        let workers = self.workers.map_or_else(std::thread::available_parallelism, Ok)?;
        #[cfg(all(target_os = "linux", target_env = "gnu"))]
        keep_freed_memory();
        Ok(Engine::start(&Runtime::load(self.device)?, catalog, workers)?)
    }
}

/// Each sample allocates and frees planes of a megabyte or so. By default glibc hands them back to the
/// kernel, and faulting them in again takes 7% of a photo's time.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn keep_freed_memory() {
    use std::ffi::c_int;

    const M_TRIM_THRESHOLD: c_int = -1;
    const M_MMAP_THRESHOLD: c_int = -3;
    /// More than one sample has in use at once.
    const KEPT_BYTES: c_int = 32 << 20;
    /// More than any of a sample's planes. An upload's larger buffers still go straight back.
    const LARGEST_KEPT_BLOCK_BYTES: c_int = 8 << 20;

    // SAFETY: this is glibc's declaration, and it accepts any pair of integers.
    unsafe extern "C" {
        safe fn mallopt(parameter: c_int, value: c_int) -> c_int;
    }
    mallopt(M_TRIM_THRESHOLD, KEPT_BYTES);
    mallopt(M_MMAP_THRESHOLD, LARGEST_KEPT_BLOCK_BYTES);
}
