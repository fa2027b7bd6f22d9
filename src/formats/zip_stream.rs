//! A zip that is written front to back, so that it can be sent as it is made.

use std::cell::Cell;
use std::io::{self, Read, Write};

use tempfile::SpooledTempFile;
use zip::result::ZipError;
use zip::write::{PreparedZipFile, SimpleFileOptions, StreamWriter};
use zip::{CompressionMethod, System, ZipArchive, ZipWriter};

/// Images do not compress further. The default date is fixed, at 1980, so the bytes repeat.
const ENTRY: SimpleFileOptions = SimpleFileOptions::DEFAULT
    .compression_method(CompressionMethod::Stored)
    .system(System::Unix)
    .unix_permissions(0o644);

type Archive<W> = ZipWriter<StreamWriter<Gate<W>>>;

/// A place for bytes to wait: in memory up to a few images' worth, and in a temporary file beyond that.
pub fn spool() -> SpooledTempFile {
    SpooledTempFile::new(4 << 20)
}

/// Writes a zip without seeking, and keeps only its directory in memory. Zip64 is used where needed.
///
/// Only [`finish`](Self::finish) writes the directory, so a stream that was dropped or that failed never
/// looks complete. Writes are small: give it a buffered writer.
pub struct ZipStream<W: Write> {
    /// Empty once finished or failed.
    archive: Option<Archive<W>>,
}

impl<W: Write> ZipStream<W> {
    /// An empty archive.
    pub fn new(writer: W) -> Self {
        // `ZipWriter::new_stream` would put each size after its data, which Java's `ZipInputStream`
        // refuses for stored entries. A prepared entry has its size in front and needs no seek either.
        let gate = Gate { writer, open: Cell::new(true) };
        ZipStream { archive: Some(ZipWriter::new(StreamWriter::new(gate))) }
    }

    /// Writes one file, of less than 4 GiB, under a new name. Any error abandons the archive.
    pub fn add(&mut self, name: &str, contents: &[u8]) -> io::Result<()> {
        self.write(|archive| archive.add_prepared_file(PreparedZipFile::from_data(name, ENTRY, contents)?))
    }

    /// As [`add`](Self::add), for a file of `length` bytes that is too large to hold in memory.
    pub fn add_from(&mut self, name: &str, length: u64, contents: &mut dyn Read) -> io::Result<()> {
        self.write(|archive| {
            // The checksum goes in front of the data, so the entry is first made in a zip that can seek.
            let mut staged = ZipWriter::new(spool());
            staged.start_file(name, ENTRY.large_file(length >= u32::MAX.into()))?;
            io::copy(contents, &mut staged)?;
            archive.raw_copy_file(ZipArchive::new(staged.finish()?)?.by_index_raw(0)?)
        })
    }

    fn write(&mut self, step: impl FnOnce(&mut Archive<W>) -> Result<(), ZipError>) -> io::Result<()> {
        step(self.archive.as_mut().ok_or_else(abandoned)?).map_err(into_io).inspect_err(|_| self.abandon())
    }

    /// Writes the directory, and returns the flushed writer.
    pub fn finish(mut self) -> io::Result<W> {
        let archive = self.archive.take().ok_or_else(abandoned)?;
        let mut writer = archive.finish().map_err(into_io)?.into_inner().writer;
        writer.flush()?;
        Ok(writer)
    }

    /// A `ZipWriter` writes its directory when it is dropped, so the gate is shut first.
    fn abandon(&mut self) {
        if let Some(stream) = self.archive.take().as_ref().and_then(ZipWriter::get_ref) {
            stream.get_ref().open.set(false);
        }
    }
}

impl<W: Write> Drop for ZipStream<W> {
    fn drop(&mut self) {
        self.abandon();
    }
}

fn abandoned() -> io::Error {
    io::Error::other("the zip was abandoned after an earlier error")
}

/// Keeps the writer's own error, whose kind tells a full disk from a reader that left.
fn into_io(error: ZipError) -> io::Error {
    match error {
        ZipError::Io(error) => error,
        other => io::Error::other(other),
    }
}

/// A writer that discards everything once it has been shut, or has failed.
struct Gate<W> {
    writer: W,
    open: Cell<bool>,
}

impl<W: Write> Write for Gate<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.open.get() {
            self.writer.write_all(bytes).inspect_err(|_| self.open.set(false))?;
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        if self.open.get() { self.writer.flush() } else { Ok(()) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_from_a_reader_has_the_bytes_of_one_from_memory() {
        // Longer than a spool keeps in memory.
        let contents: Vec<u8> = (0..5_000_000u32).map(|index| (index % 251) as u8).collect();
        let [mut whole, mut streamed] = [(); 2].map(|()| ZipStream::new(Vec::new()));
        whole.add("a.csv", &contents).unwrap();
        streamed.add_from("a.csv", contents.len() as u64, &mut &contents[..]).unwrap();
        assert!(whole.finish().unwrap() == streamed.finish().unwrap());
    }
}
