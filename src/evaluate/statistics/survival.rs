//! How many pairs reach each score.

use super::{Count, Rate};

/// Each score that occurs, in rising order, with the number of pairs at or above it. There is at least one.
#[derive(Debug, Clone)]
pub struct Survival {
    steps: Vec<(f64, Count)>,
    /// Whether the matcher gives whole numbers, as far as these pairs tell.
    are_whole: bool,
}

impl Survival {
    /// From rising scores and the number of pairs with each.
    pub(super) fn new(counts: impl DoubleEndedIterator<Item = (f64, Count)>) -> Option<Survival> {
        let mut total = Count::default();
        let mut accumulate = |(score, count): (f64, Count)| {
            total += &count;
            (score, total)
        };
        let mut steps: Vec<_> = counts.rev().map(&mut accumulate).collect();
        steps.reverse();
        let are_whole = steps.len() > 2 && steps.iter().all(|(score, _)| score.fract() == 0.0);
        (!steps.is_empty()).then_some(Survival { steps, are_whole })
    }

    pub fn pairs(&self) -> u64 {
        self.steps[0].1.all
    }

    pub fn scores(&self) -> impl DoubleEndedIterator<Item = f64> {
        self.steps.iter().map(|&(score, _)| score)
    }

    pub fn highest(&self) -> f64 {
        self.steps[self.steps.len() - 1].0
    }

    /// Each score with the number of pairs that have exactly it.
    pub fn histogram(&self) -> impl Iterator<Item = (f64, u64)> + Clone {
        let above = self.steps[1..].iter().map(|(_, count)| count.all).chain([0]);
        self.steps.iter().zip(above).map(|(&(score, count), above)| (score, count.all - above))
    }

    pub fn reaching(&self, threshold: f64) -> Count {
        let first = self.steps.partition_point(|&(score, _)| score < threshold);
        self.steps.get(first).map(|&(_, count)| count).unwrap_or_default()
    }

    /// The share of pairs at or above the threshold, from 0 to 1.
    pub fn share(&self, threshold: f64) -> f64 {
        self.reaching(threshold).all as f64 / self.pairs() as f64
    }

    /// The pairs at or above the threshold.
    pub fn accepted(&self, threshold: f64) -> Rate {
        Rate::of(self.reaching(threshold), self.steps[0].1)
    }

    /// The pairs below it.
    pub fn rejected(&self, threshold: f64) -> Rate {
        Rate::of(self.steps[0].1 - self.reaching(threshold), self.steps[0].1)
    }

    /// The lowest threshold that at most that share of pairs reach: just above the last score that more do.
    pub fn threshold(&self, share: f64) -> f64 {
        // The nudge keeps 0.1% of 3,000 from falling short of 3.
        let allowed = share * self.pairs() as f64 + 1e-6;
        let too_common = self.steps.partition_point(|(_, count)| count.all as f64 > allowed);
        let score = self.steps[too_common.saturating_sub(1)].0;
        if self.are_whole { score + 1.0 } else { score.next_up() }
    }
}
