//! The sections on privacy and variety.

use maud::{Markup, html};

use super::pictures::{PAIRS_SHOWN, Pictures};
use super::plots::{self, Named};
use super::{or_why, rate_cell};
use crate::evaluate::report::words::{count, interval, number, percent};
use crate::evaluate::report::{Distribution, Lookalikes, Measured, Report};

const ROWS_SHOWN: usize = 8;

pub fn privacy(report: &Report, pictures: Option<&Pictures>) -> Markup {
    html! {
        section #privacy {
            h2 { "Privacy" }
            p.lead {
                "Does any synthetic image show a real person's finger? If none does, synthetic images score against "
                "real ones as real strangers do against each other. One leak hides in any average, so each "
                "image's closest match is judged too. Bands and small figures are 95% confidence intervals."
            }
            (or_why(&report.privacy, "Privacy", |figures| {
                let own = ("synthetic against real".into(), "across", &figures.scores);
                let real = report.real.iter().flat_map(|real| kind("real strangers", "real", &real.strangers));
                body(figures, &Vec::from_iter(real.chain([own])), vec![], pictures)
            }))
        }
    }
}

pub fn variety(report: &Report, pictures: Option<&Pictures>) -> Markup {
    html! {
        section #variety {
            h2 { "Variety" }
            p.lead {
                "Are different synthetic people as different as real ones? If they match each other more often, "
                "a false accept rate measured on this set will be too high."
            }
            (or_why(&report.variety, "Variety", |figures| {
                let own = ("synthetic strangers".into(), "synthetic", &figures.scores);
                let real = report.real.iter().flat_map(|real| kind("real strangers", "real", &real.strangers));
                let siblings = report.sets().filter_map(|set| kind(&format!("fingers of one {} person", set.role), set.role, &set.same_person));
                body(figures, &Vec::from_iter(real.chain([own])), siblings.collect(), pictures)
            }))
        }
    }
}

fn kind<'a>(
    name: &str,
    colour: &'static str,
    scores: &'a Measured<Distribution>,
) -> Option<Named<'a, Distribution>> {
    Some((name.into(), colour, scores.get().ok()?))
}

/// The last of `plotted` is the kind of pair under test. `listed` are for the table alone.
fn body(
    figures: &Lookalikes,
    plotted: &[Named<Distribution>],
    listed: Vec<Named<Distribution>>,
    pictures: Option<&Pictures>,
) -> Markup {
    let (name, colour, _) = &plotted[plotted.len() - 1];
    html! {
        div.pair {
            (plots::tails("Scores of all pairs", plotted, figures.alarm_score))
            @if let Some(chart) = plots::observed_against_expected(figures, name, colour) { (chart) }
        }
        (score_table(plotted.iter().chain(&listed)))
        h3 { "Closest matches" }
        div.pair {
            @if let Some(scores) = &figures.closest_scores {
                (plots::tails("Each synthetic image's highest score", &[("images".into(), colour, scores)], figures.alarm_score))
            }
            (closest_table(figures))
        }
        @if let Some(pictures) = pictures {
            div.pictures {
                @for pair in figures.closest.iter().take(PAIRS_SHOWN) {
                    figure { div { (pictures.show(&pair.image)) (pictures.show(&pair.closest)) } p { (pair.image) " and " (pair.closest) } }
                }
            }
        }
        @if let Some(alarm) = figures.alarm_score {
            p.note {
                "Among " (count(figures.scores.pairs)) " pairs of strangers, chance is not expected to reach " (number(alarm)) ". "
                @if let Some(rate) = &figures.sensitivity {
                    "Of pairs that do show one finger, " (percent(rate.percent)) " (" (interval(rate)) ") reach it: "
                    "that is how often another impression of a finger would be caught. "
                }
                "An image with the same pixels as another is flagged whatever it scores."
            }
        }
    }
}

fn score_table<'a>(kinds: impl Iterator<Item = &'a Named<'a, Distribution>> + Clone) -> Markup {
    let thresholds = kinds.clone().take(1).flat_map(|(.., scores)| scores.at_least.keys());
    html! {
        div.table { table {
            thead { tr {
                th { "Pairs" } th { "Scored" } th { "Mean ± sd" } th { "Highest" }
                @for threshold in thresholds { th { (threshold) " or more" } }
            } }
            tbody {
                @for (name, colour, scores) in kinds {
                    tr {
                        th class=(colour) { (name) }
                        td { (count(scores.pairs)) } td { (number(scores.mean)) " ± " (number(scores.sd)) } td { (number(scores.max)) }
                        @for rate in scores.at_least.values() { (rate_cell(rate)) }
                    }
                }
            }
        } }
    }
}

fn closest_table(figures: &Lookalikes) -> Markup {
    html! {
        div.table { table.names {
            thead { tr { th { "Image" } th { "Closest match" } th { "Score" } } }
            tbody {
                @for pair in figures.closest.iter().take(ROWS_SHOWN) {
                    tr.flagged[pair.flagged] {
                        td { (pair.image) } td { (pair.closest) }
                        td { (pair.score.map(number).unwrap_or_default()) @if pair.same_pixels { small { "same pixels" } } }
                    }
                }
            }
        } }
    }
}
