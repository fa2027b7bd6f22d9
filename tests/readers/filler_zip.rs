//! Writes a zip past both limits of the classic format to standard output, as a dataset's would be written.

use std::io::{self, BufWriter};

use ridgesmith::formats::ZipStream;

const ENTRIES: u32 = 66_000;
/// The first entries hold nearly all the bytes, as long runs of zeros that a sparse file need not store.
const LARGE_ENTRIES: u32 = 70;
const LARGE_BYTES: usize = 64 << 20;

fn main() -> io::Result<()> {
    let mut zip = ZipStream::new(BufWriter::new(io::stdout().lock()));
    let mut filler = vec![0; LARGE_BYTES];
    for number in 1..ENTRIES {
        filler[..4].copy_from_slice(&number.to_be_bytes());
        let length = if number <= LARGE_ENTRIES { LARGE_BYTES } else { 4 };
        zip.add(&format!("raw/{number}"), &filler[..length])?;
    }
    zip.add_from("metadata.csv", 4, &mut &b"last"[..])?;
    zip.finish().map(drop)
}
