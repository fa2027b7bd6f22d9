//! Privacy and variety ask the same of pairs that should be strangers: does any one of them score as only
//! the same finger does, and do they match more often than real strangers do?

use std::collections::{BTreeMap, HashMap, HashSet};

use serde::Serialize;

use super::distribution::thinned;
use super::{Distribution, Measured, NO_REAL_SET};
use crate::evaluate::pairs::{Match, Sides, Tally};
use crate::evaluate::statistics::{Rate, Scores, Survival, alarm_score, minex_strangers, significant};
use crate::evaluate::study::{Scored, Study};

/// No Bozorth3 score below this raises the alarm, however few the pairs.
const LOWEST_ALARM: f64 = 50.0;
/// A real set with fewer pairs of strangers says too little about their scores.
const FEWEST_REAL_PAIRS: u64 = 1000;
/// The real false accept rates at which the observed rate is judged, if that many real pairs reach them.
const JUDGED_SHARES: [f64; 2] = [0.01, 0.001];
const FEWEST_ACCEPTS: u64 = 5;
const CLOSEST_LISTED: usize = 20;

/// The real strangers that set the expected rates.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Yardstick {
    /// Those of the user's real set.
    Real,
    /// Those of NIST's MINEX prints, whose histogram is built in.
    Minex,
}

/// The false accepts at one threshold.
#[derive(Debug, Clone, Serialize)]
pub struct Accepts {
    pub threshold: f64,
    pub observed: Rate,
    pub expected: Rate,
}

/// How much more often the pairs match than a yardstick's, where that is worst.
#[derive(Debug, Clone, Serialize)]
pub struct Excess {
    pub yardstick: Yardstick,
    #[serde(flatten)]
    pub accepts: Accepts,
    pub factor: f64,
    /// The factor between the near ends of the two confidence intervals.
    pub at_least: f64,
}

/// A synthetic image and its closest match.
#[derive(Debug, Clone, Serialize)]
pub struct Closest {
    pub image: String,
    pub closest: String,
    /// None for a copy whose pair was not among those scored.
    pub score: Option<f64>,
    pub same_pixels: bool,
    pub flagged: bool,
    #[serde(skip)]
    pub numbers: [usize; 2],
}

/// The figures of privacy or of variety.
#[derive(Debug, Clone, Serialize)]
pub struct Lookalikes {
    /// Of different people.
    pub scores: Distribution,
    pub possible_pairs: u64,
    /// The score that counts as the same finger among this many pairs.
    pub alarm_score: Option<f64>,
    /// The synthetic images that reach it with another finger, or have the same pixels as one.
    pub flagged_images: usize,
    /// The synthetic images that were scored, and those of them that scored 0 against everything.
    pub images_scored: usize,
    pub images_scoring_zero: usize,
    /// The mated pairs that reach the alarm: how often another impression of a finger would be flagged.
    pub sensitivity: Option<Rate>,
    /// The flagged images first, then by score.
    pub closest: Vec<Closest>,
    /// Each image's closest score.
    pub closest_scores: Option<Distribution>,
    /// For each yardstick. The first is that of the curve.
    pub excess: Vec<Excess>,
    pub yardstick: Option<Yardstick>,
    pub observed_against_expected: Vec<Accepts>,
}

/// Synthetic images against real ones.
pub fn privacy(study: &Study) -> Measured<Lookalikes> {
    let Some(real) = &study.real else { return Measured::no(NO_REAL_SET) };
    let sides = Sides::Across(&study.synthetic.set.identities, &real.set.identities);
    Measured::or(
        Lookalikes::of(study, &study.across, sides, real),
        "no synthetic image was scored against a real one",
    )
}

/// Synthetic images against each other.
pub fn variety(study: &Study) -> Measured<Lookalikes> {
    let own = &study.synthetic;
    let figures = Lookalikes::of(study, &own.tally, Sides::Within(&own.set.identities), own);
    Measured::or(figures, "no pair of different synthetic people was scored")
}

