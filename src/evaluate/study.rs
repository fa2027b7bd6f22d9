//! The two sets with their templates and scores, from which a report is made.

use super::collection::Collection;
use super::measure::Template;
use super::pairs::{self, Comparison, Sides, Tally};
use super::{EvaluateError, Job, Progress, Settings, Task};
use crate::types::Modality;

/// A set, and its scores against itself.
pub struct Scored {
    pub set: Collection,
    pub templates: Vec<Template>,
    pub tally: Tally,
}

/// Everything that was scored.
pub struct Study {
    pub synthetic: Scored,
    pub real: Option<Scored>,
    /// Synthetic probes against real images.
    pub across: Tally,
    /// Whether the scores are another matcher's, on a scale that is not known.
    pub imported: bool,
}

/// Opens the synthetic set and the real one.
pub fn open(
    settings: &Settings,
    progress: Progress,
) -> Result<(Collection, Option<Collection>), EvaluateError> {
    let out = std::path::absolute(&settings.out).unwrap_or_default();
    let out = out.ancestors().find_map(|folder| folder.canonicalize().ok()).unwrap_or_default();
    let mut inputs = [&settings.synthetic].into_iter().chain(&settings.real);
    if inputs.any(|input| input.path.canonicalize().is_ok_and(|set| out.starts_with(set))) {
        return Err(EvaluateError::InsideSet(settings.out.clone()));
    }
    let mut synthetic = Collection::open("synthetic", &settings.synthetic, progress)?;
    let mut real = settings.real.as_ref().map(|real| Collection::open("real", real, progress)).transpose()?;
    if let Some(real) = &mut real {
        let (ours, theirs) = (synthetic.reading, real.reading);
        for (reading, other) in [(&mut synthetic.reading, theirs), (&mut real.reading, ours)] {
            // A photo is the mirror image of its finger's print.
            reading.mirrored = reading.kind == Modality::Fingerphoto && other.kind == Modality::Fingerprint;
            reading.resolution.compare_with(&other.resolution);
        }
    }
    Ok((synthetic, real))
}

impl Study {
    /// Extracts the templates, and scores the pairs or reads their scores.
    pub fn score(job: &Job, synthetic: Collection, real: Option<Collection>) -> Result<Study, EvaluateError> {
        // A file of scores is read first, so that a fault in it shows at once.
        let imported = match &job.settings.task {
            Task::Import(path) => Some(pairs::import(path, &synthetic, real.as_ref())?),
            _ => None,
        };
        let extract = |set: Collection| -> Result<Scored, EvaluateError> {
            let templates = job.templates(&set, &Vec::from_iter(0..set.len()), set.reading.pipeline)?;
            Ok(Scored { set, templates, tally: Tally::default() })
        };
        let (mut synthetic, mut real) = (extract(synthetic)?, real.map(extract).transpose()?);
        let is_imported = imported.is_some();
        let [within_synthetic, within_real, across] =
            imported.map_or_else(|| with_nbis(job, &synthetic, real.as_ref()), Ok)?;
        synthetic.tally = within_synthetic;
        if let Some(real) = &mut real {
            real.tally = within_real;
        }
        Ok(Study { synthetic, real, across, imported: is_imported })
    }
}

/// The tallies within the synthetic set, within the real set, and across.
fn with_nbis(job: &Job, synthetic: &Scored, real: Option<&Scored>) -> Result<[Tally; 3], EvaluateError> {
    let within = |Scored { set, templates, .. }: &Scored, unit| {
        job.score(
            &Comparison::new(Sides::Within(&set.identities), templates, templates, job.settings.pairs),
            unit,
        )
    };
    let within_synthetic = within(synthetic, "synthetic pairs")?;
    let Some(real) = real else { return Ok([within_synthetic, Tally::default(), Tally::default()]) };
    let sides = Sides::Across(&synthetic.set.identities, &real.set.identities);
    let across = Comparison::new(sides, &synthetic.templates, &real.templates, job.settings.privacy_pairs);
    Ok([within_synthetic, within(real, "real pairs")?, job.score(&across, "synthetic and real pairs")?])
}
