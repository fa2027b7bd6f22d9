//! A worker thread's loop, and what it does when a sample fails.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Instant;

use tokio::sync::{oneshot, watch};

use super::metrics::{METRICS, Stage};
use super::pipeline::Pipeline;
use super::queue::Inbox;
use super::{GenerateError, Recipe, Sample, SampleId};
use crate::runtime::Model;

/// One sample to make, and where to send it. Sending never blocks, so a slow reader holds no worker.
pub(super) struct Task {
    pub recipe: Arc<Recipe>,
    pub id: SampleId,
    pub queued: Instant,
    pub reply: oneshot::Sender<Result<Sample, GenerateError>>,
}

/// What one thread works with.
pub(super) struct Worker {
    pub pipeline: Pipeline,
    /// The most samples in one run of a network.
    pub batch: usize,
    /// A model that is known to be sound, so that if it cannot run, the device is at fault.
    pub sound_model: Arc<Model>,
    /// Where it reports a dead device.
    pub device_fault: watch::Sender<Option<GenerateError>>,
}

impl Worker {
    /// Makes samples until the queue is dropped. It batches what is waiting, and never waits to fill a batch.
    pub fn work(mut self, mut inbox: Inbox<Task>) {
        while let Some(first) = inbox.wait() {
            let waiting = std::iter::once(first).chain(std::iter::from_fn(|| inbox.next()));
            let mut tasks: Vec<Task> =
                waiting.filter(|task| !task.reply.is_closed()).take(self.batch).collect();
            tasks.iter().for_each(|task| Stage::Queue.ended(task.queued));
            while let Some(recipe) = tasks.first().map(|task| task.recipe.clone()) {
                self.answer(tasks.extract_if(.., |task| task.recipe.batches_with(&recipe)).collect());
            }
        }
    }

    /// Makes tasks that batch with each other. A request that has left in the meantime misses its answer.
    fn answer(&mut self, mut tasks: Vec<Task>) {
        let orders: Vec<_> = tasks.iter().map(|task| (&*task.recipe, task.id)).collect();
        METRICS.batch_sizes.observe(orders.len() as f64);
        // The pipeline keeps only sessions, so a panic leaves it sound.
        let made = catch_unwind(AssertUnwindSafe(|| self.pipeline.make(&orders)));
        match made.unwrap_or(Err(GenerateError::Panicked)) {
            Ok(samples) => {
                for (task, sample) in tasks.into_iter().zip(samples) {
                    let model = [("model", task.recipe.model.card.name.clone())];
                    METRICS.images.get_or_create(&model).inc_by(task.recipe.images());
                    task.reply.send(Ok(sample)).ok();
                }
            }
            // The batch may hold other requests' samples, which must not fail with the one at fault.
            Err(_) if tasks.len() > 1 => tasks.into_iter().for_each(|task| self.answer(vec![task])),
            Err(error) => {
                let kind = if matches!(error, GenerateError::Panicked) { "panic" } else { "error" };
                METRICS.failures.get_or_create(&[("kind", kind)]).inc();
                self.check_device();
                tasks.remove(0).reply.send(Err(error)).ok();
            }
        }
    }

    /// Tells a dead device from a bad model or sample, by opening the sound model afresh and trying it.
    fn check_device(&mut self) {
        if let Ok(Err(cause)) = catch_unwind(AssertUnwindSafe(|| self.pipeline.check(&self.sound_model))) {
            self.device_fault.send_replace(Some(cause));
        }
    }
}
