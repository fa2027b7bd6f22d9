//! Where commands write. Nothing here replaces a file that exists.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read};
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
        let destination = Destination(path);
        let is_empty_folder = || fs::read_dir(path).is_ok_and(|mut entries| entries.next().is_none());
        if path.symlink_metadata().is_ok() && (destination.is_zip() || !is_empty_folder()) {
            bail!("{} already exists; --out takes a new or empty folder, or a new .zip file", path.display());
        }
        Ok(destination)
    }

    /// Starts writing, and makes the folders that lead to it.
    pub fn open(self) -> io::Result<Output> {
        let path = self.0.to_owned();
        if !self.is_zip() {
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
        Ok(Output::Zip(path, Box::new(ZipStream::new(BufWriter::new(partial)))))
    }

    fn is_zip(&self) -> bool {
        self.0.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("zip"))
    }
}

/// A folder or a zip that is being written.
pub(super) enum Output {
    Folder(PathBuf),
    /// It takes its name only once it is complete, and is deleted if it is dropped before that.
    Zip(PathBuf, Box<ZipStream<BufWriter<NamedTempFile>>>),
}

impl Output {
    pub fn finish(self) -> io::Result<()> {
        if let Output::Zip(path, zip) = self {
            let partial = zip.finish()?.into_inner()?;
            partial.as_file().sync_all()?;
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
            Output::Folder(folder) => write_new(&folder.join(name), contents),
        }
    }
}

fn write_new(path: &Path, mut contents: impl Read) -> io::Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    // A full disk must not leave half a file, least of all half a `metadata.csv`.
    io::copy(&mut contents, &mut File::create_new(path)?).map(drop).inspect_err(|_| _ = fs::remove_file(path))
}
