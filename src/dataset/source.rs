//! Listing and reading the files of a folder or a zip.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use walkdir::WalkDir;
use zip::ZipArchive;

use super::MAX_FILE_BYTES;
use super::listing::{Listing, SkipReason, is_clutter};

/// Where the bytes of a named file come from.
pub enum Source {
    Folder(PathBuf),
    File(PathBuf),
    Zip { archive: Mutex<ZipArchive<BufReader<File>>>, entries: HashMap<String, usize> },
}

impl Source {
    /// Opens a folder, a zip or any other file, which is then taken as an image whatever its name.
    pub fn open(path: &Path) -> io::Result<(Source, Listing)> {
        if path.metadata()?.is_dir() {
            Ok((Source::Folder(path.into()), list_folder(path)?.finish()))
        } else if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("zip")) {
            open_zip(path)
        } else {
            let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
            Ok((Source::File(path.into()), Listing { names: vec![name], ..Listing::default() }))
        }
    }

    /// The bytes of a listed file.
    pub fn read(&self, name: &str) -> io::Result<Vec<u8>> {
        match self {
            Source::Folder(root) => read_at_most(File::open(root.join(name))?, MAX_FILE_BYTES),
            Source::File(path) => read_at_most(File::open(path)?, MAX_FILE_BYTES),
            Source::Zip { archive, entries } => {
                let mut archive = archive.lock().unwrap_or_else(PoisonError::into_inner);
                let entry = archive.by_index(entries[name])?;
                // The listing checked the stated size, and a zip bomb understates it.
                let stated = entry.size();
                read_at_most(entry, stated)
            }
        }
    }
}

fn read_at_most(reader: impl Read, limit: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if reader.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit {
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, format!("holds more than {limit} bytes")));
    }
    Ok(bytes)
}

fn list_folder(root: &Path) -> io::Result<Listing> {
    let name_of = |path: &Path| {
        let parts = path.strip_prefix(root).unwrap_or(path).iter().map(|part| part.to_string_lossy());
        parts.collect::<Vec<_>>().join("/")
    };
    let mut listing = Listing::default();
    // Sets are often put together from links; the walk reports loops as errors.
    let walk = WalkDir::new(root).follow_links(true).into_iter();
    for entry in
        walk.filter_entry(|entry| entry.depth() == 0 || !is_clutter(&entry.file_name().to_string_lossy()))
    {
        match entry.and_then(|entry| Ok((entry.metadata()?, entry.into_path()))) {
            Ok((metadata, _)) if metadata.is_dir() => {}
            Ok((metadata, path)) if !metadata.is_file() => {
                listing.skip(&name_of(&path), unreadable("not a regular file"))
            }
            Ok((_, path)) if path.strip_prefix(root).is_ok_and(|inner| inner.to_str().is_none()) => {
                listing.skip(&name_of(&path), unreadable("its name is not UTF-8"));
            }
            Ok((metadata, path)) => _ = listing.offer(&name_of(&path), metadata.len()),
            Err(error) if error.depth() == 0 => return Err(error.into()),
            Err(error) => listing.skip(&name_of(error.path().unwrap_or(root)), unreadable(&error)),
        }
    }
    Ok(listing)
}

fn open_zip(path: &Path) -> io::Result<(Source, Listing)> {
    let mut archive = ZipArchive::new(BufReader::new(File::open(path)?))?;
    if archive.has_overlapping_files()? {
        return Err(io::Error::other("its entries overlap, as a zip bomb's do"));
    }
    if archive.has_duplicate_names() {
        return Err(io::Error::other("it holds several files under one name"));
    }
    let (mut listing, mut entries) = (Listing::default(), HashMap::new());
    for index in 0..archive.len() {
        let entry = archive.by_index_data(index)?;
        // Some Windows tools write backslashes, and some Unix tools a leading `./`.
        let name = entry.name()?.replace('\\', "/");
        let name = name.trim_start_matches("./");
        if entry.is_dir() {
            continue;
        } else if entry.is_symlink() {
            listing.skip(name, unreadable("a link inside a zip"));
        } else if entry.encrypted() {
            listing.skip(name, unreadable("protected by a password"));
        } else if entries.contains_key(name) {
            listing.skip(name, SkipReason::Duplicate);
        } else if listing.offer(name, entry.size()) {
            entries.insert(name.to_owned(), index);
        }
    }
    Ok((Source::Zip { archive: Mutex::new(archive), entries }, listing.finish()))
}

fn unreadable(cause: impl ToString) -> SkipReason {
    SkipReason::Unreadable(cause.to_string())
}
