//! What has been stored so far, as a line of JSON for each step, and the tables that are made from it.
//!
//! A line is written after its files, and neither is forced to disk. So a line is believed only as far as
//! its checksums hold.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, SeekFrom, Write};

use sha2::{Digest, Sha256};
use tempfile::SpooledTempFile;

use super::{Leftovers, Sink};
use crate::formats::spool;

/// One step: `request.json`, or the samples that share their files.
#[derive(Default, serde::Serialize, serde::Deserialize)]
pub struct Entry {
    /// Each file's name and checksum.
    files: Vec<(String, String)>,
    /// Its part of `metadata.csv`.
    rows: String,
}

impl Entry {
    pub fn with_rows(rows: String) -> Entry {
        Entry { files: vec![], rows }
    }

    /// Adds a file to the sink, and notes it.
    pub fn store(&mut self, sink: &mut impl Sink, name: String, contents: &[u8]) -> io::Result<()> {
        sink.add(&name, contents)?;
        self.files.push((name, checksum(contents)));
        Ok(())
    }

    pub fn append_to(&self, journal: &mut impl Write) -> io::Result<()> {
        journal.write_all((serde_json::to_string(self)? + "\n").as_bytes())
    }

    /// Its files' contents, if they are all whole.
    fn recover(&self, sink: &mut impl Leftovers) -> Option<Vec<Vec<u8>>> {
        let whole =
            |(name, sum): &(String, String)| sink.leftover(name).filter(|file| checksum(file) == *sum);
        self.files.iter().map(whole).collect()
    }
}

fn checksum(contents: &[u8]) -> String {
    hex::encode(Sha256::digest(contents))
}

/// Keeps the leftovers of each entry up to the first that is torn, cuts the journal off there, and counts
/// the entries that stay.
pub fn replay(journal: &mut File, sink: &mut impl Leftovers) -> io::Result<u64> {
    let (mut end, mut entries) = (journal.stream_position()?, 0);
    let (mut lines, mut line) = (BufReader::new(&*journal), Vec::new());
    while lines.read_until(b'\n', &mut line)? > 0 && line.ends_with(b"\n") {
        let Ok(entry) = serde_json::from_slice::<Entry>(&line) else { break };
        let Some(files) = entry.recover(sink) else { break };
        entry.files.iter().zip(files).try_for_each(|((name, _), contents)| sink.keep(name, &contents))?;
        end += line.len() as u64;
        entries += 1;
        line.clear();
    }
    journal.set_len(end)?;
    journal.seek(SeekFrom::Start(end))?;
    Ok(entries)
}

/// Copies the checksums and the rows of every entry from `origin` on into their tables.
pub fn copy_out(
    journal: &mut (impl Read + Seek),
    origin: u64,
    checksums: &mut Table,
    metadata: &mut Table,
) -> io::Result<()> {
    journal.seek(SeekFrom::Start(origin))?;
    for line in BufReader::new(journal).lines() {
        let Entry { files, rows } = serde_json::from_str(&line?)?;
        files.iter().try_for_each(|(name, sum)| list(checksums, name, sum))?;
        metadata.write_all(rows.as_bytes())?;
    }
    Ok(())
}

/// A line as `sha256sum` writes it.
fn list(checksums: &mut Table, name: &str, sum: &str) -> io::Result<()> {
    writeln!(checksums, "{sum}  {name}")
}

/// A file that grows with the dataset, and so waits on disk if it is long.
pub struct Table {
    name: &'static str,
    text: BufWriter<SpooledTempFile>,
    hash: Sha256,
}

impl Table {
    pub fn new(name: &'static str) -> Table {
        Table { name, text: BufWriter::new(spool()), hash: Sha256::new() }
    }

    /// Adds the checksum of what it holds to a table of them.
    pub fn list_in(&self, checksums: &mut Table) -> io::Result<()> {
        list(checksums, self.name, &hex::encode(self.hash.clone().finalize()))
    }

    pub fn store(self, sink: &mut impl Sink) -> io::Result<()> {
        let mut text = self.text.into_inner()?;
        let length = text.stream_position()?;
        text.rewind()?;
        sink.add_from(self.name, length, &mut text)
    }
}

impl Write for Table {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.text.write(bytes).inspect(|&written| self.hash.update(&bytes[..written]))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.text.flush()
    }
}
