//! The fingers grown last, kept for their further impressions.
//!
//! A fingertip is a megabyte or two, and only a handful are kept. moka frees what it evicts in deferred
//! batches of dozens, which would hold several times the cache itself, so this is a plain list.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use crate::identity::Fingertip;
use crate::types::{Finger, Pattern, Seed};

/// Kept beside the one in each worker's hands: enough for one person.
const SPARE: usize = 10;

type Key = (Seed, Finger, Option<Pattern>);
/// Filled by the first worker that needs it, outside the list's lock.
type Slot = Arc<OnceLock<Arc<Fingertip>>>;

/// A handle on the list that all workers share.
#[derive(Clone)]
pub(super) struct Fingertips {
    /// The most recently used comes first.
    slots: Arc<Mutex<VecDeque<(Key, Slot)>>>,
    capacity: usize,
}

impl Fingertips {
    pub fn new(workers: usize) -> Fingertips {
        Fingertips { slots: Arc::default(), capacity: workers + SPARE }
    }

    /// The finger, which is grown once even if several workers ask at the same moment.
    pub fn grow(&self, seed: Seed, finger: Finger, pattern: Option<Pattern>) -> Arc<Fingertip> {
        self.slot((seed, finger, pattern))
            .get_or_init(|| Fingertip::grow(seed, finger, pattern).into())
            .clone()
    }

    fn slot(&self, key: Key) -> Slot {
        let mut slots = self.slots.lock().unwrap_or_else(PoisonError::into_inner);
        let place = slots.iter().position(|(known, _)| *known == key);
        let slot = place.and_then(|place| slots.remove(place)).map(|(_, slot)| slot).unwrap_or_default();
        slots.push_front((key, slot.clone()));
        slots.truncate(self.capacity);
        slot
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_finger_is_kept_while_it_is_in_use_and_freed_after() {
        let fingertips = Fingertips::new(1);
        let grow = |seed: u32| fingertips.grow(seed.into(), Finger::LeftLittle, None);
        let (used, unused) = (grow(0), Arc::downgrade(&grow(1)));
        for seed in 2..=1 + SPARE as u32 {
            assert!(Arc::ptr_eq(&used, &grow(0)) && unused.upgrade().is_some());
            grow(seed);
        }
        assert!(unused.upgrade().is_none());
    }
}
