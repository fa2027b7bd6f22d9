//! Writes a zip past both limits of the classic format to standard output, as a dataset's would be written.

use std::io::{self, BufWriter};

use ridgesmith::formats::ZipStream;

const ENTRIES: u32 = 66_000;
const ENTRY_BYTES: usize = 66_000;

fn main() -> io::Result<()> {
    let mut zip = ZipStream::new(BufWriter::new(io::stdout().lock()));
    let mut filler = vec![0; ENTRY_BYTES];
    for number in 1..ENTRIES {
        filler[..4].copy_from_slice(&number.to_be_bytes());
        zip.add(&format!("raw/{number}"), &filler)?;
    }
    zip.add_from("metadata.csv", 4, &mut &b"last"[..])?;
    zip.finish().map(drop)
}
