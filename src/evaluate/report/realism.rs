//! Single images' measures, synthetic beside real.

use std::collections::BTreeMap;

use serde::Serialize;
use strum::VariantArray;

use super::{Measured, NO_REAL_SET};
use crate::evaluate::collection::Collection;
use crate::evaluate::fid::{FeatureNetwork, fid, kid};
use crate::evaluate::measure::{Census, Template};
use crate::evaluate::statistics::{binned, mean_and_deviation, significant};
use crate::evaluate::study::{Scored, Study};
use crate::evaluate::{EvaluateError, Extra, Job};

/// Two means differ if they are surely this many standard deviations apart: Cohen's "medium" effect.
const NOTABLE_GAP: f64 = 0.5;

/// Something that each image has.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, VariantArray)]
#[serde(rename_all = "snake_case")]
pub enum Measure {
    Minutiae,
    MinutiaePerCm2,
    BifurcationPercent,
    ReliabilityPercent,
    InnerCm2,
    Nfiq2,
    Endings,
    Bifurcations,
}

impl Measure {
    /// Its name in a sentence, its unit, and the width of its histogram's bins.
    pub fn describe(self) -> (&'static str, &'static str, f64) {
        match self {
            Measure::Minutiae => ("minutiae count", "per image", 4.0),
            Measure::MinutiaePerCm2 => ("minutiae density", "per cm²", 2.0),
            Measure::BifurcationPercent => ("share of bifurcations", "%", 5.0),
            Measure::ReliabilityPercent => ("minutiae reliability", "%", 2.5),
            Measure::InnerCm2 => ("inner ridge area", "cm²", 0.2),
            Measure::Nfiq2 => ("NFIQ 2", "0 to 100", 5.0),
            Measure::Endings => ("inner ridge endings", "per image", 2.0),
            Measure::Bifurcations => ("inner bifurcations", "per image", 2.0),
        }
    }
}

/// One measure over one set.
#[derive(Debug, Clone, Serialize)]
pub struct Spread {
    pub images: usize,
    pub mean: f64,
    pub sd: f64,
    /// Each bin's lower end, with its number of images.
    pub histogram: Vec<(f64, u64)>,
}

/// One measure over both.
#[derive(Debug, Clone, Serialize)]
pub struct Compared {
    pub synthetic: Measured<Spread>,
    pub real: Option<Measured<Spread>>,
    /// The synthetic mean less the real one, in pooled standard deviations.
    pub gap: Option<f64>,
    pub differs: bool,
}

/// How much the synthetic images look like the real ones.
#[derive(Debug, Serialize)]
pub struct Realism {
    #[serde(flatten)]
    pub measures: BTreeMap<Measure, Compared>,
    pub distance: Measured<Distance>,
}

/// How far apart the two sets' stored images look to a network.
#[derive(Debug, Serialize)]
pub struct Distance {
    pub network: &'static str,
    pub synthetic_images: usize,
    pub real_images: usize,
    pub fid: f64,
    pub kid: f64,
}

impl Distance {
    fn of(job: &Job, sets: [&Collection; 2]) -> Result<Distance, EvaluateError> {
        let features = |set: &Collection| job.features(set, &set.sample(job.settings.sample));
        let (synthetic, real) = (features(sets[0])?, features(sets[1])?);
        if synthetic.len().min(real.len()) < 2 {
            return Err(EvaluateError::Unavailable("it takes two images of each set".into()));
        }
        Ok(Distance {
            network: FeatureNetwork::NAME,
            synthetic_images: synthetic.len(),
            real_images: real.len(),
            fid: significant(fid(&synthetic, &real), 5),
            kid: significant(kid(&synthetic, &real), 5),
        })
    }
}

