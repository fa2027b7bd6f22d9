//! The section on what was measured, and how.

use maud::{Markup, html};

use crate::evaluate::collection::{Reading, ResolutionSource};
use crate::evaluate::report::words::{count, counted};
use crate::evaluate::report::{Report, SetReport};
use crate::types::Modality;

pub fn section(report: &Report) -> Markup {
    let row = |heading: &str, cell: &dyn Fn(&SetReport) -> String| {
        html! { tr { th { (heading) } @for set in report.sets() { td { (cell(set)) } } } }
    };
    html! {
        section #sets {
            h2 { "What was measured" }
            p.lead {
                @if report.matcher == "nbis" {
                    "Scores are those of NIST's mindtct and Bozorth3 at 500 ppi. A stronger matcher may find what these miss."
                } @else {
                    "Scores were imported from another matcher. Minutiae and the pipelines' figures are from NBIS."
                }
            }
            div.table { table {
                thead { tr { th {} @for set in report.sets() { th class=(set.role) { (set.role) } } } }
                tbody {
                    (row("Name", &|set| set.name.clone()))
                    (row("Images", &|set| count(set.images)))
                    (row("People", &|set| count(set.people)))
                    (row("Fingers", &|set| count(set.fingers)))
                    (row("Read as", &|set| kind(&set.reading)))
                    (row("Resolution", &|set| resolution(&set.reading)))
                    (row("Images without a template", &|set| count(set.without_template)))
                    (row("Pairs of one session and phone, left out", &|set| count(set.same_sitting_pairs)))
                }
            } }
            @for set in report.sets() {
                @let lists = [(set.without_template, "image", "without a template", &set.failures), (set.skipped_files, "file", "left out", &set.skipped)];
                @for (total, noun, fate, named) in lists.into_iter().filter(|list| list.0 > 0) {
                    details {
                        summary { (counted(total, &format!("{} {noun}", set.role))) " " (fate) }
                        ul {
                            @for problem in named { li { code { (problem.name) } ": " (problem.reason) } }
                            @if total > named.len() { li { "and " (count(total - named.len())) " more" } }
                        }
                    }
                }
            }
        }
    }
}

fn kind(reading: &Reading) -> String {
    let kind = if reading.kind == Modality::Fingerphoto { "photos" } else { "prints" };
    let pipeline = reading.pipeline.map(|pipeline| format!(" after {pipeline}")).unwrap_or_default();
    format!("{kind}{pipeline}{}", if reading.mirrored { ", mirrored" } else { "" })
}

fn resolution(reading: &Reading) -> String {
    let source = match reading.resolution.source {
        ResolutionSource::Given => "as given",
        ResolutionSource::Stated => "as the files state",
        ResolutionSource::Estimated => "from the ridge period",
        ResolutionSource::EstimatedForEach => "the median of each image's own ridge period",
        ResolutionSource::Assumed => "assumed, as no ridges show",
    };
    format!("{} ppi, {source}", reading.resolution.ppi)
}
