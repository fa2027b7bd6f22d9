//! Where a dataset is while `generate` writes it, so that a job which was killed can carry on.
//!
//! | `--out` | the files grow in | the journal |
//! |---|---|---|
//! | `a.zip` | `.a.zip.partial`, which is renamed at the end | `.a.zip.journal` |
//! | a shard's new folder `a` | `.a.partial`, which is renamed at the end | inside it |
//! | any other folder | itself | inside it |
//!
//! The journal's first line says which job it is, and its lock keeps a second process out.

use std::ffi::OsString;
use std::fs::{self, File, TryLockError};
use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use tempfile::{NamedTempFile, TempPath};

use super::output::{Output, is_zip};
use crate::generate::{Leftovers, METADATA, Record, Sink};

/// The journal's name inside a folder.
const JOURNAL: &str = ".ridgesmith-journal";

/// The paths of one job.
pub(super) struct Workplace {
    out: PathBuf,
    /// Where the files grow.
    work: PathBuf,
    journal: PathBuf,
}

impl Workplace {
    /// With `appears_whole`, a new folder gets its name only once it is complete, as a zip does. One that
    /// exists cannot, since it may be a mount point.
    pub fn new(out: &Path, appears_whole: bool) -> Workplace {
        let hidden = |ending: &str| {
            let parts = [".".as_ref(), out.file_name().unwrap_or_default(), ending.as_ref()];
            out.with_file_name(OsString::from_iter(parts))
        };
        let is_staged = is_zip(out) || appears_whole && !out.exists();
        let work = if is_staged { hidden(".partial") } else { out.into() };
        let journal = if is_zip(out) { hidden(".journal") } else { work.join(JOURNAL) };
        Workplace { out: out.into(), work, journal }
    }

    /// The job that was started here and not finished.
    pub fn unfinished(&self) -> Option<Record> {
        first_line(&File::open(&self.journal).ok()?)
    }

    /// Whether the job has been done already. It is an error if anything else is in its way.
    pub fn is_done(&self, job: &Record) -> Result<bool> {
        let (out, instead) = (self.out.display(), "--out takes a new or empty folder, or a new .zip file");
        if let Some(finished) = self.finished() {
            if let Some(difference) = finished.difference(job) {
                bail!(
                    "{out} already exists, and holds a dataset with {difference}; {instead}, for each shard too"
                );
            }
            // A process may have been killed just before it could do this.
            self.tidy();
            return Ok(true);
        }
        let unfinished = self.unfinished().filter(|_| !is_zip(&self.out));
        if let Some(difference) = unfinished.as_ref().and_then(|unfinished| unfinished.difference(job)) {
            let work = self.work.display();
            bail!(
                "{work} already exists, and holds an unfinished job with {difference}; finish or delete it"
            );
        }
        let is_ours = unfinished.is_some() && self.work == self.out;
        if !is_ours && !self.is_free() {
            bail!("{out} already exists; {instead}");
        }
        Ok(false)
    }

    /// The record of the complete dataset at `out`, if that is one.
    fn finished(&self) -> Option<Record> {
        let text = if is_zip(&self.out) {
            let mut zip = zip::ZipArchive::new(BufReader::new(File::open(&self.out).ok()?)).ok()?;
            zip.index_for_name(METADATA)?;
            read_record(zip.by_name(Record::FILE).ok()?)
        } else {
            self.out.join(METADATA).metadata().ok()?;
            read_record(File::open(self.out.join(Record::FILE)).ok()?)
        };
        Record::parse(&text.ok()?).ok()
    }

    fn is_free(&self) -> bool {
        let is_journal =
            |entry: io::Result<fs::DirEntry>| entry.is_ok_and(|entry| entry.file_name() == JOURNAL);
        let is_empty_folder = || fs::read_dir(&self.out).is_ok_and(|mut entries| entries.all(is_journal));
        self.out.symlink_metadata().is_err() || !is_zip(&self.out) && is_empty_folder()
    }

    /// Opens and locks the journal, and makes the folders that lead to it.
    pub fn lock(&self) -> io::Result<File> {
        fs::create_dir_all(self.journal.parent().unwrap_or(&self.journal))?;
        let journal = open_to_change(&self.journal)?;
        match journal.try_lock() {
            Err(TryLockError::WouldBlock) => Err(io::Error::other("another process is writing it")),
            // Some cluster file systems have no locks, and that is no reason to refuse the job.
            Ok(()) | Err(TryLockError::Error(_)) => Ok(journal),
        }
    }

