//! The layout of a dataset, the same in a zip and in a folder.
//!
//! `request.json` comes first, then each sample's files, then `pairs.csv` and `SHA256SUMS`. `metadata.csv` is
//! last, so a dataset that has it is complete.
//!
//! Nothing is remembered of a sample but its line in the [`journal`]. The closing tables are made from those
//! lines, and a job that was killed finds its place by them.

mod journal;
mod pairs;
mod rows;
mod sink;

use std::fs::File;
use std::io::{self, Read, Seek, Write};

use tempfile::SpooledTempFile;

pub use sink::{Leftovers, Sink};

use super::{Facts, Recipe, Record, Request, Sample, SampleId, Variant};
use crate::formats::{Format, merge_transactions, spool};
use crate::types::{Ppi, Truth};
use journal::{Entry, Table};

/// The file that a dataset gets last.
pub const METADATA: &str = "metadata.csv";
const PAIRS: &str = "pairs.csv";
const CHECKSUMS: &str = "SHA256SUMS";

/// Lays samples out in a [`Sink`].
pub struct Dataset<S, Journal = SpooledTempFile> {
    sink: S,
    request: Request,
    journal: Journal,
    /// Where the journal's entries start.
    origin: u64,
    /// The samples that wait for the others of their file.
    group: Vec<Sample>,
    /// How many samples are in the sink.
    stored: u64,
}

impl<S: Sink> Dataset<S> {
    /// Starts the request's dataset.
    pub fn new(sink: S, request: &Request) -> io::Result<Dataset<S>> {
        let mut dataset = Dataset::empty(sink, request, spool())?;
        dataset.start()?;
        Ok(dataset)
    }
}

impl<S: Leftovers> Dataset<S, File> {
    /// Takes up the request's dataset where its journal, from the file's present position on, says that it
    /// stopped. Leftovers are kept up to the first one that is missing or fails its checksum.
    pub fn resume(sink: S, request: &Request, journal: File) -> io::Result<Dataset<S, File>> {
        let mut dataset = Dataset::empty(sink, request, journal)?;
        match journal::replay(&mut dataset.journal, &mut dataset.sink)?.checked_sub(1) {
            Some(groups) => dataset.stored = groups * dataset.group_size() as u64,
            None => dataset.start()?,
        }
        Ok(dataset)
    }
}

impl<S: Sink, Journal: Read + Write + Seek> Dataset<S, Journal> {
    fn empty(sink: S, request: &Request, mut journal: Journal) -> io::Result<Self> {
        let origin = journal.stream_position()?;
        Ok(Dataset { sink, request: request.clone(), journal, origin, group: vec![], stored: 0 })
    }

    fn start(&mut self) -> io::Result<()> {
        let mut entry = Entry::default();
        entry.store(
            &mut self.sink,
            Record::FILE.into(),
            format!("{:#}\n", self.request.record()).as_bytes(),
        )?;
        entry.append_to(&mut self.journal)
    }

    /// The samples that are still to come, in the order in which [`add`](Self::add) needs them.
    pub fn remaining(&self) -> Request {
        self.request.rest(self.stored, self.group_size() > 1)
    }

    /// A transaction holds all the fingers of one person and impression. Other files hold one sample.
    fn group_size(&self) -> usize {
        if self.request.recipe().format == Format::An2 { self.request.fingers.len() } else { 1 }
    }

    /// Adds the next sample.
    pub fn add(&mut self, sample: &Sample) -> io::Result<()> {
        self.group.push(sample.clone());
        if self.group.len() < self.group_size() {
            return Ok(());
        }
        let (recipe, group) = (self.request.recipe(), std::mem::take(&mut self.group));
        let mut entry = Entry::with_rows(rows::rows(recipe, &group, self.stored == 0)?);
        for (place, &variant) in recipe.variants.iter().enumerate() {
            let name = |sample: &Sample| file_name(recipe, variant, sample.facts.id);
            if is_transaction(recipe, variant) {
                let merged = merge_transactions(group.iter().map(|sample| &*sample.files[place].1));
                entry.store(&mut self.sink, name(&group[0]), &merged.expect("the pipeline wrote them"))?;
                continue;
            }
            for sample in &group {
                entry.store(&mut self.sink, name(sample), &sample.files[place].1)?;
            }
        }
        for truth in group.iter().filter_map(|sample| TruthFile::of(&sample.facts)) {
            entry.store(&mut self.sink, format!("truth/{}.json", truth.id), &serde_json::to_vec(&truth)?)?;
        }
        self.stored += group.len() as u64;
        entry.append_to(&mut self.journal)
    }

    /// Writes the closing tables, and returns the sink.
    pub fn finish(mut self) -> io::Result<S> {
        assert_eq!(self.stored, self.request.samples(), "a dataset gets each of its samples once");
        let [mut pairs, mut checksums, mut metadata] = [PAIRS, CHECKSUMS, METADATA].map(Table::new);
        pairs::write(&self.request, &mut pairs)?;
        journal::copy_out(&mut self.journal, self.origin, &mut checksums, &mut metadata)?;
        pairs.list_in(&mut checksums)?;
        metadata.list_in(&mut checksums)?;
        [pairs, checksums, metadata].into_iter().try_for_each(|table| table.store(&mut self.sink))?;
        Ok(self.sink)
    }
}

fn is_transaction(recipe: &Recipe, variant: Variant) -> bool {
    variant.is_image() && recipe.format_of(variant) == Format::An2
}

/// The file that holds one variant of a sample.
fn file_name(recipe: &Recipe, variant: Variant, id: SampleId) -> String {
    let extension = recipe.extension(variant);
    match variant {
        Variant::Minutiae(_) => format!("truth/{id}.{extension}"),
        _ if is_transaction(recipe, variant) => {
            format!("{variant}/{}_{}.{extension}", id.seed, id.impression)
        }
        _ => format!("{variant}/{id}.{extension}"),
    }
}

/// The contents of `truth/7_02_0.json`.
#[derive(serde::Serialize)]
struct TruthFile<'a> {
    synthetic: bool,
    #[serde(flatten)]
    id: SampleId,
    width: u32,
    height: u32,
    ppi: Option<Ppi>,
    #[serde(flatten)]
    truth: &'a Truth,
}

impl TruthFile<'_> {
    fn of(facts: &Facts) -> Option<TruthFile<'_>> {
        let Facts { id, width, height, ppi, .. } = *facts;
        Some(TruthFile { synthetic: true, id, width, height, ppi, truth: facts.truth.as_ref()? })
    }
}