impl Lookalikes {
    fn of(study: &Study, tally: &Tally, sides: Sides, gallery: &Scored) -> Option<Lookalikes> {
        let scores = tally.strangers.survival()?;
        let real = study.real.as_ref().and_then(|real| real.tally.strangers.survival());
        let real = real.filter(|real| real.pairs() >= FEWEST_REAL_PAIRS).map(|real| (Yardstick::Real, real));
        let yardsticks: Vec<_> = real
            .into_iter()
            .chain((!study.imported).then(|| (Yardstick::Minex, minex_strangers())))
            .collect();
        // The built-in one goes first, as it is known to hold no duplicates.
        let tails: Vec<_> = yardsticks.iter().rev().map(|(_, scores)| scores).collect();
        let alarm = alarm_score(&scores, &tails, (!study.imported).then_some(LOWEST_ALARM));
        let alarm = alarm.map(|alarm| if study.imported { significant(alarm, 3) } else { alarm.ceil() });

        let mut closest = closest(&study.synthetic, gallery, tally, sides, alarm);
        let flagged_images = closest.iter().filter(|closest| closest.flagged).count();
        if let Sides::Within(_) = sides {
            // Two images that are each other's closest are listed once.
            let mut listed = HashSet::new();
            closest.retain(|&Closest { numbers: [one, other], .. }| {
                listed.insert([one.min(other), one.max(other)])
            });
        }
        closest.truncate(CLOSEST_LISTED);
        let mut best = Scores::default();
        tally.closest.values().for_each(|found| best.add(found.score, [0; 2]));
        Some(Lookalikes {
            scores: Distribution::of(&scores, study.imported),
            possible_pairs: sides.possible_strangers(),
            alarm_score: alarm,
            flagged_images,
            images_scored: tally.closest.len(),
            images_scoring_zero: tally.closest.values().filter(|found| found.score == 0.0).count(),
            sensitivity: alarm
                .zip(gallery.tally.mated.survival())
                .map(|(alarm, mated)| mated.accepted(alarm)),
            closest,
            closest_scores: best.survival().map(|best| Distribution::of(&best, true)),
            excess: yardsticks
                .iter()
                .filter_map(|(name, expected)| Excess::of(&scores, *name, expected))
                .collect(),
            yardstick: yardsticks.first().map(|&(name, _)| name),
            observed_against_expected: yardsticks
                .first()
                .map(|(_, expected)| curve(&scores, expected))
                .unwrap_or_default(),
        })
    }
}

impl Accepts {
    fn at(threshold: f64, observed: &Survival, expected: &Survival) -> Accepts {
        Accepts { threshold, observed: observed.accepted(threshold), expected: expected.accepted(threshold) }
    }
}

impl Excess {
    fn of(observed: &Survival, yardstick: Yardstick, expected: &Survival) -> Option<Excess> {
        let threshold = |share| {
            let least = expected.threshold(share);
            expected.scores().find(|&score| score >= least)
        };
        let judged =
            JUDGED_SHARES.into_iter().filter_map(threshold).map(|at| Accepts::at(at, observed, expected));
        let excess = |accepts: Accepts| Excess {
            yardstick,
            factor: significant(accepts.observed.percent / accepts.expected.percent, 3),
            at_least: significant(accepts.observed.low / accepts.expected.high, 3),
            accepts,
        };
        let judged = judged.rev().filter(|accepts| accepts.expected.count >= FEWEST_ACCEPTS);
        judged.map(excess).max_by(|a, b| a.at_least.total_cmp(&b.at_least))
    }
}

/// The paper's plot: the observed rate of false accepts at each threshold, against the real one.
fn curve(observed: &Survival, expected: &Survival) -> Vec<Accepts> {
    let thresholds =
        thinned(expected.scores(), |threshold| [observed.share(threshold), expected.share(threshold)]);
    thresholds.into_iter().map(|threshold| Accepts::at(threshold, observed, expected)).collect()
}

/// Every probe's closest match, the most alarming first.
fn closest(
    probes: &Scored,
    gallery: &Scored,
    tally: &Tally,
    sides: Sides,
    alarm: Option<f64>,
) -> Vec<Closest> {
    let entry = |probe: u32, other: u32, score: Option<f64>, same_pixels| {
        let numbers = [probe as usize, other as usize];
        let flagged = same_pixels || score.zip(alarm).is_some_and(|(score, alarm)| score >= alarm);
        let (image, closest) = (probes.set.name(numbers[0]), gallery.set.name(numbers[1]));
        (probe, Closest { image, closest, score, same_pixels, flagged, numbers })
    };
    let scored =
        tally.closest.iter().map(|(&probe, found)| entry(probe, found.image, Some(found.score), false));
    let copied = copies(probes, gallery, sides).map(|[probe, original]| {
        let found = tally.closest.get(&probe).filter(|found| found.image == original);
        entry(probe, original, found.map(|&Match { score, .. }| score), true)
    });
    let mut closest: Vec<Closest> = scored.chain(copied).collect::<BTreeMap<_, _>>().into_values().collect();
    let score = |closest: &Closest| closest.score.unwrap_or(f64::MAX);
    closest.sort_by(|a, b| b.flagged.cmp(&a.flagged).then(score(b).total_cmp(&score(a))));
    closest
}

/// Each probe that has the same pixels as another finger's image. This covers all pairs, scored or not.
fn copies(probes: &Scored, gallery: &Scored, sides: Sides) -> impl Iterator<Item = [u32; 2]> {
    let mut by_pixels = HashMap::<u64, Vec<u32>>::new();
    for (image, template) in (0..).zip(&gallery.templates) {
        template.pixels.into_iter().for_each(|pixels| by_pixels.entry(pixels).or_default().push(image));
    }
    (0..).zip(&probes.templates).filter_map(move |(probe, template)| {
        let mut pairs = by_pixels.get(&template.pixels?)?.iter().map(|&other| [probe, other]);
        pairs.find(|&pair| !sides.relation(pair).is_one_finger())
    })
}
