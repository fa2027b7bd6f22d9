//! The figures of an evaluation, as `report.json` holds them.

mod distribution;
mod identification;
mod lookalikes;
mod realism;
mod set;
mod verdict;
mod verification;
pub mod words;

use std::io::{self, Write};

use serde::Serialize;

pub use distribution::Distribution;
pub use identification::Identification;
pub use lookalikes::{Lookalikes, Yardstick};
pub use realism::{Measure, Realism, Spread};
pub use set::SetReport;
pub use verdict::{Finding, Status, Verdict};
pub use verification::{Target, Verification};

use super::study::Study;
use super::{EvaluateError, Extra, Job};

const NO_REAL_SET: &str = "no real set was given with --real";

/// Figures, or the reason why there are none.
#[derive(Debug, Clone, Serialize)]
#[serde(untagged)]
pub enum Measured<T> {
    Yes(T),
    No { not_measured: String },
}

impl<T> Measured<T> {
    fn no(reason: impl ToString) -> Measured<T> {
        Measured::No { not_measured: reason.to_string() }
    }

    fn or(figures: Option<T>, reason: &str) -> Measured<T> {
        figures.map_or_else(|| Measured::no(reason), Measured::Yes)
    }

    pub fn get(&self) -> Result<&T, &str> {
        match self {
            Measured::Yes(figures) => Ok(figures),
            Measured::No { not_measured } => Err(not_measured),
        }
    }
}

impl Job<'_> {
    /// A slow measure, unless the user leaves it out or its helper cannot be had.
    fn extra<T>(
        &self,
        extra: Extra,
        measure: impl FnOnce() -> Result<T, EvaluateError>,
    ) -> Result<Measured<T>, EvaluateError> {
        if self.settings.skip.contains(&extra) {
            return Ok(Measured::no(format!("it was left out with --skip {extra}")));
        }
        match measure() {
            Err(EvaluateError::Unavailable(reason)) => {
                tracing::warn!("{extra} is not measured: {reason}");
                Ok(Measured::no(reason))
            }
            outcome => outcome.map(Measured::Yes),
        }
    }
}

/// The whole report.
#[derive(Debug, Serialize)]
pub struct Report {
    pub verdict: Verdict,
    /// The release that measured it.
    pub release: &'static str,
    /// `nbis` or `imported`.
    pub matcher: &'static str,
    pub synthetic: SetReport,
    pub real: Option<SetReport>,
    pub privacy: Measured<Lookalikes>,
    pub variety: Measured<Lookalikes>,
    pub realism: Realism,
}

impl Report {
    pub fn of(job: &Job, study: &Study) -> Result<Report, EvaluateError> {
        let describe = |scored, input| SetReport::of(job, scored, input, study.imported);
        let synthetic = describe(&study.synthetic, &job.settings.synthetic)?;
        let real = study
            .real
            .as_ref()
            .zip(job.settings.real.as_ref())
            .map(|(real, input)| describe(real, input))
            .transpose()?;
        let (privacy, variety) = (lookalikes::privacy(study), lookalikes::variety(study));
        let realism = Realism::of(job, study)?;
        Ok(Report {
            verdict: Verdict::of(&synthetic, real.as_ref(), &privacy, &variety, &realism, study.imported),
            release: env!("CARGO_PKG_VERSION"),
            matcher: if study.imported { "imported" } else { "nbis" },
            synthetic,
            real,
            privacy,
            variety,
            realism,
        })
    }

    /// The synthetic set, and the real one if there is one.
    pub fn sets(&self) -> impl Iterator<Item = &SetReport> + Clone {
        [&self.synthetic].into_iter().chain(&self.real)
    }
}

/// Writes a row for each synthetic image, with its closest real image and its closest other synthetic finger.
pub fn write_closest(file: &mut dyn Write, study: &Study) -> io::Result<()> {
    let mut rows = csv::Writer::from_writer(file);
    rows.write_record([
        "image",
        "closest_real",
        "real_score",
        "closest_synthetic",
        "synthetic_score",
        "has_template",
    ])?;
    let own = &study.synthetic;
    for (image, template) in (0..).zip(&own.templates) {
        let real = study.real.as_ref().zip(study.across.closest.get(&image));
        let [real, synthetic] = [real, Some(own).zip(own.tally.closest.get(&image))].map(|closest| {
            closest.map(|(other, found)| (other.set.name(found.image as usize), found.score)).unzip()
        });
        rows.serialize((own.set.name(image as usize), real, synthetic, template.is_usable()))?;
    }
    rows.flush()
}
