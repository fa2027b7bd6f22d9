//! A histogram of match scores, whose size does not grow with the number of pairs.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Count, Survival};

/// A finite score, which can be a key.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Score(f64);

impl Eq for Score {}

impl Ord for Score {
    fn cmp(&self, other: &Score) -> Ordering {
        self.0.total_cmp(&other.0)
    }
}

impl PartialOrd for Score {
    fn partial_cmp(&self, other: &Score) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// The number of pairs with each score.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Scores(BTreeMap<Score, Count>);

impl Scores {
    /// Counts a pair of those two people.
    pub fn add(&mut self, score: f64, people: [u32; 2]) {
        // Adding 0 turns -0 into 0.
        self.0.entry(Score(score + 0.0)).or_default().add(people);
    }

    pub fn merge(&mut self, other: &Scores) {
        other.0.iter().for_each(|(&score, count)| *self.0.entry(score).or_default() += count);
    }

    /// The cumulative counts, unless there are no pairs.
    pub fn survival(&self) -> Option<Survival> {
        Survival::new(self.0.iter().map(|(score, &count)| (score.0, count)))
    }
}
