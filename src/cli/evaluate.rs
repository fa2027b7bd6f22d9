//! `ridgesmith evaluate`.

use std::path::PathBuf;

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::value_parser;
use indicatif::HumanCount;
use strum::VariantNames;

use super::terminal;
use crate::enhance::Pipeline;
use crate::evaluate::{self, Extra, Input, Outcome, Settings, Task};
use crate::generate::Shard;
use crate::types::{Modality, Ppi};

/// From a coarse thumbnail to a macro photo.
const PPI_RANGE: std::ops::RangeInclusive<i64> = 50..=10_000;

#[derive(clap::Args)]
pub(super) struct Evaluate {
    /// The images under test: a folder or a zip, of prints or of photos
    synthetic: PathBuf,
    /// The real images that they should resemble and must not copy
    #[arg(long, value_name = "DATA")]
    real: Option<PathBuf>,
    /// A new or empty folder, or an earlier evaluation's, whose finished work is used again
    #[arg(long, value_name = "DIR")]
    out: PathBuf,

    /// The synthetic set's pixels per inch [default: as its files state, or from its ridge period]
    #[arg(long, value_parser = value_parser!(u32).range(PPI_RANGE))]
    ppi: Option<u32>,
    /// The same for the real set
    #[arg(long, value_name = "PPI", requires = "real", value_parser = value_parser!(u32).range(PPI_RANGE))]
    real_ppi: Option<u32>,
    /// What the synthetic set holds [default: colour images are photos]
    #[arg(long, value_parser = word::<Modality>())]
    kind: Option<Modality>,
    /// The same for the real set
    #[arg(long, value_name = "KIND", requires = "real", value_parser = word::<Modality>())]
    real_kind: Option<Modality>,
    /// The pipeline for both sets [default: clahe for photos, none for prints]
    #[arg(long, value_name = "PIPELINE", value_parser = word::<Pipeline>())]
    enhance: Option<Pipeline>,
    /// Take every image for a different person, whatever its name or labels say
    #[arg(long)]
    no_labels: bool,

    /// About the most pairs of strangers to score within each set, or `all`
    #[arg(long, value_name = "N", default_value = "10000000", value_parser = pairs)]
    pairs: u64,
    /// About the most pairs of a synthetic and a real image to score, or `all`
    #[arg(long, value_name = "N", default_value = "500000000", value_parser = pairs)]
    privacy_pairs: u64,
    /// The most images of each set for minutia types, NFIQ 2, FID and the pipelines
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = value_parser!(u32).range(1..))]
    sample: u32,
    /// Slow measures to leave out
    #[arg(long, value_name = "MEASURES", value_delimiter = ',', value_parser = word::<Extra>())]
    skip: Vec<Extra>,
    /// Show the closest pairs in the report, real images included
    #[arg(long)]
    embed_images: bool,

    /// Score only share I of N, counted from 0. A last run without it writes the report
    #[arg(long, value_name = "I/N", group = "task")]
    shard: Option<Shard>,
    /// Write pairs.csv and the images for another matcher, and no report
    #[arg(long, group = "task")]
    export_pairs: bool,
    /// Report on that matcher's scores: a CSV file with `probe`, `reference` and `score`
    #[arg(long, value_name = "FILE.csv", group = "task")]
    scores: Option<PathBuf>,
}

impl Evaluate {
    pub fn run(self) -> Result<()> {
        let input = |path, ppi: Option<u32>, kind| Input {
            path,
            ppi: ppi.map(Ppi),
            kind,
            pipeline: self.enhance,
            labelled: !self.no_labels,
        };
        let task = self.shard.map(Task::Shard).or(self.scores.map(Task::Import));
        let settings = Settings {
            synthetic: input(self.synthetic, self.ppi, self.kind),
            real: self.real.map(|real| input(real, self.real_ppi, self.real_kind)),
            out: self.out,
            task: task.unwrap_or(if self.export_pairs { Task::Export } else { Task::Report }),
            pairs: self.pairs,
            privacy_pairs: self.privacy_pairs,
            sample: self.sample as usize,
            skip: self.skip,
            embed_images: self.embed_images,
        };
        let written = |name| settings.out.join(name).display().to_string();
        terminal::print(&match evaluate::evaluate(&settings, &terminal::progress)? {
            Outcome::Report(verdict) => {
                let lines = verdict
                    .findings()
                    .map(|(name, found)| format!("{name}: {}. {}\n", found.title, found.detail));
                format!("{}{}\n", lines.concat(), written("report.html"))
            }
            Outcome::Shard(0) => "this shard has no pairs left to score\n".into(),
            Outcome::Shard(pairs) => format!("this shard is finished: {} pairs scored\n", HumanCount(pairs)),
            Outcome::Export(pairs) => format!("{}: {} pairs\n", written("pairs.csv"), HumanCount(pairs)),
        })
    }
}

/// One of an enum's words, which `--help` lists.
fn word<T>() -> impl TypedValueParser<Value = T>
where
    T: VariantNames + std::str::FromStr<Err = strum::ParseError> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(T::VARIANTS).try_map(|word| word.parse::<T>())
}

fn pairs(text: &str) -> Result<u64, &'static str> {
    let number = if text == "all" { Some(u64::MAX) } else { text.parse().ok() };
    number.filter(|&pairs| pairs > 0).ok_or("write a whole number from 1, or `all`")
}
