//! How work reaches the workers.
//!
//! Small requests and bulk wait in separate lines. A worker takes one sample at a time and prefers the
//! small line, though never so long that a flood of small requests could stop a download.
//!
//! That alone would leave a small request behind a whole sample of the download, which can take many times
//! its own. So there is one more worker, the standby. It starts on a small task at once when all the others
//! are in the middle of bulk, and the first of them to finish rests until it is done.

use std::collections::VecDeque;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use super::Lane;

/// The small tasks that a worker takes before it gives bulk a turn.
const SMALL_IN_A_ROW: usize = 4;

/// The sending end. Workers stop when it is dropped. What bounds it is admission.
pub(super) struct Queue<T>(Arc<Shared<T>>);

struct Shared<T> {
    state: Mutex<State<T>>,
    changed: Condvar,
    /// The number of workers without the standby, and so of the cores that they may take.
    cores: usize,
}

struct State<T> {
    small: VecDeque<T>,
    /// Runs of tasks, each of which goes to one worker.
    bulk: VecDeque<VecDeque<T>>,
    /// The lane of each worker's present task. The standby comes last.
    working_on: Vec<Option<Lane>>,
    closed: bool,
}

/// One worker's receiving end.
pub(super) struct Inbox<T> {
    shared: Arc<Shared<T>>,
    number: usize,
    /// The rest of the run that this worker last took.
    run: VecDeque<T>,
    small_in_a_row: usize,
}

/// A queue, with an inbox for each of the workers and a last one for the standby.
pub(super) fn queue<T>(workers: usize) -> (Queue<T>, Vec<Inbox<T>>) {
    let working_on = vec![None; workers + 1];
    let state = State { small: VecDeque::new(), bulk: VecDeque::new(), working_on, closed: false };
    let shared = Arc::new(Shared { state: state.into(), changed: Condvar::new(), cores: workers });
    let inbox = |number| Inbox { shared: shared.clone(), number, run: VecDeque::new(), small_in_a_row: 0 };
    let inboxes = (0..=workers).map(inbox).collect();
    (Queue(shared), inboxes)
}

impl<T> Shared<T> {
    fn state(&self) -> MutexGuard<'_, State<T>> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<T> Queue<T> {
    /// Adds a run of tasks. In bulk, they all go to one worker.
    pub fn push(&self, lane: Lane, run: Vec<T>) {
        match lane {
            _ if run.is_empty() => return,
            Lane::Small => self.0.state().small.extend(run),
            _ => self.0.state().bulk.push_back(run.into()),
        }
        self.0.changed.notify_all();
    }

    /// The number of tasks that no worker has taken.
    pub fn depth(&self) -> usize {
        let state = self.0.state();
        state.small.len() + state.bulk.iter().map(VecDeque::len).sum::<usize>()
    }
}

impl<T> Drop for Queue<T> {
    fn drop(&mut self) {
        self.0.state().closed = true;
        self.0.changed.notify_all();
    }
}

impl<T> Inbox<T> {
    /// Ends the present task, and waits for the next. There is none once the queue has been dropped.
    pub fn wait(&mut self) -> Option<T> {
        let shared = self.shared.clone();
        let mut state = shared.state();
        state.working_on[self.number] = None;
        // Whoever this wakes will see the task that is taken next, if there is one.
        shared.changed.notify_all();
        while !state.closed {
            if let Some(task) = self.start(&mut state) {
                // The standby may have waited for just this.
                if !state.small.is_empty() {
                    shared.changed.notify_all();
                }
                return Some(task);
            }
            state = shared.changed.wait(state).unwrap_or_else(PoisonError::into_inner);
        }
        None
    }

    /// A further task to do along with the present one, if one is waiting.
    pub fn next(&mut self) -> Option<T> {
        let shared = self.shared.clone();
        self.take(&mut shared.state()).map(|(_, task)| task)
    }

    fn is_standby(&self) -> bool {
        self.number == self.shared.cores
    }

