//! The score that strangers do not reach by chance, however many pairs are tried.
//!
//! Strangers' scores thin out about exponentially: each further step is ten times as rare. The step is read
//! from two quantiles, which a few true matches cannot move, and is stretched because real tails bend upwards.

use super::Survival;

/// How often a set of true strangers may raise the alarm.
const FALSE_ALARMS: f64 = 0.01;
/// The stretch of the step. `docs/evaluation.md` has the measured tails.
const BEND: f64 = 1.15;
/// The number of highest pairs from which a yardstick's step is read, and the fewest that will do.
const TOP_PAIRS: f64 = 1000.0;
const FEWEST_TOP_PAIRS: f64 = 100.0;
/// The share of the pairs from which the bulk's step is read.
const BULK: f64 = 0.1;

/// The alarm score for the pairs that were `tried`. It is the highest of `floor`, of what each yardstick of
/// true strangers allows, and of what the bulk of the tried pairs allows, since prints with more minutiae
/// score higher by chance. There is none without enough pairs in any of them.
pub fn alarm_score(tried: &Survival, yardsticks: &[&Survival], floor: Option<f64>) -> Option<f64> {
    let fits = yardsticks.iter().map(|&yardstick| (yardstick, TOP_PAIRS)).chain([(tried, f64::INFINITY)]);
    let raise = |alarm: Option<f64>, (scores, most_pairs)| {
        // What is already past the alarm is a true match, such as an unlabelled duplicate.
        let allowed = extrapolate(scores, alarm.unwrap_or(f64::INFINITY), most_pairs, tried.pairs());
        alarm.into_iter().chain(allowed).reduce(f64::max)
    };
    fits.fold(floor, raise)
}

fn extrapolate(scores: &Survival, ceiling: f64, most_pairs: f64, tried: u64) -> Option<f64> {
    let matches = scores.reaching(ceiling).all;
    let pairs = (scores.pairs() - matches) as f64;
    let top = Some(most_pairs.min(BULK * pairs)).filter(|&top| top >= FEWEST_TOP_PAIRS)?;
    let reaching = |score| (score, (scores.reaching(score).all - matches) as f64);
    let steps: Vec<_> = scores.scores().filter(|&score| score < ceiling).map(reaching).collect();
    let [start, tenth] = [top, top / 10.0].map(|count| score_reached_by(&steps, count));
    // Two standard errors of a step that is read from so many pairs, as a share of it.
    let doubt = 2.0 * (9.0 / top).sqrt() / std::f64::consts::LN_10;
    let tenths = (top / pairs * tried as f64 / FALSE_ALARMS).log10();
    (tenth > start).then(|| start + (tenth - start) * (BEND + doubt) * tenths.max(1.0))
}

/// Interpolates, as whole scores are coarse beside a step of about six.
fn score_reached_by(steps: &[(f64, f64)], count: f64) -> f64 {
    let next = steps.partition_point(|&(_, reaching)| reaching >= count);
    let (score, reaching) = steps[next - 1];
    steps.get(next).map_or(score, |&(higher, fewer)| {
        score + (higher - score) * (reaching / count).ln() / (reaching / fewer).ln()
    })
}
