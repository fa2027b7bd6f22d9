//! What one set holds, and how it matches against itself.

use std::collections::BTreeMap;

use serde::Serialize;
use strum::VariantArray;

use super::{Distribution, Identification, Measured, Verification};
use crate::enhance::Pipeline;
use crate::evaluate::collection::{Collection, Identity, Reading};
use crate::evaluate::pairs::{Comparison, Sides, Tally};
use crate::evaluate::statistics::Scores;
use crate::evaluate::study::Scored;
use crate::evaluate::{EvaluateError, Extra, Input, Job};

/// The most failed images and skipped files that are named.
const MOST_NAMED: usize = 20;
const NO_MATES: &str = "no two images are labelled as the same finger, in different sittings";
const NO_STRANGERS: &str = "no pair of different people was scored";

/// A file, and what is the matter with it.
#[derive(Debug, Clone, Serialize)]
pub struct Problem {
    pub name: String,
    pub reason: String,
}

/// Matching after one pipeline.
#[derive(Debug, Clone, Serialize)]
pub struct PipelineReport {
    pub images: usize,
    pub without_template: usize,
    #[serde(flatten)]
    pub verification: Verification,
}

/// One set's figures.
#[derive(Debug, Serialize)]
pub struct SetReport {
    #[serde(skip)]
    pub role: &'static str,
    /// The last part of its path.
    pub name: String,
    pub images: usize,
    pub people: u32,
    pub fingers: u32,
    #[serde(flatten)]
    pub reading: Reading,
    /// The images that score 0 against all others.
    pub without_template: usize,
    /// The first of those.
    pub failures: Vec<Problem>,
    pub skipped_files: usize,
    /// The first of those.
    pub skipped: Vec<Problem>,
    /// The mated pairs that are left out, as they share a session and a phone.
    pub same_sitting_pairs: u64,
    pub strangers: Measured<Distribution>,
    /// Different fingers of one person.
    pub same_person: Measured<Distribution>,
    pub mated: Measured<Distribution>,
    pub verification: Measured<Verification>,
    pub identification: Measured<Identification>,
    /// With NBIS, whichever matcher gave the other scores.
    pub pipelines: Measured<BTreeMap<Pipeline, PipelineReport>>,
}

impl SetReport {
    pub fn of(job: &Job, scored: &Scored, input: &Input, imported: bool) -> Result<SetReport, EvaluateError> {
        let Scored { set, templates, tally } = scored;
        let failure =
            |(image, reason): (usize, &String)| Problem { name: set.name(image), reason: reason.clone() };
        let failures = templates
            .iter()
            .enumerate()
            .filter_map(|(image, template)| Some((image, template.failure.as_ref()?)));
        let skipped = set
            .skipped()
            .iter()
            .map(|file| Problem { name: file.name.clone(), reason: file.reason.to_string() });
        let summary = |scores: &Scores, reason| {
            Measured::or(scores.survival().map(|scores| Distribution::of(&scores, imported)), reason)
        };
        let count = |number: fn(&Identity) -> u32| set.identities.iter().map(number).max().unwrap_or(0) + 1;
        let (verification, mated) = (verification(tally), summary(&tally.mated, NO_MATES));
        let unverified = mated.get().err().unwrap_or(NO_STRANGERS);
        let pipelines = match (set.reading.pipeline, &verification) {
            (None, _) => {
                Measured::no("the pipelines are for photos, and prints go through none without --enhance")
            }
            (_, None) => Measured::no(unverified),
            _ => job.extra(Extra::Pipelines, || compare_pipelines(job, set))?,
        };
        let path = input.path.canonicalize().unwrap_or_default();
        Ok(SetReport {
            role: set.role,
            name: path.file_name().unwrap_or_default().to_string_lossy().into(),
            images: set.len(),
            people: count(|identity| identity.person),
            fingers: count(|identity| identity.finger),
            reading: set.reading,
            without_template: failures.clone().count(),
            failures: failures.take(MOST_NAMED).map(failure).collect(),
            skipped_files: set.skipped().len(),
            skipped: skipped.take(MOST_NAMED).collect(),
            same_sitting_pairs: Sides::Within(&set.identities).same_sitting(),
            strangers: summary(&tally.strangers, NO_STRANGERS),
            same_person: summary(
                &tally.same_person,
                "no two images are labelled as different fingers of one person",
            ),
            verification: Measured::or(verification, unverified),
            identification: Measured::or(Identification::of(tally, &set.identities), unverified),
            mated,
            pipelines,
        })
    }
}

fn verification(tally: &Tally) -> Option<Verification> {
    Some(Verification::of(&tally.mated.survival()?, &tally.strangers.survival()?))
}

fn compare_pipelines(
    job: &Job,
    set: &Collection,
) -> Result<BTreeMap<Pipeline, PipelineReport>, EvaluateError> {
    let images = set.sample(job.settings.sample);
    let identities: Vec<Identity> = images.iter().map(|&image| set.identities[image]).collect();
    let compare = |&pipeline: &Pipeline| {
        let templates = job.templates(set, &images, Some(pipeline))?;
        let comparison =
            Comparison::new(Sides::Within(&identities), &templates, &templates, job.settings.pairs);
        let verification = verification(&job.score(&comparison, "pairs for a pipeline")?);
        let too_small = || EvaluateError::Unavailable("the --sample lacks mated pairs or strangers".into());
        let without_template = templates.iter().filter(|template| !template.is_usable()).count();
        Ok((
            pipeline,
            PipelineReport {
                images: images.len(),
                without_template,
                verification: verification.ok_or_else(too_small)?,
            },
        ))
    };
    Pipeline::VARIANTS.iter().map(compare).collect()
}
