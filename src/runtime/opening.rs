//! Binding ONNX Runtime to a device, and opening graphs in the form that suits it.

use std::sync::{Arc, Mutex, PoisonError};

use ort::environment::Environment;
use ort::ep::cuda::ConvAlgorithmSearch;
use ort::session::builder::SessionBuilder;

use super::files::Files;
use super::{Device, Model, Renderer, RuntimeError, Session, allocator, library, operators};
use crate::onnx::fuse::Fused;
use crate::onnx::int8::HEADROOM;

/// The workers that take turns at one session for pictures that overflow in int8. Each needs it for under a tenth of
/// its time, and it takes thrice the memory of their own.
const SHARERS: usize = 4;

/// ONNX Runtime, loaded and bound to a device.
#[derive(Debug, Clone)]
pub struct Runtime {
    environment: Environment,
    /// The GPU's number, or `None` on the CPU.
    gpu: Option<u8>,
}

impl Runtime {
    /// Finds or fetches ONNX Runtime, and checks that the device works. It may be called again, but the
    /// library that the first call loaded stays.
    pub fn load(device: Device) -> Result<Runtime, RuntimeError> {
        let cpu = Runtime { environment: library::environment(device)?, gpu: None };
        match device {
            Device::Cpu => Ok(cpu),
            Device::Cuda(number) => cpu.on_gpu(number),
            Device::Auto => Ok(cpu.on_gpu(0).unwrap_or_else(|reason| {
                tracing::info!("using the CPU. {reason}");
                cpu
            })),
        }
    }

    /// The device in use. It is never [`Device::Auto`].
    pub fn device(&self) -> Device {
        self.gpu.map_or(Device::Cpu, Device::Cuda)
    }

    /// Prepares an ONNX graph to run on the calling thread alone.
    pub fn session(&self, onnx_bytes: &[u8]) -> Result<Session, RuntimeError> {
        Ok(self.builder()?.commit_from_memory(onnx_bytes)?.into())
    }

    /// The CPU, for a look at a graph before a device is chosen. The library that it loads suits any device.
    pub(super) fn for_inspection() -> Result<Runtime, RuntimeError> {
        Ok(Runtime { environment: library::environment(Device::Auto)?, gpu: None })
    }

    /// As [`session`](Self::session), for a graph that calls our own kernels.
    pub fn fused_session(&self, fused: &Arc<Fused>) -> Result<Session, RuntimeError> {
        Ok(commit_fused(self.builder()?, fused)?.into())
    }

    /// As [`session`](Self::session), for a graph that may keep its weights in other files, or have a faster form.
    pub(super) fn open(&self, files: &Files) -> Result<Session, RuntimeError> {
        let mut builder = self.builder()?;
        for (name, bytes) in &files.weights {
            builder = builder.with_external_initializer_file_in_memory(name, bytes.clone())?;
        }
        let session = match self.gpu {
            Some(_) => open_on_gpu(builder, files.for_gpu()),
            None => open_on_cpu(builder, files),
        };
        // Optimising a graph leaves several times its size behind.
        allocator::release_free_pages();
        session
    }

    fn on_gpu(&self, number: u8) -> Result<Runtime, RuntimeError> {
        let runtime = Runtime { environment: self.environment.clone(), gpu: Some(number) };
        // The provider registers without a driver or a usable GPU, so only running a graph is proof.
        let model = Model::shipped().next().expect("models are shipped");
        match library::preload_cuda().and_then(|()| Renderer::new(&runtime, &model, 1)) {
            Ok(_) => Ok(runtime),
            Err(RuntimeError::Ort(cause)) => Err(RuntimeError::Cuda(cause)),
            Err(other) => Err(other),
        }
    }

    fn builder(&self) -> Result<SessionBuilder, RuntimeError> {
        // With one thread there is no pool, so nothing spins, and sums are taken in one order.
        let builder = ort::session::Session::builder(&self.environment)?
            .with_intra_threads(1)?
            .with_inter_threads(1)?
            .with_deterministic_compute(true)?
            // Planning memory ahead nearly doubles a renderer's arena, and makes it no faster.
            .with_memory_pattern(false)?;
        let Some(number) = self.gpu else { return Ok(builder) };
        // Timing cuDNN's algorithms could pick another on each start, and TF32 drops mantissa bits.
        let cuda = ort::ep::CUDA::default()
            .with_device_id(number.into())
            .with_conv_algorithm_search(ConvAlgorithmSearch::Heuristic)
            .with_tf32(false);
        Ok(builder.with_execution_providers([cuda.build().error_on_failure()])?)
    }
}

fn open_on_cpu(mut builder: SessionBuilder, files: &Files) -> Result<Session, RuntimeError> {
    let graph = match files.fused() {
        Some(fused) => commit_fused(builder.clone(), fused)?,
        None => builder.commit_from_memory(files.for_cpu())?,
    };
    if files.int8.is_none() || graph.outputs().iter().all(|output| output.name() != HEADROOM) {
        return Ok(graph.into());
    }
    let mut last = files.exact.lock().unwrap_or_else(PoisonError::into_inner);
    let exact = match last.upgrade().filter(|_| last.strong_count() <= SHARERS) {
        Some(exact) => exact,
        None => Arc::new(Mutex::new(builder.commit_from_memory(&files.onnx)?)),
    };
    *last = Arc::downgrade(&exact);
    Ok(Session { graph, exact: Some(exact) })
}

fn commit_fused(builder: SessionBuilder, fused: &Arc<Fused>) -> Result<ort::session::Session, RuntimeError> {
    Ok(builder.with_operators(operators::domain(fused)?)?.commit_from_memory(&fused.onnx)?)
}

fn open_on_gpu(mut builder: SessionBuilder, graph: &[u8]) -> Result<Session, RuntimeError> {
    let whole = builder.clone().with_disable_cpu_fallback()?.commit_from_memory(graph);
    Ok(Session::from(whole.or_else(|cause| {
        let session = builder.commit_from_memory(graph);
        session.inspect(|_| tracing::warn!("part of a model runs on the CPU, which is slower: {cause}"))
    })?))
}
