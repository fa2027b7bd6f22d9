//! The layout of a dataset, the same in a zip and in a folder.
//!
//! `request.json` comes first, then `<variant>/<seed>_<finger code>_<impression>.<ext>` for each image,
//! and `metadata.csv` last, so a dataset that has it is complete.

use std::io::{self, Read, Seek, Write};
use std::sync::Arc;

use strum::VariantArray;
use tempfile::SpooledTempFile;

use super::{Recipe, Request, Sample};
use crate::capture::Condition;
use crate::formats::{ZipStream, spool};

/// Somewhere to put a dataset's files.
pub trait Sink {
    /// Stores a new file. `name` is relative, with `/` between its parts.
    fn add(&mut self, name: &str, contents: &[u8]) -> io::Result<()>;

    /// As [`add`](Self::add), for `length` bytes that are never all in memory.
    fn add_from(&mut self, name: &str, length: u64, contents: &mut dyn Read) -> io::Result<()>;
}

impl<W: Write> Sink for ZipStream<W> {
    fn add(&mut self, name: &str, contents: &[u8]) -> io::Result<()> {
        ZipStream::add(self, name, contents)
    }

    fn add_from(&mut self, name: &str, length: u64, contents: &mut dyn Read) -> io::Result<()> {
        ZipStream::add_from(self, name, length, contents)
    }
}

/// Lays samples out in a [`Sink`].
pub struct Dataset<S> {
    sink: S,
    recipe: Arc<Recipe>,
    rows: csv::Writer<SpooledTempFile>,
    has_header: bool,
}

impl<S: Sink> Dataset<S> {
    /// Starts the request's dataset.
    pub fn new(mut sink: S, request: &Request) -> io::Result<Dataset<S>> {
        sink.add("request.json", format!("{:#}\n", serde_json::Value::from(request.record())).as_bytes())?;
        let rows = csv::Writer::from_writer(spool());
        Ok(Dataset { sink, recipe: request.recipe().clone(), rows, has_header: false })
    }

    /// Adds a sample's images, and a row for each.
    pub fn add(&mut self, sample: &Sample) -> io::Result<()> {
        let columns = self.columns(sample);
        if !std::mem::replace(&mut self.has_header, true) {
            let names = columns.iter().map(|(name, _)| name.as_str());
            self.rows.write_record(["file_name", "variant"].into_iter().chain(names))?;
        }
        for (variant, file) in &sample.images {
            let name = format!("{variant}/{}.{}", sample.facts.id, self.recipe.format.extension());
            self.sink.add(&name, file)?;
            let values = columns.iter().map(|(_, value)| value);
            self.rows.write_record([&name, &variant.to_string()].into_iter().chain(values))?;
        }
        Ok(())
    }

    /// Writes `metadata.csv`, and returns the sink.
    pub fn finish(mut self) -> io::Result<S> {
        let mut rows = self.rows.into_inner().map_err(csv::IntoInnerError::into_error)?;
        let length = rows.stream_position()?;
        rows.rewind()?;
        self.sink.add_from("metadata.csv", length, &mut rows)?;
        Ok(self.sink)
    }

    /// The names and values that all of a sample's images share. The names depend on the recipe alone.
    fn columns(&self, Sample { facts, .. }: &Sample) -> Vec<(String, String)> {
        let column = |name: &str, value: &dyn ToString| (name.to_owned(), value.to_string());
        let Recipe { model, quality, .. } = &*self.recipe;
        let mut columns = vec![
            column("seed", &facts.id.seed),
            column("finger", &facts.id.finger.map(|finger| finger.to_string()).unwrap_or_default()),
            column("finger_code", &facts.id.finger_code()),
            column("impression", &facts.id.impression),
            column("width", &facts.width),
            column("height", &facts.height),
            column("ppi", &facts.ppi.map(|ppi| ppi.0.to_string()).unwrap_or_default()),
        ];
        columns.extend(facts.pattern.map(|pattern| column("pattern", &pattern)));
        columns.extend(self.recipe.is_guided().then(|| column("quality", quality)));
        columns.extend(facts.skin_tone.map(|tone| column("skin_tone", &tone.get())));
        let applies =
            |condition: &&Condition| self.recipe.is_guided() && condition.applies_to(model.card.modality);
        for condition in Condition::VARIANTS.iter().filter(applies) {
            // `Debug` keeps the point in 0.0, so that readers which guess a column's type see floats.
            let value = facts.conditions.get(condition).map(|value| format!("{value:?}"));
            columns.push((condition.to_string(), value.unwrap_or_default()));
        }
        columns.extend(facts.truncation.map(|psi| column("truncation", &format!("{psi:?}"))));
        columns.extend(facts.finger_found.map(|found| column("finger_found", &found)));
        columns.extend([column("model", &model.card.name), column("model_version", &model.version)]);
        columns
    }
}