    /// Opens the place for the job, and leaves the journal after its first line.
    pub fn open(&self, mut journal: &File, job: &Record) -> io::Result<Work> {
        let earlier = first_line(journal);
        let difference = earlier.as_ref().and_then(|earlier| earlier.difference(job));
        if let Some(difference) = &difference {
            tracing::warn!("starting afresh: the unfinished {} had {difference}", self.out.display());
            fs::remove_file(&self.work).ok();
        }
        if earlier.is_none() || difference.is_some() {
            journal.set_len(0)?;
            journal.rewind()?;
            journal.write_all(format!("{job}\n").as_bytes())?;
        }
        if !is_zip(&self.out) {
            return Ok(Work { output: Output::Folder(self.work.clone()), old_zip: None });
        }
        let mut partial =
            NamedTempFile::from_parts(open_to_change(&self.work)?, TempPath::try_from_path(&self.work)?);
        partial.disable_cleanup(true);
        let old_zip = Some(BufReader::new(File::open(&self.work)?));
        Ok(Work { output: Output::zip(self.out.clone(), partial), old_zip })
    }

    /// Gives the complete dataset its name.
    pub fn finish(&self, work: Work) -> io::Result<()> {
        work.output.finish()?;
        if !is_zip(&self.out) && self.work != self.out {
            fs::rename(&self.work, &self.out)?;
        }
        self.tidy();
        Ok(())
    }

    /// Deletes what a complete dataset no longer needs. Another process may have done so.
    fn tidy(&self) {
        fs::remove_file(&self.journal).ok();
        fs::remove_file(self.out.join(JOURNAL)).ok();
        if self.work != self.out {
            fs::remove_dir(&self.work).ok();
        }
    }
}

/// The bytes of a `request.json`. Whatever else has been given in its place is not read to its end.
pub(super) fn read_record(file: impl Read) -> io::Result<Vec<u8>> {
    const LONGEST: u64 = 64 << 10;
    let mut bytes = Vec::new();
    file.take(LONGEST).read_to_end(&mut bytes).map(|_| bytes)
}

/// The job in a journal's first line. The file is left just after that line.
fn first_line(journal: &File) -> Option<Record> {
    let (mut lines, mut line) = (BufReader::new(journal), String::new());
    let length = lines.read_line(&mut line).ok()?;
    lines.seek(io::SeekFrom::Start(length as u64)).ok()?;
    Record::parse(line.strip_suffix('\n')?.as_bytes()).ok()
}

fn open_to_change(path: &Path) -> io::Result<File> {
    File::options().read(true).write(true).create(true).truncate(false).open(path)
}

/// A job's own output, in which it may replace what it left before.
pub(super) struct Work {
    output: Output,
    /// Reads the partial zip, ahead of the writer. That writes the same bytes over what is kept, and so
    /// learns the directory again.
    old_zip: Option<BufReader<File>>,
}

impl Sink for Work {
    fn add(&mut self, name: &str, contents: &[u8]) -> io::Result<()> {
        match (self.output.add(name, contents), &self.output) {
            (Err(error), Output::Folder(folder)) if error.kind() == io::ErrorKind::AlreadyExists => {
                fs::remove_file(folder.join(name))?;
                self.output.add(name, contents)
            }
            (outcome, _) => outcome,
        }
    }

    fn add_from(&mut self, name: &str, length: u64, contents: &mut dyn Read) -> io::Result<()> {
        self.output.add_from(name, length, contents)
    }
}

impl Leftovers for Work {
    fn leftover(&mut self, name: &str) -> Option<Vec<u8>> {
        if let Output::Folder(folder) = &self.output {
            return fs::read(folder.join(name)).ok();
        }
        let mut entry = zip::read::read_zipfile_from_stream(self.old_zip.as_mut()?).ok()??;
        let mut contents = Vec::new();
        entry.read_to_end(&mut contents).ok().map(|_| contents)
    }

    fn keep(&mut self, name: &str, contents: &[u8]) -> io::Result<()> {
        if self.old_zip.is_some() { self.output.add(name, contents) } else { Ok(()) }
    }
}
