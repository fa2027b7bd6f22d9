//! What the workers count. The figures belong to the process, so that any stage can reach them.

use std::sync::LazyLock;
use std::time::Instant;

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;

/// A metric for each value of one label.
pub(crate) type By<Metric, Value = &'static str> = Family<[(&'static str, Value); 1], Metric>;

pub(super) static METRICS: LazyLock<Metrics> = LazyLock::new(|| Metrics {
    images: Family::default(),
    stages: Family::new_with_constructor(durations),
    batch_sizes: Histogram::new(exponential_buckets(1.0, 2.0, 4)),
    cache_lookups: Family::default(),
    failures: Family::default(),
});

pub(super) struct Metrics {
    pub images: By<Counter, String>,
    stages: By<Histogram>,
    pub batch_sizes: Histogram,
    pub cache_lookups: By<Counter>,
    pub failures: By<Counter>,
}

/// Lists the workers' metrics in a registry.
pub(crate) fn register(registry: &mut Registry) {
    let Metrics { images, stages, batch_sizes, cache_lookups, failures } = &*METRICS;
    registry.register("images", "Images made, not counting those from the cache", images.clone());
    registry.register("stage_seconds", "The time of one pass through a stage", stages.clone());
    registry.register("batch_size", "Samples in one run of a network", batch_sizes.clone());
    registry.register("cache_lookups", "Samples looked for in the cache", cache_lookups.clone());
    registry.register("sample_failures", "Samples that could not be made", failures.clone());
}

/// A histogram of seconds, from a quarter of a millisecond to half a minute.
pub(crate) fn durations() -> Histogram {
    Histogram::new(exponential_buckets(0.000_25, 2.0, 18))
}

/// A step on a sample's way.
#[derive(Clone, Copy, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub(super) enum Stage {
    /// Waiting for a worker.
    Queue,
    Grow,
    Capture,
    Render,
    Enhance,
    Encode,
}

impl Stage {
    /// Does the work, and records how long it took.
    pub fn time<T>(self, work: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let result = work();
        self.ended(start);
        result
    }

    /// Records a pass that began at `start` and ends now.
    pub fn ended(self, start: Instant) {
        METRICS.stages.get_or_create(&[("stage", self.into())]).observe(start.elapsed().as_secs_f64());
    }
}
