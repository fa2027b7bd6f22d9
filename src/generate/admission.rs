//! The one place where work is accepted or turned away.
//!
//! A request is weighed by the pixels that it has in hand at any moment, which stand for both its memory
//! and the wait that it causes. A download of any length weighs only the few samples made ahead of its
//! reader. Each [`Lane`] has room of its own, so no kind of request can shut another out.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use strum::EnumCount;

/// What any request weighs, however small its pictures: about its connection's buffers.
const LEAST_PIXELS: u64 = 100_000;
/// Bulk requests share the workers however light they are, so more of them would only make each crawl.
const MOST_BULK_REQUESTS: u64 = 32;

/// A kind of request.
#[derive(Debug, Clone, Copy, PartialEq, Eq, EnumCount, strum::VariantArray, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Lane {
    /// A few samples, for which somebody is waiting.
    Small,
    /// A large batch or a dataset.
    Bulk,
    /// A user's own photo.
    Upload,
}

/// The request's lane is full.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("the server has all the work that it can take; try again shortly")]
pub struct Busy;

/// The pixels in hand in each lane, and their limit.
#[derive(Debug)]
pub struct Admission {
    held: [Arc<AtomicU64>; Lane::COUNT],
    room: AtomicU64,
}

impl Admission {
    /// Empty lanes, each with room for that many pixels.
    pub(super) fn new(room: u64) -> Admission {
        Admission { held: Default::default(), room: room.into() }
    }

    /// The pixels at which a lane is full.
    pub fn room(&self) -> u64 {
        self.room.load(Relaxed)
    }

    /// Changes the room. Requests that are in already stay.
    pub fn set_room(&self, pixels: u64) {
        self.room.store(pixels, Relaxed);
    }

    /// The pixels that a lane has in hand.
    pub fn held(&self, lane: Lane) -> u64 {
        self.held[lane as usize].load(Relaxed)
    }

    /// Lets a request in, or refuses it at once.
    ///
    /// The last one in may overfill the lane. If it had to fit, a stream of light requests would keep a
    /// heavy one out for ever.
    pub fn admit(&self, lane: Lane, pixels: u64) -> Result<Pass, Busy> {
        let (held, room) = (self.held[lane as usize].clone(), self.room());
        // No request fills a lane alone.
        let most = room / 2;
        let least = if lane == Lane::Bulk { room.div_ceil(MOST_BULK_REQUESTS) } else { 0 };
        let pixels = pixels.max(least).max(LEAST_PIXELS).min(most);
        held.try_update(Relaxed, Relaxed, |held| (held < room).then_some(held + pixels)).or(Err(Busy))?;
        Ok(Pass { held, pixels, most })
    }
}

/// A request's place in its lane, which is given up when this is dropped.
#[derive(Debug)]
pub struct Pass {
    held: Arc<AtomicU64>,
    pixels: u64,
    most: u64,
}

impl Pass {
    /// Raises the weight, for a request whose size shows only after it is in.
    pub fn grow_to(&mut self, pixels: u64) {
        let more = pixels.min(self.most).saturating_sub(self.pixels);
        self.held.fetch_add(more, Relaxed);
        self.pixels += more;
    }
}

impl Drop for Pass {
    fn drop(&mut self) {
        self.held.fetch_sub(self.pixels, Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const ROOM: u64 = 10 * LEAST_PIXELS;

    fn fill(admission: &Admission, lane: Lane, pixels: u64) -> Vec<Pass> {
        std::iter::from_fn(|| admission.admit(lane, pixels).ok()).collect()
    }

    #[test]
    fn heavy_requests_fill_a_lane_sooner_but_never_alone() {
        let admission = Admission::new(ROOM);
        let counts = [1, 3 * LEAST_PIXELS, u64::MAX].map(|pixels| fill(&admission, Lane::Bulk, pixels).len());
        assert_eq!(counts, [10, 4, 2]);
        assert_eq!(admission.held(Lane::Bulk), 0);
    }

    #[test]
    fn however_much_room_there_is_only_a_few_bulk_requests_share_it() {
        assert_eq!(fill(&Admission::new(100 * ROOM + 1), Lane::Bulk, 1).len() as u64, MOST_BULK_REQUESTS);
    }

    #[test]
    fn a_full_lane_leaves_the_others_open_and_any_gap_takes_a_heavy_request() {
        let admission = Admission::new(ROOM);
        let mut light = fill(&admission, Lane::Small, 1);
        assert!(admission.admit(Lane::Bulk, 1).is_ok() && admission.admit(Lane::Upload, 1).is_ok());
        light.pop();
        assert!(admission.admit(Lane::Small, ROOM).is_ok());
    }

    #[test]
    fn a_pass_that_has_grown_gives_everything_back() {
        let admission = Admission::new(ROOM);
        let mut pass = admission.admit(Lane::Upload, 1).unwrap();
        pass.grow_to(4 * LEAST_PIXELS);
        pass.grow_to(1);
        assert_eq!(admission.held(Lane::Upload), 4 * LEAST_PIXELS);
        drop(pass);
        assert_eq!(admission.held(Lane::Upload), 0);
    }
}
