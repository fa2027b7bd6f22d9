//! Numbers as the report's sentences and tables write them.

use indicatif::HumanCount;

use crate::evaluate::statistics::{Rate, significant};

/// With commas between the thousands.
pub fn count(number: impl TryInto<u64>) -> String {
    HumanCount(number.try_into().unwrap_or(u64::MAX)).to_string()
}

/// Such as `1 image` or `1,200 images`.
pub fn counted(number: impl TryInto<u64>, noun: &str) -> String {
    let number = count(number);
    format!("{number} {noun}{}", if number == "1" { "" } else { "s" })
}

/// With three significant digits, or all of those before the point.
pub fn number(value: f64) -> String {
    if value.abs() >= 100.0 { value.round() } else { significant(value, 3) }.to_string()
}

pub fn percent(value: f64) -> String {
    number(value) + "%"
}

/// A rate's confidence interval.
pub fn interval(rate: &Rate) -> String {
    format!("{} to {}", significant(rate.low, 2), percent(significant(rate.high, 2)))
}

/// Such as `a, b and c`.
pub fn list(items: &[String]) -> String {
    match items {
        [most @ .., _, last] => format!("{} and {last}", items[..=most.len()].join(", ")),
        _ => items.concat(),
    }
}
