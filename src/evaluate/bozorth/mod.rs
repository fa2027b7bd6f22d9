//! NIST's Bozorth3 matcher, arranged for millions of pairs. Its scores are those of NIST's program.
//!
//! 1. A [`Web`] lists the edges between a print's nearby minutiae. It is made once for each print.
//! 2. A [`Gallery`] indexes one web by length and angles, and finds the [`links`]: the pairs of edges, one
//!    from each print, that look alike.
//! 3. [`paths`] follows links from one pairing of minutiae to the next. A path of three or more links is a
//!    cluster, and the score is the most links in any set of [`clusters`] that fit together.
//!
//! The method and its constants are those of NBIS, which is in the public domain. Where its program does
//! something odd that changes scores, this does the same and says so.

mod angles;
mod clusters;
mod gallery;
mod links;
mod paths;
mod rivals;
#[cfg(test)]
mod tests;
mod web;

pub use gallery::Gallery;
pub use web::{FEWEST_MINUTIAE, MOST_MINUTIAE, Web, Xyt};

use clusters::Clusters;
use links::Links;
use paths::Paths;

/// The working memory of comparisons, kept so that none of them allocates.
#[derive(Default)]
pub struct Matcher {
    links: Links,
    paths: Paths,
    clusters: Clusters,
}

impl Matcher {
    /// How alike two prints are: 0 if either has under [`FEWEST_MINUTIAE`], and seldom 40 for strangers.
    /// Swapping the two may change the score a little.
    pub fn score(&mut self, probe: &Web, gallery: &Gallery) -> u32 {
        self.links.find(probe, gallery);
        self.clusters.clear();
        let keep = |path: &[_]| self.clusters.add(path, probe, gallery.web());
        match self.paths.follow(&self.links, keep) {
            Ok(()) => self.clusters.best_total(),
            Err(paths::Overflow) => paths::LONGEST_QUEUE as u32,
        }
    }
}
