//! Finished samples, kept for repeated requests.

use std::sync::Arc;

use moka::policy::EvictionPolicy;
use moka::sync::Cache;

use super::metrics::METRICS;
use super::{Recipe, Sample, SampleId};

/// What a cached sample takes beside its images: facts, key and bookkeeping, rounded up.
const SAMPLE_OVERHEAD_BYTES: usize = 1024;

/// Finished samples, bounded by their bytes.
#[derive(Clone)]
pub struct SampleCache(Cache<(Arc<str>, SampleId), Arc<Sample>>);

impl SampleCache {
    /// An empty cache that holds at most that many bytes.
    pub fn new(bytes: u64) -> SampleCache {
        let weigh = |_: &_, sample: &Arc<Sample>| {
            let images: usize = sample.files.iter().map(|(_, file)| file.len()).sum();
            (images + SAMPLE_OVERHEAD_BYTES).try_into().unwrap_or(u32::MAX)
        };
        // moka's default policy turns newcomers away, but the newest sample is the likeliest to be wanted.
        SampleCache(
            Cache::builder()
                .max_capacity(bytes)
                .eviction_policy(EvictionPolicy::lru())
                .weigher(weigh)
                .build(),
        )
    }

    /// The bytes that it holds.
    pub fn bytes(&self) -> u64 {
        self.0.weighted_size()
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
        let sample = self.cache.0.get(&(self.recipe.clone(), id));
        METRICS
            .cache_lookups
            .get_or_create(&[("outcome", if sample.is_some() { "hit" } else { "miss" })])
            .inc();
        sample
    }

    pub fn put(&self, sample: Arc<Sample>) {
        self.cache.0.insert((self.recipe.clone(), sample.facts.id), sample);
        // Left alone, moka evicts only after dozens of writes.
        self.cache.0.run_pending_tasks();
    }
}
