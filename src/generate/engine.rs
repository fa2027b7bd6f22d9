//! The pool of workers, with the models that they run.

use std::num::NonZeroUsize;
use std::sync::{Arc, PoisonError, RwLock};
use std::thread::{self, JoinHandle};

use tokio::sync::watch;

use super::fingertips::Fingertips;
use super::pipeline::Pipeline;
use super::queue::{Queue, queue};
use super::worker::{Task, Worker};
use super::{Admission, GenerateError, Request, SampleCache, Samples};
use crate::runtime::{Catalog, Device, Runtime};
use crate::types::Modality;

/// Pictures in each run of the network on a GPU. On a CPU one picture already fills the arithmetic units.
const GPU_BATCH: usize = 4;
/// The default room in each lane, for each worker: 91 photos, which are a second or two of its work.
const ROOM_PIXELS: u64 = 24_000_000;

/// Worker threads that make samples, each with a session of its own for each model.
pub struct Engine {
    // Fields drop in order: closing the queue is what lets the workers be joined.
    pub(super) queue: Queue<Task>,
    threads: Threads,
    workers: NonZeroUsize,
    admission: Admission,
    catalog: RwLock<Arc<Catalog>>,
    runtime: Runtime,
    pub(super) batch: usize,
    device_fault: watch::Sender<Option<GenerateError>>,
}

/// Joined on drop, so that no thread is inside ONNX Runtime while the process exits.
struct Threads(Vec<JoinHandle<()>>);

impl Drop for Threads {
    fn drop(&mut self) {
        self.0.drain(..).for_each(|thread| _ = thread.join());
    }
}

impl Engine {
    /// Checks that every model runs, and starts the workers.
    pub fn start(
        runtime: &Runtime,
        catalog: Catalog,
        workers: NonZeroUsize,
    ) -> Result<Arc<Engine>, GenerateError> {
        let batch = if runtime.device() == Device::Cpu { 1 } else { GPU_BATCH };
        let (catalog, fingertips) = (Arc::new(catalog), Fingertips::new(workers.get()));
        let (queue, inboxes) = queue(workers.get());
        let mut engine = Engine {
            queue,
            threads: Threads(vec![]),
            workers,
            admission: Admission::new(ROOM_PIXELS * workers.get() as u64),
            catalog: catalog.clone().into(),
            runtime: runtime.clone(),
            batch,
            device_fault: watch::Sender::new(None),
        };
        for (number, inbox) in inboxes.into_iter().enumerate() {
            let mut pipeline = Pipeline::new(runtime.clone(), batch, fingertips.clone());
            if number == 0 {
                catalog.models().iter().try_for_each(|model| pipeline.artist(model).map(drop))?;
            }
            let sound_model = catalog.default_for(Modality::Fingerprint).clone();
            let worker = Worker { pipeline, batch, sound_model, device_fault: engine.device_fault.clone() };
            let thread = thread::Builder::new().name(format!("worker-{number}")).spawn(|| worker.work(inbox));
            engine.threads.0.push(thread.map_err(|cause| GenerateError::Spawn(cause.to_string()))?);
        }
        Ok(engine.into())
    }

    /// The models that new requests can ask for.
    pub fn catalog(&self) -> Arc<Catalog> {
        self.catalog.read().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Puts other models in their place, provided that every one runs. A request keeps the model that it
    /// was validated with.
    pub fn replace_catalog(&self, catalog: Catalog) -> Result<(), GenerateError> {
        let pipeline = Pipeline::new(self.runtime.clone(), self.batch, Fingertips::new(0));
        catalog.models().iter().try_for_each(|model| pipeline.check(model))?;
        *self.catalog.write().unwrap_or_else(PoisonError::into_inner) = catalog.into();
        Ok(())
    }

    /// Where the models run.
    pub fn device(&self) -> Device {
        self.runtime.device()
    }

    /// Completes if the device stops working. It never recovers: only a new process gets it back.
    pub async fn device_fault(&self) -> GenerateError {
        let mut faults = self.device_fault.subscribe();
        let fault = faults.wait_for(Option::is_some).await.expect("the engine holds a sender");
        fault.clone().expect("that was the condition")
    }

    /// The number of samples that are made at once.
    pub fn workers(&self) -> usize {
        self.workers.get()
    }

    /// The gate that all work passes.
    pub fn admission(&self) -> &Admission {
        &self.admission
    }

    /// The number of samples that wait for a worker.
    pub fn queue_depth(&self) -> usize {
        self.queue.depth()
    }

    /// The request's samples, in order. With a cache, they are looked for there and kept there.
    pub fn samples(self: &Arc<Self>, request: &Request, cache: Option<&SampleCache>) -> Samples {
        Samples::new(self.clone(), request, cache)
    }
}
