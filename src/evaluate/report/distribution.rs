//! The summary of one kind of pair's scores.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::evaluate::statistics::{Rate, Survival, binned, mean_and_deviation, round_step, significant};

/// The Bozorth3 scores whose shares are given. 40 is NIST's rule of thumb for a match.
const THRESHOLDS: [u32; 3] = [20, 30, 40];
/// A histogram with more distinct scores than this is binned.
const MOST_BINS: usize = 1000;
/// A curve keeps a point once a rate has changed by this factor.
const CURVE_STEP: f64 = 1.02;

/// Scores of one kind of pair.
#[derive(Debug, Clone, Serialize)]
pub struct Distribution {
    pub pairs: u64,
    pub mean: f64,
    pub sd: f64,
    pub max: f64,
    /// The pairs at or above some Bozorth3 scores. It is empty for another matcher.
    pub at_least: BTreeMap<u32, Rate>,
    /// Each score, with its number of pairs.
    pub histogram: Vec<(f64, u64)>,
}

impl Distribution {
    pub fn of(scores: &Survival, imported: bool) -> Distribution {
        let weighted = scores.histogram().map(|(score, pairs)| (score, pairs as f64));
        let (mean, sd) = mean_and_deviation(weighted).expect("there is at least one pair");
        let mut histogram: Vec<_> = scores.histogram().collect();
        if histogram.len() > MOST_BINS {
            histogram = binned(
                scores.histogram(),
                round_step((scores.highest() - histogram[0].0) / MOST_BINS as f64),
            );
        }
        let thresholds = THRESHOLDS.into_iter().filter(|_| !imported);
        Distribution {
            pairs: scores.pairs(),
            mean: significant(mean, 5),
            sd: significant(sd, 5),
            max: scores.highest(),
            at_least: thresholds.map(|threshold| (threshold, scores.accepted(threshold.into()))).collect(),
            histogram,
        }
    }
}

/// The rising thresholds at which a curve's rates have changed enough to draw.
pub fn thinned(thresholds: impl Iterator<Item = f64>, rates: impl Fn(f64) -> [f64; 2]) -> Vec<f64> {
    let mut thresholds: Vec<_> = thresholds.map(|threshold| (threshold, rates(threshold))).collect();
    let alike = |first: f64, second: f64| first.max(second) <= CURVE_STEP * first.min(second);
    thresholds.dedup_by(|(_, next), (_, kept)| alike(next[0], kept[0]) && alike(next[1], kept[1]));
    thresholds.into_iter().map(|(threshold, _)| threshold).collect()
}
