//! Rates with 95% confidence intervals.
//!
//! Pairs that share a finger are not independent, so a binomial interval alone is too narrow. People are
//! dealt into groups, and the spread of the rate as each group is left out in turn (a jackknife) tells how
//! many independent trials the pairs are worth. Wilson's interval is then taken for that many.

use std::ops::{AddAssign, Sub};

use serde::{Deserialize, Serialize};

use super::significant;

const GROUPS: usize = 20;
/// The normal distribution's 97.5% point.
const Z: f64 = 1.96;

/// A number of trials, and how many of them involve each group of people.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Count {
    pub all: u64,
    by_group: [u64; GROUPS],
}

impl Count {
    /// Trials of people who are not known.
    pub fn ungrouped(all: u64) -> Count {
        Count { all, ..Count::default() }
    }

    /// Counts one more trial, between those two people.
    pub fn add(&mut self, people: [u32; 2]) {
        let [first, second] = people.map(|person| person as usize % GROUPS);
        self.all += 1;
        self.by_group[first] += 1;
        self.by_group[second] += u64::from(first != second);
    }
}

impl AddAssign<&Count> for Count {
    fn add_assign(&mut self, other: &Count) {
        self.all += other.all;
        self.by_group.iter_mut().zip(other.by_group).for_each(|(own, other)| *own += other);
    }
}

impl Sub for Count {
    type Output = Count;

    fn sub(self, part: Count) -> Count {
        let by_group = std::array::from_fn(|group| self.by_group[group] - part.by_group[group]);
        Count { all: self.all - part.all, by_group }
    }
}

/// How often something happened.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Rate {
    /// The number of times.
    pub count: u64,
    /// Its share of all trials.
    pub percent: f64,
    /// The lower end of the 95% confidence interval, in percent.
    pub low: f64,
    /// The upper end.
    pub high: f64,
}

impl Rate {
    /// The rate of `part` in `whole`, which is not empty.
    pub fn of(part: Count, whole: Count) -> Rate {
        let share = part.all as f64 / whole.all as f64;
        let trials = independent_trials(part, whole, share).min(whole.all as f64);
        let pull = Z * Z / trials;
        let reach = (pull * (share * (1.0 - share) + pull / 4.0)).sqrt();
        let end = |side: f64| ((share + pull / 2.0 + side * reach) / (1.0 + pull)).clamp(0.0, 1.0);
        let low = if part.all == 0 { 0.0 } else { end(-1.0) };
        let [percent, low, high] = [share, low, end(1.0)].map(|share| significant(100.0 * share, 5));
        Rate { count: part.all, percent, low, high }
    }
}

fn independent_trials(part: Count, whole: Count, share: f64) -> f64 {
    let groups =
        part.by_group.iter().zip(whole.by_group).filter(|&(_, trials)| (1..whole.all).contains(&trials));
    let without: Vec<f64> =
        groups.map(|(hits, trials)| (part.all - hits) as f64 / (whole.all - trials) as f64).collect();
    let freedom = without.len().saturating_sub(1) as f64;
    let mean = without.iter().sum::<f64>() / without.len() as f64;
    let variance = without.iter().map(|rate| (rate - mean).powi(2)).sum::<f64>() * freedom / (freedom + 1.0);
    if variance == 0.0 {
        return f64::INFINITY;
    }
    // Student's t, by the first terms of its series, since the variance is itself an estimate.
    let student = Z + 2.37 / freedom + 2.82 / freedom.powi(2);
    share * (1.0 - share) / variance * (Z / student).powi(2)
}
