//! The ordered stream of samples that a request gets from the workers.

use std::collections::VecDeque;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};
use std::time::Instant;

use tokio::sync::oneshot;
use tokio_stream::Stream;

use super::cache::Shelf;
use super::worker::Task;
use super::{Busy, Engine, GenerateError, Lane, Pass, Request, Sample, SampleCache};

/// Requests of up to this many samples, one person's hands, use the small lane.
const SMALL_REQUEST: u64 = 10;
/// Up to this many impressions of a finger go to one worker, so that no other waits for it to be grown.
const LONGEST_RUN: u64 = 4;
/// Smaller pictures are made sooner than a reader wakes, so it takes several of them to make a round of work.
const ROUND_SIDE: usize = 256;

/// A stream of samples. Only a few are made ahead of its reader, and dropping it cancels those.
///
/// The request is admitted when it is first polled, so only its first item can be [`Busy`].
pub struct Samples {
    engine: Arc<Engine>,
    request: Request,
    shelf: Option<Shelf>,
    lane: Lane,
    pass: Option<Pass>,
    /// The most samples in a row that go to one worker.
    run_length: usize,
    /// The most samples that are ordered and not yet read.
    window: usize,
    /// How many of the request's samples have been given a slot.
    ordered: u64,
    ahead: VecDeque<Slot>,
}

enum Slot {
    Cached(Arc<Sample>),
    Queued(oneshot::Receiver<Result<Sample, GenerateError>>),
}

impl Samples {
    pub(super) fn new(engine: Arc<Engine>, request: &Request, cache: Option<&SampleCache>) -> Samples {
        // A request with no more samples than workers is done soonest by spreading it thinly.
        let share = request.samples().div_ceil(engine.workers() as u64).clamp(1, LONGEST_RUN);
        let run_length = request.impressions().min(share as usize);
        // Two rounds of work for each worker, so that none idles while the reader takes a turn.
        let rounds = 2 * (ROUND_SIDE / request.recipe().frame.rendered_side()).pow(2).clamp(1, 4);
        Samples {
            shelf: cache.map(|cache| cache.shelf(request.recipe())),
            lane: if request.samples() <= SMALL_REQUEST { Lane::Small } else { Lane::Bulk },
            pass: None,
            run_length,
            window: rounds * engine.workers() * run_length.max(engine.batch),
            ordered: 0,
            ahead: VecDeque::new(),
            request: request.clone(),
            engine,
        }
    }

    /// Takes a place in the lane for as many pixels as the window can hold, unless it has one.
    fn enter(&mut self) -> Result<(), Busy> {
        if self.pass.is_none() {
            let recipe = self.request.recipe();
            let sample = (recipe.frame.rendered_side() as u64).pow(2) * recipe.images();
            let in_hand = self.request.samples().min(self.window as u64);
            self.pass = Some(self.engine.admission().admit(self.lane, in_hand * sample)?);
        }
        Ok(())
    }

    /// Fills the window.
    fn order_ahead(&mut self) {
        let (impressions, run_length) = (self.request.impressions() as u64, self.run_length);
        while self.ordered < self.request.samples() && self.ahead.len() + run_length <= self.window {
            let left_of_finger = impressions - self.ordered % impressions;
            let left = left_of_finger.min(self.request.samples() - self.ordered);
            let run = (0..left).take(run_length).filter_map(|_| self.order_next()).collect();
            self.engine.queue.push(self.lane, run);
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
        Some(Task { recipe: self.request.recipe().clone(), id, queued: Instant::now(), reply })
    }
}

impl Stream for Samples {
    type Item = Result<Arc<Sample>, GenerateError>;

    fn poll_next(self: Pin<&mut Self>, context: &mut Context) -> Poll<Option<Self::Item>> {
        let samples = self.get_mut();
        samples.enter()?;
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
