//! The section on mated images.

use maud::{Markup, html};

use super::plots::{self, Named};
use super::{missing, of_each_set, or_why, rate_cell};
use crate::evaluate::report::words::{count, counted, number, percent};
use crate::evaluate::report::{Identification, Report, SetReport, Target, Verification};

/// The colours of the pipelines, in their order.
const PIPELINE_COLOURS: [&str; 3] = ["plain", "synthetic", "across"];

pub fn section(report: &Report) -> Markup {
    let (verifications, identifications) =
        (of_each_set(report, |set| &set.verification), of_each_set(report, |set| &set.identification));
    html! {
        section #matching {
            h2 { "Matching" }
            p.lead {
                "Do two images of one finger match, and as reliably as real ones? An image without a template "
                "scores 0. Bands and small figures are 95% confidence intervals."
            }
            @for set in report.sets() {
                @if let Err(reason) = set.verification.get() { (missing(&format!("Matching in the {} set", set.role), reason)) }
            }
            @if !verifications.is_empty() {
                div.pair { (score_chart(report)) (plots::det("DET curve (detection error trade-off)", &verifications)) }
                (error_table(&verifications))
            }
            @if !identifications.is_empty() {
                h3 { "Searching a gallery (1:N)" }
                div.pair { (plots::cmc(&identifications)) (search_table(&identifications)) }
            }
            // Prints go through no pipeline, so nothing is missing from their report.
            @for set in report.sets().filter(|set| set.verification.get().is_ok() && set.reading.pipeline.is_some()) {
                (pipelines(set))
            }
        }
    }
}

fn score_chart(report: &Report) -> Markup {
    let mut kinds = of_each_set(report, |set| &set.mated);
    kinds.iter_mut().for_each(|(name, _, scores)| {
        *name += &format!(": {}, mean {}", counted(scores.pairs, "pair"), number(scores.mean))
    });
    kinds.reverse();
    html! { (plots::mated(&kinds)) }
}

fn error_table(rows: &[Named<Verification>]) -> Markup {
    html! {
        div.table { table {
            thead { tr {
                th { "False rejects" } th { "EER" }
                @for target in &rows[0].2.frr_at_far { th { "at FAR " (percent(target.false_percent)) } }
            } }
            tbody {
                @for (name, colour, figures) in rows {
                    tr { th class=(colour) { (name) } (rate_cell(&figures.eer)) @for target in &figures.frr_at_far { (target_cell(target)) } }
                }
            }
        } }
    }
}

fn search_table(columns: &[Named<Identification>]) -> Markup {
    let figures = || columns.iter().map(|(.., figures)| figures);
    html! {
        div.table { table {
            thead { tr { th {} @for (name, colour, _) in columns { th class=(colour) { (name) } } } }
            tbody {
                tr { th { "Probes" } @for set in figures() { td { (count(set.probes)) } } }
                tr { th { "Fingers searched" } @for set in figures() { td { (count(set.gallery)) } } }
                tr { th { "Found at rank 1" } @for set in figures() { (rate_cell(&set.cmc[0])) } }
                @for (row, target) in columns[0].2.fnir_at_fpir.iter().enumerate() {
                    tr { th { "FNIR at FPIR " (percent(target.false_percent)) } @for set in figures() { (target_cell(&set.fnir_at_fpir[row])) } }
                }
            }
        } }
    }
}

fn target_cell(target: &Target) -> Markup {
    match target.point.get() {
        Ok(point) => rate_cell(&point.misses),
        Err(reason) => html! { td { span.unit { "too few" } small { (reason) } } },
    }
}

fn pipelines(set: &SetReport) -> Markup {
    or_why(&set.pipelines, &format!("Pipelines on the {} set", set.role), |pipelines| {
        let coloured = pipelines.iter().zip(PIPELINE_COLOURS);
        let rows: Vec<_> = coloured
            .map(|((pipeline, figures), colour)| (pipeline.to_string(), colour, &figures.verification))
            .collect();
        html! {
            h3 { "The three pipelines on the " (set.role) " set" }
            div.pair {
                (plots::det("DET curves with NBIS", &rows))
                div.table { table {
                    thead { tr { th { "Pipeline" } th { "Images" } th { "Without a template" } } }
                    tbody {
                        @for (pipeline, figures) in pipelines {
                            tr { th { (pipeline) } td { (count(figures.images)) } td { (count(figures.without_template)) } }
                        }
                    }
                } }
            }
            (error_table(&rows))
        }
    })
}
