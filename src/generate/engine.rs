//! The pool of workers, and the ordered stream of samples that a request gets from it.

use std::collections::VecDeque;
use std::num::NonZeroUsize;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};
use std::thread::{self, JoinHandle};

use tokio::sync::oneshot;
use tokio_stream::Stream;

use super::cache::Shelf;
use super::fingertips::Fingertips;
use super::pipeline::Pipeline;
use super::queue::{Lane, Queue, queue};
use super::worker::{Task, work};
use super::{GenerateError, Request, Sample, SampleCache};
use crate::runtime::{Catalog, Device, Runtime};

/// Pictures in each run of the network on a GPU. On a CPU one picture already fills the arithmetic units.
const GPU_BATCH: usize = 4;
/// Requests of up to this many samples, one person's hands, use the small lane.
const SMALL_REQUEST: u64 = 10;
/// Up to this many impressions of a finger go to one worker, so that no other waits for it to be grown.
const LONGEST_RUN: usize = 4;

/// Worker threads that make samples, each with a session of its own for each model.
pub struct Engine {
    // Fields drop in order: closing the queue is what lets the workers be joined.
    queue: Queue<Task>,
    workers: Workers,
    catalog: Catalog,
    device: Device,
    batch: usize,
}

/// Joined on drop, so that no thread is inside ONNX Runtime while the process exits.
struct Workers(Vec<JoinHandle<()>>);

impl Drop for Workers {
    fn drop(&mut self) {
        self.0.drain(..).for_each(|worker| _ = worker.join());
    }
}

impl Engine {
    /// Checks that every model runs, and starts the workers.
    pub fn start(
        runtime: &Runtime,
        catalog: Catalog,
        workers: NonZeroUsize,
    ) -> Result<Arc<Engine>, GenerateError> {
        let device = runtime.device();
        let batch = if device == Device::Cpu { 1 } else { GPU_BATCH };
        let fingertips = Fingertips::new(workers.get());
        let (queue, inboxes) = queue(workers.get());
        let mut engine = Engine { queue, workers: Workers(vec![]), catalog, device, batch };
        for (number, inbox) in inboxes.into_iter().enumerate() {
            let mut pipeline = Pipeline::new(runtime.clone(), batch, fingertips.clone());
            if number == 0 {
                engine.catalog.models().iter().try_for_each(|model| pipeline.artist(model).map(drop))?;
            }
            let worker = thread::Builder::new().name(format!("worker-{number}"));
            let worker = worker.spawn(move || work(inbox, pipeline, batch));
            engine.workers.0.push(worker.map_err(|cause| GenerateError::Spawn(cause.to_string()))?);
        }
        Ok(engine.into())
    }

    /// The models that it can run.
    pub fn catalog(&self) -> &Catalog {
        &self.catalog
    }

    /// Where they run.
    pub fn device(&self) -> Device {
        self.device
    }

    /// The number of worker threads.
    pub fn workers(&self) -> usize {
        self.workers.0.len()
    }

    /// The request's samples, in order. With a cache, they are looked for there and kept there.
    pub fn samples(self: &Arc<Self>, request: &Request, cache: Option<&SampleCache>) -> Samples {
        Samples {
            engine: self.clone(),
            shelf: cache.map(|cache| cache.shelf(request.recipe())),
            request: request.clone(),
            ordered: 0,
            ahead: VecDeque::new(),
        }
    }
}

/// A stream of samples. Only a few are made ahead of its reader, and dropping it cancels those.
pub struct Samples {
    engine: Arc<Engine>,
    request: Request,
    shelf: Option<Shelf>,
    /// How many of the request's samples have been given a slot.
    ordered: u64,
    ahead: VecDeque<Slot>,
}

enum Slot {
    Cached(Arc<Sample>),
    Queued(oneshot::Receiver<Result<Sample, GenerateError>>),
}

impl Samples {
    /// Keeps two rounds of work ordered for each worker, so that none idles while the reader takes a turn.
    fn order_ahead(&mut self) {
        let total = self.request.samples();
        // A request with no more samples than workers is done soonest by spreading it thinly.
        let share = total.div_ceil(self.engine.workers() as u64).min(LONGEST_RUN as u64) as usize;
        let run_length = share.min(self.request.impressions());
        let window = 2 * self.engine.workers() * run_length.max(self.engine.batch);
        while self.ordered < total && self.ahead.len() + run_length <= window {
            let impressions = self.request.impressions() as u64;
            let left_of_finger = impressions - self.ordered % impressions;
            let run = (0..left_of_finger).take(run_length).filter_map(|_| self.order_next()).collect();
            self.engine.queue.push(if total <= SMALL_REQUEST { Lane::Small } else { Lane::Bulk }, run);
        }
    }

    /// Gives the next sample a slot, and returns the task that fills it unless the cache has.
    fn order_next(&mut self) -> Option<Task> {
        let id = self.request.sample(self.ordered);
        self.ordered += 1;
        if let Some(sample) = self.shelf.as_ref().and_then(|shelf| shelf.get(id)) {
            self.ahead.push_back(Slot::Cached(sample));
            return None;
        }
        let (reply, slot) = oneshot::channel();
        self.ahead.push_back(Slot::Queued(slot));
        Some(Task { recipe: self.request.recipe().clone(), id, reply })
    }
}

impl Stream for Samples {
    type Item = Result<Arc<Sample>, GenerateError>;

    fn poll_next(self: Pin<&mut Self>, context: &mut Context) -> Poll<Option<Self::Item>> {
        let samples = self.get_mut();
        samples.order_ahead();
        let outcome = match samples.ahead.front_mut() {
            None => return Poll::Ready(None),
            Some(Slot::Cached(sample)) => Ok(sample.clone()),
            Some(Slot::Queued(slot)) => {
                let made = ready!(Pin::new(slot).poll(context)).unwrap_or(Err(GenerateError::Panicked));
                made.map(Arc::new)
                    .inspect(|sample| samples.shelf.iter().for_each(|shelf| shelf.put(sample.clone())))
            }
        };
        samples.ahead.pop_front();
        Poll::Ready(Some(outcome))
    }
}
