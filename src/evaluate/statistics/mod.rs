//! Counting scores, and what can be said of the counts.

mod rate;
mod reference;
mod scores;
mod survival;
mod tail;
#[cfg(test)]
mod tests;

pub use rate::{Count, Rate};
pub use reference::minex_strangers;
pub use scores::Scores;
pub use survival::Survival;
pub use tail::alarm_score;

/// The mean and the standard deviation of values with weights, unless there are none.
pub fn mean_and_deviation(values: impl Iterator<Item = (f64, f64)> + Clone) -> Option<(f64, f64)> {
    let total: f64 = values.clone().map(|(_, weight)| weight).sum();
    let mean = values.clone().map(|(value, weight)| value * weight).sum::<f64>() / total;
    let variance = values.map(|(value, weight)| (value - mean).powi(2) * weight).sum::<f64>() / total;
    (total > 0.0).then(|| (mean, variance.sqrt()))
}

/// The smallest of 1, 2 and 5 times a power of ten that is at least `least`, which is positive.
pub fn round_step(least: f64) -> f64 {
    let power = 10_f64.powi(least.log10().floor() as i32);
    [1.0, 2.0, 5.0].into_iter().map(|digit| digit * power).find(|&step| step >= least).unwrap_or(10.0 * power)
}

/// Counted values in rising order, with each moved down to a multiple of `step`.
pub fn binned(values: impl Iterator<Item = (f64, u64)>, step: f64) -> Vec<(f64, u64)> {
    let mut bins = std::collections::BTreeMap::new();
    // The nudge keeps 0.3 from falling into the bin of 0.2.
    values.for_each(|(value, count)| *bins.entry((value / step + 1e-6).floor() as i64).or_default() += count);
    bins.into_iter().map(|(bin, count)| (significant(bin as f64 * step, 9), count)).collect()
}

/// A number rounded to that many significant digits.
pub fn significant(value: f64, digits: usize) -> f64 {
    format!("{value:.*e}", digits - 1).parse().expect("a number that was just written")
}