impl Realism {
    pub fn of(job: &Job, study: &Study) -> Result<Realism, EvaluateError> {
        let synthetic = Values::of(job, &study.synthetic)?;
        let real = study.real.as_ref().map(|real| Values::of(job, real)).transpose()?;
        let compare = |&measure: &Measure| {
            (measure, Compared::of(synthetic.spread(measure), real.as_ref().map(|real| real.spread(measure))))
        };
        let distance = match &study.real {
            Some(real) => job.extra(Extra::Fid, || Distance::of(job, [&study.synthetic.set, &real.set]))?,
            None => Measured::no(NO_REAL_SET),
        };
        Ok(Realism { measures: Measure::VARIANTS.iter().map(compare).collect(), distance })
    }
}

impl Compared {
    fn of(synthetic: Measured<Spread>, real: Option<Measured<Spread>>) -> Compared {
        let both = synthetic.get().ok().zip(real.as_ref().and_then(|real| real.get().ok()));
        let gap = both.map(|(ours, real)| (ours.mean - real.mean) / (ours.sd.hypot(real.sd) / 2_f64.sqrt()));
        let gap = gap.filter(|gap| gap.is_finite()).map(|gap| significant(gap, 3));
        let doubt =
            both.map(|(ours, real)| 2.0 * (1.0 / ours.images as f64 + 1.0 / real.images as f64).sqrt());
        let differs = gap.zip(doubt).is_some_and(|(gap, doubt)| gap.abs() - doubt > NOTABLE_GAP);
        Compared { synthetic, real, gap, differs }
    }
}

/// What was measured on one set's images.
struct Values<'a> {
    templates: &'a [Template],
    censuses: Vec<Census>,
    nfiq2: Measured<Vec<u8>>,
}

impl Values<'_> {
    fn of<'a>(job: &Job, Scored { set, templates, .. }: &'a Scored) -> Result<Values<'a>, EvaluateError> {
        let sample = set.sample(job.settings.sample);
        let nfiq2 = job.extra(Extra::Nfiq2, || job.nfiq2(set, &sample))?;
        Ok(Values { templates, censuses: job.censuses(set, &sample, templates)?, nfiq2 })
    }

    /// A ratio is weighted by its denominator, so that its mean is that of all the images together.
    fn spread(&self, measure: Measure) -> Measured<Spread> {
        let usable = self.templates.iter().filter(|template| template.is_usable());
        let ratios = |terms: fn(&Census) -> (f64, f64)| -> Vec<_> {
            let terms = self.censuses.iter().map(terms).filter(|&(_, whole)| whole > 0.0);
            terms.map(|(part, whole)| (part / whole, whole)).collect()
        };
        let values: Vec<(f64, f64)> = match measure {
            Measure::Minutiae => usable.map(|template| (template.count() as f64, 1.0)).collect(),
            Measure::ReliabilityPercent => {
                usable.map(|template| (template.mean_reliability(), 1.0)).collect()
            }
            Measure::MinutiaePerCm2 => ratios(|census| (census.minutiae(), census.square_cm())),
            Measure::BifurcationPercent => {
                ratios(|census| (100.0 * f64::from(census.bifurcations), census.minutiae()))
            }
            Measure::InnerCm2 => ratios(|census| (census.square_cm(), 1.0)),
            Measure::Endings => ratios(|census| (census.endings.into(), 1.0)),
            Measure::Bifurcations => ratios(|census| (census.bifurcations.into(), 1.0)),
            Measure::Nfiq2 => match self.nfiq2.get() {
                Ok(scores) => scores.iter().map(|&score| (score.into(), 1.0)).collect(),
                Err(reason) => return Measured::no(reason),
            },
        };
        let spread = mean_and_deviation(values.iter().copied()).map(|(mean, sd)| Spread {
            images: values.len(),
            mean: significant(mean, 5),
            sd: significant(sd, 5),
            histogram: binned(values.iter().map(|&(value, _)| (value, 1)), measure.describe().2),
        });
        Measured::or(spread, "no image shows enough ridges")
    }
}
