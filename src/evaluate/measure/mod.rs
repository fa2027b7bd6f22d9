//! What is measured on single images. Results are stored in batches, so each image is measured once.

mod area;
mod minutiae;
mod nfiq2;

use std::sync::LazyLock;

use rayon::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

pub use minutiae::{Census, Template};
use nfiq2::Nfiq2;

use super::collection::Collection;
use super::fid::{FeatureNetwork, FidError};
use super::store::Key;
use super::{EvaluateError, Job, shuffle_key};
use crate::enhance::Pipeline;

/// The mean number of images in a batch: a second or two of work.
const BATCH: u64 = 64;

impl Job<'_> {
    /// The templates of some of a set's images, after that pipeline.
    pub(super) fn templates(
        &self,
        set: &Collection,
        images: &[usize],
        pipeline: Option<Pipeline>,
    ) -> Result<Vec<Template>, EvaluateError> {
        let key = Key::new(&("templates", pipeline));
        self.each(set, images, key, "templates", |image| {
            Ok(Template::of(set.ridges(image, pipeline), set.raw(image)))
        })
    }

    /// The area and the kinds of minutiae of each image that has a template.
    pub(super) fn censuses(
        &self,
        set: &Collection,
        images: &[usize],
        templates: &[Template],
    ) -> Result<Vec<Census>, EvaluateError> {
        let images: Vec<usize> =
            images.iter().copied().filter(|&image| templates[image].is_usable()).collect();
        let censuses = self.each(set, &images, Key::new(&"censuses"), "images' minutia types", |image| {
            Ok(set.ridges(image, set.reading.pipeline).ok().map(|grey| Census::of(&grey, &templates[image])))
        })?;
        Ok(censuses.into_iter().flatten().collect())
    }

    /// Each image's NFIQ 2 score, which is 0 where NFIQ 2 fails.
    pub(super) fn nfiq2(&self, set: &Collection, images: &[usize]) -> Result<Vec<u8>, EvaluateError> {
        let helper = Nfiq2::default();
        self.each(set, images, Key::new(&"nfiq2"), "NFIQ 2 scores", |image| {
            set.ridges(image, set.reading.pipeline).map_or(Ok(0), |grey| helper.rate(grey))
        })
    }

    /// The features for FID of each image that can be read, as it is stored.
    pub(super) fn features(
        &self,
        set: &Collection,
        images: &[usize],
    ) -> Result<Vec<Vec<f32>>, EvaluateError> {
        let unavailable = |cause: &FidError| EvaluateError::Unavailable(cause.to_string());
        let network = LazyLock::new(FeatureNetwork::load);
        let features =
            self.each(set, images, Key::new(&FeatureNetwork::NAME), "images for FID", |image| {
                let network = network.as_ref().map_err(unavailable)?;
                set.raw(image)
                    .map(|raw| network.features(&raw))
                    .transpose()
                    .map_err(|cause| unavailable(&cause))
            })?;
        Ok(features.into_iter().flatten().collect())
    }

    /// Measures each image, or takes the result from the store.
    fn each<T: Serialize + DeserializeOwned + Send>(
        &self,
        set: &Collection,
        images: &[usize],
        measurement: Key,
        unit: &'static str,
        measure: impl Fn(usize) -> Result<T, EvaluateError> + Sync,
    ) -> Result<Vec<T>, EvaluateError> {
        // The files themselves say where a batch ends, so one new file changes one batch.
        let batches = images.chunk_by(|&image, _| !set.digests[image].number().is_multiple_of(BATCH));
        let batches = batches.flat_map(|batch| batch.chunks(4 * BATCH as usize));
        let mut batches: Vec<(u32, &[usize])> = (0..).zip(batches).collect();
        // Every shard needs every template. Each goes in its own order, so those that run together share the work.
        batches.sort_by_cached_key(|&(number, _)| shuffle_key(self.shard.index().into(), number));

        let (measurement, bar) = (measurement.and(&set.reading), (self.progress)(images.len() as u64, unit));
        let finish = |(number, batch): (u32, &[usize])| {
            let key = measurement.and_keys(batch.iter().map(|&image| set.digests[image]));
            let results: Vec<T> =
                self.store.keep(key, || batch.par_iter().map(|&image| measure(image)).collect())?;
            bar.inc(batch.len() as u64);
            Ok((number, results))
        };
        let mut finished: Vec<_> =
            batches.into_par_iter().map(finish).collect::<Result<_, EvaluateError>>()?;
        finished.sort_by_key(|&(number, _)| number);
        Ok(finished.into_iter().flat_map(|(_, results)| results).collect())
    }
}
