//! Where commands write. They start only in a place that is free.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Seek, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use tempfile::NamedTempFile;

use crate::formats::ZipStream;
use crate::generate::Sink;

/// A place that was free when it was checked, and has not been touched yet.
pub(super) struct Destination<'a>(&'a Path);

impl<'a> Destination<'a> {
    /// Accepts a new or empty folder, or a new file whose name ends in `.zip`.
    pub fn check(path: &'a Path) -> Result<Destination<'a>> {
        let is_empty_folder = || fs::read_dir(path).is_ok_and(|mut entries| entries.next().is_none());
        if path.symlink_metadata().is_ok() && (is_zip(path) || !is_empty_folder()) {
            bail!("{} already exists; --out takes a new or empty folder, or a new .zip file", path.display());
        }
        Ok(Destination(path))
    }

    /// Starts writing, and makes the folders that lead to it.
    pub fn open(self) -> io::Result<Output> {
        let path = self.0.to_owned();
        if !is_zip(&path) {
            fs::create_dir_all(&path)?;
            return Ok(Output::Folder(path));
        }
        let parent = path.parent().unwrap_or(Path::new(""));
        fs::create_dir_all(parent)?;
        // Created by hand, because tempfile's own files are for their owner's eyes only.
        let partial = tempfile::Builder::new()
            .prefix(".ridgesmith-")
            .suffix(".partial")
            .make_in(parent, |path| File::create_new(path))?;
        Ok(Output::zip(path, partial))
    }
}

/// Whether the name asks for a zip.
pub(super) fn is_zip(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("zip"))
}

/// A folder or a zip that is being written.
pub(super) enum Output {
    Folder(PathBuf),
    /// It takes its name only once it is complete.
    Zip(PathBuf, Box<ZipStream<BufWriter<NamedTempFile>>>),
}

impl Output {
    /// A zip that is written over `partial` from its start.
    pub fn zip(path: PathBuf, partial: NamedTempFile) -> Output {
        Output::Zip(path, Box::new(ZipStream::new(BufWriter::new(partial))))
    }

    pub fn finish(self) -> io::Result<()> {
        if let Output::Zip(path, zip) = self {
            let partial = zip.finish()?.into_inner()?;
            let mut file = partial.as_file();
            let end = file.stream_position()?;
            file.set_len(end)?;
            file.sync_all()?;
            partial.persist_noclobber(path)?;
        }
        Ok(())
    }
}

impl Sink for Output {
    fn add(&mut self, name: &str, contents: &[u8]) -> io::Result<()> {
        match self {
            Output::Zip(_, zip) => zip.add(name, contents),
            Output::Folder(folder) => write_new(&folder.join(name), contents),
        }
    }

    fn add_from(&mut self, name: &str, length: u64, contents: &mut dyn Read) -> io::Result<()> {
        match self {
            Output::Zip(_, zip) => zip.add_from(name, length, contents),
            Output::Folder(folder) => {
                // Renamed into place, since half a `metadata.csv` would make a dataset look complete.
                let partial = folder.join(".ridgesmith-partial");
                io::copy(contents, &mut File::create(&partial)?)?;
                fs::rename(partial, folder.join(name))
            }
        }
    }
}

fn write_new(path: &Path, contents: &[u8]) -> io::Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    // A full disk must not leave half a file.
    File::create_new(path)?.write_all(contents).inspect_err(|_| _ = fs::remove_file(path))
}
