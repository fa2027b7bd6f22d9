//! Running graphs.

use ort::environment::Environment;
use ort::ep::cuda::ConvAlgorithmSearch;
use ort::session::builder::SessionBuilder;
use ort::value::{DynValue, TensorRef};

use super::model::Files;
use super::{Device, Model, Renderer, RuntimeError, library};
use crate::onnx::halved;
use crate::onnx::int8::HEADROOM;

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

    /// As [`session`](Self::session), for a graph that may keep its weights in other files, or have a faster form.
    pub(super) fn open(&self, files: &Files) -> Result<Session, RuntimeError> {
        let mut builder = self.builder()?;
        for (name, bytes) in &files.weights {
            builder = builder.with_external_initializer_file_in_memory(name, bytes.clone())?;
        }
        if self.gpu.is_none() {
            let Some(int8) = &files.int8 else { return Ok(builder.commit_from_memory(&files.onnx)?.into()) };
            let graph = builder.commit_from_memory(int8)?;
            let may_overflow = graph.outputs().iter().any(|output| output.name() == HEADROOM);
            let exact = may_overflow.then(|| builder.commit_from_memory(&files.onnx)).transpose()?;
            return Ok(Session { graph, exact });
        }
        // A graph that has proved faithful in 8 bits is so in 16.
        let half = files.int8.as_ref().and_then(|_| halved(&files.onnx).ok());
        let graph = half.as_deref().unwrap_or(&files.onnx);
        let whole = builder.clone().with_disable_cpu_fallback()?.commit_from_memory(graph);
        Ok(Session::from(whole.or_else(|cause| {
            let session = builder.commit_from_memory(graph);
            session.inspect(|_| tracing::warn!("part of a model runs on the CPU, which is slower: {cause}"))
        })?))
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

/// A named tensor for a graph. It is borrowed, not copied.
#[derive(Debug, Clone, Copy)]
pub struct Input<'a> {
    /// The graph's name for it.
    pub name: &'a str,
    /// Its dimensions, outermost first.
    pub shape: &'a [usize],
    /// Its values, in row-major order.
    pub values: &'a [f32],
}

/// One of a graph's outputs.
#[derive(Debug, Clone, PartialEq)]
pub struct Output {
    /// Its dimensions, outermost first.
    pub shape: Vec<usize>,
    /// Its values, in row-major order.
    pub values: Vec<f32>,
}

/// One graph, ready to run.
#[derive(Debug)]
pub struct Session {
    graph: ort::session::Session,
    /// For an int8 form that can run out of [`HEADROOM`], the graph that it was made from.
    exact: Option<ort::session::Session>,
}

impl From<ort::session::Session> for Session {
    fn from(graph: ort::session::Session) -> Session {
        Session { graph, exact: None }
    }
}

impl Session {
    /// Runs the graph, and returns a copy of its first output.
    pub fn run(&mut self, inputs: &[Input]) -> Result<Output, RuntimeError> {
        self.run_with(inputs, |shape, values| Output { shape: shape.to_vec(), values: values.to_vec() })
    }

    /// Runs the graph, and returns a copy of every output.
    pub fn run_all(&mut self, inputs: &[Input]) -> Result<Vec<Output>, RuntimeError> {
        let outputs = self.graph.run(tensors(inputs)?)?;
        let copy =
            |output| lend(&output, |shape, values| Output { shape: shape.into(), values: values.into() });
        outputs.into_iter().map(|(_, output)| copy(output)).collect()
    }

    /// Runs the graph, and lends `read` the shape and the values of its first output.
    pub fn run_with<T>(
        &mut self,
        inputs: &[Input],
        read: impl FnOnce(&[usize], &[f32]) -> T,
    ) -> Result<T, RuntimeError> {
        let outputs = self.graph.run(tensors(inputs)?)?;
        match &mut self.exact {
            Some(exact) if outputs[HEADROOM].try_extract_scalar::<f32>()? == 0.0 => {
                lend(&exact.run(tensors(inputs)?)?[0], read)
            }
            _ => lend(&outputs[0], read),
        }
    }
}

fn tensors<'a>(inputs: &[Input<'a>]) -> Result<Vec<(&'a str, TensorRef<'a, f32>)>, RuntimeError> {
    let view = |input: &Input<'a>| TensorRef::from_array_view((input.shape, input.values));
    inputs.iter().map(|input| Ok((input.name, view(input)?))).collect()
}

fn lend<T>(output: &DynValue, read: impl FnOnce(&[usize], &[f32]) -> T) -> Result<T, RuntimeError> {
    let (shape, values) = output.try_extract_tensor::<f32>()?;
    Ok(read(&Vec::from_iter(shape.iter().map(|&length| length as usize)), values))
}
