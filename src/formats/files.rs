//! What reading and writing any of the user's files takes.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

/// UTF-8 text without the byte-order mark that Windows tools put before it.
pub fn unmarked(text: &[u8]) -> &[u8] {
    text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text)
}

/// Writes a file whole or not at all, even if another process writes it too. It waits in the folder `staging`,
/// which must be on the same disk.
pub fn write_whole(
    path: &Path,
    staging: &Path,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    // Unlike tempfile's own, a file made here has the user's usual permissions.
    let mut file = BufWriter::new(tempfile::Builder::new().make_in(staging, |path| File::create_new(path))?);
    fill(&mut file)?;
    file.into_inner()?.persist(path)?;
    Ok(())
}
