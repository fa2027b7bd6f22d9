//! The report as one page, with no script and nothing to fetch. maud escapes every name that it is given.

mod chart;
mod lookalikes;
mod matching;
mod pictures;
mod plots;
mod realism;
mod sets;

use maud::{DOCTYPE, Markup, PreEscaped, html};

pub use pictures::Pictures;

use super::Status;
use super::report::words::{counted, interval, percent};
use super::report::{Measured, Report, SetReport};
use super::statistics::Rate;

const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; img-src data:";

/// The whole page.
pub fn page(report: &Report, pictures: Option<&Pictures>) -> Markup {
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                title { "Evaluation of " (report.synthetic.name) }
                style { (PreEscaped(include_str!("style.css"))) }
            }
            body {
                (opening(report))
                main {
                    (lookalikes::privacy(report, pictures))
                    (lookalikes::variety(report, pictures))
                    (realism::section(report))
                    (matching::section(report))
                    (sets::section(report))
                }
                footer {
                    "Measured by ridgesmith " (report.release) ". "
                    code { "report.json" } " holds these figures, and " code { "closest.csv" } " every image's closest matches."
                }
            }
        }
    }
}

fn opening(report: &Report) -> Markup {
    let set = |set: &SetReport| html! { strong { (set.name) } " (" (counted(set.images, "image")) ")" };
    html! {
        header {
            p.eyebrow { "Evaluation" }
            // The two answers that decide whether a set may be used.
            h1 { (report.verdict.privacy.title) ". " br; (report.verdict.variety.title) "." }
            p.subject { (set(&report.synthetic)) @if let Some(real) = &report.real { " against " (set(real)) } }
            div.verdict {
                @for (name, finding) in report.verdict.findings() {
                    @let (class, word) = badge(finding.status);
                    a class=(class) href={ "#" (name) } {
                        span.question { (name) span.badge { (word) } }
                        h2 { (finding.title) }
                        p { (finding.detail) }
                    }
                }
            }
        }
    }
}

fn badge(status: Status) -> (&'static str, &'static str) {
    match status {
        Status::Pass => ("pass", "Pass"),
        Status::Caution => ("caution", "Caution"),
        Status::Fail => ("fail", "Fail"),
        Status::NotMeasured => ("unknown", "Not measured"),
    }
}

/// What is made of some figures, or a note on why there are none.
fn or_why<T>(figures: &Measured<T>, what: &str, show: impl FnOnce(&T) -> Markup) -> Markup {
    figures.get().map_or_else(|reason| missing(what, reason), show)
}

fn missing(what: &str, reason: &str) -> Markup {
    html! { p.missing { strong { (what) ": not measured" } ", as " (reason) "." } }
}

/// A table cell with a rate over its interval.
fn rate_cell(rate: &Rate) -> Markup {
    html! { td { (percent(rate.percent)) small { (interval(rate)) } } }
}

/// The figures of each set that has them, named and coloured by its role.
fn of_each_set<'a, T>(
    report: &'a Report,
    figures: fn(&SetReport) -> &Measured<T>,
) -> Vec<plots::Named<'a, T>> {
    report.sets().filter_map(|set| Some((set.role.into(), set.role, figures(set).get().ok()?))).collect()
}