    /// Takes a task, if this worker may have a core now.
    fn start(&mut self, state: &mut State<T>) -> Option<T> {
        let (working, cores) = (state.working_on.iter().flatten(), self.shared.cores);
        let may_start = if self.is_standby() {
            working.filter(|&&lane| lane == Lane::Bulk).count() == cores
        } else {
            working.count() < cores
        };
        let (lane, task) = may_start.then(|| self.take(state))??;
        state.working_on[self.number] = Some(lane);
        Some(task)
    }

    fn take(&mut self, state: &mut State<T>) -> Option<(Lane, T)> {
        let small_first = !state.small.is_empty() && self.small_in_a_row < SMALL_IN_A_ROW;
        if !small_first && !self.is_standby() {
            if self.run.is_empty() {
                self.run = state.bulk.pop_front().unwrap_or_default();
            }
            self.small_in_a_row = 0;
            if let Some(task) = self.run.pop_front() {
                return Some((Lane::Bulk, task));
            }
        }
        let task = state.small.pop_front()?;
        self.small_in_a_row += 1;
        Some((Lane::Small, task))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What `wait` would return without waiting.
    fn turn(inbox: &mut Inbox<u32>) -> Option<u32> {
        let shared = inbox.shared.clone();
        let mut state = shared.state();
        state.working_on[inbox.number] = None;
        inbox.start(&mut state)
    }

    #[test]
    fn small_requests_go_next_but_cannot_stop_the_bulk() {
        let (queue, mut inboxes) = queue(1);
        queue.push(Lane::Bulk, vec![1, 2]);
        queue.push(Lane::Bulk, vec![3]);
        assert_eq!(inboxes[0].wait(), Some(1));
        queue.push(Lane::Small, (10..16).collect());
        assert_eq!(queue.depth(), 7);
        let order: Vec<_> = std::iter::from_fn(|| turn(&mut inboxes[0])).collect();
        assert_eq!(order, [10, 11, 12, 13, 2, 14, 15, 3]);
        drop(queue);
        assert_eq!(inboxes[0].wait(), None);
    }

    #[test]
    fn a_run_stays_with_one_worker() {
        let (queue, mut inboxes) = queue(2);
        queue.push(Lane::Bulk, vec![1, 2]);
        queue.push(Lane::Bulk, vec![3]);
        assert_eq!([0, 1, 1, 0].map(|worker| turn(&mut inboxes[worker])), [Some(1), Some(3), None, Some(2)]);
    }

    #[test]
    fn the_standby_steps_in_only_when_bulk_has_every_core_and_then_borrows_one() {
        let ((queue, mut inboxes), standby) = (queue(2), 2);
        let mut turn = |worker: usize| turn(&mut inboxes[worker]);
        (1..=4).for_each(|task| queue.push(Lane::Bulk, vec![task]));
        assert_eq!(turn(0), Some(1));
        queue.push(Lane::Small, vec![10]);
        assert_eq!([turn(standby), turn(1), turn(1), turn(standby)], [None, Some(10), Some(2), None]);

        queue.push(Lane::Small, vec![11]);
        assert_eq!([turn(standby), turn(0), turn(1)], [Some(11), None, Some(3)]);
        assert_eq!([turn(standby), turn(0)], [None, Some(4)]);
    }

    #[test]
    fn no_task_is_lost_or_left_waiting_whatever_the_threads_do() {
        let (queue, inboxes) = queue::<std::sync::mpsc::Sender<()>>(3);
        let work = |mut inbox: Inbox<std::sync::mpsc::Sender<()>>| {
            std::thread::spawn(move || std::iter::from_fn(|| inbox.wait()).try_for_each(|done| done.send(())))
        };
        let workers: Vec<_> = inboxes.into_iter().map(work).collect();
        let (done, finished) = std::sync::mpsc::channel();
        for round in 0..500 {
            let (bulk, small) = (round % 5, round % 3);
            (0..bulk).for_each(|_| queue.push(Lane::Bulk, vec![done.clone(); 2]));
            queue.push(Lane::Small, vec![done.clone(); small]);
            (0..2 * bulk + small).for_each(|_| finished.recv().unwrap());
        }
        drop(queue);
        workers.into_iter().for_each(|worker| worker.join().unwrap().unwrap());
    }
}
