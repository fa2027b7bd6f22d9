//! How work reaches the workers.
//!
//! There are two lanes, one for small requests and one for bulk, and a worker takes from them in turn,
//! one sample at a time. So a small request waits for one sample of a download and not for its queue, and
//! a flood of small requests cannot stop the download.

use std::collections::VecDeque;

use crossbeam_channel::{Receiver, Select, Sender, TryRecvError};

/// Which of the two queues a request's work joins.
#[derive(Debug, Clone, Copy)]
pub(super) enum Lane {
    Small,
    Bulk,
}

/// The sending end. Workers stop when it is dropped. It is unbounded because each request bounds itself.
pub(super) struct Queue<T>([Sender<Vec<T>>; 2]);

/// One worker's receiving end.
pub(super) struct Inbox<T> {
    lanes: [Receiver<Vec<T>>; 2],
    /// The rest of the run that this worker last took from each lane.
    held: [VecDeque<T>; 2],
    turn: usize,
}

/// A queue, and an inbox for each worker.
pub(super) fn queue<T>(workers: usize) -> (Queue<T>, Vec<Inbox<T>>) {
    let [(small, small_out), (bulk, bulk_out)] = [(); 2].map(|()| crossbeam_channel::unbounded());
    let inbox = |_| Inbox { lanes: [small_out.clone(), bulk_out.clone()], held: Default::default(), turn: 0 };
    (Queue([small, bulk]), (0..workers).map(inbox).collect())
}

impl<T> Queue<T> {
    /// Adds a run of tasks, which all go to one worker. With no worker left, they are dropped.
    pub fn push(&self, lane: Lane, run: Vec<T>) {
        self.0[lane as usize].send(run).ok();
    }
}

impl<T> Inbox<T> {
    /// Waits for the next task. There is none once the queue has been dropped and is empty.
    pub fn wait(&mut self) -> Option<T> {
        loop {
            match self.next() {
                Err(TryRecvError::Empty) => {
                    let mut select = Select::new();
                    self.lanes.iter().for_each(|lane| _ = select.recv(lane));
                    select.ready();
                }
                found => return found.ok(),
            }
        }
    }

    /// The next task, if one is waiting.
    pub fn next(&mut self) -> Result<T, TryRecvError> {
        let first = self.turn;
        self.take(first).or_else(|_| self.take(1 - first))
    }

    fn take(&mut self, lane: usize) -> Result<T, TryRecvError> {
        loop {
            if let Some(task) = self.held[lane].pop_front() {
                self.turn = 1 - lane;
                return Ok(task);
            }
            self.held[lane] = self.lanes[lane].try_recv()?.into();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_small_request_goes_next_but_cannot_stop_the_bulk() {
        let (queue, mut inboxes) = queue(1);
        queue.push(Lane::Bulk, vec![1, 2, 3]);
        queue.push(Lane::Bulk, vec![4]);
        assert_eq!(inboxes[0].wait(), Some(1));
        queue.push(Lane::Small, vec![10]);
        queue.push(Lane::Small, vec![11]);
        drop(queue);
        assert_eq!(std::iter::from_fn(|| inboxes[0].wait()).collect::<Vec<_>>(), [10, 2, 11, 3, 4]);
    }

    #[test]
    fn a_run_stays_with_one_worker() {
        let (queue, mut inboxes) = queue(2);
        queue.push(Lane::Bulk, vec![1, 2]);
        queue.push(Lane::Bulk, vec![3]);
        assert_eq!([0, 1, 1, 0].map(|worker| inboxes[worker].next().ok()), [Some(1), Some(3), None, Some(2)]);
    }
}
