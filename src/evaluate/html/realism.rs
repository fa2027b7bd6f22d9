//! The section on realism.

use maud::{Markup, html};

use super::{missing, or_why, plots};
use crate::evaluate::report::words::{count, counted, number};
use crate::evaluate::report::{Measure, Measured, Report, Spread};

pub fn section(report: &Report) -> Markup {
    let measures = &report.realism.measures;
    html! {
        section #realism {
            h2 { "Realism" }
            p.lead {
                "Do single images measure like real ones? Minutiae are NBIS's. Density and types are counted 1 mm "
                "or more inside the ridge area, away from the false minutiae of its outline. NFIQ 2 is NIST's own "
                "code; it is made for 500 ppi sensor prints, and is only a guide for anything else."
            }
            div.table { table {
                thead { tr {
                    th { "Mean ± sd" } th.synthetic { "synthetic" }
                    @if report.real.is_some() { th.real { "real" } th { "Gap, in sd" } }
                } }
                tbody {
                    @for (&measure, compared) in measures {
                        tr {
                            th { (title(measure)) " " span.unit { (measure.describe().1) } }
                            (spread_cell(&compared.synthetic))
                            @if let Some(real) = &compared.real {
                                (spread_cell(real))
                                td { @if let Some(gap) = compared.gap { span.differs[compared.differs] { (format!("{gap:+.1}")) } } }
                            }
                        }
                    }
                }
            } }
            @if let Err(reason) = measures[&Measure::Nfiq2].synthetic.get() { (missing("NFIQ 2", reason)) }
            div.trio {
                @for (&measure, compared) in measures.range(..Measure::Endings) {
                    @let sets = [("real", compared.real.as_ref()), ("synthetic", Some(&compared.synthetic))];
                    @let sets = Vec::from_iter(sets.into_iter().filter_map(|(role, spread)| Some((role.into(), role, spread?.get().ok()?))));
                    @if !sets.is_empty() { (plots::spreads(title(measure), measure, &sets)) }
                }
            }
            (or_why(&report.realism.distance, "FID and KID", |distance| html! {
                div.figures {
                    p { "FID" strong { (number(distance.fid)) } }
                    p { "KID" strong { (number(distance.kid)) } }
                    p.note {
                        "With the features of " code { (distance.network) } ", on " (count(distance.synthetic_images))
                        " synthetic and " (counted(distance.real_images, "real image")) " as stored. Lower is closer. "
                        "This is not the canonical FID network, and FID grows as sets shrink: compare only "
                        "figures from this network and from sets of this size."
                    }
                }
            }))
        }
    }
}

fn title(measure: Measure) -> String {
    let (first, rest) = measure.describe().0.split_at(1);
    first.to_uppercase() + rest
}

fn spread_cell(spread: &Measured<Spread>) -> Markup {
    match spread.get() {
        Ok(spread) => {
            html! { td { (number(spread.mean)) " ± " (number(spread.sd)) " " span.unit { (counted(spread.images, "image")) } } }
        }
        Err(reason) => html! { td title=(reason) { span.unit { "not measured" } } },
    }
}
