//! Comparing images: which pairs, their scores, and the tally that is kept in their place.

mod export;
mod import;
mod plan;
mod tally;
#[cfg(test)]
mod tests;

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

pub use import::import;
pub use plan::Plan;
pub use tally::{Match, Relation, Search, Sides, Tally};

use super::bozorth::{Gallery, Matcher};
use super::measure::Template;
use super::store::Key;
use super::{EvaluateError, Job};
use plan::Tile;

/// The tiles in one stored part: a few seconds of work, which is the most that a killed run loses.
const TILES_IN_PART: usize = 16;

/// Images with their templates, compared among themselves or with others.
pub struct Comparison<'a> {
    pub plan: Plan<'a>,
    probes: &'a [Template],
    gallery: &'a [Template],
}

impl<'a> Comparison<'a> {
    /// A comparison of about `most` pairs of strangers, and of all pairs of one person.
    pub fn new(
        sides: Sides<'a>,
        probes: &'a [Template],
        gallery: &'a [Template],
        most: u64,
    ) -> Comparison<'a> {
        Comparison { plan: Plan::new(sides, most), probes, gallery }
    }

    fn score(&self, tile: &Tile) -> Tally {
        let (mut matcher, mut tally) = (Matcher::default(), Tally::default());
        let webs: Vec<_> =
            self.plan.probes(tile).iter().map(|&probe| self.probes[probe as usize].web()).collect();
        for (image, places) in self.plan.rows(tile) {
            let web = self.gallery[image as usize].web();
            let gallery = Gallery::new(&web);
            for (place, probe) in places {
                let score = matcher.score(&webs[place], &gallery);
                tally.add(self.plan.sides, [probe, image], score.into());
            }
        }
        tally
    }

    /// All that the scores of a tile depend on, but for the tile.
    fn key(&self) -> Key {
        let templates = self.probes.iter().chain(self.gallery).map(Key::new);
        Key::new(&self.plan.sides).and_keys(templates).and(&self.plan.order())
    }
}

impl Job<'_> {
    /// Scores this shard's parts of a comparison, but for those that are stored, and adds them up.
    pub(super) fn score(&self, comparison: &Comparison, unit: &'static str) -> Result<Tally, EvaluateError> {
        let key = comparison.key();
        // Comparisons start at different shards, so that small ones do not all fall to the first.
        let numbers = (key.number() >> 32..).zip(comparison.plan.tiles.chunks(TILES_IN_PART));
        let parts: Vec<&[Tile]> =
            numbers.filter(|&(number, _)| self.shard.is_dealt(number)).map(|(_, part)| part).collect();
        let pairs = |tiles: &[Tile]| tiles.iter().map(|tile| tile.pairs).sum::<u64>();
        let bar = (self.progress)(parts.iter().map(|part| pairs(part)).sum(), unit);

        let total = Mutex::new(Tally::default());
        parts.par_iter().try_for_each(|part| {
            let fresh = AtomicU64::new(0);
            let score = |tile: &Tile| {
                let tally = comparison.score(tile);
                fresh.fetch_add(tile.pairs, Ordering::Relaxed);
                bar.inc(tile.pairs);
                tally
            };
            let all = || {
                Ok(part.par_iter().map(score).reduce(Tally::default, |mut sum, tally| {
                    sum.merge(tally);
                    sum
                }))
            };
            let tally = self.store.keep(key.and(part), all)?;
            let fresh = fresh.into_inner();
            bar.inc(pairs(part) - fresh);
            self.pairs_scored.fetch_add(fresh, Ordering::Relaxed);
            total.lock().unwrap_or_else(PoisonError::into_inner).merge(tally);
            Ok::<_, EvaluateError>(())
        })?;
        Ok(total.into_inner().unwrap_or_else(PoisonError::into_inner))
    }
}
