//! 1:1 error rates. A pair is accepted at or above the threshold.

use serde::Serialize;

use super::distribution::thinned;
use super::{Measured, words};
use crate::evaluate::statistics::{Rate, Survival, significant};

/// The false accept rates at which false rejects are given, in percent. The last three are the paper's.
const FALSE_ACCEPT_RATES: [f64; 5] = [1.0, 0.1, 0.01, 0.001, 0.0001];
/// The rule of three: with fewer expected errors, a rate cannot be told from 0.
const FEWEST_ERRORS: f64 = 3.0;

/// The errors at one threshold, which is set to allow a given rate of false matches.
#[derive(Debug, Clone, Serialize)]
pub struct Operating {
    pub threshold: f64,
    /// The mated trials that fail there.
    pub misses: Rate,
}

/// An allowed rate of false matches, and what it costs.
#[derive(Debug, Clone, Serialize)]
pub struct Target {
    pub false_percent: f64,
    #[serde(flatten)]
    pub point: Measured<Operating>,
}

impl Target {
    /// `trials` names the non-mated trials, in the plural.
    pub fn at(
        false_percent: f64,
        non_mated: &Survival,
        trials: &str,
        misses: impl Fn(f64) -> Rate,
    ) -> Target {
        let needed = (100.0 * FEWEST_ERRORS / false_percent).round() as u64;
        let point = if non_mated.pairs() < needed {
            Measured::no(format!("it needs {} {trials}", words::count(needed)))
        } else {
            let threshold = non_mated.threshold(false_percent / 100.0);
            Measured::Yes(Operating { threshold, misses: misses(threshold) })
        };
        Target { false_percent, point }
    }
}

/// One point of a DET curve.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct Tradeoff {
    pub threshold: f64,
    pub far_percent: f64,
    pub frr_percent: f64,
}

/// How well mated pairs are told from strangers.
#[derive(Debug, Clone, Serialize)]
pub struct Verification {
    /// The mean of the two error rates where they are closest. Its count is of both kinds of error.
    pub eer: Rate,
    pub eer_threshold: f64,
    pub frr_at_far: Vec<Target>,
    pub det: Vec<Tradeoff>,
}

impl Verification {
    pub fn of(mated: &Survival, strangers: &Survival) -> Verification {
        let mut thresholds: Vec<f64> =
            mated.scores().chain(strangers.scores()).chain([strangers.threshold(0.0)]).collect();
        thresholds.sort_by(f64::total_cmp);
        let errors = |threshold| [strangers.share(threshold), 1.0 - mated.share(threshold)];
        let gap = |&threshold: &f64| (errors(threshold)[0] - errors(threshold)[1]).abs();
        let closest = thresholds.iter().copied().min_by(|a, b| gap(a).total_cmp(&gap(b)));
        let eer_threshold = closest.expect("there are scores");
        let (far, frr) = (strangers.accepted(eer_threshold), mated.rejected(eer_threshold));
        let [percent, low, high] = [far.percent + frr.percent, far.low + frr.low, far.high + frr.high]
            .map(|sum| significant(sum / 2.0, 5));

        let tradeoff = |threshold| {
            let [far_percent, frr_percent] = errors(threshold).map(|share| significant(100.0 * share, 5));
            Tradeoff { threshold, far_percent, frr_percent }
        };
        let past_strangers = strangers.threshold(0.0);
        let in_range = thresholds.into_iter().filter(|&threshold| threshold <= past_strangers);
        let target = |far| Target::at(far, strangers, "pairs", |threshold| mated.rejected(threshold));
        Verification {
            eer: Rate { count: far.count + frr.count, percent, low, high },
            eer_threshold,
            frr_at_far: FALSE_ACCEPT_RATES.map(target).into(),
            det: thinned(in_range, errors).into_iter().map(tradeoff).collect(),
        }
    }
}
