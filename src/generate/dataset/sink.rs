//! Where a dataset's files go.

use std::io::{self, Read, Write};

use crate::formats::ZipStream;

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

/// A sink that may hold files from an earlier run, which was cut short.
pub trait Leftovers: Sink {
    /// What is left of a file, if anything. Files are asked for in the order in which they were added.
    fn leftover(&mut self, name: &str) -> Option<Vec<u8>>;

    /// Takes back a leftover that proved to be whole, in place of [`Sink::add`].
    fn keep(&mut self, name: &str, contents: &[u8]) -> io::Result<()>;
}
