//! The flags that say which models run where, shared by the commands that need them.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;

use crate::generate::Engine;
use crate::runtime::{Catalog, Device, Runtime, allocator};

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
        allocator::keep_freed_planes(workers);
        Ok(Engine::start(&Runtime::load(self.device)?, catalog, workers)?)
    }
}
