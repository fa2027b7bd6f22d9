//! A worker thread's loop.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use tokio::sync::oneshot;

use super::pipeline::Pipeline;
use super::queue::Inbox;
use super::{GenerateError, Recipe, Sample, SampleId};

/// One sample to make, and where to send it. Sending never blocks, so a slow reader holds no worker.
pub(super) struct Task {
    pub recipe: Arc<Recipe>,
    pub id: SampleId,
    pub reply: oneshot::Sender<Result<Sample, GenerateError>>,
}

/// Makes samples until the queue is dropped. It batches what is waiting, and never waits to fill a batch.
pub(super) fn work(mut inbox: Inbox<Task>, mut pipeline: Pipeline, batch: usize) {
    while let Some(first) = inbox.wait() {
        let waiting = std::iter::once(first).chain(std::iter::from_fn(|| inbox.next().ok()));
        let mut tasks: Vec<Task> = waiting.filter(|task| !task.reply.is_closed()).take(batch).collect();
        while let Some(recipe) = tasks.first().map(|task| task.recipe.clone()) {
            let alike = tasks.extract_if(.., |task| task.recipe.batches_with(&recipe)).collect();
            // A panic drops the tasks, which tells their requests. The pipeline keeps only sessions and
            // buffers that each batch refills, so it stays sound.
            catch_unwind(AssertUnwindSafe(|| answer(alike, &mut pipeline))).ok();
        }
    }
}

fn answer(tasks: Vec<Task>, pipeline: &mut Pipeline) {
    let orders: Vec<_> = tasks.iter().map(|task| (&*task.recipe, task.id)).collect();
    let outcomes: Vec<_> = match pipeline.make(&orders) {
        Ok(samples) => samples.into_iter().map(Ok).collect(),
        Err(error) => vec![Err(error); tasks.len()],
    };
    for (task, outcome) in tasks.into_iter().zip(outcomes) {
        // The request may have left in the meantime.
        task.reply.send(outcome).ok();
    }
}
