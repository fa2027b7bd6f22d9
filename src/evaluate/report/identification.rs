//! 1:N figures. Each finger's first image is enrolled, and its other images search for it.

use serde::Serialize;

use super::verification::Target;
use crate::evaluate::collection::Identity;
use crate::evaluate::pairs::{Search, Tally};
use crate::evaluate::statistics::{Count, Rate, Scores};

/// The false positive identification rates at which misses are given, in percent.
const FALSE_POSITIVE_RATES: [f64; 3] = [10.0, 1.0, 0.1];

/// How well a probe finds its finger among the others.
#[derive(Debug, Clone, Serialize)]
pub struct Identification {
    pub probes: u64,
    /// The mean number of fingers that a probe met, its own included.
    pub gallery: u64,
    /// For each rank from 1, the probes whose finger came that high. A tie counts against the finger.
    pub cmc: Vec<Rate>,
    /// A false positive is a search without the probe's finger that still has a candidate. A miss is a search
    /// in which that finger is not first, or is below the threshold.
    pub fnir_at_fpir: Vec<Target>,
}

/// One search in which the probe met its own finger and others.
struct Outcome {
    person: u32,
    mate: f64,
    rank: usize,
}

impl Identification {
    /// Nothing, unless some probe met both.
    pub fn of(tally: &Tally, identities: &[Identity]) -> Option<Identification> {
        let (mut outcomes, mut best_rivals, mut met) = (Vec::new(), Scores::default(), 0);
        for (&image, search) in &tally.searches {
            let (Some(mate), Some(&best)) = (search.mate, search.rivals.first()) else { continue };
            let person = identities[image as usize].person;
            outcomes.push(Outcome {
                person,
                mate,
                rank: 1 + search.rivals.partition_point(|&rival| rival >= mate),
            });
            best_rivals.add(best, [person; 2]);
            met += search.others + 1;
        }
        let best_rivals = best_rivals.survival()?;
        let rate = |holds: &dyn Fn(&Outcome) -> bool| {
            let mut part = Count::default();
            outcomes
                .iter()
                .filter(|outcome| holds(outcome))
                .for_each(|outcome| part.add([outcome.person; 2]));
            Rate::of(part, best_rivals.reaching(f64::MIN))
        };
        let misses = |threshold| rate(&|outcome| outcome.rank > 1 || outcome.mate < threshold);
        let (probes, gallery) = (best_rivals.pairs(), met / best_rivals.pairs());
        Some(Identification {
            probes,
            gallery,
            cmc: (1..=Search::RANKS.min(gallery as usize))
                .map(|rank| rate(&|outcome| outcome.rank <= rank))
                .collect(),
            fnir_at_fpir: FALSE_POSITIVE_RATES
                .map(|fpir| Target::at(fpir, &best_rivals, "probes", misses))
                .into(),
        })
    }
}
