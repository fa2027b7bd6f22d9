//! Work that is kept for reuse: grown fingers, and finished samples. Neither changes a result.

use std::hash::Hash;
use std::sync::Arc;

use moka::policy::EvictionPolicy;
use moka::sync::{Cache, CacheBuilder};

use super::{Recipe, Sample, SampleId};
use crate::identity::Fingertip;
use crate::types::{Finger, Pattern, Seed};

/// Enough for one person's hands, whatever the number of workers.
const SPARE_FINGERTIPS: usize = 10;
/// What a cached sample takes beside its images: facts, key and bookkeeping, rounded up.
const SAMPLE_OVERHEAD_BYTES: usize = 1024;

/// moka's default policy turns newcomers away, but here the newest entry is the likeliest to be wanted.
fn least_recently_used<K, V>(capacity: u64) -> CacheBuilder<K, V, Cache<K, V>>
where
    K: Hash + Eq + Send + Sync + 'static,
    V: Clone + Send + Sync + 'static,
{
    Cache::builder().max_capacity(capacity).eviction_policy(EvictionPolicy::lru())
}

/// The fingers grown last. They are all of one size, so their number bounds their bytes.
#[derive(Clone)]
pub(super) struct Fingertips(Cache<(Seed, Finger, Option<Pattern>), Arc<Fingertip>>);

impl Fingertips {
    pub fn new(workers: usize) -> Fingertips {
        Fingertips(least_recently_used((2 * workers + SPARE_FINGERTIPS) as u64).build())
    }

    /// The finger, which is grown once even if several workers ask at the same moment.
    pub fn grow(&self, seed: Seed, finger: Finger, pattern: Option<Pattern>) -> Arc<Fingertip> {
        let fingertip =
            self.0.get_with((seed, finger, pattern), || Fingertip::grow(seed, finger, pattern).into());
        // Left alone, moka evicts only after dozens of writes.
        self.0.run_pending_tasks();
        fingertip
    }
}

/// Finished samples, bounded by their bytes.
#[derive(Clone)]
pub struct SampleCache(Cache<(Arc<str>, SampleId), Arc<Sample>>);

impl SampleCache {
    /// An empty cache that holds at most that many bytes.
    pub fn new(bytes: u64) -> SampleCache {
        let weigh = |_: &_, sample: &Arc<Sample>| {
            let images: usize = sample.images.iter().map(|(_, file)| file.len()).sum();
            (images + SAMPLE_OVERHEAD_BYTES).try_into().unwrap_or(u32::MAX)
        };
        SampleCache(least_recently_used(bytes).weigher(weigh).build())
    }

    /// The part of the cache that holds one recipe's samples.
    pub(super) fn shelf(&self, recipe: &Recipe) -> Shelf {
        // The derived `Debug` spells out every field, floats exactly, so a new option cannot be forgotten.
        Shelf { cache: self.clone(), recipe: format!("{recipe:?}").into() }
    }
}

/// One recipe's view of a [`SampleCache`].
pub(super) struct Shelf {
    cache: SampleCache,
    recipe: Arc<str>,
}

impl Shelf {
    pub fn get(&self, id: SampleId) -> Option<Arc<Sample>> {
        self.cache.0.get(&(self.recipe.clone(), id))
    }

    pub fn put(&self, sample: Arc<Sample>) {
        self.cache.0.insert((self.recipe.clone(), sample.facts.id), sample);
        self.cache.0.run_pending_tasks();
    }
}
